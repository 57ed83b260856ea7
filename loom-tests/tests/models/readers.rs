//! Resolving, counting and iterating beside inserts.

use std::cell::Cell;

use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{Form, Owner, Value, model, race, sometimes};

use crate::{Prize, cold_table, lost, table};

in_both_forms!(
    resolve_after_get,
    resolve_after_a_lost_race,
    iterate_beside_an_insert
);

fn resolve_after_get<T: ?Sized + Form>() {
    model(2, || {
        let (table, key) = (table::<T>(0, &[]), Key::at(0, 0));
        let has_returned = Cell::new(false);
        // The second insert takes the first one's place in the worker's record.
        let insert_two = || {
            table.intern(key);
            has_returned.set(true);
            table.intern(Key::at(8, 0));
        };
        race(insert_two, || {
            let found = table.get(key);
            sometimes(
                "found before its intern returns",
                found.is_some() && !has_returned.get(),
            );
            if let Some(id) = found {
                table.expect_resolves(id, key);
            }
        });
    });
}

fn resolve_after_a_lost_race<T: ?Sized + Form>() {
    model(3, || {
        let (table, key) = (table::<T>(0, &[]), Key::at(0, 0));
        let (_, won) = race(
            || table.intern(key),
            || {
                let entry = Owner::intern_with(&*table, key);
                table.expect_resolves(entry.id(), key);
                table.note_entry(key, entry)
            },
        );
        sometimes("the resolver lost", !won && lost(Prize::Slot));
    });
}

/// The reader has only indices to go by, and meets the pages as they appear.
fn iterate_beside_an_insert<T: ?Sized + Form>() {
    model(3, || {
        let (table, key) = (cold_table::<T>(), Key::at(0, 0));
        let (_, keys) = race(|| table.intern(key), || table.keys());
        assert!(keys.is_empty() || keys == [key]);
        sometimes("too early", keys.is_empty());
        sometimes("in time", keys == [key]);
    });
}

#[test]
fn an_index_that_leads_to_a_value_is_found_by_key() {
    model(3, || {
        let (table, key) = (table::<Value>(0, &[]), Key::at(0, 0));
        let look = || {
            table
                .id_at(0)
                .inspect(|&id| assert_eq!(table.expect(key), id))
        };
        let (_, found) = race(|| table.intern(key), look);
        sometimes("found", found.is_some());
    });
}

#[test]
fn what_was_found_is_counted() {
    model(3, || {
        let (table, key) = (table::<Value>(0, &[]), Key::at(0, 0));
        let insert_two = || (table.intern(key), table.intern(Key::at(8, 0)));
        let (_, count) = race(insert_two, || table.get(key).map(|_| table.len()));
        assert_ne!(count, Some(0), "an entry is not counted");
        sometimes("one is counted", count == Some(1));
    });
}

#[test]
fn what_was_found_is_iterated() {
    model(3, || {
        let (table, key) = (table::<Value>(0, &[]), Key::at(0, 0));
        let look = || table.get(key).map(|_| assert_eq!(table.keys(), [key]));
        let (_, found) = race(|| table.intern(key), look);
        sometimes("found", found.is_some());
    });
}

#[test]
fn what_was_counted_is_found() {
    model(3, || {
        let (table, keys) = (table::<Value>(0, &[]), [Key::at(0, 0), Key::at(8, 0)]);
        let look = || {
            let counted = table.len();
            for &key in &keys[..counted] {
                table.expect(key);
            }
            counted
        };
        let (_, counted) = race(|| keys.map(|key| table.intern(key)), look);
        sometimes("one is counted", counted == 1);
        sometimes("both are counted", counted == 2);
    });
}

#[test]
fn a_loser_is_never_an_entry() {
    model(3, || {
        let (table, key) = (table::<Value>(0, &[]), Key::at(0, 0));
        let (first_won, ()) = race(
            || table.intern(key),
            || {
                if table.intern(key) {
                    // Index 0 is the first thread's, whose flag may still be up.
                    assert_eq!((table.id_at(0), table.len()), (None, 1));
                }
            },
        );
        sometimes("the first loses", !first_won && lost(Prize::Slot));
    });
}
