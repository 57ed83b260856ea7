//! Functions, calls and returns.

use uniquer_ir::{ArrayAttr, Attribute, FunctionType, IrContext, SymbolRefAttr, Type, TypeAttr};

use super::builtin::{verify_dialect_prefixes, verify_symbol};
use crate::definition::{ANY, Definition, Kind, optional, required};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialects::spec::Spec;
use crate::dialects::syntax::{returning, terminator};
use crate::ir::{Draft, List};
use crate::op::Op;
use crate::parser::{Argument, Parser};
use crate::printer::{Printer, RegionStyle};
use crate::verifier::Site;

pub static OPERATIONS: &[&Spec] = &[&FUNC, &CALL, &RETURN];

pub static FUNC: Spec = Spec::new(
    Definition {
        properties: &[
            required("sym_name", Kind::Name),
            required("function_type", Kind::FunctionType),
            optional("sym_visibility", Kind::Name),
            optional("arg_attrs", Kind::Dictionaries),
            optional("res_attrs", Kind::Dictionaries),
            optional("no_inline", Kind::Unit),
        ],
        isolated: true,
        is_allocation_scope: true,
        implied_prefix: Some("func."),
        ..Definition::new("func.func")
    },
    parse_func,
    print_func,
    verify_func,
);

/// The type of a `func.func`, unless it is malformed.
pub fn signature(op: Op<'_>) -> Option<FunctionType<'_>> {
    op.property("function_type")?
        .cast::<TypeAttr>(op.cx)?
        .ty
        .cast(op.cx)
}

/// The attributes of each argument or result, or an empty list if none has any.
fn dictionaries<'a>(op: Op<'a>, property: &str) -> &'a [Attribute] {
    let array = op
        .property(property)
        .and_then(|array| array.cast::<ArrayAttr>(op.cx));
    array.map_or_default(|array| array.elements)
}

fn parse_func<'a>(p: &mut Parser<'a>, draft: &mut Draft) -> Result<()> {
    const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];
    let cx = p.cx;
    if let Some(index) = p.eat_one_of(&VISIBILITIES) {
        draft.set(cx, "sym_visibility", cx.string_attr(VISIBILITIES[index]));
    }
    draft.set(cx, "sym_name", p.symbol_name()?);

    let mut arguments = List::<Argument<'a>>::new();
    let inputs = p.list("(", ")", |p| {
        let start = p.offset();
        let named = (p.peek() == b'%').then(|| p.argument()).transpose()?;
        arguments.extend(named);
        let input = (
            named.map_or_else(|| p.ty(), |named| Ok(named.ty))?,
            p.optional_dictionary()?,
        );
        p.trailing_location(start).map(|()| input)
    })?;
    if !arguments.is_empty() && arguments.len() != inputs.len() {
        return Err(Diagnostic::new(
            draft.offset,
            "name all of the arguments or none",
        ));
    }
    let results = p.if_after("->", |p| match p.peek() {
        b'(' => p.list("(", ")", |p| Ok((p.ty()?, p.optional_dictionary()?))),
        _ => Ok(List::from([(p.ty()?, None)])),
    })?;
    let inputs = set_dictionaries(cx, draft, "arg_attrs", &inputs);
    let results = set_dictionaries(cx, draft, "res_attrs", &results.unwrap_or_default());
    draft.set(
        cx,
        "function_type",
        cx.type_attr(cx.function_type(&inputs, &results)),
    );
    draft.attributes = p.keyword_dictionary()?;

    let (start, has_body) = (p.offset(), p.peek() == b'{');
    let body = if has_body {
        p.isolated_region(&arguments)?
    } else {
        Default::default()
    };
    if has_body && body.region.is_empty() {
        return Err(Diagnostic::new(
            start,
            "the body of a function needs a terminator",
        ));
    }
    p.add_body(draft, body);
    Ok(())
}

/// Keeps the attributes of arguments or results in `property`, and returns their types.
fn set_dictionaries(
    cx: &IrContext,
    draft: &mut Draft,
    property: &str,
    slots: &[(Type, Option<Attribute>)],
) -> List<Type> {
    let empty = cx.empty_dictionary_attr();
    let dictionaries: List<_> = slots.iter().map(|slot| slot.1.unwrap_or(empty)).collect();
    if dictionaries.iter().any(|&dictionary| dictionary != empty) {
        draft.set(cx, property, cx.array_attr(&dictionaries));
    }
    slots.iter().map(|slot| slot.0).collect()
}

