//! Allocations, loads and stores.

use uniquer_ir::{AttrKind, MemRefType, Type};

use crate::definition::{ANY, Definition, Kind, Property, at_least, optional};
use crate::diagnostic::{At, Result};
use crate::dialects::spec::Spec;
use crate::dialects::syntax::{parse_typed_operand, print_typed_operand, set_sizes};
use crate::ir::Draft;
use crate::op::Op;
use crate::parser::{Parser, Use};
use crate::printer::Printer;
use crate::query::count_dynamic;
use crate::verifier::Verifier;

pub static OPERATIONS: &[&Spec] = &[&ALLOC, &ALLOCA, &DEALLOC, &LOAD, &STORE];

static ALLOC: Spec =
    allocation("memref.alloc", |op, _| verify_allocation(op)).naming_results(|_, _| "alloc".into());

static ALLOCA: Spec = allocation("memref.alloca", |op, site| {
    op.require(
        site.is_in_allocation_scope,
        "must be inside a function or loop that frees it",
    )?;
    verify_allocation(op)
})
.naming_results(|_, _| "alloca".into());

/// The operands are the dynamic sizes, and then the symbols of the layout.
const fn allocation(name: &'static str, verifier: Verifier) -> Spec {
    const PROPERTIES: &[Property] = &[
        optional("operandSegmentSizes", Kind::Segments(2)),
        optional("alignment", Kind::Alignment),
    ];
    let definition = Definition {
        operands: ANY,
        results: 1..=1,
        properties: PROPERTIES,
        ..Definition::new(name)
    };
    Spec::new(definition, parse_allocation, print_allocation, verifier)
}

fn parse_allocation(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let sizes = p.list("(", ")", Parser::operand)?;
    let symbols = (p.peek() == b'[').then(|| p.list("[", "]", Parser::operand));
    let symbols = symbols.transpose()?.unwrap_or_default();
    p.add_operands(draft, &sizes, p.cx.index_type())?;
    p.add_operands(draft, &symbols, p.cx.index_type())?;
    set_sizes(
        p.cx,
        draft,
        "operandSegmentSizes",
        &[sizes.len(), symbols.len()],
    );
    draft.attributes = p.optional_dictionary()?;
    draft.results.push(p.after(":", Parser::ty)?);
    Ok(())
}

fn print_allocation(p: &mut Printer<'_>, op: Op<'_>) {
    let [sizes, symbols] = op.operand_groups().expect("the allocation was verified");
    p.text("(").values(sizes).text(")");
    if !symbols.is_empty() {
        p.text("[").values(symbols).text("]");
    }
    p.attributes(op, &["operandSegmentSizes"])
        .text(" : ")
        .types(op.result_types());
}

fn verify_allocation(op: Op<'_>) -> Result<()> {
    let [sizes, symbols] = op.operand_groups()?;
    let Some(MemRefType {
        shape: Some(shape),
        layout,
        ..
    }) = op.result_types()[0].cast(op.cx)
    else {
        return Err(op.error("needs a ranked memref"));
    };
    op.require_indices("dynamic sizes", sizes, count_dynamic(shape))?;
    let count = match layout.map(|layout| layout.kind(op.cx)) {
        None => 0,
        Some(AttrKind::AffineMap(map)) if map.is_identity(op.cx) => 0,
        Some(AttrKind::AffineMap(map)) => map.symbols as usize,
        Some(AttrKind::StridedLayout(layout)) => {
            count_dynamic(layout.strides) + count_dynamic(&[layout.offset])
        }
        // Only its own dialect knows the symbols of any other layout.
        Some(_) => symbols.len(),
    };
    op.require_indices("symbols of its layout", symbols, count)
}

static DEALLOC: Spec = Spec::new(
    Definition {
        operands: 1..=1,
        ..Definition::new("memref.dealloc")
    },
    parse_typed_operand,
    print_typed_operand,
    |op, _| {
        op.require(
            op.operand_type(0).isa::<MemRefType>(op.cx),
            "needs a memref",
        )
    },
);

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
    op.require_indices("indices", &op.operands()[memref + 1..], shape.len())?;
    op.require_types("a value", &[accessed], &[element])
}
