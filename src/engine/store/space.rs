//! Handing out room for strings and slices.
//!
//! A locator counts units of four bytes or more. Their range is cut into *stretches*, each with a cell
//! in the store's pages. A thread's block takes whole stretches, however few bytes it has.

use core::alloc::Layout;
use core::ops::Range;

use super::{Locator, Origin, Record, Shape, Store};
use crate::CapacityError;
use crate::engine::memory::Heap;
use crate::engine::sync::{AtomicU32, MODELLED, Relaxed, UnsafeCell};

/// The units in a stretch: 64 KiB of text.
const STRETCH: u32 = 1 << 14;
/// All but the first and the last, so that the end of a block fits in a `u32`.
const STRETCHES: u32 = u32::MAX / STRETCH - 1;
const FIRST_BLOCK_BYTES: u64 = if MODELLED { 8 } else { 1024 };
const FULL_BLOCK_BYTES: u64 = 4 * STRETCH as u64;
/// A full block has room for this many records like the one that starts it, which bounds the rest
/// that is left over. A record of over half a mebibyte has a block to itself.
const RECORDS_PER_BLOCK: u64 = 8;

#[inline(always)]
pub(super) fn stretch_of(position: u32) -> usize {
    (position / STRETCH) as usize
}

/// The number of stretches that are claimed. `Relaxed`: it hands out disjoint ranges, and publishes nothing.
#[derive(Default)]
pub(super) struct Space(AtomicU32);

/// The units that one thread has claimed and not yet used.
struct SpaceBlock {
    units: Range<u32>,
    origin: Origin,
    claimed: u64,
}

/// One thread's supply of room in one store.
pub(in crate::engine) struct SpaceCell(UnsafeCell<SpaceBlock>);

impl Default for SpaceCell {
    fn default() -> Self {
        Self(UnsafeCell::new(SpaceBlock {
            units: 0..0,
            origin: Origin::UNSET,
            claimed: 0,
        }))
    }
}

impl SpaceCell {
    /// # Safety
    /// No other thread uses the cell, and `work` runs no user code.
    #[inline(always)]
    unsafe fn with<R>(&self, work: impl FnOnce(&mut SpaceBlock) -> R) -> R {
        // SAFETY: the caller's promise.
        self.0.with_mut(
            #[inline(always)]
            |block| work(unsafe { &mut *block }),
        )
    }

    /// Takes back the room of a record. It is kept if it rejoins the block, or is larger than that.
    ///
    /// # Safety
    /// No other thread uses the cell. The record came from it, has its length written, and is not
    /// used again.
    pub(super) unsafe fn give_back<T: ?Sized + Shape>(
        &self,
        record: Record<T>,
        Locator(position): Locator,
    ) {
        // SAFETY: the caller's promise.
        let extent = Record::<T>::extent(unsafe { record.item_count() });
        let (lead, len) = extent.expect("it was checked when the record was taken");
        let units = position - lead..position - lead + len;
        let origin = Origin::of(record.address(), position, Record::<T>::UNIT);
        let rejoin = |block: &mut SpaceBlock| {
            if block.units.start == units.end && block.origin.0 == origin.0 {
                block.units.start = units.start;
            } else if units.len() > block.units.len() {
                (block.units, block.origin) = (units, origin);
            }
        };
        // SAFETY: the caller's promise.
        unsafe { self.with(rejoin) }
    }
}

impl<T: ?Sized + Shape> Store<T> {
    /// Takes room for an unsized value of `len` items.
    ///
    /// # Safety
    /// `cell` is only ever used with this store, and no other thread is using it.
    #[inline(always)]
    pub(super) unsafe fn take_record(
        &self,
        len: usize,
        cell: &SpaceCell,
        heap: &Heap,
    ) -> Result<(Record<T>, Locator), CapacityError> {
        let (lead, units) = Record::<T>::extent(len).ok_or(CapacityError::Storage)?;
        // SAFETY: the caller's promise, and the origin is that of the units that were just taken.
        unsafe {
            let (start, origin) = cell.with(
                #[inline(always)]
                |block| {
                    if block.units.end - block.units.start < units {
                        return self.claim_space(units, block, heap);
                    }
                    block.units.start += units;
                    Ok((block.units.start - units, block.origin))
                },
            )?;
            let position = start + lead;
            Ok((
                Record::at(origin.unit(position, Record::<T>::UNIT)),
                Locator(position),
            ))
        }
    }

    /// Takes `units` from a new block. That becomes the thread's, if more of it is left.
    #[cold]
    #[inline(never)]
    fn claim_space(
        &self,
        units: u32,
        block: &mut SpaceBlock,
        heap: &Heap,
    ) -> Result<(u32, Origin), CapacityError> {
        let size = Record::<T>::UNIT;
        let layout_of = |units: u32| {
            let bytes = (units as usize).checked_mul(size);
            let layout = bytes.and_then(|bytes| Layout::from_size_align(bytes, size).ok());
            let layout = layout.ok_or(CapacityError::Storage)?;
            heap.admit(layout.size()).map(|()| layout)
        };
        let mut len = block_len(units, block.claimed, size);
        // Near the memory limit, blocks shrink to what is left.
        while len > units && layout_of(len).is_err() {
            len = units.max(len / 2);
        }
        let layout = layout_of(len)?;

        let count = len.div_ceil(STRETCH);
        let claim = |claimed: u32| (claimed + count <= STRETCHES).then_some(claimed + count);
        let claimed = self.raw.space.0.try_update(Relaxed, Relaxed, claim);
        // The first stretch stays empty, which keeps the lowest locators for marks to use.
        let first = 1 + claimed.map_err(|_| CapacityError::Storage)?;
        let start = first * STRETCH;
        let origin = Origin::of(heap.allocate(layout), start, size);
        for stretch in first..first + count {
            self.raw.pages.set(stretch as usize, origin.0, heap);
        }

        block.claimed += u64::from(len);
        if (len - units) as usize > block.units.len() {
            (block.units, block.origin) = (start + units..start + len, origin);
        }
        Ok((start, origin))
    }

    /// Leaves only that many stretches to claim.
    #[cfg(test)]
    pub(in crate::engine) fn use_up_all_stretches_but(&self, left: u32) {
        self.raw.space.0.store(STRETCHES - left, Relaxed);
    }
}

/// The units of a block for a record of `units`, given how many its thread has claimed before.
fn block_len(units: u32, claimed: u64, unit_size: usize) -> u32 {
    let record = u64::from(units) * unit_size as u64;
    let full = (RECORDS_PER_BLOCK * record).next_multiple_of(FULL_BLOCK_BYTES);
    if full > 64 * FULL_BLOCK_BYTES {
        return units;
    }
    let bytes = (claimed * unit_size as u64 / 2).clamp(FIRST_BLOCK_BYTES, full);
    units.max((bytes / unit_size as u64) as u32)
}
