//! Two measures of memory: bytes requested from the allocator, and bytes resident; and
//! the warming of free pages.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

// Both are statistics that one thread sets and reads, so `Relaxed` publishes nothing.
static COUNTING: AtomicBool = AtomicBool::new(false);
static LIVE: AtomicIsize = AtomicIsize::new(0);

/// The system allocator. It counts only in the growth suite; elsewhere it adds one load per call.
pub struct CountingAllocator;

#[inline]
fn count(freed: usize, allocated: usize) {
    if COUNTING.load(Relaxed) {
        LIVE.fetch_add(allocated.cast_signed() - freed.cast_signed(), Relaxed);
    }
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(layout.size(), size);
        // SAFETY: the caller's contract is `System`'s, and `block` came from it.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        // SAFETY: the caller's contract is `System`'s, and `block` came from it.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Measures what the process has gained since the meter was started.
pub(crate) struct Meter {
    resident: Option<f64>,
}

impl Meter {
    pub(crate) fn start() -> Self {
        let resident = resident_bytes();
        COUNTING.store(true, Relaxed);
        Self { resident }
    }

    /// Bytes requested and not freed; and growth in resident bytes, where the system reports it.
    pub(crate) fn stop(self) -> (f64, Option<f64>) {
        COUNTING.store(false, Relaxed);
        let growth = resident_bytes()
            .zip(self.resident)
            .map(|(now, before)| now - before);
        (LIVE.swap(0, Relaxed) as f64, growth)
    }
}

/// Resident anonymous memory, which leaves out the mapped keys. Linux only.
fn resident_bytes() -> Option<f64> {
    let kibibytes = crate::workspace::system_fact("/proc/self/smaps_rollup", "Anonymous")?;
    Some(kibibytes.strip_suffix(" kB")?.parse::<f64>().ok()? * 1024.0)
}

/// Keeps free memory cheap to touch, for as long as it lives.
///
/// A virtual machine may hand large free blocks back to its host, and the next touch of such a page
/// then costs several times a normal page fault. Whichever subject met those pages would lose. This
/// touches a region and frees all of it but one page in every 256 KiB, which leaves free blocks that
/// are too small to be handed back, and that Linux uses first.
pub(crate) struct WarmPages {
    _region: memmap2::MmapMut,
}

impl WarmPages {
    /// Warms about `bytes` bytes. It has an effect on Linux only.
    pub(crate) fn new(bytes: usize) -> std::io::Result<Self> {
        const STRIDE: usize = 256 << 10;
        let region = memmap2::MmapOptions::new()
            .len(bytes.next_multiple_of(STRIDE))
            .populate()
            .map_anon()?;
        #[cfg(target_os = "linux")]
        for start in (0..region.len()).step_by(STRIDE) {
            const KEPT: usize = 4096;
            // SAFETY: nothing borrows the region, and nothing ever reads it.
            unsafe {
                region.unchecked_advise_range(
                    memmap2::UncheckedAdvice::DontNeed,
                    start + KEPT,
                    STRIDE - KEPT,
                )
            }?;
        }
        Ok(Self { _region: region })
    }
}

/// Touches about `bytes` bytes of huge pages and frees them, so that Linux gives them out next.
///
/// They are large enough to be handed back to the host after a second or two, so this comes right before
/// a sample. It has an effect on Linux only, where that has huge pages.
pub(crate) fn warm_huge_pages(bytes: usize) -> std::io::Result<()> {
    const HUGE_PAGE: usize = 2 << 20;
    let mut region = memmap2::MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE))?;
    #[cfg(target_os = "linux")]
    let _ = region.advise(memmap2::Advice::HugePage);
    region
        .iter_mut()
        .step_by(HUGE_PAGE)
        .for_each(|byte| *byte = 1);
    std::hint::black_box(&region);
    Ok(())
}
