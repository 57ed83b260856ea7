//! Writing to an index: one word under a permit (M2), or a plain map's words during a change (M3).

use core::{mem, ptr};

use super::plain::Plain;
use super::seat::Seat;
use super::worker::{OwnWorker, Worker};
use super::{Absence, Index, Mode, ModeWord, Place};
use crate::CapacityError;
use crate::engine::hash::Hash32;
use crate::engine::store::{Draft, IndexBlock, Locator, RawStore, Record, Shape, Store};
use crate::engine::sync::{Relaxed, Release, SeqCst, fence, point};
use crate::engine::trie::{Builder, Pin, Vacancy, Word};

/// Proof that the mode word stays as it is, and that the thread may write to the index (M2). It lasts
/// until the flag falls, and no user code runs meanwhile.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Permit<'flag> {
    index: &'flag Index,
    mode: &'flag Mode,
    word: ModeWord,
    worker: OwnWorker<'flag>,
    is_exclusive: bool,
}

/// Pinning leaves pointers to code in the collector, which outlives every table. So the copy of the library
/// whose collector it is does this work, and a plugin can be unloaded once its tables are gone.
pub(super) type TrieUpkeep = fn(Permit<'_>, Vacancy<'_>, Hash32, bool) -> Result<(), CapacityError>;

pub(super) const TRIE_UPKEEP: TrieUpkeep =
    |permit, vacancy, hash, is_filled| permit.maintain_trie_in_this_copy(vacancy, hash, is_filled);

/// Why a draft is not published.
pub(in crate::engine) struct Unpublished<'call, T: ?Sized + Shape> {
    pub(in crate::engine) draft: Draft<'call, T>,
    /// If there is none, the caller searches again.
    pub(in crate::engine) refusal: Option<CapacityError>,
}

impl Index {
    /// Publishes `draft` where a search for it found it absent. Runs no user code.
    ///
    /// # Safety
    /// `mode` governs this index, and `worker`, the absence and `store` are its own. The draft was written
    /// to that store. With `EXCLUSIVE`, their owner is borrowed mutably.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::engine) unsafe fn publish<
        'index,
        'call,
        T: ?Sized + Shape,
        const EXCLUSIVE: bool,
    >(
        &'index self,
        mode: &Mode,
        worker: OwnWorker<'_>,
        Absence { mode: word, place }: Absence<impl Place<'index>>,
        hash: Hash32,
        draft: Draft<'call, T>,
        store: &Store<T>,
    ) -> Result<(Record<T>, Locator), Unpublished<'call, T>> {
        let unpublished = |draft, refusal| Err(Unpublished { draft, refusal });
        let mut flag = worker.raise_flag();
        if !EXCLUSIVE {
            // Pairs with the fence in `Mode::stop_inserts`. It excludes that this thread misses
            // "changing" while the changer misses the flag.
            point!("inserter-fence", fence(SeqCst));
            if point!("mode-changed", mode.load() != word) {
                return unpublished(draft, None);
            }
        }
        let permit = Permit {
            index: self,
            mode,
            word,
            worker,
            is_exclusive: EXCLUSIVE,
        };
        if !place.is_due(permit) {
            return unpublished(draft, None);
        }

