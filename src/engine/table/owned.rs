//! Asking a table's values how much memory they own.

use core::mem;

use super::{Owner, RawTable, Table, View};
use crate::CapacityError;
use crate::engine::index::OwnWorker;
use crate::engine::store::{Shape, Source};

/// A `fn(&T) -> usize` that gives the bytes which a value owns, with `T` erased.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Measure(fn());

impl Measure {
    pub(in crate::engine) fn new<T: ?Sized>(owned_bytes: fn(&T) -> usize) -> Self {
        // SAFETY: all function pointers are laid out alike, and this one is called only as what it was.
        Self(unsafe { mem::transmute::<fn(&T) -> usize, fn()>(owned_bytes) })
    }
}

impl RawTable {
    pub(in crate::engine) fn measure(&self) -> Option<Measure> {
        self.measure.get()
    }
}

impl<T: ?Sized> Table<T> {
    /// What `value` owns. One without a destructor owns nothing, so its inserts have no code for this.
    #[inline(always)]
    pub(crate) fn owned_by(&self, value: &T) -> usize {
        let Some(Measure(erased)) = self.raw.measure().filter(|_| mem::needs_drop::<T>()) else {
            return 0;
        };
        // SAFETY: a table's measure was made for its type; see `RawTable::new` and `count_owned`.
        let owned_bytes = unsafe { mem::transmute::<fn(), fn(&T) -> usize>(erased) };
        owned_bytes(value)
    }
}

impl<T: ?Sized + Shape, O: Owner, const EXCLUSIVE: bool> View<'_, T, O, EXCLUSIVE> {
    /// What a new value owns, if the memory limit has room for that. The view's table is the owner's own.
    #[inline(always)]
    pub(super) fn admit_owned(
        self,
        value: &T,
        worker: OwnWorker<'_>,
    ) -> Result<usize, CapacityError> {
        let bytes = self.table.owned_by(value);
        (worker.allowance()).admit(bytes, self.table.index().heap())?;
        Ok(bytes)
    }

    /// As `admit_owned`, if `T` is sized. Any other value is admitted once it is written.
    #[inline(always)]
    pub(super) fn admit_sized(
        self,
        source: &impl Source<T>,
        worker: OwnWorker<'_>,
    ) -> Result<usize, CapacityError> {
        match source.borrowed() {
            Some(value) if T::IS_SIZED && mem::needs_drop::<T>() => self.admit_owned(value, worker),
            _ => Ok(0),
        }
    }

    /// Counts that a stored value went from owning `old` bytes to `new`, even if that passes the limit.
    pub(crate) fn recount_owned(self, old: usize, new: usize) -> Result<(), CapacityError> {
        if new == old {
            return Ok(());
        }
        // SAFETY: the table is this view's.
        let heap = (unsafe { self.owner.own_table_over(self.table) }.index()).heap();
        heap.account_owned(old, new);
        if new < old {
            return Ok(());
        }
        heap.arena().admit_outside(0)
    }
}

impl<T: ?Sized + Shape, O: Owner> View<'_, T, O, true> {
    /// Counts what the owner's own values own, both the present ones and those to come.
    pub(in crate::engine) fn count_owned(self, owned_bytes: fn(&T) -> usize) {
        // SAFETY: the table is this view's.
        let table = unsafe { self.owner.own_table_over(self.table) };
        let values = table.values().filter(|_| mem::needs_drop::<T>());
        let total = values.map(owned_bytes).fold(0, usize::saturating_add);
        table.index().heap().set_owned(total);
        table.raw.measure.set(Some(Measure::new(owned_bytes)));
    }
}
