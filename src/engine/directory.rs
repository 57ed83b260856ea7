//! Hints from the top bits of a hash to its leaf and node, so that lookups skip the inner levels.

use std::ptr;

use super::bucket::{BUCKET_SLOTS, Bucket, Hash32};
use super::heap::{Heap, Kept};
use super::leaf::FULL_BUCKETS;
use super::node::Node;
use super::sync::{Acquire, AtomicPtr, Release};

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
        let nodes: Vec<&Node> = (0..1_u32 << depth)
            .map(|entry| entry.unbounded_shl(32 - depth))
            .map(|hash| start(hash).descend(hash, depth))
            .collect();
        let sizes = nodes.iter().map(|node| node.leaf.buckets());
        let buckets = sizes.fold(FULL_BUCKETS, usize::min);
        heap.keep(Self {
            leaves: heap.keep_slice(nodes.len(), |at| AtomicPtr::new(leaf_hint(nodes[at]))),
            nodes: heap.keep_slice(nodes.len(), |at| AtomicPtr::new(node_hint(nodes[at]))),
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

    /// The bucket where `hash` most likely is.
    #[inline(always)]
    pub(super) fn bucket(&self, hash: Hash32) -> &Bucket {
        const SLOT_BYTES: usize = size_of::<Bucket>() / BUCKET_SLOTS;
        // SAFETY: `entry` is below `len`. The hint is a leaf that the mask stays within (see the
        // type), and leaves live as long as the table. Acquire pairs with `repair`.
        unsafe {
            let leaf = self.leaves.get_unchecked(self.entry(hash.bits()));
            let first_slot = hash.bits() as usize & self.slot_mask;
            &*leaf.load(Acquire).byte_add(first_slot * SLOT_BYTES)
        }
    }

    /// A node that covers `hash`.
    #[inline(always)]
    pub(super) fn node(&self, hash: u32) -> &Node {
        // SAFETY: both arrays have `len` entries, and nodes live as long as the table. Acquire
        // pairs with `repair`.
        unsafe { &*self.nodes.get_unchecked(self.entry(hash)).load(Acquire) }
    }

    /// Whether the hints for `hash` name `node` and its leaf.
    #[inline(always)]
    pub(super) fn points_to(&self, hash: Hash32, node: &Node) -> bool {
        ptr::eq(self.node(hash.bits()), node)
            && self.leaves[self.entry(hash.bits())].load(Acquire) == leaf_hint(node)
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
            // Release: pairs with the loads in `node` and `bucket`.
            self.nodes[entry].store(node_hint(node), Release);
            self.leaves[entry].store(leaf_hint(node), Release);
        }
    }
}

#[inline(always)]
fn leaf_hint(node: &Node) -> *mut Bucket {
    node.leaf.0.as_ptr().cast()
}

fn node_hint(node: &Node) -> *mut Node {
    ptr::from_ref(node).cast_mut()
}
