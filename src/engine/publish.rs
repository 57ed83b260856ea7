//! Writing to an index: one word under the handshake, or a plain map's words during a change.

use std::{mem, ptr};

use crossbeam_epoch::Guard;

use super::bucket::{Hash32, Word};
use super::draft::{Draft, Placement};
use super::index::{Absence, Index, Place};
use super::leaf::ProbeEnd;
use super::mode::{Mode, ModeWord};
use super::node::Node;
use super::plain::Plain;
use super::seat::Seat;
use super::shape::Shape;
use super::store::{IndexBlock, Store};
use super::sync::{Release, SeqCst, fence};
use super::trie::{Access, Builder};
use super::worker::{BusyFlag, OwnWorker};
use crate::CapacityError;

/// Who is inserting, and whether other threads can be.
#[derive(Clone, Copy)]
pub(super) struct Inserter<'call> {
    pub(super) worker: OwnWorker<'call>,
    /// None if the table is borrowed mutably.
    pub(super) shared: Option<(&'call Mode, &'call Seat)>,
}

impl Index {
    /// Publishes `draft`, or returns nothing if the absence no longer holds or room must be made
    /// first. Runs no user code.
    ///
    /// # Safety
    /// `store` is this index's, and the draft was written to it. On success the caller hands it over.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn publish<T: ?Sized + Shape>(
        &self,
        inserter: Inserter<'_>,
        Absence { mode, place }: Absence<'_>,
        hash: Hash32,
        draft: &Draft<'_, T>,
        store: &Store,
    ) -> Result<Option<Placement<T>>, CapacityError> {
        let worker = inserter.worker;
        let mut flag = worker.raise_flag();
        if let Some((now, _)) = inserter.shared {
            // The inserter's half of the handshake (M2), which pairs with the fence in `stop_inserts`.
            // It excludes that this thread misses "changing" while the changer misses the flag.
            fence(SeqCst);
            if now.load() != mode {
                return Ok(None);
            }
        }
        let is_alone = inserter.shared.is_none() || !mode.is_on();
        // SAFETY: the handshake succeeded and the flag is up, or the table is borrowed mutably. That
        // is the permit which the rest of this function needs.
        unsafe {
            let index = worker.shared().with_indices(
                #[inline(always)]
                |block| {
                    if is_alone && !store.is_last(block) {
                        self.take_last_block(worker, block, store);
                    }
                    store.next_index::<T>(block, &self.heap)
                },
            )?;
            let placement = draft.place(store, index);
            let word = Word::new(hash, placement.locator);
            let commit = {
                #[inline(always)]
                |flag: &mut BusyFlag<'_>| {
                    placement.commit(store);
                    worker.shared().with_indices(IndexBlock::advance);
                    flag.count_entry();
                }
            };
            match place {
                Place::Trie(vacancy) => {
                    if !worker.read_plain(Plain::is_released) {
                        worker.write_plain(|plain| plain.release(&self.heap));
                    }
                    flag.announce(word);
                    let pin = inserter.shared.map(|(_, seat)| seat.pin());
                    let (node, end) = (vacancy.node, vacancy.end);
                    let maintain = |pin, won| self.maintain(worker, pin, node, end, hash, won);
                    if !vacancy.fill(word, Access::of(&pin)) {
                        drop(flag);
                        return maintain(pin, false).map(|()| None);
                    }
                    commit(&mut flag);
                    drop(flag);
                    if vacancy.wants_upkeep {
                        maintain(pin, true).expect("only a blocked insert is refused");
                    }
                }
                Place::Plain { len } => {
                    let is_published = worker.write_plain(
                        #[inline(always)]
                        |plain| {
                            if !plain.is_current(mode) {
                                self.restart_plain(worker, plain, mode);
                            }
                            plain.insert_if_unchanged(len, word, &self.heap)
                        },
                    )?;
                    if !is_published {
                        return Ok(None);
                    }
                    commit(&mut flag);
                }
            }
            Ok(Some(placement))
        }
    }

    /// Swaps `block`, which is `worker`'s, for the one that was claimed last. Threads that take turns
    /// thus give out consecutive indices (M5).
    ///
    /// # Safety
    /// The caller is the only thread that can have a permit.
    #[cold]
    unsafe fn take_last_block(&self, worker: OwnWorker<'_>, block: &mut IndexBlock, store: &Store) {
        for other in (self.workers.iter()).filter(|&other| !ptr::eq(&**other, worker.shared())) {
            let swap_if_last = |theirs: &mut IndexBlock| {
                if store.is_last(theirs) {
                    mem::swap(block, theirs);
                }
            };
            // SAFETY: the caller's promise.
            unsafe { other.with_indices(swap_if_last) };
        }
    }

    /// Empties `plain` for the first insert under `mode`.
    #[cold]
    #[inline(never)]
    fn restart_plain(&self, worker: OwnWorker<'_>, plain: &mut Plain, mode: ModeWord) {
        let trie_is_empty = self.workers.iter().all(|worker| worker.status().0 == 0);
        plain.restart(mode, trie_is_empty, &self.heap);
        // Release: pairs with `own_plain_worker`, as the handshake's fence would too.
        self.plain_worker
            .store(ptr::from_ref(worker.shared()).cast_mut(), Release);
    }

    #[cold]
    #[inline(never)]
    fn maintain(
        &self,
        worker: OwnWorker<'_>,
        pin: Option<Guard>,
        node: &Node,
        end: ProbeEnd<'_>,
        hash: Hash32,
        is_published: bool,
    ) -> Result<(), CapacityError> {
        self.with_builder(worker, Access::of(&pin), true, |builder| {
            self.trie.maintain(node, end, hash, is_published, builder)
        })
    }

    #[inline(always)]
    fn with_builder<R>(
        &self,
        worker: OwnWorker<'_>,
        access: Access<'_>,
        obeys_limit: bool,
        work: impl FnOnce(&mut Builder<'_>) -> R,
    ) -> R {
        let heap = &self.heap;
        worker.with_spares(|spares| {
            work(&mut Builder {
                access,
                spares,
                heap,
                obeys_limit,
            })
        })
    }

    pub(super) fn wait_until_idle(&self) {
        self.workers
            .iter()
            .for_each(|worker| worker.wait_until_idle());
    }

    /// Copies what was interned under `mode` from its plain map into the trie.
    ///
    /// # Safety
    /// The caller is changing the mode, and has seen every flag of this table down.
    pub(super) unsafe fn absorb_plain(&self, mode: ModeWord, seat: &Seat) {
        let copy = |word| {
            // Pinning for each word lets the epoch advance, so that replaced leaves are reused.
            let pin = seat.pin();
            let add = |builder: &mut Builder<'_>| self.trie.add(word, builder);
            self.with_builder(self.worker(seat), Access::Pinned(&pin), false, add)
                .expect("only the memory limit refuses a word");
        };
        for worker in self.workers.iter() {
            // SAFETY: the caller's promise; copying runs no user code.
            unsafe { worker.read_plain(|plain| plain.words(mode).for_each(copy)) };
        }
        // Release: pairs with `own_plain_worker`, whose caller then finds the copies.
        self.plain_worker.store(ptr::null_mut(), Release);
        // Another thread may still be reading its map, and frees it at its next insert.
        if let Some(worker) = self.worker_if_any(seat) {
            // SAFETY: this thread is the changer.
            unsafe { worker.write_plain(|plain| plain.release(&self.heap)) };
        }
    }
}
