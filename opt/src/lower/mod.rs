//! `--convert-scf-to-cf`: structured control flow becomes blocks and branches.
//!
//! Each region is written out afresh, front to back. An `scf` operation ends the open block, adds
//! its own blocks, and leaves its continuation open for the operations that follow it.

mod builder;

use std::mem::{replace, take};

use uniquer_ir::{Attribute, DenseArrayAttr, IrContext};

use crate::diagnostic::{At, Result};
use crate::dialects::scf::forall::{self, Bound};
use crate::dialects::{self, arith, cf, scf};
use crate::ir::{BlockId, Body, List, Module, NOWHERE, Operation, Region, Value, Values};
use crate::op::Op;
use crate::pipeline::Reach;
use crate::query::entries;
use crate::stack::with_stack;
use crate::upstream::is_single_block;
use builder::Builder;

/// Lowers the parts of a verified module that `reach` takes in.
pub fn convert_scf_to_cf(cx: &IrContext, module: &mut Module, reach: Reach<'_>) -> Result<()> {
    cx.load_dialect::<dialects::Arith>().at(NOWHERE)?;
    cx.load_dialect::<dialects::Cf>().at(NOWHERE)?;
    lower_body(cx, &mut module.root, reach)
}

fn lower_body(cx: &IrContext, body: &mut Body, reach: Reach<'_>) -> Result<()> {
    let region = take(&mut body.region);
    let mut builder = Builder::new(cx, body, reach);
    builder.body.region = builder.region(region)?;
    builder.apply_replacements();
    let reaches = builder.nested_reaches;
    body.shrink_to_fit();
    let mut nested: Vec<_> = body.nested.iter_mut().zip(reaches).collect();
    cx.try_parallel_for_each_mut(&mut nested, |(body, reach)| {
        with_stack(|| lower_body(cx, body, take(reach)))
    })
}

/// Refuses structured control flow that stands directly in a region that must stay one block.
fn check_room_for_branches(op: Op<'_>) -> Result<()> {
    let (body, regions) = op.contents();
    let is_structured = |inner: &&Operation| scf::OPERATIONS.iter().any(|&scf| inner.is(scf));
    for (index, region) in regions.iter().enumerate() {
        let name = op.name.as_str(op.cx);
        let mut inside = (region.iter()).flat_map(|&block| &body.block(block).operations);
        if is_single_block(name, index)
            && let Some(inner) = inside.find(is_structured)
        {
            return Err(Op::new(op.cx, body, inner).error(format_args!(
                "cannot become branches directly in `{name}`, which allows only one block"
            )));
        }
    }
    Ok(())
}

/// A counted loop whose body is being written.
struct Loop {
    header: BlockId,
    exit: BlockId,
    counter: Value,
    step: Value,
    carried: List<Value>,
}

impl Builder<'_, '_> {
    fn region(&mut self, region: Region) -> Result<Region> {
        self.write_region(|this| {
            region.into_iter().try_for_each(|block| {
                let operations = this.take_operations(block);
                this.start(block);
                this.operations(&operations)
            })
        })
    }

    fn operations(&mut self, operations: &[Operation]) -> Result<()> {
        with_stack(|| operations.iter().try_for_each(|op| self.operation(op)))
    }

    fn operation(&mut self, op: &Operation) -> Result<()> {
        match op.definition.map(|definition| definition.name) {
            _ if !self.reach.is_everything() => self.keep(op),
            Some("scf.for") => self.for_loop(op),
            Some("scf.while") => self.while_loop(op),
            Some("scf.parallel") => self.parallel(op),
            Some("scf.forall") => self.forall(op),
            Some("scf.if") => self.conditional(op),
            Some("scf.execute_region") => self.execute_region(op),
            Some("scf.index_switch") => self.index_switch(op),
            _ => self.keep(op),
        }
    }

    /// Writes an operation as it is, and lowers what is in it.
    fn keep(&mut self, op: &Operation) -> Result<()> {
        let is_scf = || op.name.dialect_namespace(self.cx) == Some("scf");
        if self.reach.is_everything() && op.definition.is_none() && is_scf() {
            return Err(self
                .view(op)
                .error("is not supported by --convert-scf-to-cf"));
        }
        self.push(*op);
        if op.nested.is_none() && op.regions.range().is_empty() {
            return Ok(());
        }
        let inside = self.reach.inside(op.name.as_str(self.cx));
        if inside.is_everything() {
            check_room_for_branches(self.view(op))?;
        }
        if let Some(index) = op.nested {
            self.nested_reaches[index as usize] = inside;
            return Ok(());
        }
        let outside = replace(&mut self.reach, inside);
        for index in op.regions.range() {
            let region = take(&mut self.body.regions[index]);
            self.body.regions[index] = self.region(region)?;
        }
        self.reach = outside;
        Ok(())
    }

