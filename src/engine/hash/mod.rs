//! From a key to 32 bits, and the comparison of short keys. This layer knows nothing of tables.

mod bytes;
mod hasher;
mod replay;

use core::any::TypeId;
use core::hash::{BuildHasher, Hash, Hasher};

pub(crate) use self::bytes::same_items;
pub(super) use self::bytes::{PADDED_LEN, Run};
use self::hasher::fold;
pub use self::hasher::{DefaultHashBuilder, DefaultHasher};

/// Lets every bit of `bits` bear on the low half of the result.
#[inline(always)]
pub(super) fn spread(bits: u64) -> u64 {
    // 2^64 divided by the golden ratio.
    fold(bits, 0x9E37_79B9_7F4A_7C15)
}

/// 31 well-mixed bits above a set bit, which tells a filled slot from a vacant one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Hash32(u32);

/// Something to look for.
pub(super) struct Key<'key, Q: ?Sized> {
    pub(super) value: &'key Q,
    pub(super) run: Option<Run<'key>>,
}

impl<Q: ?Sized> Clone for Key<'_, Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: ?Sized> Copy for Key<'_, Q> {}

impl<'key, Q: ?Sized> Key<'key, Q> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(value: &'key Q) -> Self {
        Self {
            value,
            run: Run::of(value),
        }
    }
}

impl Hash32 {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of<S: BuildHasher>(key: Key<'_, impl ?Sized + Hash>, hasher: &S) -> Self {
        let mut state = hasher.build_hasher();
        replay::hash_in_line(key, &mut state);
        // A user's hasher may be weak in the bits that the trie uses. So is the default one's single
        // multiplication, for patterned keys under one seed in a hundred.
        Self::from_bits(spread(state.finish()) as u32)
    }

    /// Whether hashing a `Q` runs only the library's code, so that nobody can tell when it happens.
    #[inline(always)]
    pub(super) fn is_unobservable<Q: ?Sized, S>() -> bool {
        Run::is_type::<Q>() && typeid::of::<S>() == TypeId::of::<DefaultHashBuilder>()
    }

    /// The hash with these bits, of which the lowest is set if it is not.
    #[inline(always)]
    pub(super) fn from_bits(bits: u32) -> Self {
        Self(bits | 1)
    }

    #[inline(always)]
    pub(super) fn bits(self) -> u32 {
        self.0
    }
}
