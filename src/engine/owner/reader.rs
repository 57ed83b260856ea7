//! Reading through the handles of any owner.

use core::any::Any;

use smallvec::SmallVec;

use super::{Kind, Kinds, Single};
use crate::engine::table::{Entry, Id, Interned, Issuer, RawTable, ShortId, Table};

/// Resolves handles of any type in one owner. It cannot insert, so a frozen owner can give one out.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a>(Tables<'a>);

#[derive(Clone, Copy)]
enum Tables<'a> {
    /// A [`Single`], and its table.
    One(&'a dyn Any, &'a RawTable),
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

    /// The whole handle. If no value has that index, it is one that the owner refuses.
    pub(crate) fn widen<T: ?Sized + Kind>(self, short: ShortId<T>) -> Id<T> {
        let entry = self.table().and_then(|table| table.entry_at(short.index()));
        entry.map_or_else(|| self.lineage().id_at(short.index()), Entry::id)
    }

    pub(crate) fn lineage(self) -> Lineage {
        Lineage(match self.0 {
            Tables::One(_, table) => table.issuers().collect(),
            Tables::Many(kinds) => kinds.stamps().map(Issuer::of_all).collect(),
        })
    }
}

impl<T: ?Sized + Kind> Single<T> {
    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader(Tables::One(self, self.raw_table()))
    }
}

impl Kinds {
    #[inline]
    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader(Tables::Many(self))
    }
}

/// An owner, and then its bases or what it was cloned from. It tells that owner's handles from others.
#[derive(Clone)]
pub(crate) struct Lineage(SmallVec<Issuer, 2>);

impl Lineage {
    #[inline]
    pub(crate) fn issued<T: ?Sized>(&self, id: Id<T>) -> bool {
        (self.0.iter()).any(|issuer| id.has_stamp(issuer.stamp) && id.index() <= issuer.last)
    }

    /// Whether `other` is of this owner or of one of its bases.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        self.0.iter().any(|issuer| issuer.stamp == other.0[0].stamp)
    }

    /// The handle that the owner gives the value at `index`, whether or not it has one yet.
    pub(crate) fn id_at<T: ?Sized>(&self, index: u32) -> Id<T> {
        Id::new(self.0[0].stamp, index)
    }
}