    fn for_loop(&mut self, op: &Operation) -> Result<()> {
        let (operands, body) = (self.operands(op), self.entry(op, 0));
        let predicate = if self.view(op).property("unsignedCmp").is_some() {
            "ult"
        } else {
            "slt"
        };
        let arguments = self.body.block(body).arguments;
        let bounds = [operands[0], operands[1], operands[2]];
        let counted = self.open_loop(op, arguments, bounds, &operands[3..], predicate);
        let yielded = self.inline(body)?;
        let results = self.close_loop(
            op,
            counted,
            &self.operands(&yielded),
            self.carried_attributes(op),
        );
        self.replace(op, op.results, &results)
    }

    fn parallel(&mut self, op: &Operation) -> Result<()> {
        let [bounds @ .., mut carried] = self.view(op).operand_groups::<4>()?.map(List::from);
        self.view(op).require(
            bounds.iter().all(|values| values.len() == bounds[2].len()),
            "needs as many bounds as steps before it becomes branches",
        )?;
        let body = self.entry(op, 0);
        let loops = self.open_nest(op, &bounds, &mut carried)?;
        let reduce = self.inline(body)?;
        for (index, contribution) in self.operands(&reduce).into_iter().enumerate() {
            let reduction = self.entry(&reduce, index);
            self.replace(
                op,
                self.body.block(reduction).arguments,
                &[carried[index], contribution],
            )?;
            let result = self.inline(reduction)?;
            carried[index] = self.operands(&result)[0];
        }
        let results = self.close_nest(op, loops, carried);
        self.replace(op, op.results, &results)
    }

    fn forall(&mut self, op: &Operation) -> Result<()> {
        let (body, view) = (self.entry(op, 0), self.view(op));
        view.require(
            op.results.is_empty(),
            "has shared outputs, so it must be bufferized before it becomes branches",
        )?;
        let bounds = forall::bounds(view).map(|bounds| {
            let values = bounds.into_iter().map(|bound| match bound {
                Bound::Static(number) => self.index_constant(op.offset, number),
                Bound::Dynamic(value) => value,
            });
            values.collect()
        });
        let loops = self.open_nest(op, &bounds, &mut List::new())?;
        let terminator = self.inline(body)?;
        let terminator = self.view(&terminator);
        terminator.require(
            terminator.entry(0).operations.is_empty(),
            "must be empty before its loop becomes branches",
        )?;
        self.close_nest(op, loops, List::new());
        Ok(())
    }

    /// Opens one loop for each counter of `op`, the first outermost. `carried` goes in as the
    /// initial values, and comes out as those of the innermost body.
    fn open_nest(
        &mut self,
        op: &Operation,
        [lower, upper, steps]: &[List<Value>; 3],
        carried: &mut List<Value>,
    ) -> Result<Vec<Loop>> {
        let counters = self.body.block(self.entry(op, 0)).arguments;
        let mut loops = Vec::new();
        for (dimension, counter) in counters.iter().enumerate() {
            // As in MLIR, the counter has the loop's location, and each other that of its start.
            let mut header = List::from([(self.cx.index_type(), op.offset)]);
            header.extend(
                carried
                    .iter()
                    .map(|&value| (self.body.type_of(value), self.body.origin_of(value))),
            );
            let header = self.body.add_values(header);
            let bounds = [lower[dimension], upper[dimension], steps[dimension]];
            let counted = self.open_loop(op, header, bounds, carried, "slt");
            self.replace_one(op, counter, counted.counter)?;
            carried.clone_from(&counted.carried);
            loops.push(counted);
        }
        Ok(loops)
    }

    /// Closes the loops around a body that computed `carried`, and returns their results.
    fn close_nest(
        &mut self,
        op: &Operation,
        loops: Vec<Loop>,
        carried: List<Value>,
    ) -> List<Value> {
        // Only the innermost loop, which closes first, gets the attributes.
        let mut attributes = self.carried_attributes(op);
        loops.into_iter().rfold(carried, |carried, counted| {
            self.close_loop(op, counted, &carried, attributes.take())
        })
    }

    /// Writes a header whose `arguments` are the counter and the carried values, and opens the body.
    fn open_loop(
        &mut self,
        op: &Operation,
        arguments: Values,
        [lower, upper, step]: [Value; 3],
        initial: &[Value],
        predicate: &str,
    ) -> Loop {
        let (header, first, exit) = (
            self.body.add_block(arguments),
            self.new_block(),
            self.new_block(),
        );
        let counter = arguments.at(0);
        self.branch(op.offset, (header, &[&[lower], initial].concat()), None);
        self.start(header);
        let predicate = arith::INTEGER_PREDICATES
            .iter()
            .position(|&known| known == predicate);
        let mut compare = self.draft(&arith::CMP_I, op.offset, &[counter, upper]);
        compare.set(
            self.cx,
            "predicate",
            arith::choice(self.cx, 64, predicate.expect("a predicate")),
        );
        let in_range = self.compute(compare, self.cx.i1_type());
        self.branch_if(op.offset, in_range, (first, &[]), exit, None);
        self.start(first);
        Loop {
            header,
            exit,
            counter,
            step,
            carried: arguments.iter().skip(1).collect(),
        }
    }

