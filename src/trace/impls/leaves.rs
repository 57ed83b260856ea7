//! Types that hold no handle.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::ffi::CString;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::sync::Arc;
use core::cmp::Ordering;
use core::ffi::CStr;
use core::fmt;
use core::marker::PhantomData;
use core::num::NonZero;
use core::time::Duration;
#[cfg(feature = "std")]
use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use crate::parts::{Parts, Whole};
use crate::trace::kind::MapValue;
use crate::{Mapper, Printer, Schema, Trace};

/// The methods of `Trace` for a type that is `Clone` and `Debug`, and holds no handle.
#[doc(hidden)]
#[macro_export]
macro_rules! __trace_leaf {
    ($description:expr) => {
        #[inline]
        fn map_handles(&self, _: &impl $crate::Mapper) -> Self {
            ::core::clone::Clone::clone(self)
        }

        fn fmt_resolved(
            &self,
            _: &$crate::Printer<'_>,
            f: &mut ::core::fmt::Formatter<'_>,
        ) -> ::core::fmt::Result {
            ::core::fmt::Debug::fmt(self, f)
        }

        fn describe(schema: &mut $crate::Schema) {
            schema.write($description);
        }
    };
}

macro_rules! leaves {
    (text: $($text:ty),*) => {$(
        impl Trace for $text {
            __trace_leaf!("str");
        }
    )*};
    (integers: $($integer:ident),*) => {$(
        leaves!($integer);

        impl Trace for NonZero<$integer> {
            __trace_leaf!(stringify!($integer));
        }
    )*};
    ($($name:ident),*) => {$(
        impl Trace for $name {
            __trace_leaf!(stringify!($name));
        }
    )*};
}

leaves!(text: &str, String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str>);
leaves!(integers: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
leaves!(bool, char, f32, f64, CString, Duration, Ordering);
#[cfg(feature = "std")]
leaves!(OsString, PathBuf);

impl Trace for () {
    __trace_leaf!("()");
}

impl<T: ?Sized> Trace for PhantomData<T> {
    __trace_leaf!("()");
}

macro_rules! unsized_leaves {
    ($($string:ty: $owned:ty),*) => {$(
        impl Trace for $string {
            fn fmt_resolved(&self, _: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(self, f)
            }

            fn describe(schema: &mut Schema) {
                <$owned>::describe(schema);
            }
        }

        impl MapValue for $string {
            #[inline]
            fn map_value(&self, _: &impl Mapper) -> (impl Parts<Self>, bool) {
                (Whole(self), false)
            }
        }
    )*};
}

unsized_leaves!(str: String, CStr: CString);
#[cfg(feature = "std")]
unsized_leaves!(OsStr: OsString, Path: PathBuf);
