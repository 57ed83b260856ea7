//! Helpers, lookups and further loads while a dialect loads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Barrier, LazyLock};
use std::thread;

use uniquer::Context;
use uniquer_ir::{
    Dialect, DialectBuilder, DialectRegistry, Extension, IrContext, Result, Threading,
};

use crate::support::{Spawner, dialects, every_context, race, within_deadline};

dialects! {
    Toy = "toy";
    Left = "left" needs Toy;
    Right = "right" needs Left;
}

/// Makes `work` an extension of `Toy`.
fn extend(cx: &IrContext, work: impl Fn(&IrContext) + Send + Sync + 'static) {
    let mut registry = DialectRegistry::new();
    registry.add_extension(Extension::new(&["toy"], move |cx, _| {
        work(cx);
        Ok(())
    }));
    cx.append_registry(&registry).unwrap();
}

/// Loads `Toy` in every threading state, with `work` as its extension.
fn load_with(work: fn(&IrContext)) {
    within_deadline(move || {
        for cx in every_context().filter(|cx| !cx.is_scope()) {
            extend(&cx, work);
            cx.load_dialect::<Toy>().unwrap();
            assert_sees_toy(&cx.freeze().scope());
        }
    });
}

fn assert_sees_toy(cx: &IrContext) {
    let name = cx.operation_name("toy.op");
    assert!(name.is_registered(cx) && name.dialect(cx).is_some());
    assert!(cx.string_attr("toy.x").referenced_dialect(cx).is_some());
    assert!(cx.loaded_dialects().contains(&name.dialect(cx).unwrap()));
}

fn load_more(cx: &IrContext, item: usize) {
    cx.load_dialect::<Toy>().unwrap();
    match item % 3 {
        0 => assert!(cx.load_dialect::<Left>().is_ok()),
        1 => assert!(cx.load_dialect::<Right>().is_ok()),
        _ => extend(cx, |cx| cx.parallel_for(0..2, |_| assert_sees_toy(cx))),
    }
}

#[test]
fn an_extensions_items_look_up_its_dialect() {
    load_with(|cx| cx.parallel_for(0..4, |_| cx.parallel_for(0..4, |_| assert_sees_toy(cx))));
}

#[test]
fn an_extensions_threads_look_up_its_dialect() {
    load_with(|cx| drop(race(|_| assert_sees_toy(cx))));
}

#[test]
fn an_extensions_items_and_threads_load_and_append() {
    load_with(|cx| cx.parallel_for(0..6, |item| load_more(cx, item)));
    load_with(|cx| drop(race(|thread| load_more(cx, thread))));
}

#[test]
fn a_constructors_items_and_threads_use_its_dependencies() {
    struct Busy;

    impl Dialect for Busy {
        const NAMESPACE: &'static str = "busy";

        fn load(builder: &mut DialectBuilder<'_>) -> Result<Self> {
            builder.depend_on::<Toy>()?;
            let cx = builder.context();
            let work = |item| {
                assert_sees_toy(cx);
                assert_eq!(cx.loaded_dialect("busy"), None);
                load_more(cx, item);
            };
            cx.parallel_for(0..2, work);
            race(work);
            Ok(Self)
        }
    }

    within_deadline(|| {
        let cx = IrContext::new();
        cx.load_dialect::<Busy>().unwrap();
        assert_eq!(cx.loaded_dialects().len(), 5);
    });
}

/// Runs `work` as an extension while every thread of the context's pool waits for that load.
/// `work` is also given a second context on the same pool.
fn load_with_the_pool_waiting(work: fn(&IrContext, &Context)) {
    within_deadline(move || {
        let cx = &IrContext::new();
        let neighbour = Context::with_threading(Threading::Disabled);
        neighbour
            .set_thread_pool(cx.thread_pool().unwrap())
            .unwrap();
        let threads = cx.num_threads();
        let all_are_busy = Arc::new(Barrier::new(threads + 1));
        let barrier = Arc::clone(&all_are_busy);
        extend(cx, move |cx| {
            barrier.wait();
            work(cx, &neighbour);
        });
        thread::scope(|scope| {
            scope.spawn(|| cx.load_dialect::<Toy>().unwrap());
            cx.parallel_for(0..threads, |_| {
                all_are_busy.wait();
                cx.load_dialect::<Left>().unwrap();
            });
        });
    });
}

#[test]
fn an_extension_needs_no_free_thread_in_the_pool() {
    load_with_the_pool_waiting(|cx, neighbour| {
        let done = AtomicUsize::new(0);
        let item = |_| {
            assert_sees_toy(cx);
            done.fetch_add(1, Relaxed);
        };
        cx.parallel_for(0..2, item);
        Context::parallel_for(cx, 0..2, item);
        neighbour.parallel_for(0..2, item);
        race(|_| cx.parallel_for(0..2, item));
        assert_eq!(done.into_inner(), 14);
    });
}

#[test]
fn helpers_use_the_pool_again_after_a_load() {
    let cx = IrContext::new();
    extend(&cx, |_| panic!("planned"));
    let load = std::panic::AssertUnwindSafe(|| cx.load_dialect::<Toy>());
    assert!(std::panic::catch_unwind(load).is_err());
    cx.disable_multithreading();
    cx.set_thread_pool(Arc::new(Spawner(2))).unwrap();
    let threads = cx.parallel_map(&[(); 2], |()| thread::current().id());
    assert!(!threads.contains(&thread::current().id()));
}

#[test]
fn a_global_context_is_part_of_the_load_only_on_the_loading_thread() {
    static CX: LazyLock<IrContext> = LazyLock::new(IrContext::new);
    within_deadline(|| {
        extend(&CX, |_| {
            CX.parallel_for(0..3, |item| load_more(&CX, item));
            assert_sees_toy(&CX);
            let name = CX.operation_name("toy.op");
            let seen = race(|_| (name.is_registered(&CX), name.dialect(&CX)));
            assert_eq!(seen, [(false, None); 4]);
        });
        CX.load_dialect::<Toy>().unwrap();
        race(|_| assert_sees_toy(&CX));
    });
}
