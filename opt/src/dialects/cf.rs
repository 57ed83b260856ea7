//! Branches and assertions.

use uniquer_ir::{
    Attribute, DenseElementsAttr, IntegerType, IrContext, Signedness, StringAttr, Type,
};

use crate::definition::{ANY, Definition, Kind, at_least, optional, required};
use crate::diagnostic::{At, Result};
use crate::dialects::spec::Spec;
use crate::dialects::syntax::set_sizes;
use crate::ir::{BlockId, Draft, List, Value};
use crate::op::Op;
use crate::parser::Parser;
use crate::printer::Printer;
use crate::verifier::Site;

pub static OPERATIONS: &[&Spec] = &[&ASSERT, &BR, &COND_BR, &SWITCH];

static ASSERT: Spec = Spec::new(
    Definition {
        operands: 1..=1,
        properties: &[required("msg", Kind::String)],
        ..Definition::new("cf.assert")
    },
    parse_assert,
    |p, op| {
        p.text(" ").values(op.operands()).text(", ");
        p.attribute(op.required("msg")).attributes(op, &["msg"]);
    },
    |op, _| op.require_types("a condition", &op.operand_types(), &[op.cx.i1_type()]),
)
// The custom form has no place for the type of a string.
.printing_if(|_, op| {
    op.required("msg")
        .cast::<StringAttr>(op.cx)
        .is_some_and(|message| message.ty.is_none())
});

fn parse_assert(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let condition = p.operand()?;
    p.add_operands(draft, &[condition], p.cx.i1_type())?;
    draft.set(p.cx, "msg", p.after(",", Parser::attribute)?);
    draft.attributes = p.optional_dictionary()?;
    Ok(())
}

/// Reads `^bb1(%a, %b : i32, f32)`, and returns how many operands that added.
fn parse_target(p: &mut Parser<'_>, draft: &mut Draft) -> Result<usize> {
    draft.successors.push(p.successor()?);
    if p.peek() == b'(' {
        p.between("(", ")", |p| p.typed_operands(draft))
    } else {
        Ok(0)
    }
}

fn print_target(p: &mut Printer<'_>, block: BlockId, operands: &[Value]) {
    p.label(block).typed_values("(", operands, ")");
}

/// Checks that each successor receives the arguments that it declares.
fn verify_targets(op: Op<'_>, operands: &[&[Value]]) -> Result<()> {
    op.require(
        operands.len() == op.successors().len(),
        "needs operands for each successor",
    )?;
    op.successors()
        .iter()
        .zip(operands)
        .try_for_each(|(&block, operands)| {
            let declared = op.body.types_of(op.body.block(block).arguments);
            op.require_types(
                "successor operands",
                &op.body.list_types(operands),
                declared,
            )
        })
}

pub static BR: Spec = Spec::new(
    Definition {
        operands: ANY,
        successors: 1..=1,
        terminator: true,
        ..Definition::new("cf.br")
    },
    parse_br,
    print_br,
    |op, _| verify_targets(op, &[op.operands()]),
);

fn parse_br(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    parse_target(p, draft)?;
    draft.attributes = p.optional_dictionary()?;
    Ok(())
}

fn print_br(p: &mut Printer<'_>, op: Op<'_>) {
    print_target(p.text(" "), op.successors()[0], op.operands());
    p.attributes(op, &[]);
}

pub static COND_BR: Spec = Spec::new(
    Definition {
        operands: at_least(1),
        successors: 2..=2,
        terminator: true,
        properties: &[
            required("operandSegmentSizes", Kind::I32Array),
            optional("branch_weights", Kind::I32Array),
        ],
        ..Definition::new("cf.cond_br")
    },
    parse_cond_br,
    print_cond_br,
    verify_cond_br,
);

fn parse_cond_br(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let (cx, condition) = (p.cx, p.operand()?);
    p.add_operands(draft, &[condition], cx.i1_type())?;
    if p.eat("weights") {
        let weights = p.between("(", ")", |p| p.list("[", "]", Parser::integer))?;
        draft.set(cx, "branch_weights", cx.dense_i32_array_attr(&weights));
    }
    let taken = p.after(",", |p| parse_target(p, draft))?;
    let not_taken = p.after(",", |p| parse_target(p, draft))?;
    set_sizes(cx, draft, "operandSegmentSizes", &[1, taken, not_taken]);
    draft.attributes = p.optional_dictionary()?;
    Ok(())
}

fn print_cond_br(p: &mut Printer<'_>, op: Op<'_>) {
    let [condition, taken, not_taken] = op.operand_groups().expect("the branch was verified");
    p.text(" ").values(condition);
    if op.property("branch_weights").is_some() {
        p.text(" weights([")
            .commas(op.integers("branch_weights"), |p, weight| {
                _ = p.integer(weight)
            });
        p.text("])");
    }
    print_target(p.text(", "), op.successors()[0], taken);
    print_target(p.text(", "), op.successors()[1], not_taken);
    p.attributes(op, &["operandSegmentSizes", "branch_weights"]);
}

fn verify_cond_br(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    let [condition, taken, not_taken] = op.operand_groups()?;
    op.require_types(
        "a condition",
        &op.body.list_types(condition),
        &[op.cx.i1_type()],
    )?;
    let is_usable = match op.integers("branch_weights")[..] {
        [a, b] => (a, b) != (0, 0),
        ref others => others.is_empty(),
    };
    op.require(is_usable, "needs two weights that are not both zero")?;
    verify_targets(op, &[taken, not_taken])
}

