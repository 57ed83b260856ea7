//! The contents of shaped types: splats, strings, sparse elements and resources.

use uniquer_ir::{Attribute, DYNAMIC, DenseElementsAttr, IrContext, Result, Type};

use crate::support::{assert_prints, assert_refused, signless};

fn tensor(cx: &IrContext, shape: &[i64], element: Type) -> Type {
    cx.tensor_type(Some(shape), element, None).unwrap()
}

fn numbers(cx: &IrContext, shape: &[i64], values: &[i64]) -> Attribute {
    let data = Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()));
    cx.dense_elements_attr(tensor(cx, shape, cx.i64_type()), &data)
        .unwrap()
}

#[test]
fn a_splat_reads_back_whole() -> Result<()> {
    let cx = &IrContext::new();
    let read = |attr: Attribute| {
        let dense = attr.cast::<DenseElementsAttr>(cx).unwrap();
        (
            dense.is_splat(cx),
            Vec::from_iter(dense.integers(cx).flatten()),
        )
    };
    assert_eq!(read(numbers(cx, &[2, 2], &[7; 4])), (true, vec![7; 4]));
    assert_eq!(read(numbers(cx, &[2], &[7, -8])), (false, vec![7, -8]));
    assert_eq!(read(numbers(cx, &[0], &[])), (false, vec![]));
    let pairs = tensor(cx, &[2], cx.complex_type(cx.i8_type())?);
    assert_eq!(
        read(cx.dense_elements_attr(pairs, &[1, 2])?),
        (true, vec![1, 2, 1, 2])
    );
    Ok(())
}

#[test]
fn memrefs_and_integers_without_bits_have_elements() -> Result<()> {
    let cx = &IrContext::new();
    let memref = cx.memref_type(Some(&[2]), cx.i8_type(), None, None)?;
    let empty = tensor(cx, &[2], signless(cx, 0));
    assert_prints!(cx,
        cx.dense_elements_attr(memref, &[1, 2])? => "dense<[1, 2]> : memref<2xi8>",
        cx.dense_elements_attr(empty, &[0])? => "dense<0> : tensor<2xi0>",
    );
    assert_refused(cx, "beyond the width", || {
        cx.dense_elements_attr(empty, &[1])
    });
    Ok(())
}

#[test]
fn equal_strings_collapse() -> Result<()> {
    let cx = &IrContext::new();
    let ty = tensor(cx, &[2, 1], cx.opaque_type("t", "s")?);
    let [a, b] = ["a", "\n"].map(|text| cx.string_attr(text));
    assert_prints!(cx,
        cx.dense_strings_attr(ty, &[a, b])? => r#"dense<[["a"], ["\0A"]]> : tensor<2x1x!t.s>"#,
        cx.dense_strings_attr(ty, &[a, a])? => r#"dense<"a"> : tensor<2x1x!t.s>"#,
    );
    let numeric = tensor(cx, &[1], cx.i8_type());
    assert_refused(cx, "not strings", || cx.dense_strings_attr(numeric, &[a]));
    assert_refused(cx, "2 elements, not 3", || {
        cx.dense_strings_attr(ty, &[a; 3])
    });
    assert_refused(cx, "must be a string", || {
        cx.dense_strings_attr(ty, &[cx.unit_attr()])
    });
    Ok(())
}

#[test]
fn sparse_elements_lie_within_their_shape() -> Result<()> {
    let cx = &IrContext::new();
    let [scalar, list, grid] =
        [&[][..], &[3], &[2, 3]].map(|shape| tensor(cx, shape, cx.i64_type()));
    let sparse = |ty, rows: &[i64], indices: &[i64], values: &[i64]| {
        let values = numbers(cx, &[values.len() as i64], values);
        cx.sparse_elements_attr(ty, numbers(cx, rows, indices), values)
    };
    assert_prints!(cx,
        sparse(grid, &[2, 2], &[0, 2, 1, 0], &[5, 6])? => "sparse<[[0, 2], [1, 0]], [5, 6]> : tensor<2x3xi64>",
        sparse(grid, &[1, 2], &[1, 1], &[5])? => "sparse<1, 5> : tensor<2x3xi64>",
        sparse(grid, &[0, 2], &[], &[])? => "sparse<> : tensor<2x3xi64>",
        sparse(list, &[2], &[1, 1], &[5, 6])? => "sparse<[1, 1], [5, 6]> : tensor<3xi64>",
        sparse(scalar, &[1, 0], &[], &[5])? => "sparse<[[]], 5> : tensor<i64>",
    );
    let (five, floats) = (numbers(cx, &[1], &[5]), tensor(cx, &[9], cx.f32_type()));
    for (ty, indices, cause) in [
        (
            grid,
            numbers(cx, &[1, 2], &[2, 2]),
            "coordinate 2 is outside",
        ),
        (
            grid,
            numbers(cx, &[1, 2], &[0, -1]),
            "coordinate -1 is outside",
        ),
        (grid, five, "1 rows of 2 coordinates"),
        (floats, five, "one list of `f32`"),
    ] {
        assert_refused(cx, cause, || cx.sparse_elements_attr(ty, indices, five));
    }
    Ok(())
}

#[test]
fn a_resource_is_its_key_and_any_shaped_type() -> Result<()> {
    let cx = &IrContext::new();
    let (ty, key) = (tensor(cx, &[DYNAMIC], cx.i8_type()), cx.string_attr("a b"));
    assert_prints!(cx, cx.dense_resource_attr(ty, key)? => r#"dense_resource<"a b"> : tensor<?xi8>"#);
    assert_refused(cx, "needs a tensor", || {
        cx.dense_resource_attr(cx.i8_type(), key)
    });
    assert_refused(cx, "must be a string", || {
        cx.dense_resource_attr(ty, cx.unit_attr())
    });
    Ok(())
}
