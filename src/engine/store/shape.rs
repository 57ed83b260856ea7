//! The shapes of value that a table can hold, and how each is written into place.

use alloc::string::String;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::hash::Hash;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};
use core::ptr;

use smallvec::SmallVec;

use super::Storable;

/// A type that can be interned: a [`Storable`] with `Hash` and `Eq`. It is implemented for all of them
/// already.
pub trait Internable: Hash + Eq + Storable {}

impl<T: ?Sized + Hash + Eq + Storable> Internable for T {}

/// An [`Internable`] that can be copied from a reference, because its parts are `Clone`.
pub trait InternClone: Internable + CloneSource {}

impl<T: ?Sized + Internable + CloneSource> InternClone for T {}

/// What a constructor may return to build a `T`.
///
/// | `T` | Sources |
/// |---|---|
/// | sized | `T` |
/// | `str` | `&str`, `String` |
/// | `Path`, `OsStr`, `CStr` | a reference, or `PathBuf`, `OsString`, `CString` |
/// | `[I]` | `&[I]`, `[I; N]`, `Vec<I>`, `SmallVec` |
/// | [`HeaderSlice<H, I>`] | a pair of an `H` and any source of `[I]` |
pub trait Source<T: ?Sized>: Emplace<T> {}

impl<T: ?Sized, S: Emplace<T>> Source<T> for S {}

/// A header and a slice stored as one value, such as a list with its cached flags.
///
/// It hashes as the pair `(header, slice)`.
#[derive(Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct HeaderSlice<H, T> {
    /// The fixed part.
    pub header: H,
    /// The items.
    pub slice: [T],
}

/// # Safety
/// `from_parts` gives the value at the address, and a value of `len` items has alignment `ALIGN` and
/// `FIXED_SIZE + len * ITEM_SIZE` bytes, rounded up to that. Users cannot name this trait or the two below.
pub unsafe trait Shape {
    const IS_SIZED: bool;
    const ALIGN: usize;
    const FIXED_SIZE: usize;
    const ITEM_SIZE: usize;
    /// `Self` if that is sized, and otherwise nothing.
    type IfSized;

    /// The result may be written through only if `Self` has a destructor or is a slice.
    ///
    /// # Safety
    /// A value of `len` items lies at `address`.
    unsafe fn from_parts(address: *mut u8, len: usize) -> *mut Self;
}

// SAFETY: the figures are the compiler's.
unsafe impl<T> Shape for T {
    const IS_SIZED: bool = true;
    const ALIGN: usize = align_of::<T>();
    const FIXED_SIZE: usize = size_of::<T>();
    const ITEM_SIZE: usize = 0;
    type IfSized = T;

    #[inline(always)]
    unsafe fn from_parts(address: *mut u8, _: usize) -> *mut T {
        address.cast()
    }
}

// SAFETY: a slice is its items, back to back.
unsafe impl<T> Shape for [T] {
    const IS_SIZED: bool = false;
    const ALIGN: usize = align_of::<T>();
    const FIXED_SIZE: usize = 0;
    const ITEM_SIZE: usize = size_of::<T>();
    type IfSized = ();

    #[inline(always)]
    unsafe fn from_parts(address: *mut u8, len: usize) -> *mut [T] {
        ptr::slice_from_raw_parts_mut(address.cast(), len)
    }
}

// SAFETY: `str` is laid out as `[u8]`.
unsafe impl Shape for str {
    const IS_SIZED: bool = false;
    const ALIGN: usize = 1;
    const FIXED_SIZE: usize = 0;
    const ITEM_SIZE: usize = 1;
    type IfSized = ();

    #[inline(always)]
    unsafe fn from_parts(address: *mut u8, len: usize) -> *mut str {
        ptr::slice_from_raw_parts_mut(address, len) as *mut str
    }
}

impl<H, T> HeaderSlice<H, T> {
    const SLICE_OFFSET: usize = size_of::<H>().next_multiple_of(align_of::<T>());
}

// SAFETY: this follows the rules of `repr(C)`, and the pointer's metadata is the slice's length.
unsafe impl<H, T> Shape for HeaderSlice<H, T> {
    const IS_SIZED: bool = false;
    const ALIGN: usize = if align_of::<H>() > align_of::<T>() {
        align_of::<H>()
    } else {
        align_of::<T>()
    };
    const FIXED_SIZE: usize = Self::SLICE_OFFSET;
    const ITEM_SIZE: usize = size_of::<T>();
    type IfSized = ();

    #[inline(always)]
    unsafe fn from_parts(address: *mut u8, len: usize) -> *mut Self {
        ptr::slice_from_raw_parts_mut(address.cast::<T>(), len) as *mut Self
    }
}

/// # Safety
/// `write` leaves a valid `T` of `item_count()` items, or panics and leaves nothing to drop.
pub unsafe trait Emplace<T: ?Sized>: Sized {
    fn item_count(&self) -> usize;

