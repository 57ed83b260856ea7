//! The typed handle of four bytes.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::num::NonZeroU32;

use super::Id;

/// One more than an index, which leaves zero to `Option`. Its `PartialEq` is derived, so that a symbol
/// which wraps it can be a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RawIndex(NonZeroU32);

impl RawIndex {
    /// No table gives out the index `u32::MAX`.
    #[inline(always)]
    pub const fn new(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index))
    }

    /// The number that `new` was given.
    #[inline(always)]
    pub const fn index(self) -> u32 {
        self.0.get() - 1
    }
}

/// An [`Id`] without the part that names its owner: 4 bytes, also inside an `Option`.
///
/// An owner reads it as it does an `Id`. In one owner, two are equal exactly when their values are. It also
/// stays valid in an interner that was saved and loaded. But taken to another owner, or left out of a
/// collection, it is refused or names another whole value of its type.
///
/// ```
/// use uniquer::{Interner, ShortId};
///
/// #[derive(Clone, PartialEq, Eq, Hash)]
/// enum Ty { Int, Array(ShortId<Ty>) }
///
/// let types = Interner::new();
/// let int = types.intern(&Ty::Int).short();
/// let array = types.intern(&Ty::Array(int)).short();
/// assert!(types[array] == Ty::Array(int) && size_of::<Ty>() == 4);
/// assert_eq!(types.widen(int), types.get(&Ty::Int));
/// ```
pub struct ShortId<T: ?Sized> {
    pub(crate) raw: RawIndex,
    invariant: PhantomData<fn(*const T) -> *const T>,
}

const _: () = assert!(size_of::<Option<ShortId<str>>>() == 4);

impl<T: ?Sized> ShortId<T> {
    /// The handle with this [`index`](Self::index), whether or not a value has it. No value has
    /// `u32::MAX`, which gives `None`.
    #[inline(always)]
    #[must_use]
    pub const fn from_index(index: u32) -> Option<Self> {
        match index {
            u32::MAX => None,
            _ => Some(Self::new(index)),
        }
    }

    #[inline(always)]
    const fn new(index: u32) -> Self {
        Self {
            raw: RawIndex::new(index),
            invariant: PhantomData,
        }
    }

    /// As [`Id::index`].
    #[inline(always)]
    #[must_use]
    pub const fn index(self) -> u32 {
        self.raw.index()
    }
}

impl<T: ?Sized> Id<T> {
    /// The handle of 4 bytes.
    #[inline(always)]
    #[must_use]
    pub fn short(self) -> ShortId<T> {
        ShortId::new(self.index())
    }
}

impl<T: ?Sized> From<Id<T>> for ShortId<T> {
    #[inline(always)]
    fn from(id: Id<T>) -> Self {
        id.short()
    }
}

impl<T: ?Sized> PartialEq for ShortId<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl<T: ?Sized> Eq for ShortId<T> {}

impl<T: ?Sized> Ord for ShortId<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.raw.cmp(&other.raw)
    }
}

impl<T: ?Sized> PartialOrd for ShortId<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: ?Sized> Hash for ShortId<T> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.raw.hash(state);
    }
}

impl<T: ?Sized> fmt::Debug for ShortId<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ShortId({})", self.index())
    }
}
