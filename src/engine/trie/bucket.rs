//! One cache line of slots.

use core::ptr;

use super::Word;
use super::node::Node;
use crate::engine::hash::Hash32;
use crate::engine::store::Locator;
use crate::engine::sync::{Acquire, AtomicU64, Relaxed, Release, TINY, point};

pub(in crate::engine) const BUCKET_SLOTS: usize = if TINY { 2 } else { 8 };

const FROZEN: u64 = 0;

/// What a vacant slot of `node`'s leaf holds. It is even, and so no word.
#[inline(always)]
fn vacant(node: &Node) -> u64 {
    ptr::from_ref(node).addr() as u64
}

/// A word, `FROZEN`, or the address of a node (T1).
#[derive(Default)]
#[repr(transparent)]
pub(super) struct Slot(AtomicU64);

impl Slot {
    /// Acquire: pairs with `fill` and `overwrite`, and brings the word's value along.
    #[inline(always)]
    fn load(&self) -> u64 {
        self.0.load(point!("slot-acquire", Acquire))
    }

    #[inline(always)]
    pub(super) fn word(&self) -> Option<Word> {
        // SAFETY: see the type.
        unsafe { Word::from_bits(self.load()) }
    }

    #[inline(always)]
    fn locator_if(&self, hash: Hash32) -> Option<Locator> {
        // SAFETY: see the type.
        unsafe { Word::locator_if(self.load(), hash) }
    }

    #[inline(always)]
    pub(super) fn is_vacant_in(&self, node: &Node) -> bool {
        self.load() == vacant(node)
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.load() == FROZEN
    }

    /// Release: pairs with `load`. A loser learns nothing but to look again.
    #[inline(always)]
    pub(super) fn fill(&self, node: &Node, word: Word) -> bool {
        let expected = point!("slot-expected", vacant(node));
        point!(
            "slot-fill",
            self.0
                .compare_exchange(
                    expected,
                    word.to_bits(),
                    point!("slot-release", Release),
                    Relaxed
                )
                .is_ok()
        )
    }

    /// As `fill`, where no other thread writes.
    #[inline(always)]
    pub(super) fn fill_alone(&self, node: &Node, word: Word) -> bool {
        let is_vacant = self.is_vacant_in(node);
        if is_vacant {
            self.put(word);
        }
        is_vacant
    }

    /// Writes a slot that no other thread can change.
    #[inline(always)]
    pub(super) fn put(&self, word: Word) {
        self.overwrite(word.to_bits());
    }

    #[inline(always)]
    pub(super) fn vacate(&self, node: &Node) {
        self.overwrite(vacant(node));
    }

    /// Release: a stale reader's `load` must see the word's value, and that the leaf's former node was replaced.
    #[inline(always)]
    fn overwrite(&self, bits: u64) {
        self.0.store(bits, point!("overwrite-release", Release));
    }

    /// Freezes the slot, or returns false if it has a word.
    #[inline(always)]
    fn freeze(&self, node: &Node, is_alone: bool) -> bool {
        if is_alone {
            self.overwrite(FROZEN);
            return true;
        }
        // Acquire: a word that beat the freeze is about to be copied; see `load`.
        match point!(
            "slot-freeze",
            self.0
                .compare_exchange(vacant(node), FROZEN, Acquire, Acquire)
        ) {
            Ok(_) | Err(FROZEN) => true,
            Err(bits) => {
                assert!(bits % 2 == 1, "a leaf was reused under a pin");
                false
            }
        }
    }
}

/// Slots fill in order, so none after the first without a word has one.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Bucket([Slot; BUCKET_SLOTS]);

impl Bucket {
    #[inline(always)]
    pub(super) fn vacant_in(node: &Node) -> Self {
        Self(core::array::from_fn(|_| Slot(AtomicU64::new(vacant(node)))))
    }

    #[inline(always)]
    pub(super) fn slots(&self) -> &[Slot; BUCKET_SLOTS] {
        &self.0
    }

