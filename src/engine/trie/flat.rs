//! One leaf on its own, which belongs to one thread: the array of a plain map.

use alloc::boxed::Box;
use core::ptr::NonNull;

use smallvec::SmallVec;

use super::Word;
use super::bucket::{BUCKET_SLOTS, Bucket, Slot};
use super::leaf::Leaf;
use crate::engine::hash::Hash32;
use crate::engine::store::Locator;

/// It has the trie's buckets, so that one scan in a call site serves both. It is never full.
pub(in crate::engine) struct FlatLeaf {
    buckets: NonNull<Bucket>,
    slot_mask: usize,
}

/// The slot where a probe of a [`FlatLeaf`] ended.
#[derive(Clone, Copy)]
pub(in crate::engine) struct FlatSlot(NonNull<Slot>);

impl FlatLeaf {
    /// `slots` is a power of two, at least a bucket's, and above the number of `words`.
    pub(in crate::engine) fn new(slots: usize, words: &[Word]) -> Self {
        let count = slots / BUCKET_SLOTS;
        assert!(count.is_power_of_two());
        let buckets: Box<[Bucket]> = (0..count).map(|_| Bucket::default()).collect();
        let flat = Self {
            buckets: NonNull::from(Box::leak(buckets)).cast(),
            slot_mask: Leaf::slot_mask_of(count),
        };
        Leaf::fill([flat.leaf(); 2], 0, words);
        flat
    }

    #[inline(always)]
    pub(in crate::engine) fn leaf(&self) -> Leaf<'_> {
        // SAFETY: `new` made these, and they last until `drop`.
        unsafe { Leaf::from_parts(self.buckets, self.slot_mask) }
    }

    pub(in crate::engine) fn slots(&self) -> usize {
        self.slot_mask + BUCKET_SLOTS
    }

    /// The locator with `hash` that `is_match` accepts, or else the slot for it.
    #[inline(always)]
    pub(in crate::engine) fn probe(
        &self,
        hash: Hash32,
        is_match: impl FnMut(Locator) -> bool,
    ) -> Result<Locator, FlatSlot> {
        (self.leaf().probe(hash, is_match)).map_err(|end| FlatSlot(end.slot.into()))
    }

    /// # Safety
    /// A probe for the word's hash ended at `slot`, and nothing was put in this leaf since.
    #[inline(always)]
    pub(in crate::engine) unsafe fn put(&mut self, slot: FlatSlot, word: Word) {
        // SAFETY: the caller's promise.
        unsafe { slot.0.as_ref() }.put(word);
    }

    pub(in crate::engine) fn words(&self) -> SmallVec<Word, 0> {
        let mut words = SmallVec::new();
        self.leaf().gather(Bucket::count_words, &mut words);
        words
    }
}

impl Drop for FlatLeaf {
    fn drop(&mut self) {
        let buckets = NonNull::slice_from_raw_parts(self.buckets, self.leaf().buckets());
        // SAFETY: `new` leaked this box.
        drop(unsafe { Box::from_raw(buckets.as_ptr()) });
    }
}
