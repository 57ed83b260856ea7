//! The lock-free hash trie: a set of words that knows nothing of values. `docs/architecture.md`
//! states its protocol, whose rules T1 to T6 the comments cite.

use std::alloc::Layout;

use crossbeam_epoch::Guard;

use super::bucket::{BUCKET_SLOTS, Bucket, Hash32, Refusal, Word, prefetch};
use super::directory::Directory;
use super::heap::Heap;
use super::leaf::{FIRST_BUCKETS, FULL_BUCKETS, FULL_SLOTS, Leaf, ProbeEnd};
use super::node::{Branch, Node};
use super::spares::Spares;
use super::sync::unmodelled::AtomicUsize;
use super::sync::{Acquire, AtomicPtr, Relaxed, Release, TINY};
use crate::CapacityError;

/// Up to 2^8 leaves (2 MiB), speed counts for more than memory, and leaves split earlier.
const ROOMY_DEPTH: u32 = 8;
/// Passing this many full buckets replaces a leaf: at a load near 0.7 and near 0.85.
const ROOMY_PROBE_LIMIT: usize = if TINY { 1 } else { 3 };
const DENSE_PROBE_LIMIT: usize = 7;
/// The directory has at most this many entries for each leaf, however lopsided the trie.
const ENTRIES_PER_LEAF: usize = 8;
/// A larger hint reserves only this much: 1 GiB of leaves, all of which must be written.
const MAX_CAPACITY: usize = 1 << 26;
/// A smaller leaf grows by this factor.
const GROWTH: usize = if TINY { 2 } else { 4 };

pub(super) struct Trie {
    directory: AtomicPtr<Directory>,
    /// `Relaxed`: it only caps the directory.
    leaf_count: AtomicUsize,
}

/// How a writer keeps a leaf from being reused under it (T5).
#[derive(Clone, Copy)]
pub(super) enum Access<'pin> {
    Pinned(&'pin Guard),
    /// The table is borrowed mutably, so there is no other thread.
    Exclusive,
}

pub(super) enum Probe<'trie> {
    Found(u32),
    Absent(Vacancy<'trie>),
    /// The leaf was replaced meanwhile, so the probe proved nothing.
    Stale,
}

/// Where an absent hash would go.
#[derive(Clone, Copy)]
pub(super) struct Vacancy<'trie> {
    node: &'trie Node,
    end: ProbeEnd<'trie>,
    /// The leaf that the directory suggested.
    leaf_hint: *const Bucket,
}

/// What came of trying to fill a [`Vacancy`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attempt {
    Published,
    /// Something changed since the probe.
    Outdated,
    /// The leaf is full or frozen, and must be replaced first.
    Blocked,
}

impl Vacancy<'_> {
    /// Publishes `word`, the linearization point of an insert (T2).
    #[inline(always)]
    pub(super) fn fill(&self, word: Word, access: Access<'_>) -> Attempt {
        // Not replaced while pinned: the leaf is still this node's, and stays so until the unpin.
        if self.node.branch().is_some() {
            return Attempt::Outdated;
        }
        match (self.end.slot, access) {
            (None, _) => Attempt::Blocked,
            (Some(slot), Access::Exclusive) => {
                slot.overwrite(word);
                Attempt::Published
            }
            (Some(slot), Access::Pinned(_)) => match slot.publish(word) {
                Ok(()) => Attempt::Published,
                Err(Refusal::Filled) => Attempt::Outdated,
                Err(Refusal::Frozen) => Attempt::Blocked,
            },
        }
    }

    #[inline(always)]
    fn was_hinted(&self) -> bool {
        self.leaf_hint == self.node.leaf.first_bucket()
    }

    /// Whether `Trie::maintain` may have work to do after `attempt`.
    #[inline(always)]
    pub(super) fn wants_upkeep(&self, attempt: Attempt) -> bool {
        attempt == Attempt::Blocked || !self.was_hinted() || self.end.passed >= ROOMY_PROBE_LIMIT
    }

    /// Whether the probe was long for lack of room. In a thin leaf the cause is colliding hashes,
    /// which more room would not help.
    fn is_crowded(&self) -> bool {
        let Node { leaf, depth, .. } = self.node;
        let limit = if *depth < ROOMY_DEPTH {
            ROOMY_PROBE_LIMIT
        } else {
            DENSE_PROBE_LIMIT
        };
        self.end.passed >= limit && leaf.count_filled() * 2 >= leaf.buckets() * BUCKET_SLOTS
    }
}

