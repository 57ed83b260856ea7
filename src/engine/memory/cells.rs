//! A lock-free array of pointers that grows, and in which each pointer is set once.
//!
//! To grow it, a thread *freezes* each unset cell, copies the set ones into a longer array and
//! publishes that with a CAS. A thread that finds its cell frozen does the same, and tries again.

use core::marker::PhantomData;
use core::ptr::{self, NonNull};

use super::{Heap, items_after};
use crate::engine::sync::{AcqRel, Acquire, AtomicPtr, MODELLED, Relaxed, Release, point};

const FIRST_LEN: usize = if MODELLED { 2 } else { 8 };
/// The address in a frozen cell. No pointer that is set may have it.
const FROZEN: usize = 2;

/// Every call that sets a cell passes the same heap, which outlives this.
pub(in crate::engine) struct Cells<T> {
    /// A length, followed by that many cells.
    array: AtomicPtr<usize>,
    cells: PhantomData<AtomicPtr<T>>,
}

#[repr(C)]
struct Empty(usize, [AtomicPtr<()>; 0]);

static EMPTY: Empty = Empty(0, []);

impl<T> Default for Cells<T> {
    fn default() -> Self {
        Self {
            array: AtomicPtr::new(ptr::from_ref(&EMPTY).cast_mut().cast()),
            cells: PhantomData,
        }
    }
}

#[inline(always)]
fn if_set<T>(pointer: *mut T) -> Option<NonNull<T>> {
    // SAFETY: it has a set bit.
    (pointer.addr() & !FROZEN != 0).then(|| unsafe { NonNull::new_unchecked(pointer) })
}

impl<T> Cells<T> {
    #[inline(always)]
    fn current(&self) -> (*mut usize, &[AtomicPtr<T>]) {
        // Acquire: pairs with the CAS in `grow`.
        let array = self.array.load(point!("cells-acquire", Acquire));
        // SAFETY: it is `EMPTY`, or `grow` stored it in the heap (see the type).
        unsafe {
            let first = items_after(NonNull::new_unchecked(array));
            (array, NonNull::slice_from_raw_parts(first, *array).as_ref())
        }
    }

    #[inline(always)]
    fn read(cell: &AtomicPtr<T>) -> Option<NonNull<T>> {
        // Acquire: pairs with the CAS in `set`.
        if_set(cell.load(point!("cell-acquire", Acquire)))
    }

    #[inline(always)]
    pub(in crate::engine) fn get(&self, position: usize) -> Option<NonNull<T>> {
        Self::read(self.current().1.get(position)?)
    }

    /// # Safety
    /// A `set` or a successful `get` of `position` happened before this call.
    #[inline(always)]
    pub(in crate::engine) unsafe fn get_unchecked(&self, position: usize) -> NonNull<T> {
        // SAFETY: that array, and every later one, has the pointer. `Relaxed` is enough, as the caller
        // is already ordered after it.
        unsafe { NonNull::new_unchecked(self.current().1.get_unchecked(position).load(Relaxed)) }
    }

    /// The pointers that are set, with their positions.
    pub(in crate::engine) fn iter(&self) -> impl Iterator<Item = (usize, NonNull<T>)> {
        let cells = self.current().1.iter().enumerate();
        cells.filter_map(|(position, cell)| Some((position, Self::read(cell)?)))
    }

    /// Sets the cell unless it is set, and returns the pointer that stays.
    pub(in crate::engine) fn set(
        &self,
        position: usize,
        pointer: NonNull<T>,
        heap: &Heap,
    ) -> NonNull<T> {
        debug_assert!(if_set(pointer.as_ptr()).is_some());
        loop {
            let (array, cells) = self.current();
            if let Some(cell) = cells.get(position) {
                // Release pairs with `read`, and a loser acquires the winner's pointer.
                let order = point!("cell-release", AcqRel);
                match cell
                    .compare_exchange(ptr::null_mut(), pointer.as_ptr(), order, Acquire)
                    .map_err(if_set)
                {
                    Ok(_) => return pointer,
                    Err(Some(winner)) => return winner,
                    Err(None) => {}
                }
            }
            self.grow(array, cells, position, heap);
        }
    }

    /// Returns once `old`, which has these cells, is replaced.
    #[cold]
    fn grow(&self, old: *mut usize, cells: &[AtomicPtr<T>], position: usize, heap: &Heap) {
        if self.current().0 != old {
            return;
        }
        let settle = |cell: &AtomicPtr<T>| {
            Self::read(cell).or_else(|| {
                let frozen = ptr::without_provenance_mut(FROZEN);
                // Acquire: pairs with the CAS in `set`, whose pointer is about to be copied.
                point!(
                    "cell-freeze",
                    cell.compare_exchange(ptr::null_mut(), frozen, Acquire, Acquire)
                        .err()
                        .and_then(if_set)
                )
            })
        };
        let len = (position + 1).max(2 * cells.len()).max(FIRST_LEN);
        let new = heap.store_with_items(len, len, |position| {
            let pointer = cells.get(position).and_then(settle);
            AtomicPtr::new(pointer.map_or(ptr::null_mut(), NonNull::as_ptr))
        });
        // Release: pairs with `current`.
        _ = (self.array).compare_exchange(
            old,
            new.as_ptr(),
            point!("cells-release", Release),
            Relaxed,
        );
    }
}
