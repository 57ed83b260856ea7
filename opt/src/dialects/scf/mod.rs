//! Structured control flow.

mod arguments;
mod choices;
pub mod forall;
mod loops;

use uniquer_ir::Type;

pub use choices::{EXECUTE_REGION, IF, INDEX_SWITCH};
pub use loops::{FOR, PARALLEL, WHILE};

use super::syntax::{returning, terminator};
use crate::definition::Definition;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialects::spec::Spec;
use crate::ir::{Block, Draft};
use crate::op::Op;
use crate::parser::Parser;

pub static OPERATIONS: &[&Spec] = &[
    &FOR,
    &WHILE,
    &loops::CONDITION,
    &PARALLEL,
    &loops::REDUCE,
    &loops::REDUCE_RETURN,
    &forall::FORALL,
    &forall::IN_PARALLEL,
    &IF,
    &EXECUTE_REGION,
    &INDEX_SWITCH,
    &YIELD,
];

pub static YIELD: Spec = returning(terminator(
    "scf.yield",
    &[
        "scf.for",
        "scf.while",
        "scf.if",
        "scf.execute_region",
        "scf.index_switch",
    ],
));

/// `-> (types)`, if it is there.
fn parse_results(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    draft.results = p.if_after("->", Parser::result_types)?.unwrap_or_default();
    Ok(())
}

/// Checks that a region is one block with the given arguments and terminator, and returns that.
fn verify_block<'a>(
    op: Op<'a>,
    region: usize,
    arguments: &[Type],
    terminator: &Definition,
) -> Result<Op<'a>> {
    op.require(
        op.regions()[region].len() == 1,
        "needs exactly one block in this region",
    )?;
    let Block {
        arguments: declared,
        operations,
    } = op.entry(region);
    op.require_types("block arguments", op.body.types_of(*declared), arguments)?;
    match operations.last() {
        Some(last) if last.is(terminator) => Ok(op.sibling(last)),
        last => {
            let (parent, terminator) = (op.name.as_str(op.cx), terminator.name);
            let message = format!("this block of `{parent}` needs the terminator `{terminator}`");
            Err(Diagnostic::new(last.unwrap_or(&op).offset, message))
        }
    }
}

/// As [`verify_block`], for a block that yields values of the given types.
fn verify_yield(op: Op<'_>, region: usize, arguments: &[Type], yielded: &[Type]) -> Result<()> {
    let terminator = verify_block(op, region, arguments, &YIELD)?;
    terminator.require_types("operands", &terminator.operand_types(), yielded)
}
