//! An allocator that counts, gives exactly the alignment asked for, and gives no zeroes unasked.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

/// What live bytes may vary by without a leak: the test harness runs beside the test, and the epoch
/// collector frees its own records late.
pub const NOISE: isize = 64 * 1024;

static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

thread_local!(static THREAD: Cell<Tally> = const { Cell::new(Tally { bytes: 0, calls: 0 }) });

/// What one thread has allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    /// Less what it has freed.
    pub bytes: isize,
    pub calls: usize,
}

pub fn live_bytes() -> isize {
    LIVE_BYTES.load(Relaxed)
}

/// The live bytes once the epoch collector has caught up. Each split leaves it a record of 2 KiB,
/// and a thread may hold 64 spent ones until its next split. So this inserts and splits a few times.
pub fn settled_bytes() -> isize {
    for _ in 0..8 {
        let numbers = uniquer::Interner::<u16>::new();
        (0..1100).for_each(|number| _ = numbers.intern(&number));
    }
    live_bytes()
}

/// Runs `work`, and says what the calling thread allocated meanwhile.
pub fn tally<R>(work: impl FnOnce() -> R) -> (R, Tally) {
    let before = THREAD.get();
    let result = work();
    let after = THREAD.get();
    let (bytes, calls) = (after.bytes - before.bytes, after.calls - before.calls);
    (result, Tally { bytes, calls })
}

fn count(bytes: isize) {
    LIVE_BYTES.fetch_add(bytes, Relaxed);
    THREAD.with(|thread| {
        thread.update(|tally| Tally {
            bytes: tally.bytes + bytes,
            calls: tally.calls + usize::from(bytes > 0),
        });
    });
}

/// A block of twice the alignment, with room to start one alignment in.
fn padded(layout: Layout) -> Layout {
    Layout::from_size_align(layout.size() + layout.align(), layout.align() * 2).unwrap()
}

struct Grudging;

#[global_allocator]
static ALLOCATOR: Grudging = Grudging;

// SAFETY: each block is an aligned part of one of the system's, which `dealloc` finds again.
unsafe impl GlobalAlloc for Grudging {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the padded layout is not empty, and has `size` bytes after the first `align`.
        unsafe {
            let block = System.alloc(padded(layout));
            if block.is_null() {
                return block;
            }
            count(layout.size().cast_signed());
            let start = block.add(layout.align());
            start.write_bytes(0xA5, layout.size());
            start
        }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        count(-layout.size().cast_signed());
        // SAFETY: this undoes `alloc`.
        unsafe { System.dealloc(start.sub(layout.align()), padded(layout)) }
    }
}
