//! The two handles that an owner turns into a value.

use crate::engine::Table;
use crate::{HandleName, Id, Interned, ShortId, Storable};

/// An [`Id`] or a [`ShortId`] of a `T`.
#[expect(private_bounds, reason = "the private trait seals this one")]
pub trait AnyId<T: ?Sized>: Copy + Resolve<T> {}

impl<T: ?Sized> AnyId<T> for Id<T> {}
impl<T: ?Sized> AnyId<T> for ShortId<T> {}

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
