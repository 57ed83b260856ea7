//! Very deep and heavily shared types and expressions.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use uniquer_ir::{ErrorKind, IrContext, MAX_CONVERSION_DEPTH, Result, Type};

use crate::custom::Array;
use crate::support::{define, error_kind, lowering};

const DEEP: usize = 100_000;

fn nest<T>(depth: usize, core: T, wrap: impl Fn(T) -> T) -> T {
    (0..depth).fold(core, |inner, _| wrap(inner))
}

/// Compares without `assert_eq`, which would print megabytes.
#[track_caller]
fn assert_nested(text: impl ToString, open: &str, core: &str, close: &str) {
    assert!(text.to_string() == open.repeat(DEEP) + core + &close.repeat(DEEP));
}

#[test]
fn deep_types_print_and_drop_and_are_too_deep_to_convert() {
    let cx = &IrContext::new();
    let tuple = nest(DEEP, cx.index_type(), |ty| {
        cx.tuple_type(&[cx.i1_type(), ty, cx.i8_type()])
    });
    assert_nested(tuple.display(cx), "tuple<i1, ", "index", ", i8>");
    let array = nest(DEEP, cx.i1_type(), |ty| {
        cx.dialect_type(&Array(2, ty)).unwrap()
    });
    assert_nested(array.display(cx), "!toy.array<", "i1", " x 2>");

    let error = lowering(cx).convert(tuple).unwrap_err();
    assert_eq!(error.to_string(), "a type nests more than 500 deep");
    assert_eq!(
        error_kind(lowering(cx).convert(define(cx, "s", &[tuple]))),
        ErrorKind::TooDeep
    );
}

#[test]
fn deep_attributes_print_and_drop() {
    let cx = &IrContext::new();
    let array = nest(DEEP, cx.unit_attr(), |attr| cx.array_attr(&[attr]));
    assert_nested(array.display(cx), "[", "unit", "]");
}

#[test]
fn what_depends_on_order_prints_the_same_at_any_depth() {
    let cx = &IrContext::new();
    let list = cx.type_attr(define(cx, "list", &[cx.identified_struct("list")]));
    let [a, b] = [(); 2].map(|()| cx.distinct_attr(list));
    let core = cx.array_attr(&[cx.array_attr(&[b]), a, b]);
    for depth in 0..40 {
        let expected = "[".repeat(depth) + &core.display(cx).to_string() + &"]".repeat(depth);
        let nested = nest(depth, core, |attr| cx.array_attr(&[attr]));
        assert_eq!(nested.display(cx).to_string(), expected);
    }
}

#[test]
fn deep_expressions_print_simplify_and_evaluate() {
    let cx = &IrContext::new();
    let (d0, d1) = (cx.affine_dim(0), cx.affine_dim(1));
    let sum = nest(DEEP, d0 * 2, |sum| sum + d1 * 2);
    assert_nested(sum, "", "d0 * 2", " + d1 * 2");
    assert_eq!(sum.floor_div(2).evaluate(&[5, 1], &[]), Ok(DEEP as i64 + 5));
    assert_eq!(((sum + d0) % 2).to_string(), "d0 mod 2");

    let offsets = nest(DEEP, d0, |sum| sum + i64::MAX);
    assert_eq!(
        error_kind((offsets + d1).evaluate(&[0, 0], &[])),
        ErrorKind::Arithmetic
    );
}

#[test]
fn a_heavily_shared_expression_simplifies_and_evaluates() {
    let cx = &IrContext::new();
    let term = cx.affine_dim(1) * 2;
    let shared = nest(60, cx.affine_dim(0) * 2, |expr| expr + (expr + term));
    assert_eq!(shared.floor_div(2).evaluate(&[1, 0], &[]), Ok(1 << 60));
}

#[test]
fn the_deepest_conversion_fits_the_stated_stack() {
    let cx = &IrContext::new();
    let wrappers: [&(dyn Fn(Type) -> Type + Sync); 3] = [
        &|ty| cx.function_type(&[ty], &[]),
        &|ty| cx.memref_type(None, ty, None, None).unwrap(),
        &|ty| cx.literal_struct(&[ty], false),
    ];
    let convert = || {
        for wrap in wrappers {
            let deepest = |core| nest(MAX_CONVERSION_DEPTH - 1, core, wrap);
            let source = deepest(cx.index_type());
            assert_eq!(lowering(cx).convert_one(source), Ok(deepest(cx.i64_type())));
            assert_eq!(
                error_kind(lowering(cx).convert(wrap(source))),
                ErrorKind::TooDeep
            );
        }
    };
    let small_stack = thread::Builder::new().stack_size(1 << 20);
    thread::scope(|scope| drop(small_stack.spawn_scoped(scope, convert).unwrap()));
}

/// Converts `ty`, and asserts that the callbacks ran at most three times for each distinct part.
#[track_caller]
fn convert_in_linear_time(cx: &IrContext, ty: Type, parts: usize) -> Result<Type> {
    let calls = AtomicUsize::new(0);
    let mut converter = lowering(cx);
    converter.add_conversion(|_, _| {
        assert!(calls.fetch_add(1, Relaxed) < 3 * parts);
        Ok(None)
    });
    converter.convert_one(ty)
}

#[test]
fn a_heavily_shared_type_converts_in_linear_time() {
    let cx = &IrContext::new();
    let shared = |core| nest(400, core, |ty| cx.tuple_type(&[ty, ty]));
    let converted = convert_in_linear_time(cx, shared(cx.index_type()), 401);
    assert_eq!(converted, Ok(shared(cx.i64_type())));

    let recursive = define(
        cx,
        "r",
        &[shared(cx.identified_struct("r")), cx.index_type()],
    );
    assert_eq!(
        convert_in_linear_time(cx, recursive, 402),
        Ok(cx.identified_struct("_Converted.r"))
    );

    let error = cx.complex_type(shared(cx.i1_type())).unwrap_err();
    assert!(error.to_string().len() < 300);
}

#[test]
fn a_ring_of_structs_of_any_length_converts_in_linear_time() {
    for (length, core, succeeds) in [(DEEP, 0, true), (1000, 1, false)] {
        let cx = &IrContext::new();
        let node = |i: usize| cx.identified_struct(&(i % length).to_string());
        for i in 0..length {
            let payload = [[cx.index_type(), cx.none_type()][core], cx.i1_type()]
                [usize::from(i != length / 2)];
            cx.set_struct_body(
                node(i),
                &[node(i + 1), node(i + length - 1), payload],
                false,
            )
            .unwrap();
        }
        let converted = convert_in_linear_time(cx, node(0), length + 2);
        assert_eq!(
            converted.ok(),
            succeeds.then(|| cx.identified_struct("_Converted.0"))
        );
    }
}
