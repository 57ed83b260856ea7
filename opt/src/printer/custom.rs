//! What the printer asks of a dialect.

use super::Printer;
use crate::op::Op;

/// The interface of an operation's name that writes its custom form.
#[derive(Clone, Copy)]
pub struct CustomPrinter {
    /// Writes a verified operation, after its name.
    pub print: fn(&mut Printer<'_>, Op<'_>),
    /// Whether the custom form can express this operation.
    pub can_print: fn(&Printer<'_>, Op<'_>) -> bool,
    /// Suggests a name for the result at an index, such as `c0`.
    pub name_result: Option<fn(Op<'_>, usize) -> String>,
}

impl CustomPrinter {
    pub(super) fn of(op: Op<'_>) -> Option<&Self> {
        op.definition.and_then(|_| op.name.interface(op.cx))
    }
}
