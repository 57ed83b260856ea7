//! The single-threaded map that takes new words while locking is off.

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::bucket::{Hash32, Word};
use super::heap::Heap;
use super::mode::ModeWord;
use crate::CapacityError;

const FIRST_CAPACITY: usize = 56;
/// Below this many words a table grows fourfold, which moves each word a third as often.
const SMALL: usize = 1 << 15;

/// The words interned under one mode word. Under any other they are in the trie already.
#[derive(Default)]
pub(super) struct Plain {
    mode: ModeWord,
    words: HashTable<Word>,
}

/// hashbrown tags by the top bits and places by the low ones, of which ours is constant.
#[inline(always)]
fn spread(hash: Hash32) -> u64 {
    u64::from(hash.bits()) << 32 | u64::from(hash.bits() >> 1)
}

impl Plain {
    #[inline(always)]
    fn current(&self, mode: ModeWord) -> Option<&HashTable<Word>> {
        (self.mode == mode).then_some(&self.words)
    }

    #[inline(always)]
    pub(super) fn len(&self, mode: ModeWord) -> usize {
        self.current(mode).map_or(0, HashTable::len)
    }

    /// The first locator with `hash`.
    #[inline(always)]
    pub(super) fn guess(&self, mode: ModeWord, hash: Hash32) -> Option<u32> {
        let word = self
            .current(mode)?
            .find(spread(hash), |word| word.hash() == hash)?;
        Some(word.locator())
    }

    /// Every locator with `hash`, copied out so that user code can compare them.
    #[cold]
    pub(super) fn candidates(&self, hash: Hash32) -> SmallVec<[u32; 4]> {
        let nearby = self.words.iter_hash(spread(hash));
        let matching = nearby.filter(|word| word.hash() == hash);
        matching.map(|word| word.locator()).collect()
    }

    pub(super) fn words(&self, mode: ModeWord) -> impl Iterator<Item = Word> {
        self.current(mode).into_iter().flatten().copied()
    }

    #[inline(always)]
    pub(super) fn insert(
        &mut self,
        mode: ModeWord,
        word: Word,
        heap: &Heap,
    ) -> Result<(), CapacityError> {
        if self.mode != mode || self.words.len() == self.words.capacity() {
            self.make_room(mode, heap)?;
        }
        self.words
            .insert_unique(spread(word.hash()), word, |word| spread(word.hash()));
        Ok(())
    }

    #[cold]
    fn make_room(&mut self, mode: ModeWord, heap: &Heap) -> Result<(), CapacityError> {
        if self.mode != mode {
            self.release(heap);
            self.mode = mode;
        }
        let old_bytes = self.words.allocation_size();
        let growth = if self.words.len() < SMALL { 4 } else { 2 };
        heap.admit(old_bytes * growth)?;
        let additional = (self.words.len() * (growth - 1)).max(FIRST_CAPACITY);
        self.words.reserve(additional, |word| spread(word.hash()));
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
