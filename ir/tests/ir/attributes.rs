//! The identity, validation and printing of builtin attributes.

use uniquer_ir::Signedness::{Signed, Signless, Unsigned};
use uniquer_ir::{
    Aliases, Attribute, BigInt, DYNAMIC, DenseArrayAttr, DictionaryAttr, FloatAttr, FloatType,
    IrContext, Part, Printer, Result, Type,
};

use crate::support::{assert_prints, assert_refused, named, number, signless};

#[test]
fn an_integer_is_its_type_and_its_bits() -> Result<()> {
    let cx = &IrContext::new();
    assert_eq!(
        cx.integer_attr(cx.i8_type(), 255)?,
        cx.integer_attr(cx.i8_type(), -1)?
    );
    assert_ne!(
        cx.integer_attr(cx.i8_type(), 1)?,
        cx.integer_attr(cx.i16_type(), 1)?
    );
    assert_eq!(cx.integer_attr(cx.i1_type(), 1)?, cx.bool_attr(true));
    assert_eq!(cx.integer_attr(cx.i1_type(), 0)?, cx.bool_attr(false));
    assert_prints!(cx,
        cx.integer_attr(cx.integer_type(1, Unsigned)?, 1)? => "1 : ui1",
        cx.integer_attr(cx.i64_type(), u64::MAX.into())? => "-1 : i64",
        cx.integer_attr(cx.integer_type(64, Unsigned)?, u64::MAX.into())? => "18446744073709551615 : ui64",
        cx.parse_integer_attr(signless(cx, 200), &format!("0x{}", "F".repeat(50)))? => "-1 : i200",
        cx.parse_integer_attr(cx.index_type(), "-0x10")? => "-16 : index",
    );
    assert_refused(cx, "out of range", || {
        cx.integer_attr(cx.index_type(), 1 << 63)
    });
    assert_refused(cx, "cannot have the type `f32`", || {
        cx.integer_attr(cx.f32_type(), 1)
    });
    assert_refused(cx, "digits", || {
        cx.parse_integer_attr(cx.i8_type(), &"9".repeat(1 << 20))
    });
    for text in ["", "-", "0x", "+1", "1_0", "--1", "0x-1", "1.0"] {
        assert_refused(cx, "not an integer", || {
            cx.parse_integer_attr(cx.i8_type(), text)
        });
    }
    Ok(())
}

#[test]
fn every_constructor_accepts_exactly_the_range_of_the_type() -> Result<()> {
    let cx = &IrContext::new();
    for width in [1, 2, 8, 63, 64, 65, 127, 128, 129, 1000] {
        let half: BigInt = BigInt::from(1) << (width - 1);
        for (signedness, low, end) in [
            (Signless, -&half, &half * 2),
            (Signed, -&half, half.clone()),
            (Unsigned, 0.into(), &half * 2),
        ] {
            let ty = cx.integer_type(width, signedness)?;
            for value in [
                &low - 1,
                low.clone(),
                &half - 1,
                half.clone(),
                &end - 1,
                end.clone(),
            ] {
                let attr = cx.big_integer_attr(ty, &value).ok();
                assert_eq!(
                    attr.is_some(),
                    low <= value && value < end,
                    "{value} in {width} bits"
                );
                assert_eq!(cx.parse_integer_attr(ty, &value.to_string()).ok(), attr);
                if let Ok(small) = i128::try_from(&value) {
                    assert_eq!(cx.integer_attr(ty, small).ok(), attr);
                }
            }
        }
    }
    assert_prints!(cx, cx.integer_attr(signless(cx, 0), 0)? => "0 : i0");
    assert_refused(cx, "out of range", || cx.integer_attr(signless(cx, 0), -1));
    Ok(())
}

