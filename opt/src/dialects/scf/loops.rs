//! `for`, `while` and `parallel`, with their own terminators.

use uniquer_ir::FunctionType;

use super::arguments::{add_assignments, parse_assignments, parse_counters, print_assignments};
use super::{YIELD, parse_results, verify_block, verify_yield};
use crate::definition::{ANY, Definition, Kind, at_least, optional, required};
use crate::diagnostic::{At, Diagnostic, Result};
use crate::dialects::spec::Spec;
use crate::dialects::syntax::{
    parse_returned, parse_typed_operand, print_typed_operand, set_sizes, terminator,
};
use crate::ir::{Draft, List};
use crate::op::Op;
use crate::parser::Parser;
use crate::printer::{Printer, RegionStyle};
use crate::query::signless;
use crate::verifier::Site;

/// The operands are the lower bound, the upper bound, the step and the initial values.
pub static FOR: Spec = Spec::new(
    Definition {
        operands: at_least(3),
        results: ANY,
        regions: 1..=1,
        properties: &[optional("unsignedCmp", Kind::Unit)],
        is_allocation_scope: true,
        ..Definition::new("scf.for")
    },
    parse_for,
    print_for,
    verify_for,
);

fn parse_for(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    if p.eat("unsigned") {
        draft.set(p.cx, "unsignedCmp", p.cx.unit_attr());
    }
    let counter = p.value_name()?;
    let mut bound = |keyword| p.after(keyword, Parser::operand);
    let bounds = [bound("=")?, bound("to")?, bound("step")?];
    let carried = p.if_after("iter_args", parse_assignments)?;
    if carried.is_some() {
        draft.results = p.after("->", Parser::result_types)?;
    }
    let ty = p.if_after(":", Parser::ty)?.unwrap_or(p.cx.index_type());
    p.add_operands(draft, &bounds, ty)?;
    let results = draft.results.clone();
    let mut arguments = add_assignments(p, draft, carried.unwrap_or_default(), &results)?;
    arguments.insert(0, counter.declare(ty));
    p.terminated_region(draft, &arguments, &YIELD)?;
    draft.attributes = p.optional_dictionary()?;
    Ok(())
}

fn print_for(p: &mut Printer<'_>, op: Op<'_>) {
    let (operands, arguments) = (op.operands(), op.entry(0).arguments);
    p.text(if op.property("unsignedCmp").is_some() {
        " unsigned "
    } else {
        " "
    });
    p.value(arguments.at(0)).text(" = ").value(operands[0]);
    p.text(" to ")
        .value(operands[1])
        .text(" step ")
        .value(operands[2]);
    print_assignments(p, " iter_args(", arguments.iter().skip(1), &operands[3..]);
    if !op.results.is_empty() {
        p.text(" -> (").types(op.result_types()).text(")");
    }
    if op.operand_type(0) != op.cx.index_type() {
        p.text("  : ").ty(op.operand_type(0));
    }
    p.text(" ")
        .region(op, &op.regions()[0], RegionStyle::IMPLIED_TERMINATOR);
    p.attributes(op, &["unsignedCmp"]);
}

fn verify_for(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    let (types, counter) = (op.operand_types(), op.operand_type(0));
    let can_count = counter == op.cx.index_type() || signless(op.cx, counter).is_some();
    op.require(can_count, "counts in signless integers or indices")?;
    op.require_types("bounds and a step", &types[..3], &[counter; 3])?;
    op.require_types("initial values", &types[3..], op.result_types())?;
    verify_yield(op, 0, &types[2..], op.result_types())
}

pub static WHILE: Spec = Spec::new(
    Definition {
        operands: ANY,
        results: ANY,
        regions: 2..=2,
        ..Definition::new("scf.while")
    },
    parse_while,
    print_while,
    verify_while,
);

fn parse_while(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let carried = if p.peek() == b'(' {
        parse_assignments(p)?
    } else {
        List::new()
    };
    p.expect(":")?;
    let (start, ty) = (p.offset(), p.ty()?);
    let FunctionType { inputs, results } =
        ty.cast(p.cx).ok_or("expected a function type").at(start)?;
    draft.results = results.into();
    let arguments = add_assignments(p, draft, carried, inputs)?;
    draft.regions = vec![p.region(&arguments)?, p.after("do", |p| p.region(&[]))?];
    draft.attributes = p.keyword_dictionary()?;
    Ok(())
}

fn print_while(p: &mut Printer<'_>, op: Op<'_>) {
    print_assignments(p, " (", op.entry(0).arguments.iter(), op.operands());
    p.operation_type(op)
        .text(" ")
        .region(op, &op.regions()[0], RegionStyle::NO_ENTRY_HEADER);
    p.text(" do ")
        .region(op, &op.regions()[1], RegionStyle::FULL);
    p.attributes_after(" attributes", op, &[]);
}

fn verify_while(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    let condition = verify_block(op, 0, &op.operand_types(), &CONDITION)?;
    let expected = [&[op.cx.i1_type()], op.result_types()].concat();
    condition.require_types("operands", &condition.operand_types(), &expected)?;
    verify_yield(op, 1, op.result_types(), &op.operand_types())
}

