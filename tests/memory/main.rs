//! What the library allocates and gives back, as a counting allocator sees it.

mod allocator;
mod calls;
mod limit;
mod owned;
mod scopes;
mod soak;
mod usage;

use std::sync::{Mutex, PoisonError};
use std::thread;

use uniquer::{Context, Threading};

/// Runs `test` while no other test here runs, on a thread that has exited by the end. Live bytes,
/// and the number of threads that have interned, belong to the whole process.
fn alone(test: impl FnOnce() + Send) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    on_threads([test]);
}

/// Runs `test` [`alone`] with locking on, and then off.
fn in_both_modes(test: impl Fn(Threading) + Sync) {
    for threading in [Threading::Enabled, Threading::Disabled] {
        println!("with {threading:?}");
        alone(|| {
            // A thread's first insert allocates its own state, which is no table's.
            Context::new().intern(&0);
            test(threading);
        });
    }
}

/// Runs each task on a thread of its own, and waits until their thread-locals are destroyed too.
fn on_threads(tasks: impl IntoIterator<Item = impl FnOnce() + Send>) {
    thread::scope(|threads| {
        let running: Vec<_> = tasks.into_iter().map(|task| threads.spawn(task)).collect();
        running.into_iter().for_each(|task| task.join().unwrap());
    });
}
