//! Loads and stores.

use uniquer_ir::{MemRefType, Type};

use crate::definition::{Definition, Kind, Property, at_least, optional};
use crate::diagnostic::{At, Result};
use crate::dialects::spec::Spec;
use crate::ir::{Draft, List};
use crate::op::Op;
use crate::parser::{Parser, Use};
use crate::printer::Printer;

pub static OPERATIONS: &[&Spec] = &[&LOAD, &STORE];

const HINTS: &[Property] = &[
    optional("nontemporal", Kind::Bool),
    optional("alignment", Kind::Alignment),
];

static LOAD: Spec = Spec::new(
    Definition {
        operands: at_least(1),
        results: 1..=1,
        properties: HINTS,
        ..Definition::new("memref.load")
    },
    |p, draft| parse_access(p, draft, None),
    |p, op| print_access(p, op, 0),
    |op, _| verify_access(op, 0, op.result_types()[0]),
);

static STORE: Spec = Spec::new(
    Definition {
        operands: at_least(2),
        properties: HINTS,
        ..Definition::new("memref.store")
    },
    |p, draft| {
        let stored = p.operand()?;
        p.after(",", |p| parse_access(p, draft, Some(stored)))
    },
    |p, op| print_access(p, op, 1),
    |op, _| verify_access(op, 1, op.operand_type(0)),
);

/// `%memref[%i, %j] : type`
fn parse_access<'a>(p: &mut Parser<'a>, draft: &mut Draft, stored: Option<Use<'a>>) -> Result<()> {
    let (memref, indices) = (p.operand()?, p.list("[", "]", Parser::operand)?);
    draft.attributes = p.optional_dictionary()?;
    p.expect(":")?;
    let (start, ty) = (p.offset(), p.ty()?);
    let MemRefType { element, .. } = ty.cast(p.cx).ok_or("expected a memref type").at(start)?;
    match stored {
        Some(stored) => p.add_operands(draft, &[stored], element)?,
        None => draft.results.push(element),
    }
    p.add_operands(draft, &[memref], ty)?;
    p.add_operands(draft, &indices, p.cx.index_type())
}

/// The operand at `memref` is the memory, and those after it are the indices.
fn print_access(p: &mut Printer<'_>, op: Op<'_>, memref: usize) {
    let (head, indices) = op.operands().split_at(memref + 1);
    p.text(" ").values(head).text("[").values(indices).text("]");
    p.attributes(op, &[])
        .text(" : ")
        .ty(op.operand_type(memref));
}

fn verify_access(op: Op<'_>, memref: usize, accessed: Type) -> Result<()> {
    let Some(MemRefType {
        shape: Some(shape),
        element,
        ..
    }) = op.operand_type(memref).cast(op.cx)
    else {
        return Err(op.error("needs a ranked memref"));
    };
    let indices = List::from_iter(std::iter::repeat_n(op.cx.index_type(), shape.len()));
    op.require_types("indices", &op.operand_types()[memref + 1..], &indices)?;
    op.require_types("a value", &[accessed], &[element])
}
