//! Values that were just built or read, and are moved into a table of any shape.

use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};

use crate::engine::{Owner, View};
use crate::header_key::HeaderKey;
use crate::{CapacityError, Entry, HeaderSlice, Internable, Source};

/// A sized form of a `T`.
pub(crate) trait Parts<T: ?Sized + Internable> {
    fn intern<'a, O: Owner, const EXCLUSIVE: bool>(
        self,
        view: View<'a, T, O, EXCLUSIVE>,
        hasher: &impl BuildHasher,
    ) -> Result<Entry<'a, T>, CapacityError>;

    fn into_source(self) -> impl Source<T>;
}

/// A value in one piece: itself, its text or its items.
pub(crate) struct Whole<V>(pub(crate) V);

impl<T: ?Sized + Internable, V: Borrow<T> + Source<T>> Parts<T> for Whole<V> {
    #[inline(always)]
    fn intern<'a, O: Owner, const EXCLUSIVE: bool>(
        self,
        view: View<'a, T, O, EXCLUSIVE>,
        hasher: &impl BuildHasher,
    ) -> Result<Entry<'a, T>, CapacityError> {
        view.intern_consuming::<T, _, _>(self.0, hasher, |value| value)
    }

    #[inline(always)]
    fn into_source(self) -> impl Source<T> {
        self.0
    }
}

impl<H, I, L> Parts<HeaderSlice<H, I>> for HeaderKey<H, L>
where
    H: Hash + Eq,
    I: Hash + Eq,
    L: Hash + Borrow<[I]> + Source<[I]>,
{
    #[inline(always)]
    fn intern<'a, O: Owner, const EXCLUSIVE: bool>(
        self,
        view: View<'a, HeaderSlice<H, I>, O, EXCLUSIVE>,
        hasher: &impl BuildHasher,
    ) -> Result<Entry<'a, HeaderSlice<H, I>>, CapacityError> {
        view.intern_consuming::<Self, _, _>(self, hasher, Self::into_source)
    }

    #[inline(always)]
    fn into_source(self) -> impl Source<HeaderSlice<H, I>> {
        (self.header, self.slice)
    }
}
