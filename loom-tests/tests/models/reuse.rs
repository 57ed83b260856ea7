//! A leaf that is replaced, passes through the epoch and is filled again, all within one race.

use std::cell::Cell;

use loom::cell::UnsafeCell;
use uniquer::inspect::{Operation, PreparedSeat};
use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{large_model, observe, race, sometimes};

use crate::{Prize, Table, lost, table};

/// A table whose only leaf can be split twice by two inserts, the second of which can reuse it.
struct Scene {
    table: Table,
    first_leaf: usize,
}

impl Scene {
    fn new() -> Self {
        let table = table(1, &[Key::at(12, 0), Key::at(12, 0).twin(1)]);
        let first_leaf = table.shape().leaves[0].address;
        Self { table, first_leaf }
    }

    /// Retires the first leaf.
    fn split(&self) {
        self.table.intern(Key::at(0, 0));
    }

    /// Splits the upper half. If the first leaf is ready, it then holds the prefixes 8 to 11.
    fn split_again(&self) {
        self.table.intern(Key::at(9, 0));
    }

    fn split_and_reuse(&self) {
        self.split();
        PreparedSeat::flush_epoch();
        self.split_again();
    }

    fn is_reused(&self) -> bool {
        let leaves = self.table.shape().leaves;
        assert!(leaves.len() >= 3, "{leaves:?}");
        leaves.iter().any(|leaf| leaf.address == self.first_leaf)
    }

    /// Has loom check that every attempt to freeze the first leaf happens before it is reset. No result
    /// could show that, since loom never lets a load see a later store.
    fn guard_first_leaf(&self) {
        let first_leaf = self.table.shape().leaves[0];
        let slots = first_leaf.address..first_leaf.address + first_leaf.bytes;
        let exclusive_use = UnsafeCell::new(());
        observe(move |step| match step.operation {
            _ if !slots.contains(&step.address) => {}
            Operation::Exchange | Operation::Lose if step.point == Some("slot-freeze") => {
                exclusive_use.with(|_| ())
            }
            Operation::Store => exclusive_use.with_mut(|_| ()),
            _ => {}
        });
    }
}

fn stale_reader(look: fn(&Table)) {
    large_model(3, move || {
        let scene = Scene::new();
        let splits = Cell::new(0);
        let writer = || {
            splits.set(1);
            scene.split_and_reuse();
            splits.set(2);
        };
        race(writer, || {
            let before = splits.get();
            look(&scene.table);
            sometimes(
                "one lookup spans the reuse",
                (before, splits.get()) == (0, 2),
            );
        });
        assert!(scene.is_reused());
    });
}

/// The key shares its hash with an earlier one, so the reader's first guess cannot find it.
#[test]
fn a_stale_reader_finds_a_key_that_has_left_the_leaf() {
    stale_reader(|table| _ = table.expect(Key::at(12, 0).twin(1)));
}

#[test]
fn a_stale_reader_meets_a_key_that_came_with_the_reuse() {
    stale_reader(|table| _ = table.get(Key::at(9, 0)));
}

/// The second thread finds its slot vacant, and tries to fill it after the leaf has become another node's.
#[test]
fn a_stale_inserter_meets_the_reused_leaf() {
    large_model(2, || {
        let scene = Scene::new();
        race(
            || scene.split_and_reuse(),
            || scene.table.intern(Key::at(1, 1)),
        );
        sometimes("its exchange fails", scene.is_reused() && lost(Prize::Slot));
    });
}

/// The second thread passes the full bucket too, and so sets out to split the same leaf.
#[test]
fn a_stale_splitter_holds_the_reuse_back() {
    large_model(2, || {
        let scene = Scene::new();
        race(
            || scene.split_and_reuse(),
            || scene.table.intern(Key::at(1, 0)),
        );
        sometimes("the leaf is reused", scene.is_reused());
        sometimes("a pin holds it back", !scene.is_reused());
    });
}

#[test]
fn the_stale_splitter_itself_releases_the_leaf() {
    large_model(2, || {
        let scene = Scene::new();
        scene.guard_first_leaf();
        race(
            || (scene.split(), scene.split_again()),
            || {
                (
                    scene.table.intern(Key::at(1, 0)),
                    PreparedSeat::flush_epoch(),
                )
            },
        );
        sometimes(
            "it lost the race to split the leaf",
            scene.is_reused() && lost(Prize::Branch),
        );
    });
}
