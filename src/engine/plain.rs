//! The single-threaded map that takes new words while locking is off.

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::bucket::{Hash32, Word, prefetch};
use super::heap::Heap;
use super::mode::ModeWord;
use crate::CapacityError;

const FIRST_CAPACITY: usize = 112;
/// Below this many words a table grows fourfold, which moves each word a third as often.
const SMALL: usize = 1 << 12;

/// The words interned under one mode word. Under any other they are in the trie already.
#[derive(Default)]
#[repr(C)]
pub(super) struct Plain {
    words: HashTable<Word>,
    /// hashbrown keeps its words below this address and their tags above. It serves only to
    /// prefetch, so another layout would cost only speed.
    middle: *const Word,
    mode: ModeWord,
    /// The trie gains no words while locking is off.
    trie_is_empty: bool,
}

/// hashbrown tags by the top bits and places by the low ones.
#[inline(always)]
fn spread(hash: Hash32) -> u64 {
    u64::from(hash.bits()) << 32 | u64::from(hash.bits())
}

impl Plain {
    #[inline(always)]
    pub(super) fn is_current(&self, mode: ModeWord) -> bool {
        self.mode == mode
    }

    #[inline(always)]
    pub(super) fn holds_every_word(&self) -> bool {
        self.trie_is_empty
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    /// Where hashbrown starts its search for `hash`.
    #[inline(always)]
    fn home(&self, hash: Hash32) -> usize {
        spread(hash) as usize & (self.words.num_buckets() - 1)
    }

    /// Most words lie at their home, or in its cache line.
    #[inline(always)]
    fn prefetch_words(&self, hash: Hash32) {
        prefetch(self.middle.wrapping_sub(self.home(hash) + 1));
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: Hash32) {
        prefetch(self.middle.wrapping_byte_add(self.home(hash)));
        self.prefetch_words(hash);
    }

    /// The first locator with `hash`.
    #[inline(always)]
    pub(super) fn guess(&self, hash: Hash32) -> Option<u32> {
        // Otherwise this cache miss would start only after the one for the tags.
        self.prefetch_words(hash);
        let word = self.words.find(spread(hash), |word| word.hash() == hash)?;
        Some(word.locator())
    }

    /// Every locator with `hash`, copied out so that user code can compare them.
    #[cold]
    pub(super) fn candidates(&self, hash: Hash32) -> SmallVec<u32, 4> {
        let nearby = self.words.iter_hash(spread(hash));
        let matching = nearby.filter(|word| word.hash() == hash);
        matching.map(|word| word.locator()).collect()
    }

    pub(super) fn words(&self, mode: ModeWord) -> impl Iterator<Item = Word> {
        let words = self.is_current(mode).then_some(&self.words);
        words.into_iter().flatten().copied()
    }

    /// Adds `word`, unless the map has grown since it had `len` words.
    #[inline(always)]
    pub(super) fn insert_if_unchanged(
        &mut self,
        len: usize,
        word: Word,
        heap: &Heap,
    ) -> Result<bool, CapacityError> {
        if self.words.len() != len {
            return Ok(false);
        }
        if len == self.words.capacity() {
            self.grow(heap)?;
        }
        self.words
            .insert_unique(spread(word.hash()), word, |word| spread(word.hash()));
        Ok(true)
    }

    pub(super) fn restart(&mut self, mode: ModeWord, trie_is_empty: bool, heap: &Heap) {
        self.release(heap);
        (self.mode, self.trie_is_empty) = (mode, trie_is_empty);
    }

    #[cold]
    fn grow(&mut self, heap: &Heap) -> Result<(), CapacityError> {
        let old_bytes = self.words.allocation_size();
        let growth = if self.words.len() < SMALL { 4 } else { 2 };
        heap.admit(old_bytes * growth)?;
        let additional = (self.words.len() * (growth - 1)).max(FIRST_CAPACITY);
        self.words.reserve(additional, |word| spread(word.hash()));
        let first = self.words.iter_buckets().next();
        if let Some((position, word)) = first.and_then(|at| Some((at, self.words.get_bucket(at)?)))
        {
            self.middle = std::ptr::from_ref(word).wrapping_add(position + 1);
        }
        heap.account(old_bytes, self.words.allocation_size());
        Ok(())
    }

    #[inline(always)]
    pub(super) fn is_released(&self) -> bool {
        self.mode == ModeWord::default()
    }

    /// Frees words that the trie has taken over.
    #[cold]
    pub(super) fn release(&mut self, heap: &Heap) {
        heap.account(std::mem::take(self).words.allocation_size(), 0);
    }
}
