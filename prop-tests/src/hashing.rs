//! Hashers from good to useless, all without a random seed.

use std::hash::{BuildHasher, Hasher};

/// How well keys are hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hashing {
    /// FNV-1a: collisions are rare.
    Good,
    /// An integer is its own hash, and the fields of a key are combined with xor.
    Identity,
    /// Eight hashes in all.
    Weak,
    /// One hash for everything.
    Constant,
}

impl Hashing {
    /// Every quality, from best to worst.
    pub const ALL: [Self; 4] = [Self::Good, Self::Identity, Self::Weak, Self::Constant];
}

impl BuildHasher for Hashing {
    type Hasher = TestHasher;

    fn build_hasher(&self) -> TestHasher {
        let state = match self {
            Self::Good | Self::Weak => 0xcbf2_9ce4_8422_2325,
            Self::Identity | Self::Constant => 0,
        };
        TestHasher(*self, state)
    }
}

/// The [`Hasher`] of [`Hashing`].
#[derive(Debug)]
pub struct TestHasher(Hashing, u64);

impl Hasher for TestHasher {
    fn write(&mut self, bytes: &[u8]) {
        let Self(hashing, state) = self;
        for (position, &byte) in bytes.iter().enumerate() {
            *state = match hashing {
                Hashing::Identity => *state ^ u64::from(byte) << (position % 8 * 8),
                _ => (*state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3),
            };
        }
    }

    fn finish(&self) -> u64 {
        match self.0 {
            Hashing::Good | Hashing::Identity => self.1,
            Hashing::Weak => self.1 % 8,
            Hashing::Constant => 0,
        }
    }
}
