//! Threads from the C library.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ptr;

/// The results of `work` on three threads at once.
pub fn race<R: Send, F: Fn() -> R + Sync>(work: F) -> [R; 3] {
    extern "C" fn run<R, F: Fn() -> R>(task: *mut c_void) -> *mut c_void {
        // SAFETY: `race` gives each thread a task of its own, and waits for it.
        let (work, result) = unsafe { &mut *task.cast::<(&F, Option<R>)>() };
        *result = Some(work());
        ptr::null_mut()
    }

    let mut tasks = [(); 3].map(|()| (&work, None::<R>));
    // SAFETY: the tasks outlive the threads, each of which is joined once.
    unsafe {
        let threads = tasks.each_mut().map(|task| {
            let (mut thread, task) = (MaybeUninit::uninit(), ptr::from_mut(task).cast());
            let error = libc::pthread_create(thread.as_mut_ptr(), ptr::null(), run::<R, F>, task);
            assert_eq!(error, 0);
            thread.assume_init()
        });
        for thread in threads {
            assert_eq!(libc::pthread_join(thread, ptr::null_mut()), 0);
        }
    }
    tasks.map(|(_, result)| result.expect("its thread has run"))
}
