//! Literal and identified structs.

use std::collections::HashSet;

use uniquer_ir::{Aliases, ErrorKind, IdentifiedStruct, IrContext, Printer, Result, Type};

use crate::support::{
    assert_prints, assert_refused, define, error_kind, every_context, race, signless,
};

#[test]
fn a_literal_struct_is_its_elements_and_packedness() -> Result<()> {
    let cx = &IrContext::new();
    let literal = |packed| cx.literal_struct(&[cx.i8_type()], packed);
    assert_eq!(literal(true), literal(true));
    assert_ne!(literal(true), literal(false));
    let elements = [
        literal(true),
        cx.opaque_type("llvm", "ptr")?,
        cx.opaque_struct("o\"")?,
    ];
    assert_prints!(cx,
        cx.literal_struct(&elements, false)
            => r#"!llvm.struct<(struct<packed (i8)>, ptr, struct<"o\22", opaque>)>"#);
    Ok(())
}

#[test]
fn a_body_is_set_once() -> Result<()> {
    let cx = &IrContext::new();
    let body = [cx.i8_type()];
    let (ty, opaque, literal) = (
        define(cx, "a", &body),
        cx.opaque_struct("o")?,
        cx.literal_struct(&[], false),
    );

    cx.set_struct_body(ty, &body, false)?;
    assert_eq!(cx.identified_struct("a"), ty);
    assert_eq!(cx.identified_struct("o"), opaque);
    assert!(opaque.cast::<IdentifiedStruct>(cx).unwrap().is_opaque());
    assert_refused(cx, "different body", || cx.set_struct_body(ty, &body, true));
    assert_refused(cx, "different body", || cx.set_struct_body(ty, &[], false));
    assert_refused(cx, "different body", || cx.opaque_struct("a"));
    assert_refused(cx, "is opaque", || cx.set_struct_body(opaque, &body, false));
    assert_refused(cx, "not an identified", || {
        cx.set_struct_body(literal, &[], false)
    });
    Ok(())
}

#[test]
fn of_racing_bodies_the_equal_ones_succeed_and_the_others_are_refused() {
    for cx in every_context() {
        let body = |thread: usize| [signless(&cx, thread as u32 % 2 + 1)];
        let outcomes = race(|thread| {
            let set = |i| {
                cx.set_struct_body(cx.identified_struct(&format!("s{i}")), &body(thread), false)
            };
            (0..50).map(set).collect::<Vec<_>>()
        });
        for (thread, outcomes) in outcomes.into_iter().enumerate() {
            for (i, outcome) in outcomes.into_iter().enumerate() {
                let ty = cx.identified_struct(&format!("s{i}"));
                let kept = ty.cast::<IdentifiedStruct>(&cx).unwrap().body().unwrap();
                if kept.elements == body(thread) {
                    outcome.unwrap();
                } else {
                    assert_eq!(error_kind(outcome), ErrorKind::Conflict);
                }
            }
        }
    }
}

#[test]
fn a_fresh_struct_takes_the_next_suffix() {
    let cx = &IrContext::new();
    let fresh = || cx.fresh_struct("s", &[], false).unwrap();
    assert_prints!(cx, fresh() => r#"!llvm.struct<"s", ()>"#);
    for suffix in 1..20 {
        assert_prints!(cx, fresh() => format!(r#"!llvm.struct<"s.{suffix}", ()>"#));
    }
    let raced = race(|_| (0..100).map(|_| fresh()).collect::<Vec<_>>());
    assert_eq!(
        raced.concat().into_iter().collect::<HashSet<_>>().len(),
        400
    );
}

#[test]
fn an_alias_replaces_an_element_of_a_struct() -> Result<()> {
    struct Only(Type);

    impl Aliases for Only {
        fn type_alias(&self, ty: Type) -> Option<&str> {
            (ty == self.0).then_some("!it")
        }
    }

    let cx = &IrContext::new();
    for (inner, definition) in [
        (cx.literal_struct(&[], false), "!llvm.struct<()>"),
        (cx.opaque_struct("s")?, r#"!llvm.struct<"s", opaque>"#),
        (cx.opaque_type("llvm", "ptr")?, "!llvm.ptr"),
    ] {
        let mut text = String::new();
        Printer::new(cx, &mut text)
            .with_aliases(&Only(inner))
            .type_definition(inner)
            .text(" ")
            .ty(cx.literal_struct(&[inner, inner], false));
        assert_eq!(text, format!("{definition} !llvm.struct<(!it, !it)>"));
    }
    Ok(())
}
