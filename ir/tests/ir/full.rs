//! Calls that return a `Result`, in a context that reaches its memory limit.

use std::sync::Arc;

use uniquer_ir::{Dialect, DialectBuilder, ErrorKind, IrContext, Result, Type};

use crate::support::{define, error_kind, lowering, signless};

#[test]
fn a_conversion_fails_with_an_error() {
    let wrappers: [fn(&IrContext, &[Type]) -> Type; 4] = [
        |cx, types| cx.tuple_type(types),
        |cx, types| cx.function_type(types, &[]),
        |cx, types| cx.literal_struct(types, false),
        |cx, types| define(cx, &types[1].index().to_string(), types),
    ];
    for wrap in wrappers {
        let mut cx = IrContext::new();
        let source = |width| wrap(&cx, &[cx.index_type(), signless(&cx, width)]);
        // The 14,000 types so far and their 7,000 conversions lie on both sides of a page's end.
        let sources: Vec<_> = (1..7000).map(source).collect();
        cx.set_memory_limit(Some(cx.memory_usage()));

        let mut converter = lowering(&cx);
        // A callback that tolerates a failed part must not hide that the context is full.
        converter.add_value_conversion(|call, ty, _: &()| {
            Ok(Some(call.convert(ty).unwrap_or_default()))
        });
        let failed = sources.iter().find(|&&ty| converter.convert(ty).is_err());
        let failed = *failed.unwrap();
        assert_eq!(error_kind(converter.convert(failed)), ErrorKind::Capacity);
        let tolerated = converter.convert_value(failed, &());
        assert_eq!(error_kind(tolerated), ErrorKind::Capacity);
    }
}

#[test]
fn a_load_fails_with_an_error_and_succeeds_once_there_is_room() -> Result<()> {
    const OPERATIONS: u32 = 3000;
    struct Large;

    impl Dialect for Large {
        const NAMESPACE: &'static str = "large";

        fn load(builder: &mut DialectBuilder<'_>) -> Result<Self> {
            for k in 0..OPERATIONS {
                let interfaces = builder.register_operation(&format!("large.op{k}"))?;
                interfaces.attach(Arc::new(k));
            }
            Ok(Self)
        }
    }

    let name = |cx: &IrContext, k| cx.operation_name(&format!("large.op{k}"));
    // Room runs out among the names, or else among their registrations.
    for known_names in [1, OPERATIONS] {
        let mut cx = IrContext::new();
        let names: Vec<_> = (0..known_names).map(|k| name(&cx, k)).collect();
        cx.set_memory_limit(Some(cx.memory_usage() + 20_000));
        for _ in 0..2 {
            assert_eq!(error_kind(cx.load_dialect::<Large>()), ErrorKind::Capacity);
            assert_eq!(cx.loaded_dialect("large"), None);
            assert!(!names.iter().any(|name| name.is_registered(&cx)));
        }
        cx.set_memory_limit(None);
        cx.load_dialect::<Large>()?;
        assert!((0..OPERATIONS).all(|k| name(&cx, k).interface(&cx) == Some(&k)));
    }
    Ok(())
}
