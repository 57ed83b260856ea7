//! The values of a table: append-only, never moved, and handed to threads in blocks.

use std::ops::Range;

use super::heap::Heap;
use super::pages::{DENSE_ORIGINS, Pages, Unit};
use super::record::Record;
use super::shape::Shape;
use super::sync::{Acquire, AtomicU32, AtomicU64, MODELLED, Relaxed};
use crate::CapacityError;

/// Indices are claimed in multiples of this, so that each word of marks has one writer.
pub(super) const MARKS_PER_WORD: u32 = if MODELLED { 2 } else { 32 };
/// A thread's blocks double up to this many indices: two cache lines of marks.
const MAX_INDEX_BLOCK: u32 = 1024;
/// No index reaches this, so one more than an index always fits in a `u32`.
const INDEX_LIMIT: u32 = 0_u32.wrapping_sub(MARKS_PER_WORD);
/// A thread's blocks of record space grow between these sizes in bytes.
const SPACE_BLOCKS: Range<usize> = if MODELLED { 8..16 } else { 1024..16 * 1024 };

/// Every generic method of one store is called with the same `T`.
#[repr(C)]
pub(super) struct Store {
    /// Added to each index that leaves the table, so that a scope's come after its base's.
    pub(super) first_index: u32,
    pub(super) records: Pages,
    /// Says which indices are entries. A bit each for sized values; for others their locator,
    /// which is never zero. Set with `Release` after publication, and read with `Acquire`.
    pub(super) marks: Pages<DENSE_ORIGINS>,
    /// The two cursors are `Relaxed`: they hand out disjoint ranges and publish nothing.
    next_index: AtomicU32,
    pub(super) next_space: AtomicU64,
}

/// The indices that one thread has claimed and not yet used.
#[derive(Default)]
pub(super) struct IndexBlock {
    indices: Range<u32>,
    /// The pages exist for those of `indices` that are below this, which is never above their end.
    ready_end: u32,
    claimed: u32,
}

impl IndexBlock {
    /// Uses up what [`Store::next_index`] has just returned.
    #[inline(always)]
    pub(super) fn advance(&mut self) {
        self.indices.start += 1;
    }
}

/// The record space that one thread has claimed and not yet used.
#[derive(Default)]
pub(super) struct SpaceBlock {
    space: Range<u64>,
    /// Where the block that `space` is the rest of began.
    block_start: u64,
    claimed_space: u64,
}

impl SpaceBlock {
    /// Keeps `space` if it rejoins the current block, or else whichever of the two is larger.
    pub(super) fn return_space(&mut self, space: Range<u64>) {
        // Adjacent blocks may lie in different pages, so only one block's parts may merge.
        if self.space.start == space.end && self.block_start <= space.start {
            self.space.start = space.start;
        } else if space.end - space.start > self.space.end - self.space.start {
            self.block_start = space.start;
            self.space = space;
        }
    }
}

impl Store {
    pub(super) fn new(first_index: u32) -> Self {
        Self {
            first_index,
            records: Pages::new(),
            marks: Pages::new(),
            next_index: AtomicU32::new(0),
            next_space: AtomicU64::new(1),
        }
    }

    /// A bound on the indices in use, before `first_index` is added.
    pub(super) fn index_end(&self) -> u32 {
        self.next_index.load(Relaxed)
    }

    /// # Safety
    /// `locator` came from a word that this table published.
    #[inline(always)]
    pub(super) unsafe fn record<T: ?Sized + Shape>(&self, locator: u32) -> Record<T> {
        // SAFETY: the page was made before the word was published.
        Record::at(unsafe { self.records.get(Record::<T>::UNIT, locator) })
    }

    #[inline(always)]
    fn indices_per_mark<T: ?Sized + Shape>() -> u32 {
        if T::IS_SIZED { MARKS_PER_WORD } else { 1 }
    }