/// What a thread needs in order to replace a leaf.
pub(super) struct Builder<'call> {
    pub(super) access: Access<'call>,
    pub(super) spares: &'call mut Spares,
    pub(super) heap: &'call Heap,
    pub(super) obeys_limit: bool,
}

impl Trie {
    /// A trie that holds about `capacity` words before it first grows.
    pub(super) fn new(capacity: usize, heap: &Heap) -> Self {
        let slots = capacity.min(MAX_CAPACITY) * 2;
        let buckets = slots.div_ceil(BUCKET_SLOTS).next_power_of_two();
        let depth = (buckets / FULL_BUCKETS).max(1).ilog2();
        let buckets = buckets.clamp(FIRST_BUCKETS, FULL_BUCKETS);
        let roots = heap.keep_slice(1 << depth, |_| Node::new(Leaf::new(buckets, heap), depth));
        let root_of = |hash: u32| &roots[hash.unbounded_shr(32 - depth) as usize];
        Self {
            directory: AtomicPtr::new(Directory::new(depth, root_of, heap).as_ptr()),
            leaf_count: AtomicUsize::new(roots.len()),
        }
    }

    #[inline(always)]
    pub(super) fn directory(&self) -> &Directory {
        // SAFETY: directories live in the table's heap. Acquire pairs with the CAS in `widen`.
        unsafe { &*self.directory.load(Acquire) }
    }

    /// A published locator that probably belongs to `hash`. Finding none proves nothing (T6).
    #[inline(always)]
    pub(super) fn guess(&self, hash: Hash32) -> Option<u32> {
        self.directory().bucket(hash).guess(hash)
    }

    /// As `guess`, in the bucket that a probe reads second.
    #[inline(always)]
    pub(super) fn guess_further(&self, hash: Hash32) -> Option<u32> {
        self.directory().bucket(hash.of_next_bucket()).guess(hash)
    }

    /// Starts loading what a `probe` reads beyond what `guess` did: the node, and the second bucket.
    #[inline(always)]
    pub(super) fn prefetch_probe(&self, hash: Hash32) {
        let directory = self.directory();
        prefetch(directory.node(hash.bits()));
        prefetch(directory.bucket(hash.of_next_bucket()));
    }

