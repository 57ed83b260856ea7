//! `arith.constant`.

use uniquer_ir::{AttrKind, IntegerAttr, IntegerType, OpaqueAttr, OpaqueType};

use crate::definition::{Definition, Kind, required};
use crate::diagnostic::{At, Result};
use crate::dialects::spec::Spec;
use crate::ir::Draft;
use crate::op::Op;
use crate::parser::Parser;
use crate::printer::Printer;
use crate::query::signless;
use crate::verifier::Site;

pub static CONSTANT: Spec = Spec::new(
    Definition {
        results: 1..=1,
        properties: &[required("value", Kind::Any)],
        ..Definition::new("arith.constant")
    },
    parse_constant,
    print_constant,
    verify_constant,
)
.naming_results(name_constant);

fn parse_constant(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    draft.attributes = p.optional_dictionary()?;
    let (start, value) = (p.offset(), p.attribute()?);
    draft.set(p.cx, "value", value);
    draft.results.push(
        value
            .ty(p.cx)
            .ok_or("a constant needs a value with a type")
            .at(start)?,
    );
    Ok(())
}

fn print_constant(p: &mut Printer<'_>, op: Op<'_>) {
    p.attributes(op, &["value"])
        .text(" ")
        .attribute(op.required("value"));
}

fn verify_constant(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    let (cx, value, ty) = (op.cx, op.required("value"), op.result_types()[0]);
    let is_numeric = matches!(
        value.kind(cx),
        AttrKind::Integer(_)
            | AttrKind::Float(_)
            | AttrKind::DenseElements(_)
            | AttrKind::DenseStrings(_)
            | AttrKind::SparseElements(_)
            | AttrKind::DenseResource(_)
    ) || value.isa::<OpaqueAttr>(cx)
        && (ty.isa::<OpaqueType>(cx) || ty.element_type(cx).is_some());
    op.require(is_numeric, "needs an integer, a float or elements")?;
    op.require(
        !ty.isa::<IntegerType>(cx) || signless(cx, ty).is_some(),
        "needs a signless integer",
    )?;
    op.require_types("a result", &[ty], value.ty(cx).as_slice())
}

/// `c0`, `c7_i32`, `true` or `cst`, as MLIR has them.
fn name_constant(op: Op<'_>, _: usize) -> String {
    let value = op.required("value");
    let Some(IntegerAttr { ty, .. }) = value.cast(op.cx) else {
        return "cst".into();
    };
    let mut name = String::with_capacity(16);
    let mut printer = uniquer_ir::Printer::new(op.cx, &mut name);
    printer.text(if ty == op.cx.i1_type() { "" } else { "c" });
    printer.attr_without_type(value);
    if ty != op.cx.i1_type() && ty != op.cx.index_type() {
        printer.text("_");
        printer.ty(ty);
    }
    name
}
