//! Threads that start together and are timed together.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{hint, thread};

use core_affinity::CoreId;
use crossbeam_utils::CachePadded;

use crate::workspace;

/// The cores that the process may use, read before any thread is pinned to one of them.
static CORES: LazyLock<(Vec<CoreId>, usize)> = LazyLock::new(|| {
    (
        core_affinity::get_core_ids().unwrap_or_default(),
        workspace::cores(),
    )
});

/// A number of threads, for one [`Team::run`]. Its counts publish nothing, so they are `Relaxed`.
pub(crate) struct Team {
    threads: usize,
    /// Whether each thread has a core to itself.
    fits: bool,
    started: AtomicUsize,
    steps: CachePadded<AtomicUsize>,
}

impl Team {
    pub(crate) fn new(threads: usize) -> Self {
        Self {
            threads,
            fits: threads <= CORES.1,
            started: AtomicUsize::new(0),
            steps: CachePadded::default(),
        }
    }

    /// Runs `work` on each thread, this one among them. Returns the time from the first start to
    /// the last finish, and what each thread returned.
    pub(crate) fn run(&self, work: &(dyn Fn(usize) -> u64 + Sync)) -> (Duration, Vec<u64>) {
        let run = &|thread: usize| {
            // Left to the scheduler, two threads often share a core for the whole of a short sample.
            if self.threads > 1 && !CORES.0.is_empty() {
                core_affinity::set_for_current(CORES.0[thread % CORES.0.len()]);
            }
            self.started.fetch_add(1, Relaxed);
            while self.started.load(Relaxed) < self.threads {
                thread::yield_now();
            }
            (Instant::now(), work(thread), Instant::now())
        };
        thread::scope(|scope| {
            let others: Vec<_> = (1..self.threads)
                .map(|thread| scope.spawn(move || run(thread)))
                .collect();
            let (mut first, result, mut last) = run(0);
            let mut results = vec![result];
            for other in others {
                let (start, result, end) = other.join().expect("a subject panicked");
                (first, last) = (first.min(start), last.max(end));
                results.push(result);
            }
            (last - first, results)
        })
    }

    /// Waits until every thread has reached `step`, so that they work on the same small table and
    /// do not drift apart. Threads that share cores do not wait, which would time the scheduler.
    pub(crate) fn keep_step(&self, step: usize) {
        if self.fits && self.threads > 1 {
            self.steps.fetch_add(1, Relaxed);
            while self.steps.load(Relaxed) < (step + 1) * self.threads {
                hint::spin_loop();
            }
        }
    }
}
