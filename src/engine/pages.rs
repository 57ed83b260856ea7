//! A linear space of 2^32 equal units whose memory appears page by page and never moves.
//!
//! Pages grow with the space, so finding a unit takes a bit scan and one load.

use std::alloc::Layout;
use std::ops::Range;
use std::ptr::{self, NonNull};

use super::heap::Heap;
use super::sync::{AcqRel, Acquire, AtomicPtr, AtomicU32, MODELLED, Relaxed};
use crate::CapacityError;

const PAGE_COUNT: usize = if MODELLED { 24 } else { 117 };
const FIRST_PAGE_BYTES: usize = if MODELLED { 8 } else { 256 };

/// What a [`Pages`] holds. Every call on one `Pages` passes the same `Unit`.
pub(super) struct Unit {
    size: usize,
    align: usize,
    /// The first pages hold `1 << first_shift` units: two or more, so pages start at even bytes.
    first_shift: u32,
    /// Each doubling of the space is cut into `1 << cut_shift` pages. More pages leave less
    /// memory spare, and take five more instructions to find.
    cut_shift: u32,
    /// Whether units are `AtomicU32`s that start at zero.
    zeroed_atomics: bool,
}

impl Unit {
    pub(super) const ATOMIC: &Self = &Self {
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
            cut_shift: 0,
            zeroed_atomics: false,
        }
    }

    /// The same units in pages of which at most a fifth is spare, rather than half.
    pub(super) const fn in_small_pages(self) -> Self {
        Self {
            cut_shift: 2,
            ..self
        }
    }

    pub(super) const fn size(&self) -> usize {
        self.size
    }

    /// The space is numbered as if it began here, which skips the pages that would be tiny.
    const fn bias(&self) -> u64 {
        1 << (self.first_shift + self.cut_shift)
    }

    /// The biased position's exponent and leading bits, as in a floating-point number.
    #[inline(always)]
    fn page_number(&self, position: u32) -> usize {
        let biased = u64::from(position) + self.bias();
        // Shifting by the bit scan's own result matters: for any other count, the compiler writes
        // one byte of a register, which chains this call to the previous one's cache misses.
        let exponent = biased.ilog2();
        let number = match self.cut_shift {
            0 => u64::from(exponent) + 1,
            cuts => (u64::from(exponent) << cuts) + (biased << cuts >> exponent),
        };
        number as usize - ((self.bias().ilog2() as usize + 1) << self.cut_shift)
    }

    /// The positions that share a page with `position`.
    pub(super) fn page_of(&self, position: u32) -> Range<u64> {
        let biased = u64::from(position) + self.bias();
        let shift = biased.ilog2() - self.cut_shift;
        let start = (biased >> shift << shift) - self.bias();
        start..(start + (1 << shift)).min(1 << u32::BITS)
    }

    #[inline(always)]
    fn address(&self, origin: *mut u8, position: u32) -> *mut u8 {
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
    pub(super) unsafe fn get(&self, unit: &Unit, position: u32) -> NonNull<u8> {
        // SAFETY: `ensure` checked the page number and saw the page. `Relaxed` is enough, as the
        // caller is already ordered after it.
        unsafe {
            let origin = self.origins.get_unchecked(unit.page_number(position));
            NonNull::new_unchecked(unit.address(origin.load(Relaxed), position))
        }
    }

    /// The unit at `position`, if its page exists.
    #[inline(always)]
    pub(super) fn find(&self, unit: &Unit, position: u32) -> Option<NonNull<u8>> {
        // Acquire: pairs with the CAS in `allocate`.
        let origin = self.origins.get(unit.page_number(position))?.load(Acquire);
        // SAFETY: the page exists and contains `position`, so the address lies in an allocation.
        (!origin.is_null())
            .then(|| unsafe { NonNull::new_unchecked(unit.address(origin, position)) })
    }

    /// The unit at `position`, after allocating its page if need be.
    #[inline(always)]
    pub(super) fn ensure(
        &self,
        unit: &Unit,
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
        unit: &Unit,
        position: u32,
        heap: &Heap,
    ) -> Result<NonNull<u8>, CapacityError> {
        let positions = unit.page_of(position);
        let units = (positions.end - positions.start) as usize;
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
        let skipped_bytes = (positions.start as usize).wrapping_mul(unit.size);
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
        let both = |size| {
            [
                Unit::uninit(size, 1),
                Unit::uninit(size, 1).in_small_pages(),
            ]
        };
        for unit in [0, 1, 3, 4, 16, 100, 4096].into_iter().flat_map(both) {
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
