//! Opaque types and attributes that have other types and attributes in their text.

use uniquer_ir::{Aliases, Attribute, ErrorKind, IrContext, Part, Printer, Result};

use crate::support::{assert_prints, assert_refused, error_kind, number};

#[test]
fn parts_belong_to_the_identity_and_are_children() -> Result<()> {
    let cx = &IrContext::new();
    let (one, two, ty) = (number(cx, 1).into(), number(cx, 2).into(), cx.i8_type());
    let pair = |parts: [Part; 2]| cx.opaque_attr_with_parts("t", "pair<\0, \0>", &parts, Some(ty));
    assert_eq!(pair([one, two])?, pair([one, two])?);
    assert_ne!(pair([one, two])?, pair([two, one])?);
    assert_prints!(cx, pair([one, two])? => "#t.pair<1 : i64, 2 : i64> : i8");
    let mut children = Vec::new();
    Part::from(pair([one, two])?).for_each_child(cx, |child| children.push(child));
    assert_eq!(children, [one, two, ty.into()]);
    Ok(())
}

#[test]
fn each_part_needs_a_hole_outside_the_strings() {
    let cx = &IrContext::new();
    let with = |data, part: Part| cx.opaque_type_with_parts("t", data, &[part]);
    let own = cx.i8_type().into();
    assert_refused(cx, "0 holes for 1 parts", || with("a", own));
    assert_refused(cx, "2 holes for 1 parts", || with("a<\0, \"\0\">", own));
    assert_refused(cx, "stray NUL", || with("a<\"\0\">", own));
    let foreign = IrContext::new().i8_type().into();
    assert_eq!(error_kind(with("a<\0>", foreign)), ErrorKind::ForeignHandle);
}

#[test]
fn only_elements_of_an_opaque_type_are_opaque_and_builtin() -> Result<()> {
    let cx = &IrContext::new();
    let builtin = |data, ty| cx.opaque_attr("builtin", data, Some(ty));
    let pair = cx.opaque_type("t", "pair")?;
    assert_prints!(cx, builtin("dense<[1, 2]>", pair)? => "dense<[1, 2]> : !t.pair");
    for (data, ty) in [
        ("dense<1>", cx.i8_type()),
        ("unit", pair),
        ("dense<1>, a<>", pair),
    ] {
        assert_refused(cx, "elements of an opaque type", || builtin(data, ty));
    }
    assert_refused(cx, "`builtin`", || cx.opaque_type("builtin", "a"));
    Ok(())
}

#[test]
fn llvm_types_lose_their_prefix_in_aggregates_alone() -> Result<()> {
    let cx = &IrContext::new();
    let around = |data, ty| cx.opaque_type_with_parts("llvm", data, &[Part::Type(ty)]);
    let array = around("array<2 x \0>", cx.opaque_type("llvm", "ptr")?)?;
    assert_prints!(cx,
        around("struct<(\0)>", array)? => "!llvm.struct<(array<2 x ptr>)>",
        around("target<\"a\", \0>", array)? => "!llvm.target<\"a\", !llvm.array<2 x ptr>>",
    );
    Ok(())
}

#[test]
fn a_shared_part_is_stored_once_and_printed_by_its_alias() -> Result<()> {
    struct Names(Attribute);

    impl Aliases for Names {
        fn attr_alias(&self, attr: Attribute) -> Option<&str> {
            (attr == self.0).then_some("#half")
        }

        fn alias_in_text(&self, dialect: &str, _: Part) -> Option<&str> {
            (dialect == "other").then_some("#given")
        }
    }

    let cx = &IrContext::new();
    let double = |dialect, half| {
        cx.opaque_attr_with_parts(dialect, "two<\0, \0>", &[Part::Attribute(half); 2], None)
    };
    let half = (0..10_000).try_fold(cx.unit_attr(), |half, _| double("t", half))?;
    assert!(half.brief(cx).ends_with("...`"));
    let mut text = String::new();
    Printer::new(cx, &mut text)
        .with_aliases(&Names(half))
        .attr(cx.array_attr(&[double("t", half)?, double("other", half)?]));
    assert_eq!(text, "[#t.two<#half, #half>, #other.two<#given, #given>]");
    Ok(())
}
