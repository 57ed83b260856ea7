//! The checks that every operation must pass. The lowering and the printer rely on them.
//!
//! This file walks the regions, and checks where values are used and how blocks end.

mod dominance;
mod operation;
mod symbols;

use uniquer_ir::IrContext;

pub use operation::{Site, Verifier};

use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Block, BlockId, Body, Module, Values};
use crate::op::Op;
use crate::stack::with_stack;
use operation::verify_operation;
use symbols::Symbols;

/// Returns the first error, in an order that does not depend on threads.
pub fn verify(cx: &IrContext, module: &Module) -> Result<()> {
    let body = &module.root;
    let op = Op::new(cx, body, &body.blocks[0].operations[0]);
    let site = Site {
        parent: op,
        symbols: &Symbols::default(),
        is_in_allocation_scope: false,
    };
    verify_operation(op, &site)?;
    verify_isolated(op, site)
}

/// Verifies what is inside a function or module.
fn verify_isolated(op: Op<'_>, outside: Site<'_>) -> Result<()> {
    let body = op.nested().expect("the operation is isolated");
    let mut marks = Marks {
        visibility: vec![Visibility::Hidden; body.value_count()],
        positions: vec![0; body.blocks.len()],
    };
    let own = Symbols::inside(op, outside.symbols)?;
    let symbols = own.as_ref().unwrap_or(outside.symbols);
    verify_contents(op, Site { symbols, ..outside }, &mut marks)
}

/// Verifies the regions of `op`, and then the functions and modules in them.
fn verify_contents(op: Op<'_>, site: Site<'_>, marks: &mut Marks) -> Result<()> {
    let mut walk = Walk {
        cx: op.cx,
        body: op.contents().0,
        marks,
        isolated: Vec::new(),
    };
    walk.regions(op, site)?;
    op.cx.try_parallel_for_each(&walk.isolated, |&(op, site)| {
        with_stack(|| verify_isolated(op, site))
    })
}

/// Whether a value may be used at the current point.
#[derive(Clone, Copy)]
enum Visibility {
    Hidden,
    /// It is defined further down in an unreachable block. As in MLIR, an operation directly in
    /// such a block may use it, but not one in a region there.
    Later,
    Visible,
}

/// What the order of the operations in a block means.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Executed,
    Unreachable,
    Graph,
}

/// What a walk notes about the values and blocks of its body.
struct Marks {
    visibility: Vec<Visibility>,
    /// For each block, its index in its region.
    positions: Vec<usize>,
}

/// A walk over regions of one body.
struct Walk<'a, 'm> {
    cx: &'a IrContext,
    body: &'a Body,
    marks: &'m mut Marks,
    /// The functions and modules met, to be verified in parallel afterwards.
    isolated: Vec<(Op<'a>, Site<'a>)>,
}

