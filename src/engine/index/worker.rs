//! What one index keeps for one seat.

use core::marker::PhantomData;

use super::plain::Plain;
use crate::engine::memory::Allowance;
use crate::engine::store::{IndexBlock, SpaceCell};
use crate::engine::sync::{
    Acquire, AtomicBool, AtomicU64, MutPtr, Relaxed, Release, UnsafeCell, point, spin_until,
};
use crate::engine::trie::{Spares, Word};

#[derive(Default)]
#[repr(C)]
pub(super) struct Worker {
    /// The seat's holder writes this only where no other thread can be reading it (M4).
    plain: UnsafeCell<Plain>,
    /// Twice the entries that this seat has inserted, plus the busy flag. Only the seat's holder
    /// writes it. Every store is `Release`, and pairs with the `Acquire` loads below.
    progress: AtomicU64,
    /// The word of the latest insert that raised the flag, or zero until that has one.
    pending: AtomicU64,
    /// Used only with a permit, which lets a thread that is alone take another worker's (M5).
    indices: UnsafeCell<IndexBlock>,
    space: SpaceCell,
    spares: UnsafeCell<Spares>,
    pub(super) allowance: Allowance,
    /// Where threads cannot be told apart, this is the worker's seat (M6).
    is_held: AtomicBool,
}

impl Worker {
    /// Acquire: pairs with `let_go`, and takes over what the last holder wrote.
    pub(super) fn try_hold(&self) -> bool {
        let order = point!("hold-acquire", Acquire);
        (self.is_held.compare_exchange(false, true, order, Relaxed)).is_ok()
    }

    pub(super) fn let_go(&self) {
        self.is_held.store(false, point!("hold-release", Release));
    }

    pub(super) fn wait_until_idle(&self) {
        spin_until(|| {
            self.progress
                .load(point!("flag-down-acquire", Acquire))
                .is_multiple_of(2)
        });
    }

    /// The number of finished inserts, and the word of one that may be under way. Seeing a later
    /// insert here implies seeing the earlier ones finished.
    pub(super) fn status(&self) -> (u64, Option<Word>) {
        let progress = self.progress.load(point!("progress-acquire", Acquire));
        let is_busy = !progress.is_multiple_of(2);
        let pending = if is_busy {
            self.pending.load(point!("pending-acquire", Acquire))
        } else {
            0
        };
        // SAFETY: see the field.
        (progress / 2, unsafe { Word::from_bits(pending) })
    }

    /// A thread may use this if it has a permit as this worker, or is alone (M5).
    #[inline(always)]
    pub(super) fn indices(&self) -> MutPtr<IndexBlock> {
        self.indices.get_mut()
    }

    /// # Safety
    /// The caller holds this worker's seat, or is changing the mode and has seen its flag down.
    /// `read` runs no user code.
    #[inline(always)]
    pub(super) unsafe fn read_plain<R>(&self, read: impl FnOnce(&Plain) -> R) -> R {
        // SAFETY: only the holder writes, and never during another thread's change (M4).
        self.plain.with(|plain| read(unsafe { &*plain }))
    }
}

/// Proof that the calling thread holds a worker's seat. The closures that its methods take are
/// the engine's own: they run no user code that can reach the table, so they cannot be re-entered.
#[derive(Clone, Copy)]
pub(in crate::engine) struct OwnWorker<'seat>(&'seat Worker, PhantomData<*const ()>);

impl<'seat> OwnWorker<'seat> {
    /// # Safety
    /// The calling thread holds the worker's seat for as long as it uses the result.
    #[inline(always)]
    pub(super) unsafe fn new(worker: &'seat Worker) -> Self {
        Self(worker, PhantomData)
    }

    #[inline(always)]
    pub(super) fn shared(self) -> &'seat Worker {
        self.0
    }

    /// Only the seat's holder uses this.
    #[inline(always)]
    pub(in crate::engine) fn space(self) -> &'seat SpaceCell {
        &self.0.space
    }

    /// Only the seat's holder uses this.
    #[inline(always)]
    pub(in crate::engine) fn allowance(self) -> &'seat Allowance {
        &self.0.allowance
    }

    #[inline(always)]
    pub(super) fn raise_flag(self) -> BusyFlag<'seat> {
        let worker = self.0;
        // Relaxed: this thread, or the seat's last holder, wrote it.
        let progress = worker.progress.load(Relaxed);
        point!("pending-cleared", self.set_pending(0));
        worker
            .progress
            .store(progress + 1, point!("flag-up-release", Release));
        BusyFlag { worker, progress }
    }

    /// Tells readers of the word that is about to be published under the raised flag.
    #[inline(always)]
    pub(super) fn announce(self, word: Word) {
        self.set_pending(word.to_bits());
    }

    #[inline(always)]
    fn set_pending(self, bits: u64) {
        self.0
            .pending
            .store(bits, point!("pending-release", Release));
    }

    pub(super) fn with_spares<R>(self, work: impl FnOnce(&mut Spares) -> R) -> R {
        // SAFETY: only the seat's holder uses this cell, one call at a time (see the type).
        self.0
            .spares
            .with_mut(|spares| work(unsafe { &mut *spares }))
    }

    #[inline(always)]
    pub(super) fn read_plain<R>(self, read: impl FnOnce(&Plain) -> R) -> R {
        // SAFETY: this thread holds the seat (see the type).
        unsafe { self.0.read_plain(read) }
    }

    /// # Safety
    /// No other thread is changing the mode: the caller has a permit, or is the changer.
    #[inline(always)]
    pub(super) unsafe fn write_plain<R>(self, write: impl FnOnce(&mut Plain) -> R) -> R {
        // SAFETY: only this thread and changers use the cell, and the caller rules those out.
        self.0.plain.with_mut(|plain| write(unsafe { &mut *plain }))
    }
}

/// Makes a mode change wait until it is dropped.
pub(super) struct BusyFlag<'worker> {
    worker: &'worker Worker,
    progress: u64,
}

impl BusyFlag<'_> {
    #[inline(always)]
    pub(super) fn count_entry(&mut self) {
        self.progress += 2;
    }
}

impl Drop for BusyFlag<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.worker
            .progress
            .store(self.progress, point!("flag-down-release", Release));
    }
}
