//! Handing out indices, and the pages that hold sized values by index.

use core::alloc::Layout;
use core::ops::Range;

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
/// Pages of one size lead from an index to its value by a shift, and leave little memory spare.
const PAGE_BYTES: usize = if MODELLED { 8 } else { 2048 };

/// The end of the indices that are claimed. `Relaxed`: it hands out disjoint ranges, and publishes nothing.
#[derive(Default)]
pub(super) struct Indices(AtomicU32);

/// The indices that one thread has claimed and not yet used.
pub(in crate::engine) struct IndexBlock {
    pub(super) indices: Range<u32>,
    /// `marks` and `records` are the pages of the indices from the next one up to this.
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

/// How many values of a sized `T` a page holds: a power of two, and two or more.
#[inline(always)]
pub(super) const fn per_page<T: ?Sized + Shape>() -> u32 {
    1 << ((PAGE_BYTES / Record::<T>::UNIT) | 2).ilog2()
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
        let page_end = |len: u32| (start | (len - 1)).saturating_add(1);
        let mut end = end.min(page_end(MARKS_PER_PAGE));
        if T::IS_SIZED {
            block.records = self.ensure_page(start, heap)?;
            end = end.min(page_end(per_page::<T>()));
        }
        block.marks = self.raw.marks.ensure::<T>(start, heap)?;
        block.ready_end = end;
        Ok(())
    }

    fn ensure_page(&self, index: u32, heap: &Heap) -> Result<Origin, CapacityError> {
        let (len, size) = (per_page::<T>(), Record::<T>::UNIT);
        let number = (index / len) as usize;
        if let Some(origin) = self.raw.pages.get(number) {
            return Ok(Origin(origin));
        }
        let layout = (size.checked_mul(len as usize))
            .and_then(|bytes| Layout::from_size_align(bytes, T::ALIGN.max(2)).ok());
        let layout = layout.ok_or(CapacityError::Storage)?;
        heap.admit(layout.size())?;
        let origin = Origin::of(heap.allocate(layout), index / len * len, size);
        Ok(Origin(self.raw.pages.set(number, origin.0, heap)))
    }
}