#[test]
fn a_float_is_rounded_and_then_compared_by_bits() -> Result<()> {
    let cx = &IrContext::new();
    let single = |value| cx.float_attr(cx.f32_type(), value);
    let bits = |bits| cx.float_attr_from_bits(cx.f32_type(), bits);
    assert_eq!(single(0.1)?, single(0.1f32.into())?);
    assert_ne!(single(0.0)?, single(-0.0)?);
    assert_eq!(single(f64::NAN)?, bits(0x7FC0_0000)?);
    assert_ne!(bits(0x7FC0_0000)?, bits(0x7FC0_0001)?);
    assert_refused(cx, "too many bits", || bits(1 << 32));
    assert_refused(cx, "cannot have the type", || {
        cx.float_attr(cx.i32_type(), 1.0)
    });

    let float = |format, value| cx.float_attr(cx.float_type(format), value);
    let tie = float(FloatType::F16, 2049.0)?
        .cast::<FloatAttr>(cx)
        .unwrap();
    assert_eq!(tie.to_f64(cx), 2048.0);
    assert_prints!(cx,
        single(-0.0)? => "-0.000000e+00 : f32",
        single(1.0 / 3.0)? => "0.333333343 : f32",
        single(16_777_216.0)? => "0x4B800000 : f32",
        single(f64::INFINITY)? => "0x7F800000 : f32",
        float(FloatType::F64, 0.1)? => "1.000000e-01 : f64",
        float(FloatType::TF32, 0.1)? => "9.997550e-02 : tf32",
        float(FloatType::F80, 1e10)? => "1.000000e+10 : f80",
        cx.float_attr_from_bits(cx.float_type(FloatType::F80), 16)? => "0x10 : f80",
        float(FloatType::F8E4M3FN, 1e30)? => "0x7F : f8E4M3FN",
    );
    Ok(())
}

#[test]
fn every_number_of_a_small_float_rounds_to_itself() -> Result<()> {
    let cx = &IrContext::new();
    for &format in FloatType::ALL.iter().filter(|format| format.width() <= 8) {
        let ty = cx.float_type(format);
        for bits in 0..1 << format.width() {
            let attr = cx.float_attr_from_bits(ty, bits)?;
            let value = attr.cast::<FloatAttr>(cx).unwrap().to_f64(cx);
            assert!(
                value.is_nan() || cx.float_attr(ty, value)? == attr,
                "{format:?} {bits}"
            );
        }
    }
    Ok(())
}

#[test]
fn small_floats_round_ties_and_overflows_by_their_format() -> Result<()> {
    use FloatType::*;
    let cx = &IrContext::new();
    let [finite, unsigned] = [F4E2M1FN, F8E8M0FNU].map(|format| cx.float_type(format));
    let float = |format, value| cx.float_attr(cx.float_type(format), value);
    assert_prints!(cx,
        float(F4E2M1FN, 0.75)? => "1.000000e+00 : f4E2M1FN",
        float(F4E2M1FN, -0.25)? => "-0.000000e+00 : f4E2M1FN",
        float(F6E2M3FN, -1e9)? => "-7.500000e+00 : f6E2M3FN",
        float(F6E3M2FN, 1e9)? => "2.800000e+01 : f6E3M2FN",
        float(F8E3M4, -1e9)? => "0xF0 : f8E3M4",
        float(F8E4M3, 1e9)? => "0x78 : f8E4M3",
        float(F8E4M3FNUZ, 247.0)? => "2.400000e+02 : f8E4M3FNUZ",
        float(F8E4M3FNUZ, 248.0)? => "0x80 : f8E4M3FNUZ",
        float(F8E4M3B11FNUZ, 30.5)? => "3.000000e+01 : f8E4M3B11FNUZ",
        float(F8E5M2FNUZ, -1e-50)? => "0.000000e+00 : f8E5M2FNUZ",
        float(F8E8M0FNU, 0.0)? => "5.877470e-39 : f8E8M0FNU",
        float(F8E8M0FNU, 3.0)? => "4.000000e+00 : f8E8M0FNU",
        float(F8E8M0FNU, 2.6e38)? => "0xFF : f8E8M0FNU",
    );
    assert_refused(cx, "cannot hold NaN", || cx.float_attr(finite, f64::NAN));
    assert_refused(cx, "cannot hold -2.0", || cx.float_attr(unsigned, -2.0));
    Ok(())
}

