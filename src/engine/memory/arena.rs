//! A lock-free bump allocator over chunks of the global allocator's, and the memory limit.

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use core::ptr::{self, NonNull};

use crate::CapacityError;
use crate::engine::sync::modelled_on_request::{AtomicPtr, AtomicUsize};
use crate::engine::sync::{Acquire, Relaxed, Release, point, unmodelled};

/// What Linux maps at once on x86-64 and aarch64. A first touch then costs a ninth as much a byte.
const HUGE_PAGE: usize = 2 << 20;
/// That of a leaf. What fits in a chunk then does not depend on where the allocator put it.
const CHUNK_ALIGN: usize = 128;
/// The first chunk holds an empty table.
const FIRST_CHUNK: usize = 384;
const SMALLEST_LATER_CHUNK: usize = 3072;
/// Plain maps may take one part in this many of the limit. Their words are copied when locking turns
/// on, which cannot fail, so this bounds how far that copy can pass the limit.
const PLAIN_SHARE: usize = 32;

/// The memory of one owner.
pub(crate) struct Arena {
    /// The chunks that allocations come from. With two, small ones can use up the rest of a chunk
    /// that was too full for a large one.
    open: [AtomicPtr<Chunk>; 2],
    /// Heads the list of all chunks. `Relaxed`: only `drop` reads it, after every other use.
    newest: unmodelled::AtomicPtr<Chunk>,
    /// These four are `Relaxed`: they are statistics, and publish nothing.
    used: unmodelled::AtomicUsize,
    used_by_plain_maps: unmodelled::AtomicUsize,
    /// What values own elsewhere. It is no part of `used`, so chunks do not grow with it.
    owned: unmodelled::AtomicUsize,
    limit: unmodelled::AtomicUsize,
    first_chunk: usize,
}

/// The start of an allocation.
struct Chunk {
    /// The offset of the first free byte. `Relaxed`: it only hands out disjoint ranges.
    cursor: AtomicUsize,
    layout: Layout,
    older: unmodelled::AtomicPtr<Chunk>,
}

impl Default for Arena {
    fn default() -> Self {
        Self::with_limit(usize::MAX)
    }
}

impl Arena {
    fn with_limit(limit: usize) -> Self {
        Self {
            open: Default::default(),
            newest: Default::default(),
            used: Default::default(),
            used_by_plain_maps: Default::default(),
            owned: Default::default(),
            limit: unmodelled::AtomicUsize::new(limit),
            first_chunk: FIRST_CHUNK,
        }
    }

    /// An arena without a limit, whose first chunk has at least `bytes`.
    pub(in crate::engine) fn sized_for(bytes: usize) -> Self {
        let mut arena = Self::default();
        arena.first_chunk = bytes.max(FIRST_CHUNK);
        arena
    }

    /// The size of one chunk that the allocations so far would fit in.
    pub(in crate::engine) fn filled(&self) -> usize {
        let room: usize = self.open_chunks().iter().map(|open| open.room).sum();
        self.used.load(Relaxed) - room
    }

    /// An empty arena with the same limit.
    pub(crate) fn successor(&self) -> Self {
        Self::with_limit(self.limit.load(Relaxed))
    }

    /// The bytes of all chunks, those that were accounted for, and those that values own.
    pub(crate) fn used(&self) -> usize {
        (self.used.load(Relaxed)).saturating_add(self.owned.load(Relaxed))
    }

    pub(crate) fn limit(&self) -> Option<usize> {
        Some(self.limit.load(Relaxed)).filter(|&limit| limit != usize::MAX)
    }

    pub(crate) fn set_limit(&self, limit: Option<usize>) {
        self.limit.store(limit.unwrap_or(usize::MAX), Relaxed);
    }

    pub(super) fn account(&self, old: usize, new: usize) {
        self.used.fetch_add(new.wrapping_sub(old), Relaxed);
    }

    pub(super) fn account_owned(&self, old: usize, new: usize) {
        self.owned.fetch_add(new.wrapping_sub(old), Relaxed);
    }

    /// Records that a plain map goes from `old` to `new` bytes, unless that is growth which the limit
    /// does not allow.
    pub(crate) fn admit_plain_map(&self, old: usize, new: usize) -> bool {
        let (limit, growth) = (self.limit.load(Relaxed), new.saturating_sub(old));
        let fits = growth == 0
            || self.used_by_plain_maps.load(Relaxed) + growth <= limit / PLAIN_SHARE
                && self.used().saturating_add(growth) <= limit;
        if fits {
            (self.used_by_plain_maps).fetch_add(new.wrapping_sub(old), Relaxed);
        }
        fits
    }

    pub(super) fn admit(&self, bytes: usize) -> Result<(), CapacityError> {
        let is_in_a_chunk = || self.open_chunks().iter().any(|open| open.room >= bytes);
        (self.admit_outside(bytes)).or_else(|refusal| is_in_a_chunk().ok_or(refusal))
    }

    /// As `admit`, for bytes that no chunk can hold.
    pub(in crate::engine) fn admit_outside(&self, bytes: usize) -> Result<(), CapacityError> {
        let limit = self.limit.load(Relaxed);
        (self.used().saturating_add(bytes) <= limit).ok_or(CapacityError::MemoryLimit { limit })
    }

    /// The one with less room comes first.
    fn open_chunks(&self) -> [OpenChunk<'_>; 2] {
        let [first, second] = self.open.each_ref().map(|cell| {
            // Acquire: pairs with the CAS in `try_allocate`.
            let chunk = NonNull::new(cell.load(point!("chunk-acquire", Acquire)));
            // SAFETY: an open chunk lives as long as the arena.
            let room = chunk.map_or(0, |chunk| unsafe { chunk.as_ref() }.room());
            OpenChunk { cell, chunk, room }
        });
        if first.room <= second.room {
            [first, second]
        } else {
            [second, first]
        }
    }

