//! The loader's turns: who waits for one, and who sees what is loaded within one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use uniquer_ir::{
    Dialect, DialectBuilder, DialectRegistry, Extension, IrContext, Result, Threading,
};
use uniquer_loom_tests::{LoomPool, large_model, model, race, sometimes};

use crate::Toy;

/// It has no operations, which keeps its load short.
struct Leaf;

impl Dialect for Leaf {
    const NAMESPACE: &'static str = "l";

    fn load(_: &mut DialectBuilder<'_>) -> Result<Self> {
        Ok(Self)
    }
}

/// It sorts before its dependency, and so becomes ready first.
struct Dependent;

impl Dialect for Dependent {
    const NAMESPACE: &'static str = "d";

    fn load(builder: &mut DialectBuilder<'_>) -> Result<Self> {
        builder.depend_on::<Leaf>().map(|()| Self)
    }
}

/// Loads `Toy`, with `work` as its extension.
fn load_with(cx: &IrContext, work: impl Fn(&IrContext) + Send + Sync + 'static) {
    let mut registry = DialectRegistry::new();
    registry.add_extension(Extension::new(&["t"], move |cx, _| {
        work(cx);
        Ok(())
    }));
    cx.append_registry(&registry).unwrap();
    cx.load_dialect::<Toy>().unwrap();
}

#[test]
fn a_dialect_shows_only_with_its_dependency() {
    large_model(2, || {
        let cx = &IrContext::new();
        let is_loaded = |name| cx.loaded_dialect(name).is_some();
        let (_, seen) = race(
            || cx.load_dialect::<Dependent>().unwrap(),
            || is_loaded("d").then(|| is_loaded("l")),
        );
        assert_ne!(seen, Some(false), "a dialect shows before its dependency");
        sometimes("the load comes first", seen.is_some());
        sometimes("the load comes second", seen.is_none());
    });
}

/// The extension waits for both threads. Only the first has the context that it was given.
#[test]
fn no_lookup_waits_for_an_extension() {
    model(2, || {
        let outer = Arc::new(IrContext::new());
        let outside = Arc::downgrade(&outer);
        load_with(&outer, move |cx| {
            let sees_toy = |cx: &IrContext| cx.loaded_dialect("t").is_some();
            let outside = outside.upgrade().unwrap();
            let seen = race(|| sees_toy(cx), || sees_toy(&outside));
            assert_eq!(seen, (true, false), "the wrong threads see the dialect");
        });
    });
}

#[test]
fn an_extensions_threads_take_turns_to_load() {
    large_model(2, || {
        load_with(&IrContext::new(), |cx| {
            let load = || cx.load_dialect::<Leaf>().expect("two loads overlap");
            let (first, second) = race(load, load);
            assert_eq!(first, second);
        });
    });
}

/// A pool's threads may all be waiting for the load, so no part of the load may need one.
#[test]
fn no_helper_within_a_load_uses_the_pool() {
    fn assert_stays(helper: impl FnOnce(&(dyn Fn(usize) + Sync))) {
        let caller = loom::thread::current().id();
        let has_moved = AtomicBool::new(false);
        helper(&|_| _ = has_moved.fetch_or(loom::thread::current().id() != caller, Relaxed));
        assert!(!has_moved.into_inner(), "a load's helper used the pool");
    }

    model(2, || {
        let cx = IrContext::with_threading(Threading::Disabled);
        let pool = LoomPool {
            first: 2,
            threads: 1,
        };
        cx.set_thread_pool(Arc::new(pool)).unwrap();
        load_with(&cx, |cx| {
            assert_stays(|item| uniquer::Context::parallel_for(cx, 0..2, item));
            race(
                || assert_stays(|item| cx.parallel_for(0..2, item)),
                || cx.append_registry(&DialectRegistry::new()).unwrap(),
            );
        });
    });
}
