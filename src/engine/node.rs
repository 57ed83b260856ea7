//! The trie's nodes, which say for certain where a hash lives.

use super::bucket::Hash32;
use super::leaf::Leaf;
use super::sync::{AcqRel, Acquire, AtomicPtr};

/// All hashes that start with `depth` given bits. They are in `leaf` until `branch` is set.
pub(super) struct Node {
    branch: AtomicPtr<Branch>,
    pub(super) leaf: Leaf,
    pub(super) depth: u32,
}

/// What replaced a leaf: two halves, or with a `bit` of zero, one larger leaf.
pub(super) struct Branch {
    pub(super) bit: u32,
    pub(super) children: [Node; 2],
}

impl Node {
    pub(super) fn new(leaf: Leaf, depth: u32) -> Self {
        Self {
            branch: AtomicPtr::default(),
            leaf,
            depth,
        }
    }

    /// The hash bit that would separate this node's children; zero once all are used up.
    pub(super) fn next_bit(&self) -> u32 {
        (1_u32 << 31).unbounded_shr(self.depth)
    }

    #[inline(always)]
    pub(super) fn branch(&self) -> Option<&Branch> {
        // SAFETY: a branch lives in the table's heap. Acquire pairs with the CAS in `replace`.
        unsafe { self.branch.load(Acquire).as_ref() }
    }

    /// Publishes `branch`, unless another thread's came first.
    ///
    /// # Safety
    /// `branch` points to a complete branch that, on success, lives as long as this node.
    pub(super) unsafe fn replace(&self, branch: *mut Branch) -> bool {
        self.branch
            .compare_exchange(std::ptr::null_mut(), branch, AcqRel, Acquire)
            .is_ok()
    }

    /// Follows `hash` to a node that is not replaced, or to the last one within `max_depth`.
    #[inline(always)]
    pub(super) fn descend(&self, hash: u32, max_depth: u32) -> &Node {
        let mut node = self;
        while let Some(branch) = node.branch() {
            let child = &branch.children[usize::from(hash & branch.bit != 0)];
            if child.depth > max_depth {
                break;
            }
            node = child;
        }
        node
    }

    /// The node whose leaf holds `hash`.
    #[inline(always)]
    pub(super) fn live(&self, hash: Hash32) -> &Node {
        self.descend(hash.bits(), u32::MAX)
    }
}
