//! The harness finds the schedules that it claims to.

use std::cell::Cell;

use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{Value, model, race, sometimes};

use crate::table;

/// This takes one preemption, of the reader, which loom by itself never tries.
#[test]
fn an_insert_fits_between_two_lookups() {
    model(1, || {
        let (table, key) = (table::<Value>(0, &[]), Key::at(0, 0));
        let stage = Cell::new(0);
        let look_twice = || {
            table.get(key);
            stage.set(1);
            table.get(key);
            stage.set(2);
        };
        let insert = || (stage.get(), table.intern(key), stage.get());
        let (_, stages) = race(look_twice, insert);
        sometimes("the insert runs in between", stages == (1, true, 1));
    });
}
