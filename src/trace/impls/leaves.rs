//! Types that hold no handle.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::ffi::CString;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::sync::Arc;
use core::cmp::Ordering;
use core::fmt;
use core::marker::PhantomData;
use core::num::NonZero;
use core::time::Duration;
#[cfg(feature = "std")]
use std::{ffi::OsString, path::PathBuf};

use crate::{Printer, Schema, Trace};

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

impl Trace for str {
    fn fmt_resolved(&self, _: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }

    fn describe(schema: &mut Schema) {
        String::describe(schema);
    }
}
