//! `forall` and its terminator.

use uniquer_ir::{ArrayAttr, Attribute, DYNAMIC, IrContext, OpaqueAttr, TensorType};

use super::arguments::{add_assignments, parse_assignments, parse_counters, print_assignments};
use super::{parse_results, verify_block};
use crate::definition::{ANY, Definition, Kind, optional, required};
use crate::diagnostic::Result;
use crate::dialects::spec::Spec;
use crate::dialects::syntax::set_sizes;
use crate::ir::{Draft, List, Value};
use crate::op::Op;
use crate::parser::Parser;
use crate::printer::{Printer, RegionStyle};
use crate::query::count_dynamic;
use crate::verifier::Site;

/// Each has a number for each dimension, or [`DYNAMIC`] where an operand gives it.
const RANGES: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

/// The operands are the dynamic lower bounds, upper bounds and steps, and the shared outputs.
pub static FORALL: Spec = Spec::new(
    Definition {
        operands: ANY,
        results: ANY,
        regions: 1..=1,
        properties: &[
            optional("operandSegmentSizes", Kind::Segments(4)),
            required(RANGES[0], Kind::I64Array),
            required(RANGES[1], Kind::I64Array),
            required(RANGES[2], Kind::I64Array),
            optional("mapping", Kind::Any),
        ],
        is_allocation_scope: true,
        ..Definition::new("scf.forall")
    },
    parse_forall,
    print_forall,
    verify_forall,
);

/// A bound or a step.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Static(i64),
    Dynamic(Value),
}

/// The lower bounds, the upper bounds and the steps of a verified loop.
pub fn bounds(op: Op<'_>) -> [List<Bound>; 3] {
    let mut operands = op.operands().iter();
    RANGES.map(|property| {
        let bound = |number| match number {
            DYNAMIC => Bound::Dynamic(*operands.next().expect("the loop was verified")),
            _ => Bound::Static(number),
        };
        op.integers(property).into_iter().map(bound).collect()
    })
}

fn parse_forall(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let (cx, mut arguments) = (p.cx, parse_counters(p)?);
    let ranges = if p.eat("in") {
        let all = |number| List::from_iter(std::iter::repeat_n(number, arguments.len()));
        [all(0), parse_bounds(p, draft)?, all(1)]
    } else {
        let mut bounds = |keyword| p.after(keyword, |p| parse_bounds(p, draft));
        [bounds("=")?, bounds("to")?, bounds("step")?]
    };
    let outputs = p.if_after("shared_outs", parse_assignments)?;
    if outputs.is_some() {
        parse_results(p, draft)?;
    }
    let results = draft.results.clone();
    arguments.extend(add_assignments(
        p,
        draft,
        outputs.unwrap_or_default(),
        &results,
    )?);
    for (property, numbers) in RANGES.iter().zip(&ranges) {
        draft.set(cx, property, cx.dense_i64_array_attr(numbers));
    }
    let [lower, upper, steps] = ranges.map(|numbers| count_dynamic(&numbers));
    set_sizes(
        cx,
        draft,
        "operandSegmentSizes",
        &[lower, upper, steps, results.len()],
    );
    p.terminated_region(draft, &arguments, &IN_PARALLEL)?;
    draft.attributes = p.optional_dictionary()?;
    Ok(())
}

/// Reads `(%n, 4)`, and adds the values among them to a draft.
fn parse_bounds(p: &mut Parser<'_>, draft: &mut Draft) -> Result<List<i64>> {
    p.list("(", ")", |p| {
        if p.peek() != b'%' {
            return p.integer();
        }
        let operand = p.operand()?;
        p.add_operands(draft, &[operand], p.cx.index_type())?;
        Ok(DYNAMIC)
    })
}

