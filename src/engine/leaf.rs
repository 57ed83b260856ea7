//! A leaf: a small open-addressed table of buckets.

use smallvec::{SmallVec, smallvec};

use super::bucket::{BUCKET_SLOTS, Bucket, Hash32, Slot, Word};
use super::heap::{Heap, Kept};
use super::sync::TINY;

/// A table's first leaf.
pub(super) const FIRST_BUCKETS: usize = if TINY { 1 } else { 8 };
/// A leaf of this size splits rather than grows: 8 KiB, which takes a few microseconds.
pub(super) const FULL_BUCKETS: usize = if TINY { 2 } else { 128 };
pub(super) const FULL_SLOTS: usize = FULL_BUCKETS * BUCKET_SLOTS;

/// A power-of-two number of buckets.
#[derive(Clone, Copy)]
pub(super) struct Leaf(pub(super) Kept<[Bucket]>);

/// Where a probe that found nothing ended.
#[derive(Clone, Copy)]
pub(super) struct ProbeEnd<'leaf> {
    /// The first vacant slot, empty or frozen; none after a full lap.
    pub(super) slot: Option<&'leaf Slot>,
    /// How many full buckets came before it.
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

    /// The bucket that a probe for `hash` reads at `step`. Triangular numbers reach every bucket
    /// without clustering, and xor keeps the second in the same pair of cache lines as the first.
    #[inline(always)]
    fn position(&self, hash: Hash32, step: usize) -> usize {
        let home = hash.bits() as usize / BUCKET_SLOTS;
        (home ^ (step.wrapping_mul(step + 1) / 2)) & (self.buckets() - 1)
    }

    /// Looks for a word with `hash` whose locator `is_match` accepts.
    #[inline(always)]
    pub(super) fn probe(
        &self,
        hash: Hash32,
        mut is_match: impl FnMut(u32) -> bool,
    ) -> Result<u32, ProbeEnd<'_>> {
        let mut passed = 0;
        loop {
            // SAFETY: `position` is masked by the number of buckets, which is a power of two.
            let bucket = unsafe { self.0.get_unchecked(self.position(hash, passed)) };
            let snapshot = bucket.snapshot();
            let slot = bucket.0.get(snapshot.filled());
            let mut matches = snapshot.matching(hash);
            while let Some(slot) = matches.first(bucket) {
                if let Some(locator) = slot.locator_for(hash)
                    && is_match(locator)
                {
                    return Ok(locator);
                }
                matches = matches.without_first();
            }
            if slot.is_some() || passed + 1 == self.buckets() {
                return Err(ProbeEnd { slot, passed });
            }
            passed += 1;
        }
    }

    pub(super) fn count_filled(&self) -> usize {
        self.0.iter().map(|bucket| bucket.snapshot().filled()).sum()
    }

    /// The leaf's words. `settle` gives a bucket's final number of them.
    pub(super) fn words(&self, settle: impl Fn(&Bucket) -> usize) -> SmallVec<[Word; FULL_SLOTS]> {
        let mut words = smallvec![Word::default(); self.buckets() * BUCKET_SLOTS];
        let mut count = 0;
        for bucket in self.0.iter() {
            let filled = settle(bucket);
            // Copying whole buckets and overwriting the excess avoids a branch on each one's fill.
            words[count..][..BUCKET_SLOTS].copy_from_slice(&bucket.0.each_ref().map(Slot::load));
            count += filled;
        }
        words.truncate(count);
        words
    }

    pub(super) fn clear(&self) {
        for slot in self.0.iter().flat_map(|bucket| &bucket.0) {
            slot.overwrite(Word::default());
        }
    }

    /// Puts `words`, which must fit, into an empty leaf that no other thread writes.
    pub(super) fn fill(&self, words: &[Word]) {
        let mut fills: SmallVec<[u8; FULL_BUCKETS]> = smallvec![0; self.buckets()];
        let fills = fills.as_mut_slice();
        for &word in words {
            let position = (0..self.buckets())
                .map(|step| self.position(word.hash(), step))
                .find(|&position| usize::from(fills[position]) < BUCKET_SLOTS)
                .expect("a new leaf has room for its words");
            self.0[position].0[usize::from(fills[position])].overwrite(word);
            fills[position] += 1;
        }
    }
}
