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
//! - **M6. Without `std`**, threads cannot be told apart. A call that needs a worker holds the first free
//!   one of its index, and counts as that worker's thread until it lets go. Locking is off for whoever holds
//!   worker 0. So it stays off, and indices stay consecutive, until two calls on one index overlap.

mod bulk;
mod caller;
mod mode;
mod permit;
mod place;
mod plain;
mod seat;
mod worker;

use core::ptr::NonNull;

use crossbeam_utils::CachePadded;

pub(super) use self::caller::Caller;
pub(crate) use self::mode::Mode;
use self::mode::ModeWord;
pub(super) use self::mode::Request;
pub(super) use self::permit::Unpublished;
pub(super) use self::place::{Absence, AnyPlace, InPlainMap, InTrie, Place};
pub(crate) use self::seat::on_one_seat;
#[cfg(crossbeam_loom)]
pub(super) use self::seat::{Seat, Seats, Tenancy};
pub(super) use self::worker::OwnWorker;
use self::worker::Worker;
use super::hash::Hash32;
use super::memory::{Cells, Heap};
use super::store::Locator;
use super::sync::{Acquire, AtomicBool, AtomicPtr, Relaxed, point};
use super::trie::{Trie, Word};

#[repr(C)]
pub(crate) struct Index {
    trie: Trie,
    /// Whether a hit looks at the mode first: while locking is off, until a plain map overflows. `Relaxed`,
    /// since a wrong value only sends a lookup on to its search.
    hits_need_mode: AtomicBool,
    /// The worker whose plain map is current, if there is one (M4).
    plain_worker: AtomicPtr<Worker>,
    /// By seat number.
    workers: Cells<CachePadded<Worker>>,
    /// Declared last, since the others point into it.
    heap: Heap,
}

impl Index {
    pub(super) fn new(capacity: usize, heap: Heap) -> Self {
        Self {
            trie: Trie::new(capacity, &heap),
            hits_need_mode: AtomicBool::default(),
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
        self.numbered_workers().map(|(_, worker)| worker)
    }

    /// With the numbers of their seats.
    fn numbered_workers(&self) -> impl Iterator<Item = (usize, &Worker)> {
        // SAFETY: workers live as long as the index.
        (self.workers.iter()).map(|(number, worker)| (number, &**unsafe { worker.as_ref() }))
    }

    /// Acquire: pairs with `set_plain_worker`. It brings along which thread was named by then, or the
    /// words that were copied into the trie.
    #[inline(always)]
    fn plain_worker(&self) -> Option<&Worker> {
        // SAFETY: workers live as long as the index.
        unsafe {
            self.plain_worker
                .load(point!("plain-worker-acquire", Acquire))
                .as_ref()
        }
    }

    /// The worker whose plain map is current, if it is the calling thread's.
    #[inline(always)]
    fn own_plain_worker(&self, mode: &Mode, caller: Caller) -> Option<OwnWorker<'_>> {
        let worker = self.plain_worker()?;
        // SAFETY: it is this thread's (M4). Where `mode` is a scope's and this is its base's index,
        // freezing has cleared the pointer for good.
        caller
            .is_named(mode)
            .then(|| unsafe { OwnWorker::new(worker) })
    }

    /// Whether new words are likely to go to a plain map. It only chooses where to look first.
    #[inline(always)]
    pub(super) fn seems_plain(&self) -> bool {
        !self.plain_worker.load(Relaxed).is_null()
    }

    /// A published locator that probably belongs to `hash`, from one bucket of the plain map or the trie.
    /// While hits need the mode, it finds none for a thread that has to turn locking on, or in another
    /// copy of the library.
    #[inline(always)]
    pub(super) fn guess(&self, mode: &Mode, caller: Caller, hash: Hash32) -> Option<Locator> {
        let mut plain_leaf = None;
        if self.hits_need_mode.load(Relaxed) {
            // In a library, reading a thread-local is a call. This keeps its spills off the other path.
            core::hint::cold_path();
            let worker = self.plain_worker();
            if !caller.is_named_in_this_copy(mode) {
                return None;
            }
            // SAFETY: it is this thread's, as in `own_plain_worker`. No code that could free its array
            // runs before the scan below has ended.
            plain_leaf = worker.and_then(|worker| unsafe {
                let array = worker.read_plain(|plain| plain.array().map(NonNull::from))?;
                Some(array.as_ref().leaf())
            });
        }
        plain_leaf
            .unwrap_or_else(
                #[inline(always)]
                || self.trie.hinted_leaf(hash),
            )
            .guess(hash)
    }

    /// Moves the words of any plain map to the trie, and frees every such map.
    ///
    /// # Safety
    /// `mode` governs this index, and their owner is borrowed mutably.
    pub(super) unsafe fn end_plain_maps(&self, mode: &Mode) {
        // SAFETY: the caller's promise leaves no other thread, and so makes every worker this one's.
        unsafe {
            self.absorb_any_plain_map(mode);
            for worker in self.workers() {
                OwnWorker::new(worker)
                    .write_plain(|plain| plain.release(ModeWord::NEVER, &self.heap));
            }
        }
    }

    /// Runs `work` on the calling thread's block of indices.
    ///
    /// # Safety
    /// `mode` governs this index, and no other thread is using it. `work` runs no user code.
    pub(super) unsafe fn with_indices<R>(
        &self,
        mode: &Mode,
        work: impl FnOnce(&mut super::store::IndexBlock) -> R,
    ) -> R {
        // SAFETY: the caller's promise.
        unsafe { self.with_worker(mode, |worker| work(worker.shared().indices().deref())) }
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

    /// What the values own, without what threads have counted in advance, if no call is under way.
    pub(super) fn owned_bytes(&self) -> usize {
        let advances = self.workers().map(|worker| worker.allowance.left());
        self.heap.owned().saturating_sub(advances.sum())
    }

    pub(super) fn len(&self) -> usize {
        let count = |worker: &Worker| {
            let status @ (finished, pending) = worker.status();
            // After a failed insert, another worker can publish the same word. So this one must still have it.
            if point!(
                "count-pending",
                self.published(pending).is_some() && worker.status() == status
            ) {
                return finished + 1;
            }
            // The word may be a later insert's, and the count is then higher than the one read with it.
            worker.status().0
        };
        self.workers().map(count).sum::<u64>() as usize
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        // SAFETY: each worker is listed once, and the index is not used again.
        (self.workers.iter()).for_each(|(_, worker)| unsafe { worker.drop_in_place() });
    }
}
