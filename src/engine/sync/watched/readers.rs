//! Shows loom the races between a write and earlier loads that it would overlook.
//!
//! loom reorders a write with the *last* access to its atomic only. A thread that loads and then
//! writes, as every compare-and-swap loop does, so hides all other threads' loads, and loom never
//! tries the write before them. Here each racing thread also loads a witness of its own, which a
//! writer touches if that load is hidden. Witnesses are `Relaxed` and never change, so they order
//! nothing.

use std::cell::Cell;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use loom::sync::atomic::AtomicBool;

/// The most threads that can race.
const LANES: u8 = 3;

loom::thread_local!(static LANE: Cell<Option<u8>> = Cell::new(None));

/// Runs `work` as the racing thread with the number `lane`, while loom is exploring.
///
/// # Panics
/// If `lane` is 3 or more.
pub fn in_lane<R>(lane: u8, work: impl FnOnce() -> R) -> R {
    assert!(lane < LANES, "at most {LANES} threads can race");
    LANE.with(|own| own.set(Some(lane)));
    let result = work();
    LANE.with(|own| own.set(None));
    result
}

fn own_lane() -> Option<u8> {
    LANE.try_with(Cell::get).ok().flatten()
}

#[derive(Default)]
pub(super) struct Readers {
    witnesses: [AtomicBool; LANES as usize],
    /// A bit for each lane that has loaded since the last write.
    lanes: AtomicU8,
    /// The bit of the last one, whose load loom remembers.
    latest: AtomicU8,
}

impl Readers {
    pub(super) fn load<R>(&self, load: impl FnOnce() -> R) -> R {
        let Some(lane) = own_lane() else {
            return load();
        };
        self.witnesses[usize::from(lane)].load(Relaxed);
        let value = load();
        self.lanes.fetch_or(1 << lane, Relaxed);
        self.latest.store(1 << lane, Relaxed);
        value
    }

    pub(super) fn write<R>(&self, write: impl FnOnce() -> R) -> R {
        let hidden = own_lane().map_or(0, |lane| {
            self.lanes.load(Relaxed) & !self.latest.load(Relaxed) & !(1 << lane)
        });
        for (lane, witness) in self.witnesses.iter().enumerate() {
            if hidden >> lane & 1 != 0 {
                // This fails, and still counts as a write when loom looks for races.
                let _ = witness.compare_exchange(true, true, Relaxed, Relaxed);
            }
        }
        // A switch of threads between the witness and the write would only repeat one before both.
        if hidden != 0 {
            loom::stop_exploring();
        }
        let result = write();
        if hidden != 0 {
            loom::explore();
        }
        self.lanes.store(0, Relaxed);
        result
    }
}
