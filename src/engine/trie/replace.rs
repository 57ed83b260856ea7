//! Making room: replacing a leaf (T3), and keeping the directory up with it.

use crossbeam_epoch::Guard;
use smallvec::SmallVec;

use super::bucket::{BUCKET_SLOTS, Bucket};
use super::directory::Directory;
use super::leaf::{FULL_BUCKETS, FULL_SLOTS, Leaf};
use super::node::{Branch, Node};
use super::{Spares, Trie, Vacancy, Word};
use crate::CapacityError;
use crate::engine::hash::Hash32;
use crate::engine::memory::Heap;
use crate::engine::store::Locator;
use crate::engine::sync::{Relaxed, Release, TINY, point};

/// Up to 2^8 leaves (2 MiB), speed counts for more than memory, and leaves split earlier.
const ROOMY_DEPTH: u32 = 8;
/// Passing this many full buckets replaces a leaf: at a load near 0.7 and near 0.85.
pub(super) const ROOMY_PROBE_LIMIT: usize = if TINY { 1 } else { 3 };
const DENSE_PROBE_LIMIT: usize = 7;
/// The directory has at most this many entries for each leaf, however lopsided the trie.
const ENTRIES_PER_LEAF: usize = 8;

/// Pins the epoch for the calling thread.
pub(in crate::engine) type Pin<'call> = &'call dyn Fn() -> Guard;

/// What a thread needs in order to replace a leaf.
pub(in crate::engine) struct Builder<'call> {
    /// None if no other thread can write to the trie.
    pub(in crate::engine) pin: Option<Pin<'call>>,
    pub(in crate::engine) spares: &'call mut Spares,
    pub(in crate::engine) heap: &'call Heap,
    pub(in crate::engine) obeys_limit: bool,
}

