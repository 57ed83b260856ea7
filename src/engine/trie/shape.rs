//! What tests see of a trie.

use alloc::vec::Vec;
use core::ptr;

use super::Trie;
use super::bucket::Bucket;
use crate::engine::hash::Hash32;

/// A trie as one walk over it found it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TrieShape {
    /// How many hash bits the directory maps.
    pub directory_depth: u32,
    /// The live leaves, in order of hash.
    pub leaves: Vec<LeafShape>,
}

/// A live leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeafShape {
    /// How many top bits its hashes share.
    pub depth: u32,
    /// Its size.
    pub buckets: usize,
    /// How many words it holds.
    pub words: usize,
    /// No leaf is freed before its table, so a replaced leaf's address coming back is a reuse.
    pub address: usize,
    /// How far its slots reach from there.
    pub bytes: usize,
}

impl Trie {
    pub(in crate::engine) fn shape(&self) -> TrieShape {
        let directory = self.directory();
        let mut leaves = Vec::new();
        let mut next_hash = 0_u64;
        while let Ok(hash) = u32::try_from(next_hash).map(Hash32::from_bits) {
            let node = directory.hints(hash).0.live(hash);
            let leaf = node.leaf();
            leaves.push(LeafShape {
                depth: node.depth(),
                buckets: leaf.buckets(),
                words: leaf.count_words(),
                address: ptr::from_ref(leaf.bucket(Hash32::from_bits(0), 0)).addr(),
                bytes: leaf.buckets() * size_of::<Bucket>(),
            });
            next_hash += 1 << (32 - node.depth());
        }
        TrieShape {
            directory_depth: directory.depth(),
            leaves,
        }
    }
}
