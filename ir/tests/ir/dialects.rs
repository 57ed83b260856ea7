//! The registry, loading, extensions and operation names.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use uniquer_ir::{
    Dialect, DialectBuilder, DialectRegistry, Error, ErrorKind, Extension, IrContext,
    LoadedDialect, Result, Threading,
};

use crate::support::{assert_refused, dialects, error_kind, every_context, race};

dialects! {
    Test = "test";
    Test2 = "test2" needs Test;
    Impostor = "test";
    Ping = "ping" needs Pong;
    Pong = "pong" needs Ping;
    Misnamed = "2fast";
}

trait Cost: Send + Sync {
    fn cost(&self) -> u32;
}

impl Cost for u32 {
    fn cost(&self) -> u32 {
        *self
    }
}

fn cost_of(cx: &IrContext, namespace: &str) -> Option<u32> {
    cx.loaded_dialect(namespace)?
        .interface::<dyn Cost>()
        .map(Cost::cost)
}

fn loaded(cx: &IrContext) -> Vec<&'static str> {
    cx.loaded_dialects()
        .iter()
        .map(|dialect| dialect.namespace())
        .collect()
}

fn registry_of<A: Dialect, B: Dialect>() -> DialectRegistry {
    let mut registry = DialectRegistry::new();
    registry.insert::<A>().unwrap();
    registry.insert::<B>().unwrap();
    registry
}

#[test]
fn an_interface_waits_for_its_dialect_or_attaches_at_once() -> Result<()> {
    let mut registry = registry_of::<Test, Test2>();
    registry.add_interface::<Test, dyn Cost>(Arc::new(1));
    let mut later = DialectRegistry::new();
    later.add_interface::<Test2, dyn Cost>(Arc::new(2));
    later.add_interface::<Test, dyn Cost>(Arc::new(3));

    // The same two registries serve every context.
    for cx in every_context().filter(|cx| !cx.is_scope()) {
        cx.append_registry(&registry)?;
        cx.load_dialect::<Test>()?;
        cx.load_dialect::<Test2>()?;
        assert_eq!(
            (cost_of(&cx, "test"), cost_of(&cx, "test2")),
            (Some(1), None)
        );
        cx.append_registry(&later)?;
        assert_eq!(
            (cost_of(&cx, "test"), cost_of(&cx, "test2")),
            (Some(1), Some(2))
        );
    }
    Ok(())
}

#[test]
fn dialects_load_on_request_with_their_dependencies() -> Result<()> {
    let cx = &IrContext::with_registry(&registry_of::<Test2, Ping>(), Threading::Enabled)?;
    cx.operation_name("test2.op");
    cx.string_attr("test2.attr");
    assert_eq!(loaded(cx), ["builtin"]);
    assert_eq!(cx.load_dialect_by_name("unknown")?, None);

    assert!(
        cx.load_dialect_by_name("test2")?
            .unwrap()
            .downcast::<Test2>()
            .is_some()
    );
    assert_eq!(loaded(cx), ["builtin", "test", "test2"]);
    cx.load_dialect::<Pong>()?;
    assert_eq!(loaded(cx), ["builtin", "ping", "pong", "test", "test2"]);
    Ok(())
}

#[test]
fn names_and_strings_gain_their_dialect_when_it_loads() -> Result<()> {
    let cx = &IrContext::new();
    let texts = [
        "test.op",
        "test.other.x",
        "test2.x",
        "test.",
        ".test",
        "test",
        "",
    ];
    let (names, strings) = (
        texts.map(|text| cx.operation_name(text)),
        texts.map(|text| cx.string_attr(text)),
    );
    assert!(
        names
            .iter()
            .all(|name| name.dialect(cx).is_none() && !name.is_registered(cx))
    );

    let test = cx.load_dialect::<Test>()?;
    for (i, text) in texts.into_iter().enumerate() {
        assert_eq!(cx.operation_name(text), names[i]);
        assert_eq!(names[i].is_registered(cx), i == 0);
        assert_eq!(names[i].dialect(cx), (i < 2).then_some(test));
        assert_eq!(strings[i].referenced_dialect(cx), (i < 2).then_some(test));
    }
    Ok(())
}

#[test]
fn an_operation_keeps_its_first_interface_of_each_type() -> Result<()> {
    let cx = &IrContext::new();
    let (module, unknown) = (
        cx.operation_name("builtin.module"),
        cx.operation_name("x.y"),
    );
    module.attach_interface(cx, Arc::new(1u8))?;
    module.attach_interface::<str>(cx, "text".into())?;
    module.attach_interface(cx, Arc::new(2u8))?;
    assert_eq!(
        (module.interface(cx), module.interface(cx)),
        (Some(&1u8), Some("text"))
    );
    assert_eq!(module.interface::<u16>(cx), None);
    assert_refused(cx, "not registered", || {
        unknown.attach_interface(cx, Arc::new(1))
    });
    Ok(())
}

