//! Reading through the handles of any owner.

use core::any::Any;

use smallvec::SmallVec;

use super::{Kind, Kinds, Single};
use crate::engine::table::{Id, Interned, Stamp, Table};

/// Resolves handles of any type in one owner. It cannot insert, so a frozen owner can give one out.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a>(Tables<'a>);

#[derive(Clone, Copy)]
enum Tables<'a> {
    /// A [`Single`], and its stamp.
    One(&'a dyn Any, Stamp),
    Many(&'a Kinds),
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn resolve<T: ?Sized + Kind>(self, id: Id<T>) -> Option<&'a T> {
        self.table()?.resolve(id).map(Interned::get)
    }

    #[inline]
    pub(crate) fn table<T: ?Sized + Kind>(self) -> Option<&'a Table<T>> {
        match self.0 {
            Tables::One(single, _) => Some(single.downcast_ref::<Single<T>>()?.table()),
            Tables::Many(kinds) => kinds.table(),
        }
    }

    pub(crate) fn lineage(self) -> Lineage {
        Lineage(match self.0 {
            Tables::One(_, stamp) => SmallVec::from([stamp]),
            Tables::Many(kinds) => kinds.stamps().collect(),
        })
    }
}

impl<T: ?Sized + Kind> Single<T> {
    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader(Tables::One(self, self.table().stamp()))
    }
}

impl Kinds {
    #[inline]
    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader(Tables::Many(self))
    }
}

/// The stamp of an owner, and then those of its bases. It tells that owner's handles from others.
#[derive(Clone)]
pub(crate) struct Lineage(SmallVec<Stamp, 2>);

impl Lineage {
    #[inline]
    pub(crate) fn issued<T: ?Sized>(&self, id: Id<T>) -> bool {
        self.0.iter().any(|&stamp| id.has_stamp(stamp))
    }

    /// Whether `other` is of this owner or of one of its bases.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        self.0.contains(&other.0[0])
    }

    /// The handle that the owner gives the value at `index`, whether or not it has one yet.
    #[cfg(feature = "serde")]
    pub(crate) fn id_at<T: ?Sized>(&self, index: u32) -> Id<T> {
        Id::new(self.0[0], index)
    }
}
