//! The owner of a single table: what an `Interner` is made of.

use std::iter;
use std::marker::PhantomData;
use std::sync::Arc;

use super::handle::Stamp;
use super::heap::Budget;
use super::index::Index;
use super::mode::{Family, Mode};
use super::shape::Shape;
use super::table::{RawTable, Table};
use super::view::View;

pub(crate) struct Solo<T: ?Sized> {
    mode: Mode,
    table: Box<RawTable>,
    budget: Arc<Budget>,
    /// `&self` can store a `T`.
    invariant: PhantomData<fn(&T) -> &T>,
    /// Dropping the table drops `T`s.
    values: PhantomData<T>,
}

// SAFETY: through `&self`, threads read each other's values and leave theirs to be dropped
// elsewhere. This replaces the automatic impl, which would not ask for `Send`.
unsafe impl<T: ?Sized + Send + Sync> Sync for Solo<T> {}

impl<T: ?Sized + Shape> Solo<T> {
    pub(crate) fn new(capacity: usize, locking: bool) -> Self {
        let budget = Budget::unlimited();
        Self {
            mode: Mode::new(locking),
            table: Self::new_table(capacity, &budget),
            budget,
            invariant: PhantomData,
            values: PhantomData,
        }
    }

    fn new_table(capacity: usize, budget: &Arc<Budget>) -> Box<RawTable> {
        // SAFETY: there is no base.
        Box::new(unsafe { RawTable::new::<T>(Stamp::fresh(), capacity, budget, None) })
    }

    pub(crate) fn clear(&mut self) {
        self.table = Self::new_table(0, &self.budget);
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.budget
    }

    #[inline(always)]
    pub(crate) fn table(&self) -> &Table<T> {
        // SAFETY: `new_table` made it for `T`.
        unsafe { self.table.typed() }
    }

    #[inline(always)]
    pub(crate) fn view(&self) -> View<'_, T, Self> {
        // SAFETY: `indexes` yields this table.
        unsafe { View::new(self.table(), self) }
    }

    #[inline(always)]
    pub(crate) fn view_mut(&mut self) -> View<'_, T, Self, true> {
        // SAFETY: as for `view`, and the borrow is mutable.
        unsafe { View::new(self.table(), self) }
    }

    /// Makes `index` the next one that this thread takes, and the unused ones before it gaps.
    ///
    /// # Panics
    /// If `index` is not above every index in use, or another thread has inserted.
    #[cfg(any(test, feature = "serde"))]
    pub(crate) fn skip_to(&mut self, index: u32) -> Result<(), crate::CapacityError> {
        self.mode.seats.with_current(|seat| {
            let worker = self.table.index.worker(seat).shared();
            // SAFETY: the table is borrowed mutably, so there is no other thread.
            unsafe { worker.with_indices(|block| self.table.store.skip_to(index, block)) }
        })
    }
}

impl<T: ?Sized> Family for Solo<T> {
    const MAY_HAVE_BASE: bool = false;

    #[inline(always)]
    fn mode(&self) -> &Mode {
        &self.mode
    }

    fn indexes(&self) -> impl Iterator<Item = &Index> {
        iter::once(&self.table.index)
    }
}