#[test]
fn a_namespace_belongs_to_one_dialect() -> Result<()> {
    let mut registry = registry_of::<Test, Test>();
    let cx = &IrContext::with_registry(&registry, Threading::Enabled)?;
    let rival = registry_of::<Ping, Impostor>();
    let cause = "both claim the namespace `test`";

    assert_refused(cx, cause, || registry.insert::<Impostor>());
    assert_refused(cx, cause, || cx.append_registry(&rival));
    assert_refused(cx, cause, || cx.load_dialect::<Impostor>());
    cx.load_dialect::<Test>()?;
    assert_refused(cx, cause, || cx.load_dialect::<Impostor>());
    assert_refused(cx, "not a valid dialect namespace", || {
        cx.load_dialect::<Misnamed>()
    });
    assert_eq!(cx.available_dialects(), ["builtin", "test"]);
    Ok(())
}

#[test]
fn appending_keeps_both_sides_interfaces() -> Result<()> {
    let (mut left, mut right) = (registry_of::<Test, Ping>(), registry_of::<Test, Test2>());
    left.add_interface::<Test, u8>(Arc::new(1));
    right.add_interface::<Test, u16>(Arc::new(2));
    assert!(!right.is_subset_of(&left));
    left.append(&right)?;
    assert!(right.is_subset_of(&left) && left.namespaces().eq(["ping", "test", "test2"]));

    let cx = IrContext::with_registry(&left, Threading::Enabled)?;
    let test = cx.load_dialect::<Test>()?;
    assert_eq!(
        (test.interface(), test.interface()),
        (Some(&1u8), Some(&2u16))
    );
    Ok(())
}

#[test]
fn extensions_run_once_and_in_order_when_their_last_dialect_loads() -> Result<()> {
    let log = Arc::new(Mutex::new(Vec::new()));
    let logger = |label: &'static str, required| {
        let log = Arc::clone(&log);
        Extension::new(required, move |_, dialects| {
            let names: Vec<_> = dialects.iter().map(|dialect| dialect.namespace()).collect();
            log.lock()
                .unwrap()
                .push(format!("{label} {}", names.join(" ")));
            Ok(())
        })
    };
    let logged = || std::mem::take(&mut *log.lock().unwrap());
    let mut registry = DialectRegistry::new();
    registry.add_extension(logger("both", &["test2", "test"]));
    registry.add_extension(logger("every", &[]));

    let cx = IrContext::with_registry(&registry, Threading::Enabled)?;
    cx.load_dialect::<Test>()?;
    assert_eq!(logged(), ["every builtin", "every test"]);
    cx.load_dialect::<Test2>()?;
    assert_eq!(logged(), ["both test2 test", "every test2"]);
    registry.add_extension(logger("new", &["test"]));
    cx.append_registry(&registry)?;
    cx.append_registry(&registry)?;
    assert_eq!(logged(), ["new test"]);
    Ok(())
}