    /// The value, if this has it in one piece. Only the source of a [`HeaderSlice`] does not.
    #[inline(always)]
    fn borrowed(&self) -> Option<&T> {
        None
    }

    /// # Safety
    /// `address` is aligned, unshared memory for a `T` of `item_count()` items.
    unsafe fn write(self, address: *mut u8);
}

// SAFETY: it moves the whole value.
unsafe impl<T> Emplace<T> for T {
    #[inline(always)]
    fn item_count(&self) -> usize {
        0
    }

    #[inline(always)]
    fn borrowed(&self) -> Option<&T> {
        Some(self)
    }

    #[inline(always)]
    unsafe fn write(self, address: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { address.cast::<T>().write(self) }
    }
}

/// Implements [`Emplace`] for a source that has a `len`.
macro_rules! emplace_items {
    // Moves the items out of a vector of some sort, which then forgets them.
    ([$($generics:tt)*] $source:ty => [$item:ty], moving) => {
        emplace_items!([$($generics)*] $source => [$item], |mut items, to| {
            to.cast::<$item>().copy_from_nonoverlapping(items.as_ptr(), items.len());
            items.set_len(0)
        });
    };
    ([$($generics:tt)*] $source:ty => $target:ty, |$items:pat_param, $address:ident| $write:expr) => {
        // SAFETY: each use below says how it writes `len` items.
        unsafe impl<$($generics)*> Emplace<$target> for $source {
            #[inline(always)]
            fn item_count(&self) -> usize {
                self.len()
            }

            #[inline(always)]
            fn borrowed(&self) -> Option<&$target> {
                Some(&self[..])
            }

            #[inline(always)]
            unsafe fn write(self, $address: *mut u8) {
                let $items = self;
                // SAFETY: the caller provides the memory for that many.
                unsafe { $write };
            }
        }
    };
}

// Copies the bytes.
emplace_items!([] &str => str, |text, to| to.copy_from_nonoverlapping(text.as_ptr(), text.len()));
emplace_items!([] String => str, |text, to| Emplace::<str>::write(text.as_str(), to));
// Clones each item; after a panic, `std` drops the clones made so far.
emplace_items!([T: Clone] &[T] => [T], |items, to| {
    (*<[MaybeUninit<T>]>::from_parts(to, items.len())).write_clone_of_slice(items)
});
// Moves the array.
emplace_items!([T, const N: usize] [T; N] => [T], |items, to| to.cast::<[T; N]>().write(items));
emplace_items!([T] Vec<T> => [T], moving);
emplace_items!([T, const N: usize] SmallVec<T, N> => [T], moving);
emplace_items!([T, const N: usize] Drained<'_, T, N> => [T], moving);

/// A list whose items move into the table, while the list itself stays in its caller's frame.
pub(in crate::engine) struct Drained<'list, T, const N: usize>(
    pub(in crate::engine) &'list mut SmallVec<T, N>,
);

impl<T, const N: usize> Deref for Drained<'_, T, N> {
    type Target = SmallVec<T, N>;

    #[inline(always)]
    fn deref(&self) -> &SmallVec<T, N> {
        self.0
    }
}

impl<T, const N: usize> DerefMut for Drained<'_, T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut SmallVec<T, N> {
        self.0
    }
}

impl<T, const N: usize> Borrow<[T]> for Drained<'_, T, N> {
    #[inline(always)]
    fn borrow(&self) -> &[T] {
        self.0
    }
}

// SAFETY: the slice, which may panic, goes first, while the header is still a local.
unsafe impl<H, T, S: Emplace<[T]>> Emplace<HeaderSlice<H, T>> for (H, S) {
    #[inline(always)]
    fn item_count(&self) -> usize {
        self.1.item_count()
    }

    #[inline(always)]
    unsafe fn write(self, address: *mut u8) {
        let (header, items) = self;
        // SAFETY: these are the two fields of the caller's memory.
        unsafe {
            items.write(address.add(HeaderSlice::<H, T>::SLICE_OFFSET));
            address.cast::<H>().write(header);
        }
    }
}

pub trait CloneSource: Shape {
    fn source(&self) -> impl Source<Self>;
}

impl<T: Clone> CloneSource for T {
    #[inline(always)]
    fn source(&self) -> impl Source<T> {
        self.clone()
    }
}

impl CloneSource for str {
    #[inline(always)]
    fn source(&self) -> impl Source<str> {
        self
    }
}

impl<T: Clone> CloneSource for [T] {
    #[inline(always)]
    fn source(&self) -> impl Source<[T]> {
        self
    }
}

impl<H: Clone, T: Clone> CloneSource for HeaderSlice<H, T> {
    #[inline(always)]
    fn source(&self) -> impl Source<Self> {
        (self.header.clone(), &self.slice)
    }
}
