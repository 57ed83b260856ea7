//! One value of any shape, to and from serde.

use alloc::string::String;
use alloc::vec::Vec;
use std::ffi::{CStr, CString};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};

use crate::header_key::HeaderKey;
use crate::parts::{Parts, Whole};
use crate::{HeaderSlice, Internable, Interned};

/// A value that can be read into a table.
pub(crate) trait Loadable<'de>: Internable {
    type Owned: Deserialize<'de>;

    fn parts(value: Self::Owned) -> impl Parts<Self>;
}

impl<'de, T: Hash + Eq + Deserialize<'de>> Loadable<'de> for T {
    type Owned = T;

    fn parts(value: T) -> impl Parts<T> {
        Whole(value)
    }
}

macro_rules! loadable_strings {
    ($($string:ty: $owned:ty),*) => {$(
        impl Loadable<'_> for $string {
            type Owned = $owned;

            fn parts(text: $owned) -> impl Parts<Self> {
                Whole(text)
            }
        }
    )*};
}

loadable_strings!(str: String, CStr: CString, Path: PathBuf);
// serde has no form for it elsewhere.
#[cfg(any(unix, windows))]
loadable_strings!(std::ffi::OsStr: std::ffi::OsString);

impl<'de, I: Hash + Eq + Deserialize<'de>> Loadable<'de> for [I] {
    type Owned = Vec<I>;

    fn parts(items: Vec<I>) -> impl Parts<[I]> {
        Whole(items)
    }
}

impl<'de, H, I> Loadable<'de> for HeaderSlice<H, I>
where
    H: Hash + Eq + Deserialize<'de>,
    I: Hash + Eq + Deserialize<'de>,
{
    type Owned = (H, Vec<I>);

    fn parts((header, slice): (H, Vec<I>)) -> impl Parts<Self> {
        HeaderKey { header, slice }
    }
}

/// Saves the pair `(header, slice)`.
impl<H: Serialize, T: Serialize> Serialize for HeaderSlice<H, T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        (&self.header, &self.slice).serialize(serializer)
    }
}

/// Saves the value.
impl<T: ?Sized + Internable + Serialize> Serialize for Interned<'_, T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        (**self).serialize(serializer)
    }
}