pub static SWITCH: Spec = Spec::new(
    Definition {
        operands: at_least(1),
        successors: at_least(1),
        terminator: true,
        properties: &[
            required("operandSegmentSizes", Kind::I32Array),
            required("case_operand_segments", Kind::I32Array),
            optional("case_values", Kind::Any),
        ],
        ..Definition::new("cf.switch")
    },
    parse_switch,
    print_switch,
    verify_switch,
)
.printing_if(switch_has_custom_form);

/// Sets the properties of a switch. `sizes` counts the operands of the default and of each case.
pub fn describe_switch(
    cx: &IrContext,
    draft: &mut Draft,
    sizes: &[usize],
    cases: Option<Attribute>,
) {
    set_sizes(
        cx,
        draft,
        "operandSegmentSizes",
        &[1, sizes[0], sizes[1..].iter().sum()],
    );
    set_sizes(cx, draft, "case_operand_segments", &sizes[1..]);
    if let Some(cases) = cases {
        draft.set(cx, "case_values", cases);
    }
}

/// The `case_values` of `count` cases, from their bytes.
pub fn case_values(
    cx: &IrContext,
    ty: Type,
    count: usize,
    data: &[u8],
) -> uniquer_ir::Result<Option<Attribute>> {
    let values = || cx.dense_elements_attr(cx.vector_type(&[count as i64], ty)?, data);
    (count > 0).then(values).transpose()
}

fn parse_switch(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    let (flag, ty) = (p.operand()?, p.after(":", Parser::ty)?);
    p.add_operands(draft, &[flag], ty)?;
    [",", "[", "default", ":"]
        .into_iter()
        .try_for_each(|token| p.expect(token))?;
    let (mut sizes, mut cases) = (vec![parse_target(p, draft)?], Vec::new());
    while p.eat(",") {
        cases.push(p.literal()?);
        sizes.push(p.after(":", |p| parse_target(p, draft))?);
    }
    p.expect("]")?;
    let cases = case_values(p.cx, ty, cases.len(), &p.pack(&cases, ty)?).at(draft.offset)?;
    describe_switch(p.cx, draft, &sizes, cases);
    draft.attributes = p.optional_dictionary()?;
    Ok(())
}

/// The operands of the default, then those of each case.
fn switch_operands(op: Op<'_>) -> Result<List<&[Value]>> {
    let [flag, default, cases] = op.operand_groups()?;
    op.require(flag.len() == 1, "needs one flag")?;
    let mut operands = op.segments("case_operand_segments", cases)?;
    operands.insert(0, default);
    Ok(operands)
}

/// MLIR reads each case as an `i64`, and no result number among the operands of the default.
fn switch_has_custom_form(p: &Printer<'_>, op: Op<'_>) -> bool {
    let is_narrow = op
        .operand_type(0)
        .cast::<IntegerType>(op.cx)
        .is_some_and(|flag| flag.width <= 64);
    let is_plain =
        |operands: List<&[Value]>| !operands[0].iter().any(|&value| p.has_result_number(value));
    is_narrow && switch_operands(op).is_ok_and(is_plain)
}

fn print_switch(p: &mut Printer<'_>, op: Op<'_>) {
    let (ty, operands) = (
        op.operand_type(0),
        switch_operands(op).expect("the switch was verified"),
    );
    p.text(" ")
        .value(op.operands()[0])
        .text(" : ")
        .ty(ty)
        .text(", [")
        .newline()
        .text("  default: ");
    print_target(p, op.successors()[0], operands[0]);
    if let Some(cases) = op
        .property("case_values")
        .and_then(|cases| cases.cast::<DenseElementsAttr>(op.cx))
    {
        let IntegerType { width, signedness } = ty.cast(op.cx).expect("the switch was verified");
        // A splat has one element, however many cases there are.
        let cases = cases.integers(op.cx).flatten().cycle();
        for ((case, &block), operands) in cases.zip(&op.successors()[1..]).zip(&operands[1..]) {
            // As in MLIR, a narrow signless case is unsigned. Unlike there, an `i64` is signed,
            // since that is the only spelling that MLIR reads back.
            let is_unsigned = signedness == Signedness::Signless && width < 64;
            let case = if is_unsigned {
                case.rem_euclid(1 << width)
            } else {
                case
            };
            print_target(
                p.text(",").newline().text("  ").integer(case).text(": "),
                block,
                operands,
            );
        }
        p.newline();
    }
    p.text("]").attributes(
        op,
        &[
            "operandSegmentSizes",
            "case_operand_segments",
            "case_values",
        ],
    );
}

fn verify_switch(op: Op<'_>, _: &Site<'_>) -> Result<()> {
    let (cx, ty) = (op.cx, op.operand_type(0));
    op.require(
        ty.cast::<IntegerType>(cx)
            .is_some_and(|flag| flag.width > 0),
        "needs an integer flag",
    )?;
    let found = op
        .property("case_values")
        .map(|cases| cases.cast::<DenseElementsAttr>(cx).map(|cases| cases.ty));
    let count = op.successors().len() as i64 - 1;
    let expected = (count > 0).then(|| cx.vector_type(&[count], ty).ok());
    op.require(
        found == expected,
        "needs a vector of one value for each case, typed as the flag",
    )?;
    verify_targets(op, &switch_operands(op)?)
}
