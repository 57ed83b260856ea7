//! Counting the memory that values own outside the arena, by their own declaration.
//!
//! The numbers come from user code, so they decide only what is reported and what is refused.

use core::hint;
use core::sync::atomic::AtomicUsize;

use super::Heap;
use crate::CapacityError;
use crate::engine::sync::Relaxed;

/// What a thread counts in advance, so that most of its inserts change no shared counter.
const ADVANCE: usize = 1024;

impl Heap {
    /// What this table's values own.
    pub(in crate::engine) fn owned(&self) -> usize {
        self.owned.load(Relaxed)
    }

    /// Records that values went from owning `old` bytes to `new`.
    pub(in crate::engine) fn account_owned(&self, old: usize, new: usize) {
        let change = |owned: usize| owned.saturating_add(new).saturating_sub(old);
        let (Ok(before) | Err(before)) =
            (self.owned).try_update(Relaxed, Relaxed, |owned| Some(change(owned)));
        self.arena.account_owned(before, change(before));
    }

    /// Records that values own `bytes` in all.
    pub(in crate::engine) fn set_owned(&self, bytes: usize) {
        self.account_owned(self.owned.load(Relaxed), bytes);
    }
}

/// The bytes that one thread has counted for one table, and that no value owns yet. `Relaxed`: only that
/// thread uses it.
#[derive(Default)]
pub(in crate::engine) struct Allowance(AtomicUsize);

impl Allowance {
    pub(in crate::engine) fn left(&self) -> usize {
        self.0.load(Relaxed)
    }

    /// Says whether a value that owns `bytes` would stay within the memory limit.
    #[inline(always)]
    pub(in crate::engine) fn admit(&self, bytes: usize, heap: &Heap) -> Result<(), CapacityError> {
        if bytes == 0 || bytes <= self.0.load(Relaxed) {
            return Ok(());
        }
        hint::cold_path();
        heap.arena.admit_outside(bytes - self.0.load(Relaxed))
    }

    /// Counts a value that owns `bytes`.
    #[inline(always)]
    pub(in crate::engine) fn spend(&self, bytes: usize, heap: &Heap) {
        let left = self.0.load(Relaxed);
        let rest = left.checked_sub(bytes);
        (self.0).store(rest.unwrap_or_else(|| renew(bytes - left, heap)), Relaxed);
    }
}

/// Counts `lacking` bytes and an advance, if the limit has room for that, and gives the advance.
#[cold]
#[inline(never)]
fn renew(lacking: usize, heap: &Heap) -> usize {
    let with_advance = lacking.saturating_add(ADVANCE);
    let fits = heap.arena.admit_outside(with_advance).is_ok();
    let counted = if fits { with_advance } else { lacking };
    heap.account_owned(0, counted);
    counted - lacking
}
