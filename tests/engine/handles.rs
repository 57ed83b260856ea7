//! Handles are small, checked and dense.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::{Barrier, Mutex};

use uniquer::{Context, ForeignHandle, Id, Interned, Interner};
use uniquer_prop_tests::Hashing;

use crate::support::{context, in_both_modes, interner, panic_message, race};

#[test]
fn a_handle_is_small_and_sits_beside_its_owner() {
    struct Session {
        cx: Context,
        main: Option<Id<str>>,
    }
    fn is_plain_data<T: Copy + Send + Sync + 'static>() {}

    is_plain_data::<Id<std::rc::Rc<u8>>>();
    assert_eq!(size_of::<Option<Id<[u128]>>>(), 8);
    assert_eq!(size_of::<Option<Interned<'_, [u8]>>>(), size_of::<usize>());

    let cx = Context::new();
    let main = Some(cx.intern("main"));
    let session = Box::new(Session { cx, main });
    assert_eq!(&session.cx[session.main.unwrap()], "main");
}

#[test]
fn a_handle_hashes_by_index_alone_and_differs_between_owners() {
    let [first, second] = [(); 2].map(|()| Interner::<str>::new().intern("a"));
    assert_ne!(first, second);
    let hash = |id: Id<str>| Hashing::Good.hash_one(id);
    assert_eq!(
        [hash(first), hash(second)],
        [Hashing::Good.hash_one(0_u32); 2]
    );
}

#[test]
fn a_foreign_handle_is_refused_even_where_its_index_exists() {
    in_both_modes(|locking| {
        let [ours, theirs] = [(); 2].map(|()| Interner::<str>::with_locking(locking));
        let [cx, other_cx] = [(); 2].map(|()| context(locking));
        let foreign = [theirs.intern("a"), other_cx.intern("a")];
        assert_eq!(cx.resolve(foreign[1]), Err(ForeignHandle), "no table yet");
        ours.intern("a");
        cx.intern("a");
        for id in foreign {
            assert_eq!(ours.resolve(id), Err(ForeignHandle));
            assert_eq!(cx.resolve(id), Err(ForeignHandle));
            assert!(panic_message(|| &ours[id]).contains("another interner"));
            assert!(panic_message(|| cx.interned(id)).contains("another interner"));
        }
    });
}

#[test]
fn clear_refuses_old_handles_and_keeps_the_mode() {
    in_both_modes(|locking| {
        let (mut names, mut cx) = (Interner::<str>::with_locking(locking), context(locking));
        let old = (names.intern("old"), cx.intern("old"));
        names.clear();
        cx.clear();
        assert_eq!((names.get("old"), cx.get("old")), (None, None));
        assert_eq!(
            (names.intern("new").index(), cx.intern("new").index()),
            (0, 0)
        );
        assert!(names.resolve(old.0).is_err() && cx.resolve(old.1).is_err());
        assert_eq!(names.is_thread_safe_locking_enabled(), locking);
        assert_eq!(cx.is_thread_safe_locking_enabled(), locking);
    });
}

#[test]
fn a_made_up_index_is_refused_or_gives_a_whole_entry() {
    in_both_modes(|locking| {
        let cx = context(locking);
        let texts: Vec<_> = (0..100).map(|n| format!("{n:é>300}")).collect();
        for (number, text) in (0_u64..).zip(&texts) {
            cx.intern(text.as_str());
            cx.intern(&number);
        }
        let around_powers = (0..32).flat_map(|bit| [1 << bit, (1 << bit) + 1, u32::MAX >> bit]);
        for index in (0..10_000).chain(around_powers) {
            let text = texts.get(index as usize).map(String::as_str);
            assert_eq!(cx.value_at::<str>(index), text);
            assert_eq!(cx.id_at::<str>(index), text.and_then(|text| cx.get(text)));
            assert_eq!(cx.value_at(index).copied(), text.map(|_| u64::from(index)));
            assert_eq!(cx.id_at::<char>(index), None);
        }
    });
}

#[test]
fn one_thread_numbers_its_values_in_order_and_they_never_move() {
    in_both_modes(|locking| {
        let names = Interner::<str>::with_locking(locking);
        let first: &str = &names[names.intern("0")];
        for number in 0..50_000 {
            assert_eq!(names.intern(&number.to_string()).index(), number);
        }
        assert!(ptr::eq(first, &names[names.intern("0")]));
        let listed = names.iter().map(|(id, name)| (id.index(), name.parse()));
        assert!(listed.eq((0..50_000).map(|number| (number, Ok(number)))));
    });
}

/// Has this thread and another one, which stays alive, call `turn` in alternation.
fn take_turns<O: Send>(owner: O, turn: impl Fn(&mut O, u32) + Sync) {
    let (owner, barrier) = (Mutex::new(owner), Barrier::new(2));
    let failures = race(2, |thread| {
        let mut failures = 0;
        for number in 0..200 {
            if number as usize % 2 == thread
                && let Ok(mut owner) = owner.lock()
            {
                // A panic would leave the other thread at the barrier.
                let turn = AssertUnwindSafe(|| turn(&mut owner, number));
                failures += u32::from(panic::catch_unwind(turn).is_err());
            }
            barrier.wait();
        }
        failures
    });
    assert_eq!(failures, [0, 0]);
}

#[test]
fn threads_that_take_turns_number_their_values_in_order() {
    in_both_modes(|locking| {
        take_turns(crate::support::context(locking), |cx, number| {
            assert_eq!(cx.intern_mut(&number).index(), number);
            assert_eq!(cx.intern_mut(number.to_string().as_str()).index(), number);
        });
        take_turns(Interner::<str>::with_locking(locking), |names, number| {
            names.disable_thread_safe_locking();
            assert_eq!(names.intern(&number.to_string()).index(), number);
        });
        // What was interned with locking on comes before all that a lone thread adds later.
        take_turns(Interner::<u32>::with_locking(locking), |numbers, number| {
            numbers.intern(&number);
            let highest = numbers.iter().map(|(id, _)| id.index()).max();
            assert!(Some(numbers.intern_mut(&!number).index()) > highest);
        });
    });
}

#[test]
fn gaps_are_at_most_one_block_for_each_thread_however_many_races_are_lost() {
    const THREADS: usize = 4;
    const VALUES: u32 = 3000;
    const BLOCK: u32 = 1024;
    in_both_modes(|locking| {
        let numbers = Interner::<u32>::with_locking(locking);
        let all_missed = Barrier::new(THREADS);
        race(THREADS, |_| {
            for number in 0..VALUES {
                // All threads but one lose the race for each value.
                numbers.intern_with(&number, || {
                    all_missed.wait();
                    number
                });
            }
        });
        let indices: HashSet<u32> = numbers.iter().map(|(id, _)| id.index()).collect();
        assert_eq!(indices.len(), VALUES as usize);
        let bound = VALUES + THREADS as u32 * BLOCK;
        assert!(indices.iter().all(|&index| index < bound));
        for index in 0..bound {
            assert_eq!(numbers.id_at(index).is_some(), indices.contains(&index));
        }
    });
}

fn assert_distinct_under(hashing: Hashing, locking: bool) {
    let numbers = interner::<u64>(hashing, locking);
    for number in 0..10_000 {
        assert_eq!(u64::from(numbers.intern(&number).index()), number);
    }
    numbers.enable_thread_safe_locking();
    for number in (0..10_000).step_by(37) {
        assert_eq!(numbers.get(&number), numbers.id_at(number as u32));
    }
    assert!(numbers.iter().map(|(_, &number)| number).eq(0..10_000));
}

#[test]
fn ten_thousand_values_stay_distinct_under_a_constant_hasher() {
    in_both_modes(|locking| assert_distinct_under(Hashing::Constant, locking));
}

#[test]
fn ten_thousand_values_stay_distinct_under_an_identity_hasher() {
    in_both_modes(|locking| assert_distinct_under(Hashing::Identity, locking));
}

#[test]
fn equal_bits_of_different_types_stay_distinct_when_hashes_collide() {
    in_both_modes(|locking| {
        let cx = Context::with_threading_and_hasher(Default::default(), Hashing::Constant);
        if !locking {
            cx.disable_multithreading();
        }
        let [i8, i16] = ["i8", "i16"].map(|name| cx.intern(name));
        let ones = [i8, i16].map(|ty| cx.intern(&(1_u64, ty)));
        assert_eq!(ones.map(|one| &cx[cx[one].1]), ["i8", "i16"]);
        cx.intern(&1_u8);
        assert_eq!((cx.get(&1_i8), cx.get(&1_u16)), (None, None));
    });
}

#[test]
fn a_capacity_changes_no_result() {
    for capacity in [0, 1, 7, 8, 9, 512, 513, 5000, 100_000] {
        let numbers = Interner::<u32>::with_capacity(capacity);
        for number in (0..3000).chain(0..3000) {
            assert_eq!(numbers.intern(&number).index(), number);
        }
    }
}
