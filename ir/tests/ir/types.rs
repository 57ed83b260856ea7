//! The identity, validation and printing of builtin types.

use uniquer_ir::Signedness::{Signed, Signless, Unsigned};
use uniquer_ir::{
    DYNAMIC, ErrorKind, FloatType, FunctionType, IntegerType, IrContext, MemRefType, Result,
    TupleType,
};

use crate::support::{assert_prints, assert_refused, error_kind, number, signless};

#[test]
fn integers_differ_by_width_and_signedness() -> Result<()> {
    let cx = &IrContext::new();
    assert_prints!(cx,
        cx.integer_type(0, Signless)? => "i0",
        cx.integer_type(32, Signless)? => "i32",
        cx.integer_type(32, Signed)? => "si32",
        cx.integer_type(32, Unsigned)? => "ui32",
        cx.integer_type(IntegerType::MAX_WIDTH, Signless)? => "i16777215",
    );
    assert_eq!(cx.integer_type(32, Signless)?, cx.i32_type());
    assert_refused(cx, "at most 16777215 bits", || {
        cx.integer_type(1 << 24, Signless)
    });
    Ok(())
}

#[test]
fn floats_are_found_by_name() {
    let cx = &IrContext::new();
    for name in [
        "f8E5M2", "f8E4M3FN", "f16", "bf16", "tf32", "f32", "f64", "f80", "f128",
    ] {
        assert_prints!(cx, cx.float_type(FloatType::from_name(name).unwrap()) => name);
    }
    assert_eq!(FloatType::from_name("f33"), None);
}

#[test]
fn a_function_keeps_inputs_and_results_apart() {
    let cx = &IrContext::new();
    let types: Vec<_> = (1..=9).map(|width| signless(cx, width)).collect();
    for length in 0..types.len() {
        for split in 0..=length {
            let (inputs, results) = types[..length].split_at(split);
            let ty = cx.function_type(inputs, results);
            assert_eq!(ty.cast(cx), Some(FunctionType { inputs, results }));
            assert_eq!(ty, cx.function_type(inputs, results));
            assert!(!ty.isa::<TupleType>(cx));
        }
    }
}

#[test]
fn containers_print_as_in_mlir() -> Result<()> {
    let cx = &IrContext::new();
    let (f32, nullary) = (cx.f32_type(), cx.function_type(&[], &[]));
    let strided = cx.strided_layout_attr(DYNAMIC, &[DYNAMIC, 1]);
    assert_prints!(cx,
        cx.function_type(&[], &[nullary]) => "() -> (() -> ())",
        cx.function_type(&[nullary], &[f32, f32]) => "(() -> ()) -> (f32, f32)",
        cx.tuple_type(&[cx.none_type(), cx.index_type()]) => "tuple<none, index>",
        cx.complex_type(f32)? => "complex<f32>",
        cx.vector_type(&[], f32)? => "vector<f32>",
        cx.scalable_vector_type(&[2, 4], &[false, true], f32)? => "vector<2x[4]xf32>",
        cx.tensor_type(None, f32, None)? => "tensor<*xf32>",
        cx.tensor_type(Some(&[0, DYNAMIC]), f32, Some(number(cx, 1)))? => "tensor<0x?xf32, 1 : i64>",
        cx.memref_type(None, f32, None, Some(number(cx, 1)))? => "memref<*xf32, 1>",
        cx.memref_type(Some(&[2, 3]), f32, Some(strided), None)?
            => "memref<2x3xf32, strided<[?, 1], offset: ?>>",
    );
    assert_eq!(
        cx.scalable_vector_type(&[2], &[false], f32)?,
        cx.vector_type(&[2], f32)?
    );
    Ok(())
}

#[test]
fn a_memref_drops_its_default_layout_and_space() -> Result<()> {
    let cx = &IrContext::new();
    let memref = |layout, space| cx.memref_type(Some(&[4]), cx.f32_type(), layout, space);
    let identity = |symbols| cx.affine_map_attr(1, symbols, &[cx.affine_dim(0).expr()]);
    let plain = memref(None, None)?;

    assert_eq!(memref(Some(identity(0)?), None)?, plain);
    assert_eq!(
        memref(None, Some(cx.integer_attr(cx.i8_type(), 0)?))?,
        plain
    );
    assert_eq!(memref(None, Some(cx.bool_attr(false)))?, plain);
    for layout in [identity(1)?, cx.strided_layout_attr(0, &[1])] {
        let kept = memref(Some(layout), None)?.cast::<MemRefType>(cx).unwrap();
        assert_eq!(kept.layout, Some(layout));
    }
    Ok(())
}

