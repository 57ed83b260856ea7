//! The key for a header and a slice that are not yet one value.

use core::borrow::Borrow;
use core::hash::Hash;

use equivalent::Equivalent;

use crate::HeaderSlice;
use crate::engine::same_items;

/// Stands for a [`HeaderSlice`], and hashes as one if `L` hashes as a slice.
#[derive(Hash)]
pub(crate) struct HeaderKey<H, L> {
    pub(crate) header: H,
    pub(crate) slice: L,
}

impl<H: Eq, I: Eq, L: Borrow<[I]>> Equivalent<HeaderSlice<H, I>> for HeaderKey<H, L> {
    #[inline(always)]
    fn equivalent(&self, value: &HeaderSlice<H, I>) -> bool {
        self.header == value.header && same_items(self.slice.borrow(), &value.slice)
    }
}
