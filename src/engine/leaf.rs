//! A leaf: a small open-addressed table of buckets.

use smallvec::SmallVec;

use super::bucket::{BUCKET_SLOTS, Bucket, Hash32, Slot, Word};
use super::heap::{Heap, Kept};
use super::sync::TINY;

/// A table's first leaf.
pub(super) const FIRST_BUCKETS: usize = if TINY { 1 } else { 32 };
/// A leaf of this size splits rather than grows: 8 KiB, which takes a few microseconds.
pub(super) const FULL_BUCKETS: usize = if TINY { 2 } else { 128 };
pub(super) const FULL_SLOTS: usize = FULL_BUCKETS * BUCKET_SLOTS;

/// A power-of-two number of buckets.
#[derive(Clone, Copy)]
pub(super) struct Leaf(pub(super) Kept<[Bucket]>);

/// Where a probe that found nothing ended.
#[derive(Clone, Copy)]
pub(super) struct ProbeEnd<'leaf> {
    /// The first vacant slot, empty or frozen; after a full lap, a filled one.
    pub(super) slot: &'leaf Slot,
    /// How many full buckets it passed.
    pub(super) passed: usize,
}

impl Leaf {
    pub(super) fn new(buckets: usize, heap: &Heap) -> Self {
        Self(heap.keep_slice(buckets, |_| Bucket::default()))
    }

    #[inline(always)]
    pub(super) fn buckets(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub(super) fn first_bucket(&self) -> *mut Bucket {
        self.0.as_ptr().cast()
    }

    /// The bucket that a probe for `hash` reads at `step`, and its position.
    #[inline(always)]
    fn bucket(&self, hash: Hash32, step: usize) -> (&Bucket, usize) {
        let position = (hash.at_step(step).bits() as usize / BUCKET_SLOTS) & (self.buckets() - 1);
        // SAFETY: the position is masked by the number of buckets, which is a power of two.
        (unsafe { self.0.get_unchecked(position) }, position)
    }

    /// Looks for a word with `hash` whose locator `is_match` accepts.
    #[inline(always)]
    pub(super) fn probe(
        &self,
        hash: Hash32,
        mut is_match: impl FnMut(u32) -> bool,
    ) -> Result<u32, ProbeEnd<'_>> {
        let mut try_step = {
            #[inline(always)]
            |passed| {
                let ended = self.bucket(hash, passed).0.search(hash, &mut is_match)?;
                Some(ended.map_err(|slot| ProbeEnd { slot, passed }))
            }
        };
        // Most probes end at their first step, which is shorter outside the loop.
        if let Some(ended) = try_step(0) {
            return ended;
        }
        for step in 1..self.buckets() {
            if let Some(ended) = try_step(step) {
                return ended;
            }
        }
        Err(ProbeEnd {
            slot: &self.bucket(hash, 0).0.0[0],
            passed: self.buckets(),
        })
    }

    pub(super) fn count_filled(&self) -> usize {
        self.0.iter().map(|bucket| bucket.snapshot().filled()).sum()
    }

    /// The leaf's words. `settle` gives a bucket's final number of them.
    #[inline(always)]
    pub(super) fn words(&self, settle: impl Fn(&Bucket) -> usize) -> SmallVec<Word, FULL_SLOTS> {
        let mut words = smallvec::from_elem(Word::default(), self.buckets() * BUCKET_SLOTS);
        let (room, mut count) = (words.as_mut_slice(), 0);
        for bucket in self.0.iter() {
            let filled = settle(bucket);
            // Copying whole buckets and overwriting the excess avoids a branch on each one's fill.
            room[count..][..BUCKET_SLOTS].copy_from_slice(&bucket.0.each_ref().map(Slot::load));
            count += filled;
        }
        words.truncate(count);
        words
    }

    pub(super) fn clear(&self) {
        for bucket in self.0.iter() {
            for slot in &bucket.0 {
                slot.overwrite(Word::default());
            }
        }
    }

    /// Puts the words with `bit` into the second leaf and the others into the first. They must
    /// fit, in leaves that are empty and that no other thread writes.
    pub(super) fn fill(leaves: [Self; 2], bit: u32, words: &[Word]) {
        let buckets = leaves[0].buckets().max(leaves[1].buckets());
        let mut fills: SmallVec<[u8; 2], FULL_BUCKETS> = smallvec::from_elem([0; 2], buckets);
        let fills = fills.as_mut_slice();
        for &word in words {
            let half = usize::from(word.hash().bits() & bit != 0);
            let mut try_step = |step| {
                let (bucket, position) = leaves[half].bucket(word.hash(), step);
                let fill = &mut fills[position][half];
                bucket.0.get(usize::from(*fill))?.overwrite(word);
                *fill += 1;
                Some(())
            };
            (try_step(0).or_else(|| (1..buckets).find_map(try_step)))
                .expect("a new leaf has room for its words");
        }
    }
}