    /// Returns nothing if another thread opened a chunk first.
    pub(super) fn try_allocate(&self, layout: Layout) -> Option<NonNull<u8>> {
        let open = self.open_chunks();
        // SAFETY: see `open_chunks`.
        let take = |open: &OpenChunk<'_>| unsafe { Chunk::take(open.chunk?, layout) };
        if let Some(start) = open.iter().find_map(take) {
            return Some(start);
        }
        let [OpenChunk { cell, chunk, .. }, _] = open;
        let old = chunk.map_or(ptr::null_mut(), NonNull::as_ptr);
        let layout_of_chunk = self.next_chunk(layout);
        let new = Chunk::new(layout_of_chunk);
        // SAFETY: the chunk is this thread's until the CAS succeeds, and then the arena's.
        unsafe {
            let start = Chunk::take(new, layout).expect("the chunk was sized for it");
            // Release: pairs with `open_chunks`.
            let order = point!("chunk-release", Release);
            if (cell.compare_exchange(old, new.as_ptr(), order, Relaxed)).is_err() {
                Chunk::free(new);
                return None;
            }
            let older = self.newest.swap(new.as_ptr(), Relaxed);
            new.as_ref().older.store(older, Relaxed);
            self.account(0, layout_of_chunk.size());
            Some(start)
        }
    }

    /// A chunk with room for `request`. Chunks grow with the arena, as far as the limit allows.
    fn next_chunk(&self, request: Layout) -> Layout {
        let used = (self.used.load(Relaxed)).saturating_sub(self.used_by_plain_maps.load(Relaxed));
        let needed = size_of::<Chunk>().next_multiple_of(request.align()) + request.size();
        let wanted = if self.newest.load(Relaxed).is_null() {
            self.first_chunk
        } else if used < HUGE_PAGE {
            (used / 4).max(SMALLEST_LATER_CHUNK)
        } else {
            (used / 16).next_multiple_of(HUGE_PAGE)
        };
        // Requests this large would leave much of each chunk unused, so each gets one of its own size.
        let wanted = if needed > (wanted / 8).max(HUGE_PAGE / 16) {
            needed
        } else {
            wanted
        };
        let left = self.limit.load(Relaxed).saturating_sub(self.used());
        let size = wanted.min(left).max(needed);
        let align = if HAS_HUGE_PAGES && size >= HUGE_PAGE {
            HUGE_PAGE
        } else {
            CHUNK_ALIGN
        };
        Layout::from_size_align(size, align.max(request.align()))
            .unwrap_or_else(|_| handle_alloc_error(request))
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        let mut next = self.newest.load(Relaxed);
        while let Some(chunk) = NonNull::new(next) {
            // SAFETY: each chunk is listed once, and whatever pointed into it is gone.
            unsafe {
                next = chunk.as_ref().older.load(Relaxed);
                Chunk::free(chunk);
            }
        }
    }
}

struct OpenChunk<'arena> {
    cell: &'arena AtomicPtr<Chunk>,
    chunk: Option<NonNull<Chunk>>,
    room: usize,
}

impl Chunk {
    /// `layout` has room and alignment for the header.
    fn new(layout: Layout) -> NonNull<Self> {
        // SAFETY: the size is not zero.
        let Some(start) = NonNull::new(unsafe { alloc(layout) }) else {
            handle_alloc_error(layout)
        };
        if layout.align() >= HUGE_PAGE {
            ask_for_huge_pages(start, layout.size() / HUGE_PAGE * HUGE_PAGE);
        }
        let header = Self {
            cursor: AtomicUsize::new(size_of::<Self>()),
            layout,
            older: Default::default(),
        };
        // SAFETY: it was just allocated, with room for this.
        unsafe { start.cast().write(header) };
        start.cast()
    }

    fn room(&self) -> usize {
        self.layout.size() - self.cursor.load(Relaxed)
    }

    /// # Safety
    /// `chunk` came from `new`, and is not freed.
    unsafe fn take(chunk: NonNull<Self>, layout: Layout) -> Option<NonNull<u8>> {
        // SAFETY: the caller's promise.
        let header = unsafe { chunk.as_ref() };
        let base = chunk.addr().get();
        let aligned = |cursor: usize| (base + cursor).next_multiple_of(layout.align()) - base;
        let advance = |cursor| {
            let end = aligned(cursor).checked_add(layout.size())?;
            (end <= header.layout.size()).then_some(end)
        };
        let cursor = point!("bump", header.cursor.try_update(Relaxed, Relaxed, advance)).ok()?;
        // SAFETY: `advance` checked that the range is within the chunk.
        Some(unsafe { chunk.byte_add(aligned(cursor)).cast() })
    }

    /// # Safety
    /// `chunk` came from `new`, and nothing uses it any more.
    unsafe fn free(chunk: NonNull<Self>) {
        // SAFETY: the header records the allocation's layout.
        unsafe { dealloc(chunk.as_ptr().cast(), chunk.as_ref().layout) }
    }
}

cfg_select! {
    all(target_os = "linux", not(any(miri, uniquer_portable))) => {
        const HAS_HUGE_PAGES: bool = true;

        /// A system that has none refuses, and the memory works all the same.
        fn ask_for_huge_pages(start: NonNull<u8>, len: usize) {
            // SAFETY: this advice changes neither the contents nor the access rights of any memory.
            unsafe { libc::madvise(start.as_ptr().cast(), len, libc::MADV_HUGEPAGE) };
        }
    }
    _ => {
        const HAS_HUGE_PAGES: bool = false;

        fn ask_for_huge_pages(_start: NonNull<u8>, _len: usize) {}
    }
}