#[test]
fn a_string_is_its_bytes_and_its_type() -> Result<()> {
    let cx = &IrContext::new();
    assert_eq!(
        cx.typed_string_attr("a", cx.none_type()),
        cx.string_attr("a")
    );
    assert_eq!(cx.string_attr([0xFF]).as_str(cx), None);
    let [outer, inner] = ["a b", "c"].map(|name| cx.string_attr(name));
    assert_prints!(cx,
        cx.typed_string_attr("a", cx.i32_type()) => "\"a\" : i32",
        cx.string_attr("\"\\\né") => r#""\22\\\0A\C3\A9""#,
        cx.symbol_ref_attr(outer, &[inner])? => "@\"a b\"::@c",
        cx.opaque_attr("t", "\"a\"", Some(cx.i32_type()))? => "#t<\"a\"> : i32",
    );
    for length in 0..70 {
        let text = "x".repeat(length);
        assert_eq!(cx.string_attr(&text).as_str(cx), Some(&*text));
    }
    assert_refused(cx, "must be a string", || {
        cx.symbol_ref_attr(outer, &[cx.unit_attr()])
    });
    Ok(())
}

#[test]
fn an_array_leaves_out_default_types() -> Result<()> {
    let cx = &IrContext::new();
    let double = |value| cx.float_attr(cx.f64_type(), value);
    let small = cx.integer_attr(cx.i8_type(), 1)?;
    let elements = [
        number(cx, 1),
        small,
        double(1.0)?,
        double(f64::INFINITY)?,
        cx.unit_attr(),
    ];
    assert_prints!(cx,
        cx.array_attr(&elements) => "[1, 1 : i8, 1.000000e+00, 0x7FF0000000000000 : f64, unit]");
    Ok(())
}

