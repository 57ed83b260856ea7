//! Taking every value out of a table: for the caller, or for a table without spare room.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use super::bulk::GROUP;
use super::{Owner, RawTable, Table, View};
use crate::CapacityError;
use crate::engine::hash::{Hash32, Key};
use crate::engine::memory::Arena;
use crate::engine::store::{Bits, Locator, Mark, Shape, Storable};
use crate::engine::trie::Word;

impl RawTable {
    /// From now on, dropping the table drops no value.
    pub(in crate::engine) fn disown_values(&mut self) {
        self.drop_values = |_| ();
    }

    /// An empty table for [`View::copy_bits`], with the same stamps, room for `bytes` and no limit.
    ///
    /// # Safety
    /// This table was made for `T`, and has no base.
    pub(in crate::engine) unsafe fn replacement<T: ?Sized + Shape>(
        &self,
        bytes: usize,
    ) -> Box<Self> {
        let arena = Arc::new(Arena::sized_for(bytes));
        // SAFETY: it has no base either.
        let mut table = unsafe { Self::new::<T>(self.stamp, 0, arena, None, None) };
        table.stand_in_for(self);
        Box::new(table)
    }
}

impl<T: ?Sized + Shape> Table<T> {
    /// The indices and locators of this layer's entries, if no call is under way.
    pub(super) fn locators(&self) -> impl Iterator<Item = (u32, Locator)> {
        let indices = self.raw.store.first_index()..self.index_end();
        indices.filter_map(|index| match self.store().mark(index) {
            Mark::Entry(locator) => Some((index, locator)),
            _ => None,
        })
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &T> {
        // SAFETY: only published records are marked as entries.
        (self.locators()).map(|(_, locator)| unsafe { self.entry(locator) }.value())
    }

    /// Those of the values, in index order.
    pub(in crate::engine) fn hashes(&self, hasher: &impl BuildHasher) -> Vec<Hash32>
    where
        T: Hash,
    {
        let hash = |value| Hash32::of(Key::new(value), hasher);
        self.values().map(hash).collect()
    }

    /// # Safety
    /// The table has disowned its values, and is not used again.
    pub(in crate::engine) unsafe fn read_out(&self) -> Vec<T::OwnedValue>
    where
        T: Storable,
    {
        let mut values = Vec::with_capacity(self.len());
        // SAFETY: the caller's promise, and each comes once.
        values.extend(self.values().map(|value| unsafe { T::read_out(value) }));
        values
    }
}

impl<T: ?Sized + Shape, O: Owner> View<'_, T, O, true> {
    /// Makes `index` the next one that this thread takes, and the unused ones before it gaps.
    ///
    /// # Panics
    /// If `index` is not above every index in use, or another thread has inserted.
    pub(crate) fn skip_to(self, index: u32) -> Result<(), CapacityError> {
        assert!(self.owner.owns(self.table));
        let skip = |block: &mut _| self.table.raw.store.skip_to(index, block);
        // SAFETY: the table is the owner's, and the view is exclusive.
        unsafe { self.table.index().with_indices(self.owner.mode(), skip) }
    }

    /// Gives this table a bitwise copy of each value of `old`, at the same index. It runs no user code.
    ///
    /// # Safety
    /// This table is the untouched `replacement` of `old`, and the thread keeps one seat meanwhile. No call
    /// on `old` is under way. One of the two disowns its values before either is used or dropped.
    pub(in crate::engine) unsafe fn copy_bits(
        self,
        old: &Table<T>,
        hashes: &[Hash32],
    ) -> Result<(), CapacityError> {
        let index = self.table.index();
        for (position, locator) in old.locators() {
            self.skip_to(position)?;
            // SAFETY: the caller's promise. A refusal would drop the copy, but none can follow the write:
            // the block has the index, and there is no limit and no measure.
            self.append(unsafe { Bits::of(old.store().record(locator)) })?;
        }
        index.trie().reserve(hashes.len(), index.heap());
        let words = hashes.iter().zip(self.table.locators());
        let words = Vec::from_iter(words.map(|(&hash, (_, locator))| Word::new(hash, locator)));
        for words in words.chunks(GROUP) {
            // SAFETY: the view is exclusive, and appending starts no plain map.
            unsafe { index.add_words(self.owner.mode(), words, |_, _| false) }?;
        }
        self.table.raw.measure.set(old.raw.measure());
        (index.heap()).set_owned(old.index().owned_bytes());
        Ok(())
    }
}