    #[inline(always)]
    fn mark_unit<T: ?Sized + Shape>() -> &'static Unit {
        if T::IS_SIZED {
            Unit::FEW_ATOMICS
        } else {
            Unit::ATOMIC
        }
    }

    /// # Safety
    /// `index` came from `next_index`.
    #[inline(always)]
    pub(super) unsafe fn mark<T: ?Sized + Shape>(&self, index: u32) -> &AtomicU32 {
        let position = index / Self::indices_per_mark::<T>();
        // SAFETY: the page exists, holds atomics, and lives as long as the table.
        unsafe {
            self.marks
                .get(Self::mark_unit::<T>(), position)
                .cast()
                .as_ref()
        }
    }

    /// The locator of the entry at `index`, once its inserter has committed it.
    #[inline(always)]
    pub(super) fn marked<T: ?Sized + Shape>(&self, index: u32) -> Option<u32> {
        let mark = self.marks.find(
            Self::mark_unit::<T>(),
            index / Self::indices_per_mark::<T>(),
        )?;
        // SAFETY: the pages of `marks` hold atomics, and live as long as the table.
        let mark = unsafe { mark.cast::<AtomicU32>().as_ref() }.load(Acquire);
        if T::IS_SIZED {
            (mark >> (index % MARKS_PER_WORD) & 1 != 0).then_some(index)
        } else {
            (mark != 0).then_some(mark)
        }
    }

    /// Whether no block was claimed after `block`.
    #[inline(always)]
    pub(super) fn is_last(&self, block: &IndexBlock) -> bool {
        block.indices.end == self.index_end()
    }

    /// An unused index whose mark, and for a sized `T` whose record, exists.
    #[inline(always)]
    pub(super) fn next_index<T: ?Sized + Shape>(
        &self,
        block: &mut IndexBlock,
        heap: &Heap,
    ) -> Result<u32, CapacityError> {
        if block.indices.start >= block.ready_end {
            self.ready_indices::<T>(block, heap)?;
        }
        Ok(block.indices.start)
    }

    #[cold]
    #[inline(never)]
    fn ready_indices<T: ?Sized + Shape>(
        &self,
        block: &mut IndexBlock,
        heap: &Heap,
    ) -> Result<(), CapacityError> {
        if block.indices.is_empty() {
            self.claim_indices(block)?;
        }
        let Range { start, end } = block.indices;
        block.ready_end = start;
        let mut end = u64::from(end);
        if T::IS_SIZED {
            end = end.min(self.records.ensure(Record::<T>::UNIT, start, heap)?);
        }
        let per_mark = Self::indices_per_mark::<T>();
        let marks_end = self
            .marks
            .ensure(Self::mark_unit::<T>(), start / per_mark, heap)?;
        block.ready_end = end.min(marks_end * u64::from(per_mark)) as u32;
        Ok(())
    }

    fn claim_indices(&self, block: &mut IndexBlock) -> Result<(), CapacityError> {
        let limit = INDEX_LIMIT - self.first_index;
        let wanted = block.claimed.clamp(MARKS_PER_WORD, MAX_INDEX_BLOCK);
        let end_of = |start: u32| start.saturating_add(wanted).min(limit);
        let start = self
            .next_index
            .try_update(Relaxed, Relaxed, |start| {
                (start < limit).then(|| end_of(start))
            })
            .map_err(|_| CapacityError::Indices)?;
        block.indices = start..end_of(start);
        block.claimed = (block.claimed + wanted).min(MAX_INDEX_BLOCK);
        Ok(())
    }

    /// Makes `index` the next one of `block`, and those before it gaps.
    #[cfg(any(test, feature = "serde"))]
    pub(super) fn skip_to(&self, index: u32, block: &mut IndexBlock) -> Result<(), CapacityError> {
        if index >= INDEX_LIMIT {
            return Err(CapacityError::Indices);
        }
        assert!(
            block.indices.start <= index && self.is_last(block),
            "indices only ascend"
        );
        let end = self
            .index_end()
            .max((index + 1).next_multiple_of(MARKS_PER_WORD));
        self.next_index.store(end, Relaxed);
        (block.indices, block.ready_end) = (index..end, index);
        Ok(())
    }

    /// Takes `units` of record space within one page, which then exists.
    #[inline(always)]
    pub(super) fn take_space(
        &self,
        unit: &Unit,
        units: u32,
        reserves: &mut SpaceBlock,
        heap: &Heap,
    ) -> Result<u32, CapacityError> {
        let start = reserves.space.start;
        if reserves.space.end - start < units.into() {
            return self.claim_space(unit, units.into(), reserves, heap);
        }
        reserves.space.start += u64::from(units);
        Ok(start as u32)
    }

    #[cold]
    fn claim_space(
        &self,
        unit: &Unit,
        units: u64,
        reserves: &mut SpaceBlock,
        heap: &Heap,
    ) -> Result<u32, CapacityError> {
        let [smallest, largest] =
            [SPACE_BLOCKS.start, SPACE_BLOCKS.end].map(|bytes| (bytes / unit.size()) as u64);
        let block = (reserves.claimed_space / 4).clamp(smallest, largest);
        // A large record gets a claim of its own, and leaves the current block in use.
        let wanted = if units > block / 8 { units } else { block };
        let claim = loop {
            let cursor = self.next_space.load(Relaxed);
            let room = unit
                .room_from(cursor, units)
                .ok_or(CapacityError::Storage)?;
            self.records.ensure(unit, room.start as u32, heap)?;
            let (start, end) = (room.start, room.end.min(room.start + wanted));
            if (self
                .next_space
                .compare_exchange(cursor, end, Relaxed, Relaxed))
            .is_ok()
            {
                break start..end;
            }
        };
        reserves.claimed_space += claim.end - claim.start;
        if wanted > units {
            reserves.space = claim.start + units..claim.end;
            reserves.block_start = claim.start;
        }
        Ok(claim.start as u32)
    }
}