impl<'a> Walk<'a, '_> {
    fn mark(&mut self, values: Values, visibility: Visibility) {
        for value in values.iter() {
            self.marks.visibility[value.index()] = visibility;
        }
    }

    fn mark_block(&mut self, block: BlockId, visibility: Visibility) {
        let Block {
            arguments,
            operations,
        } = self.body.block(block);
        self.mark(*arguments, visibility);
        for operation in operations {
            self.mark(operation.results, visibility);
        }
    }

    fn regions(&mut self, op: Op<'a>, outside: Site<'a>) -> Result<()> {
        let is_scope = op.definition.is_none_or(|known| known.is_allocation_scope);
        let site = Site {
            parent: op,
            is_in_allocation_scope: is_scope || outside.is_in_allocation_scope,
            ..outside
        };
        let (_, regions) = op.contents();
        regions
            .iter()
            .try_for_each(|region| self.region(region, site))
    }

    fn region(&mut self, region: &[BlockId], site: Site<'a>) -> Result<()> {
        match *region {
            [] => {}
            // As in MLIR, order does not matter in the one block of an unknown operation either.
            [only] if site.parent.definition.is_none_or(|known| known.is_graph) => {
                self.mark_block(only, Visibility::Visible);
                self.block(only, region, site, Order::Graph)?;
            }
            [only] => self.block(only, region, site, Order::Executed)?,
            _ => {
                let unreachable = self.reachable_blocks(region, site)?;
                // Every other block dominates an unreachable one.
                for &block in region.iter().take_while(|_| !unreachable.is_empty()) {
                    self.mark_block(block, Visibility::Visible);
                }
                for block in unreachable {
                    self.mark_block(block, Visibility::Later);
                    self.block(block, region, site, Order::Unreachable)?;
                }
            }
        }
        for &block in region {
            self.mark_block(block, Visibility::Hidden);
        }
        Ok(())
    }

    /// Verifies each reachable block with the values of its dominators, and returns the others.
    fn reachable_blocks(&mut self, region: &[BlockId], site: Site<'a>) -> Result<Vec<BlockId>> {
        let (body, positions) = (self.body, &mut self.marks.positions);
        for (position, block) in region.iter().enumerate() {
            positions[block.index()] = position;
        }
        let tree = dominance::tree(region.len(), |position| {
            let last = body.block(region[position]).operations.last();
            let successors = last.map_or_default(|last| &body.successors[last.successors.range()]);
            successors.iter().map(|block| positions[block.index()])
        });
        let mut unreached: Vec<_> = region.iter().copied().map(Some).collect();
        let mut dominators = Vec::new();
        for (position, depth) in tree {
            for block in dominators.drain(depth..) {
                self.mark_block(block, Visibility::Hidden);
            }
            self.block(region[position], region, site, Order::Executed)?;
            dominators.extend(unreached[position].take());
        }
        Ok(unreached.into_iter().flatten().collect())
    }

    /// Leaves the block's values visible.
    fn block(
        &mut self,
        block: BlockId,
        region: &[BlockId],
        site: Site<'a>,
        order: Order,
    ) -> Result<()> {
        let (cx, body) = (self.cx, self.body);
        let Block {
            arguments,
            operations,
        } = body.block(block);
        self.mark(*arguments, Visibility::Visible);
        for (index, operation) in operations.iter().enumerate() {
            let op = Op::new(cx, body, operation);
            self.check_uses(op, order)?;
            let ends_block = op.is_terminator() || !op.successors().is_empty();
            op.require(
                !ends_block || index + 1 == operations.len(),
                "must be last in its block",
            )?;
            op.require(
                !op.successors().contains(&region[0]),
                "cannot branch to the entry block",
            )?;
            verify_operation(op, &site)?;
            if op.nested.is_some() {
                self.isolated.push((op, site));
            } else if !op.regions().is_empty() {
                with_stack(|| match &Symbols::inside(op, site.symbols)? {
                    Some(symbols) => verify_contents(op, Site { symbols, ..site }, self.marks),
                    None => self.regions(op, site),
                })?;
            }
            self.mark(op.results, Visibility::Visible);
        }
        match operations.last() {
            // An unknown operation may be a terminator.
            Some(last) if last.is_terminator() || last.definition.is_none() => Ok(()),
            _ if order == Order::Graph => Ok(()),
            last => {
                let offset = last.unwrap_or(&site.parent).offset;
                Err(Diagnostic::new(
                    offset,
                    "the block does not end with a terminator",
                ))
            }
        }
    }

    fn check_uses(&self, op: Op<'_>, order: Order) -> Result<()> {
        let early =
            op.operands()
                .iter()
                .position(|value| match self.marks.visibility[value.index()] {
                    Visibility::Hidden => true,
                    Visibility::Later => order != Order::Unreachable,
                    Visibility::Visible => false,
                });
        early.map_or(Ok(()), |index| {
            Err(op.error(format_args!(
                "uses operand #{index} where it is not defined yet"
            )))
        })
    }
}
