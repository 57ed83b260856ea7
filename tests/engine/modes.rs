//! The locking mode changes speed, and never a result.

use std::thread;

use uniquer::Interner;

use crate::support::{context, in_both_modes, on_other_thread, race};

#[test]
fn a_single_threaded_context_used_by_several_threads_gives_the_right_handles() {
    for _ in 0..20 {
        let cx = context(false);
        let early = cx.intern("early");
        let ids = race(4, |_| {
            assert_eq!(cx.get("early"), Some(early));
            let both = |n: u32| (cx.intern(&n), cx.intern(n.to_string().as_str()));
            (0..200).map(both).collect::<Vec<_>>()
        });
        assert!(ids.iter().all(|theirs| *theirs == ids[0]));
        assert_eq!((cx.len::<u32>(), cx.len::<str>()), (200, 201));
        assert!(cx.is_thread_safe_locking_enabled() && !cx.is_multithreading_enabled());
    }
}

#[test]
fn any_lookup_or_intern_by_a_second_thread_turns_locking_on() {
    let calls: [fn(&uniquer::Context); 6] = [
        |cx| assert!(cx.get("known").is_some()),
        |cx| assert!(cx.get("new").is_none()),
        |cx| assert!(cx.get(&'k').is_none(), "a kind without a table"),
        |cx| assert!(!cx.intern_with::<str, _>("known", || "known").inserted()),
        |cx| assert!(cx.intern_owned('k').inserted()),
        |cx| cx.intern_batch(["known"], |id| assert_eq!(id.index(), 0)),
    ];
    for call in calls {
        let [cx, base] = [(); 2].map(|()| context(false));
        cx.intern("known");
        base.intern("known");
        let scope = base.freeze().scope();
        scope.intern("own");
        for cx in [cx, scope] {
            assert!(!cx.is_thread_safe_locking_enabled());
            on_other_thread(|| call(&cx));
            assert!(cx.is_thread_safe_locking_enabled());
        }
    }
}

#[test]
fn resolving_counting_and_iterating_leave_locking_off() {
    let names = Interner::<str>::with_locking(false);
    let id = names.intern("a");
    on_other_thread(|| {
        assert_eq!(
            (&names[id], names.len(), names.id_at(0)),
            ("a", 1, Some(id))
        );
        assert!(names.iter().eq([(id, "a")]));
    });
    assert_eq!(names.get("a"), Some(id));
    assert!(!names.is_thread_safe_locking_enabled());
}

#[test]
fn a_mutable_borrow_takes_a_moved_interner_over_without_locking() {
    let mut numbers = Interner::<u32>::with_locking(false);
    let mut ids = Vec::new();
    for round in 1..=4 {
        on_other_thread(|| {
            let again: Vec<_> = (0..round * 500).map(|n| numbers.intern_mut(&n)).collect();
            assert!(again.starts_with(&ids));
            ids = again;
        });
        assert!(!numbers.is_thread_safe_locking_enabled());
    }
    assert!((0..).zip(ids).all(|(n, id)| numbers.get(&n) == Some(id)));
}

#[test]
fn handles_and_their_order_survive_every_change() {
    in_both_modes(|locking| {
        let mut numbers = Interner::<u32>::with_locking(locking);
        for number in 0..20_000_u32 {
            let id = match number % 3 {
                0 => numbers.intern_mut(&number),
                _ => numbers.intern(&number),
            };
            assert_eq!(id.index(), number);
            assert_eq!(numbers.intern(&(number / 2)).index(), number / 2);
            // The stretches between changes grow from one insert to some hundreds.
            if number.isqrt().pow(2) == number {
                match numbers.is_thread_safe_locking_enabled() {
                    true => numbers.disable_thread_safe_locking(),
                    false => numbers.enable_thread_safe_locking(),
                }
            }
        }
        assert!(numbers.iter().all(|(id, n)| numbers.get(n) == Some(id)));
    });
}

#[test]
fn threads_that_keep_taking_the_plain_map_from_each_other_agree() {
    in_both_modes(|locking| {
        let numbers = Interner::<usize>::with_locking(locking);
        let ids = race(4, |thread| {
            let intern = |number| {
                if number % 16 == thread {
                    numbers.disable_thread_safe_locking();
                }
                let id = numbers.intern(&number);
                if number % 64 == 0 {
                    thread::yield_now();
                }
                assert_eq!(numbers.get(&number), Some(id));
                id
            };
            (0..5000).map(intern).collect::<Vec<_>>()
        });
        assert!(ids.iter().all(|theirs| *theirs == ids[0]));
        assert_eq!(numbers.len(), 5000);
    });
}
