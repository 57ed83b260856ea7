//! The checks that every operation must pass. The lowering and the printer rely on them.

mod dominance;

use std::ops::RangeInclusive;

use ahash::AHashMap;
use uniquer_ir::{Attribute, IrContext, StringAttr};

use crate::definition::Definition;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Block, BlockId, Body, Module, Values};
use crate::op::Op;
use crate::query::entries;
use crate::stack::with_stack;

/// The interface of an operation's name that checks what its [`Definition`] cannot say. What that
/// does say has been checked already.
pub type Verifier = fn(Op<'_>, &Site<'_>) -> Result<()>;

/// The symbols of a module by name.
pub type Symbols<'a> = AHashMap<Attribute, Op<'a>>;

/// Where an operation stands.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// Verified before the operations in it.
    pub parent: Op<'a>,
    /// `None` inside an unknown operation, which may have symbols of its own.
    pub symbols: Option<&'a Symbols<'a>>,
}

/// Returns the first error, in an order that does not depend on threads.
pub fn verify(cx: &IrContext, module: &Module) -> Result<()> {
    let body = &module.root;
    let op = Op::new(cx, body, &body.blocks[0].operations[0]);
    let site = Site {
        parent: op,
        symbols: None,
    };
    verify_operation(op, &site)?;
    verify_isolated(op, &site)
}

/// Verifies what is inside a function or module.
fn verify_isolated(op: Op<'_>, outside: &Site<'_>) -> Result<()> {
    let body = op.nested().expect("the operation is isolated");
    let own_symbols = op.is_module().then(|| symbols(op.cx, body)).transpose()?;
    let site = Site {
        parent: op,
        symbols: own_symbols.as_ref().or(outside.symbols),
    };
    let visible = vec![false; body.value_count()];
    let mut walk = Walk {
        cx: op.cx,
        body,
        visible,
        positions: vec![0; body.blocks.len()],
        isolated: Vec::new(),
    };
    walk.region(&body.region, site)?;
    op.cx.try_parallel_for_each(&walk.isolated, |(op, site)| {
        with_stack(|| verify_isolated(*op, site))
    })
}

fn symbols<'a>(cx: &'a IrContext, body: &'a Body) -> Result<Symbols<'a>> {
    let (key, mut symbols) = (cx.string_attr("sym_name"), Symbols::new());
    for operation in &body.block(body.region[0]).operations {
        let op = Op::new(cx, body, operation);
        let all = [op.properties, op.attributes].map(|dictionary| entries(cx, dictionary));
        let entry = all.into_iter().flatten().find(|entry| entry.name == key);
        let Some(name) = entry.map(|entry| entry.value) else {
            continue;
        };
        if name.isa::<StringAttr>(cx) && symbols.insert(name, op).is_some() {
            let name = name.display(cx);
            return Err(op.error(format_args!("defines symbol {name} again")));
        }
    }
    Ok(symbols)
}

/// A walk over one body.
struct Walk<'a> {
    cx: &'a IrContext,
    body: &'a Body,
    /// For each value, whether it may be used at the current point.
    visible: Vec<bool>,
    /// For each block, its index in its region.
    positions: Vec<usize>,
    /// The functions and modules met, to be verified in parallel afterwards.
    isolated: Vec<(Op<'a>, Site<'a>)>,
}

impl<'a> Walk<'a> {
    fn show(&mut self, values: Values, visible: bool) {
        for value in values.iter() {
            self.visible[value.index()] = visible;
        }
    }

    fn show_block(&mut self, block: BlockId, visible: bool) {
        let Block {
            arguments,
            operations,
        } = self.body.block(block);
        self.show(*arguments, visible);
        for operation in operations {
            self.show(operation.results, visible);
        }
    }

    fn region(&mut self, region: &[BlockId], site: Site<'a>) -> Result<()> {
        // As in MLIR, order does not matter in the one block of a module or an unknown operation.
        let is_graph =
            region.len() == 1 && (site.parent.definition.is_none() || site.parent.is_module());
        let mut unordered: Vec<BlockId> = Vec::new();
        match *region {
            [] => {}
            [only] if is_graph => unordered.push(only),
            [only] => self.block(only, region, site, false)?,
            _ => unordered = self.reachable_blocks(region, site)?,
        }
        if !unordered.is_empty() {
            for &block in region {
                self.show_block(block, true);
            }
            unordered
                .into_iter()
                .try_for_each(|block| self.block(block, region, site, is_graph))?;
        }
        for &block in region {
            self.show_block(block, false);
        }
        Ok(())
    }

