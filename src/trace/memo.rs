//! One number for each handle that a walk has met.

use alloc::vec::Vec;
use core::any::TypeId;

use hashbrown::HashMap;

use crate::{DefaultHashBuilder, Id};

/// Neighbouring handles share a page. Pages are found by hash, so values that are never met cost nothing.
const PAGE_LEN: u64 = 32;

/// Every number starts as zero.
#[derive(Default)]
pub(super) struct Memo {
    page_starts: HashMap<(TypeId, u64), usize, DefaultHashBuilder>,
    pub(super) numbers: Vec<u64>,
}

impl Memo {
    /// Where the number of `id` is in `numbers`.
    #[inline]
    pub(super) fn position<T: ?Sized + 'static>(&mut self, id: Id<T>) -> usize {
        let bits = id.bits().get();
        let page = (TypeId::of::<T>(), bits / PAGE_LEN);
        let start = (self.page_starts.get(&page).copied()).unwrap_or_else(|| self.add_page(page));
        start + (bits % PAGE_LEN) as usize
    }

    #[cold]
    fn add_page(&mut self, page: (TypeId, u64)) -> usize {
        let start = self.numbers.len();
        self.numbers.extend([0; PAGE_LEN as usize]);
        self.page_starts.insert(page, start);
        start
    }
}
