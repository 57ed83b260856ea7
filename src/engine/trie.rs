//! The lock-free hash trie: a set of words that knows nothing of values. `docs/architecture.md`
//! states its protocol, whose rules T1 to T6 the comments cite.

use crossbeam_epoch::Guard;

use super::bucket::{BUCKET_SLOTS, Bucket, Hash32, Word, prefetch};
use super::directory::{Directory, Header};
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
    directory: AtomicPtr<Header>,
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

impl<'pin> Access<'pin> {
    #[inline(always)]
    pub(super) fn of(pin: &'pin Option<Guard>) -> Self {
        pin.as_ref().map_or(Self::Exclusive, Self::Pinned)
    }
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
    pub(super) node: &'trie Node,
    pub(super) end: ProbeEnd<'trie>,
    /// Whether the probe was long, or the directory suggested another leaf.
    pub(super) wants_upkeep: bool,
}

impl Vacancy<'_> {
    /// Publishes `word`, the linearization point of an insert (T2). It fails if something changed
    /// since the probe, or the leaf is full or frozen.
    #[inline(always)]
    pub(super) fn fill(&self, word: Word, access: Access<'_>) -> bool {
        // Not replaced while pinned: the leaf is still this node's, and stays so until the unpin.
        self.node.branch().is_none()
            && match access {
                Access::Pinned(_) => self.end.slot.publish(word),
                Access::Exclusive => self.end.slot.publish_alone(word),
            }
    }
}

/// Whether a probe passed that many buckets for lack of room. In a thin leaf the cause is colliding
/// hashes, which more room would not help.
fn is_crowded(Node { leaf, depth, .. }: &Node, passed: usize) -> bool {
    let limit = if *depth < ROOMY_DEPTH {
        ROOMY_PROBE_LIMIT
    } else {
        DENSE_PROBE_LIMIT
    };
    passed >= limit && leaf.count_filled() * 2 >= leaf.buckets() * BUCKET_SLOTS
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
    pub(super) fn directory(&self) -> Directory<'_> {
        // SAFETY: directories live in the table's heap. Acquire pairs with the CAS in `widen`.
        unsafe { Directory::from_ptr(self.directory.load(Acquire)) }
    }

    /// A published locator that probably belongs to `hash`. Finding none proves nothing (T6).
    #[inline(always)]
    pub(super) fn guess(&self, hash: Hash32) -> Option<u32> {
        self.directory().bucket(hash).guess(hash)
    }

    /// As `guess`, at a `step` of the probe. Finding none, it starts loading what `probe` reads
    /// next, and moves `step` there.
    #[inline(always)]
    pub(super) fn guess_ahead(&self, hash: Hash32, step: &mut usize) -> Option<u32> {
        let directory = self.directory();
        let bucket = directory.bucket(hash.at_step(*step));
        let locator = bucket.guess(hash);
        if locator.is_none() {
            *step += usize::from(bucket.is_full());
            prefetch(directory.bucket(hash.at_step(*step)));
            prefetch(directory.node(hash.bits()));
        }
        locator
    }

    /// Searches from a node, so that "absent" is certain (T4).
    #[inline(always)]
    pub(super) fn probe(&self, hash: Hash32, is_match: impl FnMut(u32) -> bool) -> Probe<'_> {
        let directory = self.directory();
        let (node, leaf_hint) = (directory.node(hash.bits()), directory.leaf(hash.bits()));
        let node = node.live(hash);
        let is_hinted = leaf_hint == node.leaf.first_bucket();
        match node.leaf.probe(hash, is_match) {
            Ok(locator) => Probe::Found(locator),
            Err(_) if node.branch().is_some() => Probe::Stale,
            Err(end) => Probe::Absent(Vacancy {
                node,
                end,
                wants_upkeep: end.passed >= ROOMY_PROBE_LIMIT || !is_hinted,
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
                let is_published = vacancy.fill(word, builder.access);
                if vacancy.wants_upkeep || !is_published {
                    self.maintain(
                        vacancy.node,
                        vacancy.end,
                        word.hash(),
                        is_published,
                        builder,
                    )?;
                }
                if is_published {
                    return Ok(());
                }
            }
        }
    }

    /// After an attempt to fill the slot at `end`, corrects hints that a race left behind, and makes
    /// room. Fails only if the insert cannot go on without room that the memory limit refuses.
    pub(super) fn maintain(
        &self,
        node: &Node,
        end: ProbeEnd<'_>,
        hash: Hash32,
        is_published: bool,
        builder: &mut Builder<'_>,
    ) -> Result<(), CapacityError> {
        let directory = self.directory();
        if directory.leaf(hash.bits()) != node.leaf.first_bucket() {
            directory.repair(hash.bits(), node.live(hash));
        }
        let needs_room = if is_published {
            is_crowded(node, end.passed)
        } else {
            end.passed == node.leaf.buckets() || end.slot.is_frozen()
        };
        if !needs_room || node.branch().is_some() {
            return Ok(());
        }
        let bytes = grown_size(&node.leaf) * size_of::<Bucket>();
        match builder.heap.admit(bytes) {
            Err(_) if builder.obeys_limit && is_published => {}
            Err(refusal) if builder.obeys_limit => return Err(refusal),
            _ => self.replace(node, hash, builder),
        }
        Ok(())
    }

    /// Replaces the leaf of `node`, or returns once another thread has (T3).
    fn replace(&self, node: &Node, hash: Hash32, builder: &mut Builder<'_>) {
        let (access, spares, heap) = (builder.access, &mut *builder.spares, builder.heap);
        let words = match access {
            Access::Pinned(_) => node.leaf.words(Bucket::freeze),
            Access::Exclusive => node.leaf.words(|bucket| bucket.snapshot().filled()),
        };
        let branch = build_branch(node, &words, spares, heap);
        let leaves = branch.children.each_ref().map(|child| child.leaf);
        let leaves = &leaves[..if branch.bit == 0 { 1 } else { 2 }];

        if !spares.install(branch, node, heap) {
            return leaves.iter().for_each(|&leaf| spares.give_back(leaf));
        }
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
            let new = old.widened(depth, heap).as_ptr();
            let old = old.as_ptr();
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
fn build_branch(node: &Node, words: &[Word], spares: &mut Spares, heap: &Heap) -> Branch {
    let bit = node.next_bit();
    let is_high = |word: &&Word| word.hash().bits() & bit != 0;
    let high_count = words.iter().filter(is_high).count();
    let counts = [words.len() - high_count, high_count];
    let is_lopsided = counts[0].min(counts[1]) <= words.len() / 8;
    let (bit, leaves) = if node.leaf.buckets() < FULL_BUCKETS || is_lopsided {
        (0, [spares.take(grown_size(&node.leaf), heap); 2])
    } else {
        let slots = |count: usize| (count + count / 2).next_power_of_two().max(FULL_SLOTS);
        let half = |count| spares.take(slots(count) / BUCKET_SLOTS, heap);
        (bit, counts.map(half))
    };
    Leaf::fill(leaves, bit, words);
    let children = leaves.map(|leaf| Node::new(leaf, node.depth + u32::from(bit != 0)));
    Branch { bit, children }
}
