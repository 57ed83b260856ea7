//! What the index holds for one entry.

use crate::engine::hash::Hash32;
use crate::engine::store::Locator;

/// A locator above a hash. It is odd, as every hash is.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(in crate::engine) struct Word(u64);

impl Word {
    #[inline(always)]
    pub(in crate::engine) fn new(hash: Hash32, locator: Locator) -> Self {
        Self(u64::from(locator.to_bits()) << 32 | u64::from(hash.bits()))
    }

    /// # Safety
    /// `bits` came from `to_bits`, or is even.
    #[inline(always)]
    pub(in crate::engine) unsafe fn from_bits(bits: u64) -> Option<Self> {
        (bits % 2 == 1).then_some(Self(bits))
    }

    /// As `from_bits`, if the word has `hash`. Only one comparison is made.
    ///
    /// # Safety
    /// As for `from_bits`.
    #[inline(always)]
    pub(in crate::engine) unsafe fn locator_if(bits: u64, hash: Hash32) -> Option<Locator> {
        (bits as u32 == hash.bits()).then(|| Self(bits).locator())
    }

    #[inline(always)]
    pub(in crate::engine) fn to_bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub(in crate::engine) fn hash(self) -> Hash32 {
        Hash32::from_bits(self.0 as u32)
    }

    #[inline(always)]
    pub(in crate::engine) fn locator(self) -> Locator {
        // SAFETY: `new` put a locator there.
        unsafe { Locator::from_bits((self.0 >> 32) as u32) }
    }
}
