//! The six threading states and their transitions.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Weak};
use std::thread;

use uniquer::{Context, ThreadPool, Threading, ThreadingError};

use self::State::{A, B, C, D, E, F};
use crate::support::{FreshThreads, context_on};

/// As in `docs/threading.md`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    A,
    B,
    C,
    D,
    E,
    F,
}

/// External pools are told apart by sizes that no owned pool has.
const OLD_POOL: usize = 100_001;
const NEW_POOL: usize = 100_002;

fn context_in(state: State) -> Context {
    let cx = match state {
        A | B => Context::with_threading(Threading::Disabled),
        C => Context::new(),
        D | E | F => context_on(Arc::new(FreshThreads(OLD_POOL))),
    };
    if matches!(state, E | F) {
        cx.disable_multithreading();
    }
    if matches!(state, B | F) {
        cx.enable_thread_safe_locking();
    }
    cx
}

fn switches(cx: &Context) -> (bool, bool) {
    let multithreading = cx.is_multithreading_enabled();
    assert_eq!(cx.thread_pool().is_ok(), multithreading);
    assert!(multithreading || cx.num_threads() == 1);
    (multithreading, cx.is_thread_safe_locking_enabled())
}

/// The state and the external pool's size. A remembered pool shows only once it is enabled.
fn final_state(cx: &Context) -> (State, Option<usize>) {
    let switches = switches(cx);
    cx.enable_multithreading();
    let external = Some(cx.num_threads()).filter(|&size| size >= OLD_POOL);
    let states = match switches {
        (false, false) => [A, E],
        (false, true) => [B, F],
        (true, true) => [C, D],
        (true, false) => panic!("multithreading without locking"),
    };
    (states[usize::from(external.is_some())], external)
}

#[test]
fn every_transition_follows_the_table_and_keeps_handles() {
    let calls: [fn(&Context); 3] = [
        Context::enable_multithreading,
        Context::disable_multithreading,
        Context::enable_thread_safe_locking,
    ];
    let table = [
        (A, [C, A, B]),
        (B, [C, A, B]),
        (C, [C, A, C]),
        (D, [D, E, D]),
        (E, [D, E, F]),
        (F, [D, E, F]),
    ];
    for (from, row) in table {
        for (call, to) in calls.into_iter().zip(row) {
            let cx = context_in(from);
            let id = cx.intern("before");
            call(&cx);
            assert_eq!((cx.intern("before"), &cx[id]), (id, "before"));
            let pool = matches!(to, D | E | F).then_some(OLD_POOL);
            assert_eq!(final_state(&cx), (to, pool), "from {from:?}");
        }
    }
}

#[test]
fn a_pool_is_set_only_while_multithreading_is_off() {
    let misuse = Err(ThreadingError::MultithreadingEnabled);
    for from in [A, B, C, D, E, F] {
        let cx = context_in(from);
        let result = cx.set_thread_pool(Arc::new(FreshThreads(NEW_POOL)));
        let expected = match from {
            C => (misuse, (C, None)),
            D => (misuse, (D, Some(OLD_POOL))),
            _ => (Ok(()), (D, Some(NEW_POOL))),
        };
        assert_eq!((result, final_state(&cx)), expected);
    }
    let error = context_in(F).thread_pool().unwrap_err();
    assert_eq!(error, ThreadingError::MultithreadingDisabled);
}

#[test]
fn a_second_thread_turns_on_locking_and_nothing_else() {
    for (from, to) in [(A, B), (E, F)] {
        let cx = context_in(from);
        let id = cx.intern("main");
        thread::scope(|threads| drop(threads.spawn(|| assert_eq!(cx.get("main"), Some(id)))));
        assert_eq!(final_state(&cx).0, to);
    }
}

#[test]
fn the_debug_override_keeps_multithreading_off() {
    let cx = Context::with_threading(Threading::ForcedOff);
    let pool = Arc::new(FreshThreads(2));
    for locking in [false, true] {
        cx.enable_multithreading();
        assert_eq!(switches(&cx), (false, locking));
        cx.disable_multithreading();
        assert_eq!(switches(&cx), (false, locking));
        cx.set_thread_pool(pool.clone()).unwrap();
        assert_eq!(switches(&cx), (false, locking));
        assert_eq!(Arc::strong_count(&pool), 2);
        cx.enable_thread_safe_locking();
    }
    let scope = cx.freeze().scope();
    scope.enable_multithreading();
    assert_eq!(switches(&scope), (false, true));
}

#[test]
fn locking_alone_leaves_work_on_the_calling_thread() {
    let cx = context_in(A);
    cx.enable_thread_safe_locking();
    assert_eq!(switches(&cx), (false, true));
    let (caller, next) = (thread::current().id(), AtomicUsize::new(0));
    cx.parallel_for(0..16, |index| {
        assert_eq!(thread::current().id(), caller);
        assert_eq!(next.fetch_add(1, SeqCst), index);
    });
    assert_eq!(next.into_inner(), 16);
    cx.disable_multithreading();
    assert_eq!(final_state(&cx).0, A);
}