fn print_func(p: &mut Printer<'_>, op: Op<'_>) {
    let FunctionType { inputs, results } = signature(op).expect("the function was verified");
    if let Some(visibility) = op
        .property("sym_visibility")
        .and_then(|word| word.as_str(op.cx))
    {
        p.text(" ").text(visibility);
    }
    p.text(" ").symbol_name(op.required("sym_name"));
    let attributes_of = |property, index: usize| {
        dictionaries(op, property)
            .get(index)
            .copied()
            .filter(|&one| one != op.cx.empty_dictionary_attr())
    };
    let print_slot = |p: &mut Printer<'_>, ty, attributes| {
        p.ty(ty);
        if let Some(attributes) = attributes {
            p.text(" ").attribute(attributes);
        }
    };
    let entry = op
        .nested()
        .and_then(|body| Some(body.block(*body.region.first()?)));
    p.enter(op, |p, region| {
        p.text("(")
            .commas(inputs.iter().enumerate(), |p, (index, &ty)| {
                let argument = entry.map(|entry| entry.arguments.at(index));
                if let Some(argument) = argument {
                    p.value(argument).text(": ");
                }
                print_slot(p, ty, attributes_of("arg_attrs", index));
                if let Some(argument) = argument {
                    p.argument_location(argument);
                }
            });
        p.text(")");
        if let Some(first) = results.first() {
            let is_bare = results.len() == 1
                && !first.isa::<FunctionType>(op.cx)
                && attributes_of("res_attrs", 0).is_none();
            p.text(if is_bare { " -> " } else { " -> (" });
            p.commas(results.iter().enumerate(), |p, (index, &ty)| {
                print_slot(p, ty, attributes_of("res_attrs", index));
            });
            p.text(if is_bare { "" } else { ")" });
        }
        let written = [
            "sym_name",
            "function_type",
            "sym_visibility",
            "arg_attrs",
            "res_attrs",
        ];
        p.attributes_after(" attributes", op, &written);
        if entry.is_some() {
            p.text(" ").region(op, region, RegionStyle::NO_ENTRY_HEADER);
        }
    });
}

fn verify_func(op: Op<'_>, site: &Site<'_>) -> Result<()> {
    let FunctionType { inputs, results } = signature(op).expect("the properties were checked");
    verify_symbol(op, site)?;
    for (property, types) in [("arg_attrs", inputs), ("res_attrs", results)] {
        let dictionaries = dictionaries(op, property);
        if op.property(property).is_some() && dictionaries.len() != types.len() {
            return Err(op.error(format_args!(
                "needs {} entries in `{property}`",
                types.len()
            )));
        }
        dictionaries
            .iter()
            .try_for_each(|&one| verify_dialect_prefixes(op, Some(one)))?;
    }
    let body = op.nested().expect("a function is isolated");
    match body.region.first() {
        Some(&entry) => op.require_types(
            "arguments",
            body.types_of(body.block(entry).arguments),
            inputs,
        ),
        None => {
            let is_hidden = |word: Attribute| word.as_str(op.cx) != Some("public");
            let complaint = "has no body, so it cannot be public";
            op.require(
                op.property("sym_visibility").is_some_and(is_hidden),
                complaint,
            )
        }
    }
}

static CALL: Spec = Spec::new(
    Definition {
        operands: ANY,
        results: ANY,
        properties: &[
            required("callee", Kind::Symbol),
            optional("arg_attrs", Kind::Dictionaries),
            optional("res_attrs", Kind::Dictionaries),
            optional("no_inline", Kind::Unit),
        ],
        ..Definition::new("func.call")
    },
    parse_call,
    print_call,
    verify_call,
);

fn parse_call(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    draft.set(p.cx, "callee", p.symbol_reference()?);
    let operands = p.list("(", ")", Parser::operand)?;
    draft.attributes = p.optional_dictionary()?;
    p.operation_type(draft, &operands)
}

fn print_call(p: &mut Printer<'_>, op: Op<'_>) {
    p.text(" ")
        .attribute(op.required("callee"))
        .text("(")
        .values(op.operands())
        .text(")");
    p.attributes(op, &["callee"]).operation_type(op);
}

fn verify_call(op: Op<'_>, site: &Site<'_>) -> Result<()> {
    let callee = op.required("callee");
    let name = callee
        .cast::<SymbolRefAttr>(op.cx)
        .map(|symbol| symbol.root);
    let symbol = name.and_then(|name| site.symbols.get(name));
    let Some(function) = symbol.filter(|op| op.is(&FUNC)).and_then(signature) else {
        let callee = callee.display(op.cx);
        return Err(op.error(format_args!(
            "names {callee}, which is no function of this module"
        )));
    };
    op.require_types("operands", &op.operand_types(), function.inputs)?;
    op.require_types("results", op.result_types(), function.results)
}

static RETURN: Spec = Spec {
    verifier: |op, site| {
        let function = signature(site.parent).expect("the parent was verified");
        op.require_types("operands", &op.operand_types(), function.results)
    },
    ..returning(terminator("func.return", &["func.func"]))
};
