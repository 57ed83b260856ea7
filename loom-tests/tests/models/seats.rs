//! Threads that claim their own seats, and exit.
//!
//! Registering with the epoch and leaving it take many steps, so what a thread does in between is one.

use uniquer::inspect::{PreparedSeat, in_one_step};
use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{Model, Value, race, sometimes};

use crate::table;

const UNPREPARED: Model = Model { bound: 2, seats: 0 };

/// Claims a seat, does `work`, and gives the seat's number and the result.
fn visit<R>(work: impl FnOnce() -> R) -> (usize, R) {
    (PreparedSeat::current_number(), in_one_step(work))
}

#[test]
fn a_seat_passes_to_a_new_thread() {
    UNPREPARED.check_large(|| {
        let table = table::<Value>(0, &[]);
        let keys = [Key::at(0, 0), Key::at(8, 0)];
        // Giving an index back, as a loser does, is a write that no fence of the insert follows.
        let insert = |key| visit(|| (table.intern(key), table.warm_up(Value::new(key)))).0;
        let (first, second) = race(|| insert(keys[0]), || insert(keys[1]));
        if first == second {
            // The rest of the block of indices came with the seat.
            assert!(keys.iter().all(|&key| table.expect(key).index() < 2));
        }
        sometimes("one seat serves both", first == second);
        sometimes("each has its own", first != second);
    });
}

#[test]
fn the_owner_exits_with_locking_off() {
    UNPREPARED.check_large(|| {
        let (table, key) = (table::<Value>(0, &[]), Key::at(0, 0));
        let own = || {
            table.disable_thread_safe_locking();
            table.intern(key)
        };
        let ((owners_seat, owner_won), (heirs_seat, _)) =
            race(|| visit(own), || visit(|| table.intern(key)));
        let has_passed_on = owner_won && owners_seat == heirs_seat;
        if has_passed_on {
            let is_on = table.is_thread_safe_locking_enabled();
            assert!(is_on, "ownership came with the seat");
        }
        sometimes("the owner's seat passes on", has_passed_on);
    });
}
