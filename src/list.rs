//! Keys for values that are built from parts.

use std::hash::Hash;

use equivalent::Equivalent;
use smallvec::SmallVec;

use crate::HeaderSlice;

/// Holds a list from an iterator: up to 16 items without the heap.
pub(crate) type ListBuffer<I> = SmallVec<[I; 16]>;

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
