//! The owner of one table for each Rust type: what a `Context` is made of.

use std::any::{TypeId, type_name};
use std::sync::Arc;

use equivalent::Equivalent;

use super::bucket::Hash32;
use super::chains::Chains;
use super::handle::{Entry, Id, Stamp};
use super::heap::Budget;
use super::index::Index;
use super::mode::{Family, Mode};
use super::shape::{Internable, Shape};
use super::sync::MODELLED;
use super::table::{RawTable, Table};
use super::view::View;

/// With 200 kinds, a lookup follows 1.4 links on average.
const KIND_CHAINS: usize = if MODELLED { 1 } else { 256 };

/// A type that a [`Context`](crate::Context) can intern: one that borrows nothing and can be shared
/// by threads. It is implemented for all of them already.
pub trait Kind: Internable + Send + Sync + 'static {}

impl<T: ?Sized + Internable + Send + Sync + 'static> Kind for T {}

/// What one kind takes up in a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KindUsage {
    /// The Rust type's name, for people to read.
    pub name: &'static str,
    /// The number of distinct values.
    pub entries: usize,
    /// The bytes allocated for them and their index, without heap memory that values own.
    pub bytes: usize,
}

#[repr(C)]
struct NamedTable {
    raw: RawTable,
    name: &'static str,
}

pub(crate) struct Kinds {
    mode: Mode,
    stamp: Stamp,
    budget: Arc<Budget>,
    /// Declared before `base`, which they point into.
    tables: Box<Chains<TypeId, NamedTable, KIND_CHAINS>>,
    base: Base,
}

/// Frees a long line of bases in a loop, where recursion would overflow the stack.
struct Base(Option<FrozenKinds>);

impl Drop for Base {
    fn drop(&mut self) {
        while let Some(mut kinds) = self.0.take().and_then(|base| Arc::into_inner(base.0)) {
            self.0 = kinds.base.0.take();
        }
    }
}

impl Kinds {
    pub(crate) fn new(locking: bool, base: Option<FrozenKinds>) -> Self {
        Self {
            mode: Mode::new(locking),
            stamp: Stamp::fresh(),
            budget: Budget::unlimited(),
            tables: Box::default(),
            base: Base(base),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.stamp = Stamp::fresh();
        *self.tables = Chains::default();
    }

    pub(crate) fn freeze(self) -> FrozenKinds {
        self.set_locking(true);
        FrozenKinds(Arc::new(self))
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.budget
    }

    pub(crate) fn has_base(&self) -> bool {
        self.base.0.is_some()
    }

    #[inline]
    pub(crate) fn is_inherited<T: ?Sized + Kind>(&self, id: Id<T>) -> bool {
        !id.has_stamp(self.stamp)
            && self
                .base_table()
                .is_some_and(|base| base.resolve(id).is_some())
    }

    #[inline(always)]
    fn base(&self) -> Option<&Self> {
        self.base.0.as_ref().map(|base| &*base.0)
    }

    #[inline(always)]
    fn own_table<T: ?Sized + Kind>(&self) -> Option<&Table<T>> {
        let table = self.tables.get(TypeId::of::<T>())?;
        // SAFETY: `add_table` files each table under its own type.
        Some(unsafe { table.raw.typed() })
    }

    #[inline(always)]
    fn base_table<T: ?Sized + Kind>(&self) -> Option<&Table<T>> {
        let mut layer = self.base()?;
        loop {
            if let Some(table) = layer.own_table() {
                return Some(table);
            }
            layer = layer.base()?;
        }
    }

    /// The topmost table of `T`, if any layer has one.
    #[inline(always)]
    pub(crate) fn table<T: ?Sized + Kind>(&self) -> Option<&Table<T>> {
        match self.own_table() {
            None => self.base_table(),
            own => own,
        }
    }

    /// `base` is the topmost table of `T` in the bases. `T` is a `Kind`, as in every view.
    #[cold]
    #[inline(never)]
    fn add_table<T: ?Sized + Shape>(&self, base: Option<&Table<T>>) -> &Table<T> {
        let key = typeid::of::<T>();
        let table = self.tables.get(key).unwrap_or_else(|| {
            // SAFETY: the base is frozen, and `self.base` keeps it alive for longer than the table.
            let raw = unsafe { RawTable::new::<T>(self.stamp, 0, &self.budget, base) };
            let name = type_name::<T>();
            self.tables.insert(key, NamedTable { raw, name })
        });
        // SAFETY: whichever thread's table stayed, it was made for `T`.
        unsafe { table.raw.typed() }
    }

    #[inline(always)]
    fn ensure_table<T: ?Sized + Kind>(&self) -> &Table<T> {
        self.table().unwrap_or_else(|| self.add_table(None))
    }

    #[inline(always)]
    pub(crate) fn view<T: ?Sized + Kind>(&self) -> View<'_, T, Self> {
        // SAFETY: the table is the topmost, and `indexes` yields every table of this layer.
        unsafe { View::new(self.ensure_table(), self) }
    }

