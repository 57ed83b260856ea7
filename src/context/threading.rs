//! A context's multithreading switch, which implies locking. `docs/threading.md` has the states.

use alloc::sync::Arc;
use core::error::Error;
use core::{fmt, mem};

use super::parallel::Restriction;
use super::pool::{ThreadPool, new_thread_pool};
use super::{Context, Threading};
use crate::engine::Owner;
use crate::engine::sync::point;
use crate::engine::sync::{Mutex, lock};

/// A call about the pool was made in the wrong state, and changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ThreadingError {
    /// The pool cannot be replaced while multithreading is on.
    MultithreadingEnabled,
    /// No pool is in use while multithreading is off.
    MultithreadingDisabled,
}

impl fmt::Display for ThreadingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MultithreadingEnabled => "disable multithreading before setting a thread pool",
            Self::MultithreadingDisabled => "no thread pool is in use while multithreading is off",
        })
    }
}

impl Error for ThreadingError {}

#[derive(Clone)]
struct Pools {
    /// Multithreading is on exactly while there is one.
    active: Option<Arc<dyn ThreadPool>>,
    /// The caller's, which outlasts a disable.
    external: Option<Arc<dyn ThreadPool>>,
    /// The size of the owned pool, or 0 for a thread for each core.
    owned_threads: usize,
}

/// The multithreading switch. A clone starts in the same state and shares the pool.
pub(super) struct Threads {
    /// Locking is turned off only under this lock, with no active pool, and turned on before a
    /// pool becomes active. So multithreading implies locking. A pool's methods and its `Drop` are
    /// user code or join threads, so they never run under it.
    pools: Mutex<Pools>,
    forced_off: bool,
    pub(super) restriction: Restriction,
}

impl Threads {
    pub(super) fn new(threading: Threading) -> Self {
        Self {
            pools: Mutex::new(Pools {
                active: (threading == Threading::Enabled).then(|| new_thread_pool(0)),
                external: None,
                owned_threads: 0,
            }),
            forced_off: threading == Threading::ForcedOff,
            restriction: Restriction::of_this_copy(),
        }
    }

    pub(super) fn active_pool(&self) -> Option<Arc<dyn ThreadPool>> {
        lock(&self.pools).active.clone()
    }
}

impl Clone for Threads {
    fn clone(&self) -> Self {
        let pools = lock(&self.pools).clone();
        Self {
            pools: Mutex::new(pools),
            forced_off: self.forced_off,
            restriction: self.restriction,
        }
    }
}

impl Context {
    /// An empty context with multithreading enabled on `pool`, such as the
    /// [shared one](crate::shared_thread_pool).
    #[must_use]
    pub fn with_thread_pool(pool: Arc<dyn ThreadPool>) -> Self {
        let cx = Self::new();
        let mut pools = lock(&cx.threads.pools);
        (pools.active, pools.external) = (Some(Arc::clone(&pool)), Some(pool));
        drop(pools);
        cx
    }
}

/// # Threading
///
/// *Locking* sends new values to the lock-free trie instead of a plain map. *Multithreading* lets
/// the parallel helpers use a pool, and implies locking. Any thread may change either at any time,
/// and handles survive every change.
///
/// ```
/// use uniquer::{Context, Threading};
///
/// let cx = Context::with_threading(Threading::Disabled);
/// let main = cx.intern_str("main");
///
/// cx.enable_multithreading();
/// assert!(cx.is_thread_safe_locking_enabled());
/// cx.parallel_for(0..8, |_| assert_eq!(cx.intern_str("main"), main));
///
/// cx.disable_multithreading();
/// assert_eq!((cx.is_thread_safe_locking_enabled(), cx.num_threads()), (false, 1));
/// ```
impl<S> Context<S> {
    /// Turns locking and multithreading on, unless the context is [`Threading::ForcedOff`].
    ///
    /// The pool is the one last given to [`set_thread_pool`](Self::set_thread_pool), or else a new
    /// one of the context's own, from [`new_thread_pool`].
    pub fn enable_multithreading(&self) {
        let mut pools = lock(&self.threads.pools);
        if !self.threads.forced_off && pools.active.is_none() {
            self.kinds.set_locking(true);
            let owned = || new_thread_pool(pools.owned_threads);
            pools.active = Some(pools.external.clone().unwrap_or_else(owned));
        }
    }

    /// Gives the context's own pool `threads` threads, or for 0 one for each core, as for a flag `-j`.
    ///
    /// If that pool is in use, a new one takes its place, and running helpers finish on the old. This
    /// changes neither switch, nor a pool that was given to [`set_thread_pool`](Self::set_thread_pool).
    pub fn set_num_threads(&self, threads: usize) {
        let mut pools = lock(&self.threads.pools);
        let is_changed = mem::replace(&mut pools.owned_threads, threads) != threads;
        if is_changed && pools.active.is_some() && pools.external.is_none() {
            let retired = pools.active.replace(new_thread_pool(threads));
            drop(pools);
            drop(retired);
        }
    }

    /// Turns multithreading and locking off, with the calling thread as the owner, unless the
    /// context is [`Threading::ForcedOff`].
    ///
    /// An owned pool's threads are stopped and joined by its last user: this call, unless a
    /// parallel helper is still running or a base, a scope or the caller shares the pool. An
    /// external pool is remembered.
    pub fn disable_multithreading(&self) {
        if self.threads.forced_off {
            return;
        }
        let mut pools = lock(&self.threads.pools);
        let retired = pools.active.take();
        self.kinds.set_locking(false);
        drop(pools);
        drop(retired);
    }

    /// Whether multithreading is on.
    pub fn is_multithreading_enabled(&self) -> bool {
        lock(&self.threads.pools).active.is_some()
    }

    /// The most items that a parallel helper runs at once: 1 while multithreading is off. Asking
    /// starts no thread.
    pub fn num_threads(&self) -> usize {
        let pool = self.threads.active_pool();
        pool.map_or(1, |pool| pool.num_threads().max(1))
    }

    /// Turns locking and multithreading on with the caller's pool, which other contexts may share.
    /// A context that is [`Threading::ForcedOff`] only stores it.
    ///
    /// # Errors
    /// If multithreading is on already.
    pub fn set_thread_pool(&self, pool: Arc<dyn ThreadPool>) -> Result<(), ThreadingError> {
        let mut pools = lock(&self.threads.pools);
        if point!("pool-is-active", pools.active.is_some()) {
            drop(pools);
            return Err(ThreadingError::MultithreadingEnabled);
        }
        if !self.threads.forced_off {
            self.kinds.set_locking(true);
            pools.active = Some(Arc::clone(&pool));
        }
        let replaced = pools.external.replace(pool);
        drop(pools);
        drop(replaced);
        Ok(())
    }

    /// The pool in use, for instance to share it with another context. An owned pool keeps its
    /// threads for as long as the result lives.
    ///
    /// # Errors
    /// If multithreading is off.
    pub fn thread_pool(&self) -> Result<Arc<dyn ThreadPool>, ThreadingError> {
        let pool = self.threads.active_pool();
        pool.ok_or(ThreadingError::MultithreadingDisabled)
    }
}
