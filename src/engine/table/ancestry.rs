//! The handles of a clone. A value keeps the one that it had in the original, and a later value gets the
//! clone's own stamp. So each of the two refuses what the other has interned since.

use core::iter;

use super::{Entry, Id, RawTable, Stamp};
use crate::engine::store::Shape;

/// An owner, as far as its handles are valid in some table: those with an index up to `last`.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Issuer {
    pub(in crate::engine) stamp: Stamp,
    pub(in crate::engine) last: u32,
}

impl Issuer {
    pub(in crate::engine) fn of_all(stamp: Stamp) -> Self {
        Self {
            stamp,
            last: u32::MAX,
        }
    }
}

impl RawTable {
    /// Makes this empty table a clone of `original`, whose last value was below `end` when it was read.
    pub(in crate::engine) fn descend_from(&mut self, original: &Self, end: u32) {
        let stamp = original.stamp;
        let parent = (end > original.inherited_end).then(|| Issuer {
            stamp,
            last: end - 1,
        });
        self.set_ancestors(original.ancestors.iter().copied().chain(parent));
    }

    /// Makes this empty table give out the handles of `replaced`.
    pub(super) fn stand_in_for(&mut self, replaced: &Self) {
        self.stamp = replaced.stamp;
        self.set_ancestors(replaced.ancestors.iter().copied());
    }

    fn set_ancestors(&mut self, ancestors: impl Iterator<Item = Issuer>) {
        self.ancestors = ancestors.collect();
        self.inherited_end = self.ancestors.last().map_or(0, |parent| parent.last + 1);
        (self.index.heap()).account(0, size_of_val(&*self.ancestors));
    }

    /// This table, and then its ancestors.
    pub(in crate::engine) fn issuers(&self) -> impl Iterator<Item = Issuer> {
        iter::once(Issuer::of_all(self.stamp)).chain(self.ancestors.iter().rev().copied())
    }

    #[inline(always)]
    pub(super) fn id_for<T: ?Sized>(&self, index: u32) -> Id<T> {
        if index < self.inherited_end {
            return Id::new(self.inherited_stamp(index), index);
        }
        Id::new(self.stamp, index)
    }

    #[cold]
    #[inline(never)]
    fn inherited_stamp(&self, index: u32) -> Stamp {
        let older = (self.ancestors).partition_point(|ancestor| ancestor.last < index);
        self.ancestors[older].stamp
    }

    /// An entry that a lookup found in this table, with the handle that it was first given.
    #[inline(always)]
    pub(super) fn as_issued<'a, T: ?Sized + Shape>(&self, found: Entry<'a, T>) -> Entry<'a, T> {
        Entry::new(self.id_for(found.id().index()), found.interned(), false)
    }
}
