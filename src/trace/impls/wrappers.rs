//! Types around one or two values.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use core::cmp::Reverse;
use core::fmt;
use core::ops::Range;

use crate::{Mapper, Printer, Schema, Trace};

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        /// Each pointer gets a copy of its own.
        impl<T: Trace> Trace for $pointer<T> {
            #[inline]
            fn map_handles(&self, mapper: &impl Mapper) -> Self {
                Self::new(T::map_handles(self, mapper))
            }

            fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                T::fmt_resolved(self, printer, f)
            }

            fn describe(schema: &mut Schema) {
                T::describe(schema);
            }
        }
    )*};
}

pointers!(Box, Rc, Arc);

impl<T: Trace> Trace for Option<T> {
    #[inline]
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        self.as_ref().map(|value| value.map_handles(mapper))
    }

    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.as_ref().map(|value| printer.debug(value)), f)
    }

    fn describe(schema: &mut Schema) {
        schema.enclose("Option<", T::describe, ">");
    }
}

impl<T: Trace, E: Trace> Trace for Result<T, E> {
    #[inline]
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        let result = self.as_ref().map(|value| value.map_handles(mapper));
        result.map_err(|error| error.map_handles(mapper))
    }

    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let result = self.as_ref().map(|value| printer.debug(value));
        fmt::Debug::fmt(&result.map_err(|error| printer.debug(error)), f)
    }

    fn describe(schema: &mut Schema) {
        schema.enclose("Result", <(T, E)>::describe, "");
    }
}

impl<T: Trace> Trace for Range<T> {
    #[inline]
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        self.start.map_handles(mapper)..self.end.map_handles(mapper)
    }

    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&(printer.debug(&self.start)..printer.debug(&self.end)), f)
    }

    fn describe(schema: &mut Schema) {
        schema.enclose("Range<", T::describe, ">");
    }
}

impl<T: Trace> Trace for Reverse<T> {
    #[inline]
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        Self(self.0.map_handles(mapper))
    }

    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&Reverse(printer.debug(&self.0)), f)
    }

    fn describe(schema: &mut Schema) {
        T::describe(schema);
    }
}
