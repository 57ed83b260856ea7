//! Regions and blocks, and the names of their values and labels.

use ahash::AHashMap;
use uniquer_ir::Type;

use super::Parser;
use crate::definition::Definition;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{BlockId, Body, Draft, List, Offset, Operation, Region, Value, Values};

/// A use of a value, such as `%x` or `%x#1`, whose type is not known yet.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    name: &'a str,
    index: usize,
    offset: Offset,
}

/// A block argument that is about to be defined.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    name: &'a str,
    pub ty: Type,
    offset: Offset,
}

impl<'a> Use<'a> {
    /// Reads this name as that of a new argument.
    pub fn declare(self, ty: Type) -> Argument<'a> {
        Argument {
            name: self.name,
            ty,
            offset: self.offset,
        }
    }

    pub fn offset(self) -> Offset {
        self.offset
    }
}

/// The body being parsed, and the names that are visible in it.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub body: Body,
    values: AHashMap<&'a str, Values>,
    /// The keys of `values` in order, so that a region can forget its own.
    defined: Vec<&'a str>,
    /// Uses that came before their definition, each with the value that stands in for now.
    early_uses: AHashMap<&'a str, Vec<(Use<'a>, Value)>>,
    stand_ins: AHashMap<usize, Value>,
    /// The labels of the current region. One that is not defined yet has its first use.
    labels: AHashMap<&'a str, (BlockId, Option<Offset>)>,
    /// The operations of all the blocks that are still open.
    operations: Vec<Operation>,
}

impl Scope<'_> {
    pub fn finish(mut self, region: Region) -> Result<Body> {
        let undefined = self.early_uses.values().map(|uses| uses[0].0);
        if let Some(Use { name, offset, .. }) = undefined.min_by_key(|early| early.offset) {
            return Err(Diagnostic::new(
                offset,
                format_args!("value `{name}` is not defined"),
            ));
        }
        if !self.stand_ins.is_empty() {
            for operand in &mut self.body.operands {
                *operand = *self.stand_ins.get(&operand.index()).unwrap_or(operand);
            }
        }
        self.body.region = region;
        Ok(self.body)
    }
}

