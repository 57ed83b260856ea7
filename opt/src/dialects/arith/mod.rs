//! Arithmetic, comparisons and `select`, and what casts share with them.

mod casts;
mod constant;

use uniquer_ir::{Attribute, IntegerAttr, IrContext, Type, TypeKind};

use crate::definition::{Definition, Kind, Property, optional, required};
use crate::diagnostic::Result;
use crate::dialects::spec::Spec;
use crate::ir::{Draft, List};
use crate::op::Op;
use crate::parser::{Parser, Use};
use crate::printer::Printer;
use crate::query::signless;
use crate::verifier::{Site, Verifier};

use crate::flags::{FAST_MATH, OVERFLOW};
use Scalar::{Float, Index, Integer};
pub use casts::INDEX_CAST;
pub use constant::CONSTANT;

pub fn operations() -> impl Iterator<Item = &'static &'static Spec> {
    OPERATIONS.iter().chain(casts::OPERATIONS)
}

static OPERATIONS: &[&Spec] = &[
    &CONSTANT,
    &ADD_I,
    &integer("arith.subi", WRAPPING),
    &integer("arith.muli", WRAPPING),
    &integer("arith.shli", WRAPPING),
    &integer("arith.divsi", EXACT),
    &integer("arith.divui", EXACT),
    &integer("arith.shrsi", EXACT),
    &integer("arith.shrui", EXACT),
    &integer("arith.ceildivsi", &[]),
    &integer("arith.ceildivui", &[]),
    &integer("arith.floordivsi", &[]),
    &integer("arith.remsi", &[]),
    &integer("arith.remui", &[]),
    &integer("arith.andi", &[]),
    &integer("arith.ori", &[]),
    &integer("arith.xori", &[]),
    &integer("arith.maxsi", &[]),
    &integer("arith.maxui", &[]),
    &integer("arith.minsi", &[]),
    &integer("arith.minui", &[]),
    &extended_multiply("arith.mulsi_extended"),
    &extended_multiply("arith.mului_extended"),
    &ADD_EXTENDED,
    &float("arith.addf"),
    &float("arith.subf"),
    &float("arith.mulf"),
    &float("arith.divf"),
    &float("arith.remf"),
    &float("arith.maximumf"),
    &float("arith.minimumf"),
    &float("arith.maxnumf"),
    &float("arith.minnumf"),
    &NEGATE,
    &CMP_I,
    &CMP_F,
    &SELECT,
];

pub static ADD_I: Spec = integer("arith.addi", WRAPPING);

const WRAPPING: &[Property] = &[optional("overflowFlags", Kind::FlagsOrNone(&OVERFLOW))];
const EXACT: &[Property] = &[optional("isExact", Kind::Unit)];
const FAST: Property = optional("fastmath", Kind::FlagsOrNone(&FAST_MATH));

pub const INTEGER_PREDICATES: &[&str] = &[
    "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge",
];
const FLOAT_PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule",
    "une", "uno", "true",
];

/// A number's type with its width, or the element type of a vector or tensor.
#[derive(Clone, Copy)]
enum Scalar {
    Integer(u32),
    Float(u32),
    Index,
    Other,
}

fn element(cx: &IrContext, ty: Type) -> Type {
    match ty.kind(cx) {
        TypeKind::Vector(vector) => vector.element,
        TypeKind::Tensor(tensor) => tensor.element,
        _ => ty,
    }
}

fn scalar(cx: &IrContext, ty: Type) -> Scalar {
    match ty.kind(cx) {
        TypeKind::Index(_) => Index,
        TypeKind::Float(float) => Float(float.width()),
        _ => signless(cx, ty).map_or(Scalar::Other, Integer),
    }
}

/// `i1`, in the shape of `ty` if that is a vector or tensor.
fn mask_type(cx: &IrContext, ty: Type) -> Type {
    if element(cx, ty) == ty {
        return cx.i1_type();
    }
    ty.with_element_type(cx, cx.i1_type())
        .expect("any shape can hold i1")
}

