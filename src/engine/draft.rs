//! A value on its way into a table: written, not yet published, and undone if it never is.

use std::mem;
use std::ops::Range;

use super::heap::Heap;
use super::record::Record;
use super::shape::{Shape, Source};
use super::store::{MARKS_PER_WORD, Store};
use super::sync::{AtomicU32, Relaxed, Release};
use super::worker::OwnWorker;
use crate::CapacityError;

/// Where a value was written. It has no destructor, which keeps it in registers; before any user
/// code runs, it must be committed or become a [`Draft`].
pub(super) struct Placement<T: ?Sized> {
    pub(super) record: Record<T>,
    pub(super) locator: u32,
    index: u32,
}

impl<T: ?Sized> Clone for Placement<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Placement<T> {}

impl<T: ?Sized + Shape> Placement<T> {
    /// Writes the value where no other thread looks yet. Cloning its items may run user code.
    ///
    /// # Safety
    /// `store` holds `T`, and `heap` and `worker` are its table's.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn write(
        source: impl Source<T>,
        worker: OwnWorker<'_>,
        store: &Store,
        heap: &Heap,
    ) -> Result<Self, CapacityError> {
        let take_index = || worker.with_reserves(|reserves| store.take_index::<T>(reserves, heap));
        let len = source.item_count();
        let locator = if T::IS_SIZED {
            take_index()?
        } else {
            let (lead, units) = Record::<T>::extent(len).ok_or(CapacityError::Storage)?;
            let unit = Record::<T>::UNIT;
            lead + worker.with_reserves(|reserves| store.take_space(unit, units, reserves, heap))?
        };
        // SAFETY: this thread has just taken the record, in a page that exists. So it is this
        // thread's alone, and has room for the value.
        unsafe {
            let record = Record::<T>::at(store.records.get(Record::<T>::UNIT, locator));
            let mut index = locator;
            if T::IS_SIZED {
                source.write(record.value_address());
            } else {
                let lease = || Lease::new::<T>(worker, None, locator, len);
                record.write_len(len);
                let undo = lease();
                source.write(record.value_address());
                mem::forget(undo);
                // Only now, so that items whose `Clone` interns leave the indices in order.
                index = match take_index() {
                    Ok(index) => index,
                    Err(error) => {
                        let _undo = lease();
                        record.value().drop_in_place();
                        return Err(error);
                    }
                };
                record.write_index(store.first_index + index);
            }
            Ok(Self {
                record,
                locator,
                index,
            })
        }
    }

    /// Marks the value as an entry, once its word is published.
    ///
    /// # Safety
    /// It was written to `store`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn commit(self, store: &Store) {
        // SAFETY: `write` took the index from this store.
        let word: &AtomicU32 = unsafe { store.mark::<T>(self.index) };
        let mark = if T::IS_SIZED {
            // Relaxed: only the holder of this seat writes the word.
            word.load(Relaxed) | 1 << (self.index % MARKS_PER_WORD)
        } else {
            self.locator
        };
        // Release: pairs with `Store::marked`.
        word.store(mark, Release);
    }
}

/// Owns an unpublished value. Dropping it drops the value, and then ends its lease.
pub(super) struct Draft<'call, T: ?Sized + Shape> {
    record: Record<T>,
    _lease: Lease<'call>,
}

impl<'call, T: ?Sized + Shape> Draft<'call, T> {
    /// # Safety
    /// `worker` wrote `placement`, which is unpublished. Whoever publishes it forgets the draft.
    pub(super) unsafe fn new(placement: Placement<T>, worker: OwnWorker<'call>) -> Self {
        let Placement {
            record,
            locator,
            index,
        } = placement;
        // SAFETY: the record is written.
        let len = unsafe { record.item_count() };
        Self {
            record,
            _lease: Lease::new::<T>(worker, Some(index), locator, len),
        }
    }

    pub(super) fn value(&self) -> &T {
        // SAFETY: the value is written, and is the draft's.
        unsafe { &*self.record.value() }
    }
}

impl<T: ?Sized + Shape> Drop for Draft<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the value is written, and no other thread has been told of it.
        unsafe { self.record.value().drop_in_place() }
    }
}

/// An index and record space that go back to their thread on drop.
struct Lease<'call> {
    worker: OwnWorker<'call>,
    index: Option<u32>,
    space: Option<Range<u64>>,
}

impl<'call> Lease<'call> {
    /// The lease of the record at `locator`, which has `len` items.
    #[inline(always)]
    fn new<T: ?Sized + Shape>(
        worker: OwnWorker<'call>,
        index: Option<u32>,
        locator: u32,
        len: usize,
    ) -> Self {
        let extent = Record::<T>::extent(len).filter(|_| !T::IS_SIZED);
        let space = extent.map(|(lead, units)| {
            let start = u64::from(locator - lead);
            start..start + u64::from(units)
        });
        Self {
            worker,
            index,
            space,
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.worker.with_reserves(|reserves| {
            if let Some(index) = self.index {
                reserves.return_index(index);
            }
            if let Some(space) = self.space.take() {
                reserves.return_space(space);
            }
        });
    }
}
