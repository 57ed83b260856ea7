//! The harness finds the schedules that it claims to.

use uniquer::Interner;
use uniquer_loom_tests::keys::{Fixed, Key};
use uniquer_loom_tests::{model, race, sometimes};

#[test]
fn a_later_thread_can_write_before_an_earlier_one_reads() {
    model(2, || {
        let (table, key) = (Interner::<Key, Fixed>::default(), Key::at(0, 0));
        let (found, _) = race(|| table.get(&key), || table.intern(&key));
        sometimes("the reader comes second", found.is_some());
    });
}
