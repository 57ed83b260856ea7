//! The entries of one type: an index over a store, perhaps layered over a frozen base.
//!
//! A [`Table`] leads from a handle to its value, which needs no mode. A [`View`] adds the [`Owner`]
//! whose mode governs the table, and has the calls that go from a key to its handle. Every one of those
//! is made of the same three steps: the hit, which is in line; the search; and the publication.

mod ancestry;
mod batch;
mod bulk;
mod gather;
mod handle;
mod insert;
mod moving;
mod outcome;
mod owned;
mod rejected;
mod replace;
mod short;
mod view;
mod wanted;

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::cell::Cell;
use core::marker::PhantomData;
use core::ops::Range;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::ptr::NonNull;
use core::{iter, mem};

pub(super) use self::ancestry::Issuer;
pub(crate) use self::gather::intern_items;
pub(super) use self::handle::Stamp;
pub use self::handle::{Entry, Id, Interned};
pub(super) use self::owned::Measure;
pub use self::short::{RawIndex, ShortId};
pub(crate) use self::view::{Owner, View};
use super::index::Index;
use super::memory::{Arena, Heap};
use super::store::{Locator, Mark, RawStore, Record, Shape, Store};
use super::sync::point;

/// A table with its type erased. Dropping one names no `T`, which lets values borrow from the
/// very interner that holds them; the owner's `PhantomData<T>` keeps the drop check honest.
#[repr(C)]
pub(super) struct RawTable {
    stamp: Stamp,
    /// The indices below this have the stamps of `ancestors`.
    inherited_end: u32,
    /// It points into the heap of `index`.
    store: RawStore,
    index: Index,
    /// The same type's table in the frozen base, which the owner keeps alive.
    base: Option<NonNull<RawTable>>,
    drop_values: unsafe fn(&RawTable),
    /// It is set only through an exclusive view.
    measure: Cell<Option<Measure>>,
    /// In a clone, the tables whose values it started with, oldest first.
    ancestors: Box<[Issuer]>,
}

// SAFETY: the cells and pointers inside follow the rules of their layers. Whether the values may
// cross threads is for the typed owner to say.
unsafe impl Send for RawTable {}
// SAFETY: as for `Send`.
unsafe impl Sync for RawTable {}

// No user code runs while an invariant of the table is broken.
impl UnwindSafe for RawTable {}
impl RefUnwindSafe for RawTable {}

impl RawTable {
    /// # Safety
    /// `base` is never inserted into again, and outlives the new table. `measure` was made for `T`.
    pub(super) unsafe fn new<T: ?Sized + Shape>(
        stamp: Stamp,
        capacity: usize,
        arena: Arc<Arena>,
        base: Option<&Table<T>>,
        measure: Option<Measure>,
    ) -> Self {
        let heap = Heap::new(arena);
        heap.account(0, size_of::<Self>());
        Self {
            stamp,
            inherited_end: 0,
            store: RawStore::new(base.map_or(0, Table::index_end)),
            index: Index::new(capacity, heap),
            base: point!("base", base.map(|base| NonNull::from(&base.raw))),
            drop_values: drop_values::<T>,
            measure: Cell::new(measure),
            ancestors: Box::default(),
        }
    }

    #[inline(always)]
    pub(super) fn index(&self) -> &Index {
        &self.index
    }

    /// # Safety
    /// The table was made for `T`.
    #[inline(always)]
    pub(super) unsafe fn typed<T: ?Sized>(&self) -> &Table<T> {
        // SAFETY: `Table` is a transparent wrapper.
        unsafe { NonNull::from(self).cast().as_ref() }
    }
}

impl Drop for RawTable {
    fn drop(&mut self) {
        // SAFETY: `new` chose the function for this table's type, and this is its last use.
        unsafe { (self.drop_values)(self) }
    }
}

/// # Safety
/// `table` was made for `T`, and is not used again.
unsafe fn drop_values<T: ?Sized + Shape>(table: &RawTable) {
    if !mem::needs_drop::<T>() {
        return;
    }
    // SAFETY: the caller's promise.
    let store = unsafe { table.typed::<T>() }.store();
    let indices = table.store.first_index()..table.store.index_end();
    drop_each(indices, |index| {
        if let Mark::Entry(locator) = store.mark(index) {
            // SAFETY: with no call under way, the marked records are the entries; each comes once.
            unsafe { store.record(locator).value().drop_in_place() };
        }
    });
}

/// Calls `drop_one` with every index, even if it panics for some, and then passes the first panic on.
#[cfg(feature = "std")]
fn drop_each(mut indices: Range<u32>, drop_one: impl Fn(u32)) {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    let mut first_panic = None;
    while let Err(payload) = catch_unwind(AssertUnwindSafe(|| (&mut indices).for_each(&drop_one))) {
        first_panic.get_or_insert(payload);
    }
    if let Some(payload) = first_panic.filter(|_| !std::thread::panicking()) {
        resume_unwind(payload);
    }
}

