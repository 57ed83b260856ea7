//! The entries of one type: an index over a store, perhaps layered over a frozen base.

use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;
use std::sync::Arc;
use std::{iter, mem, thread};

use super::bucket::Word;
use super::handle::{Entry, Id, Interned, Stamp};
use super::heap::{Budget, Heap};
use super::index::Index;
use super::record::Record;
use super::shape::Shape;
use super::store::Store;

/// A table with its type erased. Dropping one names no `T`, which lets values borrow from the
/// very interner that holds them; the owner's `PhantomData<T>` keeps the drop check honest.
#[repr(C)]
pub(super) struct RawTable {
    pub(super) stamp: Stamp,
    /// The same type's table in the frozen base, which the owner keeps alive.
    base: Option<NonNull<RawTable>>,
    drop_values: unsafe fn(&RawTable),
    pub(super) index: Index,
    pub(super) store: Store,
}

// SAFETY: the cells and pointers inside follow the protocol of `docs/architecture.md`. Whether
// the values may cross threads is for the typed owner to say.
unsafe impl Send for RawTable {}
// SAFETY: as for `Send`.
unsafe impl Sync for RawTable {}

// No user code runs while an invariant of the table is broken.
impl panic::UnwindSafe for RawTable {}
impl panic::RefUnwindSafe for RawTable {}

impl RawTable {
    /// # Safety
    /// `base` is never inserted into again, and outlives the new table.
    pub(super) unsafe fn new<T: ?Sized + Shape>(
        stamp: Stamp,
        capacity: usize,
        budget: &Arc<Budget>,
        base: Option<&Table<T>>,
    ) -> Self {
        let heap = Heap::new(Arc::clone(budget));
        heap.account(0, size_of::<Self>());
        Self {
            stamp,
            base: base.map(|base| NonNull::from(&base.raw)),
            drop_values: drop_values::<T>,
            index: Index::new(capacity, heap),
            store: Store::new(base.map_or(0, Table::index_end)),
        }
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

/// Drops every value, even if some panic, and then passes the first panic on.
///
/// # Safety
/// `table` was made for `T`, and is not used again.
unsafe fn drop_values<T: ?Sized + Shape>(table: &RawTable) {
    if !mem::needs_drop::<T>() {
        return;
    }
    let store = &table.store;
    let mut locators = (0..store.index_end()).filter_map(|index| store.marked::<T>(index));
    let mut drop_rest = || {
        // SAFETY: with no call under way, the marked records are the entries; each comes once.
        let drop_one = |locator| unsafe { store.record::<T>(locator).value().drop_in_place() };
        locators.by_ref().for_each(drop_one);
    };
    let mut first_panic = None;
    while let Err(payload) = panic::catch_unwind(AssertUnwindSafe(&mut drop_rest)) {
        first_panic.get_or_insert(payload);
    }
    if let Some(payload) = first_panic.filter(|_| !thread::panicking()) {
        panic::resume_unwind(payload);
    }
}

/// The calls that need no mode: from a handle or an index to its value.
#[repr(transparent)]
pub(crate) struct Table<T: ?Sized> {
    pub(super) raw: RawTable,
    values: PhantomData<*mut T>,
}

// SAFETY: a `&Table` only reads values; inserting takes a `View`, which also borrows the owner.
unsafe impl<T: ?Sized + Sync> Sync for Table<T> {}

impl<T: ?Sized + Shape> Table<T> {
    #[inline(always)]
    pub(super) fn base(&self) -> Option<&Self> {
        // SAFETY: see the field; `new` took it as a `Table<T>`.
        self.raw.base.map(|base| unsafe { base.as_ref().typed() })
    }

    /// This table, its base, that one's base and so on.
    pub(super) fn layers(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |layer| layer.base())
    }

    /// # Safety
    /// `locator` came from a word that this table published.
    #[inline(always)]
    pub(super) unsafe fn entry(&self, locator: u32) -> Entry<'_, T> {
        // SAFETY: the caller's promise.
        unsafe { self.entry_of(self.raw.store.record(locator), locator) }
    }

    /// # Safety
    /// As for `entry`, and `record` is the one at `locator`.
    #[inline(always)]
    pub(super) unsafe fn entry_of(&self, record: Record<T>, locator: u32) -> Entry<'_, T> {
        // SAFETY: a record is written before its word is published, and lives as long as `self`.
        let (index, interned) = unsafe {
            let index = if T::IS_SIZED {
                self.raw.store.first_index + locator
            } else {
                record.index()
            };
            (index, Interned::new(record))
        };
        Entry {
            id: Id::new(self.raw.stamp, index),
            interned,
            inserted: false,
        }
    }

    /// The committed entry of this layer at `index`, which may be any number.
    #[inline(always)]
    fn committed(&self, index: u32) -> Option<Entry<'_, T>> {
        let store = &self.raw.store;
        let locator = store.marked::<T>(index.wrapping_sub(store.first_index))?;
        // SAFETY: only published records are marked.
        let entry = unsafe { self.entry(locator) };
        Some(Entry {
            id: Id::new(self.raw.stamp, index),
            ..entry
        })
    }

    #[inline(always)]
    pub(crate) fn entry_at(&self, index: u32) -> Option<Entry<'_, T>> {
        let (id, interned) = match self.committed(index) {
            Some(entry) => (entry.id, entry.interned),
            None => self.entry_elsewhere(index)?,
        };
        Some(Entry {
            id,
            interned,
            inserted: false,
        })
    }

    /// Looks in the bases, or for an entry whose inserter has published it and not yet marked it.
    #[inline(never)]
    fn entry_elsewhere(&self, index: u32) -> Option<(Id<T>, Interned<'_, T>)> {
        let layer = self
            .layers()
            .find(|layer| layer.raw.store.first_index <= index)?;
        // SAFETY: these words are in the layer's trie.
        let entry_of = |word: Word| unsafe { layer.entry(word.locator()) };
        let entry = layer.committed(index).or_else(|| {
            let mut uncommitted = layer.raw.index.uncommitted().map(entry_of);
            // An inserter that has moved on since has left its mark.
            (uncommitted.find(|entry| entry.id.index() == index)).or_else(|| layer.committed(index))
        })?;
        Some((entry.id, entry.interned))
    }

    #[inline(always)]
    pub(crate) fn resolve(&self, id: Id<T>) -> Option<Interned<'_, T>> {
        if id.has_stamp(self.raw.stamp)
            && let Some(entry) = self.committed(id.index())
        {
            return Some(entry.interned);
        }
        self.resolve_elsewhere(id)
    }

    #[inline(never)]
    fn resolve_elsewhere(&self, id: Id<T>) -> Option<Interned<'_, T>> {
        let (found, interned) = self.entry_elsewhere(id.index())?;
        (found == id).then_some(interned)
    }

    /// A bound on the indices of this layer and those below it.
    pub(crate) fn index_end(&self) -> u32 {
        self.raw.store.first_index + self.raw.store.index_end()
    }

    pub(crate) fn len(&self) -> usize {
        self.layers().map(|layer| layer.raw.index.len()).sum()
    }
}