    /// Searches from a node, so that "absent" is certain (T4).
    #[inline(always)]
    pub(super) fn probe(&self, hash: Hash32, is_match: impl FnMut(u32) -> bool) -> Probe<'_> {
        let (node, leaf_hint) = self.directory().hints(hash);
        let node = node.live(hash);
        match node.leaf.probe(hash, is_match) {
            Ok(locator) => Probe::Found(locator),
            Err(_) if node.branch().is_some() => Probe::Stale,
            Err(end) => Probe::Absent(Vacancy {
                node,
                end,
                leaf_hint,
            }),
        }
    }

    pub(super) fn contains(&self, word: Word) -> bool {
        loop {
            match self.probe(word.hash(), |locator| locator == word.locator()) {
                Probe::Found(_) => return true,
                Probe::Absent(_) => return false,
                Probe::Stale => {}
            }
        }
    }

    /// Adds a word whose value is known to be absent.
    pub(super) fn add(&self, word: Word, builder: &mut Builder<'_>) -> Result<(), CapacityError> {
        loop {
            if let Probe::Absent(vacancy) = self.probe(word.hash(), |_| false) {
                let attempt = vacancy.fill(word, builder.access);
                if vacancy.wants_upkeep(attempt) {
                    self.maintain(vacancy, word.hash(), attempt, builder)?;
                }
                if attempt == Attempt::Published {
                    return Ok(());
                }
            }
        }
    }

    /// Corrects hints that a race left behind, and makes room. Fails only if the insert cannot go
    /// on without room that the memory limit refuses.
    pub(super) fn maintain(
        &self,
        vacancy: Vacancy<'_>,
        hash: Hash32,
        attempt: Attempt,
        builder: &mut Builder<'_>,
    ) -> Result<(), CapacityError> {
        let node = vacancy.node;
        if !vacancy.was_hinted() {
            self.directory().repair(hash.bits(), node.live(hash));
        }
        let admitted = if builder.obeys_limit {
            builder
                .heap
                .admit(grown_size(&node.leaf) * size_of::<Bucket>())
        } else {
            Ok(())
        };
        match attempt {
            Attempt::Blocked => admitted?,
            Attempt::Published if admitted.is_ok() && vacancy.is_crowded() => {}
            _ => return Ok(()),
        }
        self.replace(node, hash, builder);
        Ok(())
    }

    /// Replaces the leaf of `node`, or returns once another thread has (T3).
    fn replace(&self, node: &Node, hash: Hash32, builder: &mut Builder<'_>) {
        let (access, spares, heap) = (builder.access, &mut *builder.spares, builder.heap);
        if node.branch().is_some() {
            return;
        }
        let mut words = match access {
            Access::Pinned(_) => node.leaf.words(Bucket::freeze),
            Access::Exclusive => node.leaf.words(|bucket| bucket.snapshot().filled()),
        };
        let branch = build_branch(node, &mut words, spares, heap);
        let leaves = branch.children.each_ref().map(|child| child.leaf);
        let leaves = &leaves[..if branch.bit == 0 { 1 } else { 2 }];

        let block = heap.allocate(Layout::new::<Branch>(), false);
        let place = block.start.cast::<Branch>();
        // SAFETY: the block was allocated for a branch, and is kept if it gets published.
        let won = unsafe {
            place.write(branch);
            node.replace(place.as_ptr())
        };
        if !won {
            return leaves.iter().for_each(|&leaf| spares.give_back(leaf));
        }
        block.keep();
        self.leaf_count.fetch_add(leaves.len() - 1, Relaxed);
        match access {
            Access::Pinned(guard) => spares.retire(node.leaf, guard),
            Access::Exclusive => spares.give_back(node.leaf),
        }

        self.widen(node.live(hash), heap);
        for hash in [hash.bits(), hash.bits() ^ node.next_bit()] {
            let directory = self.directory();
            directory.repair(hash, node.descend(hash, directory.depth()));
        }
    }

    /// Installs a directory that can point at `node`, unless the current one can.
    fn widen(&self, node: &Node, heap: &Heap) {
        loop {
            let old = self.directory();
            let max_depth = (self.leaf_count.load(Relaxed) * ENTRIES_PER_LEAF).ilog2();
            let depth = node.depth.min(max_depth).max(old.depth());
            if depth == old.depth() && node.leaf.buckets().min(FULL_BUCKETS) <= old.buckets() {
                return;
            }
            let new = Directory::new(depth, |hash| old.node(hash), heap).as_ptr();
            let old = std::ptr::from_ref(old).cast_mut();
            // Release: pairs with `directory`.
            if (self.directory.compare_exchange(old, new, Release, Relaxed)).is_ok() {
                return;
            }
        }
    }
}

/// The buckets of the one leaf that would take over from `leaf`; two halves have as many in all.
fn grown_size(leaf: &Leaf) -> usize {
    match leaf.buckets() {
        small @ ..FULL_BUCKETS => (small * GROWTH).min(FULL_BUCKETS),
        large => large * 2,
    }
}

/// Builds the successors of `node` from its words alone: no rehash, and no user code.
fn build_branch(node: &Node, words: &mut [Word], spares: &mut Spares, heap: &Heap) -> Branch {
    let mut leaf_of = |words: &[Word], buckets: usize| {
        let leaf = spares.take(buckets, heap);
        leaf.fill(words);
        leaf
    };
    let bit = node.next_bit();
    let low_count = partition(words, bit);
    let smaller_half = low_count.min(words.len() - low_count);
    if node.leaf.buckets() < FULL_BUCKETS || smaller_half <= words.len() / 8 {
        let leaf = leaf_of(words, grown_size(&node.leaf));
        let children = [leaf; 2].map(|leaf| Node::new(leaf, node.depth));
        return Branch { bit: 0, children };
    }
    let children = <[_; 2]>::from(words.split_at(low_count)).map(|half| {
        let slots = (half.len() + half.len() / 2)
            .next_power_of_two()
            .max(FULL_SLOTS);
        Node::new(leaf_of(half, slots / BUCKET_SLOTS), node.depth + 1)
    });
    Branch { bit, children }
}

/// Moves the words without `bit` to the front, with no branch on the bit, and counts them.
fn partition(words: &mut [Word], bit: u32) -> usize {
    let mut low_count = 0;
    for position in 0..words.len() {
        let is_low = words[position].hash().bits() & bit == 0;
        words.swap(low_count, position);
        low_count += usize::from(is_low);
    }
    low_count
}
