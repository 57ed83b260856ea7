//! From a hash to a locator, in either mode: the trie, the plain maps and the threads' records.

use crossbeam_utils::CachePadded;

use super::bucket::{Hash32, Word, prefetch};
use super::chains::Chains;
use super::heap::Heap;
use super::mode::{Mode, ModeWord};
use super::plain::Plain;
use super::rejected::Rejected;
use super::seat::{SEAT_CHAINS, Seat};
use super::sync::{Acquire, AtomicPtr};
use super::trie::{Probe, Trie, Vacancy};
use super::worker::{OwnWorker, Worker};

#[repr(C)]
pub(crate) struct Index {
    pub(super) trie: Trie,
    /// The worker whose plain map is current, if there is one. A change clears it (M4).
    pub(super) plain_worker: AtomicPtr<Worker>,
    pub(super) workers: Chains<u32, CachePadded<Worker>, SEAT_CHAINS>,
    pub(super) heap: Heap,
}

/// A mode word that this thread may use, and whether a table's new words go to its trie under it.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub(super) mode: ModeWord,
    pub(super) in_trie: bool,
}

/// Proof that a key was absent, which holds while none of this changes.
#[derive(Clone, Copy)]
pub(super) struct Absence<'index> {
    pub(super) mode: ModeWord,
    pub(super) place: Place<'index>,
}

/// Where an absent key would go.
#[derive(Clone, Copy)]
pub(super) enum Place<'index> {
    Trie(Vacancy<'index>),
    Plain { len: usize },
}

pub(super) enum Search<'index> {
    Found(u32),
    Absent(Absence<'index>),
    /// A leaf was replaced meanwhile, so the search proved nothing.
    Stale,
}

/// What a failed guess learnt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Miss {
    /// Only that new words went to the trie.
    Trie,
    /// Only that they did not.
    Plain,
    /// This thread's plain map holds every word, and none with that hash. That holds until user
    /// code runs, or until another thread has changed the mode.
    Certain,
}

impl Index {
    pub(super) fn new(capacity: usize, heap: Heap) -> Self {
        Self {
            trie: Trie::new(capacity, &heap),
            plain_worker: AtomicPtr::default(),
            workers: Chains::default(),
            heap,
        }
    }

    pub(super) fn worker<'call>(&'call self, seat: &'call Seat) -> OwnWorker<'call> {
        self.worker_if_any(seat).unwrap_or_else(|| {
            self.heap.account(0, size_of::<CachePadded<Worker>>());
            let worker = self.workers.insert(seat.number(), CachePadded::default());
            // SAFETY: see `worker_if_any`.
            unsafe { OwnWorker::new(worker) }
        })
    }

    #[inline(always)]
    pub(super) fn worker_if_any<'call>(&'call self, seat: &'call Seat) -> Option<OwnWorker<'call>> {
        let worker = self.workers.get(seat.number())?;
        // SAFETY: a `Seat` cannot leave its thread, and this one outlives the result.
        Some(unsafe { OwnWorker::new(worker) })
    }

