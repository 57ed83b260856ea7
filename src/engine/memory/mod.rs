//! Memory that lasts as long as its owner, and the two lock-free containers that the other layers
//! keep in it or beside it.
//!
//! An owner has one [`Arena`], and each of its tables draws on that through a [`Heap`]. Nothing in
//! an arena moves or is freed before all of it is, which is why readers need no guard.

mod arena;
mod cells;
mod chains;
mod owned;

use alloc::sync::Arc;
use core::alloc::Layout;
use core::ptr::NonNull;

pub(crate) use self::arena::Arena;
pub(super) use self::cells::Cells;
pub(super) use self::chains::Chains;
pub(super) use self::owned::Allowance;
use super::sync::Relaxed;
use super::sync::unmodelled::AtomicUsize;
use crate::CapacityError;

/// One table's share of an arena. It keeps the arena alive.
#[derive(Default)]
pub(super) struct Heap {
    arena: Arc<Arena>,
    /// These two are `Relaxed`: they are statistics, and publish nothing.
    bytes: AtomicUsize,
    owned: AtomicUsize,
}

impl Heap {
    pub(super) fn new(arena: Arc<Arena>) -> Self {
        Self {
            arena,
            bytes: AtomicUsize::new(0),
            owned: AtomicUsize::new(0),
        }
    }

    #[inline(always)]
    pub(super) fn arena(&self) -> &Arena {
        &self.arena
    }

    /// What this table has taken, and what its values own.
    pub(super) fn bytes(&self) -> usize {
        (self.bytes.load(Relaxed)).saturating_add(self.owned.load(Relaxed))
    }

    /// Says whether `bytes` more would stay within the memory limit. Allocating never checks that,
    /// so a caller that can fail asks first.
    pub(super) fn admit(&self, bytes: usize) -> Result<(), CapacityError> {
        self.arena.admit(bytes)
    }

    /// Records that something of the table's outside the arena went from `old` to `new` bytes.
    pub(super) fn account(&self, old: usize, new: usize) {
        self.bytes.fetch_add(new.wrapping_sub(old), Relaxed);
        self.arena.account(old, new);
    }

    /// Unwritten memory.
    pub(super) fn allocate(&self, layout: Layout) -> NonNull<u8> {
        self.bytes.fetch_add(layout.size(), Relaxed);
        loop {
            if let Some(start) = self.arena.try_allocate(layout) {
                return start;
            }
        }
    }

    /// Stores `value`, whose destructor the arena never runs.
    pub(super) fn store<T>(&self, value: T) -> NonNull<T> {
        let place = self.allocate(Layout::new::<T>()).cast();
        // SAFETY: it was just allocated for one `T`.
        unsafe { place.write(value) };
        place
    }

    /// Stores an `H` and then `len` items, which [`items_after`] finds.
    pub(super) fn store_with_items<H, T>(
        &self,
        header: H,
        len: usize,
        mut item: impl FnMut(usize) -> T,
    ) -> NonNull<H> {
        let layout = Layout::array::<T>(len).and_then(|items| Layout::new::<H>().extend(items));
        let (layout, _) = layout.expect("bookkeeping is smaller than what it describes");
        let start = self.allocate(layout).cast::<H>();
        // SAFETY: it was just allocated for these.
        unsafe {
            start.write(header);
            let items = items_after::<H, T>(start);
            (0..len).for_each(|position| items.add(position).write(item(position)));
        }
        start
    }
}

/// The first item behind a header.
///
/// # Safety
/// `header` came from [`Heap::store_with_items`] with the same types, or needs no padding before
/// items and has none.
#[inline(always)]
pub(super) unsafe fn items_after<H, T>(header: NonNull<H>) -> NonNull<T> {
    let offset = size_of::<H>().next_multiple_of(align_of::<T>());
    // SAFETY: `Layout::extend` gave the same offset, so it is within the allocation or at its end.
    unsafe { header.byte_add(offset).cast() }
}

/// Asks the processor to start loading `address`, which need not be valid.
#[inline(always)]
pub(super) fn prefetch<T>(address: *const T) {
    cfg_select! {
        all(target_arch = "x86_64", target_feature = "sse", not(uniquer_portable)) => {
            use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: the target has SSE, and a prefetch never faults.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
        }
        all(target_arch = "aarch64", not(any(miri, uniquer_portable))) => {
            // SAFETY: a prefetch never faults, and changes no state.
            unsafe {
                core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address,
                    options(readonly, nostack, preserves_flags));
            }
        }
        _ => {
            let _ = address;
        }
    }
}
