//! A table's memory: counted against a limit, and freed all at once when the table drops.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use super::sync::Relaxed;
use super::sync::unmodelled::{AtomicPtr, AtomicUsize};
use crate::CapacityError;

/// The bytes used by all tables of one owner, and their limit. `Relaxed` throughout: these are
/// statistics, and publish nothing.
pub(crate) struct Budget {
    used: AtomicUsize,
    limit: AtomicUsize,
}

impl Budget {
    pub(super) fn unlimited() -> Arc<Self> {
        Arc::new(Self {
            used: AtomicUsize::new(0),
            limit: AtomicUsize::new(usize::MAX),
        })
    }

    pub(crate) fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub(crate) fn set_limit(&self, limit: Option<usize>) {
        self.limit.store(limit.unwrap_or(usize::MAX), Relaxed);
    }
}

/// Owns every allocation that was [kept](Block::keep).
pub(super) struct Heap {
    budget: Arc<Budget>,
    bytes: AtomicUsize,
    /// `Relaxed`: only `drop` reads the list, and it follows every other use of the table.
    newest: AtomicPtr<Trailer>,
}

/// Sits at the end of each allocation and links the kept ones.
struct Trailer {
    start: NonNull<u8>,
    layout: Layout,
    older: *mut Trailer,
}

impl Heap {
    pub(super) fn new(budget: Arc<Budget>) -> Self {
        Self {
            budget,
            bytes: AtomicUsize::new(0),
            newest: AtomicPtr::default(),
        }
    }

    #[inline(always)]
    pub(super) fn draws_on(&self, budget: &Arc<Budget>) -> bool {
        Arc::ptr_eq(&self.budget, budget)
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Says whether `bytes` more would stay within the limit.
    pub(super) fn admit(&self, bytes: usize) -> Result<(), CapacityError> {
        let limit = self.budget.limit.load(Relaxed);
        if self.budget.used().saturating_add(bytes) > limit {
            return Err(CapacityError::MemoryLimit { limit });
        }
        Ok(())
    }

    /// Records that something of the table's went from `old` to `new` bytes.
    pub(super) fn account(&self, old: usize, new: usize) {
        for counter in [&self.bytes, &self.budget.used] {
            counter.fetch_add(new.wrapping_sub(old), Relaxed);
        }
    }

    /// Allocates `layout`, whatever the limit.
    pub(super) fn allocate(&self, layout: Layout, zeroed: bool) -> Block<'_> {
        let Ok((layout, trailer_offset)) = layout.extend(Layout::new::<Trailer>()) else {
            alloc::handle_alloc_error(layout)
        };
        let allocate = if zeroed {
            alloc::alloc_zeroed
        } else {
            alloc::alloc
        };
        // SAFETY: the trailer makes the size non-zero.
        let Some(start) = NonNull::new(unsafe { allocate(layout) }) else {
            alloc::handle_alloc_error(layout)
        };
        self.account(0, layout.size());
        // SAFETY: `extend` placed an aligned `Trailer` at this offset of the new allocation.
        let trailer = unsafe {
            let trailer = start.add(trailer_offset).cast::<Trailer>();
            trailer.write(Trailer {
                start,
                layout,
                older: ptr::null_mut(),
            });
            trailer
        };
        Block {
            heap: self,
            start,
            trailer,
        }
    }

    /// Stores `len` items until the table drops. Their destructors never run.
    pub(super) fn keep_slice<T>(&self, len: usize, item: impl FnMut(usize) -> T) -> Kept<[T]> {
        let layout = Layout::array::<T>(len).expect("the slice is larger than the address space");
        let first = self.allocate(layout, false).keep().cast::<T>();
        // SAFETY: it was just allocated for that many, and is kept.
        unsafe { Kept::write_slice(first, len, item) }
    }

    /// Frees one allocation and returns its trailer.
    ///
    /// # Safety
    /// `trailer` came from this heap's `allocate`, and nothing uses the allocation any more.
    unsafe fn free(trailer: NonNull<Trailer>) -> Trailer {
        // SAFETY: the trailer records the allocation's own address and layout.
        unsafe {
            let trailer = trailer.read();
            alloc::dealloc(trailer.start.as_ptr(), trailer.layout);
            trailer
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        let mut next = self.newest.load(Relaxed);
        while let Some(trailer) = NonNull::new(next) {
            // SAFETY: each kept allocation is listed once, and the table is gone.
            next = unsafe { Self::free(trailer) }.older;
        }
        self.account(self.bytes(), 0);
    }
}

/// An allocation that is freed on drop unless kept.
pub(super) struct Block<'heap> {
    heap: &'heap Heap,
    pub(super) start: NonNull<u8>,
    trailer: NonNull<Trailer>,
}

impl Block<'_> {
    /// Hands the allocation to the heap.
    pub(super) fn keep(self) -> NonNull<u8> {
        let block = ManuallyDrop::new(self);
        let trailer = block.trailer.as_ptr();
        // SAFETY: nobody else touches this trailer before the heap drops.
        unsafe { (*trailer).older = block.heap.newest.swap(trailer, Relaxed) };
        block.start
    }
}

impl Drop for Block<'_> {
    fn drop(&mut self) {
        // SAFETY: a block that was not kept was not published either.
        let freed = unsafe { Heap::free(self.trailer) };
        self.heap.account(freed.layout.size(), 0);
    }
}

/// A shared reference into a [`Heap`]. The engine stores one only inside the table that owns
/// that heap, or in a local while that table is borrowed.
pub(super) struct Kept<T: ?Sized>(NonNull<T>);

impl<T: ?Sized> Clone for Kept<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Kept<T> {}

impl<T> Kept<[T]> {
    /// # Safety
    /// `first` is unshared room for `len` items, in an allocation that a heap keeps.
    pub(super) unsafe fn write_slice(
        first: NonNull<T>,
        len: usize,
        mut item: impl FnMut(usize) -> T,
    ) -> Self {
        for position in 0..len {
            // SAFETY: the caller's promise.
            unsafe { first.add(position).write(item(position)) };
        }
        Self(NonNull::slice_from_raw_parts(first, len))
    }
}

impl<T: ?Sized> Kept<T> {
    pub(super) fn as_ptr(self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T: ?Sized> Deref for Kept<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the heap initialised the value, and outlives this pointer (see the type).
        unsafe { self.0.as_ref() }
    }
}
