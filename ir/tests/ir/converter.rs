//! The type converter's callbacks and cache.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use uniquer_ir::{Error, ErrorKind, IrContext, Result, TypeConverter};

use crate::support::{
    assert_prints, assert_refused, error_kind, every_context, lowering, race, signless,
};

/// Counts calls, and turns `i0` into nothing, `i1` into itself and `i2` into two `i1`. It fails on
/// `i3` and declines the rest.
fn by_width<'c>(cx: &'c IrContext, calls: &'c AtomicU32) -> TypeConverter<'c> {
    let mut converter = TypeConverter::new(cx);
    converter.add_conversion(|_, ty| {
        calls.fetch_add(1, Relaxed);
        match ty.bit_width(cx) {
            Some(width @ 0..=2) => Ok(Some(vec![cx.i1_type(); width as usize])),
            Some(3) => Err(Error::invalid("three is unlucky")),
            _ => Ok(None),
        }
    });
    converter
}

#[test]
fn a_type_becomes_none_one_or_many() -> Result<()> {
    let (cx, calls) = (&IrContext::new(), AtomicU32::new(0));
    let mut converter = by_width(cx, &calls);
    converter.add_container_conversions();
    let [i0, i1, i2, i3, i4] = [0, 1, 2, 3, 4].map(|width| signless(cx, width));

    assert_eq!(converter.convert_all(&[i0, i1, i2])?, [i1; 3]);
    assert_eq!(
        [i0, i1, i2, i3].map(|ty| converter.is_legal(ty)),
        [false, true, false, false]
    );
    assert_prints!(cx, converter.convert_one(cx.function_type(&[i2], &[i0]))? => "(i1, i1) -> ()");
    assert_refused(cx, "0 types", || converter.convert_one(i0));
    assert_refused(cx, "2 types", || converter.convert_one(i2));
    assert_refused(cx, "unlucky", || converter.convert_all(&[i1, i3, i4]));
    assert_refused(cx, "no conversion applies to `i4`", || {
        converter.convert(i4)
    });
    Ok(())
}

#[test]
fn the_newest_callback_that_does_not_decline_answers() -> Result<()> {
    let (cx, calls) = (&IrContext::new(), AtomicU32::new(0));
    let mut converter = TypeConverter::new(cx);
    converter.add_conversion(|_, _| Ok(Some(vec![cx.f32_type()])));
    assert_eq!(converter.convert_one(cx.i1_type())?, cx.f32_type());

    let inner = by_width(cx, &calls);
    converter.add_conversion(move |_, ty| match ty.bit_width(cx) {
        Some(..=3) => Ok(Some(inner.convert(ty)?.into())),
        _ => Ok(None),
    });
    assert_eq!(converter.convert_one(cx.i1_type())?, cx.i1_type());
    assert_eq!(converter.convert_one(cx.i8_type())?, cx.f32_type());
    assert!(converter.convert(signless(cx, 3)).is_err());
    Ok(())
}

#[test]
fn all_but_declining_is_cached() {
    let (cx, calls) = (&IrContext::new(), AtomicU32::new(0));
    let converter = by_width(cx, &calls);
    for (width, expected) in [(0, 1), (1, 1), (2, 1), (3, 1), (4, 2)] {
        let ty = signless(cx, width);
        assert_eq!(converter.convert(ty), converter.convert(ty));
        assert_eq!(calls.swap(0, Relaxed), expected);
    }
}

#[test]
fn only_callbacks_newer_than_a_value_callback_are_cached_for_values() -> Result<()> {
    let (cx, calls) = (&IrContext::new(), AtomicU32::new(0));
    let mut converter = by_width(cx, &calls);
    converter.add_value_conversion(|_, _, &wide: &bool| Ok(wide.then(|| vec![cx.i64_type()])));
    converter.add_conversion(|_, ty| {
        let is_ours = ty == cx.f32_type();
        calls.fetch_add(100 * u32::from(is_ours), Relaxed);
        Ok(is_ours.then(Vec::new))
    });

    for _ in 0..2 {
        assert_eq!(
            *converter.convert_value(cx.i1_type(), &false)?,
            [cx.i1_type()]
        );
        assert_eq!(*converter.convert(cx.i1_type())?, [cx.i1_type()]);
        assert_eq!(
            *converter.convert_value(cx.i1_type(), &true)?,
            [cx.i64_type()]
        );
        assert_eq!(*converter.convert_value(cx.f32_type(), &true)?, []);
    }
    assert_eq!(calls.load(Relaxed), 103);
    Ok(())
}

#[test]
fn containers_keep_all_but_their_element() -> Result<()> {
    let cx = &IrContext::new();
    let vector = cx.scalable_vector_type(&[2], &[true], cx.index_type())?;
    let space = Some(cx.string_attr("far"));
    let parts = [
        cx.tensor_type(Some(&[1]), vector, space)?,
        cx.memref_type(None, vector, None, space)?,
    ];
    assert_prints!(cx,
        lowering(cx).convert_one(cx.tuple_type(&parts))?
            => r#"tuple<tensor<1xvector<[2]xi64>, "far">, memref<*xvector<[2]xi64>, "far">>"#);
    Ok(())
}

#[test]
fn threads_share_a_converter_in_every_state() {
    for cx in every_context() {
        let converter = lowering(&cx);
        race(|_| {
            for width in 1..50 {
                let pair = |second| cx.tuple_type(&[signless(&cx, width), second]);
                assert_eq!(
                    converter.convert_one(pair(cx.index_type())),
                    Ok(pair(cx.i64_type()))
                );
            }
        });
    }
}

#[test]
fn a_bad_callback_leaves_the_converter_usable() {
    let (cx, other) = (&IrContext::new(), &IrContext::new());
    let mut converter = lowering(cx);
    converter.add_conversion(|call, ty| match ty.bit_width(cx) {
        Some(8) => panic!("planned"),
        Some(16) => Ok(Some(vec![other.i16_type()])),
        Some(32) => call.convert(ty).map(Some),
        _ => Ok(None),
    });
    assert!(catch_unwind(AssertUnwindSafe(|| converter.convert(cx.i8_type()))).is_err());
    assert_eq!(
        error_kind(converter.convert(cx.i16_type())),
        ErrorKind::ForeignHandle
    );
    assert_eq!(
        error_kind(converter.convert(other.i1_type())),
        ErrorKind::ForeignHandle
    );
    assert_eq!(
        error_kind(converter.convert(cx.i32_type())),
        ErrorKind::TooDeep
    );
    assert_eq!(converter.convert_one(cx.index_type()), Ok(cx.i64_type()));
}
