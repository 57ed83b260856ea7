//! Pieces of operations that several dialects share.

use uniquer_ir::IrContext;

use crate::definition::{ANY, Definition};
use crate::diagnostic::Result;
use crate::dialects::spec::Spec;
use crate::ir::{Draft, List};
use crate::op::Op;
use crate::parser::Parser;
use crate::printer::Printer;

/// Sets a property that counts the operands in each group.
pub fn set_sizes(cx: &IrContext, draft: &mut Draft, property: &str, sizes: &[usize]) {
    let sizes: List<i32> = sizes.iter().map(|&size| size as i32).collect();
    draft.set(cx, property, cx.dense_i32_array_attr(&sizes));
}

/// An operation that hands any values to one of `parents`.
pub const fn terminator(name: &'static str, parents: &'static [&'static str]) -> Definition {
    Definition {
        operands: ANY,
        terminator: true,
        parents,
        ..Definition::new(name)
    }
}

/// A terminator of the form `name {attributes} %a, %b : i32, f32`.
pub const fn returning(definition: Definition) -> Spec {
    Spec::new(definition, parse_returned, print_returned, |_, _| Ok(()))
}

pub fn parse_returned(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    draft.attributes = p.optional_dictionary()?;
    p.typed_operands(draft).map(drop)
}

fn print_returned(p: &mut Printer<'_>, op: Op<'_>) {
    p.attributes(op, &[]).typed_values(" ", op.operands(), "");
}

/// `%value {attributes} : type`
pub fn parse_typed_operand(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let operand = p.operand()?;
    draft.attributes = p.optional_dictionary()?;
    let ty = p.after(":", Parser::ty)?;
    p.add_operands(draft, &[operand], ty)
}

pub fn print_typed_operand(p: &mut Printer<'_>, op: Op<'_>) {
    p.text(" ").values(op.operands()).attributes(op, &[]);
    p.text(" : ").ty(op.operand_type(0));
}