        let indices = worker.shared().indices();
        // SAFETY: this is the worker's permit, and the block is its store's. An accepted draft is
        // forgotten below.
        let offered = unsafe {
            let block = indices.deref();
            if point!("is-alone", permit.is_alone()) && !store.erased().is_last(block) {
                point!(
                    "take-last-block",
                    self.take_last_block(worker, block, store.erased())
                );
            }
            if let Err(refusal) = store.ready(block, &self.heap) {
                return unpublished(draft, Some(refusal));
            }
            draft.offer(
                store,
                block,
                #[inline(always)]
                move |locator| {
                    let word = Word::new(hash, locator);
                    worker.announce(word);
                    place.fill(permit, word)
                },
            )
        };
        match offered {
            Some(entry) => {
                mem::forget(draft);
                flag.count_entry();
                _ = place.upkeep(permit, hash, true);
                Ok(entry)
            }
            None => unpublished(draft, place.upkeep(permit, hash, false).err()),
        }
    }

    /// Swaps `block`, which is `worker`'s, for the one that was claimed last. Threads that take turns
    /// thus give out consecutive indices.
    ///
    /// # Safety
    /// The caller is alone (M5).
    #[cold]
    unsafe fn take_last_block(
        &self,
        worker: OwnWorker<'_>,
        block: &mut IndexBlock,
        store: &RawStore,
    ) {
        for other in self
            .workers()
            .filter(|&other| !ptr::eq(other, worker.shared()))
        {
            let theirs = other.indices();
            // SAFETY: the caller's promise.
            let theirs = unsafe { theirs.deref() };
            if store.is_last(theirs) {
                mem::swap(block, theirs);
            }
        }
    }

    pub(super) fn wait_until_idle(&self) {
        self.workers().for_each(Worker::wait_until_idle);
    }

    /// Release: pairs with `own_plain_worker`, whose caller may then look for the map's words in the trie.
    fn set_plain_worker(&self, worker: *const Worker) {
        self.plain_worker
            .store(worker.cast_mut(), point!("plain-worker-release", Release));
    }

    /// Copies the current plain map's words into the trie, and ends its use. If it is another thread's,
    /// that may still be reading it, and frees it at its next insert unless it exits first.
    ///
    /// # Safety
    /// `mode` governs this index, and the caller is alone (M5).
    #[cold]
    pub(super) unsafe fn absorb_any_plain_map(&self, mode: &Mode) {
        if let Some(source) = self.plain_worker() {
            // SAFETY: the caller's promise.
            unsafe {
                self.with_worker(mode, |worker| {
                    self.absorb_plain_map(source, worker, ModeWord::NEVER);
                });
            }
        }
    }

    /// # Safety
    /// `source` has the current plain map, and the caller is alone (M5). Under `trie_mode`, the words of
    /// `worker`, which is of this index, go to the trie.
    #[cold]
    unsafe fn absorb_plain_map(&self, source: &Worker, worker: OwnWorker<'_>, trie_mode: ModeWord) {
        self.with_builder(worker, None, false, |builder| {
            let add = |word| {
                (self.trie.add_alone(word, |_| false, builder))
                    .expect("only the memory limit refuses a word");
            };
            // SAFETY: the caller's promise; copying runs no user code.
            point!("plain-map-copy", unsafe {
                source.read_plain(|plain| plain.words().for_each(add))
            });
        });
        point!("plain-worker-clear", self.set_plain_worker(ptr::null()));
        // SAFETY: the caller's promise.
        unsafe { worker.write_plain(|plain| plain.release(trie_mode, &self.heap)) };
    }

    /// Frees the plain maps that threads which have exited left behind.
    ///
    /// # Safety
    /// The caller is the changer, on `seat`, and has absorbed the current map.
    pub(super) unsafe fn free_abandoned_maps(&self, seat: &Seat) {
        for (number, worker) in self.numbered_workers() {
            // SAFETY: the caller's promise.
            unsafe {
                if worker.read_plain(|plain| plain.array().is_some()) {
                    self.with_abandoned(seat, number, |worker| {
                        worker.write_plain(|plain| plain.release(ModeWord::NEVER, &self.heap));
                    });
                }
            }
        }
    }

    pub(super) fn with_builder<R>(
        &self,
        worker: OwnWorker<'_>,
        pin: Option<Pin<'_>>,
        obeys_limit: bool,
        work: impl FnOnce(&mut Builder<'_>) -> R,
    ) -> R {
        let heap = &self.heap;
        worker.with_spares(|spares| {
            work(&mut Builder {
                pin,
                spares,
                heap,
                obeys_limit,
            })
        })
    }
}

impl Permit<'_> {
    /// See M5.
    #[inline(always)]
    pub(super) fn is_alone(self) -> bool {
        self.is_exclusive || !self.word.is_on()
    }

    /// If not, they go to a plain map, which this may have just started.
    #[inline(always)]
    pub(super) fn sends_words_to_trie(self) -> bool {
        self.worker
            .read_plain(|plain| plain.sends_words_to_trie(self.word))
            || !out_of_line(move || self.starts_plain_map())
    }

    #[inline(always)]
    pub(super) fn write_plain<R>(self, write: impl FnOnce(&mut Plain) -> R) -> R {
        // SAFETY: this is the permit.
        unsafe { self.worker.write_plain(write) }
    }

    pub(super) fn maintain_trie(
        self,
        vacancy: Vacancy<'_>,
        hash: Hash32,
        is_filled: bool,
    ) -> Result<(), CapacityError> {
        (self.mode.trie_upkeep())(self, vacancy, hash, is_filled)
    }

    fn maintain_trie_in_this_copy(
        self,
        vacancy: Vacancy<'_>,
        hash: Hash32,
        is_filled: bool,
    ) -> Result<(), CapacityError> {
        let pin: Pin<'_> = &|| self.mode.seats().with_current(|seat| seat.pin());
        self.index.with_builder(
            self.worker,
            (!self.is_alone()).then_some(pin),
            true,
            |builder| self.index.trie.maintain(&vacancy, hash, is_filled, builder),
        )
    }

    /// Decides where this worker's words go under this mode word, and says whether that is a plain map.
    fn starts_plain_map(self) -> bool {
        let Self { index, word, .. } = self;
        // User code may have started one since the search.
        if !word.is_on() && index.plain_worker().is_some() {
            return true;
        }
        let trie_is_empty = || {
            point!(
                "trie-is-empty",
                index.workers().all(|worker| worker.status().0 == 0)
            )
        };
        self.write_plain(|plain| {
            let is_started = !word.is_on() && plain.restart(trie_is_empty(), &index.heap);
            if is_started {
                index.set_plain_worker(self.worker.shared());
            } else {
                plain.release(word, &index.heap);
            }
            if !word.is_on() {
                index.hits_need_mode.store(is_started, Relaxed);
            }
            is_started
        })
    }

    /// Makes room in the full plain map, or else sends words to the trie until the mode changes.
    pub(super) fn grow_plain_map(self) {
        if !self.write_plain(|plain| plain.grow(&self.index.heap)) {
            // SAFETY: locking is off, so this thread is alone, and the map is its own.
            unsafe { (self.index).absorb_plain_map(self.worker.shared(), self.worker, self.word) };
            self.index.hits_need_mode.store(false, Relaxed);
        }
    }
}

/// Runs a rare step. The closure takes copies of what that needs, so the common path can keep the
/// originals in registers.
#[cold]
#[inline(never)]
pub(super) fn out_of_line<R>(step: impl FnOnce() -> R) -> R {
    step()
}
