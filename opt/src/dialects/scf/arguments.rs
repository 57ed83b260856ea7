//! The block arguments that the custom form of a loop names.

use uniquer_ir::Type;

use crate::diagnostic::Result;
use crate::ir::{Draft, List, Value};
use crate::parser::{Argument, Parser, Use};
use crate::printer::Printer;

/// `(%i, %j)`
pub fn parse_counters<'a>(p: &mut Parser<'a>) -> Result<List<Argument<'a>>> {
    p.list("(", ")", |p| {
        let name = p.value_name()?;
        p.trailing_location(name.offset())?;
        Ok(name.declare(p.cx.index_type()))
    })
}

/// `(%x = %a, %y = %b)`: block arguments and the operands that they start from.
type Assignments<'a> = List<(Use<'a>, Use<'a>)>;

pub fn parse_assignments<'a>(p: &mut Parser<'a>) -> Result<Assignments<'a>> {
    p.list("(", ")", |p| {
        Ok((p.value_name()?, p.after("=", Parser::operand)?))
    })
}

/// Adds the operands of assignments to a draft, and returns their arguments.
pub fn add_assignments<'a>(
    p: &mut Parser<'a>,
    draft: &mut Draft,
    assignments: Assignments<'a>,
    types: &[Type],
) -> Result<List<Argument<'a>>> {
    let (names, operands): (List<_>, List<_>) = assignments.into_iter().unzip();
    p.add_typed(draft, &operands, types)?;
    Ok(names
        .iter()
        .zip(types)
        .map(|(name, &ty)| name.declare(ty))
        .collect())
}

pub fn print_assignments(
    p: &mut Printer<'_>,
    open: &str,
    arguments: impl Iterator<Item = Value>,
    operands: &[Value],
) {
    if !operands.is_empty() {
        p.text(open)
            .commas(arguments.zip(operands), |p, (argument, &operand)| {
                p.value(argument).text(" = ").value(operand);
            });
        p.text(")");
    }
}
