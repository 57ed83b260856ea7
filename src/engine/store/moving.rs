//! How a value leaves its record: for its owner's caller, or for a record in another store.

use alloc::string::String;
use alloc::vec::Vec;
use core::ptr;

use super::shape::Emplace;
use super::{HeaderSlice, Record, Shape};

/// A type that a table can hold: any sized type, `str`, `[T]`, [`HeaderSlice`], `Path`, `OsStr` or `CStr`.
/// It is implemented for all of them already, and is all that the calls which only read ask for.
pub trait Storable: Shape {
    /// A value that has left its table: itself if it is sized, and otherwise a `String`, a `Vec`, a pair
    /// of a header and a `Vec`, a `PathBuf`, an `OsString` or a `CString`.
    type OwnedValue;

    /// # Safety
    /// `value` is neither used nor dropped afterwards.
    #[doc(hidden)]
    unsafe fn read_out(value: &Self) -> Self::OwnedValue;
}

impl<T> Storable for T {
    type OwnedValue = T;

    unsafe fn read_out(value: &T) -> T {
        // SAFETY: the caller's promise.
        unsafe { ptr::read(value) }
    }
}

impl Storable for str {
    type OwnedValue = String;

    unsafe fn read_out(text: &str) -> String {
        text.into()
    }
}

impl<T> Storable for [T] {
    type OwnedValue = Vec<T>;

    unsafe fn read_out(items: &[T]) -> Vec<T> {
        // SAFETY: the caller's promise covers each item.
        (items.iter().map(|item| unsafe { ptr::read(item) })).collect()
    }
}

impl<H, T> Storable for HeaderSlice<H, T> {
    type OwnedValue = (H, Vec<T>);

    unsafe fn read_out(value: &Self) -> (H, Vec<T>) {
        // SAFETY: the caller's promise covers both fields.
        unsafe { (H::read_out(&value.header), <[T]>::read_out(&value.slice)) }
    }
}

/// The source of a bitwise copy of a stored value.
pub(in crate::engine) struct Bits<T: ?Sized>(Record<T>);

impl<T: ?Sized> Bits<T> {
    /// # Safety
    /// The record is written and outlives the result. Of it and its copy, only one is used or dropped again.
    pub(in crate::engine) unsafe fn of(record: Record<T>) -> Self {
        Self(record)
    }
}

// SAFETY: it copies all the bytes that `Shape` gives a value of as many items.
unsafe impl<T: ?Sized + Shape> Emplace<T> for Bits<T> {
    fn item_count(&self) -> usize {
        // SAFETY: see `of`.
        unsafe { self.0.item_count() }
    }

    fn borrowed(&self) -> Option<&T> {
        // SAFETY: see `of`.
        Some(unsafe { &*self.0.value() })
    }

    unsafe fn write(self, address: *mut u8) {
        let bytes = T::FIXED_SIZE + Emplace::<T>::item_count(&self) * T::ITEM_SIZE;
        // SAFETY: both places have that many, and the caller's is another record.
        unsafe { address.copy_from_nonoverlapping(self.0.value_address(), bytes) }
    }
}