pub fn choice(cx: &IrContext, width: u32, index: usize) -> Attribute {
    let ty = if width == 32 {
        cx.i32_type()
    } else {
        cx.i64_type()
    };
    cx.integer_attr(ty, index as i128)
        .expect("there are few cases")
}

/// Reads the operands, the properties that follow them as keywords, the attributes and the type.
fn parse_head<'a>(p: &mut Parser<'a>, draft: &mut Draft) -> Result<(List<Use<'a>>, Type)> {
    let cx = p.cx;
    let operands = p.separated(Parser::operand)?;
    let properties = draft
        .definition
        .map_or_default(|definition| definition.properties);
    for property in properties.iter().filter(|property| !property.required) {
        let value = match property.kind {
            Kind::Flags(set) | Kind::FlagsOrNone(set) => {
                p.if_after(set.keyword, |p| p.flags(set))?
            }
            Kind::Choice(width, words) => p.eat_one_of(words).map(|index| choice(cx, width, index)),
            _ => p.eat("exact").then(|| cx.unit_attr()),
        };
        if let Some(value) = value {
            draft.set(cx, property.name, value);
        }
    }
    draft.attributes = p.optional_dictionary()?;
    Ok((operands, p.after(":", Parser::ty)?))
}

/// The counterpart of [`parse_head`] without the type. It also writes a predicate, which is first.
fn print_head<'p, 'a>(p: &'p mut Printer<'a>, op: Op<'_>) -> &'p mut Printer<'a> {
    let properties = op
        .definition
        .map_or_default(|definition| definition.properties);
    let spell = |property: &Property| {
        let value = op.property(property.name)?;
        match property.kind {
            Kind::Flags(set) | Kind::FlagsOrNone(set) => set.spelling(op.cx, value),
            Kind::Choice(_, words) => {
                Some(words[value.cast::<IntegerAttr>(op.cx)?.value.to_i64()? as usize])
            }
            _ => Some("exact"),
        }
    };
    for predicate in properties
        .iter()
        .filter(|property| property.required)
        .filter_map(spell)
    {
        p.text(" ").text(predicate).text(",");
    }
    p.text(" ").values(op.operands());
    for keyword in properties
        .iter()
        .filter(|property| !property.required)
        .filter_map(spell)
    {
        p.text(" ").text(keyword);
    }
    let written: List<_> = properties.iter().map(|property| property.name).collect();
    p.attributes(op, &written).text(" : ")
}

fn print_with_operand_type(p: &mut Printer<'_>, op: Op<'_>) {
    print_head(p, op).ty(op.operand_type(0));
}

/// Checks that all operands have one type, of integers or of floats, and that results are as given.
fn verify_elementwise(op: Op<'_>, on_floats: bool, results: &[Type]) -> Result<()> {
    let ty = op.operand_type(0);
    match scalar(op.cx, element(op.cx, ty)) {
        Float(_) if on_floats => {}
        Integer(_) | Index if !on_floats => {}
        _ if on_floats => return Err(op.error("needs floats")),
        _ => return Err(op.error("needs signless integers or indices")),
    }
    op.require_types(
        "operands",
        &[ty, op.operand_type(op.operands().len() - 1)],
        &[ty; 2],
    )?;
    op.require_types("results", op.result_types(), results)
}

fn parse_same_types(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let (operands, ty) = parse_head(p, draft)?;
    let count = draft
        .definition
        .map_or_default(|definition| *definition.results.start());
    draft.results = List::from_iter(std::iter::repeat_n(ty, count));
    p.add_operands(draft, &operands, ty)
}

const fn binary(name: &'static str, properties: &'static [Property], results: usize) -> Definition {
    Definition {
        operands: 2..=2,
        results: results..=results,
        properties,
        ..Definition::new(name)
    }
}

/// An operation whose operands and results all have one type.
const fn uniform(definition: Definition, verifier: Verifier) -> Spec {
    Spec::new(
        definition,
        parse_same_types,
        print_with_operand_type,
        verifier,
    )
}

