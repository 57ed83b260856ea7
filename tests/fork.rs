//! A context goes on working in the child of a `fork`. This is the only test in its process, so
//! that no other test's thread holds a lock at that moment.

#![cfg(unix)]

use std::panic::{self, AssertUnwindSafe};
use std::sync::Barrier;
use std::thread;

use uniquer::{Context, Threading};

/// Runs `work` in a child process, and returns its status as `waitpid` gives it.
fn status_of_child(work: impl FnOnce()) -> i32 {
    let mut status = -1;
    // SAFETY: the parent's other threads are parked and hold no lock that the child takes. The
    // child never returns into the test harness.
    unsafe {
        let child = libc::fork();
        assert!(child >= 0, "fork failed");
        if child == 0 {
            // A hang ends in a signal.
            libc::alarm(60);
            let outcome = panic::catch_unwind(AssertUnwindSafe(work));
            // Unlike `_exit`, this runs the thread-local destructors.
            libc::exit(outcome.is_err().into());
        }
        libc::waitpid(child, &raw mut status, 0);
    }
    status
}

#[test]
fn a_child_interns_changes_the_mode_drops_the_context_and_exits() {
    for threading in [Threading::Enabled, Threading::Disabled] {
        let cx = std::sync::RwLock::new(Some(Context::with_threading(threading)));
        let intern = |number: u32| cx.read().unwrap().as_ref().unwrap().intern(&number);
        let (interned, forked) = (Barrier::new(2), Barrier::new(2));
        let status = thread::scope(|threads| {
            // This thread has used the context and may own its plain map. The child lacks it.
            threads.spawn(|| {
                if threading == Threading::Disabled {
                    (cx.read().unwrap().as_ref().unwrap()).disable_multithreading();
                }
                (0..2000).for_each(|number| _ = intern(number));
                interned.wait();
                forked.wait();
            });
            interned.wait();
            let status = status_of_child(|| {
                let cx = cx.write().unwrap().take().unwrap();
                for number in 0..10_000_u32 {
                    let entry = cx.intern_owned(number);
                    assert_eq!((cx[entry.id()], entry.inserted()), (number, number >= 2000));
                    if number == 8000 {
                        cx.disable_multithreading();
                    }
                }
                cx.enable_multithreading();
                drop(cx);
            });
            forked.wait();
            status
        });
        assert_eq!(status, 0, "with {threading:?}");

        assert_eq!(cx.into_inner().unwrap().unwrap().len::<u32>(), 2000);
    }
}
