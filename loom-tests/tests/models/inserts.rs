//! Inserts that race for one slot.

use uniquer::Threading;
use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{Form, Value, large_model, model, race, sometimes};

use crate::{KindOf, Prize, cold_table, context, lost, table};

in_both_forms!(same_key, different_keys, first_use_of_a_kind);

fn same_key<T: ?Sized + Form>() {
    large_model(3, || {
        let (table, key) = (cold_table::<T>(), Key::at(0, 0));
        let (first_won, second_won) = race(|| table.intern(key), || table.intern(key));
        sometimes("the first wins", first_won && lost(Prize::Slot));
        sometimes("the second wins", second_won && lost(Prize::Slot));
        sometimes("both add a worker at once", lost(Prize::Array));
    });
}

fn different_keys<T: ?Sized + Form>() {
    model(3, || {
        let table = table::<T>(0, &[]);
        let won = race(
            || table.intern(Key::at(0, 0)),
            || table.intern(Key::at(8, 0)),
        );
        assert_eq!(won, (true, true));
        sometimes("both want one slot", lost(Prize::Slot));
    });
}

fn first_use_of_a_kind<T: ?Sized + Form>() {
    large_model(2, || {
        let cx = context(Threading::Enabled);
        let (table, key) = (KindOf::<T>::cold(&cx), Key::at(0, 0));
        race(|| table.intern(key), || table.intern(key));
        assert_eq!(cx.usage().len(), 1);
        sometimes("both add a link at once", lost(Prize::Link));
    });
}

#[test]
fn first_use_of_two_kinds() {
    model(3, || {
        let (cx, key) = (context(Threading::Enabled), Key::at(0, 0));
        let values = KindOf::<Value>::cold(&cx);
        let lists = KindOf::<[Value]>::cold(&cx);
        race(|| values.intern(key), || lists.intern(key));
        sometimes("both add a table at once", lost(Prize::Link));
    });
}

#[test]
fn a_loser_uses_its_index_again() {
    model(3, || {
        let (table, key) = (table::<Value>(0, &[]), Key::at(0, 0));
        let next = Key::at(8, 0);
        let ((), won) = race(
            || _ = table.intern(key),
            || (table.intern(key), table.intern(next)).0,
        );
        // Indices come in blocks of two.
        let index = table.expect(next).index();
        assert_eq!(index % 2, u32::from(won), "a loser left a gap");
        sometimes("the second loses", !won && lost(Prize::Slot));
    });
}

#[test]
fn colliding_hashes() {
    model(3, || {
        let (table, key) = (table::<Value>(0, &[]), Key::at(0, 0));
        race(
            || table.intern(key),
            || (table.intern(key.twin(1)), table.intern(key)),
        );
        sometimes("both want one slot", lost(Prize::Slot));
    });
}

#[test]
fn colliding_hashes_that_outgrow_their_leaf() {
    model(3, || {
        let key = Key::at(0, 0);
        let table = table::<Value>(1, &[key, key.twin(1)]);
        race(|| table.intern(key.twin(2)), || table.expect(key.twin(1)));
        let leaves = table.shape().leaves;
        assert!(leaves.len() == 1 && leaves[0].buckets > 2, "{leaves:?}");
    });
}