#[test]
fn adding_the_same_extension_or_interface_again_does_nothing() -> Result<()> {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    fn count<const STEP: u32>(_: &IrContext, _: &[LoadedDialect<'_>]) -> Result<()> {
        RUNS.fetch_add(STEP, Relaxed);
        Ok(())
    }
    let pointers = [count::<100>, count::<1000>];
    let capturing = Extension::new(&["test"], move |cx, dialects| pointers[0](cx, dialects));
    let afresh = |version: u8| {
        let mut registry = registry_of::<Test, Test2>();
        registry.add_extension(Extension::new(&["test"], count::<1>));
        registry.add_extension(Extension::new(&["builtin"], count::<1>));
        registry.add_extension(Extension::new(&["test"], |cx, dialects| {
            count::<10>(cx, dialects)
        }));
        for pointer in pointers {
            registry.add_extension(Extension::new(&["test"], pointer));
        }
        registry.add_extension(capturing.clone());
        registry.add_interface::<Test, _>(Arc::new(version));
        registry.add_interface::<Test2, _>(Arc::new(version));
        registry
    };
    assert!(afresh(1).is_subset_of(&afresh(2)));

    let cx = IrContext::new();
    cx.load_dialect::<Test>()?.attach_interface(Arc::new('a'))?;
    cx.operation_name("test.op")
        .attach_interface(&cx, Arc::new('a'))?;
    (1..4).try_for_each(|version| cx.append_registry(&afresh(version)))?;

    let scope = &cx.freeze().scope();
    let (test, op) = (
        scope.load_dialect::<Test>()?,
        scope.operation_name("test.op"),
    );
    let mut registry = afresh(4);
    registry.add_interface::<Test, _>(Arc::new('b'));
    scope.append_registry(&registry)?;
    test.attach_interface(Arc::new('b'))?;
    op.attach_interface(scope, Arc::new('b'))?;

    assert_eq!(RUNS.load(Relaxed), 1212);
    assert_eq!(test.interface(), Some(&1_u8));
    assert_eq!([test.interface(), op.interface(scope)], [Some(&'a'); 2]);
    Ok(())
}

#[test]
fn a_failing_extension_is_reported_and_stops_no_other() -> Result<()> {
    let mut registry = DialectRegistry::new();
    registry.add_extension(Extension::new(&["test"], |_, _| Err(Error::invalid("no"))));
    registry.add_extension(Extension::new(&["test"], |cx, _| {
        cx.load_dialect::<Test2>().map(drop)
    }));
    let cx = IrContext::with_registry(&registry, Threading::Enabled)?;
    assert_eq!(cx.load_dialect::<Test>(), Err(Error::invalid("no")));
    assert_eq!(loaded(&cx), ["builtin", "test", "test2"]);
    Ok(())
}

#[test]
fn a_constructor_that_fails_or_panics_can_run_again() -> Result<()> {
    static ATTEMPTS: AtomicU32 = AtomicU32::new(0);
    struct Flaky;

    impl Dialect for Flaky {
        const NAMESPACE: &'static str = "flaky";

        fn load(builder: &mut DialectBuilder<'_>) -> Result<Self> {
            builder.register_operation("flaky.op")?;
            match ATTEMPTS.fetch_add(1, Relaxed) {
                0 => builder.register_operation("flaky.op").map(|_| Self),
                1 => builder.register_operation("other.op").map(|_| Self),
                2 => builder.context().load_dialect::<Self>().map(|_| Self),
                3 => panic!("planned"),
                _ => Ok(Self),
            }
        }
    }

    let cx = &IrContext::new();
    for kind in [
        ErrorKind::Conflict,
        ErrorKind::Invalid,
        ErrorKind::DialectLoading,
    ] {
        assert_eq!(error_kind(cx.load_dialect::<Flaky>()), kind);
    }
    assert!(catch_unwind(AssertUnwindSafe(|| cx.load_dialect::<Flaky>())).is_err());
    assert!(!cx.operation_name("flaky.op").is_registered(cx));
    assert_eq!(race(|_| cx.load_dialect::<Flaky>().is_ok()), [true; 4]);
    assert!(cx.operation_name("flaky.op").is_registered(cx));
    assert_eq!(ATTEMPTS.load(Relaxed), 5);
    Ok(())
}

#[test]
fn threads_that_first_use_a_cycle_of_dialects_together_get_one_of_each() -> Result<()> {
    let mut registry = registry_of::<Ping, Pong>();
    registry.add_interface::<Ping, dyn Cost>(Arc::new(1));
    registry.add_interface::<Pong, dyn Cost>(Arc::new(2));
    for cx in (0..10)
        .flat_map(|_| every_context())
        .filter(|cx| !cx.is_scope())
    {
        cx.append_registry(&registry)?;
        let seen = race(|thread| {
            cx.load_dialect_by_name(["ping", "pong"][thread % 2])
                .unwrap();
            assert_eq!(
                (cost_of(&cx, "ping"), cost_of(&cx, "pong")),
                (Some(1), Some(2))
            );
            cx.operation_name("pong.op").dialect(&cx)
        });
        assert_eq!(seen, [cx.loaded_dialect("pong"); 4]);
    }
    Ok(())
}

#[test]
fn a_cycle_loads_as_a_whole_or_not_at_all() -> Result<()> {
    static ATTEMPTS: AtomicU32 = AtomicU32::new(0);
    struct Head;

    dialects! {
        Middle = "middle" needs Test Tail;
        Tail = "tail" needs Head;
        Other = "other" needs Tail;
    }

    impl Dialect for Head {
        const NAMESPACE: &'static str = "head";

        fn load(builder: &mut DialectBuilder<'_>) -> Result<Self> {
            builder.depend_on::<Middle>()?;
            builder.depend_on::<Other>()?;
            match ATTEMPTS.fetch_add(1, Relaxed) {
                0 => panic!("planned"),
                1 | 2 => Err(Error::invalid("no")),
                _ => Ok(Self),
            }
        }
    }

    let cx = &IrContext::new();
    let registered =
        || ["middle.op", "tail.op", "other.op"].map(|op| cx.operation_name(op).is_registered(cx));
    assert!(catch_unwind(AssertUnwindSafe(|| cx.load_dialect::<Head>())).is_err());
    assert_eq!(loaded(cx), ["builtin", "test"]);
    assert_eq!(cx.load_dialect::<Head>(), Err(Error::invalid("no")));
    assert_eq!(cx.load_dialect::<Tail>(), Err(Error::invalid("no")));
    assert_eq!(loaded(cx), ["builtin", "test"]);
    assert_eq!(registered(), [false; 3]);

    cx.load_dialect_by_name("middle")?;
    let all = ["builtin", "head", "middle", "other", "tail", "test"];
    assert_eq!(loaded(cx), all);
    assert_eq!(registered(), [true; 3]);
    Ok(())
}
