//! Writing to an index: one word under the handshake, or a plain map's words during a change.

use crossbeam_epoch::Guard;

use super::bucket::{Hash32, Word};
use super::index::{Absence, Index, Place};
use super::leaf::ProbeEnd;
use super::mode::{Mode, ModeWord};
use super::node::Node;
use super::plain::Plain;
use super::seat::Seat;
use super::sync::{Release, SeqCst, fence};
use super::trie::{Access, Builder};
use super::worker::OwnWorker;
use crate::CapacityError;

/// Who is inserting, and whether other threads can be.
#[derive(Clone, Copy)]
pub(super) struct Inserter<'call> {
    pub(super) worker: OwnWorker<'call>,
    /// None if the table is borrowed mutably.
    pub(super) shared: Option<(&'call Mode, &'call Seat)>,
}

impl Index {
    /// Publishes `word` and calls `commit` before lowering the flag, or returns false if the
    /// absence no longer holds or room must be made first. Runs no user code.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn publish(
        &self,
        inserter: Inserter<'_>,
        Absence { mode, place }: Absence<'_>,
        word: Word,
        commit: impl FnOnce(),
    ) -> Result<bool, CapacityError> {
        let worker = inserter.worker;
        let mut flag = worker.raise_flag(word);
        // The fence in each arm is the inserter's half of the handshake (M2), and pairs with the
        // one in `mode::change`. It excludes that this thread misses "changing" while the changer
        // misses the flag.
        let mode_has_changed = || inserter.shared.is_some_and(|(now, _)| now.load() != mode);
        match place {
            Place::Trie(vacancy) => {
                let pin = inserter.shared.map(|(_, seat)| seat.pin_and_fence());
                if mode_has_changed() {
                    return Ok(false);
                }
                if !worker.read_plain(Plain::is_released) {
                    // SAFETY: the handshake succeeded and the flag is up, or the table is borrowed
                    // mutably.
                    unsafe { worker.write_plain(|plain| plain.release(&self.heap)) };
                }
                let (node, end, hash) = (vacancy.node, vacancy.end, word.hash());
                let maintain = |pin, won| self.maintain(worker, pin, node, end, hash, won);
                if !vacancy.fill(word, Access::of(&pin)) {
                    drop(flag);
                    return maintain(pin, false).map(|()| false);
                }
                commit();
                flag.count_entry();
                drop(flag);
                if vacancy.wants_upkeep {
                    maintain(pin, true).expect("only a blocked insert is refused");
                }
                Ok(true)
            }
            Place::Plain { len } => {
                if inserter.shared.is_some() {
                    fence(SeqCst);
                }
                if mode_has_changed() {
                    return Ok(false);
                }
                // SAFETY: as in the other arm.
                let is_published = unsafe {
                    worker.write_plain(
                        #[inline(always)]
                        |plain| {
                            if !plain.is_current(mode) {
                                self.restart_plain(worker, plain, mode);
                            }
                            plain.insert_if_unchanged(len, word, &self.heap)
                        },
                    )
                }?;
                if is_published {
                    commit();
                    flag.count_entry();
                }
                Ok(is_published)
            }
        }
    }

    /// Empties `plain` for the first insert under `mode`.
    #[cold]
    #[inline(never)]
    fn restart_plain(&self, worker: OwnWorker<'_>, plain: &mut Plain, mode: ModeWord) {
        let trie_is_empty = self.workers.iter().all(|worker| worker.status().0 == 0);
        plain.restart(mode, trie_is_empty, &self.heap);
        // Release: pairs with `own_plain_worker`, as the handshake's fence would too.
        self.plain_worker.store(worker.as_ptr(), Release);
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
            let pin = seat.pin_and_fence();
            let add = |builder: &mut Builder<'_>| self.trie.add(word, builder);
            self.with_builder(self.worker(seat), Access::Pinned(&pin), false, add)
                .expect("only the memory limit refuses a word");
        };
        for worker in self.workers.iter() {
            // SAFETY: the caller's promise; copying runs no user code.
            unsafe { worker.read_plain(|plain| plain.words(mode).for_each(copy)) };
        }
        // Release: pairs with `own_plain_worker`, whose caller then finds the copies.
        self.plain_worker.store(std::ptr::null_mut(), Release);
        // Another thread may still be reading its map, and frees it at its next insert.
        if let Some(worker) = self.worker_if_any(seat) {
            // SAFETY: this thread is the changer.
            unsafe { worker.write_plain(|plain| plain.release(&self.heap)) };
        }
    }
}
