//! A value on its way into a table: built, not yet published, and undone if it never is.

use std::mem::{self, MaybeUninit};
use std::ptr::NonNull;

use super::heap::Heap;
use super::record::Record;
use super::shape::{Shape, Source};
use super::store::{MARKS_PER_WORD, Store};
use super::sync::{AtomicU32, Relaxed, Release};
use super::worker::OwnWorker;
use crate::CapacityError;

/// Owns an unpublished value. It has no index yet, so user code that interns meanwhile leaves the
/// indices in order.
pub(super) struct Draft<'call, T: ?Sized + Shape> {
    /// A sized value, whose place depends on its index.
    sized: MaybeUninit<T::IfSized>,
    /// Where any other value is.
    lease: Lease<'call, T>,
}

impl<'call, T: ?Sized + Shape> Draft<'call, T> {
    /// Writes the value where no other thread looks. Cloning its items may run user code.
    ///
    /// # Safety
    /// `store` holds `T`, and `heap` and `worker` are its table's.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn write(
        source: impl Source<T>,
        worker: OwnWorker<'call>,
        store: &Store,
        heap: &Heap,
    ) -> Result<Self, CapacityError> {
        let mut sized = MaybeUninit::<T::IfSized>::uninit();
        let (mut record, mut locator) = (Record::at(NonNull::dangling()), 0);
        let mut address = sized.as_mut_ptr().cast();
        if !T::IS_SIZED {
            let (unit, len) = (Record::<T>::UNIT, source.item_count());
            let (lead, units) = Record::<T>::extent(len).ok_or(CapacityError::Storage)?;
            locator =
                lead + worker.with_space(|block| store.take_space(unit, units, block, heap))?;
            // SAFETY: this thread has just taken the record, in a page that exists.
            unsafe {
                record = store.record(locator);
                record.write_len(len);
            }
            address = record.value_address();
        }
        let lease = Lease {
            worker,
            record,
            locator,
        };
        // SAFETY: either place is this thread's alone, and has room for the value.
        unsafe { source.write(address) };
        Ok(Self { sized, lease })
    }

    pub(super) fn value(&self) -> &T {
        // SAFETY: the value is written, and is the draft's.
        unsafe { &*self.locate(self.sized.as_ptr().cast_mut()) }
    }

    #[inline(always)]
    fn locate(&self, sized: *mut T::IfSized) -> *mut T {
        if T::IS_SIZED {
            return T::from_parts(sized.cast(), 0);
        }
        // SAFETY: a lease's length is written.
        unsafe { self.lease.record.value() }
    }

    /// Completes the record for `index`. The value stays the draft's until that is forgotten.
    ///
    /// # Safety
    /// `store` is the one that `write` was given, and has just returned `index` from `next_index`.
    #[inline(always)]
    pub(super) unsafe fn place(&self, store: &Store, index: u32) -> Placement<T> {
        let (mut record, mut locator) = (self.lease.record, self.lease.locator);
        // SAFETY: the record exists, and no other thread has been told of it.
        unsafe {
            if T::IS_SIZED {
                (record, locator) = (store.record(index), index);
                let place = record.value_address().cast::<T::IfSized>();
                place.copy_from_nonoverlapping(self.sized.as_ptr(), 1);
            } else {
                record.write_index(store.first_index + index);
            }
        }
        Placement {
            record,
            locator,
            index,
        }
    }

    /// Leaves the value to the table, which has published it.
    #[inline(always)]
    pub(super) fn hand_over(self) {
        mem::forget(self);
    }
}

impl<T: ?Sized + Shape> Drop for Draft<'_, T> {
    fn drop(&mut self) {
        let sized = self.sized.as_mut_ptr();
        // SAFETY: the value is written, and no other thread has been told of it.
        unsafe { self.locate(sized).drop_in_place() }
    }
}

/// The record space of an unsized value, whose length is written. It goes back to its thread on drop.
struct Lease<'call, T: ?Sized + Shape> {
    worker: OwnWorker<'call>,
    record: Record<T>,
    locator: u32,
}

impl<T: ?Sized + Shape> Drop for Lease<'_, T> {
    fn drop(&mut self) {
        // SAFETY: see the type.
        let len = unsafe { self.record.item_count() };
        if !T::IS_SIZED
            && let Some((lead, units)) = Record::<T>::extent(len)
        {
            let start = u64::from(self.locator - lead);
            (self.worker).with_space(|block| block.return_space(start..start + u64::from(units)));
        }
    }
}

/// A complete record.
pub(super) struct Placement<T: ?Sized> {
    pub(super) record: Record<T>,
    pub(super) locator: u32,
    index: u32,
}

impl<T: ?Sized + Shape> Placement<T> {
    /// Marks the value as an entry, once its word is published.
    ///
    /// # Safety
    /// It was placed in `store`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn commit(&self, store: &Store) {
        // SAFETY: the index came from this store.
        let word: &AtomicU32 = unsafe { store.mark::<T>(self.index) };
        let mark = if T::IS_SIZED {
            // Relaxed: only the holder of the index's block writes the word.
            word.load(Relaxed) | 1 << (self.index % MARKS_PER_WORD)
        } else {
            self.locator
        };
        // Release: pairs with `Store::marked`.
        word.store(mark, Release);
    }
}
