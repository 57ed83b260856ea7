//! A value on its way into a table: written, not yet published, and undone if it never is.

use std::ops::Range;
use std::ptr::NonNull;

use super::heap::Heap;
use super::pages::Unit;
use super::record::Record;
use super::shape::{Shape, Source};
use super::store::{MARKS_PER_WORD, Store};
use super::sync::{AtomicU32, Relaxed, Release};
use super::worker::OwnWorker;
use crate::CapacityError;

/// Dropping a draft that was not committed drops its value, and then ends its lease.
///
/// It is filled in place: returning it from a constructor costs a copy that stalls the processor.
pub(super) struct Draft<'call, T: ?Sized + Shape> {
    /// Set while the draft owns a written value.
    record: Option<Record<T>>,
    lease: Lease<'call>,
}

/// An index and record space that go back to their thread on drop.
struct Lease<'call> {
    worker: OwnWorker<'call>,
    index: Option<u32>,
    space: Range<u64>,
}

/// Where a draft's value went.
#[derive(Clone, Copy)]
pub(super) struct Placement<'call> {
    pub(super) locator: u32,
    index: u32,
    mark: &'call AtomicU32,
}

impl<'call, T: ?Sized + Shape> Draft<'call, T> {
    #[inline(always)]
    pub(super) fn new(worker: OwnWorker<'call>) -> Self {
        Self {
            record: None,
            lease: Lease {
                worker,
                index: None,
                space: 0..0,
            },
        }
    }

    /// Writes the value where no other thread looks yet. Cloning its items may run user code.
    ///
    /// # Safety
    /// `store` holds `T`, and `heap` and the draft's worker are its table's. Call this once.
    #[inline(always)]
    pub(super) unsafe fn write(
        &mut self,
        source: impl Source<T>,
        store: &'call Store,
        heap: &Heap,
    ) -> Result<Placement<'call>, CapacityError> {
        let unit = Record::<T>::UNIT;
        let (locator, record) = if T::IS_SIZED {
            let index = self.lease.take_index(store)?;
            (
                index,
                Record::<T>::at(store.records.ensure(unit, index, heap)?),
            )
        } else {
            let len = source.item_count();
            let (lead, units) = Record::<T>::extent(len).ok_or(CapacityError::Storage)?;
            let locator = self.lease.take_space(store, unit, units, heap)? + lead;
            // SAFETY: this thread has just taken the record's extent, in a page that exists.
            unsafe {
                let record = Record::<T>::at(store.records.get(unit, locator));
                record.write_len(len);
                (locator, record)
            }
        };
        // SAFETY: the record is this thread's alone, and has room for the value.
        unsafe { source.write(record.value_address()) };
        self.record = Some(record);

        // Only now, so that items whose `Clone` interns leave the indices in order.
        let index = if T::IS_SIZED {
            locator
        } else {
            let index = self.lease.take_index(store)?;
            // SAFETY: the record is still unshared.
            unsafe { record.write_index(index) };
            index
        };
        let position = Store::mark_position::<T>(index);
        let mark: NonNull<AtomicU32> = store.marks.ensure(Unit::ATOMIC, position, heap)?.cast();
        Ok(Placement {
            locator,
            index,
            // SAFETY: the pages of `marks` hold atomics, and live as long as the store.
            mark: unsafe { mark.as_ref() },
        })
    }

    /// The value, unless it is unwritten or committed.
    pub(super) fn value(&self) -> Option<&T> {
        // SAFETY: see the field.
        self.record.map(|record| unsafe { &*record.value() })
    }

    /// Hands the value to the table and marks it as an entry, once its word is published.
    #[inline(always)]
    pub(super) fn commit(&mut self, placement: Placement<'_>) {
        (self.record, self.lease.index, self.lease.space) = (None, None, 0..0);
        let mark = if T::IS_SIZED {
            // Relaxed: only the holder of this seat writes the word.
            placement.mark.load(Relaxed) | 1 << (placement.index % MARKS_PER_WORD)
        } else {
            placement.locator
        };
        // Release: pairs with `Store::marked`.
        placement.mark.store(mark, Release);
    }
}

impl<T: ?Sized + Shape> Drop for Draft<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(record) = self.record {
            // SAFETY: the value is written, and no other thread has been told of it.
            unsafe { record.value().drop_in_place() }
        }
    }
}

impl Lease<'_> {
    #[inline(always)]
    fn take_index(&mut self, store: &Store) -> Result<u32, CapacityError> {
        let index = self
            .worker
            .with_reserves(|reserves| store.take_index(reserves))?;
        Ok(*self.index.insert(index))
    }

    #[inline(always)]
    fn take_space(
        &mut self,
        store: &Store,
        unit: &Unit,
        units: u32,
        heap: &Heap,
    ) -> Result<u32, CapacityError> {
        let start = self
            .worker
            .with_reserves(|reserves| store.take_space(unit, units, reserves, heap))?;
        self.space = start.into()..u64::from(start) + u64::from(units);
        Ok(start)
    }
}

impl Drop for Lease<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(index) = self.index {
            self.worker
                .with_reserves(|reserves| reserves.return_index(index));
        }
        if !self.space.is_empty() {
            self.worker
                .with_reserves(|reserves| reserves.return_space(self.space.clone()));
        }
    }
}
