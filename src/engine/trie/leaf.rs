//! A leaf: a small open-addressed table of buckets.

use core::alloc::Layout;
use core::hint::select_unpredictable;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::NonNull;
use core::slice;

use smallvec::SmallVec;

use super::Word;
use super::bucket::{BUCKET_SLOTS, Bucket, Slot};
use super::node::Node;
use crate::engine::hash::Hash32;
use crate::engine::memory::Heap;
use crate::engine::store::Locator;
use crate::engine::sync::{TINY, point};

/// An empty table's leaf.
pub(super) const FIRST_BUCKETS: usize = 1;
/// A leaf of this size splits rather than grows: 8 KiB, which takes a few microseconds.
pub(super) const FULL_BUCKETS: usize = if TINY { 2 } else { 128 };
pub(super) const FULL_SLOTS: usize = FULL_BUCKETS * BUCKET_SLOTS;

/// A power-of-two number of buckets, in the heap of a trie that lives for `'trie`.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Leaf<'trie> {
    first: NonNull<Bucket>,
    /// Selects, from a hash, the first slot of its home bucket.
    slot_mask: usize,
    buckets: PhantomData<&'trie [Bucket]>,
}

/// Where a probe that found nothing ended.
#[derive(Clone, Copy)]
pub(super) struct ProbeEnd<'trie> {
    /// The first slot without a word; after a full lap, one with a word.
    pub(super) slot: &'trie Slot,
    /// How many full buckets it passed.
    pub(super) passed: usize,
}

impl<'trie> Leaf<'trie> {
    /// # Safety
    /// The leaf is [initialised](Self::initialise) before any of its buckets is used.
    pub(super) unsafe fn allocate(buckets: usize, heap: &'trie Heap) -> Self {
        // Some processors fetch cache lines in aligned pairs, and a probe's first two buckets are such a pair.
        let layout =
            Layout::array::<Bucket>(buckets).and_then(|all| all.align_to(64 * buckets.min(2)));
        let first = heap
            .allocate(layout.expect("a leaf is smaller than its values"))
            .cast::<Bucket>();
        // SAFETY: it was just allocated for that many.
        unsafe { Self::from_parts(first, Self::slot_mask_of(buckets)) }
    }

    pub(super) fn slot_mask_of(buckets: usize) -> usize {
        (buckets - 1) * BUCKET_SLOTS
    }

    /// # Safety
    /// These are the start and the mask of one leaf that lives for `'trie`.
    #[inline(always)]
    pub(super) unsafe fn from_parts(first: NonNull<Bucket>, slot_mask: usize) -> Self {
        Self {
            first,
            slot_mask,
            buckets: PhantomData,
        }
    }

    #[inline(always)]
    pub(super) fn first(self) -> NonNull<Bucket> {
        self.first
    }

    #[inline(always)]
    pub(super) fn buckets(self) -> usize {
        self.slot_mask / BUCKET_SLOTS + 1
    }

