//! Threads that exit, and calls made while they do.

use std::cell::RefCell;
use std::sync::{Arc, mpsc};

use uniquer::{Context, Interner};

use crate::support::{Census, context, in_both_modes, on_other_thread, race};

#[test]
fn values_outlive_the_thread_that_interned_them() {
    in_both_modes(|locking| {
        let census = Census::default();
        let (cx, ids) = on_other_thread(|| {
            let cx = context(locking);
            let both = |n: u32| (cx.intern(&census.probe(n)), cx.intern(&[n; 3][..]));
            let ids: Vec<_> = (0..1000).map(both).collect();
            (cx, ids)
        });
        let changes: [fn(&Context); 4] = [
            |_| (),
            Context::disable_multithreading,
            Context::enable_multithreading,
            Context::disable_multithreading,
        ];
        for change in changes {
            on_other_thread(|| change(&cx));
            for (n, &(probe, list)) in (0..).zip(&ids) {
                assert_eq!((cx[probe].0, &cx[list]), (n, &[n; 3][..]));
                assert_eq!(cx.get(&[n; 3][..]), Some(list));
            }
            assert_eq!(census.alive(), 1000);
        }
    });
}

#[test]
fn a_later_thread_is_not_mistaken_for_an_owner_that_has_exited() {
    let names = on_other_thread(|| Interner::<str>::with_locking(false));
    on_other_thread(|| {
        // This takes a seat, very likely the one that the owner left.
        Interner::<u8>::new().intern(&0);
        names.intern("a");
    });
    assert!(names.is_thread_safe_locking_enabled());
}

struct AtExit(Option<Box<dyn FnOnce()>>);

impl Drop for AtExit {
    fn drop(&mut self) {
        self.0.take().unwrap()();
    }
}

thread_local!(static AT_EXIT: RefCell<Option<AtExit>> = const { RefCell::new(None) });

fn at_exit(work: impl FnOnce() + 'static) {
    AT_EXIT.set(Some(AtExit(Some(Box::new(work)))));
}

/// When the thread first interns, relative to registering its destructor. Between them, these run
/// the destructor before and after the library's own, in whichever order the platform has.
#[derive(Clone, Copy, PartialEq)]
enum FirstUse {
    Before,
    After,
    InDestructor,
}

#[test]
fn a_thread_local_destructor_may_make_any_call() {
    fn every_call(cx: &Context) -> Vec<uniquer::Id<u32>> {
        let mut own = Interner::<u32>::with_locking(false);
        let intern = |number: u32| {
            match number % 300 {
                100 => cx.disable_multithreading(),
                200 => cx.enable_thread_safe_locking(),
                _ => {}
            }
            own.intern_mut(&number);
            let nested = || cx[cx.intern(&(number + 1000))] - 1000;
            cx.intern_with::<u32, _>(&number, nested).id()
        };
        let ids = (0..900).map(intern).collect();
        assert!((0..900).all(|number| own.get(&number).is_some()));
        ids
    }

    in_both_modes(|locking| {
        for first_use in [FirstUse::Before, FirstUse::After, FirstUse::InDestructor] {
            let cx = Arc::new(context(true));
            let (send, results) = mpsc::channel();
            race(4, |thread| {
                let use_if = |now| {
                    if first_use == now {
                        if !locking {
                            cx.disable_multithreading();
                        }
                        cx.intern("live");
                    }
                };
                let (shared, send) = (Arc::clone(&cx), send.clone());
                use_if(FirstUse::Before);
                match thread {
                    0 => send.send(every_call(&shared)).unwrap(),
                    _ => at_exit(move || send.send(every_call(&shared)).unwrap()),
                }
                use_if(FirstUse::After);
            });
            let expected: Vec<_> = (0..900_u32).map(|n| cx.get(&n).unwrap()).collect();
            assert_eq!(results.try_iter().filter(|ids| *ids == expected).count(), 4);
            assert_eq!(cx.len::<u32>(), 1800);
        }
    });
}

#[test]
fn a_context_may_live_in_a_thread_local() {
    in_both_modes(|locking| {
        let census = Census::default();
        on_other_thread(|| {
            thread_local!(static OWNED: RefCell<Option<Context>> = const { RefCell::new(None) });
            // Registered first, so destroyed after the library's own where the order is reversed.
            OWNED.take();
            let cx = context(locking);
            (0..2000).for_each(|n| _ = cx.intern_owned(census.probe(n)));
            OWNED.set(Some(cx));
            assert_eq!(census.alive(), 2000);
        });
        assert_eq!(census.alive(), 0);
    });
}
