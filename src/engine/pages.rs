//! A space of 2^32 equal units whose memory appears page by page and never moves.

use std::alloc::Layout;
use std::ops::Range;
use std::ptr::{self, NonNull};

use super::heap::Heap;
use super::sync::{AcqRel, Acquire, AtomicPtr, AtomicU32, MODELLED, Relaxed};
use crate::CapacityError;

const FIRST_PAGE_BYTES: usize = if MODELLED { 8 } else { 512 };
/// A sparse space is cut into stretches of this many positions.
const STRETCH: u64 = 1 << 25;
const ORIGINS: usize = if MODELLED {
    24
} else {
    ((1 << u32::BITS) / STRETCH) as usize
};
/// Enough for a dense space.
pub(super) const DENSE_ORIGINS: usize = if MODELLED { 12 } else { 33 };
/// How many of a sparse space's pages double. Then come four of each size, which leaves little more
/// than a fifth of their memory spare.
const DOUBLING_PAGES: u32 = 8;

/// What a [`Pages`] holds. Every call on one `Pages` passes the same `Unit`.
pub(super) struct Unit {
    size: usize,
    align: usize,
    /// The first page holds `1 << first_shift` units: two or more, so pages start at even bytes.
    first_shift: u32,
    /// Dense pages double, and every position is in one. Sparse ones grow more slowly, and each
    /// starts a new stretch. Either way, one instruction leads from a position to its page.
    is_sparse: bool,
    /// Whether units are `AtomicU32`s that start at zero.
    zeroed_atomics: bool,
}

impl Unit {
    /// Atomics that start at zero.
    pub(super) const ATOMIC: &Self = &Self {
        zeroed_atomics: true,
        ..Self::uninit(size_of::<AtomicU32>(), align_of::<AtomicU32>())
    };

    /// The same, for when few are needed.
    pub(super) const FEW_ATOMICS: &Self = &Self {
        first_shift: Self::ATOMIC.first_shift.div_ceil(2),
        ..*Self::ATOMIC
    };

    /// Uninitialised units. Empty ones get an address each, since handles compare by address.
    pub(super) const fn uninit(size: usize, align: usize) -> Self {
        let size = if size == 0 { align } else { size };
        Self {
            size,
            align: if align < 2 { 2 } else { align },
            first_shift: ((FIRST_PAGE_BYTES / size) | 2).ilog2(),
            is_sparse: false,
            zeroed_atomics: false,
        }
    }

    pub(super) const fn sparse(self) -> Self {
        Self {
            is_sparse: true,
            ..self
        }
    }

    pub(super) const fn size(&self) -> usize {
        self.size
    }

    /// Dense positions are counted from here, which skips the pages that would be tiny.
    #[inline(always)]
    fn biased(&self, position: u32) -> u64 {
        u64::from(position) + (1 << self.first_shift)
    }

    /// Where the origin of `position` is kept.
    #[inline(always)]
    fn origin_number(&self, position: u32) -> usize {
        if self.is_sparse {
            return (u64::from(position) / STRETCH) as usize;
        }
        self.biased(position).ilog2() as usize
    }

    /// The last page that starts at or before `position`.
    fn page_of(&self, position: u32) -> Range<u64> {
        let (mut start, mut len) = (0, 1 << self.first_shift);
        if self.is_sparse {
            for count in 1.. {
                let next = start + STRETCH.max(len);
                if next > position.into() {
                    break;
                }
                start = next;
                if count <= DOUBLING_PAGES || count % 4 == 0 {
                    len *= 2;
                }
            }
        } else {
            len = 1 << self.biased(position).ilog2();
            start = len - (1 << self.first_shift);
        }
        start..(start + len).min(1 << u32::BITS)
    }

    /// The rest of the first sparse page that has `units` positions from `cursor` on. Smaller pages
    /// are passed over, and never allocated.
    pub(super) fn room_from(&self, mut cursor: u64, units: u64) -> Option<Range<u64>> {
        loop {
            let end = self.page_of(cursor.try_into().ok()?).end;
            if cursor + units <= end {
                return Some(cursor..end);
            }
            cursor = end.next_multiple_of(STRETCH);
        }
    }

    #[inline(always)]
    fn address(&self, origin: *mut u8, position: u32) -> *mut u8 {
        origin
            .wrapping_add((position as usize).wrapping_mul(self.size))
            .wrapping_sub(1)
    }
}

