//! The single-threaded map that takes new words while locking is off: one flat array, which doubles.
//!
//! It needs no directory and is kept sparse, which pays only within the caches. So a map that would
//! pass [`MAX_SLOTS`] moves its words to the trie, which its thread then writes alone (M5). That also
//! bounds the copy when locking turns on.

use smallvec::SmallVec;

use super::ModeWord;
use crate::engine::hash::Hash32;
use crate::engine::memory::Heap;
use crate::engine::store::Locator;
use crate::engine::sync::TINY;
use crate::engine::trie::{FlatLeaf, FlatSlot, Word};

const FIRST_SLOTS: usize = if TINY { 4 } else { 256 };
/// A mebibyte, for 65,536 words.
const MAX_SLOTS: usize = if TINY { 8 } else { 1 << 17 };

#[derive(Default)]
#[repr(C)]
pub(super) struct Plain {
    /// At most half full.
    array: Option<FlatLeaf>,
    /// Changes whenever the array does.
    version: u64,
    /// How many more words fit.
    room: usize,
    /// The mode word under which the worker's words go to the trie, and this map is not in use.
    trie_mode: ModeWord,
    /// The trie gains no words while the map is in use.
    trie_is_empty: bool,
}

/// Where a probe ended, in one version of a map.
#[derive(Clone, Copy)]
pub(in crate::engine) struct PlainEnd {
    slot: FlatSlot,
    version: u64,
}

impl Plain {
    #[inline(always)]
    pub(super) fn array(&self) -> Option<&FlatLeaf> {
        self.array.as_ref()
    }

    #[inline(always)]
    pub(super) fn sends_words_to_trie(&self, mode: ModeWord) -> bool {
        self.trie_mode == mode
    }

    #[inline(always)]
    pub(super) fn holds_every_word(&self) -> bool {
        self.trie_is_empty
    }

    /// The locator with `hash` that `is_match` accepts, or else where it would go. It gives nothing if
    /// there is no map. `is_match` runs no user code.
    #[inline(always)]
    pub(super) fn probe(
        &self,
        hash: Hash32,
        is_match: impl FnMut(Locator) -> bool,
    ) -> Option<Result<Locator, PlainEnd>> {
        let version = self.version;
        Some((self.array()?.probe(hash, is_match)).map_err(|slot| PlainEnd { slot, version }))
    }

    /// Puts `word` where its probe ended, unless the map has changed since.
    ///
    /// # Safety
    /// `end` came from this map.
    #[inline(always)]
    pub(super) unsafe fn fill(&mut self, end: PlainEnd, word: Word) -> bool {
        let Some(array) = self.array.as_mut().filter(|_| self.version == end.version) else {
            return false;
        };
        // SAFETY: it is the same version.
        unsafe { array.put(end.slot, word) };
        self.version += 1;
        self.room -= 1;
        true
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.room == 0
    }

    /// The words, in an order that the trie takes for random. In order of hash, they would crowd one
    /// bucket after another, and its leaves would split while nearly empty.
    pub(super) fn words(&self) -> impl Iterator<Item = Word> {
        let words = self.array().map_or_else(SmallVec::new, FlatLeaf::words);
        let span = words.len().next_power_of_two();
        let stride = (span * 5 / 8 + span / 37) | 1;
        (0..span).filter_map(move |step| words.get(step.wrapping_mul(stride) & (span - 1)).copied())
    }

    /// Starts an empty map, or says that the memory limit has no room for one.
    pub(super) fn restart(&mut self, trie_is_empty: bool, heap: &Heap) -> bool {
        self.release(ModeWord::NEVER, heap);
        self.trie_is_empty = trie_is_empty;
        self.grow(heap)
    }

    /// Moves the words to a larger array, or says that there may be none.
    pub(super) fn grow(&mut self, heap: &Heap) -> bool {
        let slots = self.array().map_or(FIRST_SLOTS, |array| 2 * array.slots());
        let may_grow = slots <= MAX_SLOTS && self.account(slots, heap);
        if may_grow {
            let words = self.array().map_or_else(SmallVec::new, FlatLeaf::words);
            self.room = slots / 2 - words.len();
            self.array = Some(FlatLeaf::new(slots, &words));
        }
        may_grow
    }

    /// Frees words that the trie has taken over. Under `trie_mode`, new ones go there too.
    pub(super) fn release(&mut self, trie_mode: ModeWord, heap: &Heap) {
        self.account(0, heap);
        (self.array, self.trie_mode, self.trie_is_empty) = (None, trie_mode, false);
    }

    /// Records that the array is about to have that many slots, unless the memory limit refuses them.
    fn account(&mut self, slots: usize, heap: &Heap) -> bool {
        let [old, new] =
            [self.array().map_or(0, FlatLeaf::slots), slots].map(|slots| slots * size_of::<Word>());
        let is_admitted = heap.arena().admit_plain_map(old, new);
        if is_admitted {
            heap.account(old, new);
            self.version += 1;
        }
        is_admitted
    }
}
