//! Keys whose place in the trie a test chooses.

use std::hash::{BuildHasherDefault, Hash, Hasher};

use uniquer::inspect::{SLOTS_PER_BUCKET, hash_bits};

/// A hasher that gives the last `u64` written, so a [`Key`] and a list of just that key hash alike.
pub type Fixed = BuildHasherDefault<LastWord>;

/// The state of [`Fixed`].
#[derive(Default)]
pub struct LastWord(u64);

impl Hasher for LastWord {
    fn write(&mut self, _: &[u8]) {}

    fn write_u64(&mut self, word: u64) {
        self.0 = word;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// A value to intern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    hash: u16,
    twin: u8,
}

impl Key {
    /// The first key whose hash starts with the four bits of `prefix`, and whose probe starts at
    /// `bucket` in a leaf of two.
    #[must_use]
    pub fn at(prefix: u32, bucket: usize) -> Self {
        let is_there = |key: &Self| {
            let bits = hash_bits(key, &Fixed::new());
            bits >> 28 == prefix && bits as usize / SLOTS_PER_BUCKET % 2 == bucket
        };
        let mut keys = (0..=u16::MAX).map(|hash| Self { hash, twin: 0 });
        keys.find(is_there).expect("a key has that place")
    }

    /// A different key with the same hash, for each `number` from 1.
    #[must_use]
    pub fn twin(self, number: u8) -> Self {
        Self {
            twin: number,
            ..self
        }
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash.into());
    }
}
