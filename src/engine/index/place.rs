//! Where a new word can go: the trie, or a plain map. A search finds the place, and a permit fills it.

use smallvec::SmallVec;

use super::permit::{Permit, out_of_line};
use super::plain::{Plain, PlainEnd};
use super::{Caller, Index, Mode, ModeWord};
use crate::CapacityError;
use crate::engine::hash::Hash32;
use crate::engine::store::Locator;
use crate::engine::trie::{Vacancy, Word};

/// Proof that a key was absent under a mode word, and where it would go.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Absence<P> {
    pub(super) mode: ModeWord,
    pub(super) place: P,
}

impl Index {
    /// The locator with `hash` that `is_match` accepts, or proof that there is none. `is_match` may run
    /// user code. It returns nothing if the thread may not use the mode word (M1), if the key's place is
    /// not a `P`, or if the index changed meanwhile.
    #[inline(always)]
    pub(in crate::engine) fn search<'index, P: Place<'index>>(
        &'index self,
        mode: &Mode,
        caller: Caller,
        hash: Hash32,
        is_match: impl FnMut(Locator) -> bool,
    ) -> Option<Result<Locator, Absence<P>>> {
        let word = mode.usable(caller)?;
        let found = P::search(self, mode, caller, word, hash, is_match)?;
        Some(found.map_err(|place| Absence { mode: word, place }))
    }
}

/// A kind of place. The straight path of an insert is compiled for one, and leaves the rest to [`AnyPlace`].
pub(in crate::engine) trait Place<'index>: Copy {
    fn search(
        index: &'index Index,
        mode: &Mode,
        caller: Caller,
        word: ModeWord,
        hash: Hash32,
        is_match: impl FnMut(Locator) -> bool,
    ) -> Option<Result<Locator, Self>>;

    /// Whether the permit's words go to this kind of place.
    fn is_due(self, permit: Permit<'_>) -> bool;

    /// Publishes `word`, unless the place has changed since the search.
    fn fill(self, permit: Permit<'_>, word: Word) -> bool;

    /// Makes room after `fill`. It fails only if that did, and the memory limit refuses the room.
    fn upkeep(self, permit: Permit<'_>, hash: Hash32, is_filled: bool)
    -> Result<(), CapacityError>;
}

/// A slot of the trie that the directory leads straight to.
pub(in crate::engine) type InTrie<'index> = Vacancy<'index>;

impl<'index> Place<'index> for InTrie<'index> {
    #[inline(always)]
    fn search(
        index: &'index Index,
        _: &Mode,
        _: Caller,
        word: ModeWord,
        hash: Hash32,
        is_match: impl FnMut(Locator) -> bool,
    ) -> Option<Result<Locator, Self>> {
        if !word.is_on() && index.plain_worker().is_some() {
            return None;
        }
        index.trie.probe_hinted(hash, is_match)
    }

    #[inline(always)]
    fn is_due(self, permit: Permit<'_>) -> bool {
        permit.sends_words_to_trie()
    }

    #[inline(always)]
    fn fill(self, permit: Permit<'_>, word: Word) -> bool {
        Vacancy::fill(self, word, permit.is_alone())
    }

    #[inline(always)]
    fn upkeep(
        self,
        permit: Permit<'_>,
        hash: Hash32,
        is_filled: bool,
    ) -> Result<(), CapacityError> {
        if is_filled && !self.wants_upkeep() {
            return Ok(());
        }
        out_of_line(move || permit.maintain_trie(self, hash, is_filled))
    }
}

/// A slot of the calling thread's plain map.
pub(in crate::engine) type InPlainMap = PlainEnd;

impl<'index> Place<'index> for InPlainMap {
    #[inline(always)]
    fn search(
        index: &'index Index,
        mode: &Mode,
        caller: Caller,
        word: ModeWord,
        hash: Hash32,
        mut is_match: impl FnMut(Locator) -> bool,
    ) -> Option<Result<Locator, Self>> {
        let worker = index
            .own_plain_worker(mode, caller)
            .filter(|_| !word.is_on())?;
        let end = match worker.read_plain(|plain| plain.probe(hash, |_| true))? {
            Err(end) => end,
            Ok(first) if is_match(first) => return Some(Ok(first)),
            Ok(first) => {
                // User code may change the map, so it compares copies.
                let mut others = SmallVec::<Locator, 4>::new();
                let note = |locator| (others.push(locator), false).1;
                let end = worker.read_plain(|plain| plain.probe(hash, note))?.err()?;
                match others
                    .into_iter()
                    .find(|&other| other != first && is_match(other))
                {
                    Some(found) => return Some(Ok(found)),
                    None => end,
                }
            }
        };
        if worker.read_plain(Plain::holds_every_word) {
            return Some(Err(end));
        }
        Some(index.trie.probe(hash, &mut is_match)?.map_err(|_| end))
    }

    #[inline(always)]
    fn is_due(self, _: Permit<'_>) -> bool {
        true
    }

    #[inline(always)]
    fn fill(self, permit: Permit<'_>, word: Word) -> bool {
        // SAFETY: the permit's mode word is that of the search, so this is the same thread's map.
        permit.write_plain(|plain| unsafe { plain.fill(self, word) })
    }

    #[inline(always)]
    fn upkeep(self, permit: Permit<'_>, _: Hash32, is_filled: bool) -> Result<(), CapacityError> {
        if is_filled && permit.write_plain(|plain| plain.is_full()) {
            out_of_line(move || permit.grow_plain_map());
        }
        Ok(())
    }
}

/// Either kind, wherever the directory leads.
#[derive(Clone, Copy)]
pub(in crate::engine) enum AnyPlace<'index> {
    Trie(InTrie<'index>),
    Plain(InPlainMap),
}

macro_rules! in_either {
    ($any:expr, $place:ident => $call:expr) => {
        match $any {
            AnyPlace::Trie($place) => $call,
            AnyPlace::Plain($place) => $call,
        }
    };
}

impl<'index> Place<'index> for AnyPlace<'index> {
    fn search(
        index: &'index Index,
        mode: &Mode,
        caller: Caller,
        word: ModeWord,
        hash: Hash32,
        mut is_match: impl FnMut(Locator) -> bool,
    ) -> Option<Result<Locator, Self>> {
        Some(
            if !word.is_on() && index.own_plain_worker(mode, caller).is_some() {
                InPlainMap::search(index, mode, caller, word, hash, is_match)?.map_err(Self::Plain)
            } else {
                index.trie.probe(hash, &mut is_match)?.map_err(Self::Trie)
            },
        )
    }

    fn is_due(self, permit: Permit<'_>) -> bool {
        in_either!(self, place => place.is_due(permit))
    }

    fn fill(self, permit: Permit<'_>, word: Word) -> bool {
        in_either!(self, place => Place::fill(place, permit, word))
    }

    fn upkeep(
        self,
        permit: Permit<'_>,
        hash: Hash32,
        is_filled: bool,
    ) -> Result<(), CapacityError> {
        in_either!(self, place => place.upkeep(permit, hash, is_filled))
    }
}
