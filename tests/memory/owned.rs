//! What values declare that they own is counted and limited, however they arrive.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use uniquer::{CapacityError, Context, Interner};

use crate::allocator::tally;
use crate::{alone, in_both_modes, on_threads};

/// Less than any value of these tests owns, and more than their tables take.
const SLACK: usize = 50_000;
const LARGE: usize = 100_000;

fn blob(number: u8) -> Vec<u8> {
    vec![number; LARGE]
}

#[track_caller]
fn assert_counts(blobs: usize, usage: usize) {
    assert!(
        (blobs * LARGE..blobs * LARGE + SLACK).contains(&usage),
        "{usage}"
    );
}

#[test]
fn the_report_matches_the_allocator() {
    in_both_modes(|threading| {
        let mut cx = Context::with_threading(threading);
        cx.count_owned_memory(String::capacity);
        cx.count_owned_memory(|list: &[String]| list.iter().map(String::capacity).sum());
        // The threads race for each value, and only the winner's counts.
        on_threads([(); 3].map(|()| {
            || {
                for number in 0..3000 {
                    let text = number.to_string().repeat(number % 40);
                    cx.intern::<String>(&text);
                    cx.intern_iter([text.clone(), text]);
                }
            }
        }));
        let reported = cx.memory_usage();
        assert_eq!(
            reported,
            cx.usage().iter().map(|kind| kind.bytes).sum::<usize>()
        );
        let freed = tally(|| cx.clear()).1.bytes.unsigned_abs();
        assert!(
            reported.abs_diff(freed) <= freed / 100,
            "{reported} against {freed}"
        );
    });
}

#[test]
fn every_way_in_is_counted_and_limited() {
    type Intern = fn(&mut Context, Vec<u8>) -> bool;
    let ways: [Intern; 6] = [
        |cx, value| cx.try_intern::<Vec<u8>>(&value).is_ok(),
        |cx, value| cx.try_intern_mut::<Vec<u8>>(&value).is_ok(),
        |cx, value| cx.try_intern_owned(value).is_ok(),
        |cx, value| cx.try_intern_batch::<Vec<u8>>([&value], drop).is_ok(),
        |cx, value| {
            let make = || Ok::<_, CapacityError>(value.clone());
            cx.try_intern_with::<Vec<u8>, _, _>(&value, make).is_ok()
        },
        |cx, value| {
            let source = Context::new();
            cx.try_import(&source, &source.intern::<Vec<u8>>(&value))
                .is_ok()
        },
    ];
    in_both_modes(|threading| {
        for intern in ways {
            let mut cx = Context::with_threading(threading);
            cx.count_owned_memory(Vec::<u8>::capacity);
            cx.set_memory_limit(Some(3 * LARGE + SLACK));
            let accepted = [0, 1, 2, 3, 0].map(|number| intern(&mut cx, blob(number)));
            assert_eq!(accepted, [true, true, true, false, true]);
            assert_counts(3, cx.memory_usage());
            assert!(intern(&mut cx, vec![4]));
        }
    });
}

#[test]
fn the_declaration_covers_earlier_values_and_outlasts_them() {
    alone(|| {
        macro_rules! check {
            ($owner:ident) => {
                let [mut kept, _] = [0, 1].map(|number| $owner.intern_owned(blob(number)).id());
                assert_counts(0, $owner.memory_usage());
                (0..2).for_each(|_| $owner.count_owned_memory(Vec::<u8>::capacity));
                assert_counts(2, $owner.memory_usage());
                $owner.collect(&mut kept);
                assert_counts(1, $owner.memory_usage());
                $owner.clear();
                assert_counts(0, $owner.memory_usage());
                $owner.intern_owned(blob(0));
                assert_counts(1, $owner.memory_usage());
            };
        }
        let (mut interner, mut cx) = (Interner::<Vec<u8>>::new(), Context::new());
        check!(interner);
        check!(cx);

        let base = cx.freeze();
        let scope = base.scope();
        (0..3).for_each(|number| _ = scope.intern::<Vec<u8>>(&blob(number)));
        assert_counts(2, scope.memory_usage());
        assert_counts(1, base.memory_usage());
    });
}

#[test]
fn a_hit_asks_nothing() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    alone(|| {
        let mut words = Interner::<String>::new();
        words.count_owned_memory(|_| CALLS.fetch_add(1, Relaxed));
        (0..5).for_each(|_| _ = words.intern(&String::new()));
        assert_eq!(CALLS.load(Relaxed), 1);
    });
}

#[test]
fn a_later_change_is_counted_even_past_the_limit() {
    alone(|| {
        let (mut words, limit) = (Interner::<String>::new(), LARGE + SLACK);
        words.set_memory_limit(Some(limit));
        assert_eq!(words.recount_owned_memory(0, LARGE), Ok(()));
        let grown = words.recount_owned_memory(LARGE, 3 * LARGE);
        assert_eq!(grown, Err(CapacityError::MemoryLimit { limit }));
        assert_eq!(words.recount_owned_memory(3 * LARGE, 2 * LARGE), Ok(()));
        assert_counts(2, words.memory_usage());
        // More is given back than was ever declared.
        assert_eq!(words.recount_owned_memory(usize::MAX, 0), Ok(()));
        assert_counts(0, words.memory_usage());
    });
}
