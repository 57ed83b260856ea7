//! Calls that cannot tell their thread, and hold a worker in place of a seat.

use uniquer::inspect::model_without_std;
use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{Value, large_model, race, sometimes};

use crate::{Table, table, waited};

/// An interner with locking off, whose plain map has `old`.
fn plain_table(old: Key) -> Table {
    model_without_std();
    let table = table::<Value>(0, &[]);
    table.disable_thread_safe_locking();
    table.intern(old);
    table
}

#[test]
fn calls_take_turns_with_the_plain_map() {
    large_model(2, || {
        let (old, new) = (Key::at(0, 0), Key::at(8, 0));
        let table = plain_table(old);
        race(|| table.intern(new), || (table.expect(old), table.get(new)));
        let is_off = !table.is_thread_safe_locking_enabled();
        sometimes("locking stays off", is_off);
        sometimes("an overlap turns it on", !is_off && waited());
    });
}

#[test]
fn two_calls_insert_one_key() {
    large_model(1, || {
        let (table, key) = (plain_table(Key::at(0, 0)), Key::at(8, 0));
        let (first_won, _) = race(|| table.intern(key), || table.intern(key));
        sometimes("the second wins", !first_won);
        sometimes("locking turns on", table.is_thread_safe_locking_enabled());
    });
}

#[test]
fn an_insert_meets_two_changes() {
    large_model(2, || {
        let (table, key) = (plain_table(Key::at(0, 0)), Key::at(8, 0));
        let on_then_off = || {
            table.enable_thread_safe_locking();
            table.disable_thread_safe_locking();
            table.get(key)
        };
        race(|| table.intern(key), on_then_off);
        sometimes("a change waits for the insert", waited());
    });
}