impl<'a> Parser<'a> {
    /// `%name`, where a value is defined.
    pub fn value_name(&mut self) -> Result<Use<'a>> {
        if self.peek() != b'%' {
            return Err(self.expected("a value such as `%x`"));
        }
        Ok(Use {
            offset: self.offset(),
            name: self.sigil_name()?,
            index: 0,
        })
    }

    pub fn operand(&mut self) -> Result<Use<'a>> {
        let name = self.value_name()?;
        Ok(Use {
            index: self.if_after("#", Self::decimal)?.unwrap_or(0),
            ..name
        })
    }

    /// Adds operands of one type to a draft.
    pub fn add_operands(&mut self, draft: &mut Draft, uses: &[Use<'a>], ty: Type) -> Result<()> {
        for &operand in uses {
            let value = match self.scope.values.get(operand.name) {
                Some(&values) => self.select(values, operand, ty)?,
                None => {
                    let stand_in = self.scope.body.add_values([(ty, operand.offset)]).at(0);
                    self.scope
                        .early_uses
                        .entry(operand.name)
                        .or_default()
                        .push((operand, stand_in));
                    stand_in
                }
            };
            draft.operands.push(value);
        }
        Ok(())
    }

    /// Adds operands to a draft, each with its own type.
    pub fn add_typed(&mut self, draft: &mut Draft, uses: &[Use<'a>], types: &[Type]) -> Result<()> {
        if uses.len() != types.len() {
            let message = format!("{} operands are given {} types", uses.len(), types.len());
            return Err(Diagnostic::new(draft.offset, message));
        }
        uses.iter()
            .zip(types)
            .try_for_each(|(&one, &ty)| self.add_operands(draft, &[one], ty))
    }

    /// Parses `%a, %b : i32, f32`, if a value is next, and returns how many operands that added.
    pub fn typed_operands(&mut self, draft: &mut Draft) -> Result<usize> {
        if self.peek() != b'%' {
            return Ok(0);
        }
        let uses = self.separated(Self::operand)?;
        let types = self.after(":", |p| p.separated(Self::ty))?;
        self.add_typed(draft, &uses, &types).map(|()| uses.len())
    }

    fn select(
        &self,
        values: Values,
        Use {
            name,
            index,
            offset,
        }: Use<'_>,
        ty: Type,
    ) -> Result<Value> {
        let message = match self.scope.body.types_of(values).get(index) {
            Some(&actual) if actual == ty => return Ok(values.at(index)),
            Some(actual) => {
                let (actual, ty) = (actual.display(self.cx), ty.display(self.cx));
                format!("value `{name}` has type `{actual}`, but is used as `{ty}`")
            }
            None => format!("value `{name}` has no result #{index}"),
        };
        Err(Diagnostic::new(offset, message))
    }

    pub(super) fn define(
        &mut self,
        Use { name, offset, .. }: Use<'a>,
        values: Values,
    ) -> Result<()> {
        if self.scope.values.insert(name, values).is_some() {
            return Err(Diagnostic::new(
                offset,
                format_args!("value `{name}` is defined twice"),
            ));
        }
        self.scope.defined.push(name);
        if !self.scope.early_uses.is_empty() {
            for (early, stand_in) in self.scope.early_uses.remove(name).unwrap_or_default() {
                let value = self.select(values, early, self.scope.body.type_of(stand_in))?;
                self.scope.stand_ins.insert(stand_in.index(), value);
            }
        }
        Ok(())
    }

    /// `%name: type`
    pub fn argument(&mut self) -> Result<Argument<'a>> {
        Ok(self.value_name()?.declare(self.after(":", Self::ty)?))
    }

    fn define_arguments(&mut self, arguments: &[Argument<'a>]) -> Result<Values> {
        let values = self
            .scope
            .body
            .add_values(arguments.iter().map(|one| (one.ty, one.offset)));
        let mut rest = values;
        for &Argument { name, offset, .. } in arguments {
            let first;
            (first, rest) = rest.split_at(1);
            self.define(
                Use {
                    name,
                    index: 0,
                    offset,
                },
                first,
            )?;
        }
        Ok(values)
    }

    /// `^name`, as the target of a branch.
    pub fn successor(&mut self) -> Result<BlockId> {
        self.label().map(|(_, label)| label.0)
    }

    fn label(&mut self) -> Result<(&'a str, &mut (BlockId, Option<Offset>))> {
        if self.peek() != b'^' {
            return Err(self.expected("a block such as `^bb1`"));
        }
        let (offset, name) = (self.offset(), self.sigil_name()?);
        let new = || (self.scope.body.add_block(Values::default()), Some(offset));
        Ok((name, self.scope.labels.entry(name).or_insert_with(new)))
    }

    /// `^name(arguments):`
    fn block_header(&mut self) -> Result<BlockId> {
        let start = self.offset();
        let (name, &mut (block, ref mut first_use)) = self.label()?;
        if first_use.take().is_none() {
            return Err(Diagnostic::new(
                start,
                format_args!("block `{name}` is defined twice"),
            ));
        }
        let mut arguments = List::new();
        if self.peek() == b'(' {
            arguments = self.list("(", ")", |p| {
                let argument = p.argument()?;
                p.trailing_location(argument.offset).map(|()| argument)
            })?;
        }
        self.scope.body.blocks[block.index()].arguments = self.define_arguments(&arguments)?;
        self.expect(":").map(|()| block)
    }

    pub(super) fn close_labels(&mut self) -> Result<()> {
        let undefined = self
            .scope
            .labels
            .iter()
            .filter_map(|(name, label)| Some((label.1?, name)));
        undefined.min().map_or(Ok(()), |(offset, name)| {
            Err(Diagnostic::new(
                offset,
                format_args!("block `{name}` is not defined"),
            ))
        })
    }

    /// `{ blocks }`. The custom form of the operation may have named the entry's `arguments`.
    pub fn region(&mut self, arguments: &[Argument<'a>]) -> Result<Region> {
        let outer_labels = std::mem::take(&mut self.scope.labels);
        let outer_values = self.scope.defined.len();
        let region = self.nested(|p| p.between("{", "}", |p| p.blocks(arguments)))?;
        self.close_labels()?;
        self.scope.labels = outer_labels;
        for name in self.scope.defined.drain(outer_values..) {
            self.scope.values.remove(name);
        }
        Ok(region)
    }

    fn blocks(&mut self, arguments: &[Argument<'a>]) -> Result<Region> {
        let mut region = Region::new();
        if !arguments.is_empty() && self.peek() == b'^' {
            return Err(self.error("an entry block whose arguments are named has no label"));
        }
        while self.peek() != b'}' || (region.is_empty() && !arguments.is_empty()) {
            let block = if self.peek() == b'^' {
                self.block_header()?
            } else {
                let arguments = self.define_arguments(arguments)?;
                self.scope.body.add_block(arguments)
            };
            let first = self.scope.operations.len();
            while !matches!(self.peek(), b'^' | b'}') {
                let operation = self.operation()?;
                self.scope.operations.push(operation);
            }
            let operations = self.scope.operations.drain(first..).collect();
            self.scope.body.blocks[block.index()].operations = operations;
            region.push(block);
        }
        Ok(region)
    }

    /// A region of one block.
    pub(super) fn region_of(&mut self, operations: Vec<Operation>) -> Region {
        let block = self.scope.body.add_block(Values::default());
        self.scope.body.blocks[block.index()].operations = operations;
        Region::from_slice(&[block])
    }

    /// Adds a region to a draft, and ends it with `terminator` if the source left that out.
    pub fn terminated_region(
        &mut self,
        draft: &mut Draft,
        arguments: &[Argument<'a>],
        terminator: &'static Definition,
    ) -> Result<()> {
        let mut region = self.region(arguments)?;
        if region.is_empty() {
            region = self.region_of(Vec::new());
        }
        let (body, last) = (&mut self.scope.body, region[region.len() - 1].index());
        if !body.blocks[last]
            .operations
            .last()
            .is_some_and(Operation::is_terminator)
        {
            let implied = body.create(self.cx, Draft::of(self.cx, terminator, draft.offset));
            body.blocks[last].operations.push(implied);
        }
        draft.regions.push(region);
        Ok(())
    }

    /// Parses the region of a function or module.
    pub fn isolated_region(&mut self, arguments: &[Argument<'a>]) -> Result<Body> {
        let outer = Box::new(std::mem::take(&mut self.scope));
        let region = self.region(arguments)?;
        std::mem::replace(&mut self.scope, *outer).finish(region)
    }

    pub fn add_body(&mut self, draft: &mut Draft, body: Body) {
        draft.nested = Some(self.scope.body.add_nested(body));
    }
}