fn verify_integers(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    verify_elementwise(op, false, &[op.operand_type(0); 2][..op.results.len()])
}

fn verify_floats(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    verify_elementwise(op, true, &[op.operand_type(0)])
}

const fn integer(name: &'static str, properties: &'static [Property]) -> Spec {
    uniform(binary(name, properties, 1), verify_integers)
}

const fn float(name: &'static str) -> Spec {
    uniform(binary(name, const { &[FAST] }, 1), verify_floats)
}

const fn extended_multiply(name: &'static str) -> Spec {
    uniform(binary(name, &[], 2), verify_integers)
        .naming_results(|_, index| ["low", "high"][index].into())
}

static NEGATE: Spec = uniform(
    Definition {
        operands: 1..=1,
        ..binary("arith.negf", &[FAST], 1)
    },
    verify_floats,
);

static ADD_EXTENDED: Spec = Spec::new(
    binary("arith.addui_extended", &[], 2),
    |p, draft| {
        parse_same_types(p, draft)?;
        draft.results[1] = p.after(",", Parser::ty)?;
        Ok(())
    },
    |p, op| _ = print_head(p, op).types(op.result_types()),
    |op, _| {
        let ty = op.operand_type(0);
        verify_elementwise(op, false, &[ty, mask_type(op.cx, ty)])
    },
)
.naming_results(|_, index| ["sum", "overflow"][index].into());

pub static CMP_I: Spec = Spec::new(
    binary(
        "arith.cmpi",
        &[required("predicate", Kind::Choice(64, INTEGER_PREDICATES))],
        1,
    ),
    |p, draft| parse_comparison(p, draft, INTEGER_PREDICATES),
    print_with_operand_type,
    |op, _| verify_elementwise(op, false, &[mask_type(op.cx, op.operand_type(0))]),
);

static CMP_F: Spec = Spec::new(
    binary(
        "arith.cmpf",
        &[
            required("predicate", Kind::Choice(64, FLOAT_PREDICATES)),
            FAST,
        ],
        1,
    ),
    |p, draft| parse_comparison(p, draft, FLOAT_PREDICATES),
    print_with_operand_type,
    |op, _| verify_elementwise(op, true, &[mask_type(op.cx, op.operand_type(0))]),
);

fn parse_comparison(p: &mut Parser<'_>, draft: &mut Draft, predicates: &[&str]) -> Result<()> {
    let predicate = match p.peek() {
        b'"' => p.between("\"", "\"", |p| p.one_of(predicates))?,
        _ => p.one_of(predicates)?,
    };
    draft.set(p.cx, "predicate", choice(p.cx, 64, predicate));
    let (operands, ty) = p.after(",", |p| parse_head(p, draft))?;
    draft.results.push(mask_type(p.cx, ty));
    p.add_operands(draft, &operands, ty)
}

static SELECT: Spec = Spec::new(
    Definition {
        operands: 3..=3,
        results: 1..=1,
        ..Definition::new("arith.select")
    },
    parse_select,
    print_select,
    verify_select,
);

fn parse_select(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let (operands, first) = parse_head(p, draft)?;
    let (condition, ty) = p
        .if_after(",", Parser::ty)?
        .map_or((p.cx.i1_type(), first), |ty| (first, ty));
    draft.results.push(ty);
    p.add_typed(draft, &operands, &[condition, ty, ty])
}

fn print_select(p: &mut Printer<'_>, op: Op<'_>) {
    let is_scalar = op.operand_type(0) == op.cx.i1_type();
    print_head(p, op).types(&op.operand_types()[usize::from(is_scalar)..2]);
}

fn verify_select(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    let (i1, ty) = (op.cx.i1_type(), op.result_types()[0]);
    let condition = if op.operand_type(0) == i1 {
        i1
    } else {
        mask_type(op.cx, ty)
    };
    op.require_types("operands", &op.operand_types(), &[condition, ty, ty])
}
