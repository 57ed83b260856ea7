//! One cache line of slots, and the word that a slot holds.

use std::any::TypeId;
use std::hash::{BuildHasher, Hash, Hasher};

use super::bytes::Run;
use super::hasher::{DefaultHashBuilder, fold};
use super::replay::hash_in_line;
use super::sync::{Acquire, AtomicU64, Relaxed, Release, TINY};

pub(super) const BUCKET_SLOTS: usize = if TINY { 2 } else { 8 };

const EMPTY: u64 = 0;
const FROZEN: u64 = 1 << 32;

/// 31 well-mixed bits above a set bit, which tells a filled slot from a vacant one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Hash32(u32);

impl Hash32 {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of<S: BuildHasher>(key: &(impl ?Sized + Hash), hasher: &S) -> Self {
        let mut state = hasher.build_hasher();
        hash_in_line(key, Run::of(key), &mut state);
        let hash = state.finish();
        let mixed = if typeid::of::<S>() == TypeId::of::<DefaultHashBuilder>() {
            // Either half alone spreads consecutive integers badly under one seed in a hundred.
            hash ^ hash >> 32
        } else {
            // The user's hasher may be weak in the bits that the trie uses.
            fold(hash, 0x9E37_79B9_7F4A_7C15)
        };
        Self(mixed as u32 | 1)
    }

    /// A hash whose home is the bucket that a probe for this one reads at `step`. Triangular
    /// numbers reach every bucket without clustering, and xor keeps the second next to the first.
    #[inline(always)]
    pub(super) fn at_step(self, step: usize) -> Self {
        let offset = step.wrapping_mul(step + 1) / 2;
        Self(self.0 ^ offset.wrapping_mul(BUCKET_SLOTS) as u32)
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        self.0
    }
}

/// A locator, which tells the store where the value is, above a hash.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Word(pub(super) u64);

impl Word {
    /// What an empty slot holds.
    pub(super) const NONE: Self = Self(EMPTY);

    #[inline(always)]
    pub(super) fn new(hash: Hash32, locator: u32) -> Self {
        Self(u64::from(locator) << 32 | u64::from(hash.0))
    }

    #[inline(always)]
    pub(super) fn hash(self) -> Hash32 {
        Hash32(self.0 as u32)
    }

