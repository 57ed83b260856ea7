//! The memory limit gives a clear error, holds, and loses nothing.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use uniquer::{CapacityError, Context, Id};
use uniquer_prop_tests::Hashing;

use crate::allocator::{NOISE, settled_bytes};
use crate::{in_both_modes, on_threads};

/// A table's records of its threads and leaves are allocated whatever the limit.
const BOOKKEEPING: usize = 8192;

/// Interns `key(0)`, `key(1)` and so on until one is refused.
fn fill(cx: &Context<Hashing>, limit: usize, key: impl Fn(usize) -> String) -> Vec<Id<str>> {
    let mut ids = Vec::new();
    loop {
        match cx.try_intern(key(ids.len()).as_str()) {
            Ok(id) => ids.push(id),
            Err(error) => {
                assert_eq!(error, CapacityError::MemoryLimit { limit });
                return ids;
            }
        }
        assert!(ids.len() < limit, "the limit never applies");
    }
}

#[test]
fn the_limit_holds_loses_nothing_and_can_be_lifted() {
    in_both_modes(|threading| {
        for (hashing, limit, width) in [
            (Hashing::Good, 10_000, 1),
            (Hashing::Good, 300_000, 1),
            (Hashing::Good, 300_000, 700),
            (Hashing::Constant, 30_000, 1),
        ] {
            let mut cx = Context::with_threading_and_hasher(threading, hashing);
            cx.set_memory_limit(Some(limit));
            let key = |n: usize| format!("{n:width$}");
            let ids = fill(&cx, limit, key);
            let used = cx.memory_usage();
            assert!((limit / 3..limit + BOOKKEEPING).contains(&used), "{used}");

            let refused = key(ids.len());
            assert_eq!(
                (cx.get(refused.as_str()), cx.len::<str>()),
                (None, ids.len())
            );
            for (n, &id) in ids.iter().enumerate() {
                assert_eq!(
                    (cx.try_intern(key(n).as_str()), &cx[id]),
                    (Ok(id), &*key(n))
                );
            }
            cx.set_memory_limit(None);
            assert_eq!(cx.intern(refused.as_str()).index() as usize, ids.len());
        }
    });
}

#[test]
fn most_of_the_limit_can_be_used_and_it_holds_when_locking_turns_on() {
    in_both_modes(|threading| {
        for limit in [100_000, 1 << 20, 2_700_000, 5 << 20] {
            let mut cx = Context::with_threading(threading);
            cx.set_memory_limit(Some(limit));
            let count = (0_u32..).take_while(|n| cx.try_intern(n).is_ok()).count();
            assert!(
                cx.memory_usage() >= limit / 4 * 3 && count > limit / 32,
                "{count} in {limit}"
            );
            on_threads([|| assert!(cx.get(&0_u32).is_some())]);
            assert!(
                cx.memory_usage() <= limit + limit / 20,
                "{} of {limit}",
                cx.memory_usage()
            );
        }
    });
}

#[test]
fn neither_large_values_nor_a_new_kind_waste_the_limit() {
    const LIMIT: usize = 16 << 20;
    crate::alone(|| {
        for len in [2000, 300_000, 1 << 20, 2 << 20] {
            let mut cx =
                Context::with_threading_and_hasher(uniquer::Threading::Enabled, Hashing::Good);
            cx.set_memory_limit(Some(LIMIT));
            let padding = "x".repeat(len);
            let key = |n: usize| {
                if cx.memory_usage() >= LIMIT {
                    _ = cx.try_intern(&1_u8);
                }
                format!("{n}{padding}")
            };
            let stored = fill(&cx, LIMIT, key).len() * len;
            assert!(stored >= LIMIT / 4 * 3, "{stored} in values of {len}");
        }
    });
}

#[test]
fn a_limit_that_is_set_late_holds_when_locking_turns_on() {
    crate::alone(|| {
        let mut cx = Context::with_threading(uniquer::Threading::Disabled);
        (0..60_000_u32).for_each(|n| _ = cx.intern(&n));
        cx.set_memory_limit(Some(cx.memory_usage()));
        let used = cx.memory_usage();
        on_threads([|| assert!(cx.get(&0_u32).is_some())]);
        assert!(cx.memory_usage() <= used + used / 20);
    });
}

