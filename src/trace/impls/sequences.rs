//! Lists and tuples, whose items keep their order.

use alloc::boxed::Box;
use alloc::collections::{LinkedList, VecDeque};
use alloc::format;
use alloc::rc::Rc;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use smallvec::SmallVec;

use crate::{HeaderSlice, Mapper, Printer, Schema, Trace};

fn fmt_list<'item, T: Trace + 'item>(
    items: impl Iterator<Item = &'item T>,
    printer: &Printer<'_>,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let items = items.map(|item| printer.debug(item));
    f.debug_list().entries(items).finish()
}

impl<T: Trace> Trace for [T] {
    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt_list(self.iter(), printer, f)
    }

    fn describe(schema: &mut Schema) {
        schema.enclose("[", T::describe, "]");
    }
}

macro_rules! lists {
    ($($list:ty $(where const $len:ident)?),*) => {$(
        impl<T: Trace $(, const $len: usize)?> Trace for $list {
            #[inline]
            fn map_handles(&self, mapper: &impl Mapper) -> Self {
                self.iter().map(|item| item.map_handles(mapper)).collect()
            }

            fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt_list(self.iter(), printer, f)
            }

            fn describe(schema: &mut Schema) {
                <[T]>::describe(schema);
            }
        }
    )*};
}

lists!(Vec<T>, VecDeque<T>, LinkedList<T>, Box<[T]>, Rc<[T]>, Arc<[T]>, SmallVec<T, N> where const N);

impl<T: Trace, const N: usize> Trace for [T; N] {
    #[inline]
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        self.each_ref().map(|item| item.map_handles(mapper))
    }

    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt_list(self.iter(), printer, f)
    }

    fn describe(schema: &mut Schema) {
        schema.enclose("[", T::describe, &format!(";{N}]"));
    }
}

impl<H: Trace, T: Trace> Trace for HeaderSlice<H, T> {
    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HeaderSlice")
            .field("header", &printer.debug(&self.header))
            .field("slice", &printer.debug(&self.slice))
            .finish()
    }

    fn describe(schema: &mut Schema) {
        <(H, Vec<T>)>::describe(schema);
    }
}

/// Implements `Trace` for the tuple of all the given items, and for each shorter one.
macro_rules! tuples {
    () => {};
    ($First:ident $first:ident $(, $Item:ident $item:ident)*) => {
        impl<$First: Trace, $($Item: Trace),*> Trace for ($First, $($Item),*) {
            #[inline]
            fn map_handles(&self, mapper: &impl Mapper) -> Self {
                let ($first, $($item),*) = self;
                ($first.map_handles(mapper), $($item.map_handles(mapper)),*)
            }

            fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let ($first, $($item),*) = self;
                fmt::Debug::fmt(&(printer.debug($first), $(printer.debug($item)),*), f)
            }

            fn describe(schema: &mut Schema) {
                schema.enclose("(", $First::describe, "");
                $(schema.enclose(",", $Item::describe, "");)*
                schema.write(")");
            }
        }

        tuples!($($Item $item),*);
    };
}

tuples!(A a, B b, C c, D d, E e, G g, H h, I i, J j, K k, L l, M m);
