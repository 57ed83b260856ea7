//! Writing blocks and branches into a body, and replacing its values.

use std::mem::take;

use uniquer_ir::{Attribute, IrContext, Type};

use crate::definition::Definition;
use crate::diagnostic::Result;
use crate::dialects::syntax::set_sizes;
use crate::dialects::{arith, cf};
use crate::ir::{BlockId, Body, Draft, List, Offset, Operation, Region, Value, Values};
use crate::op::Op;
use crate::pipeline::Reach;

pub struct Builder<'a, 'p> {
    pub cx: &'a IrContext,
    pub body: &'a mut Body,
    /// What to lower in the region being written, and in each nested body.
    pub reach: Reach<'p>,
    pub nested_reaches: Vec<Reach<'p>>,
    /// The blocks of the region being written. The last is open.
    layout: Region,
    /// The operations of the open block.
    open: Vec<Operation>,
    /// For each value of a removed operation or block, the value that takes its place.
    replacements: Vec<Option<Value>>,
}

/// A block to branch to, and its arguments.
type Target<'v> = (BlockId, &'v [Value]);

impl<'a, 'p> Builder<'a, 'p> {
    pub fn new(cx: &'a IrContext, body: &'a mut Body, reach: Reach<'p>) -> Self {
        Self {
            cx,
            reach,
            nested_reaches: vec![Reach::default(); body.nested.len()],
            body,
            layout: Region::new(),
            open: Vec::new(),
            replacements: Vec::new(),
        }
    }

    /// The region of the blocks that `write` starts. Afterwards the open block is as it was.
    pub fn write_region(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Region> {
        let outer = (take(&mut self.layout), take(&mut self.open));
        write(self)?;
        self.close();
        let region = take(&mut self.layout);
        (self.layout, self.open) = outer;
        Ok(region)
    }

    pub fn push(&mut self, operation: Operation) {
        self.open.push(operation);
    }

    pub fn view<'v>(&'v self, operation: &'v Operation) -> Op<'v> {
        Op::new(self.cx, self.body, operation)
    }

    pub fn operands(&self, op: &Operation) -> List<Value> {
        self.view(op).operands().into()
    }

    pub fn entry(&self, op: &Operation, region: usize) -> BlockId {
        self.view(op).regions()[region][0]
    }

    pub fn take_operations(&mut self, block: BlockId) -> Vec<Operation> {
        take(&mut self.body.blocks[block.index()].operations)
    }

    pub fn new_block(&mut self) -> BlockId {
        self.body.add_block(Values::default())
    }

    fn close(&mut self) {
        if let Some(block) = self.layout.last() {
            self.body.blocks[block.index()].operations = self.open.to_vec();
            self.open.clear();
        }
    }

    /// Closes the open block and opens `block` after it.
    pub fn start(&mut self, block: BlockId) {
        self.close();
        self.layout.push(block);
    }

    pub fn draft(
        &self,
        definition: &'static Definition,
        offset: Offset,
        operands: &[Value],
    ) -> Draft {
        Draft {
            operands: operands.into(),
            ..Draft::of(self.cx, definition, offset)
        }
    }

    pub fn emit(&mut self, draft: Draft) -> Values {
        let operation = self.body.create(self.cx, draft);
        self.push(operation);
        operation.results
    }

    pub fn compute(&mut self, mut draft: Draft, result: Type) -> Value {
        draft.results.push(result);
        self.emit(draft).at(0)
    }

    pub fn index_constant(&mut self, offset: Offset, number: i64) -> Value {
        let (cx, mut draft) = (self.cx, self.draft(&arith::CONSTANT, offset, &[]));
        let value = cx.integer_attr(cx.index_type(), i128::from(number));
        draft.set(cx, "value", value.expect("an index has 64 bits"));
        self.compute(draft, cx.index_type())
    }

    pub fn branch(
        &mut self,
        offset: Offset,
        (block, arguments): Target<'_>,
        attributes: Option<Attribute>,
    ) {
        let draft = self.draft(&cf::BR, offset, arguments);
        self.emit(Draft {
            successors: List::from([block]),
            attributes,
            ..draft
        });
    }

    pub fn branch_if(
        &mut self,
        offset: Offset,
        condition: Value,
        (taken, arguments): Target<'_>,
        not_taken: BlockId,
        attributes: Option<Attribute>,
    ) {
        let mut draft = self.draft(&cf::COND_BR, offset, &[condition]);
        draft.operands.extend(arguments);
        set_sizes(
            self.cx,
            &mut draft,
            "operandSegmentSizes",
            &[1, arguments.len(), 0],
        );
        self.emit(Draft {
            successors: List::from([taken, not_taken]),
            attributes,
            ..draft
        });
    }

    pub fn replace(&mut self, op: &Operation, old: Values, new: &[Value]) -> Result<()> {
        old.iter()
            .zip(new)
            .try_for_each(|(old, &new)| self.replace_one(op, old, new))
    }

    pub fn replace_one(&mut self, op: &Operation, old: Value, new: Value) -> Result<()> {
        self.replacements.resize(self.body.value_count(), None);
        let new = self.resolve(new);
        // Possible only where order does not matter, as in an unreachable block.
        self.view(op)
            .require(old != new, "has a result that depends on itself")?;
        self.replacements[old.index()] = Some(new);
        Ok(())
    }

    /// The end of the chain of replacements from `value`, which is shortened on the way.
    fn resolve(&mut self, mut value: Value) -> Value {
        while let Some(&Some(next)) = self.replacements.get(value.index()) {
            let further = self.replacements[next.index()].unwrap_or(next);
            self.replacements[value.index()] = Some(further);
            value = further;
        }
        value
    }

    pub fn apply_replacements(&mut self) {
        for index in 0..self.body.operands.len() {
            self.body.operands[index] = self.resolve(self.body.operands[index]);
        }
    }
}
