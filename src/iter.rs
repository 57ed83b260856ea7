//! Iteration in index order.

use core::fmt;
use core::iter::FusedIterator;
use core::ops::Range;

use crate::engine::Table;
use crate::{Id, Storable};

/// The entries of one type in index order, from `iter` on an interner or a context.
pub struct Iter<'a, T: ?Sized> {
    table: Option<&'a Table<T>>,
    indices: Range<u32>,
}

impl<'a, T: ?Sized + Storable> Iter<'a, T> {
    pub(crate) fn new(table: Option<&'a Table<T>>) -> Self {
        let indices = 0..table.map_or(0, Table::index_end);
        Self { table, indices }
    }
}

impl<'a, T: ?Sized + Storable> Iterator for Iter<'a, T> {
    type Item = (Id<T>, &'a T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let table = self.table?;
        let entry = self.indices.find_map(|index| table.entry_at(index))?;
        Some((entry.id(), entry.value()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.indices.len()))
    }
}

impl<T: ?Sized + Storable> DoubleEndedIterator for Iter<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let table = self.table?;
        let entry = (self.indices.by_ref().rev()).find_map(|index| table.entry_at(index))?;
        Some((entry.id(), entry.value()))
    }
}

impl<T: ?Sized> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self {
            table: self.table,
            indices: self.indices.clone(),
        }
    }
}

impl<T: ?Sized + Storable> FusedIterator for Iter<'_, T> {}

impl<T: ?Sized> fmt::Debug for Iter<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Iter")
            .field("indices", &self.indices)
            .finish()
    }
}
