//! Hints from the top bits of a hash to its leaf and node, so that calls skip the inner levels.

use core::marker::PhantomData;
use core::ptr::{self, NonNull};

use super::bucket::Bucket;
use super::leaf::Leaf;
use super::node::Node;
use crate::engine::hash::Hash32;
use crate::engine::memory::{Heap, items_after};
use crate::engine::sync::{Acquire, AtomicPtr, Release, point};

/// Any hint may be stale. But a node hint is always a published node that covers all the hashes of
/// its entry, and a leaf hint always a leaf of this trie with exactly `buckets()` buckets.
#[derive(Clone, Copy)]
pub(super) struct Directory<'trie>(NonNull<Header>, PhantomData<&'trie Header>);

/// The start of a directory. The leaf hints follow it, so that a hit reaches them without another load.
pub(super) struct Header {
    /// Shifting a hash right by this gives its entry.
    shift: u64,
    slot_mask: usize,
    nodes: NonNull<AtomicPtr<Node>>,
}

impl<'trie> Directory<'trie> {
    /// Maps `depth` bits. `hints_of` gives the hints for a hash, whose leaves have that many `buckets`.
    pub(super) fn new(
        depth: u32,
        buckets: usize,
        heap: &'trie Heap,
        mut hints_of: impl FnMut(Hash32) -> (&'trie Node, Leaf<'trie>),
    ) -> Self {
        let (len, shift) = (1_usize << depth, u32::BITS - depth);
        // SAFETY: they were just stored.
        let nodes = unsafe {
            items_after(heap.store_with_items([0_usize; 0], len, |_| AtomicPtr::<Node>::default()))
        };
        let header = Header {
            shift: shift.into(),
            slot_mask: Leaf::slot_mask_of(buckets),
            nodes,
        };
        let header = heap.store_with_items(header, len, |entry| {
            let (node, leaf) = hints_of(Hash32::from_bits((entry as u32).unbounded_shl(shift)));
            assert_eq!(leaf.buckets(), buckets);
            // SAFETY: there is one for each entry, and they are not shared yet.
            unsafe {
                nodes
                    .add(entry)
                    .write(AtomicPtr::new(ptr::from_ref(node).cast_mut()))
            };
            AtomicPtr::new(leaf.first().as_ptr())
        });
        Self(header, PhantomData)
    }

    /// # Safety
    /// `header` came from `as_ptr`, and its heap lives for `'trie`.
    #[inline(always)]
    pub(super) unsafe fn from_ptr(header: NonNull<Header>) -> Self {
        Self(header, PhantomData)
    }

    pub(super) fn as_ptr(self) -> *mut Header {
        self.0.as_ptr()
    }

    #[inline(always)]
    fn header(self) -> &'trie Header {
        // SAFETY: `new` wrote it, and it never changes.
        unsafe { self.0.as_ref() }
    }

    pub(super) fn depth(self) -> u32 {
        u32::BITS - self.header().shift as u32
    }

    pub(super) fn buckets(self) -> usize {
        self.header().slot_mask / super::bucket::BUCKET_SLOTS + 1
    }

    /// The node hint and the leaf hint of `hash`.
    #[inline(always)]
    fn cells(self, hash: Hash32) -> (&'trie AtomicPtr<Node>, &'trie AtomicPtr<Bucket>) {
        let entry = (u64::from(hash.bits()) >> self.header().shift) as usize;
        // SAFETY: `new` wrote both hints for every number that the shift can leave.
        unsafe {
            (
                self.header().nodes.add(entry).as_ref(),
                items_after(self.0).add(entry).as_ref(),
            )
        }
    }

    /// The leaf where `hash` most likely is.
    #[inline(always)]
    pub(super) fn leaf(self, hash: Hash32) -> Leaf<'trie> {
        self.read_leaf(self.cells(hash).1)
    }

    /// A node that covers `hash`, and that leaf.
    #[inline(always)]
    pub(super) fn hints(self, hash: Hash32) -> (&'trie Node, Leaf<'trie>) {
        let (node, leaf) = self.cells(hash);
        // SAFETY: nodes live as long as the trie. Acquire pairs with `repair`.
        (
            unsafe { &*node.load(point!("node-hint-acquire", Acquire)) },
            self.read_leaf(leaf),
        )
    }

    #[inline(always)]
    fn read_leaf(self, cell: &AtomicPtr<Bucket>) -> Leaf<'trie> {
        // Acquire: pairs with `repair`.
        let first = cell.load(point!("leaf-hint-acquire", Acquire));
        // SAFETY: see the type.
        unsafe { Leaf::from_parts(NonNull::new_unchecked(first), self.header().slot_mask) }
    }

    /// Points the entries of `hash` at the deepest node from `node` on that covers them whole.
    pub(super) fn repair(self, hash: Hash32, node: &Node) {
        let node = node.descend(hash, self.depth());
        let Some(spare_bits) = self.depth().checked_sub(node.depth()) else {
            return;
        };
        // A directory of small leaves is replaced, by `widen`, and never repaired.
        if self.buckets() < super::leaf::FULL_BUCKETS {
            return;
        }
        let (shift, leaf) = (self.header().shift, node.leaf());
        let first = u64::from(hash.bits()) >> shift >> spare_bits << spare_bits;
        for entry in first..first + (1 << spare_bits) {
            let (node_cell, leaf_cell) = self.cells(Hash32::from_bits((entry << shift) as u32));
            // Release: pairs with the loads in `hints` and `read_leaf`.
            node_cell.store(
                ptr::from_ref(node).cast_mut(),
                point!("node-hint-release", Release),
            );
            if leaf.buckets() == self.buckets() {
                leaf_cell.store(leaf.first().as_ptr(), point!("leaf-hint-release", Release));
            }
        }
    }
}
