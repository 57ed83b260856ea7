//! The lock-free hash trie: a set of [`Word`]s that knows nothing of values.
//!
//! A *node* covers the hashes with one prefix. It holds them in its *leaf*, an open-addressed array of
//! buckets, until a *branch* replaces that with two halves, or with one larger leaf. The *directory*
//! holds hints from the top bits of a hash to its node and leaf.
//!
//! - **T1. Slots.** A vacant slot holds the address of its leaf's node. While the leaf is that node's,
//!   a slot changes once: to a word, or to "frozen". A bucket fills in order. A probe ends at the first
//!   slot without a word, or after a full lap.
//! - **T2. Insert.** A CAS from the node's address to the word, on the slot that ended the probe, is
//!   the linearization point. Equal keys race for the same slot, so one wins.
//! - **T3. Replacement.** After a long probe, or on meeting a frozen slot or a full leaf, an inserter
//!   freezes each bucket's first vacant slot, builds the successors from the words alone, and publishes
//!   the branch with one CAS. Nobody waits: each thread that needs the branch builds one.
//! - **T4. Absent.** A probe proves absence if it started from a published node, and either its last
//!   slot holds that node's address or the node is still unreplaced. A hit needs no proof.
//! - **T5. Reuse.** A thread pins the epoch before it freezes a full-size leaf. Once replaced, that leaf
//!   is reused when the epoch has advanced past every such pin.
//! - **T6. Stale threads.** Lookups and inserts never pin. A leaf is reused only as a leaf of the same
//!   trie and size, every write to it is a `Release` store or a CAS, and it only ever holds published
//!   words. No two leaves have the same node's address. So a stale lookup finds a real entry or proves nothing,
//!   and a stale CAS fails.

mod bucket;
mod directory;
mod flat;
mod leaf;
mod node;
mod replace;
#[cfg(any(test, crossbeam_loom, uniquer_steps))]
mod shape;
mod spares;
mod word;

use core::ptr::{self, NonNull};

#[cfg(any(crossbeam_loom, uniquer_steps))]
pub(super) use self::bucket::BUCKET_SLOTS;
use self::bucket::Slot;
use self::directory::{Directory, Header};
pub(super) use self::flat::{FlatLeaf, FlatSlot};
use self::leaf::{FIRST_BUCKETS, FULL_BUCKETS, Leaf, ProbeEnd};
use self::node::Node;
pub(super) use self::replace::{Builder, Pin};
#[cfg(any(crossbeam_loom, uniquer_steps))]
pub use self::shape::{LeafShape, TrieShape};
pub(super) use self::spares::Spares;
pub(super) use self::word::Word;
use super::hash::Hash32;
use super::memory::{Heap, prefetch};
use super::store::Locator;
use super::sync::unmodelled::AtomicUsize;
use super::sync::{Acquire, AtomicPtr, Relaxed, point};

/// A larger hint reserves only this much: 1 GiB of leaves, all of which must be written.
const MAX_CAPACITY: usize = 1 << 26;

/// Every call that takes a heap passes the same one, which outlives the trie.
#[repr(C)]
pub(super) struct Trie {
    directory: AtomicPtr<Header>,
    /// `Relaxed`: it only caps the directory.
    leaf_count: AtomicUsize,
}

/// Where an absent hash would go.
#[derive(Clone, Copy)]
pub(super) struct Vacancy<'trie> {
    node: &'trie Node,
    end: ProbeEnd<'trie>,
    /// Whether the directory's hints were up to date.
    was_hinted: bool,
}

impl Vacancy<'_> {
    /// Publishes `word` (T2). It fails if the slot has changed since the probe, or was not vacant.
    #[inline(always)]
    pub(super) fn fill(self, word: Word, is_alone: bool) -> bool {
        let slot: &Slot = self.end.slot;
        if is_alone {
            slot.fill_alone(self.node, word)
        } else {
            slot.fill(self.node, word)
        }
    }

    /// Whether [`Trie::maintain`] may have work to do after the slot was filled.
    #[inline(always)]
    pub(super) fn wants_upkeep(self) -> bool {
        self.end.passed >= replace::ROOMY_PROBE_LIMIT || !self.was_hinted
    }
}

impl Trie {
    /// A trie that holds about `capacity` words before it first grows.
    pub(super) fn new(capacity: usize, heap: &Heap) -> Self {
        let slots = capacity.min(MAX_CAPACITY) * 2;
        let buckets = slots.div_ceil(bucket::BUCKET_SLOTS).next_power_of_two();
        let depth = (buckets / FULL_BUCKETS).max(1).ilog2();
        let buckets = buckets.clamp(FIRST_BUCKETS, FULL_BUCKETS);
        let directory = Directory::new(depth, buckets, heap, |_| {
            // SAFETY: the node lives as long as the trie, and its leaf is new.
            let root = unsafe {
                let root = heap
                    .store(Node::new(Leaf::allocate(buckets, heap), depth))
                    .as_ref();
                root.leaf().initialise(root);
                root
            };
            (root, root.leaf())
        });
        Self {
            directory: AtomicPtr::new(directory.as_ptr()),
            leaf_count: AtomicUsize::new(1 << depth),
        }
    }

