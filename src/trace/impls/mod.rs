//! `Trace` for handles and for the standard library's types.
//!
//! Types that serde saves alike describe themselves alike, so a `Vec` can become a boxed slice and still
//! load.

mod keyed;
mod leaves;
mod sequences;
mod wrappers;

use core::fmt;

use super::{Mapper, Printer, Schema, Trace, TraceKind};
use crate::{Id, ShortId};

impl<T: ?Sized + TraceKind> Trace for Id<T> {
    #[inline]
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        mapper.map_id(*self)
    }

    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printer.handle(*self, f)
    }

    fn describe(schema: &mut Schema) {
        schema.handle::<T>();
    }
}

/// It counts as a handle of the owner that is being read. Put one of another owner in a `#[trace(skip)]`
/// field or, where the roots are saved, keep its `index()`.
impl<T: ?Sized + TraceKind> Trace for ShortId<T> {
    #[inline]
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        let id = mapper.copying().source().widen(*self);
        mapper.map_id(id).short()
    }

    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printer.handle(printer.source.widen(*self), f)
    }

    fn describe(schema: &mut Schema) {
        Id::<T>::describe(schema);
    }
}
