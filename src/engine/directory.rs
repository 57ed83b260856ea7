//! Hints from the top bits of a hash to its leaf and node, so that lookups skip the inner levels.

use std::ptr;

use super::bucket::{BUCKET_SLOTS, Bucket, Hash32};
use super::heap::{Heap, Kept};
use super::leaf::FULL_BUCKETS;
use super::node::Node;
use super::sync::{Acquire, AtomicPtr, Relaxed, Release};

/// Any hint may be stale, but a node hint always covers all the hashes of its entry, and a leaf
/// hint is always a leaf of this table with at least `buckets()` buckets.
pub(super) struct Directory {
    leaves: Kept<[AtomicPtr<Bucket>]>,
    nodes: Kept<[AtomicPtr<Node>]>,
    /// Selects the first slot of a hash's home bucket.
    slot_mask: usize,
}

impl Directory {
    /// Maps `depth` bits. `start` gives, for a hash, a node to descend from.
    pub(super) fn new<'trie>(
        depth: u32,
        start: impl Fn(u32) -> &'trie Node,
        heap: &Heap,
    ) -> Kept<Self> {
        let mut buckets = FULL_BUCKETS;
        let leaves = heap.keep_slice(1 << depth, |_| AtomicPtr::default());
        let nodes = heap.keep_slice(1 << depth, |entry| {
            let hash = (entry as u32).unbounded_shl(32 - depth);
            let node = start(hash).descend(hash, depth);
            buckets = buckets.min(node.leaf.buckets());
            // Relaxed: publishing the directory releases it.
            leaves[entry].store(node.leaf.first_bucket(), Relaxed);
            AtomicPtr::new(node_hint(node))
        });
        heap.keep(Self {
            leaves,
            nodes,
            slot_mask: (buckets - 1) * BUCKET_SLOTS,
        })
    }

    pub(super) fn depth(&self) -> u32 {
        self.leaves.len().trailing_zeros()
    }

    pub(super) fn buckets(&self) -> usize {
        self.slot_mask / BUCKET_SLOTS + 1
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.leaves.len()
    }

    #[inline(always)]
    fn entry(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn leaf(&self, hash: Hash32) -> *mut Bucket {
        // SAFETY: `entry` is below `len`. Acquire pairs with `repair`.
        unsafe { self.leaves.get_unchecked(self.entry(hash.bits())) }.load(Acquire)
    }

    /// The bucket where `hash` most likely is.
    #[inline(always)]
    pub(super) fn bucket(&self, hash: Hash32) -> &Bucket {
        // More than a slot's size where tiny buckets are padded.
        const SLOT_BYTES: usize = size_of::<Bucket>() / BUCKET_SLOTS;
        let first_slot = hash.bits() as usize & self.slot_mask;
        // SAFETY: the mask stays within any hinted leaf (see the type), and leaves live as long as
        // the table.
        unsafe { &*self.leaf(hash).byte_add(first_slot * SLOT_BYTES) }
    }

    /// A node that covers `hash`.
    #[inline(always)]
    pub(super) fn node(&self, hash: u32) -> &Node {
        // SAFETY: both arrays have `len` entries, and nodes live as long as the table. Acquire
        // pairs with `repair`.
        unsafe { &*self.nodes.get_unchecked(self.entry(hash)).load(Acquire) }
    }

    /// A node that covers `hash`, and the leaf that `bucket` would read.
    #[inline(always)]
    pub(super) fn hints(&self, hash: Hash32) -> (&Node, *mut Bucket) {
        (self.node(hash.bits()), self.leaf(hash))
    }

    /// Points every entry that `node` covers at it. `hash` is any one of the node's.
    pub(super) fn repair(&self, hash: u32, node: &Node) {
        let Some(spare_bits) = self.depth().checked_sub(node.depth) else {
            return;
        };
        if node.leaf.buckets() < self.buckets() {
            return;
        }
        let first = self.entry(hash) >> spare_bits << spare_bits;
        for entry in first..first + (1 << spare_bits) {
            // Release: pairs with the loads in `node` and `leaf`.
            self.nodes[entry].store(node_hint(node), Release);
            self.leaves[entry].store(node.leaf.first_bucket(), Release);
        }
    }
}

fn node_hint(node: &Node) -> *mut Node {
    ptr::from_ref(node).cast_mut()
}
