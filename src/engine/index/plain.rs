//! The single-threaded map that takes new words while locking is off: a flat array with linear probing.
//!
//! It is kept sparse, so that most words are in the first slot tried. That pays only within the caches.
//! So a map that is [too large](MAX_SLOTS) moves its words to the trie, which its thread then writes alone.

use super::ModeWord;
use crate::engine::hash::Hash32;
use crate::engine::memory::Heap;
use crate::engine::store::Locator;
use crate::engine::sync::TINY;
use crate::engine::trie::Word;

const FIRST_SLOTS: usize = if TINY { 8 } else { 256 };
/// 4 MiB, for about 200,000 words.
const MAX_SLOTS: usize = if TINY { 8 } else { 1 << 19 };

/// How many words that many slots take.
const fn capacity(slots: usize) -> usize {
    slots * 2 / 5 + 1
}

#[derive(Default)]
#[repr(C)]
pub(super) struct Plain {
    /// The bits of a word, or zero. There are none, or a power of two of which some are zero.
    slots: Box<[u64]>,
    /// Changes whenever the slots do.
    version: u64,
    /// How many more words fit.
    room: usize,
    /// The mode word under which the worker's words go to the trie, and this map is not in use.
    trie_mode: ModeWord,
    /// The trie gains no words while the map is in use.
    trie_is_empty: bool,
}

/// How far a probe has come.
#[derive(Clone, Copy)]
pub(super) struct PlainEnd {
    position: usize,
    version: u64,
}

impl Plain {
    #[inline(always)]
    pub(super) fn sends_words_to_trie(&self, mode: ModeWord) -> bool {
        self.trie_mode == mode
    }

    #[inline(always)]
    pub(super) fn holds_every_word(&self) -> bool {
        self.trie_is_empty
    }

    #[inline(always)]
    pub(super) fn start(&self, hash: Hash32) -> PlainEnd {
        PlainEnd {
            position: home(hash),
            version: self.version,
        }
    }

    /// Whether the map is unchanged since a probe got to `end`.
    #[inline(always)]
    pub(super) fn is_as_at(&self, end: PlainEnd) -> bool {
        self.version == end.version
    }

    /// The next locator with `hash` and where to go on from, or else the empty slot.
    #[inline(always)]
    pub(super) fn probe(
        &self,
        hash: Hash32,
        mut end: PlainEnd,
    ) -> Result<(Locator, PlainEnd), PlainEnd> {
        loop {
            end.position &= self.slots.len().wrapping_sub(1);
            let bits = *self.slots.get(end.position).ok_or(end)?;
            // SAFETY: see the field.
            if let Some(locator) = unsafe { Word::locator_if(bits, hash) } {
                end.position += 1;
                return Ok((locator, end));
            }
            if bits == 0 {
                return Err(end);
            }
            end.position += 1;
        }
    }

    /// Puts `word` in the slot where its probe ended, unless the map has changed since.
    #[inline(always)]
    pub(super) fn fill(&mut self, end: PlainEnd, word: Word) -> bool {
        let is_unchanged = self.is_as_at(end);
        if is_unchanged {
            self.slots[end.position] = word.to_bits();
            self.version += 1;
            self.room -= 1;
        }
        is_unchanged
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.room == 0
    }

    /// The words, in an order that the trie takes for random. In order of hash, they would crowd one
    /// bucket after another, and its leaves would split while nearly empty.
    pub(super) fn words(&self) -> impl Iterator<Item = Word> {
        let len = self.slots.len();
        let stride = (len * 5 / 8 + len / 37) | 1;
        // SAFETY: see the field.
        (0..len).filter_map(move |step| unsafe {
            Word::from_bits(self.slots[step.wrapping_mul(stride) & (len - 1)])
        })
    }

    /// Starts an empty map, or says that the memory limit has no room for one.
    pub(super) fn restart(&mut self, trie_is_empty: bool, heap: &Heap) -> bool {
        self.release(ModeWord::NEVER, heap);
        self.trie_is_empty = trie_is_empty;
        self.grow(heap)
    }

    /// Doubles the map, or says that it may not.
    pub(super) fn grow(&mut self, heap: &Heap) -> bool {
        let len = (2 * self.slots.len()).max(FIRST_SLOTS);
        let Some(mut old) = (len <= MAX_SLOTS)
            .then(|| self.replace_slots(len, heap))
            .flatten()
        else {
            return false;
        };
        // Gathering the words first avoids an unpredictable branch on each slot.
        let mut count = 0;
        for position in 0..old.len() {
            let bits = old[position];
            old[count] = bits;
            count += bits as usize % 2;
        }
        let slots = &mut self.slots[..len];
        for &bits in &old[..count] {
            let mut position = home(Hash32::from_bits(bits as u32)) & (len - 1);
            while slots[position] != 0 {
                position = (position + 1) & (len - 1);
            }
            slots[position] = bits;
        }
        self.room = capacity(len) - count;
        true
    }

    /// Frees words that the trie has taken over. Under `trie_mode`, new ones go there too.
    pub(super) fn release(&mut self, trie_mode: ModeWord, heap: &Heap) {
        self.replace_slots(0, heap);
        (self.trie_mode, self.trie_is_empty) = (trie_mode, false);
    }

    /// Returns the old slots, or nothing if the memory limit refuses the new ones.
    fn replace_slots(&mut self, len: usize, heap: &Heap) -> Option<Box<[u64]>> {
        let (old, new) = (size_of_val(&*self.slots), len * size_of::<u64>());
        heap.arena().admit_plain_map(old, new).then(|| {
            heap.account(old, new);
            self.version += 1;
            std::mem::replace(&mut self.slots, vec![0; len].into())
        })
    }
}

/// Any bits but the lowest would do. These need no shift on their way into an address.
#[inline(always)]
fn home(hash: Hash32) -> usize {
    hash.bits() as usize / size_of::<u64>()
}