    /// The worker whose plain map is current, if it is this thread's. Valid until user code runs.
    #[inline(always)]
    fn own_plain_worker(&self, mode: &Mode) -> Option<OwnWorker<'_>> {
        // SAFETY: workers live as long as the table. Acquire pairs with `restart_plain` and
        // `absorb_plain`, and brings along who the owner was by then.
        let worker = unsafe { self.plain_worker.load(Acquire).as_ref() }?;
        // SAFETY: only the owner sets the pointer, and a change clears it. This thread has been the
        // owner since before the load, as no other makes it one. Where `mode` is a scope's and this
        // is its base, freezing has cleared the pointer for good.
        (mode.is_owner(mode.seats.token())).then(|| unsafe { OwnWorker::new(worker) })
    }

    /// A published locator that probably belongs to `hash`. `miss` starts as `Trie`, and is no
    /// part of the result because the compiler would pack the two on every hit.
    #[inline(always)]
    pub(super) fn guess(&self, mode: &Mode, hash: Hash32, miss: &mut Miss) -> Option<u32> {
        let word = mode.load();
        if !word.is_on() {
            *miss = Miss::Plain;
            if let Some(worker) = self.own_plain_worker(mode) {
                if let Some(locator) = worker.read_plain(|plain| plain.guess(hash)) {
                    return Some(locator);
                }
                if worker.read_plain(Plain::holds_every_word) {
                    *miss = Miss::Certain;
                    return None;
                }
            } else if !mode.is_owned_by(word, mode.seats.token()) {
                return None;
            }
        }
        self.trie.guess(hash)
    }

    /// Starts loading what `guess` reads first.
    #[inline(always)]
    pub(super) fn prefetch(&self, mode: &Mode, hash: Hash32) {
        if let Some(worker) = self.own_plain_worker(mode) {
            worker.read_plain(|plain| plain.prefetch(hash));
        }
        prefetch(self.trie.directory().bucket(hash));
    }

    /// As `Trie::guess_ahead`, after a look in the plain map.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn guess_ahead(&self, mode: &Mode, hash: Hash32, step: &mut usize) -> Option<u32> {
        if let Some(worker) = self.own_plain_worker(mode)
            && let Some(locator) = worker.read_plain(|plain| plain.guess(hash))
        {
            return Some(locator);
        }
        self.trie.guess_ahead(hash, step)
    }

    /// The proof behind a `Miss::Certain`, if `word` has been loaded since and is usable and off.
    #[inline(always)]
    pub(super) fn certain_absence(&self, mode: &Mode, word: ModeWord) -> Option<Absence<'_>> {
        let len = self.own_plain_worker(mode)?.read_plain(Plain::len);
        Some(Absence {
            mode: word,
            place: Place::Plain { len },
        })
    }

    /// One pass of a search, under a word that `mode` made usable. `is_match` may run user code.
    #[inline(always)]
    fn search(
        &self,
        mode: &Mode,
        Route {
            mode: word,
            in_trie,
        }: Route,
        hash: Hash32,
        search_plain: impl FnOnce(OwnWorker<'_>, u32) -> Option<u32>,
        is_match: impl FnMut(u32) -> bool,
    ) -> Search<'_> {
        let absent = |place| Search::Absent(Absence { mode: word, place });
        let mut len = 0;
        if !in_trie && let Some(worker) = self.own_plain_worker(mode) {
            len = worker.read_plain(Plain::len);
            if let Some(first) = worker.read_plain(|plain| plain.guess(hash)) {
                if let Some(locator) = search_plain(worker, first) {
                    return Search::Found(locator);
                }
            } else if worker.read_plain(Plain::holds_every_word) {
                return absent(Place::Plain { len });
            }
        }
        match self.trie.probe(hash, is_match) {
            Probe::Found(locator) => Search::Found(locator),
            Probe::Absent(vacancy) if in_trie => absent(Place::Trie(vacancy)),
            Probe::Absent(_) => absent(Place::Plain { len }),
            Probe::Stale => Search::Stale,
        }
    }

    /// The first locator with `hash`, or proof that there is none. This settles almost every
    /// call, and has no retry loop or user code to slow it down.
    #[inline(always)]
    pub(super) fn first_with(&self, mode: &Mode, route: Route, hash: Hash32) -> Search<'_> {
        self.search(mode, route, hash, |_, first| Some(first), |_| true)
    }

    /// Finds the locator that `is_match`, which may run user code, accepts.
    #[cold]
    pub(super) fn find(
        &self,
        mode: &Mode,
        enter: &dyn Fn() -> Route,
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
            match self.search(mode, enter(), hash, search_plain, is_match) {
                Search::Found(locator) => return Ok(locator),
                Search::Absent(absence) => return Err(absence),
                Search::Stale => {}
            }
        }
    }

    /// The published words of inserts that have not yet lowered their flags.
    pub(super) fn uncommitted(&self) -> impl Iterator<Item = Word> {
        self.workers
            .iter()
            .filter_map(|worker| self.published(worker.status().1))
    }

    /// `pending`, if it is a word and is in the trie.
    fn published(&self, pending: Word) -> Option<Word> {
        (pending != Word::NONE && self.trie.contains(pending)).then_some(pending)
    }

    pub(super) fn len(&self) -> usize {
        let count = |worker: &CachePadded<Worker>| {
            let (finished, pending) = worker.status();
            if self.published(pending).is_some() {
                return finished + 1;
            }
            // The word may be a later insert's, which hides that the first one succeeded.
            worker.status().0
        };
        self.workers.iter().map(count).sum::<u64>() as usize
    }
}
