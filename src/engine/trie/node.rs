//! The trie's nodes, which say for certain where a hash lives.

use core::ptr::{self, NonNull};

use super::bucket::Bucket;
use super::leaf::Leaf;
use crate::engine::hash::Hash32;
use crate::engine::sync::{AcqRel, Acquire, AtomicPtr, point};

/// All hashes that start with `depth` given bits. They are in the leaf until `branch` is set. A node
/// lives in its trie's heap, as its leaf does, and its address is never another's.
pub(super) struct Node {
    branch: AtomicPtr<Branch>,
    first_bucket: NonNull<Bucket>,
    slot_mask: usize,
    depth: u32,
}

/// What replaced a leaf: two halves, or with a `bit` of zero, one larger leaf in the first child.
pub(super) struct Branch {
    pub(super) bit: u32,
    pub(super) children: [Node; 2],
}

impl Node {
    pub(super) fn new(leaf: Leaf<'_>, depth: u32) -> Self {
        Self {
            branch: AtomicPtr::default(),
            first_bucket: leaf.first(),
            slot_mask: Leaf::slot_mask_of(leaf.buckets()),
            depth,
        }
    }

    #[inline(always)]
    pub(super) fn leaf(&self) -> Leaf<'_> {
        // SAFETY: `new` took these from a leaf that lives as long as the node.
        unsafe { Leaf::from_parts(self.first_bucket, self.slot_mask) }
    }

    pub(super) fn depth(&self) -> u32 {
        self.depth
    }

    /// The hash bit that would separate this node's children; zero once all are used up.
    pub(super) fn next_bit(&self) -> u32 {
        (1_u32 << 31).unbounded_shr(self.depth)
    }

    #[inline(always)]
    pub(super) fn branch(&self) -> Option<&Branch> {
        // SAFETY: a branch lives in the trie's heap. Acquire pairs with the CAS in `replace`.
        unsafe { self.branch.load(point!("branch-acquire", Acquire)).as_ref() }
    }

    /// Publishes `branch`, unless another thread's came first.
    ///
    /// # Safety
    /// `branch` is complete, and lives as long as this node.
    pub(super) unsafe fn replace(&self, branch: NonNull<Branch>) -> bool {
        let (unset, branch) = (ptr::null_mut(), branch.as_ptr());
        point!(
            "branch-set",
            self.branch
                .compare_exchange(unset, branch, point!("branch-release", AcqRel), Acquire)
                .is_ok()
        )
    }

    /// The node that took over `hash` from this one, if any has.
    pub(super) fn successor(&self, hash: Hash32) -> Option<&Self> {
        let branch = self.branch()?;
        Some(&branch.children[usize::from(hash.bits() & branch.bit != 0)])
    }

    /// Follows `hash` to a node that is not replaced, or to the last one within `max_depth`.
    pub(super) fn descend(&self, hash: Hash32, max_depth: u32) -> &Self {
        let mut node = self;
        while let Some(child) = node
            .successor(hash)
            .filter(|child| child.depth <= max_depth)
        {
            node = child;
        }
        node
    }

    /// The node whose leaf holds `hash`.
    pub(super) fn live(&self, hash: Hash32) -> &Self {
        self.descend(hash, u32::MAX)
    }
}
