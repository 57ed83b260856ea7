//! Handing out indices, and the pages that hold sized values by index.

use std::alloc::Layout;
use std::ops::Range;

use super::marks::{MARKS_PER_PAGE, MarkPage};
use super::{Origin, RawStore, Record, Shape, Store};
use crate::CapacityError;
use crate::engine::memory::Heap;
use crate::engine::sync::{AtomicU32, MODELLED, Relaxed};

/// A thread's blocks double between these numbers of indices.
const FIRST_BLOCK: u32 = if MODELLED { 2 } else { 32 };
const LARGEST_BLOCK: u32 = 1024;
/// No index reaches this, so one more than an index always fits in a `u32`.
const INDEX_LIMIT: u32 = 0_u32.wrapping_sub(FIRST_BLOCK);
const FIRST_PAGE_BYTES: usize = if MODELLED { 8 } else { 512 };

/// The end of the indices that are claimed. `Relaxed`: it hands out disjoint ranges, and publishes nothing.
#[derive(Default)]
pub(super) struct Indices(AtomicU32);

/// The indices that one thread has claimed and not yet used.
pub(in crate::engine) struct IndexBlock {
    pub(super) indices: Range<u32>,
    /// The two pages hold those of `indices` that are below this, which is never above their end.
    ready_end: u32,
    claimed: u32,
    pub(super) marks: MarkPage,
    pub(super) records: Origin,
}

impl Default for IndexBlock {
    fn default() -> Self {
        Self {
            indices: 0..0,
            ready_end: 0,
            claimed: 0,
            marks: MarkPage::UNSET,
            records: Origin::UNSET,
        }
    }
}

/// The pages of a sized type. Four have the first size, and then four each double size, so at most a
/// fifth of their memory is spare.
#[derive(Clone, Copy)]
pub(super) struct SizedPages {
    /// What four first pages hold. Indices count from here, as if smaller pages came before.
    bias: u64,
}

impl SizedPages {
    #[inline(always)]
    pub(super) fn of<T: ?Sized + Shape>() -> Self {
        // Two or more, so that pages start at even positions.
        let bias = const { 4 << ((FIRST_PAGE_BYTES / Record::<T>::UNIT) | 2).ilog2() };
        Self { bias }
    }

    /// A float's exponent and first two bits. `ilog2` is microcoded on AMD before Zen 4.
    #[inline(always)]
    pub(super) fn number(self, index: u32) -> usize {
        let magnitude = |number: u64| ((number as i64 as f64).to_bits() >> 50) as usize;
        magnitude(self.bias + u64::from(index)) - magnitude(self.bias)
    }

    /// The indices of the page that has `index`.
    fn span(self, index: u32) -> Range<u64> {
        let biased = self.bias + u64::from(index);
        let len = 1 << (biased.ilog2() - 2);
        let start = biased / len * len - self.bias;
        start..(start + len).min(1 << u32::BITS)
    }
}

impl RawStore {
    /// A bound on the indices in use, as handles hold them.
    #[inline(always)]
    pub(in crate::engine) fn index_end(&self) -> u32 {
        self.first_index + self.indices.0.load(Relaxed)
    }

    /// Whether no block was claimed after `block`.
    #[inline(always)]
    pub(in crate::engine) fn is_last(&self, block: &IndexBlock) -> bool {
        block.indices.end == self.indices.0.load(Relaxed)
    }

    fn claim_block(&self, block: &mut IndexBlock) -> Result<(), CapacityError> {
        let limit = INDEX_LIMIT - self.first_index;
        let wanted = block.claimed.clamp(FIRST_BLOCK, LARGEST_BLOCK);
        let end_of = |start: u32| start.saturating_add(wanted).min(limit);
        let claim = |start| (start < limit).then(|| end_of(start));
        let start = (self.indices.0.try_update(Relaxed, Relaxed, claim))
            .map_err(|_| CapacityError::Indices)?;
        block.indices = start..end_of(start);
        block.claimed = (block.claimed + wanted).min(LARGEST_BLOCK);
        Ok(())
    }

    /// Makes `index` the next one of `block`, and those before it gaps.
    #[cfg(any(test, feature = "serde"))]
    pub(in crate::engine) fn skip_to(
        &self,
        index: u32,
        block: &mut IndexBlock,
    ) -> Result<(), CapacityError> {
        if index >= INDEX_LIMIT {
            return Err(CapacityError::Indices);
        }
        assert!(
            block.indices.start <= index && self.is_last(block),
            "indices only ascend"
        );
        let end = (block.indices.end).max((index + 1).next_multiple_of(FIRST_BLOCK));
        self.indices.0.store(end, Relaxed);
        block.indices = index..end;
        Ok(())
    }
}

impl<T: ?Sized + Shape> Store<T> {
    /// Sees to it that `block` has a next index, and the pages for it.
    ///
    /// # Safety
    /// `block` is only ever used with this store.
    #[inline(always)]
    pub(in crate::engine) unsafe fn ready(
        &self,
        block: &mut IndexBlock,
        heap: &Heap,
    ) -> Result<(), CapacityError> {
        if block.indices.start < block.ready_end {
            return Ok(());
        }
        self.refill(block, heap)
    }

    #[cold]
    #[inline(never)]
    fn refill(&self, block: &mut IndexBlock, heap: &Heap) -> Result<(), CapacityError> {
        if block.indices.is_empty() {
            self.raw.claim_block(block)?;
        }
        let Range { start, end } = block.indices;
        let mut end =
            u64::from(end).min((u64::from(start) + 1).next_multiple_of(MARKS_PER_PAGE.into()));
        if T::IS_SIZED {
            block.records = self.ensure_page(start, heap)?;
            end = end.min(SizedPages::of::<T>().span(start).end);
        }
        block.marks = self.raw.marks.ensure::<T>(start, heap)?;
        block.ready_end = end as u32;
        Ok(())
    }

    fn ensure_page(&self, index: u32, heap: &Heap) -> Result<Origin, CapacityError> {
        let (pages, size) = (SizedPages::of::<T>(), Record::<T>::UNIT);
        let (number, span) = (pages.number(index), pages.span(index));
        let bytes = ((span.end - span.start) as usize).checked_mul(size);
        let layout = bytes.and_then(|bytes| Layout::from_size_align(bytes, T::ALIGN.max(2)).ok());
        let layout = layout.ok_or(CapacityError::Storage)?;
        loop {
            if let Some(origin) = self.raw.pages.get(number) {
                return Ok(Origin(origin));
            }
            heap.admit(layout.size())?;
            if let Some(start) = heap.try_allocate(layout) {
                let origin = Origin::of(start, span.start as u32, size);
                return Ok(Origin(self.raw.pages.set(number, origin.0, heap)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_tile_the_whole_space() {
        let all = [
            SizedPages::of::<()>(),
            SizedPages::of::<[u8; 3]>(),
            SizedPages::of::<u64>(),
            SizedPages::of::<[u8; 4096]>(),
        ];
        for pages in all {
            let (mut start, mut number) = (0, 0);
            while let Ok(index) = u32::try_from(start) {
                let span = pages.span(index);
                assert!(span.start == start && start % 2 == 0);
                assert_eq!(pages.span((span.end - 1) as u32), span);
                assert_eq!(
                    [index, (span.end - 1) as u32].map(|index| pages.number(index)),
                    [number; 2]
                );
                (start, number) = (span.end, number + 1);
            }
        }
    }
}