fn print_forall(p: &mut Printer<'_>, op: Op<'_>) {
    let print_bounds = |p: &mut Printer<'_>, keyword, bounds: &[Bound]| {
        p.text(keyword).text("(");
        p.commas(bounds, |p, &bound| match bound {
            Bound::Static(number) => _ = p.integer(number),
            Bound::Dynamic(value) => _ = p.value(value),
        });
        p.text(")");
    };
    let all_are = |bounds: &[Bound], number| bounds.iter().all(|&one| one == Bound::Static(number));
    let [lower, upper, steps] = bounds(op);
    let (counters, shared) = op.entry(0).arguments.split_at(upper.len());
    p.text(" (")
        .values(&List::from_iter(counters.iter()))
        .text(")");
    if all_are(&lower, 0) && all_are(&steps, 1) {
        print_bounds(p, " in ", &upper);
    } else {
        print_bounds(p, " = ", &lower);
        print_bounds(p, " to ", &upper);
        print_bounds(p, " step ", &steps);
    }
    let mut style = RegionStyle::IMPLIED_TERMINATOR;
    if !shared.is_empty() {
        let [_, _, _, outputs] = op.operand_groups().expect("the loop was verified");
        print_assignments(p, " shared_outs(", shared.iter(), outputs);
        p.text(" -> (").types(op.result_types()).text(")");
        style = RegionStyle::NO_ENTRY_HEADER;
    }
    p.text(" ").region(op, &op.regions()[0], style);
    p.attributes(
        op,
        &["operandSegmentSizes", RANGES[0], RANGES[1], RANGES[2]],
    );
}

fn verify_forall(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    let (cx, rank) = (op.cx, op.integers(RANGES[0]).len());
    let [dynamic @ .., outputs] = op.operand_groups::<4>()?;
    for (property, values) in RANGES.iter().zip(dynamic) {
        let numbers = op.integers(property);
        op.require(
            numbers.len() == rank,
            "needs two bounds and a step for each dimension",
        )?;
        op.require_indices("dynamic bounds and steps", values, count_dynamic(&numbers))?;
    }
    let outputs = op.body.list_types(outputs);
    let is_ranked = |tensor: TensorType<'_>| tensor.shape.is_some();
    let are_ranked = outputs.iter().all(|ty| ty.cast(cx).is_some_and(is_ranked));
    op.require(are_ranked, "needs ranked tensors as its shared outputs")?;
    op.require_types("results", op.result_types(), &outputs)?;
    op.require(
        op.property("mapping")
            .is_none_or(|mapping| is_mapping(cx, mapping, rank)),
        "needs a `mapping` with a device attribute for each dimension",
    )?;
    let arguments = std::iter::repeat_n(cx.index_type(), rank).chain(outputs);
    verify_block(op, 0, &List::from_iter(arguments), &IN_PARALLEL).map(drop)
}

/// A mapping is empty, or has an entry for each dimension and at most one mask.
fn is_mapping(cx: &IrContext, mapping: Attribute, rank: usize) -> bool {
    let is_mask = |entry: &&Attribute| {
        let opaque = entry.cast::<OpaqueAttr>(cx);
        opaque.is_some_and(|opaque| opaque.dialect == "gpu" && opaque.data.starts_with("mask<"))
    };
    mapping.cast(cx).is_some_and(|ArrayAttr { elements }| {
        let masks = elements.iter().filter(is_mask).count();
        (elements.is_empty() || masks <= 1 && elements.len() == rank + masks)
            && elements
                .iter()
                .all(|entry| entry.dialect_namespace(cx) != "builtin")
    })
}

pub static IN_PARALLEL: Spec = Spec::new(
    Definition {
        regions: 1..=1,
        terminator: true,
        parents: &["scf.forall"],
        is_graph: true,
        ..Definition::new("scf.forall.in_parallel")
    },
    |p, draft| {
        draft.regions.push(p.filled_region(&[])?);
        draft.attributes = p.optional_dictionary()?;
        Ok(())
    },
    |p, op| {
        p.text(" ")
            .region(op, &op.regions()[0], RegionStyle::NO_ENTRY_HEADER);
        p.attributes(op, &[]);
    },
    verify_in_parallel,
);

fn verify_in_parallel(op: Op<'_>, site: &Site<'_>) -> Result<()> {
    let is_plain = op.regions()[0].len() == 1 && op.entry(0).arguments.is_empty();
    op.require(is_plain, "needs one block without arguments")?;
    let arguments = site.parent.entry(0).arguments;
    let (_, shared) = arguments.split_at(arguments.len() - site.parent.results.len());
    for inner in op.entry(0).operations.iter().map(|inner| op.sibling(inner)) {
        inner.require(
            inner.definition.is_none(),
            "cannot combine the results of `scf.forall`",
        )?;
        if inner.name.as_str(op.cx) == "tensor.parallel_insert_slice" {
            let is_shared = inner
                .operands()
                .get(1)
                .is_some_and(|&into| shared.contains(into));
            inner.require(is_shared, "may insert only into a shared output")?;
        }
    }
    Ok(())
}