pub(super) struct Pages<const COUNT: usize = ORIGINS> {
    /// For each page, one more than the address that position 0 would have if the page reached
    /// back that far. That is odd, so null can only mean "not allocated".
    origins: [AtomicPtr<u8>; COUNT],
}

impl<const COUNT: usize> Pages<COUNT> {
    pub(super) fn new() -> Self {
        Self {
            origins: std::array::from_fn(|_| AtomicPtr::default()),
        }
    }

    /// The unit at `position`.
    ///
    /// # Safety
    /// `position` lies in a page whose `ensure` succeeded before this call.
    #[inline(always)]
    pub(super) unsafe fn get(&self, unit: &Unit, position: u32) -> NonNull<u8> {
        // SAFETY: `ensure` checked the page number and saw the page. `Relaxed` is enough, as the
        // caller is already ordered after it.
        unsafe {
            let origin = self.origins.get_unchecked(unit.origin_number(position));
            NonNull::new_unchecked(unit.address(origin.load(Relaxed), position))
        }
    }

    /// The dense unit at `position`, if its page exists.
    #[inline(always)]
    pub(super) fn find(&self, unit: &Unit, position: u32) -> Option<NonNull<u8>> {
        assert!(!unit.is_sparse);
        // Acquire: pairs with the CAS in `allocate`.
        let origin = self
            .origins
            .get(unit.origin_number(position))?
            .load(Acquire);
        // SAFETY: the page exists and contains `position`, so the address lies in an allocation.
        (!origin.is_null())
            .then(|| unsafe { NonNull::new_unchecked(unit.address(origin, position)) })
    }

    /// Allocates the page of `position` if need be, and returns where that page ends.
    pub(super) fn ensure(
        &self,
        unit: &Unit,
        position: u32,
        heap: &Heap,
    ) -> Result<u64, CapacityError> {
        let positions = unit.page_of(position);
        let [first, last] =
            [positions.start, positions.end - 1].map(|at| unit.origin_number(at as u32));
        // Acquire: pairs with the CAS in `allocate`.
        let mut origin = self.origins[first].load(Acquire);
        if origin.is_null() {
            origin = Self::allocate(&self.origins[first], unit, &positions, heap)?;
        }
        // Relaxed: only `get` reads a large page's further origins, and all stores are equal.
        for further in &self.origins[first + 1..last + 1] {
            further.store(origin, Relaxed);
        }
        Ok(positions.end)
    }

    /// Installs a page in `cell`, unless another thread does first. Returns the one that stays.
    fn allocate(
        cell: &AtomicPtr<u8>,
        unit: &Unit,
        positions: &Range<u64>,
        heap: &Heap,
    ) -> Result<*mut u8, CapacityError> {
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
        let start = page.start.as_ptr();
        let origin = start.wrapping_sub(skipped_bytes).wrapping_add(1);
        // Release publishes the page to `find`; a loser acquires the winner's.
        match cell.compare_exchange(ptr::null_mut(), origin, AcqRel, Acquire) {
            Ok(_) => {
                page.keep();
                Ok(origin)
            }
            Err(winner) => Ok(winner),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZES: [usize; 7] = [0, 1, 3, 4, 16, 100, 4096];

    #[test]
    fn dense_pages_tile_the_whole_space() {
        for unit in SIZES.map(|size| Unit::uninit(size, 1)) {
            let (mut start, mut number) = (0, unit.origin_number(0));
            while let Ok(position) = u32::try_from(start) {
                let page = unit.page_of(position);
                assert_eq!(page.start, start);
                assert_eq!(unit.origin_number(position), number);
                assert_eq!(unit.origin_number((page.end - 1) as u32), number);
                (start, number) = (page.end, number + 1);
            }
            assert!(number <= DENSE_ORIGINS);
        }
    }

    #[test]
    fn sparse_pages_share_no_origin_and_hold_the_stated_bytes() {
        for unit in [4, 8, 64, 4096].map(|size| Unit::uninit(size, size).sparse()) {
            let (mut cursor, mut number, mut units) = (0, 0, 0);
            while let Some(page) = unit.room_from(cursor, 1) {
                assert_eq!(unit.page_of((page.end - 1) as u32), page);
                assert_eq!(unit.origin_number(page.start as u32), number);
                number = unit.origin_number((page.end - 1) as u32) + 1;
                (cursor, units) = (page.end, units + page.end - page.start);
            }
            assert_eq!(number, ORIGINS);
            assert!(units * unit.size as u64 >= 10 << 30);
        }
    }
}
