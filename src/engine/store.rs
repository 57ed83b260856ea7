//! The values of a table: append-only, never moved, and handed to threads in blocks.

use std::mem;
use std::ops::Range;

use super::heap::Heap;
use super::pages::{Pages, Unit};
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
const SPACE_BLOCKS: Range<usize> = if MODELLED { 8..16 } else { 256..16 * 1024 };

/// Every generic method of one store is called with the same `T`.
#[repr(C)]
pub(super) struct Store {
    /// Added to each index that leaves the table, so that a scope's come after its base's.
    pub(super) first_index: u32,
    pub(super) records: Pages,
    /// Says which indices are entries. A bit each for sized values; for others their locator,
    /// which is never zero. Set with `Release` after publication, and read with `Acquire`.
    pub(super) marks: Pages,
    /// The two cursors are `Relaxed`: they hand out disjoint ranges and publish nothing.
    next_index: AtomicU32,
    pub(super) next_space: AtomicU64,
}

/// The indices and record space that one thread has claimed and not yet used.
#[derive(Default)]
pub(super) struct Reserves {
    indices: Range<u32>,
    /// Ranges that had to make way for a returned index.
    set_aside: Vec<Range<u32>>,
    claimed_indices: u32,
    space: Range<u64>,
    /// Where the block that `space` is the rest of began.
    block_start: u64,
    claimed_space: u64,
}

impl Reserves {
    pub(super) fn return_index(&mut self, index: u32) {
        if self.indices.start == index + 1 {
            self.indices.start = index;
            return;
        }
        let later = mem::replace(&mut self.indices, index..index + 1);
        if !later.is_empty() {
            self.set_aside.push(later);
        }
    }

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
        // SAFETY: `draft` made the page before the word was published.
        Record::at(unsafe { self.records.get(Record::<T>::UNIT, locator) })
    }

    #[inline(always)]
    pub(super) fn mark_position<T: ?Sized + Shape>(index: u32) -> u32 {
        if T::IS_SIZED {
            index / MARKS_PER_WORD
        } else {
            index
        }
    }

    /// The locator of the entry at `index`, once its inserter has committed it.
    #[inline(always)]
    pub(super) fn marked<T: ?Sized + Shape>(&self, index: u32) -> Option<u32> {
        let mark = self
            .marks
            .find(Unit::ATOMIC, Self::mark_position::<T>(index))?;
        // SAFETY: the pages of `marks` hold atomics, and live as long as the table.
        let mark = unsafe { mark.cast::<AtomicU32>().as_ref() }.load(Acquire);
        if T::IS_SIZED {
            (mark >> (index % MARKS_PER_WORD) & 1 != 0).then_some(index)
        } else {
            (mark != 0).then_some(mark)
        }
    }

    #[inline(always)]
    pub(super) fn take_index(&self, reserves: &mut Reserves) -> Result<u32, CapacityError> {
        if reserves.indices.is_empty() {
            self.claim_indices(reserves)?;
        }
        reserves.indices.start += 1;
        Ok(reserves.indices.start - 1)
    }

    #[cold]
    fn claim_indices(&self, reserves: &mut Reserves) -> Result<(), CapacityError> {
        if let Some(range) = reserves.set_aside.pop() {
            reserves.indices = range;
            return Ok(());
        }
        let limit = INDEX_LIMIT - self.first_index;
        let wanted = reserves
            .claimed_indices
            .clamp(MARKS_PER_WORD, MAX_INDEX_BLOCK);
        let end_of = |start: u32| start.saturating_add(wanted).min(limit);
        let start = self
            .next_index
            .fetch_update(Relaxed, Relaxed, |start| {
                (start < limit).then(|| end_of(start))
            })
            .map_err(|_| CapacityError::Indices)?;
        reserves.indices = start..end_of(start);
        reserves.claimed_indices = (reserves.claimed_indices + wanted).min(MAX_INDEX_BLOCK);
        Ok(())
    }

    /// Makes `index` the next one that the holder of `reserves` takes, and those before it gaps.
    #[cfg(any(test, feature = "serde"))]
    pub(super) fn skip_to(&self, index: u32, reserves: &mut Reserves) -> Result<(), CapacityError> {
        if index >= INDEX_LIMIT {
            return Err(CapacityError::Indices);
        }
        let untaken = &reserves.indices;
        assert!(
            untaken.start <= index && untaken.end == self.index_end(),
            "indices only ascend"
        );
        let end = self
            .index_end()
            .max((index + 1).next_multiple_of(MARKS_PER_WORD));
        self.next_index.store(end, Relaxed);
        reserves.indices = index..end;
        reserves.set_aside.clear();
        Ok(())
    }

    /// Takes `units` of record space within one page, which then exists.
    #[inline(always)]
    pub(super) fn take_space(
        &self,
        unit: &Unit,
        units: u32,
        reserves: &mut Reserves,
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
        reserves: &mut Reserves,
        heap: &Heap,
    ) -> Result<u32, CapacityError> {
        let [smallest, largest] =
            [SPACE_BLOCKS.start, SPACE_BLOCKS.end].map(|bytes| (bytes / unit.size()) as u64);
        let block = (reserves.claimed_space / 4).clamp(smallest, largest);
        // A large record gets a claim of its own, and leaves the current block in use.
        let wanted = if units > block / 8 { units } else { block };
        let claim = loop {
            let cursor = self.next_space.load(Relaxed);
            let mut start = cursor;
            // Pages too small for the record are passed over, and never allocated.
            let page_end = loop {
                let position = u32::try_from(start).map_err(|_| CapacityError::Storage)?;
                match unit.page_of(position).end {
                    end if end - start >= units => break end,
                    end => start = end,
                }
            };
            self.records.ensure(unit, start as u32, heap)?;
            let end = page_end.min(start + wanted);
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
