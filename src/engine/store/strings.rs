//! The standard library's other strings, which are stored as their bytes and compared in their own way.

use alloc::borrow::ToOwned;
use alloc::ffi::CString;
use core::borrow::Borrow;
use core::ffi::CStr;
use core::{ptr, slice};
#[cfg(feature = "std")]
use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use super::shape::{CloneSource, Emplace};
use super::{Shape, Source, Storable};

/// `$to_bytes` and `$from_bytes` are a pair of conversions that `std` documents as each other's inverse.
macro_rules! string_shape {
    ($string:ty, $owned:ty, |$value:ident| $to_bytes:expr, |$bytes:ident| $from_bytes:expr) => {
        // SAFETY: the items are the bytes of `$to_bytes`, which is all that `write` stores.
        unsafe impl Shape for $string {
            const IS_SIZED: bool = false;
            const ALIGN: usize = 1;
            const FIXED_SIZE: usize = 0;
            const ITEM_SIZE: usize = 1;
            type IfSized = ();

            #[inline(always)]
            unsafe fn from_parts(address: *mut u8, len: usize) -> *mut Self {
                // SAFETY: the caller's promise, so these bytes came from a whole value.
                let value = unsafe {
                    let $bytes = slice::from_raw_parts(address, len);
                    $from_bytes
                };
                ptr::from_ref(value).cast_mut()
            }
        }

        impl Storable for $string {
            type OwnedValue = $owned;

            unsafe fn read_out(value: &Self) -> $owned {
                value.to_owned()
            }
        }

        impl CloneSource for $string {
            #[inline(always)]
            fn source(&self) -> impl Source<Self> {
                self
            }
        }

        string_shape!(@source &$string => $string, |$value| $to_bytes);
        string_shape!(@source $owned => $string, |$value| $to_bytes);
    };
    (@source $source:ty => $string:ty, |$value:ident| $to_bytes:expr) => {
        // SAFETY: it copies `item_count` bytes.
        unsafe impl Emplace<$string> for $source {
            #[inline(always)]
            fn item_count(&self) -> usize {
                let $value: &$string = Borrow::<$string>::borrow(self);
                $to_bytes.len()
            }

            #[inline(always)]
            unsafe fn write(self, address: *mut u8) {
                let $value: &$string = Borrow::<$string>::borrow(&self);
                // SAFETY: the caller provides the memory for that many.
                unsafe { Emplace::<[u8]>::write($to_bytes, address) }
            }
        }
    };
}

string_shape!(CStr, CString, |text| text.to_bytes_with_nul(), |bytes| {
    CStr::from_bytes_with_nul_unchecked(bytes)
});
#[cfg(feature = "std")]
string_shape!(OsStr, OsString, |text| text.as_encoded_bytes(), |bytes| {
    OsStr::from_encoded_bytes_unchecked(bytes)
});
#[cfg(feature = "std")]
string_shape!(
    Path,
    PathBuf,
    |path| path.as_os_str().as_encoded_bytes(),
    |bytes| Path::new(OsStr::from_encoded_bytes_unchecked(bytes))
);
