//! Hints from the top bits of a hash to its leaf and node, so that lookups skip the inner levels.

use std::alloc::Layout;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use super::bucket::{BUCKET_SLOTS, Bucket, Hash32};
use super::heap::{Heap, Kept};
use super::leaf::FULL_BUCKETS;
use super::node::Node;
use super::sync::{Acquire, AtomicPtr, Release};

/// Any hint may be stale, but a node hint always covers all the hashes of its entry, and a leaf
/// hint is always a leaf of this table with at least `buckets()` buckets.
#[derive(Clone, Copy)]
pub(super) struct Directory<'trie>(NonNull<Header>, PhantomData<&'trie Header>);

/// The start of a directory's allocation. The leaf hints follow it, so that a hit reaches them
/// without another load, and then the node hints.
#[repr(C)]
pub(super) struct Header {
    /// Leaves a hash's entry.
    shift: u64,
    /// Selects the first slot of a hash's home bucket.
    slot_mask: usize,
    nodes: Kept<[AtomicPtr<Node>]>,
    _aligned_for_hints: [AtomicPtr<Bucket>; 0],
}

impl<'trie> Directory<'trie> {
    /// Maps `depth` bits. `start` gives, for a hash, a node to descend from.
    pub(super) fn new<'node>(
        depth: u32,
        start: impl Fn(u32) -> &'node Node,
        heap: &'trie Heap,
    ) -> Self {
        Self::of_hints(depth, heap, |hash| {
            let node = start(hash).descend(hash, depth);
            (node, node.leaf.first_bucket(), node.leaf.buckets())
        })
    }

    /// A directory that maps `depth` bits, and allows for leaves that have grown.
    pub(super) fn widened(self, depth: u32, heap: &'trie Heap) -> Self {
        if self.buckets() < FULL_BUCKETS {
            return Self::new(depth, |hash| self.node(hash), heap);
        }
        // Visiting the nodes would lengthen a growing table's longest pause. Inserts mend stale hints.
        Self::of_hints(depth, heap, |hash| {
            (self.node(hash), self.leaf(hash), FULL_BUCKETS)
        })
    }

    /// `hints_of` gives, for a hash, its node, its leaf and how many buckets that has at least.
    fn of_hints<'node>(
        depth: u32,
        heap: &'trie Heap,
        hints_of: impl Fn(u32) -> (&'node Node, *mut Bucket, usize),
    ) -> Self {
        let (len, shift) = (1_usize << depth, u32::BITS - depth);
        let hints = Layout::array::<[AtomicPtr<Node>; 2]>(len);
        let layout = hints.and_then(|hints| Layout::new::<Header>().extend(hints));
        let layout = layout
            .expect("a directory is far smaller than its leaves")
            .0;
        let directory = Self(heap.allocate(layout, false).keep().cast(), PhantomData);
        let mut buckets = FULL_BUCKETS;
        // SAFETY: the allocation has room for the header and `2 * len` hints, and is unshared.
        unsafe {
            let leaves = directory.leaves();
            let nodes = Kept::write_slice(leaves.add(len).cast(), len, |entry| {
                let (node, leaf, least) = hints_of((entry as u32).unbounded_shl(shift));
                buckets = buckets.min(least);
                leaves.add(entry).write(AtomicPtr::new(leaf));
                AtomicPtr::new(node_hint(node))
            });
            directory.0.write(Header {
                shift: shift.into(),
                slot_mask: (buckets - 1) * BUCKET_SLOTS,
                nodes,
                _aligned_for_hints: [],
            });
        }
        directory
    }

    /// # Safety
    /// `header` came from `as_ptr`, and its heap lives for `'trie`.
    #[inline(always)]
    pub(super) unsafe fn from_ptr(header: *mut Header) -> Self {
        // SAFETY: `as_ptr` never returns null.
        Self(unsafe { NonNull::new_unchecked(header) }, PhantomData)
    }

    pub(super) fn as_ptr(self) -> *mut Header {
        self.0.as_ptr()
    }

    #[inline(always)]
    fn header(self) -> &'trie Header {
        // SAFETY: `of_hints` wrote it, and it never changes.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    fn leaves(self) -> NonNull<AtomicPtr<Bucket>> {
        // SAFETY: the allocation goes on after the header.
        unsafe { self.0.add(1).cast() }
    }

    pub(super) fn depth(self) -> u32 {
        u32::BITS - self.header().shift as u32
    }

    pub(super) fn buckets(self) -> usize {
        self.header().slot_mask / BUCKET_SLOTS + 1
    }

    #[inline(always)]
    fn entry(self, hash: u32) -> usize {
        (u64::from(hash) >> self.header().shift) as usize
    }

    /// The node hint and the leaf hint of `hash`.
    #[inline(always)]
    fn cells(self, hash: u32) -> (&'trie AtomicPtr<Node>, &'trie AtomicPtr<Bucket>) {
        let entry = self.entry(hash);
        // SAFETY: `of_hints` wrote both hints for every number that the shift can leave.
        unsafe {
            let node = self.header().nodes.get_unchecked(entry);
            (node, self.leaves().add(entry).as_ref())
        }
    }

    /// The leaf that `bucket` reads. Acquire pairs with `repair`.
    #[inline(always)]
    pub(super) fn leaf(self, hash: u32) -> *mut Bucket {
        self.cells(hash).1.load(Acquire)
    }

    /// The bucket where `hash` most likely is.
    #[inline(always)]
    pub(super) fn bucket(self, hash: Hash32) -> &'trie Bucket {
        // More than a slot's size where tiny buckets are padded.
        const SLOT_BYTES: usize = size_of::<Bucket>() / BUCKET_SLOTS;
        let first_slot = hash.bits() as usize & self.header().slot_mask;
        // SAFETY: the mask stays within any hinted leaf (see the type), and leaves live as long as
        // the table.
        unsafe { &*self.leaf(hash.bits()).byte_add(first_slot * SLOT_BYTES) }
    }

    /// A node that covers `hash`.
    #[inline(always)]
    pub(super) fn node(self, hash: u32) -> &'trie Node {
        // SAFETY: nodes live as long as the table. Acquire pairs with `repair`.
        unsafe { &*self.cells(hash).0.load(Acquire) }
    }

    /// Points every entry that `node` covers at it. `hash` is any one of the node's.
    pub(super) fn repair(self, hash: u32, node: &Node) {
        let Some(spare_bits) = self.depth().checked_sub(node.depth) else {
            return;
        };
        if node.leaf.buckets() < self.buckets() {
            return;
        }
        let first = self.entry(hash) >> spare_bits << spare_bits;
        for entry in first..first + (1 << spare_bits) {
            let (node_cell, leaf_cell) = self.cells(((entry as u64) << self.header().shift) as u32);
            // Release: pairs with the loads in `node` and `leaf`.
            node_cell.store(node_hint(node), Release);
            leaf_cell.store(node.leaf.first_bucket(), Release);
        }
    }
}

fn node_hint(node: &Node) -> *mut Node {
    ptr::from_ref(node).cast_mut()
}