impl Trie {
    /// Adds a word where no other thread writes, unless `is_same` accepts a locator with its hash. Says
    /// whether it did.
    pub(in crate::engine) fn add_alone(
        &self,
        word: Word,
        is_same: impl Fn(Locator) -> bool,
        builder: &mut Builder<'_>,
    ) -> Result<bool, CapacityError> {
        while let Err(vacancy) = self.find(word.hash(), &is_same) {
            let is_filled = vacancy.fill(word, true);
            if vacancy.wants_upkeep() || !is_filled {
                self.maintain(&vacancy, word.hash(), is_filled, builder)?;
            }
            if is_filled {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// After an attempt to fill `vacancy`, makes room and corrects hints that a race left behind. Fails
    /// only if the insert cannot go on without room that the memory limit refuses.
    pub(in crate::engine) fn maintain(
        &self,
        &Vacancy {
            node,
            end,
            was_hinted,
        }: &Vacancy<'_>,
        hash: Hash32,
        is_filled: bool,
        builder: &mut Builder<'_>,
    ) -> Result<(), CapacityError> {
        let needs_room = if is_filled {
            is_crowded(node, end.passed)
        } else {
            end.passed == node.leaf().buckets() || point!("slot-frozen", end.slot.is_frozen())
        };
        if needs_room && node.branch().is_none() {
            match builder
                .heap
                .admit(grown_size(node.leaf()) * size_of::<Bucket>())
            {
                Err(_) if builder.obeys_limit && is_filled => {}
                Err(refusal) if builder.obeys_limit => return Err(refusal),
                _ => self.replace(node, hash, builder),
            }
        } else if !was_hinted {
            let directory = self.directory();
            directory.repair(hash, directory.hints(hash).0);
        }
        Ok(())
    }

    /// Replaces the leaf of `node`, or returns once another thread has.
    fn replace(&self, node: &Node, hash: Hash32, builder: &mut Builder<'_>) {
        let (leaf, spares, heap) = (node.leaf(), &mut *builder.spares, builder.heap);
        // Only a full-size leaf is ever reused. Unreplaced under the pin, it stays this node's (T5).
        let guard = builder
            .pin
            .filter(|_| leaf.buckets() == FULL_BUCKETS)
            .map(|pin| point!("pin", pin()));
        if point!("replaced-before-pin", node.branch().is_some()) {
            return;
        }
        let (mut words, is_alone) = (SmallVec::<Word, FULL_SLOTS>::new(), builder.pin.is_none());
        leaf.gather(
            |bucket| point!("freeze", bucket.freeze(node, is_alone)),
            &mut words,
        );
        let branch = build_branch(node, &words, spares, heap);
        let children = &branch.children[..if branch.bit == 0 { 1 } else { 2 }];
        // SAFETY: it is complete, and in the heap.
        if !unsafe { node.replace(branch.into()) } {
            return children
                .iter()
                .for_each(|child| spares.give_back(child.leaf()));
        }
        self.leaf_count.fetch_add(children.len() - 1, Relaxed);
        match guard {
            Some(guard) => spares.retire(leaf, &guard),
            None => spares.give_back(leaf),
        }
        self.widen(children[0].depth(), heap);
        for bits in [hash.bits(), hash.bits() ^ branch.bit] {
            self.directory().repair(Hash32::from_bits(bits), node);
        }
    }

    /// Sees to it that the directory has the newest leaf of a small trie, and maps `depth` bits.
    fn widen(&self, depth: u32, heap: &Heap) {
        loop {
            let old = self.directory();
            let new = if old.buckets() < FULL_BUCKETS {
                // A small leaf is the only one, and grows to the full size at most.
                let any = Hash32::from_bits(0);
                let Some(node) = old.hints(any).0.successor(any) else {
                    return;
                };
                Directory::new(0, node.leaf().buckets(), heap, |_| (node, node.leaf()))
            } else {
                let depth = depth.min((self.leaf_count.load(Relaxed) * ENTRIES_PER_LEAF).ilog2());
                if depth <= old.depth() {
                    return;
                }
                // Visiting the nodes would lengthen a growing table's longest pause. Inserts mend stale hints.
                Directory::new(depth, FULL_BUCKETS, heap, |hash| old.hints(hash))
            };
            // Release: pairs with `directory`.
            let order = point!("directory-release", Release);
            _ = (self.directory).compare_exchange(old.as_ptr(), new.as_ptr(), order, Relaxed);
        }
    }
}

/// Whether a probe passed that many buckets for lack of room. In a thin leaf the cause is colliding
/// hashes, which more room would not help.
fn is_crowded(node: &Node, passed: usize) -> bool {
    let limit = if node.depth() < ROOMY_DEPTH {
        ROOMY_PROBE_LIMIT
    } else {
        DENSE_PROBE_LIMIT
    };
    passed >= limit && node.leaf().count_words() * 2 >= node.leaf().buckets() * BUCKET_SLOTS
}

/// The buckets of the one leaf that would take over from `leaf`; two halves have as many in all.
fn grown_size(leaf: Leaf<'_>) -> usize {
    match leaf.buckets() {
        small @ ..FULL_BUCKETS => (small * 4).clamp(FULL_BUCKETS / 4, FULL_BUCKETS),
        large => large * 2,
    }
}

/// Builds the successors of `node` from its words alone: no rehash, and no user code.
fn build_branch<'trie>(
    node: &Node,
    words: &[Word],
    spares: &mut Spares,
    heap: &'trie Heap,
) -> &'trie Branch {
    let mut take = |buckets| match spares.take(buckets, heap) {
        Some(leaf) => (leaf, true),
        // SAFETY: it is initialised below.
        None => (unsafe { Leaf::allocate(buckets, heap) }, false),
    };
    let bit = node.next_bit();
    let is_high = |word: &Word| u32::from(word.hash().bits() & bit != 0);
    let high_count = words.iter().map(is_high).sum::<u32>() as usize;
    let counts = [words.len() - high_count, high_count];
    let is_lopsided = counts[0].min(counts[1]) <= words.len() / 8;
    let (bit, leaves) = if node.leaf().buckets() < FULL_BUCKETS || is_lopsided {
        (0, [take(grown_size(node.leaf())); 2])
    } else {
        let slots = |count: usize| (count + count / 2).next_power_of_two().max(FULL_SLOTS);
        (bit, counts.map(|count| take(slots(count) / BUCKET_SLOTS)))
    };
    let children = leaves.map(|(leaf, _)| Node::new(leaf, node.depth() + u32::from(bit != 0)));
    // SAFETY: it lives as long as the heap.
    let branch = unsafe { heap.store(Branch { bit, children }).as_ref() };
    for (child, (leaf, is_reused)) in branch
        .children
        .iter()
        .zip(leaves)
        .take(1 + usize::from(bit != 0))
    {
        if is_reused {
            leaf.reset(child);
        } else {
            // SAFETY: it was allocated above.
            unsafe { leaf.initialise(child) };
        }
    }
    Leaf::fill(leaves.map(|(leaf, _)| leaf), bit, words);
    branch
}
