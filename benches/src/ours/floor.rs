//! The least that a hit can cost: one hash, and one load from a table of the same size.

use std::hash::BuildHasher;

use uniquer::DefaultHashBuilder;
use uniquer_harness::key::Key;
use uniquer_harness::subject::Subject;

pub struct Floor {
    hasher: DefaultHashBuilder,
    words: Vec<u64>,
}

impl Floor {
    /// One word per entry, rounded up to a power of two. They are written, so that they are resident.
    pub fn new(entries: usize) -> Self {
        Self {
            hasher: DefaultHashBuilder::default(),
            words: (0..entries.next_power_of_two() as u64).collect(),
        }
    }
}

impl<K: Key + ?Sized> Subject<K> for Floor {
    type Handle = u64;

    fn interning(&self) -> impl FnMut(&K) -> u64 {
        |key| self.words[self.hasher.hash_one(key) as usize & (self.words.len() - 1)]
    }

    // It holds no values.
    fn resolve_all(&self, _: &[u64], _: impl FnMut(&K)) {}

    fn visit(&self, _: impl FnMut(&K)) {}

    fn entries(&self) -> usize {
        0
    }

    fn bits(word: u64) -> u64 {
        word
    }
}
