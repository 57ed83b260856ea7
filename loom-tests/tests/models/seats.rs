//! Threads that claim their own seats, and exit.

use uniquer::inspect::PreparedSeat;
use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{Model, Value, race, sometimes};

use crate::table;

const UNPREPARED: Model = Model { bound: 2, seats: 0 };

#[test]
fn a_seat_passes_to_a_new_thread() {
    UNPREPARED.check_large(|| {
        let table = table::<Value>(0, &[]);
        let insert = |key| (table.intern(key), PreparedSeat::current_number()).1;
        let keys = [Key::at(0, 0), Key::at(8, 0)];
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
        let owner = || {
            table.disable_thread_safe_locking();
            (table.intern(key), PreparedSeat::current_number())
        };
        let heir = || (PreparedSeat::current_number(), table.intern(key));
        let ((owner_won, owners_seat), (heirs_seat, heir_won)) = race(owner, heir);
        if owner_won && !heir_won && owners_seat == heirs_seat {
            assert!(
                table.is_thread_safe_locking_enabled(),
                "ownership came with the seat"
            );
        }
        sometimes(
            "the owner's seat passes on",
            owner_won && owners_seat == heirs_seat,
        );
    });
}
