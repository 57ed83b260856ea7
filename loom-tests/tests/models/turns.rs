//! What a thread may do while it has stopped all other inserts: save, or take over their indices.

use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{Form, Value, large_model, model, race, sometimes};

use crate::{Table, table, waited};

fn saved_keys(table: &Table) -> Vec<Key> {
    let entries = table.saved_entries();
    entries.iter().map(|(_, value)| value.key()).collect()
}

/// The earlier key has the lower index, so a plain walk can pass it and still meet the later one.
#[test]
fn a_save_holds_no_key_without_the_one_before() {
    model(2, || {
        let (table, keys) = (table::<Value>(0, &[]), [Key::at(0, 0), Key::at(8, 0)]);
        let (_, saved) = race(|| keys.map(|key| table.intern(key)), || saved_keys(&table));
        assert!(keys.starts_with(&saved), "{saved:?}");
        sometimes("it waits for the first", saved.len() == 1 && waited());
    });
}

#[test]
fn a_save_leaves_the_owner_its_mode() {
    model(2, || {
        let (table, keys) = (table::<Value>(0, &[]), [Key::at(0, 0), Key::at(8, 0)]);
        table.disable_thread_safe_locking();
        let (_, saved) = race(|| keys.map(|key| table.intern(key)), || saved_keys(&table));
        assert!(keys.starts_with(&saved), "{saved:?}");
        assert!(!table.is_thread_safe_locking_enabled());
        sometimes("it comes between the two", saved.len() == 1);
    });
}

#[test]
fn a_new_owner_goes_on_from_the_last_index() {
    large_model(2, || {
        let (table, keys) = (table::<Value>(0, &[]), [Key::at(0, 0), Key::at(8, 0)]);
        // It stays off unless the first thread's insert comes after the second's change.
        table.disable_thread_safe_locking();
        race(
            || table.intern(keys[0]),
            || (table.disable_thread_safe_locking(), table.intern(keys[1])),
        );
        let is_off = !table.is_thread_safe_locking_enabled();
        let [first, second] = keys.map(|key| table.expect(key).index());
        assert!(!is_off || first + 1 == second, "{first} and {second}");
        sometimes("ownership passes during an insert", is_off && waited());
    });
}
