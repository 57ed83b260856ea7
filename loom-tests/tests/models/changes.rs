//! Mode changes against each other.

use std::sync::Arc;

use uniquer::{Threading, ThreadingError};
use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{LoomPool, Model, Value, large_model, model, race, sometimes, take_seat};

use crate::{Context, KindOf, State, context, state, table, waited};

/// Each thread makes its change and then interns one key, in a context that the first owns.
fn race_changes<A, B>(first: fn(&Context) -> A, second: fn(&Context) -> B) -> (A, B, State) {
    let (cx, key) = (context(Threading::Disabled), Key::at(8, 0));
    let table: KindOf<'_> = KindOf::warm(&cx, &[Key::at(0, 0)]);
    let (a, b) = race(
        || (first(&cx), table.intern(key)).0,
        || (second(&cx), table.intern(key)).0,
    );
    (a, b, state(&cx))
}

fn set_pool<const THREADS: usize>(cx: &Context) -> Result<(), ThreadingError> {
    cx.set_thread_pool(Arc::new(LoomPool {
        first: 2,
        threads: THREADS,
    }))
}

#[test]
fn two_enables() {
    model(3, || {
        let enable = Context::enable_thread_safe_locking;
        assert_eq!(race_changes(enable, enable).2, State::Locking);
    });
}

#[test]
fn enable_against_disable() {
    large_model(2, || {
        let (.., end) = race_changes(
            Context::enable_multithreading,
            Context::disable_multithreading,
        );
        sometimes("the enable is last", end == State::Multithreaded(1));
        sometimes("the disable is last", end == State::Off);
        sometimes("an intern is last", end == State::Locking);
    });
}

#[test]
fn two_disables() {
    large_model(2, || {
        let disable = Context::disable_multithreading;
        let (.., end) = race_changes(disable, disable);
        assert!(matches!(end, State::Off | State::Locking));
        sometimes(
            "ownership passes during an insert",
            end == State::Off && waited(),
        );
    });
}

#[test]
fn two_external_pools() {
    model(3, || {
        let refused = Err(ThreadingError::MultithreadingEnabled);
        let outcome = race_changes(set_pool::<2>, set_pool::<3>);
        let first_won = outcome == (Ok(()), refused, State::Multithreaded(2));
        assert!(first_won || outcome == (refused, Ok(()), State::Multithreaded(3)));
        sometimes("the first wins", first_won);
        sometimes("the second wins", !first_won);
    });
}

#[test]
fn external_pool_against_disable() {
    large_model(2, || {
        let (result, (), end) = race_changes(set_pool::<2>, Context::disable_multithreading);
        assert_eq!(result, Ok(()));
        assert_ne!(end, State::Multithreaded(1));
        sometimes("the pool is in use", end == State::Multithreaded(2));
        sometimes("the pool is only remembered", end == State::Off);
    });
}

/// The owner can find the mode as it left it, off, and yet no longer be the owner.
#[test]
fn off_on_off_by_different_threads() {
    Model { bound: 2, seats: 3 }.check_large(|| {
        let (cx, key) = (context(Threading::Disabled), Key::at(8, 0));
        let table: KindOf<'_> = KindOf::warm(&cx, &[]);
        let on_then_off = || {
            cx.enable_thread_safe_locking();
            take_seat(2);
            cx.disable_multithreading();
            table.intern(key)
        };
        let (_, heir_won) = race(|| table.intern(key), on_then_off);
        sometimes("the last owner inserts", heir_won);
    });
}

/// A thread's old plain map is still there when it becomes the owner again.
#[test]
fn an_owner_returns() {
    large_model(3, || {
        let (cx, old) = (context(Threading::Disabled), Key::at(0, 0));
        let table: KindOf<'_> = KindOf::warm(&cx, &[old]);
        race(
            || (cx.disable_multithreading(), table.intern(Key::at(8, 0))),
            || table.expect(old),
        );
        sometimes("it ends as the owner", state(&cx) == State::Off);
    });
}

/// The owner's key leaves its plain map, and any of the owner's loads may be stale.
#[test]
fn the_owner_looks_while_another_takes_over() {
    large_model(2, || {
        let (cx, old) = (context(Threading::Disabled), Key::at(0, 0));
        let table: KindOf<'_> = KindOf::warm(&cx, &[old]);
        race(
            || table.expect(old),
            || (cx.disable_multithreading(), table.intern(Key::at(8, 0))),
        );
        sometimes("the lookup turns locking on", state(&cx) == State::Locking);
    });
}

/// Its twin makes the first guess fail, so the change can also come between that and the search.
#[test]
fn the_owner_looks_while_locking_turns_on() {
    model(3, || {
        let (cx, old) = (context(Threading::Disabled), Key::at(0, 0));
        let table: KindOf<'_> = KindOf::warm(&cx, &[old.twin(1), old]);
        race(|| table.expect(old), || cx.enable_thread_safe_locking());
        assert_eq!(state(&cx), State::Locking);
    });
}

/// The fourth word fills the largest plain map, so its insert moves them all to the trie.
#[test]
fn a_plain_map_overflows_while_another_thread_looks() {
    large_model(2, || {
        let (cx, old) = (
            context(Threading::Disabled),
            [Key::at(0, 0), Key::at(8, 1), Key::at(4, 1)],
        );
        let table: KindOf<'_> = KindOf::warm(&cx, &old);
        let overflow = || (table.intern(Key::at(12, 0)), table.intern(Key::at(2, 0)));
        race(overflow, || old.map(|key| table.expect(key)));
        sometimes("the change waits for an insert", waited());
    });
}

#[test]
fn a_lone_interner_changes_mode() {
    large_model(2, || {
        let (table, key) = (table::<Value>(0, &[]), Key::at(0, 0));
        race(
            || table.intern(key),
            || (table.disable_thread_safe_locking(), table.intern(key)),
        );
        sometimes("the change waits for the insert", waited());
    });
}
