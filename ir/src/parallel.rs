//! The engine's parallel helpers, kept off the pool while their caller is part of a dialect's load.
//!
//! A constructor or extension marks its own thread. These also cover the threads that it starts, and
//! the code that it calls in another copy of the library.

use std::ops::Range;

use uniquer::Context;

use crate::IrContext;

macro_rules! helpers {
    ($(fn $name:ident[$($generics:tt)*]($items:ident: $Items:ty, $each:ident: $Each:ty) $(-> $Output:ty)?;)*) => {$(
        #[doc = concat!("See [`Context::", stringify!($name), "`].")]
        pub fn $name<$($generics)*>(&self, $items: $Items, $each: $Each) $(-> $Output)? {
            let run = || Context::$name(self, $items, $each);
            if self.is_within_a_turn() {
                self.with_serial_helpers(run)
            } else {
                run()
            }
        }
    )*};
}

/// # Parallel helpers
///
/// These are [`Context`]'s. Within a dialect's constructor or an extension, they run their items in
/// order on the calling thread.
impl IrContext {
    helpers! {
        fn parallel_for[](range: Range<usize>, each: impl Fn(usize) + Sync);
        fn try_parallel_for[E: Send](
            range: Range<usize>, each: impl Fn(usize) -> Result<(), E> + Sync
        ) -> Result<(), E>;
        fn parallel_for_each['items, T: Sync](items: &'items [T], each: impl Fn(&'items T) + Sync);
        fn try_parallel_for_each['items, T: Sync, E: Send](
            items: &'items [T], each: impl Fn(&'items T) -> Result<(), E> + Sync
        ) -> Result<(), E>;
        fn parallel_for_each_mut[T: Send](items: &mut [T], each: impl Fn(&mut T) + Sync);
        fn try_parallel_for_each_mut[T: Send, E: Send](
            items: &mut [T], each: impl Fn(&mut T) -> Result<(), E> + Sync
        ) -> Result<(), E>;
        fn parallel_map['items, T: Sync, R: Send](
            items: &'items [T], map: impl Fn(&'items T) -> R + Sync
        ) -> Vec<R>;
        fn try_parallel_map['items, T: Sync, R: Send, E: Send](
            items: &'items [T], map: impl Fn(&'items T) -> Result<R, E> + Sync
        ) -> Result<Vec<R>, E>;
    }
}
