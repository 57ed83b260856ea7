//! Keys for values that are built from parts.

use std::hash::Hash;

use equivalent::Equivalent;
use smallvec::SmallVec;

use crate::HeaderSlice;

/// Holds a list from an iterator: up to 16 items without the heap.
pub(crate) type ListBuffer<I> = SmallVec<[I; 16]>;

/// A list that was just gathered. It is compared in place and item by item, since a wider read of
/// items that were written one by one stalls the processor.
pub(crate) struct ListKey<'a, I>(pub(crate) &'a mut ListBuffer<I>);

impl<I: Eq> Equivalent<[I]> for ListKey<'_, I> {
    #[inline(always)]
    fn equivalent(&self, items: &[I]) -> bool {
        self.0.len() == items.len() && self.0.iter().zip(items).all(|(left, right)| left == right)
    }
}

/// Stands for a [`HeaderSlice`], and hashes as one.
#[derive(Hash)]
pub(crate) struct HeaderKey<'a, H, I> {
    pub(crate) header: H,
    pub(crate) slice: &'a [I],
}

impl<H: Eq, I: Eq> Equivalent<HeaderSlice<H, I>> for HeaderKey<'_, H, I> {
    #[inline]
    fn equivalent(&self, value: &HeaderSlice<H, I>) -> bool {
        self.header == value.header && *self.slice == value.slice
    }
}