    fn all(self) -> &'trie [Bucket] {
        // SAFETY: see the type.
        unsafe { slice::from_raw_parts(self.first.as_ptr(), self.buckets()) }
    }

    /// The first slot of the bucket that a probe for `hash` reads at `step`. Triangular numbers reach
    /// every bucket without clustering, and xor keeps the second next to the first.
    #[inline(always)]
    fn first_slot(self, hash: Hash32, step: usize) -> usize {
        let offset = step.wrapping_mul(step + 1) / 2;
        (hash.bits() as usize ^ offset.wrapping_mul(BUCKET_SLOTS)) & self.slot_mask
    }

    #[inline(always)]
    pub(super) fn bucket(self, hash: Hash32, step: usize) -> &'trie Bucket {
        // More than a slot's size where tiny buckets are padded.
        const SLOT_BYTES: usize = size_of::<Bucket>() / BUCKET_SLOTS;
        // SAFETY: the mask keeps it at the start of one of the leaf's buckets.
        unsafe {
            self.first
                .byte_add(self.first_slot(hash, step) * SLOT_BYTES)
                .as_ref()
        }
    }

    /// Looks for a word with `hash` whose locator `is_match` accepts.
    #[inline(always)]
    pub(super) fn probe(
        self,
        hash: Hash32,
        mut is_match: impl FnMut(Locator) -> bool,
    ) -> Result<Locator, ProbeEnd<'trie>> {
        let mut try_step = {
            #[inline(always)]
            |passed| {
                let ended = self.bucket(hash, passed).search(hash, &mut is_match)?;
                Some(ended.map_err(|slot| ProbeEnd { slot, passed }))
            }
        };
        // Most probes end at their first step, which is shorter outside the loop.
        if let Some(ended) = try_step(0) {
            return ended;
        }
        let mut passed = 1;
        while passed < self.buckets() {
            if let Some(ended) = try_step(passed) {
                return ended;
            }
            passed += 1;
        }
        Err(ProbeEnd {
            slot: &self.bucket(hash, 0).slots()[0],
            passed,
        })
    }

    pub(super) fn count_words(self) -> usize {
        self.all().iter().map(Bucket::count_words).sum()
    }

    /// A published locator that probably belongs to `hash`. Finding none proves nothing.
    #[inline(always)]
    pub(in crate::engine) fn guess(self, hash: Hash32) -> Option<Locator> {
        point!("guess", self.bucket(hash, 0).guess(hash))
    }

    /// Puts the leaf's words in the empty list. `settle` gives how many a bucket has, for good.
    #[inline(always)]
    pub(super) fn gather<const ROOM: usize>(
        self,
        settle: impl Fn(&Bucket) -> usize,
        words: &mut SmallVec<Word, ROOM>,
    ) {
        words.reserve(self.buckets() * BUCKET_SLOTS);
        let (room, mut count) = (words.as_mut_ptr().cast::<MaybeUninit<u64>>(), 0);
        // SAFETY: there is room for every slot. A `Word` is its bits, and those that are counted are words.
        unsafe {
            for bucket in self.all() {
                let filled = settle(bucket);
                // Copying whole buckets and overwriting the excess avoids a branch on each one's fill.
                room.add(count)
                    .cast::<[u64; BUCKET_SLOTS]>()
                    .write(bucket.read());
                count += filled;
            }
            words.set_len(count);
        }
    }

    /// As `reset`, with plain writes.
    ///
    /// # Safety
    /// The leaf is newly allocated, and not shared yet.
    pub(super) unsafe fn initialise(self, node: &Node) {
        for position in 0..self.buckets() {
            // SAFETY: the caller's promise.
            unsafe { self.first.add(position).write(Bucket::vacant_in(node)) };
        }
    }

    /// Makes every slot vacant, as one of `node`.
    pub(super) fn reset(self, node: &Node) {
        for bucket in self.all() {
            bucket.slots().iter().for_each(|slot| slot.vacate(node));
        }
    }

    /// Puts the words with `bit` into the second leaf and the others into the first. They must
    /// fit, in leaves that were just reset and that no other thread can change.
    pub(super) fn fill([low, high]: [Self; 2], bit: u32, words: &[Word]) {
        let mask = low.slot_mask.max(high.slot_mask);
        // A bucket's number of words so far is at the position of its first slot, plus one in the second leaf.
        let mut fills: SmallVec<u8, FULL_SLOTS> = smallvec::from_elem(0, mask + BUCKET_SLOTS);
        let fills = fills.as_mut_slice();
        let mut try_step = |word: Word, step| {
            let is_high = word.hash().bits() & bit != 0;
            let leaf = Self {
                first: select_unpredictable(is_high, high.first, low.first),
                slot_mask: select_unpredictable(is_high, high.slot_mask, low.slot_mask),
                ..low
            };
            let position = leaf.first_slot(word.hash(), step) + usize::from(is_high);
            // SAFETY: the leaf's mask is at most `mask`, and a bucket has two slots or more.
            let fill = unsafe { fills.get_unchecked_mut(position) };
            leaf.bucket(word.hash(), step)
                .slots()
                .get(usize::from(*fill))?
                .put(word);
            *fill += 1;
            Some(())
        };
        for &word in words {
            if try_step(word, 0).is_none() {
                core::hint::cold_path();
                let placed = (1..=mask / BUCKET_SLOTS).find_map(|step| try_step(word, step));
                placed.expect("a new leaf has room for its words");
            }
        }
    }
}
