//! From a hash to a locator, in either locking mode.
//!
//! The *mode word* of an owner says on, off or changing, and has a generation. With locking off, the
//! thread that turned it off puts new words in a [plain map](plain), and older ones stay in the trie.
//! Each thread holds a [seat](seat), and each index has a [`Worker`] for each seat that has inserted.
//!
//! - **M1. Entry.** A search runs under a mode word that its thread may use. If locking is off for
//!   another thread, it turns locking on. If a change is under way, it waits. A hit needs no such word,
//!   since every published word stays true.
//! - **M2. Permit.** To insert, raise the worker's busy flag, fence, and check that the mode word is the
//!   one that the search ran under. Every write to the index, and to a block of indices, comes before
//!   the flag falls again. No user code runs meanwhile. A caller with `&mut` needs no fence.
//! - **M3. Change.** Under a mutex: write "changing", fence, wait for every flag to fall, copy the plain
//!   map into the trie, and write the new word, which is the linearization point. Both fences are
//!   `SeqCst`, so the inserter sees "changing" or the changer sees the flag.
//! - **M4. Plain maps.** Only its own thread writes or frees one, and only with a permit or as the
//!   changer. Another changer only reads it. So its thread's lookups need no flag. The index points to
//!   the current one, and a change clears that pointer before it names the next thread. A thread that
//!   loads the pointer, and then finds itself named, therefore has its own.
//! - **M5. Alone.** With `&mut`, with locking off, or as the changer, a thread is the only one that can
//!   write. It needs no CAS and no pin, and takes over the block of indices that was claimed last.

mod mode;
mod permit;
mod plain;
mod seat;
mod worker;

use std::ptr::NonNull;

use crossbeam_utils::CachePadded;

pub(crate) use self::mode::Mode;
pub(super) use self::mode::{ModeWord, Request};
pub(super) use self::permit::Unpublished;
use self::plain::PlainEnd;
use self::seat::Token;
#[cfg(feature = "serde")]
pub(crate) use self::seat::on_one_seat;
#[cfg(crossbeam_loom)]
pub(super) use self::seat::{Seat, Seats, Tenancy};
pub(super) use self::worker::OwnWorker;
use self::worker::Worker;
use super::hash::Hash32;
use super::memory::{Cells, Heap};
use super::store::Locator;
use super::sync::{Acquire, AtomicPtr, Relaxed, point};
use super::trie::{Trie, Vacancy, Word};

#[repr(C)]
pub(crate) struct Index {
    trie: Trie,
    /// The worker whose plain map is current, if there is one (M4).
    plain_worker: AtomicPtr<Worker>,
    /// By seat number.
    workers: Cells<CachePadded<Worker>>,
    /// Declared last, since the others point into it.
    heap: Heap,
}

/// Proof that a key was absent under a mode word, and where it would go.
#[derive(Clone, Copy)]
pub(super) struct Absence<'index> {
    mode: ModeWord,
    place: Place<'index>,
}

#[derive(Clone, Copy)]
enum Place<'index> {
    Trie(Vacancy<'index>),
    Plain(PlainEnd),
}

impl Index {
    pub(super) fn new(capacity: usize, heap: Heap) -> Self {
        Self {
            trie: Trie::new(capacity, &heap),
            plain_worker: AtomicPtr::default(),
            workers: Cells::default(),
            heap,
        }
    }

    #[inline(always)]
    pub(super) fn trie(&self) -> &Trie {
        &self.trie
    }

    #[inline(always)]
    pub(super) fn heap(&self) -> &Heap {
        &self.heap
    }

    fn workers(&self) -> impl Iterator<Item = &Worker> {
        // SAFETY: workers live as long as the index.
        self.workers
            .iter()
            .map(|worker| &**unsafe { worker.as_ref() })
    }

