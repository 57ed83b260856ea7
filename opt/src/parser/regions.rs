//! Regions and blocks, and their labels.

use ahash::AHashMap;

use super::Parser;
use super::values::{Argument, Names};
use crate::definition::Definition;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{BlockId, Body, Draft, List, Offset, Operation, Region, Values};

/// The body being parsed, and the names that are visible in it.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub body: Body,
    pub names: Names<'a>,
    /// The labels of the current region. One that is not defined yet has its first use.
    labels: AHashMap<&'a str, (BlockId, Option<Offset>)>,
    /// The operations of all the blocks that are still open.
    operations: Vec<Operation>,
}

impl Scope<'_> {
    pub fn finish(mut self, region: Region) -> Result<Body> {
        self.names.finish(&mut self.body)?;
        self.body.region = region;
        Ok(self.body)
    }
}

impl<'a> Parser<'a> {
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
        let outer_values = self.scope.names.count();
        let region = self.nested(|p| p.between("{", "}", |p| p.blocks(arguments)))?;
        self.close_labels()?;
        self.scope.labels = outer_labels;
        self.scope.names.keep_first(outer_values);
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
        Region::from([block])
    }

    /// As [`Self::region`], where `{ }` is one empty block.
    pub fn filled_region(&mut self, arguments: &[Argument<'a>]) -> Result<Region> {
        let region = self.region(arguments)?;
        Ok(if region.is_empty() {
            self.region_of(Vec::new())
        } else {
            region
        })
    }

    /// Adds a region to a draft, and ends it with `terminator` if the source left that out.
    pub fn terminated_region(
        &mut self,
        draft: &mut Draft,
        arguments: &[Argument<'a>],
        terminator: &'static Definition,
    ) -> Result<()> {
        let region = self.filled_region(arguments)?;
        let last = region[region.len() - 1].index();
        let operations = &self.scope.body.blocks[last].operations;
        if !operations.last().is_some_and(Operation::is_terminator) {
            let mut implied = Draft::of(self.cx, terminator, draft.offset);
            let count = *terminator.regions.start();
            implied
                .regions
                .resize_with(count, || self.region_of(Vec::new()));
            let implied = self.scope.body.create(self.cx, implied);
            self.scope.body.blocks[last].operations.push(implied);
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
