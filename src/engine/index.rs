//! From a hash to a locator, in either mode: the trie, the plain maps and the threads' records.

use std::hint;

use crossbeam_utils::CachePadded;

use super::bucket::{Hash32, Word};
use super::chains::Chains;
use super::heap::Heap;
use super::mode::{Mode, ModeWord};
use super::plain::Plain;
use super::rejected::Rejected;
use super::seat::{SEAT_CHAINS, Seat, Token};
use super::sync::{SeqCst, fence};
use super::trie::{Access, Attempt, Builder, Probe, Trie, Vacancy};
use super::worker::{BusyFlag, OwnWorker, Worker};
use crate::CapacityError;

#[repr(C)]
pub(crate) struct Index {
    pub(super) trie: Trie,
    workers: Chains<u32, CachePadded<Worker>, SEAT_CHAINS>,
    pub(super) heap: Heap,
}

/// Proof that a key was absent, which holds while none of this changes.
#[derive(Clone, Copy)]
pub(super) struct Absence<'index> {
    mode: ModeWord,
    plain_len: usize,
    vacancy: Vacancy<'index>,
}

pub(super) enum Search<'index> {
    Found(u32),
    Absent(Absence<'index>),
    /// A leaf was replaced meanwhile, so the search proved nothing.
    Stale,
}

/// Who is inserting, and whether other threads can be.
#[derive(Clone, Copy)]
pub(super) struct Inserter<'call> {
    pub(super) worker: OwnWorker<'call>,
    /// None if the table is borrowed mutably.
    pub(super) shared: Option<(&'call Mode, &'call Seat)>,
}

impl Index {
    pub(super) fn new(capacity: usize, heap: Heap) -> Self {
        Self {
            trie: Trie::new(capacity, &heap),
            workers: Chains::default(),
            heap,
        }
    }

    #[inline(always)]
    pub(super) fn worker<'call>(&'call self, seat: &'call Seat) -> OwnWorker<'call> {
        let number = seat.token().seat_number();
        let worker = self
            .workers
            .get(number)
            .unwrap_or_else(|| self.add_worker(number));
        // SAFETY: a `Seat` cannot leave its thread, and this one outlives the result.
        unsafe { OwnWorker::new(worker) }
    }

    #[cold]
    fn add_worker(&self, seat_number: u32) -> &CachePadded<Worker> {
        self.heap.account(0, size_of::<CachePadded<Worker>>());
        self.workers.insert(seat_number, CachePadded::default())
    }

