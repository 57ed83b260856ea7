//! Many small things of one size from few allocations.

use std::alloc::Layout;
use std::ptr::NonNull;

use super::heap::Heap;

/// Larger batches gain nothing, and each thread may leave one mostly unused.
const MAX_BATCH_BYTES: usize = 256 * 1024;

/// One thread's supply of places for a `T`, which last as long as their table. Taking them in
/// batches keeps them close together, and spares the allocator a system call for each.
pub(super) struct Slab<T> {
    next: NonNull<T>,
    left: usize,
    allocated: usize,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self {
            next: NonNull::dangling(),
            left: 0,
            allocated: 0,
        }
    }
}

impl<T> Slab<T> {
    /// An unwritten place. It is the same one until `advance` is called.
    pub(super) fn peek(&mut self, heap: &Heap) -> NonNull<T> {
        if self.left == 0 {
            let wanted = (self.allocated / 2).clamp(1, MAX_BATCH_BYTES / size_of::<T>());
            let fits = heap.admit(wanted * size_of::<T>()).is_ok();
            self.left = if fits { wanted } else { 1 };
            self.allocated += self.left;
            let layout = Layout::array::<T>(self.left).expect("a batch is small");
            self.next = heap.allocate(layout, false).keep().cast();
        }
        self.next
    }

    /// Gives up the place that `peek` has just returned.
    pub(super) fn advance(&mut self) {
        self.left = self.left.checked_sub(1).expect("`peek` came first");
        // SAFETY: there was a place left, so this is at most the end of the batch.
        self.next = unsafe { self.next.add(1) };
    }
}