#[test]
fn an_owned_pool_comes_and_goes() {
    let cx = Context::new();
    for enable_locking_first in [false, true] {
        cx.disable_multithreading();
        assert_eq!(switches(&cx), (false, false));
        if enable_locking_first {
            cx.enable_thread_safe_locking();
        }
        cx.enable_multithreading();
        assert_eq!(switches(&cx), (true, true));
    }
    cx.disable_multithreading();
    assert_eq!(final_state(&cx).0, A);
}

#[test]
fn a_pool_of_one_thread_counts_as_multithreading() {
    let cx = context_on(Arc::new(FreshThreads(1)));
    assert_eq!((switches(&cx), cx.num_threads()), ((true, true), 1));
}

#[test]
fn the_callers_own_threads_agree_with_locking_alone() {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct IntegerType(u32);

    let (cx, start) = (context_in(B), Barrier::new(4));
    let intern_all = || {
        start.wait();
        let intern = |n: u32| {
            (
                cx.intern(&IntegerType(n + 129)),
                cx.intern(format!("external.attr{n}").as_str()),
                cx.intern(&[n, n + 1][..]),
                cx.intern::<String>(&format!("external.op{n}")),
            )
        };
        (0..256).map(intern).collect::<Vec<_>>()
    };
    let handles = thread::scope(|threads| {
        let spawned = [(); 4].map(|()| threads.spawn(intern_all));
        spawned.map(|thread| thread.join().unwrap())
    });
    assert!(handles.iter().all(|others| *others == handles[0]));
    assert_eq!((cx.len::<IntegerType>(), cx.len::<str>()), (256, 256));
    assert_eq!(final_state(&cx).0, B);
}

#[test]
fn a_scope_starts_in_its_bases_state_and_then_goes_its_own_way() {
    for state in [A, B, C, D, E, F] {
        let base = context_in(state).freeze();
        let (changed, untouched) = (base.scope(), base.scope());
        changed.enable_multithreading();
        changed.disable_multithreading();
        assert_eq!(final_state(&untouched).0, state);
        assert_eq!(final_state(&base.scope()).0, state);
    }
}

#[test]
fn a_pools_methods_and_drop_may_use_the_context() {
    struct Nosy(Weak<Context>, Arc<AtomicUsize>);

    impl ThreadPool for Nosy {
        fn num_threads(&self) -> usize {
            self.0.upgrade().unwrap().enable_multithreading();
            2
        }

        fn run(&self, _: usize, task: &(dyn Fn() + Sync)) {
            self.0.upgrade().unwrap().disable_multithreading();
            task();
        }
    }

    impl Drop for Nosy {
        fn drop(&mut self) {
            let enabled = self.0.upgrade().unwrap().is_multithreading_enabled();
            self.1.fetch_add(enabled.into(), SeqCst);
        }
    }

    let (cx, drops) = (Arc::new(context_in(A)), Arc::default());
    let nosy = || Arc::new(Nosy(Arc::downgrade(&cx), Arc::clone(&drops)));
    cx.set_thread_pool(nosy()).unwrap();
    cx.set_thread_pool(nosy()).unwrap_err();
    assert_eq!((cx.num_threads(), drops.load(SeqCst)), (2, 1));
    assert_eq!(cx.parallel_map(&[1, 2], |n| n + 1), [2, 3]);
    cx.set_thread_pool(Arc::new(FreshThreads(1))).unwrap();
    assert_eq!(drops.load(SeqCst), 2);
}

#[test]
fn a_constructor_and_a_comparison_may_change_the_state() {
    struct Toggling<'a>(&'a Context, u32);

    impl std::hash::Hash for Toggling<'_> {
        fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
            self.1.hash(state);
        }
    }

    impl uniquer::Equivalent<u32> for Toggling<'_> {
        fn equivalent(&self, value: &u32) -> bool {
            toggle(self.0);
            self.1 == *value
        }
    }

    fn toggle(cx: &Context) {
        if cx.is_multithreading_enabled() {
            cx.disable_multithreading();
        } else {
            cx.enable_multithreading();
        }
    }

    let cx = Context::new();
    for is_first_pass in [true, false] {
        for number in 0..101 {
            let entry = cx.intern_with::<u32, _>(&Toggling(&cx, number), || {
                toggle(&cx);
                number
            });
            assert_eq!(entry.id().index(), number);
            assert_eq!(entry.inserted(), is_first_pass);
        }
    }
}

#[test]
fn racing_changes_never_leave_multithreading_without_locking() {
    let (cx, step) = (Context::new(), Barrier::new(2));
    let race = |change: fn(&Context)| {
        let round = |_: &u32| {
            step.wait();
            change(&cx);
            step.wait();
            cx.is_multithreading_enabled() != cx.is_thread_safe_locking_enabled()
        };
        (0..1000).filter(round).count()
    };
    thread::scope(|threads| {
        threads.spawn(|| assert_eq!(race(Context::enable_multithreading), 0));
        assert_eq!(race(Context::disable_multithreading), 0);
    });
}

#[cfg(not(feature = "rayon"))]
#[test]
fn without_rayon_the_owned_pool_is_the_calling_thread() {
    let (cx, caller) = (Context::new(), thread::current().id());
    assert_eq!((switches(&cx), cx.num_threads()), ((true, true), 1));
    let threads = cx.parallel_map(&[(); 8], |()| thread::current().id());
    assert_eq!(threads, [caller; 8]);
}
