//! The values of a table: append-only, never moved, and handed to threads in blocks.

use std::mem;
use std::ops::Range;

use super::heap::Heap;
use super::pages::{Pages, Unit};
use super::record::Record;
use super::shape::{Shape, Source};
use super::sync::{Acquire, AtomicU32, AtomicU64, MODELLED, Relaxed, Release};
use super::worker::OwnWorker;
use crate::CapacityError;

/// Indices are claimed in multiples of this, so that each word of marks has one writer.
const MARKS_PER_WORD: u32 = if MODELLED { 2 } else { 32 };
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
    records: Pages,
    /// Says which indices are entries. A bit each for sized values; for others their locator,
    /// which is never zero. Set with `Release` after publication, and read with `Acquire`.
    marks: Pages,
    /// The two cursors are `Relaxed`: they hand out disjoint ranges and publish nothing.
    next_index: AtomicU32,
    next_space: AtomicU64,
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
    fn mark_position<T: ?Sized + Shape>(index: u32) -> u32 {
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
    fn take_index(&self, reserves: &mut Reserves) -> Result<u32, CapacityError> {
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
    fn take_space(
        &self,
        unit: Unit,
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
        unit: Unit,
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

    /// Writes a value where no other thread looks yet. Cloning its items may run user code.
    ///
    /// # Safety
    /// `T` is this store's type, and `worker` and `heap` are its table's.
    #[inline(always)]
    pub(super) unsafe fn draft<'call, T: ?Sized + Shape>(
        &'call self,
        source: impl Source<T>,
        worker: OwnWorker<'call>,
        heap: &Heap,
    ) -> Result<Draft<'call, T>, CapacityError> {
        let unit = Record::<T>::UNIT;
        let mut lease = Lease {
            worker,
            index: None,
            space: 0..0,
        };
        let take_index = |lease: &mut Lease<'_>| {
            let index = worker.with_reserves(|reserves| self.take_index(reserves))?;
            Ok(*lease.index.insert(index))
        };
        let len = source.item_count();
        let (locator, record) = if T::IS_SIZED {
            let index = take_index(&mut lease)?;
            (
                index,
                Record::<T>::at(self.records.ensure(unit, index, heap)?),
            )
        } else {
            let (lead, units) = Record::<T>::extent(len).ok_or(CapacityError::Storage)?;
            let start =
                worker.with_reserves(|reserves| self.take_space(unit, units, reserves, heap))?;
            lease.space = start.into()..u64::from(start) + u64::from(units);
            // SAFETY: this thread has just taken the record's extent, in a page that exists.
            unsafe {
                let record = Record::<T>::at(self.records.get(unit, start + lead));
                record.write_len(len);
                (start + lead, record)
            }
        };
        // SAFETY: the record is this thread's alone, and has room for the value.
        unsafe { source.write(record.value_address()) };
        let mut value = Unpublished { record, lease };

        // Only now, so that items whose `Clone` interns leave the indices in order.
        let index = if T::IS_SIZED {
            locator
        } else {
            let index = take_index(&mut value.lease)?;
            // SAFETY: the record is still unshared.
            unsafe { record.write_index(index) };
            index
        };
        let mark = self
            .marks
            .ensure(Unit::ATOMIC, Self::mark_position::<T>(index), heap)?;
        Ok(Draft {
            value,
            index,
            locator,
            // SAFETY: see `marked`.
            mark: unsafe { mark.cast().as_ref() },
        })
    }
}

/// An index and record space that go back to their thread unless they are forgotten.
struct Lease<'call> {
    worker: OwnWorker<'call>,
    index: Option<u32>,
    space: Range<u64>,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.worker.with_reserves(|reserves| {
            match self.index {
                Some(index) if reserves.indices.start == index + 1 => {
                    reserves.indices.start = index
                }
                Some(index) => {
                    let later = mem::replace(&mut reserves.indices, index..index + 1);
                    reserves
                        .set_aside
                        .extend(Some(later).filter(|range| !range.is_empty()));
                }
                None => {}
            }
            // Space cannot grow across a page boundary, so merge only with the block it came from.
            if reserves.space.start == self.space.end && reserves.block_start <= self.space.start {
                reserves.space.start = self.space.start;
            } else if self.space.end - self.space.start > reserves.space.end - reserves.space.start
            {
                reserves.space = self.space.clone();
                reserves.block_start = self.space.start;
            }
        });
    }
}

/// A written value, which is dropped before its lease ends.
struct Unpublished<'call, T: ?Sized + Shape> {
    record: Record<T>,
    lease: Lease<'call>,
}

impl<T: ?Sized + Shape> Drop for Unpublished<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the value is written, and no other thread has been told of it.
        unsafe { self.record.value().drop_in_place() }
    }
}

/// A value that is ready to be published. Dropping it instead leaves no trace.
pub(super) struct Draft<'call, T: ?Sized + Shape> {
    value: Unpublished<'call, T>,
    index: u32,
    pub(super) locator: u32,
    mark: &'call AtomicU32,
}

impl<T: ?Sized + Shape> Draft<'_, T> {
    pub(super) fn value(&self) -> &T {
        // SAFETY: the value is written, and stays in place while `self` exists.
        unsafe { &*self.value.record.value() }
    }

    /// Marks the value as an entry, once its word is published.
    #[inline(always)]
    pub(super) fn mark(&self) {
        // Relaxed: only the holder of this seat writes the word.
        let mark = if T::IS_SIZED {
            self.mark.load(Relaxed) | 1 << (self.index % MARKS_PER_WORD)
        } else {
            self.locator
        };
        self.mark.store(mark, Release);
    }
}
