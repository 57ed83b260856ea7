//! Shows loom the races between a write and earlier loads that it would overlook.
//!
//! loom reorders a write with the *last* access to its atomic only. A thread that loads and then
//! writes, as every compare-and-swap loop does, so hides all other threads' loads, and loom never
//! tries the write before them. Here each atomic has a witness for each racing thread. A reader
//! first loads its own, and a writer first touches the others'. Witnesses are `Relaxed` and never
//! change, so they order nothing.
//!
//! A switch of threads between a witness and its operation would only repeat the switch before
//! both, so it is not explored.
//!
//! Executions double with each load that could be stale, so a large model can limit those too.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{self, Relaxed};

use loom::sync::atomic::AtomicBool;

use super::point;

/// The most threads that can race.
const LANES: usize = 3;

loom::thread_local!(static LANE: Cell<Option<usize>> = Cell::new(None));
// Shared by a model's threads, which all run on one thread of the system.
std::thread_local! {
    static LATEST_LANE: Cell<usize> = const { Cell::new(0) };
    static STALE_READS_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// Lets only `count` more of the racing threads' loads return an outdated value.
pub fn limit_stale_reads(count: usize) {
    STALE_READS_LEFT.set(count);
}

/// Runs `work` as the racing thread with the number `lane`, while loom is exploring.
///
/// # Panics
/// If `lane` is 3 or more.
pub fn in_lane<R>(lane: usize, work: impl FnOnce() -> R) -> R {
    assert!(lane < LANES, "at most {LANES} threads can race");
    LANE.with(|own| own.set(Some(lane)));
    let result = work();
    LANE.with(|own| own.set(None));
    result
}

/// Within a race, runs `work` with no switch of threads and no choice of stale values.
pub fn in_one_step<R>(work: impl FnOnce() -> R) -> R {
    let lane = LANE.with(Cell::take);
    let result = without_exploring(work);
    LANE.with(|own| own.set(lane));
    result
}

fn own_lane() -> Option<usize> {
    LANE.try_with(Cell::get).ok().flatten()
}

#[derive(Default)]
pub(super) struct Readers {
    witnesses: [AtomicBool; LANES],
    newest: AtomicU64,
}

impl Readers {
    pub(super) fn note_value(&self, bits: u64) {
        self.newest.store(bits, Relaxed);
    }

    /// `catch_up` shows this thread the newest value, given an outdated one, and orders nothing.
    pub(super) fn load<V: Copy>(
        &self,
        order: Ordering,
        load: impl Fn(Ordering) -> V,
        bits: impl Fn(V) -> u64,
        catch_up: impl FnOnce(V),
    ) -> V {
        let Some(lane) = own_lane() else {
            return load(order);
        };
        let is_stale = |value| bits(value) != self.newest.load(Relaxed);
        point!("witness", self.witnesses[lane].load(Relaxed));
        LATEST_LANE.set(lane);
        if STALE_READS_LEFT.get() == 0 {
            return without_exploring(|| {
                // Where it is not exploring, loom gives the oldest value that it may.
                let oldest = load(Relaxed);
                if is_stale(oldest) {
                    catch_up(oldest);
                }
                load(order)
            });
        }
        let value = load(order);
        if LATEST_LANE.get() != lane {
            loom::skip_branch();
        }
        STALE_READS_LEFT.set(
            STALE_READS_LEFT
                .get()
                .saturating_sub(is_stale(value).into()),
        );
        value
    }

    pub(super) fn write<R>(&self, write: impl FnOnce() -> R) -> R {
        let Some(lane) = own_lane() else {
            return write();
        };
        // This fails, and still counts as a write when loom looks for races.
        let touch = |other: usize| {
            _ = self.witnesses[(lane + other) % LANES]
                .compare_exchange(true, true, Relaxed, Relaxed);
        };
        touch(1);
        LATEST_LANE.set(lane);
        without_exploring(|| {
            (2..LANES).for_each(touch);
            write()
        })
    }
}

fn without_exploring<R>(work: impl FnOnce() -> R) -> R {
    loom::stop_exploring();
    let result = work();
    loom::explore();
    result
}
