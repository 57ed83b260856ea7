//! `if`, `execute_region` and `index_switch`: each runs one region once.

use ahash::AHashSet;

use super::{YIELD, parse_results, verify_yield};
use crate::definition::{ANY, Definition, Kind, at_least, optional, required};
use crate::diagnostic::Result;
use crate::dialects::spec::Spec;
use crate::ir::{Draft, Region};
use crate::op::Op;
use crate::parser::Parser;
use crate::printer::{Printer, RegionStyle};
use crate::verifier::Site;

pub static IF: Spec = Spec::new(
    Definition {
        operands: 1..=1,
        results: ANY,
        regions: 2..=2,
        ..Definition::new("scf.if")
    },
    parse_if,
    print_if,
    verify_if,
);

fn parse_if(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let condition = p.operand()?;
    p.add_operands(draft, &[condition], p.cx.i1_type())?;
    parse_results(p, draft)?;
    p.terminated_region(draft, &[], &YIELD)?;
    if p.eat("else") {
        p.terminated_region(draft, &[], &YIELD)?;
    } else {
        draft.regions.push(Region::new());
    }
    draft.attributes = p.optional_dictionary()?;
    Ok(())
}

fn print_if(p: &mut Printer<'_>, op: Op<'_>) {
    p.text(" ").values(op.operands());
    if !op.results.is_empty() {
        p.text(" -> (").types(op.result_types()).text(")");
    }
    p.text(" ")
        .region(op, &op.regions()[0], RegionStyle::IMPLIED_TERMINATOR);
    if !op.regions()[1].is_empty() {
        p.text(" else ")
            .region(op, &op.regions()[1], RegionStyle::IMPLIED_TERMINATOR);
    }
    p.attributes(op, &[]);
}

fn verify_if(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    op.require_types("a condition", &op.operand_types(), &[op.cx.i1_type()])?;
    verify_yield(op, 0, &[], op.result_types())?;
    if op.regions()[1].is_empty() {
        return op.require(op.results.is_empty(), "has results, so it needs an `else`");
    }
    verify_yield(op, 1, &[], op.result_types())
}

pub static EXECUTE_REGION: Spec = Spec::new(
    Definition {
        results: ANY,
        regions: 1..=1,
        properties: &[optional("no_inline", Kind::Unit)],
        ..Definition::new("scf.execute_region")
    },
    parse_execute,
    print_execute,
    verify_execute,
);

fn parse_execute(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    parse_results(p, draft)?;
    if p.eat("no_inline") {
        draft.set(p.cx, "no_inline", p.cx.unit_attr());
    }
    draft.regions.push(p.region(&[])?);
    draft.attributes = p.optional_dictionary()?;
    Ok(())
}

fn print_execute(p: &mut Printer<'_>, op: Op<'_>) {
    p.arrow_types(op.result_types());
    p.text(if op.property("no_inline").is_some() {
        " no_inline "
    } else {
        " "
    });
    p.region(op, &op.regions()[0], RegionStyle::NO_ENTRY_HEADER);
    p.attributes(op, &["no_inline"]);
}

fn verify_execute(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    op.require(
        !op.regions()[0].is_empty(),
        "needs a block with a terminator",
    )?;
    op.require(op.entry(0).arguments.is_empty(), "takes no block arguments")?;
    let ends = op.regions()[0]
        .iter()
        .filter_map(|&block| op.body.block(block).operations.last());
    ends.filter(|end| end.is(&YIELD))
        .map(|end| op.sibling(end))
        .try_for_each(|end| end.require_types("operands", &end.operand_types(), op.result_types()))
}

/// The default region is the first, though it is written last.
pub static INDEX_SWITCH: Spec = Spec::new(
    Definition {
        operands: 1..=1,
        results: ANY,
        regions: at_least(1),
        properties: &[required("cases", Kind::I64Array)],
        ..Definition::new("scf.index_switch")
    },
    parse_switch,
    print_switch,
    verify_switch,
);

fn parse_switch(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let selector = p.operand()?;
    p.add_operands(draft, &[selector], p.cx.index_type())?;
    draft.attributes = p.optional_dictionary()?;
    draft.results = p
        .if_after("->", |p| p.separated(Parser::ty))?
        .unwrap_or_default();
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.integer()?);
        p.terminated_region(draft, &[], &YIELD)?;
    }
    draft.set(p.cx, "cases", p.cx.dense_i64_array_attr(&cases));
    p.after("default", |p| p.terminated_region(draft, &[], &YIELD))?;
    draft.regions.rotate_right(1);
    Ok(())
}

fn print_switch(p: &mut Printer<'_>, op: Op<'_>) {
    p.text(" ").values(op.operands()).attributes(op, &["cases"]);
    if !op.results.is_empty() {
        p.text(" -> ").types(op.result_types());
    }
    p.text(" ");
    for (case, region) in op.integers("cases").into_iter().zip(&op.regions()[1..]) {
        p.newline().text("case ").integer(case).text(" ");
        p.region(op, region, RegionStyle::NO_ENTRY_HEADER);
    }
    p.newline()
        .text("default ")
        .region(op, &op.regions()[0], RegionStyle::IMPLIED_TERMINATOR);
}

fn verify_switch(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    op.require_types("a selector", &op.operand_types(), &[op.cx.index_type()])?;
    let (cases, mut seen) = (op.integers("cases"), AHashSet::new());
    op.require(
        cases.len() + 1 == op.regions().len(),
        "needs a region for each case",
    )?;
    if let Some(case) = cases.iter().find(|&case| !seen.insert(case)) {
        return Err(op.error(format_args!("has case {case} twice")));
    }
    (0..op.regions().len()).try_for_each(|region| verify_yield(op, region, &[], op.result_types()))
}
