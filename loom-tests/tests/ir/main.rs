//! Models of the races in `uniquer-ir`.

#![cfg(crossbeam_loom)]

mod loading;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use uniquer_ir::{
    Dialect, DialectBuilder, DialectRegistry, Extension, IdentifiedStruct, IrContext, Result, Type,
    TypeConverter,
};
use uniquer_loom_tests::{large_model, model, race, sometimes};

struct Toy;

impl Dialect for Toy {
    const NAMESPACE: &'static str = "t";

    fn load(builder: &mut DialectBuilder<'_>) -> Result<Self> {
        builder.register_operation("t.op")?;
        Ok(Self)
    }
}

/// Races `look` against the load of `Toy`, and returns what it saw.
fn against_the_load<R>(cx: &IrContext, look: impl FnOnce() -> R) -> R {
    race(|| cx.load_dialect::<Toy>().unwrap(), look).1
}

#[test]
fn a_name_interned_during_its_dialects_load_keeps_its_handle() {
    model(1, || {
        let cx = &IrContext::new();
        uniquer_loom_tests::in_every_seat(|| cx.warm_up::<str>("t.op"));
        let name = against_the_load(cx, || cx.operation_name("t.op"));
        assert_eq!(cx.operation_name("t.op"), name);
        assert!(name.is_registered(cx), "a name missed its registration");
        assert!(name.dialect(cx).is_some());
    });
}

#[test]
fn a_registered_name_has_its_dialect() {
    large_model(2, || {
        let cx = &IrContext::new();
        let name = cx.operation_name("t.op");
        let seen = against_the_load(cx, || name.is_registered(cx).then(|| name.dialect(cx)));
        assert_ne!(seen, Some(None), "a registered name has no dialect");
        sometimes("the load comes first", seen.is_some());
        sometimes("the load comes second", seen.is_none());
    });
}

#[test]
fn a_dialect_shows_only_with_its_names_registered() {
    model(2, || {
        let cx = &IrContext::new();
        let name = cx.operation_name("t.op");
        let seen = against_the_load(cx, || name.dialect(cx).map(|_| name.is_registered(cx)));
        assert_ne!(seen, Some(false), "a dialect shows before its names");
        sometimes("the load comes first", seen.is_some());
        sometimes("the load comes second", seen.is_none());
    });
}

/// Whichever comes first, the extension runs once, and has run when both calls have returned.
#[test]
fn an_interface_is_added_while_its_dialect_loads() {
    model(2, || {
        let cx = &IrContext::new();
        // Not loom's: the count must add no ordering of its own.
        let runs = Arc::new(AtomicU32::new(0));
        let interface = Arc::clone(&runs);
        let mut registry = DialectRegistry::new();
        registry.add_extension(Extension::new(&["t"], move |_, dialects| {
            interface.fetch_add(1, Relaxed);
            dialects[0].attach_interface(Arc::clone(&interface))
        }));

        let (toy, ()) = race(
            || {
                let toy = cx.load_dialect::<Toy>().unwrap();
                let has_interface = toy.interface::<AtomicU32>().is_some();
                sometimes("the interface is delayed", has_interface);
                sometimes("the interface comes after the load", !has_interface);
                toy
            },
            || {
                cx.append_registry(&registry).unwrap();
                if let Some(toy) = cx.loaded_dialect("t") {
                    assert!(
                        toy.interface::<AtomicU32>().is_some(),
                        "an added interface is missing"
                    );
                }
            },
        );
        assert!(
            toy.interface::<AtomicU32>().is_some(),
            "an added interface is missing"
        );
        assert_eq!(runs.load(Relaxed), 1, "an extension ran twice");
    });
}

/// Each thread sets the body, and succeeds exactly if that body is the one kept.
fn set_bodies(second: fn(&IrContext) -> Type) {
    model(3, move || {
        let cx = &IrContext::new();
        let ty = cx.identified_struct("s");
        let set = |element| {
            let has_succeeded = cx.set_struct_body(ty, &[element], false).is_ok();
            let body = ty.cast::<IdentifiedStruct>(cx).unwrap().body().unwrap();
            assert_eq!(
                has_succeeded,
                body.elements == [element],
                "the wrong setter succeeded"
            );
            (body, has_succeeded)
        };
        let (a, b) = race(|| set(cx.i8_type()), || set(second(cx)));
        assert_eq!(a.0, b.0);
        sometimes("the first thread succeeds", a.1);
        sometimes("the second thread succeeds", b.1);
    });
}

#[test]
fn two_threads_set_different_struct_bodies() {
    set_bodies(IrContext::i16_type);
}

#[test]
fn two_threads_set_equal_struct_bodies() {
    set_bodies(IrContext::i8_type);
}

/// Whatever the racing call answered, an answer that rests on there being no body must not last.
#[test]
fn a_struct_is_converted_while_it_gets_its_body() {
    large_model(2, || {
        let cx = &IrContext::new();
        let (ty, renamed) = (
            cx.identified_struct("s"),
            cx.identified_struct("_Converted.s"),
        );
        let mut converter = TypeConverter::new(cx);
        converter.add_struct_conversion();
        converter.add_conversion(|_, ty| Ok((ty == cx.index_type()).then(|| vec![cx.i64_type()])));

        let (during, ()) = race(
            || converter.convert_one(ty).ok(),
            || cx.set_struct_body(ty, &[cx.index_type()], false).unwrap(),
        );
        assert_eq!(
            converter.convert_one(ty).ok(),
            Some(renamed),
            "a provisional answer outlasted the body"
        );
        sometimes("the body comes first", during == Some(renamed));
        sometimes("the body comes second", during != Some(renamed));
    });
}
