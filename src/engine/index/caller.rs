//! Which worker a call may use: its thread's or, where threads cannot be told apart, one that it holds (M6).

use core::mem::DropGuard;
use core::ptr;

use crossbeam_utils::CachePadded;

use super::seat::Seat;
use super::{Index, Mode, OwnWorker, Worker};
use crate::engine::sync::{knows_threads, point};

/// What stands in for a thread's token where threads cannot be told apart. Elsewhere it is not read.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Caller {
    holds_first_worker: bool,
}

impl Caller {
    /// One that holds no worker.
    pub(in crate::engine) const PASSING: Self = Self {
        holds_first_worker: false,
    };

    /// # Safety
    /// With `is_exclusive`, the owner is borrowed mutably, which holds all of its workers.
    #[inline(always)]
    pub(in crate::engine) const unsafe fn new(is_exclusive: bool) -> Self {
        Self {
            holds_first_worker: is_exclusive,
        }
    }

    /// Whether it may use plain maps while locking is off.
    #[inline(always)]
    pub(super) fn is_named(self, mode: &Mode) -> bool {
        if knows_threads() {
            mode.names(mode.seats().token())
        } else {
            point!("holds-first-worker", self.holds_first_worker)
        }
    }

    /// As `is_named`, but it makes no call, and so is false in another copy of the library.
    #[inline(always)]
    pub(super) fn is_named_in_this_copy(self, mode: &Mode) -> bool {
        (!knows_threads() || mode.seats().are_this_copys()) && self.is_named(mode)
    }
}

impl Index {
    /// The worker with this number, which is made if need be.
    fn worker(&self, number: usize) -> &Worker {
        let add = || {
            self.workers
                .set(number, self.heap.store(CachePadded::default()), &self.heap)
        };
        // SAFETY: workers live as long as the index.
        unsafe { self.workers.get(number).unwrap_or_else(add).as_ref() }
    }

    /// The caller's worker, if it has one already.
    ///
    /// # Safety
    /// `mode` governs this index, `caller` is one of this index, and the result does not outlive the
    /// calling function.
    #[inline(always)]
    pub(in crate::engine) unsafe fn worker_if_any(
        &self,
        mode: &Mode,
        caller: Caller,
    ) -> Option<OwnWorker<'_>> {
        let number = if knows_threads() {
            mode.seats().token().seat_number()
        } else {
            caller.holds_first_worker.then_some(0)?
        };
        // SAFETY: it lives as long as the index. A thread gives up its seat only as it exits, and a seat
        // or a worker that was taken for one call only when that ends.
        Some(unsafe { OwnWorker::new(self.workers.get(number)?.as_ref()) })
    }

    /// Runs `work` with the calling thread's worker, or else with the first that no call holds.
    ///
    /// # Safety
    /// `mode` governs this index.
    pub(in crate::engine) unsafe fn with_worker<R>(
        &self,
        mode: &Mode,
        work: impl FnOnce(OwnWorker<'_>) -> R,
    ) -> R {
        // SAFETY: each use below holds the worker, or its seat, until `work` has ended.
        let work = |worker| work(unsafe { OwnWorker::new(worker) });
        if knows_threads() {
            return (mode.seats())
                .with_current(|seat| work(self.worker(seat.token().seat_number())));
        }
        let held = (0..).find_map(|number| hold(self.worker(number)));
        work(*held.as_deref().expect("there are more numbers than calls"))
    }

    /// The caller that holds `worker`, for as long as it does.
    #[inline(always)]
    pub(in crate::engine) fn caller_with(&self, worker: OwnWorker<'_>) -> Caller {
        Caller {
            holds_first_worker: !knows_threads() && ptr::eq(worker.shared(), self.worker(0)),
        }
    }

    /// Runs `search` as `caller`, or as one that holds a worker if it needs that to keep locking off.
    ///
    /// # Safety
    /// `mode` governs this index.
    #[inline(always)]
    pub(in crate::engine) unsafe fn searching_as<R>(
        &self,
        mode: &Mode,
        caller: Caller,
        search: impl FnOnce(Caller) -> R,
    ) -> R {
        if knows_threads() || mode.is_usable(caller) {
            return search(caller);
        }
        // SAFETY: the caller's promise.
        unsafe { self.with_worker(mode, |worker| search(self.caller_with(worker))) }
    }

    /// Runs `work` on the worker with this number if no thread or call has it. The caller is on `seat`.
    pub(super) fn with_abandoned(
        &self,
        seat: &Seat,
        number: usize,
        work: impl FnOnce(OwnWorker<'_>),
    ) {
        let worker = self.worker(number);
        // SAFETY: each use below holds the worker, or its seat, until `work` has ended.
        let work = || work(unsafe { OwnWorker::new(worker) });
        if knows_threads() {
            if let Some(_held) = point!("abandoned-seat", seat.claim_another(number)) {
                work();
            }
        } else if let Some(_held) = hold(worker) {
            work();
        }
    }
}

/// Holds `worker` until the result is dropped, unless another call does.
fn hold(worker: &Worker) -> Option<DropGuard<&Worker, impl FnOnce(&Worker)>> {
    (worker.try_hold()).then(|| DropGuard::new(worker, Worker::let_go))
}
