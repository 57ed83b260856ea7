//! What `std` would bring. If anything linked that, its panic handler would clash with this one.

use alloc::format;
use core::alloc::{GlobalAlloc, Layout};
use core::panic::PanicInfo;

#[unsafe(no_mangle)]
extern "C" fn main() -> libc::c_int {
    crate::check_all();
    0
}

#[panic_handler]
fn fail(info: &PanicInfo<'_>) -> ! {
    let message = format!("{info}\n");
    // SAFETY: the buffer has that many bytes.
    unsafe {
        libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
        libc::abort()
    }
}

/// The prebuilt `alloc` names this, though nothing unwinds.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}

#[global_allocator]
static ALLOCATOR: CAllocator = CAllocator;

struct CAllocator;

// SAFETY: the C library gives blocks of that size and alignment, and takes them back.
unsafe impl GlobalAlloc for CAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the size is a multiple of the alignment.
        unsafe { libc::aligned_alloc(layout.align(), layout.pad_to_align().size()).cast() }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: `alloc` gave it.
        unsafe { libc::free(block.cast()) }
    }
}