/// Without `std` a panic cannot be caught, so a second one aborts, as in a `Vec`.
#[cfg(not(feature = "std"))]
fn drop_each(indices: Range<u32>, drop_one: impl Fn(u32)) {
    let mut rest = mem::DropGuard::new(indices, |rest| rest.for_each(&drop_one));
    (&mut *rest).for_each(&drop_one);
}

/// A table of `T`.
#[repr(transparent)]
pub(crate) struct Table<T: ?Sized> {
    raw: RawTable,
    values: PhantomData<*mut T>,
}

// SAFETY: a `&Table` only reads values; inserting takes a `View`, which also borrows the owner.
unsafe impl<T: ?Sized + Sync> Sync for Table<T> {}

impl<T: ?Sized> Table<T> {
    #[inline(always)]
    pub(super) fn index(&self) -> &Index {
        &self.raw.index
    }

    #[inline(always)]
    pub(super) fn store(&self) -> &Store<T> {
        // SAFETY: the table was made for `T`.
        unsafe { self.raw.store.typed() }
    }

    #[inline(always)]
    fn base(&self) -> Option<&Self> {
        // SAFETY: see the field; `new` took it as a `Table<T>`.
        self.raw.base.map(|base| unsafe { base.as_ref().typed() })
    }

    /// This table, its base, that one's base and so on.
    fn layers(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |layer| layer.base())
    }

    /// A bound on the indices of this layer and those below it.
    #[inline]
    pub(crate) fn index_end(&self) -> u32 {
        self.raw.store.index_end()
    }

    pub(crate) fn len(&self) -> usize {
        self.layers().map(|layer| layer.raw.index.len()).sum()
    }
}

impl<T: ?Sized + Shape> Table<T> {
    /// # Safety
    /// This table has published `locator`.
    #[inline(always)]
    unsafe fn entry(&self, locator: Locator) -> Entry<'_, T> {
        // SAFETY: the caller's promise.
        unsafe { self.entry_of(self.store().record(locator), locator, false) }
    }

    /// # Safety
    /// As for `entry`, and `record` is the one at `locator`.
    #[inline(always)]
    unsafe fn entry_of(&self, record: Record<T>, locator: Locator, inserted: bool) -> Entry<'_, T> {
        // SAFETY: a record is complete before it is published, and lives as long as `self`.
        unsafe {
            let id = Id::new(self.raw.stamp, self.store().index_of(record, locator));
            Entry::new(id, Interned::new(record), inserted)
        }
    }

    /// The committed entry of this layer at `index`, which may be any number.
    #[inline(always)]
    fn committed(&self, index: u32) -> Option<Interned<'_, T>> {
        let Mark::Entry(locator) = self.store().mark(index) else {
            return None;
        };
        // SAFETY: only published records are marked as entries.
        Some(unsafe { Interned::new(self.store().record(locator)) })
    }

    #[inline(always)]
    pub(crate) fn entry_at(&self, index: u32) -> Option<Entry<'_, T>> {
        let (id, interned) = match self.committed(index) {
            Some(interned) => (self.raw.id_for(index), interned),
            None => self.entry_elsewhere(index)?,
        };
        Some(Entry::new(id, interned, false))
    }

    #[inline(always)]
    pub(crate) fn interned_at(&self, index: u32) -> Option<Interned<'_, T>> {
        (self.committed(index)).or_else(|| Some(self.entry_elsewhere(index)?.1))
    }

    /// Looks in the bases, or for an entry whose inserter has published it and not yet marked it.
    #[inline(never)]
    fn entry_elsewhere(&self, index: u32) -> Option<(Id<T>, Interned<'_, T>)> {
        let layer = self
            .layers()
            .find(|layer| layer.raw.store.first_index() <= index)?;
        let mut found = None;
        if point!(
            "is-tentative",
            matches!(layer.store().mark(index), Mark::Tentative)
        ) {
            // SAFETY: these locators are in the layer's trie.
            let mut entries = layer
                .raw
                .index
                .uncommitted()
                .map(|locator| unsafe { layer.entry(locator) });
            found = point!(
                "uncommitted-entry",
                entries.find(|entry| entry.id().index() == index)
            )
            .map(Entry::interned);
        }
        // An inserter that has moved on since has left its mark.
        let interned = found.or_else(|| point!("mark-again", layer.committed(index)))?;
        Some((layer.raw.id_for(index), interned))
    }

    #[inline(always)]
    pub(crate) fn resolve(&self, id: Id<T>) -> Option<Interned<'_, T>> {
        if id.has_stamp(self.raw.stamp)
            && let Some(interned) = self.committed(id.index())
        {
            return Some(interned);
        }
        self.resolve_elsewhere(id)
    }

    #[inline(never)]
    fn resolve_elsewhere(&self, id: Id<T>) -> Option<Interned<'_, T>> {
        let (found, interned) = self.entry_elsewhere(id.index())?;
        (found == id).then_some(interned)
    }
}
