//! What a context asks of a thread pool, and the pool that it makes for itself.

#[cfg(feature = "rayon")]
mod rayon;

use std::fmt;
use std::sync::{Arc, Weak};

use crate::engine::sync::{Mutex, lock, per_process};

/// Threads that the parallel helpers of a [`Context`](crate::Context) can run on.
///
/// With the `rayon` feature, `rayon::ThreadPool` is one. Any executor that can run a borrowed
/// closure and wait for it fits:
///
/// ```
/// use std::sync::Arc;
/// use uniquer::{Context, ThreadPool, Threading};
///
/// struct FreshThreads(usize);
///
/// impl ThreadPool for FreshThreads {
///     fn num_threads(&self) -> usize {
///         self.0
///     }
///
///     fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
///         std::thread::scope(|threads| (0..count).for_each(|_| drop(threads.spawn(task))));
///     }
/// }
///
/// let cx = Context::with_threading(Threading::Disabled);
/// cx.set_thread_pool(Arc::new(FreshThreads(3)))?;
/// assert_eq!(cx.num_threads(), 3);
/// assert_eq!(cx.parallel_map(&[1, 2, 3], |n| n * n), [1, 4, 9]);
/// # Ok::<(), uniquer::ThreadingError>(())
/// ```
pub trait ThreadPool: Send + Sync {
    /// The most tasks that the pool runs at once.
    fn num_threads(&self) -> usize;

    /// Calls `task` up to `count` times, side by side, and returns once those calls have ended.
    ///
    /// A helper's task takes items until none is left, and does not unwind. The helper itself runs
    /// whatever remains afterwards, so a pool that is busy or shut down may just return.
    fn run(&self, count: usize, task: &(dyn Fn() + Sync));

    /// Whether a task may call [`run`](Self::run) without risk of deadlock, as in a pool whose
    /// waiting threads take on other work. If not, a helper that is called from another's item
    /// stays on that item's thread.
    fn can_nest(&self) -> bool {
        false
    }
}

impl fmt::Debug for dyn ThreadPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPool")
            .field("num_threads", &self.num_threads())
            .finish_non_exhaustive()
    }
}

/// A pool like the one that a context makes for itself, to give to several contexts.
///
/// It has `threads` threads, or for 0 one for each core. They start on first use, and have ended once the
/// pool is dropped. Without the `rayon` feature, or where threads cannot start, it runs its work on the
/// calling thread.
#[must_use]
pub fn new_thread_pool(threads: usize) -> Arc<dyn ThreadPool> {
    // loom cannot follow real threads, so its models bring a pool of their own.
    #[cfg(feature = "rayon")]
    if !crate::engine::sync::MODELLED {
        return Arc::new(rayon::OwnedPool::new(threads));
    }
    _ = threads;
    Arc::new(CallingThread)
}

/// The process's one pool with a thread for each core. Its threads end with its last user, and a later
/// call makes it anew.
///
/// ```
/// use uniquer::{Context, shared_thread_pool};
///
/// // A hundred contexts, and one set of threads.
/// let contexts = [(); 100].map(|()| Context::with_thread_pool(shared_thread_pool()));
/// assert_eq!(contexts[7].parallel_map(&[1, 2], |n| n + 1), [2, 3]);
/// ```
#[must_use]
pub fn shared_thread_pool() -> Arc<dyn ThreadPool> {
    let mut shared = lock(per_process!(Mutex<Option<Weak<dyn ThreadPool>>>));
    let pool = shared.as_ref().and_then(Weak::upgrade);
    let pool = pool.unwrap_or_else(|| new_thread_pool(0));
    *shared = Some(Arc::downgrade(&pool));
    pool
}

/// The owned pool of a build that has no threads to offer.
struct CallingThread;

impl ThreadPool for CallingThread {
    fn num_threads(&self) -> usize {
        1
    }

    fn run(&self, _: usize, task: &(dyn Fn() + Sync)) {
        task();
    }

    fn can_nest(&self) -> bool {
        true
    }
}
