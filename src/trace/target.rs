//! Where a copy goes: a context that is in use, or new tables that nothing else can reach.

use alloc::vec::Vec;
use core::any::{Any, type_name};
use core::hash::BuildHasher;

use crate::engine::{Kinds, Owner, Reader, Single, View};
use crate::parts::Parts;
use crate::{CapacityError, Context, Id, Kind, TraceError};

pub(crate) trait Target {
    fn reader(&self) -> Reader<'_>;

    /// Whether `id` is of a frozen base, and so needs no copy.
    fn inherits<T: ?Sized + Kind>(&self, id: Id<T>) -> bool;

    fn add<T: ?Sized + Kind>(&mut self, value: impl Parts<T>) -> Result<Id<T>, CapacityError>;

    /// Counts that a stored value owns `bytes` more.
    fn count_growth<T: ?Sized + Kind>(&mut self, bytes: usize) -> Result<(), CapacityError>;
}

impl<S: BuildHasher> Target for &Context<S> {
    fn reader(&self) -> Reader<'_> {
        self.kinds.reader()
    }

    #[inline]
    fn inherits<T: ?Sized + Kind>(&self, id: Id<T>) -> bool {
        self.kinds.is_inherited(id)
    }

    #[inline]
    fn add<T: ?Sized + Kind>(&mut self, value: impl Parts<T>) -> Result<Id<T>, CapacityError> {
        Ok(value.intern(self.kinds.view(), &self.hasher)?.id())
    }

    fn count_growth<T: ?Sized + Kind>(&mut self, bytes: usize) -> Result<(), CapacityError> {
        self.recount_owned_memory::<T>(0, bytes)
    }
}

/// The tables of an interner or of a context.
pub(crate) trait Tables {
    fn reader(&self) -> Reader<'_>;

    fn inherits<T: ?Sized + Kind>(&self, id: Id<T>) -> bool;

    fn view<T: ?Sized + Kind>(&mut self) -> View<'_, T, impl Owner, true>;
}

impl Tables for Kinds {
    fn reader(&self) -> Reader<'_> {
        self.reader()
    }

    #[inline]
    fn inherits<T: ?Sized + Kind>(&self, id: Id<T>) -> bool {
        self.is_inherited(id)
    }

    #[inline]
    fn view<T: ?Sized + Kind>(&mut self) -> View<'_, T, impl Owner, true> {
        self.view_mut()
    }
}

impl<V: ?Sized + Kind> Tables for Single<V> {
    fn reader(&self) -> Reader<'_> {
        self.reader()
    }

    #[inline]
    fn inherits<T: ?Sized + Kind>(&self, _: Id<T>) -> bool {
        false
    }

    #[inline]
    fn view<T: ?Sized + Kind>(&mut self) -> View<'_, T, impl Owner, true> {
        let single = (self as &mut dyn Any).downcast_mut::<Single<T>>();
        single.expect("the source has this one type too").view_mut()
    }
}

/// Empty tables that take each value without a lookup, since one owner's values all differ.
pub(crate) struct Fresh<O, S> {
    tables: O,
    /// One for each table that has a value.
    indexers: Vec<Indexer<O, S>>,
}

type Indexer<O, S> = fn(&mut O, &S) -> Result<(), TraceError>;

impl<O: Tables, S: BuildHasher> Fresh<O, S> {
    pub(crate) fn new(tables: O) -> Self {
        let indexers = Vec::new();
        Self { tables, indexers }
    }

    /// The tables, ready for lookups.
    pub(super) fn into_indexed(mut self, hasher: &S) -> Result<O, TraceError> {
        (self.indexers.iter()).try_for_each(|index| index(&mut self.tables, hasher))?;
        Ok(self.tables)
    }

    /// The tables, in which handles resolve and lookups find nothing.
    #[cfg(feature = "serde")]
    pub(crate) fn into_unindexed(self) -> O {
        self.tables
    }

    fn index<T: ?Sized + Kind>(tables: &mut O, hasher: &S) -> Result<(), TraceError> {
        let are_distinct = tables.view::<T>().index_appended(hasher)?;
        are_distinct.ok_or(TraceError::Merged {
            type_name: type_name::<T>(),
        })
    }
}

impl<O: Tables, S: BuildHasher> Target for Fresh<O, S> {
    fn reader(&self) -> Reader<'_> {
        self.tables.reader()
    }

    #[inline]
    fn inherits<T: ?Sized + Kind>(&self, id: Id<T>) -> bool {
        self.tables.inherits(id)
    }

    #[inline]
    fn add<T: ?Sized + Kind>(&mut self, value: impl Parts<T>) -> Result<Id<T>, CapacityError> {
        let (id, is_first) = self.tables.view().append(value.into_source())?;
        if is_first {
            self.indexers.push(Self::index::<T>);
        }
        Ok(id)
    }

    fn count_growth<T: ?Sized + Kind>(&mut self, bytes: usize) -> Result<(), CapacityError> {
        self.tables.view::<T>().recount_owned(0, bytes)
    }
}
