//! The two handles that an owner turns into a value.

use crate::engine::Table;
use crate::{HandleName, Id, Interned, ShortId, Storable};

/// An [`Id`] or a [`ShortId`].
#[expect(private_bounds, reason = "the private trait seals this one")]
pub trait AnyId: Copy + Resolve<Self::Value> {
    /// The type of the value that it names.
    type Value: ?Sized;
}

impl<T: ?Sized> AnyId for Id<T> {
    type Value = T;
}

impl<T: ?Sized> AnyId for ShortId<T> {
    type Value = T;
}

pub(crate) trait Resolve<T: ?Sized> {
    fn resolve_in(self, table: &Table<T>) -> Option<Interned<'_, T>>
    where
        T: Storable;

    fn name(self) -> HandleName;
}

impl<T: ?Sized> Resolve<T> for Id<T> {
    #[inline(always)]
    fn resolve_in(self, table: &Table<T>) -> Option<Interned<'_, T>>
    where
        T: Storable,
    {
        table.resolve(self)
    }

    fn name(self) -> HandleName {
        HandleName::of(self)
    }
}

impl<T: ?Sized> Resolve<T> for ShortId<T> {
    #[inline(always)]
    fn resolve_in(self, table: &Table<T>) -> Option<Interned<'_, T>>
    where
        T: Storable,
    {
        table.interned_at(self.index())
    }

    fn name(self) -> HandleName {
        HandleName::at::<T>(self.index())
    }
}
