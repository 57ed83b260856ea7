//! A value on its way into a table: written, not yet published, and undone if it never is.

use std::ops::Range;

use super::heap::Heap;
use super::pages::Unit;
use super::record::Record;
use super::shape::{Shape, Source};
use super::store::{MARKS_PER_WORD, Store};
use super::sync::{AtomicU32, Relaxed, Release};
use super::worker::OwnWorker;
use crate::CapacityError;

impl Store {
    /// Writes a value where no other thread looks yet. Cloning its items may run user code.
    ///
    /// # Safety
    /// `T` is this store's type, and `worker` and `heap` are its table's.
    #[inline(always)]
    pub(super) unsafe fn draft<'call, T: ?Sized + Shape>(
        &'call self,
        source: impl Source<T>,
        worker: OwnWorker<'call>,
        heap: &Heap,
    ) -> Result<Draft<'call, T>, CapacityError> {
        let unit = Record::<T>::UNIT;
        let mut lease = Lease {
            worker,
            index: None,
            space: 0..0,
        };
        let take_index = |lease: &mut Lease<'_>| {
            let index = worker.with_reserves(|reserves| self.take_index(reserves))?;
            Ok(*lease.index.insert(index))
        };
        let len = source.item_count();
        let (locator, record) = if T::IS_SIZED {
            let index = take_index(&mut lease)?;
            (
                index,
                Record::<T>::at(self.records.ensure(unit, index, heap)?),
            )
        } else {
            let (lead, units) = Record::<T>::extent(len).ok_or(CapacityError::Storage)?;
            let start =
                worker.with_reserves(|reserves| self.take_space(unit, units, reserves, heap))?;
            lease.space = start.into()..u64::from(start) + u64::from(units);
            // SAFETY: this thread has just taken the record's extent, in a page that exists.
            unsafe {
                let record = Record::<T>::at(self.records.get(unit, start + lead));
                record.write_len(len);
                (start + lead, record)
            }
        };
        // SAFETY: the record is this thread's alone, and has room for the value.
        unsafe { source.write(record.value_address()) };
        let mut value = Unpublished { record, lease };

        // Only now, so that items whose `Clone` interns leave the indices in order.
        let index = if T::IS_SIZED {
            locator
        } else {
            let index = take_index(&mut value.lease)?;
            // SAFETY: the record is still unshared.
            unsafe { record.write_index(index) };
            index
        };
        let mark = self
            .marks
            .ensure(Unit::ATOMIC, Self::mark_position::<T>(index), heap)?;
        Ok(Draft {
            value,
            index,
            locator,
            // SAFETY: see `marked`.
            mark: unsafe { mark.cast().as_ref() },
        })
    }
}

/// An index and record space that go back to their thread unless they are forgotten.
struct Lease<'call> {
    worker: OwnWorker<'call>,
    index: Option<u32>,
    space: Range<u64>,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.worker.with_reserves(|reserves| {
            if let Some(index) = self.index {
                reserves.return_index(index);
            }
            reserves.return_space(self.space.clone());
        });
    }
}

/// A written value, which is dropped before its lease ends.
struct Unpublished<'call, T: ?Sized + Shape> {
    record: Record<T>,
    lease: Lease<'call>,
}

impl<T: ?Sized + Shape> Drop for Unpublished<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the value is written, and no other thread has been told of it.
        unsafe { self.record.value().drop_in_place() }
    }
}

/// A value that is ready to be published. Dropping it instead leaves no trace.
pub(super) struct Draft<'call, T: ?Sized + Shape> {
    value: Unpublished<'call, T>,
    index: u32,
    pub(super) locator: u32,
    mark: &'call AtomicU32,
}

impl<T: ?Sized + Shape> Draft<'_, T> {
    pub(super) fn value(&self) -> &T {
        // SAFETY: the value is written, and stays in place while `self` exists.
        unsafe { &*self.value.record.value() }
    }

    /// Marks the value as an entry, once its word is published.
    #[inline(always)]
    pub(super) fn mark(&self) {
        // Relaxed: only the holder of this seat writes the word.
        let mark = if T::IS_SIZED {
            self.mark.load(Relaxed) | 1 << (self.index % MARKS_PER_WORD)
        } else {
            self.locator
        };
        self.mark.store(mark, Release);
    }
}
