//! `module` and `unrealized_conversion_cast`.

use uniquer_ir::{Attribute, StringAttr};

use crate::definition::{ANY, Definition, Kind, at_least, optional};
use crate::diagnostic::Result;
use crate::dialects::spec::Spec;
use crate::ir::Draft;
use crate::op::Op;
use crate::parser::Parser;
use crate::printer::{Printer, RegionStyle};
use crate::query::entries;
use crate::upstream::is_symbol_table;
use crate::verifier::Site;

pub static OPERATIONS: &[&Spec] = &[&MODULE, &CAST];

pub static MODULE: Spec = Spec::new(
    Definition {
        properties: &[
            optional("sym_name", Kind::Name),
            optional("sym_visibility", Kind::Name),
        ],
        isolated: true,
        is_module: true,
        is_graph: true,
        implied_prefix: Some("builtin."),
        ..Definition::new("builtin.module")
    },
    parse_module,
    print_module,
    verify_module,
);

fn parse_module(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    if p.peek() == b'@' {
        draft.set(p.cx, "sym_name", p.symbol_name()?);
    }
    draft.attributes = p.keyword_dictionary()?;
    let mut body = p.isolated_region(&[])?;
    if body.region.is_empty() {
        let block = body.add_block(Default::default());
        body.region.push(block);
    }
    p.add_body(draft, body);
    Ok(())
}

fn print_module(p: &mut Printer<'_>, op: Op<'_>) {
    if let Some(name) = op.property("sym_name") {
        p.text(" ").symbol_name(name);
    }
    p.attributes_after(" attributes", op, &["sym_name"])
        .text(" ");
    p.enter(op, |p, region| {
        p.region(op, region, RegionStyle::NO_ENTRY_HEADER)
    });
}

fn verify_module(op: Op<'_>, site: &Site<'_>) -> Result<()> {
    let is_plain = op.nested().is_some_and(
        |body| matches!(body.region[..], [only] if body.block(only).arguments.is_empty()),
    );
    op.require(is_plain, "needs one block without arguments")?;
    verify_symbol(op, site)?;
    verify_dialect_prefixes(op, op.attributes)
}

/// Checks the place and the visibility of a function or module.
pub fn verify_symbol(op: Op<'_>, site: &Site<'_>) -> Result<()> {
    let has_table = is_symbol_table(site.parent.name.as_str(op.cx)) != Some(false);
    op.require(
        has_table || op.property("sym_name").is_none(),
        "is a symbol, so it must be directly inside a symbol table such as a module",
    )?;
    let is_known =
        |word: Attribute| matches!(word.as_str(op.cx), Some("public" | "private" | "nested"));
    let complaint = "needs a visibility of public, private or nested";
    op.require(
        op.property("sym_visibility").is_none_or(is_known),
        complaint,
    )
}

pub fn verify_dialect_prefixes(op: Op<'_>, dictionary: Option<Attribute>) -> Result<()> {
    let mut names = entries(op.cx, dictionary).iter().map(|entry| entry.name);
    let has_prefix = |name: StringAttr<'_>| name.bytes.contains(&b'.');
    names
        .find(|name| !name.cast(op.cx).is_some_and(has_prefix))
        .map_or(Ok(()), |name| {
            Err(op.error(format_args!(
                "needs a dialect prefix on attribute {}",
                name.display(op.cx)
            )))
        })
}

static CAST: Spec = Spec::new(
    Definition {
        operands: ANY,
        results: at_least(1),
        ..Definition::new("builtin.unrealized_conversion_cast")
    },
    parse_cast,
    print_cast,
    |_, _| Ok(()),
);

fn parse_cast(p: &mut Parser<'_>, draft: &mut Draft) -> Result<()> {
    p.typed_operands(draft)?;
    draft.results = p.after("to", |p| p.separated(Parser::ty))?;
    draft.attributes = p.optional_dictionary()?;
    Ok(())
}

fn print_cast(p: &mut Printer<'_>, op: Op<'_>) {
    p.typed_values(" ", op.operands(), "")
        .text(" to ")
        .types(op.result_types())
        .attributes(op, &[]);
}
