//! From a hash to a locator, in either mode: the trie, the plain maps and the threads' records.

use crossbeam_utils::CachePadded;

use super::bucket::{Hash32, Word};
use super::chains::Chains;
use super::heap::Heap;
use super::mode::{Family, Mode, ModeWord};
use super::seat::{SEAT_CHAINS, Seat, Token};
use super::trie::{Access, Attempt, Probe, Trie, Vacancy};
use super::worker::{OwnWorker, Worker};
use crate::CapacityError;

#[repr(C)]
pub(crate) struct Index {
    pub(super) trie: Trie,
    workers: Chains<u32, CachePadded<Worker>, SEAT_CHAINS>,
    pub(super) heap: Heap,
}

/// Proof that a key was absent, which holds while none of this changes.
pub(super) struct Absence<'index> {
    mode: ModeWord,
    plain_len: usize,
    vacancy: Vacancy<'index>,
}

/// The locators that one call has compared and found different. User code that changes the table
/// forces another pass, so running it again on each pass could go on for ever.
#[derive(Default)]
pub(super) struct Rejected {
    locators: Vec<u32>,
    /// The length of the sorted prefix, from earlier passes.
    earlier: usize,
}

impl Rejected {
    #[inline(always)]
    fn start_pass(&mut self) {
        if self.locators.len() > self.earlier {
            self.locators.sort_unstable();
            self.earlier = self.locators.len();
        }
    }

    #[inline(always)]
    fn compare_once(&mut self, locator: u32, is_match: impl FnOnce(u32) -> bool) -> bool {
        if self.earlier > 0
            && self.locators[..self.earlier]
                .binary_search(&locator)
                .is_ok()
        {
            return false;
        }
        let matches = is_match(locator);
        if !matches {
            self.locators.push(locator);
        }
        matches
    }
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

    /// Finds the locator that `is_match`, which may run user code, accepts.
    #[inline(always)]
    pub(super) fn find(
        &self,
        family: &impl Family,
        hash: Hash32,
        rejected: &mut Rejected,
        is_match: impl Fn(u32) -> bool,
    ) -> Result<u32, Absence<'_>> {
        loop {
            rejected.start_pass();
            let mut is_match = |locator| rejected.compare_once(locator, &is_match);
            let mode = family.enter();
            let mut plain_len = 0;
            if !mode.is_on()
                && let Some(worker) = self.owners_worker(Token::current())
            {
                plain_len = worker.read_plain(|plain| plain.len(mode));
                if worker.read_plain(|plain| plain.guess(mode, hash)).is_some() {
                    let candidates = worker.read_plain(|plain| plain.candidates(hash));
                    if let Some(locator) = candidates.into_iter().find(|&one| is_match(one)) {
                        return Ok(locator);
                    }
                }
            }
            match self.trie.probe(hash, is_match) {
                Probe::Found(locator) => return Ok(locator),
                Probe::Absent(vacancy) => {
                    return Err(Absence {
                        mode,
                        plain_len,
                        vacancy,
                    });
                }
                Probe::Stale => {}
            }
        }
    }

    /// Publishes `word` and calls `commit` before lowering the flag, or returns false if the
    /// absence no longer holds. Runs no user code.
    #[inline(always)]
    pub(super) fn publish(
        &self,
        Inserter { worker, shared }: Inserter<'_>,
        absence: &Absence<'_>,
        word: Word,
        commit: impl FnOnce(),
    ) -> Result<bool, CapacityError> {
        let Absence { mode, vacancy, .. } = absence;
        let pin = shared.filter(|_| mode.is_on()).map(|(_, seat)| seat.pin());
        let access = pin.as_ref().map_or(Access::Exclusive, Access::Pinned);

        let mut flag = worker.raise_flag(word);
        if shared.is_some_and(|(current, _)| !current.is_still(*mode)) {
            return Ok(false);
        }
        let attempt = if mode.is_on() {
            if !worker.read_plain(|plain| plain.is_released()) {
                // SAFETY: the handshake succeeded or the table is borrowed mutably.
                unsafe { worker.write_plain(|plain| plain.release(&self.heap)) };
            }
            vacancy.fill(word, access)
        } else if worker.read_plain(|plain| plain.len(*mode)) == absence.plain_len {
            // SAFETY: as above.
            unsafe { worker.write_plain(|plain| plain.insert(*mode, word, &self.heap)) }?;
            Attempt::Published
        } else {
            Attempt::Outdated
        };
        let is_published = attempt == Attempt::Published;
        if is_published {
            commit();
            flag.count_entry();
        }
        drop(flag);

        if mode.is_on() {
            self.trie.repair(vacancy, word.hash());
            if vacancy.needs_room(attempt) {
                match vacancy.admit_replacement(&self.heap) {
                    Ok(()) => worker.with_spares(|spares| {
                        self.trie
                            .replace(vacancy, word.hash(), access, spares, &self.heap);
                    }),
                    Err(error) if !is_published => return Err(error),
                    Err(_) => {}
                }
            }
        }
        Ok(is_published)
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
            self.worker(seat).with_spares(|spares| {
                self.trie
                    .add(word, Access::Pinned(&pin), spares, &self.heap);
            });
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