    /// Verifies each reachable block with the values of its dominators, and returns the others.
    fn reachable_blocks(&mut self, region: &[BlockId], site: Site<'a>) -> Result<Vec<BlockId>> {
        let body = self.body;
        for (position, block) in region.iter().enumerate() {
            self.positions[block.index()] = position;
        }
        let tree = dominance::tree(region.len(), |position| {
            let last = body.block(region[position]).operations.last();
            let successors = last.map_or_default(|last| &body.successors[last.successors.range()]);
            successors.iter().map(|block| self.positions[block.index()])
        });
        let mut unreached: Vec<_> = region.iter().copied().map(Some).collect();
        let mut dominators = Vec::new();
        for (position, depth) in tree {
            dominators
                .drain(depth..)
                .for_each(|block| self.show_block(block, false));
            self.block(region[position], region, site, false)?;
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
        is_graph: bool,
    ) -> Result<()> {
        let (cx, body) = (self.cx, self.body);
        let Block {
            arguments,
            operations,
        } = body.block(block);
        self.show(*arguments, true);
        for (index, operation) in operations.iter().enumerate() {
            let op = Op::new(cx, body, operation);
            if let Some(index) = op
                .operands()
                .iter()
                .position(|value| !self.visible[value.index()])
            {
                return Err(op.error(format_args!(
                    "uses operand #{index} where it is not defined yet"
                )));
            }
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
            }
            let symbols = site.symbols.filter(|_| op.definition.is_some());
            for region in op.regions() {
                with_stack(|| {
                    self.region(
                        region,
                        Site {
                            parent: op,
                            symbols,
                        },
                    )
                })?;
            }
            self.show(op.results, true);
        }
        match operations.last() {
            // An unknown operation may be a terminator.
            Some(last) if last.is_terminator() || last.definition.is_none() => Ok(()),
            _ if is_graph => Ok(()),
            last => {
                let offset = last.unwrap_or(&site.parent).offset;
                Err(Diagnostic::new(
                    offset,
                    "the block does not end with a terminator",
                ))
            }
        }
    }
}

fn verify_operation(op: Op<'_>, site: &Site<'_>) -> Result<()> {
    let Some(definition) = op.definition else {
        return Ok(());
    };
    verify_count(op, "operands", op.operands().len(), &definition.operands)?;
    verify_count(op, "results", op.results.len(), &definition.results)?;
    verify_count(
        op,
        "successors",
        op.successors().len(),
        &definition.successors,
    )?;
    verify_count(op, "regions", op.regions().len(), &definition.regions)?;
    let Definition {
        parents,
        properties,
        ..
    } = definition;
    if !parents.is_empty() && !parents.contains(&site.parent.name.as_str(op.cx)) {
        return Err(op.error(format_args!(
            "must be directly inside `{}`",
            parents.join("` or `")
        )));
    }
    for property in *properties {
        let name = property.name;
        match op
            .property(name)
            .map(|value| property.kind.check(op.cx, value))
        {
            Some(Err(expected)) => {
                return Err(op.error(format_args!("needs `{name}` to be {expected}")));
            }
            None if property.required => {
                return Err(op.error(format_args!("needs the property `{name}`")));
            }
            _ => {}
        }
    }
    let verify = op.name.interface::<Verifier>(op.cx);
    verify.map_or(Ok(()), |verify| verify(op, site))
}

fn verify_count(
    op: Op<'_>,
    what: &str,
    found: usize,
    allowed: &RangeInclusive<usize>,
) -> Result<()> {
    if allowed.contains(&found) {
        return Ok(());
    }
    let bound = if allowed.start() == allowed.end() {
        ""
    } else {
        "at least "
    };
    Err(op.error(format_args!(
        "has {found} {what}, but takes {bound}{}",
        allowed.start()
    )))
}
