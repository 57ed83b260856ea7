//! Reading an operation, and saying what is wrong with it.

use std::ops::Deref;

use uniquer_ir::{Attribute, DenseArrayAttr, IrContext, NamedAttribute, Type};

use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Block, BlockId, Body, List, Operation, Region, Value};
use crate::query::{entries, is_named};

/// An operation together with what it takes to read it.
#[derive(Clone, Copy)]
pub struct Op<'a> {
    pub cx: &'a IrContext,
    pub body: &'a Body,
    pub operation: &'a Operation,
}

impl Deref for Op<'_> {
    type Target = Operation;

    fn deref(&self) -> &Operation {
        self.operation
    }
}

impl<'a> Op<'a> {
    pub fn new(cx: &'a IrContext, body: &'a Body, operation: &'a Operation) -> Self {
        Self {
            cx,
            body,
            operation,
        }
    }

    pub fn operands(self) -> &'a [Value] {
        &self.body.operands[self.operation.operands.range()]
    }

    pub fn operand_type(self, index: usize) -> Type {
        self.body.type_of(self.operands()[index])
    }

    pub fn operand_types(self) -> List<Type> {
        self.body.list_types(self.operands())
    }

    pub fn result_types(self) -> &'a [Type] {
        self.body.types_of(self.results)
    }

    pub fn successors(self) -> &'a [BlockId] {
        &self.body.successors[self.operation.successors.range()]
    }

    pub fn regions(self) -> &'a [Region] {
        &self.body.regions[self.operation.regions.range()]
    }

    pub fn nested(self) -> Option<&'a Body> {
        self.operation
            .nested
            .map(|index| &self.body.nested[index as usize])
    }

    /// The regions, with that of a function or module, and the body that has their blocks.
    pub fn contents(self) -> (&'a Body, &'a [Region]) {
        match self.nested() {
            Some(nested) => (nested, std::slice::from_ref(&nested.region)),
            None => (self.body, self.regions()),
        }
    }

    /// The entry block of a region that has one.
    pub fn entry(self, region: usize) -> &'a Block {
        self.body.block(self.regions()[region][0])
    }

    /// Another operation of the same body.
    pub fn sibling(self, operation: &'a Operation) -> Self {
        Self { operation, ..self }
    }

    pub fn property(self, name: &str) -> Option<Attribute> {
        let named = |entry: &&NamedAttribute| is_named(self.cx, entry.name, name);
        entries(self.cx, self.properties)
            .iter()
            .find(named)
            .map(|entry| entry.value)
    }

    /// A property that the verifier has found to be there.
    pub fn required(self, name: &str) -> Attribute {
        self.property(name).expect("the operation was verified")
    }

    /// The elements of a dense array property, or none if it is absent.
    pub fn integers(self, name: &str) -> List<i64> {
        let array = self
            .property(name)
            .and_then(|value| value.cast::<DenseArrayAttr>(self.cx));
        array.map_or_default(|array| array.integers(self.cx).flatten().collect())
    }

    /// Cuts `values` into runs whose lengths the dense array property `sizes` gives.
    pub fn segments(self, sizes: &str, mut values: &'a [Value]) -> Result<List<&'a [Value]>> {
        let segments = self.integers(sizes).into_iter();
        let segments = segments.map(|size| values.split_off(..usize::try_from(size).ok()?));
        let segments = segments
            .collect::<Option<_>>()
            .filter(|_| values.is_empty());
        segments.ok_or_else(|| self.error(format_args!("has `{sizes}` unlike its operands")))
    }

    /// The groups of operands, if `operandSegmentSizes` describes exactly `N`.
    pub fn operand_groups<const N: usize>(self) -> Result<[&'a [Value]; N]> {
        if self.operands().is_empty() && self.property("operandSegmentSizes").is_none() {
            return Ok([&[]; N]);
        }
        let groups = self.segments("operandSegmentSizes", self.operands())?;
        let groups = groups[..].try_into();
        groups.map_err(|_| self.error(format_args!("needs {N} `operandSegmentSizes`")))
    }

    /// An error at this operation. The complaint continues a sentence that starts with its name.
    pub fn error(self, complaint: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(
            self.offset,
            format_args!("`{}` {complaint}", self.name.as_str(self.cx)),
        )
    }

    pub fn require(self, condition: bool, complaint: &str) -> Result<()> {
        if condition {
            Ok(())
        } else {
            Err(self.error(complaint))
        }
    }

    /// Checks that `values` are `count` indices.
    pub fn require_indices(self, what: &str, values: &[Value], count: usize) -> Result<()> {
        let index = self.cx.index_type();
        if values.len() != count {
            let found = values.len();
            return Err(self.error(format_args!(
                "needs {what}: {count} expected, {found} given"
            )));
        }
        let indices = List::from_iter(std::iter::repeat_n(index, count));
        self.require_types(what, &self.body.list_types(values), &indices)
    }

    /// Checks that `what` has the expected types.
    pub fn require_types(self, what: &str, found: &[Type], expected: &[Type]) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        let [found, expected] = [found, expected].map(|types| {
            types
                .iter()
                .map(|ty| ty.brief(self.cx).trim_matches('`').to_owned())
                .collect::<Vec<_>>()
                .join(", ")
        });
        Err(self.error(format_args!(
            "needs {what} of type ({expected}), but has ({found})"
        )))
    }
}
