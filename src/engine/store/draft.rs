//! A value on its way into a store, and undone if it never arrives: stages S1 to S3.

use core::mem::{self, MaybeUninit};
use core::ptr::NonNull;

use super::marks::{COMMITTED, TENTATIVE, UNUSED};
use super::{IndexBlock, Locator, Record, Shape, Source, SpaceCell, Store};
use crate::CapacityError;
use crate::engine::hash::Run;
use crate::engine::memory::Heap;
use crate::engine::sync::point;

/// Owns an unpublished value. It has no index yet, so user code that interns meanwhile leaves the
/// indices in order.
pub(in crate::engine) struct Draft<'call, T: ?Sized + Shape> {
    /// A sized value, whose place depends on its index.
    sized: MaybeUninit<T::IfSized>,
    /// Where any other value is.
    lease: Lease<'call, T>,
    /// What the value owns elsewhere, which is counted when it is published.
    pub(in crate::engine) owned_bytes: usize,
}

impl<'call, T: ?Sized + Shape> Draft<'call, T> {
    /// Writes the value where no other thread looks. Cloning its items may run user code.
    ///
    /// # Safety
    /// `space` is only ever used with `store`, and by no other thread while the draft exists.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::engine) unsafe fn write(
        source: impl Source<T>,
        owned_bytes: usize,
        store: &Store<T>,
        space: &'call SpaceCell,
        heap: &Heap,
    ) -> Result<Self, CapacityError> {
        let mut sized = MaybeUninit::<T::IfSized>::uninit();
        let (mut record, mut locator) = (Record::at(NonNull::dangling()), Locator(0));
        let mut address = sized.as_mut_ptr().cast();
        // SAFETY: the caller's promise. Either place is this thread's alone, and has room for the
        // value and its padding.
        unsafe {
            if !T::IS_SIZED {
                let len = source.item_count();
                (record, locator) = store.take_record(len, space, heap)?;
                record.write_len(len);
                address = record.value_address();
            }
            let lease = Lease {
                space,
                record,
                locator,
            };
            if Run::is_type::<T>() {
                let run = source.borrowed().and_then(Run::of);
                run.expect("a source of a run has it in one piece")
                    .write_padded(address);
            } else {
                source.write(address);
            }
            Ok(Self {
                sized,
                lease,
                owned_bytes,
            })
        }
    }

    pub(in crate::engine) fn value(&self) -> &T {
        // SAFETY: the value is written, and is the draft's.
        unsafe { &*self.locate(self.sized.as_ptr().cast_mut()) }
    }

    #[inline(always)]
    fn locate(&self, sized: *mut T::IfSized) -> *mut T {
        if T::IS_SIZED {
            // SAFETY: the value is written.
            return unsafe { T::from_parts(sized.cast(), 0) };
        }
        // SAFETY: a lease's length is written.
        unsafe { self.lease.record.value() }
    }

    /// Places the value at the next index of `block`, and offers its locator to `publish`, which runs
    /// no user code. If that accepts, the value is the store's. Otherwise the draft stays as it was.
    ///
    /// # Safety
    /// `store` is the one that `write` was given, and has just made `block` ready. The caller forgets
    /// a draft that was accepted.
    #[inline(always)]
    pub(in crate::engine) unsafe fn offer(
        &self,
        store: &Store<T>,
        block: &mut IndexBlock,
        publish: impl FnOnce(Locator) -> bool,
    ) -> Option<(Record<T>, Locator)> {
        let (index, marks) = (block.indices.start, block.marks);
        let (mut record, mut locator) = (self.lease.record, self.lease.locator);
        // SAFETY: the block's pages have the index, which no other thread has been told of.
        unsafe {
            if T::IS_SIZED {
                record = Record::at(block.records.unit(index, Record::<T>::UNIT));
                locator = Locator(index);
                let place = record.value_address().cast::<T::IfSized>();
                place.copy_from_nonoverlapping(self.sized.as_ptr(), 1);
            } else {
                record.write_index(store.raw.first_index + index);
            }
            point!("mark-tentative", marks.write::<T>(index, TENTATIVE));
            if !publish(locator) {
                point!("mark-wipe", marks.write::<T>(index, UNUSED));
                return None;
            }
            marks.write::<T>(index, if T::IS_SIZED { COMMITTED } else { locator.0 });
        }
        block.indices.start = index + 1;
        Some((record, locator))
    }
}

impl<T: ?Sized + Shape> Drop for Draft<'_, T> {
    fn drop(&mut self) {
        if !mem::needs_drop::<T>() {
            return;
        }
        let sized = self.sized.as_mut_ptr();
        // SAFETY: the value is written, and no other thread has been told of it.
        point!("draft-drop", unsafe { self.locate(sized).drop_in_place() });
    }
}

/// The record of an unsized value, whose length is written. It goes back to its thread on drop.
struct Lease<'call, T: ?Sized + Shape> {
    space: &'call SpaceCell,
    record: Record<T>,
    locator: Locator,
}

impl<T: ?Sized + Shape> Drop for Lease<'_, T> {
    fn drop(&mut self) {
        if !T::IS_SIZED {
            // SAFETY: see the type, and `Draft::write`.
            unsafe { self.space.give_back(self.record, self.locator) }
        }
    }
}