    /// The calling thread's record, if it has one. Valid until user code next runs.
    #[inline(always)]
    fn owners_worker(&self, token: Token) -> Option<OwnWorker<'_>> {
        let worker = self.workers.get(token.seat_number())?;
        // SAFETY: callers pass the thread's current token, after finding that it owns the mode.
        // Only a thread that holds a seat has such a token.
        Some(unsafe { OwnWorker::new(worker) })
    }

    /// A published locator that probably belongs to `hash`. Finding none proves nothing.
    #[inline(always)]
    pub(super) fn guess(&self, mode: &Mode, hash: Hash32) -> Option<u32> {
        let word = mode.load();
        if !word.is_on() {
            let token = Token::current();
            if !mode.is_owned_by(word, token) {
                return None;
            }
            if let Some(worker) = self.owners_worker(token)
                && let Some(locator) = worker.read_plain(|plain| plain.guess(word, hash))
            {
                return Some(locator);
            }
        }
        self.trie.guess(hash)
    }

    /// One pass of a search, under a mode word from `Family::enter`. `is_match` may run user code.
    #[inline(always)]
    fn search(
        &self,
        mode: ModeWord,
        hash: Hash32,
        search_plain: impl FnOnce(OwnWorker<'_>, u32) -> Option<u32>,
        is_match: impl FnMut(u32) -> bool,
    ) -> Search<'_> {
        let mut plain_len = 0;
        if !mode.is_on()
            && let Some(worker) = self.owners_worker(Token::current())
        {
            plain_len = worker.read_plain(|plain| plain.len(mode));
            if let Some(first) = worker.read_plain(|plain| plain.guess(mode, hash))
                && let Some(locator) = search_plain(worker, first)
            {
                return Search::Found(locator);
            }
        }
        match self.trie.probe(hash, is_match) {
            Probe::Found(locator) => Search::Found(locator),
            Probe::Absent(vacancy) => Search::Absent(Absence {
                mode,
                plain_len,
                vacancy,
            }),
            Probe::Stale => Search::Stale,
        }
    }

    /// The first locator with `hash`, or proof that there is none. This settles almost every
    /// call, and has no retry loop or user code to slow it down.
    #[inline(always)]
    pub(super) fn first_with(&self, mode: ModeWord, hash: Hash32) -> Search<'_> {
        self.search(mode, hash, |_, first| Some(first), |_| true)
    }

    /// Finds the locator that `is_match`, which may run user code, accepts.
    #[cold]
    pub(super) fn find(
        &self,
        enter: &dyn Fn() -> ModeWord,
        hash: Hash32,
        rejected: &Rejected,
        is_match: &dyn Fn(u32) -> bool,
    ) -> Result<u32, Absence<'_>> {
        let is_match = |locator| rejected.compare_once(locator, is_match);
        let search_plain = |worker: OwnWorker<'_>, _| {
            let candidates = worker.read_plain(|plain| plain.candidates(hash));
            candidates.into_iter().find(|&locator| is_match(locator))
        };
        loop {
            rejected.start_pass();
            match self.search(enter(), hash, search_plain, is_match) {
                Search::Found(locator) => return Ok(locator),
                Search::Absent(absence) => return Err(absence),
                Search::Stale => {}
            }
        }
    }

    /// Publishes `word` and calls `commit` before lowering the flag, or returns false if the
    /// absence no longer holds. Runs no user code.
    #[inline(always)]
    pub(super) fn publish(
        &self,
        inserter: Inserter<'_>,
        absence: Absence<'_>,
        word: Word,
        commit: impl FnOnce(),
    ) -> Result<bool, CapacityError> {
        let flag = inserter.worker.raise_flag(word);
        let commit = |mut flag: BusyFlag<'_>| {
            commit();
            flag.count_entry();
        };
        // Each arm's fence is the inserter's half of the handshake (M2), and pairs with the one in
        // `mode::change`. It excludes that this thread misses "changing" while the changer misses
        // the flag.
        match inserter.shared {
            Some((mode, seat)) if absence.mode.is_on() => {
                let pin = seat.pin_and_fence();
                if mode.load() != absence.mode {
                    return Ok(false);
                }
                let access = Access::Pinned(&pin);
                // SAFETY: the handshake succeeded.
                return unsafe {
                    self.publish_to_trie(inserter.worker, access, flag, absence, word, commit)
                };
            }
            Some((mode, _)) => {
                fence(SeqCst);
                if mode.load() != absence.mode {
                    return Ok(false);
                }
            }
            None if absence.mode.is_on() => {
                let access = Access::Exclusive;
                // SAFETY: the table is borrowed mutably.
                return unsafe {
                    self.publish_to_trie(inserter.worker, access, flag, absence, word, commit)
                };
            }
            None => {}
        }
        if inserter.worker.read_plain(|plain| plain.len(absence.mode)) != absence.plain_len {
            return Ok(false);
        }
        // SAFETY: the handshake succeeded and the flag is up, or the table is borrowed mutably.
        unsafe {
            (inserter.worker).write_plain(|plain| plain.insert(absence.mode, word, &self.heap))
        }?;
        commit(flag);
        Ok(true)
    }

    /// # Safety
    /// The handshake succeeded under `flag`, or the table is borrowed mutably.
    #[inline(always)]
    unsafe fn publish_to_trie<'flag>(
        &self,
        worker: OwnWorker<'_>,
        access: Access<'_>,
        flag: BusyFlag<'flag>,
        Absence { vacancy, .. }: Absence<'_>,
        word: Word,
        commit: impl FnOnce(BusyFlag<'flag>),
    ) -> Result<bool, CapacityError> {
        if !worker.read_plain(Plain::is_released) {
            // SAFETY: the caller's promise.
            unsafe { worker.write_plain(|plain| plain.release(&self.heap)) };
        }
        let attempt = vacancy.fill(word, access);
        if attempt == Attempt::Published {
            commit(flag);
        } else {
            drop(flag);
        }
        if vacancy.wants_upkeep(attempt) {
            hint::cold_path();
            self.with_builder(worker, access, true, |builder| {
                self.trie.maintain(vacancy, word.hash(), attempt, builder)
            })?;
        }
        Ok(attempt == Attempt::Published)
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
        // Another thread may still be reading its map, and frees it at its next insert.
        if self.workers.get(seat.token().seat_number()).is_some() {
            // SAFETY: this thread is the changer.
            unsafe {
                self.worker(seat)
                    .write_plain(|plain| plain.release(&self.heap))
            };
        }
    }

    /// The published words of inserts that have not yet lowered their flags.
    pub(super) fn uncommitted(&self) -> impl Iterator<Item = Word> {
        let pending = self.workers.iter().filter_map(|worker| worker.status().1);
        pending.filter(|&word| self.trie.contains(word))
    }

    pub(super) fn len(&self) -> usize {
        let count = |worker: &CachePadded<Worker>| match worker.status() {
            (finished, None) => finished,
            (finished, Some(word)) if self.trie.contains(word) => finished + 1,
            // The word may be a later insert's, which hides that the first one succeeded.
            (_, Some(_)) => worker.status().0,
        };
        self.workers.iter().map(count).sum::<u64>() as usize
    }
}