#[test]
fn a_dictionary_is_sorted_bytewise() -> Result<()> {
    let cx = &IrContext::new();
    let entries = ["b", "é", "a b", "B", "a"].map(|name| named(cx, name, cx.unit_attr()));
    let dictionary = cx.dictionary_attr(&entries)?;
    assert_prints!(cx, dictionary => r#"{B, a, "a b", b, "\C3\A9"}"#);

    let view = dictionary.cast::<DictionaryAttr>(cx).unwrap();
    assert_eq!(
        (view.find(cx, "a b"), view.find(cx, "c")),
        (Some(cx.unit_attr()), None)
    );
    assert_eq!(
        (view.get(entries[1].name), view.get(dictionary)),
        (Some(cx.unit_attr()), None)
    );
    assert_eq!(cx.dictionary_attr(&[])?, cx.empty_dictionary_attr());
    Ok(())
}

#[test]
fn a_dictionary_refuses_bad_names() -> Result<()> {
    let cx = &IrContext::new();
    let [a, b, empty] = ["a", "b", ""].map(|name| named(cx, name, cx.unit_attr()));
    let (other_a, mut nameless) = (named(cx, "a", cx.bool_attr(true)), a);
    nameless.name = cx.unit_attr();
    cx.dictionary_attr(&[a, b])?;
    assert_refused(cx, "`\"a\"` twice", || cx.dictionary_attr(&[a, a]));
    assert_refused(cx, "`\"a\"` twice", || cx.dictionary_attr(&[a, b, other_a]));
    assert_refused(cx, "empty", || cx.dictionary_attr(&[empty]));
    assert_refused(cx, "must be a string", || cx.dictionary_attr(&[nameless]));
    Ok(())
}

fn pack(cx: &IrContext, numbers: impl IntoIterator<Item = Result<Attribute>>) -> Vec<u8> {
    let mut data = Vec::new();
    for number in numbers {
        cx.pack_element(number.unwrap(), &mut data).unwrap();
    }
    data
}

fn pack_integers(cx: &IrContext, ty: Type, values: &[i128]) -> Vec<u8> {
    pack(cx, values.iter().map(|&value| cx.integer_attr(ty, value)))
}

#[test]
fn a_dense_array_never_collapses() -> Result<()> {
    let cx = &IrContext::new();
    let array = |ty, values| cx.dense_array_attr(ty, &pack_integers(cx, ty, values));
    assert_prints!(cx,
        cx.dense_i32_array_attr(&[3, 3]) => "array<i32: 3, 3>",
        cx.dense_i64_array_attr(&[]) => "array<i64>",
        array(cx.i1_type(), &[1, 0])? => "array<i1: true, false>",
        array(cx.integer_type(64, Unsigned)?, &[1 << 63])? => "array<ui64: 9223372036854775808>",
        array(signless(cx, 136), &[-2, -1 << 100])? => "array<i136: -2, -1267650600228229401496703205376>",
    );
    let view = cx
        .dense_i32_array_attr(&[-7, 8])
        .cast::<DenseArrayAttr>(cx)
        .unwrap();
    assert!(view.integers(cx).eq([Some(-7), Some(8)]));

    let nibble = signless(cx, 4);
    assert_refused(cx, "whole bytes", || cx.dense_array_attr(nibble, &[1]));
    assert_refused(cx, "whole bytes", || {
        cx.dense_array_attr(cx.index_type(), &[])
    });
    assert_refused(cx, "no whole number", || {
        cx.dense_array_attr(cx.i32_type(), &[1])
    });
    assert_refused(cx, "beyond the width", || {
        cx.dense_array_attr(cx.i1_type(), &[2])
    });
    Ok(())
}

#[test]
fn dense_elements_collapse_when_their_bits_are_equal() -> Result<()> {
    let cx = &IrContext::new();
    let tensor = |shape: &[i64], element| cx.tensor_type(Some(shape), element, None);
    let integers = |shape: &[i64], ty, values: &[i128]| {
        cx.dense_elements_attr(tensor(shape, ty)?, &pack_integers(cx, ty, values))
    };
    let (i3, pair) = (signless(cx, 3), tensor(&[2], cx.f32_type())?);
    let zeros = pack(
        cx,
        [0.0, -0.0].map(|zero| cx.float_attr(cx.f32_type(), zero)),
    );
    let thirds: Vec<_> = (0..101).map(|i| i128::from(i % 3 == 0)).collect();
    let complex = tensor(&[2], cx.complex_type(cx.i8_type())?)?;

    assert_eq!(integers(&[2], i3, &[3, 3])?, integers(&[2], i3, &[3])?);
    assert_prints!(cx,
        integers(&[2], i3, &[3, 3])? => "dense<3> : tensor<2xi3>",
        integers(&[0], i3, &[])? => "dense<> : tensor<0xi3>",
        integers(&[2, 1, 2], i3, &[1, 2, 3, 4])? => "dense<[[[1, 2]], [[3, -4]]]> : tensor<2x1x2xi3>",
        integers(&[101], cx.i1_type(), &thirds)? => "dense<\"0x49922449922449922449922409\"> : tensor<101xi1>",
        cx.dense_elements_attr(pair, &zeros)? => "dense<[0.000000e+00, -0.000000e+00]> : tensor<2xf32>",
        cx.dense_elements_attr(complex, &[1, 2, 1, 2])? => "dense<(1,2)> : tensor<2xcomplex<i8>>",
    );
    let dynamic = tensor(&[DYNAMIC], cx.i8_type())?;
    assert_refused(cx, "static shape", || cx.dense_elements_attr(dynamic, &[1]));
    assert_refused(cx, "2 elements, not 3", || {
        cx.dense_elements_attr(pair, &[0; 12])
    });
    Ok(())
}

#[test]
fn distinct_attributes_are_numbered_as_they_are_printed() {
    let cx = &IrContext::new();
    let [first, second] = [(); 2].map(|()| cx.distinct_attr(cx.unit_attr()));
    assert_ne!(first, second);
    assert_prints!(cx,
        cx.array_attr(&[second, cx.distinct_attr(first), second])
            => "[distinct[0]<>, distinct[1]<distinct[2]<>>, distinct[0]<>]");
}

#[test]
fn a_file_location_counts_its_coordinates() -> Result<()> {
    let cx = &IrContext::new();
    let file = cx.string_attr("a");
    let at = |coordinates: &[u32]| cx.file_loc(file, coordinates);
    assert_ne!(at(&[1])?, at(&[1, 0])?);
    assert_prints!(cx,
        at(&[1])? => r#"loc("a":1:0)"#,
        at(&[1, 2, 5])? => r#"loc("a":1:2 to :5)"#,
        at(&[1, 2, 3, 4])? => r#"loc("a":1:2 to 3:4)"#,
        cx.call_site_loc(cx.name_loc(file, at(&[1, 2])?)?, cx.name_loc(file, cx.unknown_loc())?)?
            => r#"loc(callsite("a"("a":1:2) at "a"))"#,
    );
    assert_refused(cx, "at most 4", || at(&[1; 5]));
    assert_refused(cx, "not a location", || cx.name_loc(file, file));
    assert_refused(cx, "not a location", || cx.fused_loc(&[file], None));
    Ok(())
}

#[test]
fn fusing_splices_drops_and_deduplicates() -> Result<()> {
    let cx = &IrContext::new();
    let lines: Vec<_> = (0..20)
        .map(|line| cx.file_loc(cx.string_attr("f"), &[line]).unwrap())
        .collect();
    let (a, b, unknown, tag) = (
        lines[0],
        lines[1],
        cx.unknown_loc(),
        Some(cx.bool_attr(true)),
    );
    let fuse = |locations: &[Attribute], metadata| cx.fused_loc(locations, metadata).unwrap();

    assert_eq!(fuse(&[unknown], None), unknown);
    assert_eq!(fuse(&[a, unknown, a], None), a);
    assert_eq!(fuse(&[b, fuse(&[a, b], None)], None), fuse(&[b, a], None));
    assert_eq!(fuse(&[fuse(&[a], tag), b], tag), fuse(&[a, b], tag));
    assert_eq!(fuse(&lines.repeat(2), None), fuse(&lines, None));
    assert_prints!(cx,
        fuse(&[], tag) => "loc(fused<true>[unknown])",
        fuse(&[fuse(&[], tag), a], tag) => r#"loc(fused<true>[unknown, "f":0:0])"#,
        fuse(&[fuse(&[a], tag), b], None) => r#"loc(fused[fused<true>["f":0:0], "f":1:0])"#,
    );
    Ok(())
}

#[test]
fn aliases_replace_all_but_their_own_definitions() -> Result<()> {
    struct Only(Attribute);

    impl Aliases for Only {
        fn attr_alias(&self, attr: Attribute) -> Option<&str> {
            (attr == self.0).then_some("#it")
        }

        fn distinct_number(&self, _: Attribute) -> Option<usize> {
            Some(7)
        }
    }

    let cx = &IrContext::new();
    let map = cx.affine_map_attr(1, 1, &[cx.affine_symbol(0).expr()])?;
    let memref = cx.memref_type(Some(&[1]), cx.i8_type(), Some(map), None)?;
    let mut text = String::new();
    Printer::new(cx, &mut text)
        .with_aliases(&Only(map))
        .attr_definition(map)
        .text(" ")
        .attr(cx.distinct_attr(cx.type_attr(memref)));
    assert_eq!(
        text,
        "affine_map<(d0)[s0] -> (s0)> distinct[7]<memref<1xi8, #it>>"
    );

    let mut children = Vec::new();
    Part::from(memref).for_each_child(cx, |child| children.push(child));
    assert_eq!(children, [cx.i8_type().into(), map.into()]);
    Ok(())
}