    /// Gives an empty trie, which no other thread is using, the leaves that `words` would make it grow
    /// anyway, if the memory limit allows.
    pub(super) fn reserve(&self, words: usize, heap: &Heap) {
        // `new` gives two to four slots for each word, and a leaf fills to about five sixths.
        let capacity = words / 5 * 3;
        let most_bytes = capacity.saturating_mul(4 * size_of::<Word>());
        if capacity >= leaf::FULL_SLOTS && heap.admit(most_bytes).is_ok() {
            let larger = Self::new(capacity, heap);
            // Relaxed: whatever hands the table to another thread orders these.
            (self.directory).store(larger.directory.load(Relaxed), Relaxed);
            (self.leaf_count).store(larger.leaf_count.load(Relaxed), Relaxed);
        }
    }

    #[inline(always)]
    fn directory(&self) -> Directory<'_> {
        // Acquire: pairs with the CAS in `widen`.
        let header = self.directory.load(point!("directory-acquire", Acquire));
        // SAFETY: directories live as long as the trie.
        unsafe { Directory::from_ptr(NonNull::new_unchecked(header)) }
    }

    /// The leaf where `hash` most likely is.
    #[inline(always)]
    pub(super) fn hinted_leaf(&self, hash: Hash32) -> Leaf<'_> {
        self.directory().leaf(hash)
    }

    /// The locator with `hash` that `is_match` accepts, or proof that there is none (T4). It goes on from
    /// the bucket that a hit read, and reads no node. If the hints are stale, it returns nothing.
    #[inline(always)]
    pub(super) fn probe_hinted(
        &self,
        hash: Hash32,
        is_match: impl FnMut(Locator) -> bool,
    ) -> Option<Result<Locator, Vacancy<'_>>> {
        let (node, leaf) = self.directory().hints(hash);
        match leaf.probe(hash, is_match) {
            Err(end) if !point!("hints-agree", end.slot.is_vacant_in(node)) => None,
            found => Some(found.map_err(|end| Vacancy {
                node,
                end,
                was_hinted: true,
            })),
        }
    }

    /// The same, whatever the hints. It returns nothing only if the leaf was replaced meanwhile.
    #[inline(never)]
    pub(super) fn probe(
        &self,
        hash: Hash32,
        is_match: &mut dyn FnMut(Locator) -> bool,
    ) -> Option<Result<Locator, Vacancy<'_>>> {
        let (hinted_node, hinted_leaf) = self.directory().hints(hash);
        let node = hinted_node.live(hash);
        // An oversized leaf is never hinted.
        let is_hintable = node.leaf().buckets() == hinted_leaf.buckets();
        let was_hinted = ptr::eq(node, hinted_node)
            && (!is_hintable || node.leaf().first() == hinted_leaf.first());
        match node.leaf().probe(hash, is_match) {
            Err(_) if point!("node-replaced", node.branch().is_some()) => None,
            found => Some(found.map_err(|end| Vacancy {
                node,
                end,
                was_hinted,
            })),
        }
    }

    /// As `probe`, for an `is_match` that cannot change the trie and so may be asked again.
    #[inline(always)]
    pub(super) fn find(
        &self,
        hash: Hash32,
        mut is_match: impl FnMut(Locator) -> bool,
    ) -> Result<Locator, Vacancy<'_>> {
        let mut found = self.probe_hinted(hash, &mut is_match);
        loop {
            match found {
                Some(found) => return found,
                None => found = self.probe(hash, &mut is_match),
            }
        }
    }

    pub(super) fn contains(&self, word: Word) -> bool {
        self.find(word.hash(), |locator| locator == word.locator())
            .is_ok()
    }

    /// Starts loading what a hit reads first.
    #[inline(always)]
    pub(super) fn prefetch(&self, hash: Hash32) {
        prefetch(self.directory().leaf(hash).bucket(hash, 0));
    }

    /// As [`Leaf::guess`], at a `step` of the probe. Finding none in a full bucket, it moves `step` to the next
    /// and starts loading that.
    #[inline(always)]
    pub(super) fn guess_ahead(&self, hash: Hash32, step: &mut usize) -> Option<Locator> {
        let leaf = self.directory().leaf(hash);
        let bucket = leaf.bucket(hash, *step);
        let locator = bucket.guess(hash);
        if locator.is_none() {
            *step += usize::from(bucket.is_full());
            prefetch(leaf.bucket(hash, *step));
        }
        locator
    }
}
