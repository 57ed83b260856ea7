//! Conversions between integers, floats and indices.

use uniquer_ir::TypeKind;

use super::Scalar::{self, Float, Index, Integer};
use super::{WRAPPING, element, mask_type, parse_head, print_head, scalar};
use crate::definition::{Definition, Kind, Property, optional};
use crate::diagnostic::Result;
use crate::dialects::spec::Spec;
use crate::flags::FAST_MATH;
use crate::ir::Draft;
use crate::op::Op;
use crate::parser::Parser;
use crate::printer::Printer;
use crate::verifier::{Site, Verifier};

pub static OPERATIONS: &[&Spec] = &[
    &cast("arith.extsi", &[], verify_extension),
    &cast("arith.extui", &[], verify_extension),
    &cast("arith.trunci", WRAPPING, |op, _| {
        verify_cast(
            op,
            |pair| matches!(pair, (Integer(from), Integer(to)) if to < from),
        )
    }),
    &cast("arith.extf", &[CAST_FAST], |op, _| {
        verify_cast(
            op,
            |pair| matches!(pair, (Float(from), Float(to)) if to > from),
        )
    }),
    &cast("arith.truncf", &[ROUNDING, CAST_FAST], |op, _| {
        verify_cast(
            op,
            |pair| matches!(pair, (Float(from), Float(to)) if to < from),
        )
    }),
    &cast("arith.sitofp", &[], verify_to_float),
    &cast("arith.uitofp", &[], verify_to_float),
    &cast("arith.fptosi", &[], verify_from_float),
    &cast("arith.fptoui", &[], verify_from_float),
    &INDEX_CAST,
    &cast("arith.index_castui", &[], verify_index_cast),
    &cast("arith.bitcast", &[], |op, _| {
        verify_cast(
            op,
            |pair| matches!(pair, (Integer(a) | Float(a), Integer(b) | Float(b)) if a == b),
        )
    }),
];

pub static INDEX_CAST: Spec = cast("arith.index_cast", &[], verify_index_cast);

const CAST_FAST: Property = optional("fastmath", Kind::Flags(&FAST_MATH));
const ROUNDING: Property = optional(
    "roundingmode",
    Kind::Choice(
        32,
        &[
            "to_nearest_even",
            "downward",
            "upward",
            "toward_zero",
            "to_nearest_away",
        ],
    ),
);

const fn cast(name: &'static str, properties: &'static [Property], verifier: Verifier) -> Spec {
    let definition = Definition {
        operands: 1..=1,
        results: 1..=1,
        properties,
        ..Definition::new(name)
    };
    Spec::new(definition, parse_cast, print_cast, verifier)
}

fn parse_cast(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let (operands, from) = parse_head(p, draft)?;
    draft.results.push(p.after("to", Parser::ty)?);
    p.add_operands(draft, &operands, from)
}

fn print_cast(p: &mut Printer<'_>, op: Op<'_>) {
    print_head(p, op)
        .ty(op.operand_type(0))
        .text(" to ")
        .types(op.result_types());
}

fn verify_cast(op: Op<'_>, allows: fn((Scalar, Scalar)) -> bool) -> Result<()> {
    let (cx, from, to) = (op.cx, op.operand_type(0), op.result_types()[0]);
    let (same_shape, elements) = match (from.kind(cx), to.kind(cx)) {
        (TypeKind::MemRef(from), TypeKind::MemRef(to)) => {
            let name = op.name.as_str(cx);
            let takes_memrefs = name.starts_with("arith.index_cast") || name == "arith.bitcast";
            (
                takes_memrefs && from.shape == to.shape,
                (from.element, to.element),
            )
        }
        _ => (
            mask_type(cx, from) == mask_type(cx, to),
            (element(cx, from), element(cx, to)),
        ),
    };
    if same_shape && allows((scalar(cx, elements.0), scalar(cx, elements.1))) {
        return Ok(());
    }
    Err(op.error(format_args!(
        "cannot cast {} to {}",
        from.brief(cx),
        to.brief(cx)
    )))
}

fn verify_extension(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    verify_cast(
        op,
        |pair| matches!(pair, (Integer(from), Integer(to)) if to > from),
    )
}

fn verify_to_float(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    verify_cast(op, |pair| matches!(pair, (Integer(_), Float(_))))
}

fn verify_from_float(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    verify_cast(op, |pair| matches!(pair, (Float(_), Integer(_))))
}

fn verify_index_cast(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    verify_cast(op, |pair| {
        matches!(pair, (Index, Integer(_)) | (Integer(_), Index))
    })
}