    #[inline(always)]
    pub(crate) fn view_mut<T: ?Sized + Kind>(&mut self) -> View<'_, T, Self, true> {
        // SAFETY: as for `view`, and the borrow is mutable.
        unsafe { View::new(self.ensure_table(), self) }
    }

    /// Looks `key` up without making a table for its kind.
    #[inline(always)]
    pub(crate) fn get<T: ?Sized + Kind, Q: ?Sized + Equivalent<T>>(
        &self,
        hash: Hash32,
        key: &Q,
    ) -> Option<Entry<'_, T>> {
        let Some(table) = self.table() else {
            self.enter();
            return None;
        };
        // SAFETY: as for `view`.
        unsafe { View::<_, _>::new(table, self) }.get(hash, key)
    }

    /// This layer's tables, by name.
    pub(crate) fn usage(&self) -> Vec<KindUsage> {
        let usage_of = |table: &NamedTable| KindUsage {
            name: table.name,
            entries: table.raw.index.len(),
            bytes: table.raw.index.heap.bytes(),
        };
        let mut usage: Vec<_> = self.tables.iter().map(usage_of).collect();
        usage.sort_unstable_by_key(|kind| kind.name);
        usage
    }
}

impl Family for Kinds {
    const MAY_HAVE_BASE: bool = true;

    #[inline(always)]
    fn mode(&self) -> &Mode {
        &self.mode
    }

    fn indexes(&self) -> impl Iterator<Item = &Index> {
        self.tables.iter().map(|table| &table.raw.index)
    }

    #[inline(always)]
    fn owns<T: ?Sized>(&self, table: &Table<T>) -> bool {
        // Stamps can repeat.
        table.raw.index.heap.draws_on(&self.budget)
    }

    #[inline(always)]
    fn own_table_over<'a, T: ?Sized + Shape>(&'a self, table: &'a Table<T>) -> &'a Table<T> {
        if self.owns(table) {
            table
        } else {
            self.add_table(Some(table))
        }
    }
}

/// Tables that nothing can insert into any more, with every entry in their tries.
#[derive(Clone)]
pub(crate) struct FrozenKinds(Arc<Kinds>);

impl FrozenKinds {
    #[inline(always)]
    pub(crate) fn table<T: ?Sized + Kind>(&self) -> Option<&Table<T>> {
        self.0.table()
    }

    #[inline(always)]
    pub(crate) fn get<T: ?Sized + Kind, Q: ?Sized + Equivalent<T>>(
        &self,
        hash: Hash32,
        key: &Q,
    ) -> Option<Entry<'_, T>> {
        self.table()?.get_frozen(hash, key)
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.0.budget()
    }

    pub(crate) fn usage(&self) -> Vec<KindUsage> {
        self.0.usage()
    }
}