#[test]
fn invalid_containers_name_the_cause() -> Result<()> {
    let cx = &IrContext::new();
    let (f32, none, unit) = (cx.f32_type(), cx.none_type(), Some(cx.unit_attr()));
    let identity = Some(cx.affine_map_attr(1, 0, &[cx.affine_dim(0).expr()])?);

    assert_refused(cx, "`index` is not a valid complex", || {
        cx.complex_type(cx.index_type())
    });
    assert_refused(cx, "positive, not 0", || cx.vector_type(&[0], f32));
    assert_refused(cx, "dynamic size", || cx.vector_type(&[DYNAMIC], f32));
    assert_refused(cx, "vector element", || cx.vector_type(&[1], none));
    assert_refused(cx, "2 scalable flags", || {
        cx.scalable_vector_type(&[1], &[false; 2], f32)
    });
    assert_refused(cx, "negative size -1", || {
        cx.tensor_type(Some(&[-1]), f32, None)
    });
    assert_refused(cx, "tensor element", || cx.tensor_type(None, none, None));
    assert_refused(cx, "encoding", || cx.tensor_type(None, f32, unit));
    assert_refused(cx, "memref element", || {
        cx.memref_type(None, none, None, None)
    });
    assert_refused(cx, "rank 2", || {
        cx.memref_type(Some(&[1, 1]), f32, identity, None)
    });
    assert_refused(cx, "unranked", || cx.memref_type(None, f32, identity, None));
    assert_refused(cx, "not a memref layout", || {
        cx.memref_type(Some(&[]), f32, unit, None)
    });
    assert_refused(cx, "not a memory space", || {
        cx.memref_type(None, f32, None, unit)
    });
    Ok(())
}

#[test]
fn opaque_text_cannot_escape_its_brackets() -> Result<()> {
    let cx = &IrContext::new();
    assert_prints!(cx,
        cx.opaque_type("t", "a.b<(i1) -> \">\">")? => "!t.a.b<(i1) -> \">\">",
        cx.opaque_type("t", "a b")? => "!t<a b>",
        cx.opaque_type("t", "a<1>b<2>")? => "!t<a<1>b<2>>",
        cx.opaque_type("t", "")? => "!t<>",
    );
    assert_eq!(cx.opaque_type("t", "a")?.dialect_namespace(cx), "t");
    for data in ["a>, i32", "a<", "(]", "\"", "\"\\\"", "a -", "\0"] {
        assert_refused(cx, "unbalanced", || cx.opaque_type("t", data));
    }
    for dialect in ["", "1t", "t.u", "t-u", "$t"] {
        assert_refused(cx, "namespace", || cx.opaque_type(dialect, "a"));
    }
    Ok(())
}

#[test]
fn another_contexts_handle_is_refused() {
    let (cx, other) = (IrContext::new(), IrContext::new());
    cx.complex_type(cx.f32_type()).unwrap();
    assert_eq!(
        error_kind(cx.complex_type(other.f32_type())),
        ErrorKind::ForeignHandle
    );
    assert_eq!(
        error_kind(cx.integer_attr(other.i8_type(), 1)),
        ErrorKind::ForeignHandle
    );
    let expr = other.affine_dim(0).expr();
    assert_eq!(
        error_kind(cx.affine_map_attr(1, 0, &[expr])),
        ErrorKind::ForeignHandle
    );
}

#[test]
#[should_panic(expected = "handle")]
fn an_infallible_constructor_panics_on_another_contexts_handle() {
    IrContext::new().tuple_type(&[IrContext::new().i1_type()]);
}

#[test]
fn a_full_context_gives_an_error_and_keeps_its_types() {
    let mut cx = IrContext::new();
    cx.set_memory_limit(Some(cx.memory_usage() + 50_000));
    let error = (1..100_000).find_map(|width| cx.integer_type(width, Signed).err());
    assert_eq!(error.unwrap().kind(), ErrorKind::Capacity);
    assert_prints!(&cx, cx.integer_type(1, Signed).unwrap() => "si1");
}