    /// Writes the step and the back branch, opens the exit, and returns the loop's results.
    fn close_loop(
        &mut self,
        op: &Operation,
        Loop {
            header,
            exit,
            counter,
            step,
            carried,
        }: Loop,
        yielded: &[Value],
        attributes: Option<Attribute>,
    ) -> List<Value> {
        let add = self.draft(&arith::ADD_I, op.offset, &[counter, step]);
        let next = self.compute(add, self.body.type_of(counter));
        self.branch(
            op.offset,
            (header, &[&[next], yielded].concat()),
            attributes,
        );
        self.start(exit);
        carried
    }

    fn while_loop(&mut self, op: &Operation) -> Result<()> {
        let (before, after, exit) = (self.entry(op, 0), self.entry(op, 1), self.new_block());
        let attributes = self.carried_attributes(op);
        self.branch(op.offset, (before, &self.operands(op)), None);
        self.start(before);
        let condition = self.inline(before)?;
        let operands = self.operands(&condition);
        let (again, forwarded) = (operands[0], &operands[1..]);

        let block = self.body.block(after);
        let only_forwards = |only| self.operands(only).into_iter().eq(block.arguments.iter());
        if matches!(&block.operations[..], [only] if only_forwards(only)) {
            self.branch_if(
                condition.offset,
                again,
                (before, forwarded),
                exit,
                attributes,
            );
        } else {
            self.branch_if(condition.offset, again, (after, forwarded), exit, None);
            self.start(after);
            let yielded = self.inline(after)?;
            self.branch(
                yielded.offset,
                (before, &self.operands(&yielded)),
                attributes,
            );
        }
        self.start(exit);
        self.replace(op, op.results, forwarded)
    }

    fn conditional(&mut self, op: &Operation) -> Result<()> {
        let (then, join) = (self.entry(op, 0), self.body.add_block(op.results));
        let otherwise = self.view(op).regions()[1].first().copied();
        self.branch_if(
            op.offset,
            self.operands(op)[0],
            (then, &[]),
            otherwise.unwrap_or(join),
            None,
        );
        for block in std::iter::once(then).chain(otherwise) {
            self.arm(op, block, join)?;
        }
        self.start(join);
        if !op.results.is_empty() {
            let continuation = self.new_block();
            self.branch(op.offset, (continuation, &[]), None);
            self.start(continuation);
        }
        Ok(())
    }

    fn execute_region(&mut self, op: &Operation) -> Result<()> {
        let (region, join) = (
            self.view(op).regions()[0].clone(),
            self.body.add_block(op.results),
        );
        self.branch(op.offset, (region[0], &[]), None);
        region
            .into_iter()
            .try_for_each(|block| self.arm(op, block, join))?;
        self.start(join);
        Ok(())
    }

    /// The selector becomes an `i64`, so that no case loses bits.
    fn index_switch(&mut self, op: &Operation) -> Result<()> {
        let (cx, join) = (self.cx, self.body.add_block(op.results));
        let cast = self.draft(&arith::INDEX_CAST, op.offset, &self.operands(op));
        let selector = self.compute(cast, cx.i64_type());
        let arms: List<_> = self
            .view(op)
            .regions()
            .iter()
            .map(|region| region[0])
            .collect();
        let cases = self
            .view(op)
            .required("cases")
            .cast::<DenseArrayAttr>(cx)
            .expect("a dense array");
        let cases = cf::case_values(cx, cx.i64_type(), arms.len() - 1, cases.data).at(op.offset)?;

        let mut switch = self.draft(&cf::SWITCH, op.offset, &[selector]);
        cf::describe_switch(cx, &mut switch, &vec![0; arms.len()], cases);
        switch.successors = arms.clone();
        self.emit(switch);
        arms[1..]
            .iter()
            .chain(&arms[..1])
            .try_for_each(|&block| self.arm(op, block, join))?;
        self.start(join);
        Ok(())
    }

    /// Moves a block of `op` into the layout. If it yields, it branches to `join` instead.
    fn arm(&mut self, op: &Operation, block: BlockId, join: BlockId) -> Result<()> {
        self.start(block);
        let terminator = self.inline(block)?;
        if !terminator.is(&scf::YIELD) {
            return self.keep(&terminator);
        }
        // As in MLIR, only the branches of a switch keep the locations of their yields.
        let origin = if op.is(&scf::INDEX_SWITCH) {
            &terminator
        } else {
            op
        };
        self.branch(origin.offset, (join, &self.operands(&terminator)), None);
        Ok(())
    }

    /// Lowers a block's operations into the open block, and returns its terminator unwritten.
    fn inline(&mut self, block: BlockId) -> Result<Operation> {
        let mut operations = self.take_operations(block);
        let terminator = operations.pop().expect("a verified block has a terminator");
        self.operations(&operations).map(|()| terminator)
    }

    /// The attributes for a loop's back branch: those whose value is the LLVM dialect's.
    fn carried_attributes(&self, op: &Operation) -> Option<Attribute> {
        let all = entries(self.cx, op.attributes).iter().copied();
        let carried: List<_> = all
            .filter(|entry| entry.value.dialect_namespace(self.cx) == "llvm")
            .collect();
        (!carried.is_empty()).then(|| {
            self.cx
                .dictionary_attr(&carried)
                .expect("part of a dictionary")
        })
    }
}
