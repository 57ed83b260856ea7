//! The types whose values a walk can follow a handle into.

use smallvec::SmallVec;

use super::{Mapper, Trace};
use crate::header_key::HeaderKey;
use crate::parts::{Parts, Whole};
use crate::{HeaderSlice, Internable, Kind};

/// A type that is both [`Trace`] and a [`Kind`], so that its `Id` is `Trace`. It is implemented for all of
/// them already.
#[expect(private_bounds, reason = "the private trait seals this one")]
pub trait TraceKind: Trace + Kind + MapValue {}

impl<T: ?Sized + Trace + Kind + MapValue> TraceKind for T {}

/// [`Trace::map_handles`] for unsized values too.
pub(super) trait MapValue: Internable {
    fn map_value(&self, mapper: &impl Mapper) -> impl Parts<Self>;
}

impl<T: Trace + Kind> MapValue for T {
    #[inline]
    fn map_value(&self, mapper: &impl Mapper) -> impl Parts<Self> {
        Whole(self.map_handles(mapper))
    }
}

impl MapValue for str {
    #[inline]
    fn map_value(&self, _: &impl Mapper) -> impl Parts<Self> {
        Whole(self)
    }
}

impl<I: Trace + Kind> MapValue for [I] {
    #[inline]
    fn map_value(&self, mapper: &impl Mapper) -> impl Parts<Self> {
        Whole(map_items(self, mapper))
    }
}

impl<H: Trace + Kind, I: Trace + Kind> MapValue for HeaderSlice<H, I> {
    #[inline]
    fn map_value(&self, mapper: &impl Mapper) -> impl Parts<Self> {
        HeaderKey {
            header: self.header.map_handles(mapper),
            slice: map_items(&self.slice, mapper),
        }
    }
}

#[inline]
fn map_items<I: Trace>(items: &[I], mapper: &impl Mapper) -> SmallVec<I, 8> {
    items.iter().map(|item| item.map_handles(mapper)).collect()
}
