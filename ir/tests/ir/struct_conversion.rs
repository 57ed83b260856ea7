//! The conversion of literal, recursive and mutually recursive structs.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use uniquer_ir::{IdentifiedStruct, IrContext, Result, Type};

use crate::custom::Array;
use crate::support::{assert_prints, define, lowering};

fn body_of<'c>(cx: &'c IrContext, name: &str) -> Option<&'c [Type]> {
    let identified = cx.identified_struct(name).cast::<IdentifiedStruct>(cx);
    Some(identified?.body()?.elements)
}

#[test]
fn compatible_structs_are_unchanged() -> Result<()> {
    let cx = &IrContext::new();
    let b = define(
        cx,
        "b",
        &[cx.identified_struct("a"), cx.opaque_struct("o")?],
    );
    let a = define(cx, "a", &[b, cx.literal_struct(&[cx.i8_type()], true)]);
    let outer = define(cx, "outer", &[a, cx.index_type()]);

    let converter = lowering(cx);
    converter.convert_one(outer)?;
    assert_eq!(
        body_of(cx, "_Converted.outer"),
        Some(&[a, cx.i64_type()][..])
    );
    assert!(converter.is_legal(a) && converter.is_legal(b));
    Ok(())
}

#[test]
fn packedness_is_kept() -> Result<()> {
    let cx = &IrContext::new();
    let ty = cx.fresh_struct("s", &[cx.literal_struct(&[cx.index_type()], true)], true)?;
    assert_prints!(cx,
        lowering(cx).convert_one(ty)? => r#"!llvm.struct<"_Converted.s", packed (struct<packed (i64)>)>"#);
    Ok(())
}

#[test]
fn a_whole_cycle_is_converted_from_either_end() -> Result<()> {
    for start in ["a", "b"] {
        let cx = &IrContext::new();
        let b = define(cx, "b", &[cx.identified_struct("a")]);
        define(cx, "a", &[b, cx.index_type()]);
        let [new_a, new_b] =
            ["_Converted.a", "_Converted.b"].map(|name| cx.identified_struct(name));

        let converter = lowering(cx);
        converter.convert_one(cx.identified_struct(start))?;
        assert_eq!(
            body_of(cx, "_Converted.a"),
            Some(&[new_b, cx.i64_type()][..])
        );
        assert_eq!(body_of(cx, "_Converted.b"), Some(&[new_a][..]));
        assert_eq!(converter.convert_one(b)?, new_b);
        assert!(converter.is_legal(new_a));
    }
    Ok(())
}

#[test]
fn an_existing_target_is_reused_only_if_its_body_matches() -> Result<()> {
    let cx = &IrContext::new();
    let [same, different, opaque] =
        ["same", "different", "opaque"].map(|name| define(cx, name, &[cx.index_type()]));
    let target = define(cx, "_Converted.same", &[cx.i64_type()]);
    cx.opaque_struct("_Converted.opaque")?;
    for taken in [
        "_Converted.different",
        "_Converted_different",
        "_Converted_1different",
    ] {
        define(cx, taken, &[cx.i8_type()]);
    }

    let converter = lowering(cx);
    assert_eq!(converter.convert_one(same)?, target);
    for ty in [different, opaque] {
        assert!(
            converter
                .convert(ty)
                .unwrap_err()
                .to_string()
                .contains("different body")
        );
    }
    Ok(())
}

#[test]
fn a_failed_recursive_conversion_fails_again() {
    let cx = &IrContext::new();
    let wrapper = cx.tuple_type(&[cx.identified_struct("a")]);
    let b = define(cx, "b", &[wrapper, cx.index_type()]);
    let a = define(cx, "a", &[b, cx.none_type()]);

    let converter = lowering(cx);
    for ty in [a, a, wrapper, b, a] {
        assert_eq!(
            converter.convert(ty).unwrap_err().to_string(),
            "no conversion applies to `none`"
        );
    }
    assert_eq!(
        (body_of(cx, "_Converted.a"), body_of(cx, "_Converted.b")),
        (None, None)
    );
}

#[test]
fn a_struct_is_converted_once_it_has_a_body() -> Result<()> {
    let cx = &IrContext::new();
    let late = cx.identified_struct("late");
    let outer = define(cx, "outer", &[late]);
    let converter = lowering(cx);
    assert!(converter.is_legal(outer));

    define(cx, "late", &[cx.index_type()]);
    assert_eq!(
        converter.convert_one(outer)?,
        cx.identified_struct("_Converted.outer")
    );
    Ok(())
}

#[test]
fn a_callback_may_tolerate_a_failed_struct() -> Result<()> {
    let cx = &IrContext::new();
    let array = |element| cx.dialect_type(&Array(1, element));
    let bad = array(define(cx, "bad", &[cx.none_type()]))?;
    let kept = define(cx, "kept", &[bad]);
    let list = define(
        cx,
        "list",
        &[kept, array(cx.identified_struct("list"))?, cx.index_type()],
    );

    let mut converter = lowering(cx);
    converter.add_conversion(|call, ty| {
        let Some(&Array(_, element)) = ty.cast(cx) else {
            return Ok(None);
        };
        Ok(Some(vec![
            call.convert_one(element).and_then(array).unwrap_or(ty),
        ]))
    });
    let converted = converter.convert_one(list)?;
    assert_eq!(
        body_of(cx, "_Converted.list"),
        Some(&[kept, array(converted)?, cx.i64_type()][..])
    );
    Ok(())
}

#[test]
fn a_callback_may_check_what_a_struct_became() -> Result<()> {
    let cx = &IrContext::new();
    let array = |element| cx.dialect_type(&Array(1, element));
    let list = define(
        cx,
        "list",
        &[array(cx.identified_struct("list"))?, cx.index_type()],
    );

    let mut converter = lowering(cx);
    converter.add_conversion(|call, ty| {
        let Some(&Array(_, element)) = ty.cast(cx) else {
            return Ok(None);
        };
        let once = call.convert_one(element)?;
        Ok(Some(vec![array(call.convert_one(once)?)?]))
    });
    let converted = converter.convert_one(list)?;
    assert_eq!(
        body_of(cx, "_Converted.list"),
        Some(&[array(converted)?, cx.i64_type()][..])
    );
    Ok(())
}

#[test]
fn converting_each_of_a_chain_that_reaches_structs_without_bodies_is_linear() -> Result<()> {
    const LENGTH: usize = 200;
    for is_reversed in [false, true] {
        let cx = &IrContext::new();
        let mut chain = vec![cx.identified_struct("end")];
        for k in 0..LENGTH {
            let undefined = cx.identified_struct(&format!("u{k}"));
            let elements = [chain[k], undefined, cx.index_type()];
            chain.push(define(cx, &format!("s{k}"), &elements));
        }
        if is_reversed {
            chain.reverse();
        }

        let asked = AtomicUsize::new(0);
        let mut converter = lowering(cx);
        converter.add_conversion(|_, _| {
            asked.fetch_add(1, Relaxed);
            Ok(None)
        });
        for &ty in &chain {
            converter.convert_one(ty)?;
        }
        assert!(asked.load(Relaxed) < 8 * LENGTH, "{asked:?} callbacks");
    }
    Ok(())
}

#[test]
fn an_answer_built_on_a_cached_one_follows_each_body_that_comes_late() -> Result<()> {
    let cx = &IrContext::new();
    let [first, second] = ["first", "second"].map(|name| cx.identified_struct(name));
    let inner = cx.tuple_type(&[define(cx, "inner", &[first])]);
    let outer = cx.tuple_type(&[inner]);
    let converter = lowering(cx);
    assert!(converter.is_legal(inner) && converter.is_legal(outer));

    define(cx, "first", &[second]);
    assert!(converter.is_legal(inner) && converter.is_legal(outer));
    define(cx, "second", &[cx.index_type()]);
    let expected = cx.tuple_type(&[cx.tuple_type(&[cx.identified_struct("_Converted.inner")])]);
    for _ in 0..2 {
        assert_eq!(converter.convert_one(outer)?, expected);
    }
    Ok(())
}
