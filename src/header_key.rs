//! The key for a header and a slice that are not yet one value.

use std::hash::Hash;

use equivalent::Equivalent;

use crate::HeaderSlice;
use crate::engine::same_items;

/// Stands for a [`HeaderSlice`], and hashes as one.
#[derive(Hash)]
pub(crate) struct HeaderKey<'a, H, I> {
    pub(crate) header: H,
    pub(crate) slice: &'a [I],
}

impl<H: Eq, I: Eq> Equivalent<HeaderSlice<H, I>> for HeaderKey<'_, H, I> {
    #[inline(always)]
    fn equivalent(&self, value: &HeaderSlice<H, I>) -> bool {
        self.header == value.header && same_items(self.slice, &value.slice)
    }
}
