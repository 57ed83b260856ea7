//! The owner of a single table: what an `Interner` is made of.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::iter;
use core::marker::PhantomData;

use crate::engine::index::{Index, Mode};
use crate::engine::memory::Arena;
use crate::engine::store::Shape;
use crate::engine::table::{Owner, RawTable, Stamp, Table, View};

pub(crate) struct Single<T: ?Sized> {
    mode: Mode,
    table: Box<RawTable>,
    /// `&self` can store a `T`.
    invariant: PhantomData<fn(&T) -> &T>,
    /// Dropping the table drops `T`s.
    values: PhantomData<T>,
}

// SAFETY: through `&self`, threads read each other's values and leave theirs to be dropped
// elsewhere. This replaces the automatic impl, which would not ask for `Send`.
unsafe impl<T: ?Sized + Send + Sync> Sync for Single<T> {}

impl<T: ?Sized + Shape> Single<T> {
    pub(crate) fn new(capacity: usize, locking: bool) -> Self {
        Self {
            mode: Mode::new(locking),
            table: Self::new_table(capacity, Arena::default(), None),
            invariant: PhantomData,
            values: PhantomData,
        }
    }

    fn new_table(capacity: usize, arena: Arena, predecessor: Option<&Self>) -> Box<RawTable> {
        let measure = predecessor.and_then(|single| single.table.measure());
        // SAFETY: there is no base, and the measure is that of another table of `T`.
        Box::new(unsafe {
            RawTable::new::<T>(Stamp::fresh(), capacity, Arc::new(arena), None, measure)
        })
    }

    /// An empty owner with the same mode, memory limit and measure.
    pub(crate) fn successor(&self) -> Self {
        Self {
            mode: Mode::new(self.is_locking()),
            table: Self::new_table(0, self.arena().successor(), Some(self)),
            invariant: PhantomData,
            values: PhantomData,
        }
    }

    pub(crate) fn clear(&mut self) {
        self.table = Self::new_table(0, self.arena().successor(), Some(self));
    }

    pub(crate) fn count_owned(&mut self, owned_bytes: fn(&T) -> usize) {
        self.view_mut().count_owned(owned_bytes);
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
        let store = self.table().store().erased();
        // SAFETY: the mode is this index's, and the borrow is mutable.
        unsafe {
            (self.table.index()).with_indices(&self.mode, |block| store.skip_to(index, block))
        }
    }

    /// Runs `read`, which runs no user code, while no insert is under way.
    #[cfg(any(feature = "serde", crossbeam_loom))]
    pub(crate) fn while_paused<R>(&self, read: impl FnOnce() -> R) -> R {
        self.mode.while_paused(|| self.indexes(), read)
    }
}

// SAFETY: it has one table and one mode.
unsafe impl<T: ?Sized> Owner for Single<T> {
    const MAY_HAVE_BASE: bool = false;

    #[inline(always)]
    fn mode(&self) -> &Mode {
        &self.mode
    }

    fn arena(&self) -> &Arena {
        self.table.index().heap().arena()
    }

    fn indexes(&self) -> impl Iterator<Item = &Index> {
        iter::once(self.table.index())
    }
}
