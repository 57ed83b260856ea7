//! The parallel helpers, on an external pool of loom threads.

use std::sync::Arc;

use uniquer::Threading;
use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{LoomPool, Model, race, race_all, sometimes};

use crate::{Context, KindOf, Prize, State, context, lost, state, waited};

const THREE_THREADS: Model = Model { bound: 2, seats: 3 };

fn set_pool(cx: &Context, first: usize, threads: usize) {
    cx.set_thread_pool(Arc::new(LoomPool { first, threads }))
        .unwrap();
}

#[test]
fn workers_intern_beside_what_was_interned_with_locking_off() {
    THREE_THREADS.check(|| {
        let (cx, old) = (context(Threading::Disabled), Key::at(0, 0));
        let table: KindOf<'_> = KindOf::warm(&cx, &[old]);
        set_pool(&cx, 1, 2);
        let item = |_| _ = (table.expect(old), table.intern(Key::at(8, 0)));
        race_all([&mut || cx.parallel_for(0..2, item)]);
        sometimes("two workers want one slot", lost(Prize::Slot));
    });
}

#[test]
fn a_worker_disables() {
    THREE_THREADS.check_large(|| {
        let cx = context(Threading::Disabled);
        let table: KindOf<'_> = KindOf::warm(&cx, &[]);
        set_pool(&cx, 1, 2);
        let item = |index| {
            if index == 0 {
                cx.disable_multithreading();
            }
            table.intern(Key::at(8, 0));
        };
        race_all([&mut || cx.parallel_for(0..2, item)]);
        assert!(matches!(state(&cx), State::Off | State::Locking));
        sometimes("the change waits for the other worker", waited());
    });
}

#[test]
fn another_thread_disables() {
    THREE_THREADS.check_large(|| {
        let cx = context(Threading::Disabled);
        let table: KindOf<'_> = KindOf::warm(&cx, &[]);
        set_pool(&cx, 2, 1);
        let keys = [Key::at(0, 0), Key::at(8, 0)];
        let (inserted, disabler_won) = race(
            || cx.parallel_map(&keys, |&key| table.intern(key)),
            || (cx.disable_multithreading(), table.intern(keys[1])).1,
        );
        assert_eq!(inserted, [true, !disabler_won]);
        assert!(matches!(state(&cx), State::Off | State::Locking));
        sometimes("the change waits for an item", waited());
    });
}

#[test]
fn the_lowest_failure_is_reported() {
    Model { bound: 3, seats: 0 }.check(|| {
        let cx = context(Threading::Enabled);
        cx.disable_multithreading();
        set_pool(&cx, 1, 2);
        let ran = std::sync::Mutex::new(Vec::new());
        let item = |index| {
            ran.lock().unwrap().push(index);
            if index == 0 { Ok(()) } else { Err(index) }
        };
        race_all([&mut || assert_eq!(cx.try_parallel_for(0..3, item), Err(1))]);
        let ran = ran.into_inner().unwrap();
        assert_eq!(ran.iter().filter(|&&index| index == 0).count(), 1);
        sometimes("a later item fails first", ran == [0, 2, 1]);
        sometimes("a failure stops the rest", ran == [0, 1]);
    });
}
