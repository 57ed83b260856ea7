//! What a model can ask for: that the arena's atomics are loom's, and that the engine runs as it does
//! without `std`.

use std::cell::Cell;
use std::sync::atomic::{self, Ordering};

use super::watched;

std::thread_local!(static IS_REQUESTED: Cell<bool> = const { Cell::new(false) });

/// Has loom explore the arenas' atomics that are made from now on, or stop doing so.
pub fn model_arenas(is_requested: bool) {
    IS_REQUESTED.set(is_requested);
}

std::thread_local!(static KNOWS_THREADS: Cell<bool> = const { Cell::new(true) });

/// Has the engine run as it does without `std`, for the rest of this test.
pub fn model_without_std() {
    KNOWS_THREADS.set(false);
}

pub(super) fn knows_threads() -> bool {
    KNOWS_THREADS.get()
}

macro_rules! on_request {
    ($name:ident $(<$T:ident>)?: $value:ty, $(fn $method:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        pub(crate) enum $name$(<$T>)? {
            Modelled(watched::$name$(<$T>)?),
            Real(atomic::$name$(<$T>)?),
        }

        impl$(<$T>)? Default for $name$(<$T>)? {
            fn default() -> Self {
                Self::new(Default::default())
            }
        }

        impl$(<$T>)? $name$(<$T>)? {
            pub(crate) fn new(value: $value) -> Self {
                if IS_REQUESTED.get() {
                    Self::Modelled(watched::$name::new(value))
                } else {
                    Self::Real(atomic::$name::new(value))
                }
            }

            $(pub(crate) fn $method(&self, $($argument: $type),*) -> $result {
                match self {
                    Self::Modelled(atomic) => atomic.$method($($argument),*),
                    Self::Real(atomic) => atomic.$method($($argument),*),
                }
            })*
        }
    };
}

on_request! {
    AtomicPtr<T>: *mut T,
    fn load(order: Ordering) -> *mut T;
    fn compare_exchange(old: *mut T, new: *mut T, success: Ordering, failure: Ordering) -> Result<*mut T, *mut T>;
}

on_request! {
    AtomicUsize: usize,
    fn load(order: Ordering) -> usize;
    fn try_update(success: Ordering, failure: Ordering, update: impl FnMut(usize) -> Option<usize>) -> Result<usize, usize>;
}