    /// The calling thread's worker, if it holds a seat and that has one.
    ///
    /// # Safety
    /// `mode` governs this index, and the result does not outlive the calling function.
    #[inline(always)]
    pub(super) unsafe fn worker_if_any(&self, mode: &Mode) -> Option<OwnWorker<'_>> {
        let worker = self.workers.get(mode.seats().token().seat_number())?;
        // SAFETY: it lives as long as the index. The thread gives up its seat only as it exits, or when
        // an outer call ends.
        Some(unsafe { OwnWorker::new(worker.as_ref()) })
    }

    /// Runs `work` with the calling thread's worker, which is made if need be.
    ///
    /// # Safety
    /// `mode` governs this index.
    pub(super) unsafe fn with_worker<R>(
        &self,
        mode: &Mode,
        work: impl FnOnce(OwnWorker<'_>) -> R,
    ) -> R {
        mode.seats().with_current(|seat| {
            let number = seat.token().seat_number();
            let add = || {
                self.workers
                    .set(number, self.heap.store(CachePadded::default()), &self.heap)
            };
            // SAFETY: as in `worker_if_any`.
            work(unsafe { OwnWorker::new(self.workers.get(number).unwrap_or_else(add).as_ref()) })
        })
    }

    /// The worker whose plain map is current, if it is the calling thread's.
    #[inline(always)]
    fn own_plain_worker(&self, mode: &Mode) -> Option<OwnWorker<'_>> {
        // Acquire: pairs with `set_plain_worker`, and brings along which thread was named by then.
        let worker = NonNull::new(
            self.plain_worker
                .load(point!("plain-worker-acquire", Acquire)),
        )?;
        // SAFETY: workers live as long as the index, and this one is this thread's (M4). Where `mode` is
        // a scope's and this is its base's index, freezing has cleared the pointer for good.
        (mode.names(mode.seats().token())).then(|| unsafe { OwnWorker::new(worker.as_ref()) })
    }

    /// A published locator in the trie that probably belongs to `hash`. It finds none where a plain map
    /// comes first, or where the calling thread has to turn locking on, so `Relaxed` loads will do.
    #[inline(always)]
    pub(super) fn guess(&self, mode: &Mode, hash: Hash32) -> Option<Locator> {
        let is_trie_first = mode.seems_on()
            || self.plain_worker.load(Relaxed).is_null()
                && mode.seems_to_name(Token::in_this_copy());
        if is_trie_first {
            self.trie.guess(hash)
        } else {
            None
        }
    }

    /// As `guess`, in the calling thread's plain map.
    #[inline(always)]
    pub(super) fn guess_in_plain_map(&self, mode: &Mode, hash: Hash32) -> Option<Locator> {
        let found = self
            .own_plain_worker(mode)?
            .read_plain(|plain| plain.probe(hash, plain.start(hash)));
        found.ok().map(|(locator, _)| locator)
    }

    /// The locator with `hash` that `is_match` accepts, or proof that there is none. `word` is one that
    /// `mode` let this thread use (M1), and `is_match` may run user code.
    ///
    /// It returns nothing if the index changed meanwhile, so that the search proved nothing.
    #[inline(always)]
    pub(super) fn search(
        &self,
        mode: &Mode,
        word: ModeWord,
        hash: Hash32,
        mut is_match: impl FnMut(Locator) -> bool,
    ) -> Option<Result<Locator, Absence<'_>>> {
        let absent = |place| Some(Err(Absence { mode: word, place }));
        let mut plain_end = None;
        if !word.is_on()
            && let Some(worker) = self.own_plain_worker(mode)
        {
            let mut next = worker.read_plain(|plain| plain.start(hash));
            let end = loop {
                match worker
                    .read_plain(|plain| plain.is_as_at(next).then(|| plain.probe(hash, next)))?
                {
                    Ok((locator, _)) if is_match(locator) => return Some(Ok(locator)),
                    Ok((_, after)) => next = after,
                    Err(end) => break end,
                }
            };
            if worker.read_plain(|plain| plain.holds_every_word()) {
                return absent(Place::Plain(end));
            }
            plain_end = Some(end);
        }
        match self.trie.probe(hash, is_match)? {
            Ok(locator) => Some(Ok(locator)),
            Err(vacancy) => absent(plain_end.map_or(Place::Trie(vacancy), Place::Plain)),
        }
    }

    /// Runs `work` on the calling thread's block of indices.
    ///
    /// # Safety
    /// `mode` governs this index, and no other thread is using it. `work` runs no user code.
    #[cfg(any(test, feature = "serde", crossbeam_loom))]
    pub(super) unsafe fn with_indices<R>(
        &self,
        mode: &Mode,
        work: impl FnOnce(&mut super::store::IndexBlock) -> R,
    ) -> R {
        // SAFETY: the caller's promise.
        unsafe { self.with_worker(mode, |worker| worker.shared().with_indices(work)) }
    }

    /// The published locators of inserts that have not yet lowered their flags.
    pub(super) fn uncommitted(&self) -> impl Iterator<Item = Locator> {
        let published = self
            .workers()
            .filter_map(|worker| self.published(worker.status().1));
        published.map(Word::locator)
    }

    fn published(&self, pending: Option<Word>) -> Option<Word> {
        pending.filter(|&word| point!("pending-published", self.trie.contains(word)))
    }

    pub(super) fn len(&self) -> usize {
        let count = |worker: &Worker| {
            let (finished, pending) = worker.status();
            if self.published(pending).is_some() {
                return point!("count-pending", finished + 1);
            }
            // The word may be a later insert's, which hides that the first one succeeded.
            worker.status().0
        };
        self.workers().map(count).sum::<u64>() as usize
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        // SAFETY: each worker is listed once, and the index is not used again.
        (self.workers.iter()).for_each(|worker| unsafe { worker.drop_in_place() });
    }
}
