//! A linear space of 2^32 equal units whose memory appears page by page and never moves.
//!
//! After eight equal pages, each doubling of the space is cut into four, so at most a fifth of
//! what is allocated is spare, and finding a unit takes a bit scan, a shift and one load.

use std::alloc::Layout;
use std::ops::Range;
use std::ptr::{self, NonNull};

use super::heap::Heap;
use super::sync::{AcqRel, Acquire, AtomicPtr, AtomicU32, MODELLED, Relaxed};
use crate::CapacityError;

const PAGE_COUNT: usize = if MODELLED { 24 } else { 120 };
const FIRST_PAGE_BYTES: usize = if MODELLED { 8 } else { 256 };

/// What a [`Pages`] holds. Every call on one `Pages` passes the same `Unit`.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    size: usize,
    align: usize,
    /// The first pages hold `1 << first_shift` units: two or more, so pages start at even bytes.
    first_shift: u32,
    /// Whether units are `AtomicU32`s that start at zero.
    zeroed_atomics: bool,
}

impl Unit {
    pub(super) const ATOMIC: Self = Self {
        zeroed_atomics: true,
        ..Self::uninit(size_of::<AtomicU32>(), align_of::<AtomicU32>())
    };

    /// Uninitialised units. Empty ones get an address each, since handles compare by address.
    pub(super) const fn uninit(size: usize, align: usize) -> Self {
        let size = if size == 0 { align } else { size };
        Self {
            size,
            align: if align < 2 { 2 } else { align },
            first_shift: ((FIRST_PAGE_BYTES / size) | 2).ilog2(),
            zeroed_atomics: false,
        }
    }

    pub(super) const fn size(self) -> usize {
        self.size
    }

    /// The log of the number of units in the page of `position`.
    #[inline(always)]
    fn page_shift(self, position: u32) -> u32 {
        (position | (4 << self.first_shift)).ilog2() - 2
    }

    #[inline(always)]
    fn page_number(self, position: u32) -> usize {
        let shift = self.page_shift(position);
        (shift - self.first_shift) as usize * 4 + (position >> shift) as usize
    }

    /// The positions that share a page with `position`.
    pub(super) fn page_of(self, position: u32) -> Range<u64> {
        let shift = self.page_shift(position);
        let start = u64::from(position >> shift << shift);
        start..start + (1 << shift)
    }

    #[inline(always)]
    fn address(self, origin: *mut u8, position: u32) -> *mut u8 {
        origin
            .wrapping_add((position as usize).wrapping_mul(self.size))
            .wrapping_sub(1)
    }
}

pub(super) struct Pages {
    /// For each page, one more than the address that position 0 would have if the page reached
    /// back that far. That is odd, so null can only mean "not allocated".
    origins: [AtomicPtr<u8>; PAGE_COUNT],
}

impl Pages {
    pub(super) fn new() -> Self {
        Self {
            origins: std::array::from_fn(|_| AtomicPtr::default()),
        }
    }

    /// The unit at `position`.
    ///
    /// # Safety
    /// A successful `ensure` of this position happened before this call.
    #[inline(always)]
    pub(super) unsafe fn get(&self, unit: Unit, position: u32) -> NonNull<u8> {
        // SAFETY: `ensure` checked the page number and saw the page. `Relaxed` is enough, as the
        // caller is already ordered after it.
        unsafe {
            let origin = self.origins.get_unchecked(unit.page_number(position));
            NonNull::new_unchecked(unit.address(origin.load(Relaxed), position))
        }
    }

    /// The unit at `position`, if its page exists.
    #[inline(always)]
    pub(super) fn find(&self, unit: Unit, position: u32) -> Option<NonNull<u8>> {
        // Acquire: pairs with the CAS in `allocate`.
        let origin = self.origins[unit.page_number(position)].load(Acquire);
        // SAFETY: the page exists and contains `position`, so the address lies in an allocation.
        (!origin.is_null())
            .then(|| unsafe { NonNull::new_unchecked(unit.address(origin, position)) })
    }

    /// The unit at `position`, after allocating its page if need be.
    #[inline(always)]
    pub(super) fn ensure(
        &self,
        unit: Unit,
        position: u32,
        heap: &Heap,
    ) -> Result<NonNull<u8>, CapacityError> {
        if let Some(address) = self.find(unit, position) {
            return Ok(address);
        }
        self.allocate(unit, position, heap)
    }

    #[cold]
    fn allocate(
        &self,
        unit: Unit,
        position: u32,
        heap: &Heap,
    ) -> Result<NonNull<u8>, CapacityError> {
        let units = 1_usize << unit.page_shift(position);
        let layout = units
            .checked_mul(unit.size)
            .and_then(|size| Layout::from_size_align(size, unit.align).ok())
            .ok_or(CapacityError::Storage)?;
        heap.admit(layout.size())?;
        let page = heap.allocate(layout, unit.zeroed_atomics);
        if MODELLED && unit.zeroed_atomics {
            for offset in 0..units {
                // SAFETY: the page holds `units` atomics. Zero bytes are not a loom atomic.
                unsafe { page.start.cast().add(offset).write(AtomicU32::new(0)) };
            }
        }
        let skipped_bytes = (unit.page_of(position).start as usize).wrapping_mul(unit.size);
        let origin = page
            .start
            .as_ptr()
            .wrapping_sub(skipped_bytes)
            .wrapping_add(1);
        // Release publishes the page to `find`; a loser acquires the winner's.
        let installed = self.origins[unit.page_number(position)].compare_exchange(
            ptr::null_mut(),
            origin,
            AcqRel,
            Acquire,
        );
        if installed.is_ok() {
            page.keep();
        }
        // SAFETY: this thread installed the page or acquired another's.
        Ok(unsafe { self.get(unit, position) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_tile_the_whole_space() {
        for size in [0, 1, 3, 4, 16, 100, 4096] {
            let unit = Unit::uninit(size, 1);
            let (mut start, mut number) = (0, 0);
            while let Ok(position) = u32::try_from(start) {
                let page = unit.page_of(position);
                assert_eq!(page.start, start);
                assert_eq!(unit.page_number(position), number);
                assert_eq!(unit.page_number((page.end - 1) as u32), number);
                (start, number) = (page.end, number + 1);
            }
            assert!(number <= PAGE_COUNT);
        }
    }
}
