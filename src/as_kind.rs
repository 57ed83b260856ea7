//! Which table of a context a value belongs in, where its type does not settle that.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::ffi::CString;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ffi::CStr;
#[cfg(feature = "std")]
use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use smallvec::SmallVec;

/// A way to pass a value of the kind `T` to a [`Context`](crate::Context).
///
/// Every type is one for itself. A `String`, a `&str`, a `Vec`, an array and their like are also one for
/// what they hold, which is nearly always what is meant. So a call with one of those compiles only if
/// something names the kind, and cannot fill or search a second table by mistake.
///
/// ```compile_fail,E0283
/// let cx = uniquer::Context::new();
/// cx.intern("x");
/// assert!(cx.get(&String::from("x")).is_some()); // type annotations needed
/// ```
///
/// Use the calls for text and slices, or name the kind:
///
/// ```
/// use uniquer::{Context, Id};
///
/// let (cx, name) = (Context::new(), String::from("x"));
/// let x = cx.intern_str(&name);
/// assert_eq!([cx.get_str("x"), cx.get::<str>(&name)], [Some(x); 2]);
///
/// let list: Id<[Id<str>]> = cx.intern(&vec![x, x]);
/// assert_eq!(cx.intern_slice(&[x, x]), list);
/// ```
#[diagnostic::on_unimplemented(
    message = "a `&{Self}` cannot be passed as a value of the kind `{T}`",
    note = "dereference it first, as in `&*value`"
)]
pub trait AsKind<T: ?Sized> {
    /// The value, as a `T`.
    fn as_kind(&self) -> &T;
}

impl<T: ?Sized> AsKind<T> for T {
    #[inline(always)]
    fn as_kind(&self) -> &T {
        self
    }
}

macro_rules! holders {
    ($generics:tt $kind:ty: $($holder:ty),*) => {$(
        holders!(@one $generics $kind, $holder);
    )*};
    (@one [$($generics:tt)*] $kind:ty, $holder:ty) => {
        impl<$($generics)*> AsKind<$kind> for $holder {
            #[inline(always)]
            fn as_kind(&self) -> &$kind {
                self
            }
        }
    };
}

holders!([T: ?Sized] T: &T, &mut T);
holders!([T: ?Sized + ToOwned] T: Cow<'_, T>);
holders!([] str: String, Box<str>, Rc<str>, Arc<str>);
holders!([I] [I]: Vec<I>, Box<[I]>, Rc<[I]>, Arc<[I]>);
holders!([] str: &String);
holders!([I] [I]: &Vec<I>);
holders!([I, const N: usize] [I]: [I; N], SmallVec<I, N>);
holders!([] CStr: CString, Box<CStr>, Arc<CStr>);
#[cfg(feature = "std")]
holders!([] OsStr: OsString, Box<OsStr>, Arc<OsStr>);
#[cfg(feature = "std")]
holders!([] Path: PathBuf, Box<Path>, Arc<Path>);
