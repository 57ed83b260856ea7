//! The types whose values a walk can follow a handle into.

use core::fmt;

use smallvec::SmallVec;

use super::{Mapper, Printer, Trace};
use crate::header_key::HeaderKey;
use crate::parts::{Parts, Whole};
use crate::{HeaderSlice, Internable, Kind};

/// A type that is both [`Trace`] and a [`Kind`], so that its `Id` is `Trace`. It is implemented for all of
/// them already.
#[expect(private_bounds, reason = "the private trait seals this one")]
pub trait TraceKind: Trace + Kind + MapValue {}

impl<T: ?Sized + Trace + Kind + MapValue> TraceKind for T {}

/// [`Trace::map_handles`] for unsized values too.
pub(super) trait MapValue: Internable + Trace {
    /// As [`Trace::fmt_resolved`], without the cells.
    fn fmt_identity(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fmt_resolved(printer, f)
    }

    /// The copy without its cells, and whether it has any.
    fn map_value(&self, mapper: &impl Mapper) -> (impl Parts<Self>, bool);

    /// Maps the cells, and gives the [`Trace::fill_cells`] that moves them to the stored copy.
    fn map_cells(&self, _: &impl Mapper) -> impl FnOnce(&Self, bool) -> bool {
        |_, _| true
    }
}

impl<T: Trace + Kind> MapValue for T {
    fn fmt_identity(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bare = self.without_cells();
        bare.as_ref().unwrap_or(self).fmt_resolved(printer, f)
    }

    #[inline]
    fn map_value(&self, mapper: &impl Mapper) -> (impl Parts<Self>, bool) {
        match self.without_cells() {
            Some(bare) => (Whole(bare.map_handles(mapper)), true),
            None => (Whole(self.map_handles(mapper)), false),
        }
    }

    fn map_cells(&self, mapper: &impl Mapper) -> impl FnOnce(&Self, bool) -> bool {
        let complete = self.map_handles(mapper);
        move |stored, is_frozen| stored.fill_cells(complete, is_frozen)
    }
}

impl<I: Trace + Kind> MapValue for [I] {
    #[inline]
    fn map_value(&self, mapper: &impl Mapper) -> (impl Parts<Self>, bool) {
        (Whole(map_items(self, mapper)), false)
    }
}

impl<H: Trace + Kind, I: Trace + Kind> MapValue for HeaderSlice<H, I> {
    #[inline]
    fn map_value(&self, mapper: &impl Mapper) -> (impl Parts<Self>, bool) {
        let header = self.header.map_handles(mapper);
        let slice = map_items(&self.slice, mapper);
        (HeaderKey { header, slice }, false)
    }
}

#[inline]
fn map_items<I: Trace>(items: &[I], mapper: &impl Mapper) -> SmallVec<I, 8> {
    items.iter().map(|item| item.map_handles(mapper)).collect()
}
