//! The checks of one operation: those of its definition, and then its dialect's.

use std::ops::RangeInclusive;

use super::symbols::Symbols;
use crate::definition::Definition;
use crate::diagnostic::Result;
use crate::op::Op;

/// The interface of an operation's name that checks what its [`Definition`] cannot say. What that
/// does say has been checked already.
pub type Verifier = fn(Op<'_>, &Site<'_>) -> Result<()>;

/// Where an operation stands.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// Verified before the operations in it.
    pub parent: Op<'a>,
    pub symbols: &'a Symbols<'a>,
    /// Whether some operation around this one is an allocation scope, or is unknown.
    pub is_in_allocation_scope: bool,
}

pub fn verify_operation(op: Op<'_>, site: &Site<'_>) -> Result<()> {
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