#[test]
fn every_call_can_be_refused_softly() {
    in_both_modes(|threading| {
        let mut cx = Context::with_threading(threading);
        let kept = cx.intern("kept");
        cx.set_memory_limit(Some(50_000));
        let refusal = Some(CapacityError::MemoryLimit { limit: 50_000 });
        let long = &*"x".repeat(60_000);
        assert_eq!(cx.try_intern_mut(long).err(), refusal);
        assert_eq!(cx.try_intern_ref(long).err(), refusal);
        assert_eq!(cx.try_intern_with_header(1, long.as_bytes()).err(), refusal);
        let mut ids = Vec::new();
        assert_eq!(
            cx.try_intern_batch(["kept", long, "later"], |id| ids.push(id))
                .err(),
            refusal
        );
        assert_eq!((ids, cx.len::<str>()), (vec![kept], 1));
        assert_eq!(
            (cx.try_intern_mut("kept"), cx.try_intern_ref("kept")),
            (Ok(kept), Ok(cx.interned(kept)))
        );
    });
}

#[test]
fn a_refused_value_is_dropped_and_the_panic_names_the_limit() {
    in_both_modes(|threading| {
        let mut cx = Context::with_threading(threading);
        cx.set_memory_limit(Some(20_000));
        let item = Arc::new(0);
        let huge = vec![Arc::clone(&item); 50_000];
        let panic = panic::catch_unwind(AssertUnwindSafe(|| cx.intern_iter(huge))).unwrap_err();
        let message: &String = panic.downcast_ref().unwrap();
        assert_eq!(message, "the memory limit of 20000 bytes is reached");
        assert_eq!(Arc::strong_count(&item), 1);
        // Smaller values still fit.
        assert_eq!(cx.intern_iter([item]).id().index(), 0);
    });
}

#[test]
fn all_kinds_share_the_limit_and_clear_makes_room_under_it() {
    const LIMIT: usize = 100_000;
    in_both_modes(|threading| {
        let mut cx = Context::with_threading_and_hasher(threading, Hashing::Good);
        cx.set_memory_limit(Some(LIMIT));
        let alone = fill(&cx, LIMIT, |n| n.to_string()).len();
        cx.clear();
        cx.intern(&[0_u8; LIMIT / 2][..]);
        assert!(fill(&cx, LIMIT, |n| n.to_string()).len() < alone);
        cx.clear();
        assert_eq!(fill(&cx, LIMIT, |n| n.to_string()).len(), alone);
    });
}

#[test]
fn a_scopes_limit_leaves_out_its_base() {
    const LIMIT: usize = 20_000;
    in_both_modes(|threading| {
        let cx = Context::with_threading_and_hasher(threading, Hashing::Good);
        (0..5000).for_each(|n| _ = cx.intern(n.to_string().as_str()));
        let mut scope = cx.freeze().scope();
        scope.set_memory_limit(Some(LIMIT));
        let added = fill(&scope, LIMIT, |n| n.to_string()).len() - 5000;
        assert!(added > 100);
        assert_eq!(scope.usage()[0].entries, added);
    });
}

#[test]
fn threads_that_run_into_the_limit_together_stay_near_it() {
    const LIMIT: usize = 500_000;
    in_both_modes(|threading| {
        let before = settled_bytes();
        let mut cx = Context::with_threading_and_hasher(threading, Hashing::Good);
        cx.set_memory_limit(Some(LIMIT));
        let cx = &cx;
        on_threads((0..4).map(|thread| {
            move || {
                let key = |n| format!("{thread}.{n}");
                for (n, id) in fill(cx, LIMIT, key).into_iter().enumerate() {
                    assert_eq!(cx.get(key(n).as_str()), Some(id));
                }
            }
        }));
        assert!(settled_bytes() - before < (LIMIT + LIMIT / 4).cast_signed() + NOISE);
    });
}
