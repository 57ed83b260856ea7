//! rayon's pools as external ones, and the owned pool that is built on one.

use alloc::format;
use alloc::vec::Vec;
use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::thread::{self, JoinHandle};

use super::ThreadPool;

/// A main thread's usual stack, so that a recursive pass reaches the same depth on either.
const STACK_BYTES: usize = 8 << 20;

impl ThreadPool for rayon_core::ThreadPool {
    fn num_threads(&self) -> usize {
        self.current_num_threads()
    }

    fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
        self.scope(|scope| {
            for _ in 1..count {
                scope.spawn(|_| task());
            }
            task();
        });
    }

    fn can_nest(&self) -> bool {
        true
    }
}

/// A pool that starts on first use, and whose threads have ended once it is dropped.
pub(super) struct OwnedPool {
    /// Asking the system for its cores reads files, so that is done once and only on demand.
    threads: OnceLock<usize>,
    /// `None` inside if the threads could not start.
    started: OnceLock<Option<Started>>,
}

/// The fields drop in this order: the first tells the threads to stop, the second waits for them.
struct Started {
    pool: rayon_core::ThreadPool,
    threads: JoinOnDrop,
}

struct JoinOnDrop(Vec<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            // rayon aborts rather than let one of its threads unwind, so there is no error.
            let _ = thread.join();
        }
    }
}

impl OwnedPool {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            threads: match threads.min(rayon_core::max_num_threads()) {
                0 => OnceLock::new(),
                threads => threads.into(),
            },
            started: OnceLock::new(),
        }
    }

    fn threads(&self) -> usize {
        let ask = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        *self.threads.get_or_init(ask)
    }

    /// After a failure, rayon stops the threads that did start.
    fn start(&self) -> Option<Started> {
        let mut threads = JoinOnDrop(Vec::new());
        let pool = rayon_core::ThreadPoolBuilder::new()
            .num_threads(self.threads())
            .spawn_handler(|worker| {
                let builder = thread::Builder::new()
                    .name(format!("uniquer-{}", worker.index()))
                    .stack_size(STACK_BYTES);
                threads.0.push(builder.spawn(|| worker.run())?);
                Ok(())
            })
            .build()
            .ok()?;
        Some(Started { pool, threads })
    }
}

impl ThreadPool for OwnedPool {
    fn num_threads(&self) -> usize {
        match self.started.get() {
            Some(None) => 1,
            _ => self.threads(),
        }
    }

    fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
        match self.started.get_or_init(|| self.start()) {
            Some(started) => started.pool.run(count, task),
            None => task(),
        }
    }

    fn can_nest(&self) -> bool {
        true
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        // Only a job that an item left behind with `rayon::spawn` can be the last user on one of
        // the pool's own threads. They all outlive that job, so it cannot wait for them.
        if self.pool.current_thread_index().is_some() {
            self.threads.0.clear();
        }
    }
}