pub static CONDITION: Spec = Spec::new(
    terminator("scf.condition", &["scf.while"]),
    |p, draft| {
        let condition = p.between("(", ")", Parser::operand)?;
        p.add_operands(draft, &[condition], p.cx.i1_type())?;
        parse_returned(p, draft)
    },
    |p, op| {
        let (condition, forwarded) = op.operands().split_at(1);
        p.text("(")
            .values(condition)
            .text(")")
            .attributes(op, &[])
            .typed_values(" ", forwarded, "");
    },
    |_, _| Ok(()),
);

/// The operands are the lower bounds, the upper bounds, the steps and the initial values.
pub static PARALLEL: Spec = Spec::new(
    Definition {
        operands: ANY,
        results: ANY,
        regions: 1..=1,
        properties: &[required("operandSegmentSizes", Kind::I32Array)],
        is_allocation_scope: true,
        ..Definition::new("scf.parallel")
    },
    parse_parallel,
    print_parallel,
    verify_parallel,
)
.printing_if(|_, op| {
    let groups = op.operand_groups::<4>().expect("the loop was verified");
    groups[..3]
        .iter()
        .all(|bounds| bounds.len() == groups[2].len())
});

fn parse_parallel(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let index = p.cx.index_type();
    let counters = parse_counters(p)?;
    let rank = counters.len();
    for keyword in ["=", "to", "step"] {
        p.expect(keyword)?;
        let (start, operands) = (p.offset(), p.list("(", ")", Parser::operand)?);
        if operands.len() != rank {
            return Err(Diagnostic::new(
                start,
                format_args!("expected {rank} values, one for each counter"),
            ));
        }
        p.add_operands(draft, &operands, index)?;
    }
    let initial = p
        .if_after("init", |p| p.list("(", ")", Parser::operand))?
        .unwrap_or_default();
    parse_results(p, draft)?;
    let results = draft.results.clone();
    p.add_typed(draft, &initial, &results)?;
    set_sizes(
        p.cx,
        draft,
        "operandSegmentSizes",
        &[rank, rank, rank, initial.len()],
    );
    p.terminated_region(draft, &counters, &REDUCE)?;
    draft.attributes = p.optional_dictionary()?;
    Ok(())
}

fn print_parallel(p: &mut Printer<'_>, op: Op<'_>) {
    let [lower, upper, steps, initial] = op.operand_groups().expect("the loop was verified");
    p.text(" (")
        .commas(op.entry(0).arguments.iter(), |p, counter| {
            _ = p.value(counter)
        });
    p.text(") = (")
        .values(lower)
        .text(") to (")
        .values(upper)
        .text(") step (")
        .values(steps)
        .text(")");
    if !initial.is_empty() {
        p.text(" init (")
            .values(initial)
            .text(")")
            .arrow_types(op.result_types());
    }
    p.text(" ")
        .region(op, &op.regions()[0], RegionStyle::NO_ENTRY_HEADER);
    p.attributes(op, &["operandSegmentSizes"]);
}

fn verify_parallel(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    let [lower, upper, steps, initial] = op.operand_groups()?;
    op.require(!steps.is_empty(), "needs at least one dimension")?;
    // As in MLIR, only the steps must be as many as the counters.
    let indices = List::from_iter(std::iter::repeat_n(op.cx.index_type(), steps.len()));
    for values in [lower, upper, steps] {
        op.require_indices("bounds and steps", values, values.len())?;
    }
    op.require_types(
        "initial values",
        &op.body.list_types(initial),
        op.result_types(),
    )?;
    let reduce = verify_block(op, 0, &indices, &REDUCE)?;
    reduce.require_types("operands", &reduce.operand_types(), op.result_types())
}

pub static REDUCE: Spec = Spec::new(
    Definition {
        operands: ANY,
        regions: ANY,
        terminator: true,
        parents: &["scf.parallel"],
        ..Definition::new("scf.reduce")
    },
    parse_reduce,
    print_reduce,
    verify_reduce,
);

fn parse_reduce(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    if p.peek() == b'(' && p.between("(", ")", |p| p.typed_operands(draft))? > 0 {
        draft.regions = p.separated(|p| p.region(&[]))?.into_vec();
    }
    draft.attributes = p.optional_dictionary()?;
    Ok(())
}

fn print_reduce(p: &mut Printer<'_>, op: Op<'_>) {
    p.typed_values("(", op.operands(), ")").text(" ");
    p.commas(op.regions(), |p, region| {
        p.region(op, region, RegionStyle::FULL)
    })
    .attributes(op, &[]);
}

fn verify_reduce(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    op.require(
        op.regions().len() == op.operands().len(),
        "needs a region for each operand",
    )?;
    op.operand_types()
        .into_iter()
        .enumerate()
        .try_for_each(|(region, ty)| {
            let result = verify_block(op, region, &[ty, ty], &REDUCE_RETURN)?;
            result.require_types("an operand", &result.operand_types(), &[ty])
        })
}

pub static REDUCE_RETURN: Spec = Spec::new(
    terminator("scf.reduce.return", &["scf.reduce"]),
    parse_typed_operand,
    print_typed_operand,
    |_, _| Ok(()),
);