    #[inline(always)]
    pub(super) fn locator(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

#[derive(Default)]
#[repr(transparent)]
pub(super) struct Slot(AtomicU64);

impl Slot {
    /// Acquire: pairs with `publish` and `overwrite`, and brings the value along.
    #[inline(always)]
    pub(super) fn load(&self) -> Word {
        Word(self.0.load(Acquire))
    }

    /// The slot's locator, if its word has `hash`.
    #[inline(always)]
    pub(super) fn locator_for(&self, hash: Hash32) -> Option<u32> {
        let word = self.load();
        (word.hash() == hash).then_some(word.locator())
    }

    /// Fills an empty slot. Release: pairs with `load`. A loser learns nothing but to look again.
    #[inline(always)]
    pub(super) fn publish(&self, word: Word) -> bool {
        (self.0.compare_exchange(EMPTY, word.0, Release, Relaxed)).is_ok()
    }

    /// As `publish`, where there is no other thread.
    #[inline(always)]
    pub(super) fn publish_alone(&self, word: Word) -> bool {
        let is_empty = self.load().0 == EMPTY;
        if is_empty {
            self.overwrite(word);
        }
        is_empty
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.load().0 == FROZEN
    }

    /// Writes a slot that no other thread writes. Release: a stale reader's `load` must see the
    /// word's value, and that the leaf's former node was replaced.
    #[inline(always)]
    pub(super) fn overwrite(&self, word: Word) {
        self.0.store(word.0, Release);
    }
}

/// Slots fill in order, so everything after the first vacant slot is empty.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Bucket(pub(super) [Slot; BUCKET_SLOTS]);

impl Bucket {
    /// The locator in the first slot that has `hash`, found without a branch on its position.
    #[inline(always)]
    pub(super) fn guess(&self, hash: Hash32) -> Option<u32> {
        self.snapshot()
            .matching(hash)
            .first(self)?
            .locator_for(hash)
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.0[BUCKET_SLOTS - 1].load().hash().0 != 0
    }

    /// The locator with `hash` that `is_match` accepts, or else the first vacant slot.
    #[inline(always)]
    pub(super) fn search(
        &self,
        hash: Hash32,
        mut is_match: impl FnMut(u32) -> bool,
    ) -> Option<Result<u32, &Slot>> {
        let snapshot = self.snapshot();
        let mut matches = snapshot.matching(hash);
        while let Some(slot) = matches.first(self) {
            if let Some(locator) = slot.locator_for(hash)
                && is_match(locator)
            {
                return Some(Ok(locator));
            }
            matches = matches.without_first();
        }
        snapshot.vacant().first(self).map(Err)
    }

    #[inline(always)]
    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot(scan::load(self))
    }

    /// Stops inserts by freezing the first vacant slot, and returns how many are filled.
    #[inline]
    pub(super) fn freeze(&self) -> usize {
        (self.snapshot().filled()..BUCKET_SLOTS)
            .find(|&position| {
                // Acquire: a word that beat the freeze is about to be copied; see `Slot::load`.
                let slot = &self.0[position].0;
                matches!(
                    slot.compare_exchange(EMPTY, FROZEN, Acquire, Acquire),
                    Ok(_) | Err(FROZEN)
                )
            })
            .unwrap_or(BUCKET_SLOTS)
    }
}

/// The hashes in a bucket, each read once with `Acquire`.
#[derive(Clone, Copy)]
pub(super) struct Snapshot(scan::Hashes);

impl Snapshot {
    #[inline(always)]
    pub(super) fn matching(self, hash: Hash32) -> Positions {
        Positions(scan::equal_to(self.0, hash.0))
    }

    #[inline(always)]
    fn vacant(self) -> Positions {
        Positions(scan::equal_to(self.0, 0))
    }

    /// The number of slots before the first vacant one.
    #[inline(always)]
    pub(super) fn filled(self) -> usize {
        (self.vacant().0 | 1 << (2 * BUCKET_SLOTS)).trailing_zeros() as usize / 2
    }
}

/// A set of slots in a bucket, two bits each, which is what a vector comparison gives cheapest.
#[derive(Clone, Copy)]
pub(super) struct Positions(u32);

impl Positions {
    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub(super) fn first(self, bucket: &Bucket) -> Option<&Slot> {
        let bit = std::num::NonZero::new(self.0)?.trailing_zeros() as usize;
        // SAFETY: a scan sets both bits of a slot or neither, and none beyond the last slot. So
        // `bit` is twice a position.
        Some(unsafe { &*bucket.0.as_ptr().byte_add(bit * (size_of::<Slot>() / 2)) })
    }

    #[inline(always)]
    pub(super) fn without_first(self) -> Self {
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

    pub(super) type Hashes = [u32; BUCKET_SLOTS];

    #[inline(always)]
    pub(super) fn load(bucket: &Bucket) -> Hashes {
        bucket.0.each_ref().map(|slot| slot.load().hash().0)
    }

    #[inline(always)]
    pub(super) fn equal_to(hashes: Hashes, hash: u32) -> u32 {
        (0..BUCKET_SLOTS).fold(0, |bits, at| {
            bits | (u32::from(hashes[at] == hash) * 3) << (2 * at)
        })
    }
}

/// Asks the processor to start loading `address`, which need not be valid.
#[inline(always)]
pub(super) fn prefetch<T>(address: *const T) {
    cfg_select! {
        all(target_arch = "x86_64", target_feature = "sse", not(uniquer_portable)) => {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: the target has SSE, and a prefetch never faults.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
        }
        all(target_arch = "aarch64", not(any(uniquer_portable, miri))) => {
            // SAFETY: a prefetch never faults, and changes no state.
            unsafe {
                std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address,
                    options(readonly, nostack, preserves_flags));
            }
        }
        _ => {
            let _ = address;
        }
    }
}
