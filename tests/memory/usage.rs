//! Memory is proportional to what is stored, is reported truly, and comes back.

use uniquer::{Context, Interner, Threading};
use uniquer_prop_tests::Hashing;

use crate::allocator::{NOISE, settled_bytes, tally};
use crate::{alone, in_both_modes, on_threads};

#[test]
fn each_kinds_report_matches_the_allocator() {
    type Intern = fn(&Context<Hashing>, u32);
    let kinds: [(&str, Intern); 3] = [
        ("[u32]", |cx, n| _ = cx.intern(&[n; 5][..])),
        ("str", |cx, n| _ = cx.intern(format!("name{n}").as_str())),
        ("u32", |cx, n| _ = cx.intern(&n)),
    ];
    in_both_modes(|threading| {
        for count in [1, 300, 20_000] {
            let mut cx = Context::with_threading_and_hasher(threading, Hashing::Good);
            for (name, intern) in kinds {
                (0..count).for_each(|n| intern(&cx, n));
                let [kind] = cx.usage()[..] else {
                    panic!("one kind is in use")
                };
                assert_eq!((kind.name, kind.entries), (name, count as usize));
                // Freeing, unlike inserting, runs none of the epoch collector's own work.
                let freed = tally(|| cx.clear()).1.bytes.unsigned_abs();
                let is_close = kind.bytes.abs_diff(freed) <= 512 + freed / 100;
                assert!(is_close, "{kind:?} against {freed}");
            }
            (0..count).for_each(|n| kinds.iter().for_each(|(_, intern)| intern(&cx, n)));
            let usage = cx.usage();
            assert!(
                usage
                    .iter()
                    .map(|kind| kind.name)
                    .eq(kinds.map(|kind| kind.0))
            );
            assert_eq!(
                cx.memory_usage(),
                usage.iter().map(|kind| kind.bytes).sum::<usize>()
            );
        }
    });
}

#[test]
fn memory_is_a_small_constant_plus_a_multiple_of_what_is_stored() {
    const CONSTANT: usize = 6400;
    in_both_modes(|threading| {
        for (hashing, most) in [(Hashing::Good, 100_000), (Hashing::Constant, 1000)] {
            let cx = Context::with_threading_and_hasher(threading, hashing);
            // Colliding hashes keep their leaf sparse.
            let per_entry = if most > 1000 { 64 } else { 160 };
            for number in 0..most {
                cx.intern(&(number as u64));
                let used = cx.memory_usage();
                assert!(used <= CONSTANT + number * per_entry, "{used} for {number}");
            }
        }
    });
}

#[test]
fn an_empty_interner_takes_under_a_kilobyte() {
    in_both_modes(|threading| {
        let new = || Interner::<str>::with_locking(threading == Threading::Enabled);
        // The first call also takes the thread's seat and seeds the hasher.
        let (_first, (names, allocated)) = (new(), tally(new));
        assert!(
            size_of_val(&names) + allocated.bytes.unsigned_abs() < 1000,
            "{allocated:?}"
        );
    });
}

#[test]
fn memory_does_not_depend_on_the_mode_of_the_fill() {
    alone(|| {
        // Within one plain map, and beyond it.
        for count in [50_000_u64, 300_000] {
            let [on, off] = [true, false].map(|locking| {
                let numbers = Interner::<u64, Hashing>::with_hasher(Hashing::Good);
                if !locking {
                    numbers.disable_thread_safe_locking();
                }
                (0..count).for_each(|n| _ = numbers.intern(&n));
                numbers.enable_thread_safe_locking();
                assert!(
                    (0..count)
                        .all(|n| numbers.get(&n).is_some_and(|id| u64::from(id.index()) == n))
                );
                numbers.memory_usage()
            });
            // The arena grows by a quarter at a time.
            assert!(off <= on + on / 3, "{off} against {on} for {count}");
        }
    });
}

#[test]
fn the_plain_map_of_a_thread_that_has_exited_is_freed() {
    alone(|| {
        let numbers = Interner::<u64>::new();
        // This thread takes a seat first, so that it does not inherit the other's.
        numbers.intern(&0);
        on_threads([|| {
            numbers.disable_thread_safe_locking();
            (0..33_000).for_each(|n| _ = numbers.intern(&n));
        }]);
        let with_the_map = numbers.memory_usage();
        numbers.enable_thread_safe_locking();
        assert!(numbers.memory_usage() < with_the_map);
    });
}

#[test]
fn clearing_or_dropping_returns_all_memory_whichever_threads_interned() {
    in_both_modes(|threading| {
        let fill = |cx: &Context| {
            let intern = |n: u32| {
                (
                    cx.intern::<String>(&n.to_string()),
                    cx.intern_slice(&[n; 9]),
                )
            };
            (0..5000).for_each(|n| _ = intern(n));
            on_threads([|| (5000..20_000).for_each(|n| _ = intern(n)); 3]);
        };
        let before = settled_bytes();
        let mut cx = Context::with_threading(threading);
        fill(&cx);
        assert!(settled_bytes() - before > 20 * NOISE);
        cx.clear();
        assert_eq!((cx.memory_usage(), cx.usage()), (0, Vec::new()));
        assert!(settled_bytes() - before < NOISE);
        fill(&cx);
        drop(cx);
        assert!(settled_bytes() - before < NOISE);
    });
}

#[test]
fn a_small_table_leaves_not_one_byte_behind() {
    in_both_modes(|threading| {
        let use_and_drop = || {
            let cx = Context::with_threading(threading);
            cx.intern("base");
            let scope = cx.freeze().scope();
            (0..50).for_each(|n| _ = scope.intern(n.to_string().as_str()));
            scope.enable_thread_safe_locking();
            scope.disable_multithreading();
            scope.intern_owned(vec![1, 2, 3]);
        };
        // The epoch collector may free a record of an earlier thread's meanwhile.
        assert!((0..3).any(|_| tally(use_and_drop).1.bytes == 0));
    });
}

#[test]
fn threads_that_follow_one_another_share_one_record_and_leave_no_gap() {
    in_both_modes(|threading| {
        let numbers = Interner::<u32>::with_locking(threading == Threading::Enabled);
        let before = settled_bytes();
        for number in 0..1000 {
            on_threads([|| assert_eq!(numbers.intern(&number).index(), number)]);
        }
        assert!(settled_bytes() - before < 1000 * 64 + NOISE);
    });
}

#[test]
fn failed_inserts_and_idle_mode_changes_take_no_memory() {
    #[derive(PartialEq, Eq, Hash)]
    struct Fragile(u64);

    impl Clone for Fragile {
        fn clone(&self) -> Self {
            std::panic::resume_unwind(Box::new(()))
        }
    }

    alone(|| {
        let lists = Interner::<[Fragile]>::new();
        let items: Vec<_> = (0..3000).map(Fragile).collect();
        let round = || {
            for len in [1, 40, 3000] {
                assert!(std::panic::catch_unwind(|| lists.intern(&items[..len])).is_err());
                lists.disable_thread_safe_locking();
            }
            lists.enable_thread_safe_locking();
        };
        round();
        let used = lists.memory_usage();
        (0..200).for_each(|_| round());
        assert_eq!((lists.memory_usage(), lists.len()), (used, 0));
    });
}
