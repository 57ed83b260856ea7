//! Replacing a leaf, and the directory that follows it.

use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{Value, large_model, model, race, sometimes};

use crate::{Prize, Table, lost, table};

/// One leaf whose first bucket is full, and a key that passes that bucket and so splits it.
fn about_to_split() -> (Table, Key) {
    (table(1, &[Key::at(0, 0), Key::at(8, 0)]), Key::at(9, 0))
}

#[test]
fn insert_against_a_split() {
    large_model(3, || {
        let (table, splitter) = about_to_split();
        race(|| table.intern(splitter), || table.intern(Key::at(1, 1)));
        assert_eq!(table.depths(), [1, 1]);
        sometimes(
            "the insert meets a frozen slot and helps",
            lost(Prize::Branch),
        );
    });
}

#[test]
fn same_key_against_its_split() {
    model(2, || {
        let (table, splitter) = about_to_split();
        race(|| table.intern(splitter), || table.intern(splitter));
        assert_eq!(table.depths(), [1, 1]);
        sometimes("both want one slot", lost(Prize::Slot));
    });
}

#[test]
fn get_against_a_split() {
    model(3, || {
        let (table, splitter) = about_to_split();
        let look = || {
            table.expect(Key::at(8, 0));
            // Once found, always found.
            table.get(splitter).inspect(|_| _ = table.expect(splitter))
        };
        let (_, found) = race(|| table.intern(splitter), look);
        assert_eq!(table.depths(), [1, 1]);
        sometimes("the new key is absent", found.is_none());
        sometimes("the new key is found", found.is_some());
    });
}

#[test]
fn two_splitters() {
    large_model(3, || {
        let full = [Key::at(0, 0), Key::at(8, 0), Key::at(1, 1), Key::at(9, 1)];
        let table = table::<Value>(1, &full);
        race(
            || table.intern(Key::at(2, 0)),
            || table.intern(Key::at(10, 0)),
        );
        assert_eq!(table.depths(), [1, 1]);
        sometimes("both build a branch", lost(Prize::Branch));
    });
}

#[test]
fn the_first_leaf_grows_under_two_inserts() {
    model(2, || {
        let table = table::<Value>(0, &[Key::at(0, 0), Key::at(8, 1)]);
        race(
            || table.intern(Key::at(1, 0)),
            || table.intern(Key::at(9, 1)),
        );
        assert_eq!(table.shape().leaves[0].buckets, 2);
        sometimes("both build a larger leaf", lost(Prize::Branch));
    });
}

/// Two leaves that are both about to split, and the keys that split them.
fn both_about_to_split() -> (Table, [Key; 2]) {
    let keys = [0, 4, 8, 12].map(|prefix| Key::at(prefix, 0));
    (table(2, &keys), [Key::at(5, 0), Key::at(13, 0)])
}

#[test]
fn two_threads_grow_the_directory() {
    large_model(2, || {
        let (table, [low, high]) = both_about_to_split();
        race(|| table.intern(low), || table.intern(high));
        assert_eq!(table.depths(), [2; 4]);
        assert_eq!(table.shape().directory_depth, 2);
        sometimes("both build a directory", lost(Prize::Directory));
    });
}

#[test]
fn get_against_directory_growth() {
    model(3, || {
        let (table, [low, _]) = both_about_to_split();
        assert_eq!(table.shape().directory_depth, 1);
        let look = || [4, 8].map(|prefix| table.expect(Key::at(prefix, 0)));
        race(|| table.intern(low), look);
        assert_eq!(table.shape().directory_depth, 2);
    });
}

/// The directory is deep enough already, so the reader learns of the new leaves from its hints.
#[test]
fn get_against_repaired_hints() {
    model(3, || {
        let (table, [low, high]) = both_about_to_split();
        table.intern(low);
        let look = || assert_eq!(table.get(Key::at(12, 1)), None);
        race(|| table.intern(high), look);
        assert_eq!(table.depths(), [2; 4]);
    });
}
