//! The three ways in which a call says what it wants in a table.

use core::borrow::Borrow;
use core::marker::PhantomData;

use equivalent::Equivalent;

use crate::CapacityError;
use crate::engine::store::{InternClone, Source};

/// Tells whether a new value, which comes first, is the same as a stored one.
pub(super) trait IsSame<T: ?Sized>: Fn(&T, &T) -> bool {}

impl<T: ?Sized, F: Fn(&T, &T) -> bool> IsSame<T> for F {}

/// What one call wants in the table: a key to look for, and how to make its value.
pub(super) trait Wanted<T: ?Sized>: Sized {
    type Key: ?Sized + Equivalent<T>;
    type Error: From<CapacityError>;

    fn key(&self) -> &Self::Key;

    /// The value, and how to tell whether a stored one is the same. The key may be gone by then.
    fn make(self) -> Result<(impl Source<T>, impl IsSame<T>), Self::Error>;
}

/// A value that is its own key, and is copied.
pub(super) struct Copied<'value, T: ?Sized>(pub(super) &'value T);

impl<T: ?Sized + InternClone> Wanted<T> for Copied<'_, T> {
    type Key = T;
    type Error = CapacityError;

    #[inline(always)]
    fn key(&self) -> &T {
        self.0
    }

    #[inline(always)]
    fn make(self) -> Result<(impl Source<T>, impl IsSame<T>), CapacityError> {
        Ok((self.0.source(), T::eq))
    }
}

/// A key, and a constructor that can fail.
pub(super) struct Constructed<'key, Q: ?Sized, F>(pub(super) &'key Q, pub(super) F);

impl<T, Q, F, V, E> Wanted<T> for Constructed<'_, Q, F>
where
    T: ?Sized,
    Q: ?Sized + Equivalent<T>,
    F: FnOnce() -> Result<V, E>,
    V: Source<T>,
    E: From<CapacityError>,
{
    type Key = Q;
    type Error = E;

    #[inline(always)]
    fn key(&self) -> &Q {
        self.0
    }

    #[inline(always)]
    fn make(self) -> Result<(impl Source<T>, impl IsSame<T>), E> {
        let Self(key, make) = self;
        Ok((make()?, move |_: &T, stored: &T| key.equivalent(stored)))
    }
}

/// A key of the type `Q` that turns into the value.
pub(super) struct Consumed<Q: ?Sized, K, F>(
    pub(super) K,
    pub(super) F,
    pub(super) PhantomData<fn(&Q)>,
);

impl<T, Q, K, F, V> Wanted<T> for Consumed<Q, K, F>
where
    T: ?Sized + Eq,
    Q: ?Sized + Equivalent<T>,
    K: Borrow<Q>,
    F: FnOnce(K) -> V,
    V: Source<T>,
{
    type Key = Q;
    type Error = CapacityError;

    #[inline(always)]
    fn key(&self) -> &Q {
        self.0.borrow()
    }

    #[inline(always)]
    fn make(self) -> Result<(impl Source<T>, impl IsSame<T>), CapacityError> {
        Ok(((self.1)(self.0), T::eq))
    }
}