    /// The locator in the first slot that has `hash`, found without a branch on its position.
    #[inline(always)]
    pub(super) fn guess(&self, hash: Hash32) -> Option<Locator> {
        Positions(scan::equal_to(scan::load(self), hash.bits()))
            .first(self)?
            .locator_if(hash)
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.0[BUCKET_SLOTS - 1].word().is_some()
    }

    /// The locator with `hash` that `is_match` accepts, or else the first slot without a word.
    #[inline(always)]
    pub(super) fn search(
        &self,
        hash: Hash32,
        mut is_match: impl FnMut(Locator) -> bool,
    ) -> Option<Result<Locator, &Slot>> {
        let halves = scan::load(self);
        let mut matches = Positions(scan::equal_to(halves, hash.bits()));
        while let Some(slot) = matches.first(self) {
            if let Some(locator) = slot.locator_if(hash)
                && is_match(locator)
            {
                return Some(Ok(locator));
            }
            matches = matches.without_first();
        }
        Positions(scan::even(halves)).first(self).map(Err)
    }

    #[inline(always)]
    pub(super) fn count_words(&self) -> usize {
        (scan::even(scan::load(self)) | 1 << (2 * BUCKET_SLOTS)).trailing_zeros() as usize / 2
    }

    /// Stops inserts by freezing the first slot without a word, and returns how many have one.
    #[inline(always)]
    pub(super) fn freeze(&self, node: &Node, is_alone: bool) -> usize {
        (self.count_words()..BUCKET_SLOTS)
            .find(|&position| self.0[position].freeze(node, is_alone))
            .unwrap_or(BUCKET_SLOTS)
    }

    /// The bits of each slot.
    #[inline(always)]
    pub(super) fn read(&self) -> [u64; BUCKET_SLOTS] {
        self.0.each_ref().map(Slot::load)
    }
}

/// A set of slots in a bucket, two bits each, which is what a vector comparison gives cheapest.
#[derive(Clone, Copy)]
struct Positions(u32);

impl Positions {
    #[inline(always)]
    fn first(self, bucket: &Bucket) -> Option<&Slot> {
        let bit = core::num::NonZero::new(self.0)?.trailing_zeros() as usize;
        // SAFETY: a scan sets both bits of a slot or neither, and none beyond the last slot. So
        // `bit` is twice a position.
        Some(unsafe { &*bucket.0.as_ptr().byte_add(bit * (size_of::<Slot>() / 2)) })
    }

    #[inline(always)]
    fn without_first(self) -> Self {
        let half_removed = self.0 & self.0.wrapping_sub(1);
        Self(half_removed & half_removed.wrapping_sub(1))
    }
}

cfg_select! {
    all(
        target_arch = "x86_64",
        target_feature = "sse2",
        not(any(crossbeam_loom, uniquer_steps, uniquer_portable, miri)),
    ) => {
        use sse2 as scan;

        mod sse2;
    }
    _ => {
        use portable as scan;
    }
}

/// The definition of a scan, and what every target but x86-64 runs.
#[allow(dead_code, reason = "on x86-64 only the tests use it")]
mod portable {
    use super::{BUCKET_SLOTS, Bucket};

    /// The lower half of each slot, read once with `Acquire`.
    pub(super) type Halves = [u32; BUCKET_SLOTS];

    #[inline(always)]
    pub(super) fn load(bucket: &Bucket) -> Halves {
        bucket.read().map(|bits| bits as u32)
    }

    #[inline(always)]
    pub(super) fn equal_to(halves: Halves, hash: u32) -> u32 {
        (0..BUCKET_SLOTS).fold(0, |bits, at| {
            bits | (u32::from(halves[at] == hash) * 3) << (2 * at)
        })
    }

    #[inline(always)]
    pub(super) fn even(halves: Halves) -> u32 {
        equal_to(halves.map(|half| half % 2), 0)
    }
}
