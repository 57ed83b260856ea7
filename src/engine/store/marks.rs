//! Which indices are entries: a byte each for sized values, and for others their locator.

use core::alloc::Layout;
use core::ptr::NonNull;

use super::{Locator, Shape};
use crate::CapacityError;
use crate::engine::memory::{Cells, Heap};
use crate::engine::sync::{Acquire, AtomicU8, AtomicU32, MODELLED, Release, point};

/// The marks in one allocation.
pub(super) const MARKS_PER_PAGE: u32 = if MODELLED { 2 } else { 256 };

pub(super) const UNUSED: u32 = 0;
pub(super) const TENTATIVE: u32 = 1;
/// The mark of a sized entry. That of any other entry is its locator, which is larger.
pub(super) const COMMITTED: u32 = 2;

/// What is known of an index.
pub(in crate::engine) enum Mark {
    Unused,
    /// An insert has placed a value there, and may have published it.
    Tentative,
    Entry(Locator),
}

#[derive(Default)]
pub(super) struct Marks {
    pages: Cells<u32>,
}

/// A page of marks, which lives as long as its store.
#[derive(Clone, Copy)]
pub(super) struct MarkPage(NonNull<u32>);

impl MarkPage {
    pub(super) const UNSET: Self = Self(NonNull::dangling());

    /// # Safety
    /// It is the page of `index`, in a live store of `T`. The same holds for `write`.
    #[inline(always)]
    unsafe fn read<T: ?Sized + Shape>(self, index: u32) -> u32 {
        let position = (index % MARKS_PER_PAGE) as usize;
        // Acquire: pairs with `write`, and brings along the record and its published word.
        let order = point!("mark-acquire", Acquire);
        // SAFETY: `ensure` wrote that many atomics of this type.
        unsafe {
            if T::IS_SIZED {
                self.0
                    .cast::<AtomicU8>()
                    .add(position)
                    .as_ref()
                    .load(order)
                    .into()
            } else {
                self.0
                    .cast::<AtomicU32>()
                    .add(position)
                    .as_ref()
                    .load(order)
            }
        }
    }

    #[inline(always)]
    pub(super) unsafe fn write<T: ?Sized + Shape>(self, index: u32, mark: u32) {
        let position = (index % MARKS_PER_PAGE) as usize;
        // Release: pairs with `read`.
        let order = point!("mark-release", Release);
        // SAFETY: see `read`.
        unsafe {
            if T::IS_SIZED {
                self.0
                    .cast::<AtomicU8>()
                    .add(position)
                    .as_ref()
                    .store(mark as u8, order);
            } else {
                self.0
                    .cast::<AtomicU32>()
                    .add(position)
                    .as_ref()
                    .store(mark, order);
            }
        }
    }
}

impl Marks {
    #[inline(always)]
    pub(super) fn read<T: ?Sized + Shape>(&self, index: u32) -> Mark {
        let Some(page) = self.pages.get((index / MARKS_PER_PAGE) as usize) else {
            return Mark::Unused;
        };
        // SAFETY: it is the page of `index`, and `Store<T>` passes its own type.
        match unsafe { MarkPage(page).read::<T>(index) } {
            mark @ COMMITTED.. => Mark::Entry(Locator(if T::IS_SIZED { index } else { mark })),
            TENTATIVE => Mark::Tentative,
            UNUSED => Mark::Unused,
        }
    }

    /// The page of `index`, which is made if need be.
    pub(super) fn ensure<T: ?Sized + Shape>(
        &self,
        index: u32,
        heap: &Heap,
    ) -> Result<MarkPage, CapacityError> {
        fn unused<A: Default>(heap: &Heap) -> Result<NonNull<u32>, CapacityError> {
            heap.admit(Layout::new::<[A; MARKS_PER_PAGE as usize]>().size())?;
            let aligned: [u32; 0] = [];
            let page = heap.store_with_items(aligned, MARKS_PER_PAGE as usize, |_| A::default());
            Ok(page.cast())
        }
        let number = (index / MARKS_PER_PAGE) as usize;
        if let Some(page) = self.pages.get(number) {
            return Ok(MarkPage(page));
        }
        let page = if T::IS_SIZED {
            unused::<AtomicU8>(heap)
        } else {
            unused::<AtomicU32>(heap)
        }?;
        Ok(MarkPage(self.pages.set(number, page, heap)))
    }
}
