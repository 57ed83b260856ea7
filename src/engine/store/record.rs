//! How one value lies in memory.
//!
//! A sized value is its own record, and its locator is its index. Any other has a header:
//!
//! ```text
//! [length: u32, only from 255 items]  index: u32  length: u8  [padding]  value
//!                                     ^ the locator and `Interned` point here
//! ```
//!
//! Text and lists of integers are padded to eight bytes, so that a comparison reads whole words.

use core::marker::PhantomData;
use core::ptr::NonNull;

use equivalent::Equivalent;

use super::Shape;
use crate::engine::hash::{Key, PADDED_LEN, Run};

const LENGTH_OFFSET: usize = 4;
const LONG: u8 = u8::MAX;

/// A pointer to the record of a `T`, which may not be written yet.
pub(in crate::engine) struct Record<T: ?Sized>(NonNull<u8>, PhantomData<*const T>);

impl<T: ?Sized> Clone for Record<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Record<T> {}

impl<T: ?Sized + Shape> Record<T> {
    const VALUE_OFFSET: usize = if T::IS_SIZED {
        0
    } else {
        (LENGTH_OFFSET + 1).next_multiple_of(T::ALIGN)
    };

    /// The bytes that a locator counts. Empty values get an address each, since handles compare by address.
    pub(super) const UNIT: usize = match (T::IS_SIZED, T::FIXED_SIZE) {
        (true, 0) => T::ALIGN,
        (true, size) => size,
        (false, _) if T::ALIGN < 4 => 4,
        (false, _) => T::ALIGN,
    };

    #[inline(always)]
    pub(in crate::engine) fn at(address: NonNull<u8>) -> Self {
        Self(address, PhantomData)
    }

    #[inline(always)]
    pub(in crate::engine) fn address(self) -> NonNull<u8> {
        self.0
    }

    /// For an unsized value of `len` items: the units before the locator, and the units in all.
    #[inline(always)]
    pub(super) fn extent(len: usize) -> Option<(u32, u32)> {
        let len = u32::try_from(len).ok()?;
        let bytes = (T::ITEM_SIZE as u64).checked_mul(len.into())?;
        let padded = if Run::is_type::<T>() { PADDED_LEN } else { 0 };
        let bytes = bytes
            .max(padded as u64)
            .checked_add((Self::VALUE_OFFSET + T::FIXED_SIZE) as u64)?;
        let lead = u32::from(len >= LONG.into());
        let units = bytes.div_ceil(Self::UNIT as u64) + u64::from(lead);
        Some((lead, units.try_into().ok()?))
    }

    #[inline(always)]
    pub(super) fn value_address(self) -> *mut u8 {
        self.0.as_ptr().wrapping_add(Self::VALUE_OFFSET)
    }

    /// # Safety
    /// `T` is unsized, and the record has the `extent` of `len` and is not shared yet.
    #[inline(always)]
    pub(super) unsafe fn write_len(self, len: usize) {
        let short = u8::try_from(len).unwrap_or(LONG);
        // SAFETY: the extent includes the header, and a lead unit for a long value.
        unsafe {
            self.0.add(LENGTH_OFFSET).write(short);
            if short == LONG {
                self.0.cast::<u32>().sub(1).write(len as u32);
            }
        }
    }

    /// # Safety
    /// As for `write_len`.
    #[inline(always)]
    pub(super) unsafe fn write_index(self, index: u32) {
        // SAFETY: the header starts with the index, and units are at least 4-aligned.
        unsafe { self.0.cast::<u32>().write(index) }
    }

    /// # Safety
    /// `T` is unsized, and the record's index is written.
    #[inline(always)]
    pub(super) unsafe fn index(self) -> u32 {
        // SAFETY: see `write_index`.
        unsafe { self.0.cast::<u32>().read() }
    }

    /// # Safety
    /// The record's length is written.
    #[inline(always)]
    pub(super) unsafe fn item_count(self) -> usize {
        if T::IS_SIZED {
            return 0;
        }
        // SAFETY: this reads what `write_len` wrote.
        unsafe {
            match self.0.add(LENGTH_OFFSET).read() {
                LONG => {
                    core::hint::cold_path();
                    self.0.cast::<u32>().sub(1).read() as usize
                }
                short => short.into(),
            }
        }
    }

    /// `key.equivalent(value)`, which for text and integers is done in line.
    ///
    /// # Safety
    /// The record is written.
    #[inline(always)]
    pub(in crate::engine) unsafe fn holds<Q: ?Sized + Equivalent<T>>(
        self,
        key: Key<'_, Q>,
    ) -> bool {
        let Some(key) = key.run.filter(|_| typeid::of::<Q>() == typeid::of::<T>()) else {
            // SAFETY: the caller's promise.
            return key.value.equivalent(unsafe { &*self.value() });
        };
        let count = key.bytes().len() / T::ITEM_SIZE;
        // SAFETY: a record of as many items has as many bytes, and is padded. Every branch is on the key's
        // length, which is known long before the record has arrived.
        unsafe {
            let has_count = if count < LONG.into() {
                self.0.add(LENGTH_OFFSET).read() == count as u8
            } else {
                self.item_count() == count
            };
            has_count && key.equals_padded(self.value_address())
        }
    }

    /// # Safety
    /// The record is written.
    #[inline(always)]
    pub(in crate::engine) unsafe fn value(self) -> *mut T {
        // SAFETY: the caller's promise.
        unsafe { T::from_parts(self.value_address(), self.item_count()) }
    }
}
