//! The other ways to insert, each racing for one value.

use std::slice;

use uniquer::{CapacityError, HeaderSlice, Interner, SymbolTable, symbols};
use uniquer_loom_tests::keys::{Fixed, Key};
use uniquer_loom_tests::{Form, Value, in_every_seat, large_model, model, race, sometimes};

use crate::{Prize, lost, table};

/// Races `insert` against itself.
fn race_for_a_slot<R>(insert: impl Fn() -> R) -> (R, R) {
    let results = race(&insert, &insert);
    sometimes("both want one slot", lost(Prize::Slot));
    results
}

#[test]
fn by_value() {
    model(3, || {
        let (table, key) = (table::<Value>(0, &[]), Key::at(0, 0));
        race_for_a_slot(|| table.note_entry(key, table.intern_owned(Value::new(key))));
    });
}

#[test]
fn from_an_iterator() {
    model(3, || {
        let (table, key) = (table::<[Value]>(0, &[]), Key::at(0, 0));
        race_for_a_slot(|| table.note_entry(key, table.intern_iter([Value::new(key)])));
    });
}

#[test]
fn as_a_handle_that_dereferences() {
    model(3, || {
        let (lists, key) = (Interner::<[Value], Fixed>::default(), Key::at(0, 0));
        let list = [Value::new(key)];
        in_every_seat(|| lists.warm_up(&list[..]));
        let (one, other) = race_for_a_slot(|| {
            let interned = lists.intern_ref(&list);
            assert_eq!(interned.key(), key);
            interned
        });
        assert!(one == other && lists.len() == 1);
    });
}

#[test]
fn with_a_header() {
    model(3, || {
        let lists = Interner::<HeaderSlice<Value, Value>, Fixed>::default();
        let (header, item) = (Key::at(0, 0), Value::new(Key::at(8, 0)));
        in_every_seat(|| lists.warm_up((item.clone(), [item.clone()])));
        let (one, other) = race_for_a_slot(|| {
            let entry = lists.intern_with_header(Value::new(header), slice::from_ref(&item));
            assert!(entry.value().header.key() == header && entry.value().slice[0] == item);
            entry
        });
        assert!(one.id() == other.id() && one.inserted() != other.inserted());
    });
}

#[test]
fn in_batches_of_opposite_order() {
    model(2, || {
        let table = Interner::<Value, Fixed>::default();
        let values = [0, 8].map(|prefix| Value::new(Key::at(prefix, 0)));
        in_every_seat(|| table.warm_up(values[0].clone()));
        let batch = |order: [usize; 2]| {
            let mut ids = Vec::new();
            table.intern_batch(order.map(|at| &values[at]), |id| ids.push(id));
            ids
        };
        let (one, other) = race(|| batch([0, 1]), || batch([1, 0]));
        assert_eq!([one[0], one[1]], [other[1], other[0]]);
        assert!(table[one[0]] == values[0] && table[one[1]] == values[1] && table.len() == 2);
        sometimes("both want one slot", lost(Prize::Slot));
    });
}

/// A batch reads the mode once for a run of hits, so it can have changed when the run ends.
#[test]
fn in_a_batch_while_locking_turns_off() {
    large_model(2, || {
        let table = Interner::<Value, Fixed>::default();
        let [old, new] = [0, 8].map(|prefix| Value::new(Key::at(prefix, 0)));
        in_every_seat(|| table.warm_up(old.clone()));
        let old_id = table.intern(&old);
        let mut ids = Vec::new();
        let ((), new_id) = race(
            || table.intern_batch([&old, &new], |id| ids.push(id)),
            || (table.disable_thread_safe_locking(), table.intern(&new)).1,
        );
        assert_eq!((ids, table.len()), (vec![old_id, new_id], 2));
        sometimes(
            "the batch turns locking on",
            table.is_thread_safe_locking_enabled(),
        );
    });
}

#[test]
fn with_a_constructor_that_fails() {
    model(3, || {
        let (table, key) = (table::<Value>(0, &[]), Key::at(0, 0));
        let fail = || {
            let result = table.try_intern_with(&key, || Err::<Value, _>(CapacityError::Storage));
            result.map(|entry| table.note_entry(key, entry))
        };
        let (inserted, result) = race(|| table.intern(key), fail);
        assert!(inserted);
        sometimes("it fails", result.is_err());
        sometimes("it is not needed", result.is_ok());
    });
}

#[test]
fn with_a_constructor_that_interns() {
    model(2, || {
        let table = table::<Value>(0, &[]);
        let [inner, outer] = [Key::at(0, 0), Key::at(8, 0)];
        let make = || (table.intern(inner), Value::new(outer)).1;
        race_for_a_slot(|| table.note_entry(outer, table.intern_with(&outer, make)));
    });
}

symbols! {
    struct Word: owned { FN = "fn" }
}

#[test]
fn as_a_symbol() {
    model(3, || {
        let words = SymbolTable::<Word>::new();
        in_every_seat(|| words.interner().warm_up("main"));
        let (one, other) = race_for_a_slot(|| {
            let word = words.intern("main");
            assert_eq!(&words[word], "main");
            word
        });
        assert!(one == other && one != Word::FN && words.len() == 2);
    });
}
