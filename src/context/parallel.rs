//! Running a closure over a range or a slice on a context's pool.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use std::any::Any;
use std::cell::Cell;
use std::mem;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::Context;
use super::pool::ThreadPool;
use crate::engine::sync::point;
use crate::engine::sync::{AtomicU64, LocalKey, Mutex, Relaxed, lock, per_thread};

/// One claim takes at most this fraction of what its task has run, and of a task's share of what
/// is left. So the first and last items go out singly, and short inputs balance perfectly.
const CLAIM_DIVISOR: usize = 32;
/// Enough items to hide the cost of claiming them, however cheap they are.
const MAX_CLAIM: usize = 4096;

/// Which pools a thread's helpers may use, from most to fewest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum UsablePools {
    All,
    /// The thread is running an item for a pool that cannot nest.
    ThoseThatNest,
    None,
}

per_thread!(static USABLE_POOLS: Cell<UsablePools> = Cell::new(UsablePools::All));

/// The thread-local of the copy of the library that made a context, which a plugin's copy then shares.
#[derive(Clone, Copy)]
pub(super) struct Restriction(&'static LocalKey<Cell<UsablePools>>);

impl Restriction {
    pub(super) fn of_this_copy() -> Self {
        Self(&USABLE_POOLS)
    }

    fn current(self) -> UsablePools {
        self.0.with(Cell::get)
    }

    /// Runs `work` with at most these pools usable.
    fn within<R>(self, pools: UsablePools, work: impl FnOnce() -> R) -> R {
        let set = |pools| self.0.with(|usable| usable.set(pools));
        let outer = mem::DropGuard::new(self.current(), set);
        set(pools.max(*outer));
        work()
    }
}

/// # Parallel helpers
///
/// With multithreading off, or fewer than two items, these run in order on the calling thread.
/// Otherwise the pool's threads claim the items in ascending order while the caller waits. The
/// closure may borrow, intern, change the threading state and call the helpers again.
///
/// After a failure no later item starts. Every earlier one still runs, so the error is that of
/// the lowest failing index whatever the timing. A panic stops the work in the same way, takes
/// precedence over errors, and continues on the calling thread once the running items have ended.
///
/// ```
/// use uniquer::Context;
///
/// let cx = Context::new();
/// let ids = cx.parallel_map(&["x", "y", "x"], |&name| cx.intern_str(name));
/// assert_eq!((ids[0], &cx[ids[1]]), (ids[2], "y"));
///
/// let numbers = cx.try_parallel_map(&["1", "two", "three"], |&text| {
///     text.parse::<u32>().map_err(|_| text)
/// });
/// assert_eq!(numbers, Err("two"));
/// ```
impl<S> Context<S> {
    /// Calls `each` with every number of `range`.
    pub fn parallel_for(&self, range: Range<usize>, each: impl Fn(usize) + Sync) {
        let Ok(()) = self.try_parallel_for(range, |index| infallible(&each, index));
    }

    /// As [`parallel_for`](Self::parallel_for), up to the first failure.
    ///
    /// # Errors
    /// That of the lowest index that fails. The same holds for the other `try_` helpers.
    pub fn try_parallel_for<E: Send>(
        &self,
        range: Range<usize>,
        each: impl Fn(usize) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        // Units take no memory, and let ranges share the code that divides a slice.
        self.run_items(&mut vec![(); range.len()], |offset, ()| {
            each(range.start + offset)
        })
    }

    /// Calls `each` with every item.
    pub fn parallel_for_each<'items, T: Sync>(
        &self,
        items: &'items [T],
        each: impl Fn(&'items T) + Sync,
    ) {
        self.parallel_for(0..items.len(), |index| each(&items[index]));
    }

    /// As [`parallel_for_each`](Self::parallel_for_each), up to the first failure.
    pub fn try_parallel_for_each<'items, T: Sync, E: Send>(
        &self,
        items: &'items [T],
        each: impl Fn(&'items T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        self.try_parallel_for(0..items.len(), |index| each(&items[index]))
    }

    /// Lets `each` change every item.
    pub fn parallel_for_each_mut<T: Send>(&self, items: &mut [T], each: impl Fn(&mut T) + Sync) {
        let Ok(()) = self.run_items(items, |_, item| infallible(&each, item));
    }

    /// As [`parallel_for_each_mut`](Self::parallel_for_each_mut), up to the first failure. Some
    /// items after that one may have been changed too.
    pub fn try_parallel_for_each_mut<T: Send, E: Send>(
        &self,
        items: &mut [T],
        each: impl Fn(&mut T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        self.run_items(items, |_, item| each(item))
    }

    /// The results of `map`, in the order of `items`.
    pub fn parallel_map<'items, T: Sync, R: Send>(
        &self,
        items: &'items [T],
        map: impl Fn(&'items T) -> R + Sync,
    ) -> Vec<R> {
        let Ok(results) = self.try_parallel_map(items, |item| infallible(&map, item));
        results
    }

    /// As [`parallel_map`](Self::parallel_map), up to the first failure.
    pub fn try_parallel_map<'items, T: Sync, R: Send, E: Send>(
        &self,
        items: &'items [T],
        map: impl Fn(&'items T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
        self.run_items(&mut results, |index, result| {
            map(&items[index]).map(|value| *result = Some(value))
        })?;
        let results = results.into_iter();
        Ok(results
            .map(|result| result.expect("without a failure, every item has run"))
            .collect())
    }

    /// Runs `work`, during which the helpers that this thread calls, of any context, run their items
    /// in order on this thread.
    ///
    /// Use it while holding a lock that a pool's threads may be waiting for. A helper would
    /// otherwise wait for those threads, or take on an unrelated item that wants the lock.
    ///
    /// ```
    /// use std::thread;
    ///
    /// let cx = uniquer::Context::new();
    /// let threads = cx.with_serial_helpers(|| cx.parallel_map(&[1, 2], |_| thread::current().id()));
    /// assert_eq!(threads, [thread::current().id(); 2]);
    /// ```
    pub fn with_serial_helpers<R>(&self, work: impl FnOnce() -> R) -> R {
        self.threads.restriction.within(UsablePools::None, work)
    }

    fn run_items<T: Send, E: Send>(
        &self,
        items: &mut [T],
        each: impl Fn(usize, &mut T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let Some(pool) = self.pool_for(items.len()) else {
            let mut items = items.iter_mut().enumerate();
            return items.try_for_each(|(index, item)| each(index, item));
        };
        let job = Job::new(items, pool.num_threads());
        let pools = if pool.can_nest() {
            UsablePools::All
        } else {
            UsablePools::ThoseThatNest
        };
        let restriction = self.threads.restriction;
        let task = || restriction.within(pools, || job.work(&each));
        pool.run(job.tasks, &task);
        // The pool is free to leave items undone.
        task();
        job.outcome()
    }

    /// The pool to run `len` items on, unless they belong on this thread.
    fn pool_for(&self, len: usize) -> Option<Arc<dyn ThreadPool>> {
        let usable = self.threads.restriction.current();
        if len < 2 || usable == UsablePools::None {
            return None;
        }
        let pool = self.threads.active_pool()?;
        (pool.can_nest() || usable == UsablePools::All).then_some(pool)
    }
}

fn infallible<A, R>(call: impl Fn(A) -> R, argument: A) -> Result<R, !> {
    Ok(call(argument))
}

/// One call of a helper, as its tasks share it.
struct Job<'items, T, E> {
    tasks: usize,
    /// No item from this index on may start. `Relaxed`: it is written under the lock, and a stale
    /// value only lets an item run that could have started a moment earlier anyway.
    stop: AtomicU64,
    progress: CachePadded<Mutex<Progress<'items, T, E>>>,
}

struct Progress<'items, T, E> {
    claimed: usize,
    unclaimed: &'items mut [T],
    /// All are kept, with their indices, since dropping one under the lock would run user code.
    failures: Vec<(usize, Failure<E>)>,
}

enum Failure<E> {
    Error(E),
    Panic(Box<dyn Any + Send>),
}

impl<'items, T, E> Job<'items, T, E> {
    fn new(items: &'items mut [T], threads: usize) -> Self {
        Self {
            tasks: threads.clamp(1, items.len()),
            stop: AtomicU64::new(u64::MAX),
            progress: CachePadded::new(Mutex::new(Progress {
                claimed: 0,
                unclaimed: items,
                failures: Vec::new(),
            })),
        }
    }

    /// The next items and the index of the first, for a task that has run `done` so far.
    fn claim(&self, done: usize) -> Option<(usize, &'items mut [T])> {
        let mut progress = lock(&self.progress);
        if !progress.failures.is_empty() {
            return None;
        }
        let share = progress.unclaimed.len() / self.tasks;
        let len = (done.min(share) / CLAIM_DIVISOR).clamp(1, MAX_CLAIM);
        let items = progress.unclaimed.split_off_mut(..len)?;
        progress.claimed += len;
        Some((progress.claimed - len, items))
    }

    /// Runs items until none is left or one fails. This never unwinds.
    fn work(&self, each: impl Fn(usize, &mut T) -> Result<(), E>) {
        let mut index = 0;
        // The panic continues in `outcome`, so the caller sees no state that it otherwise would not.
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            let mut done = 0;
            while let Some((first, items)) = self.claim(done) {
                index = first;
                done += items.len();
                for item in items {
                    if index as u64 >= self.stop.load(Relaxed) {
                        return Ok(());
                    }
                    each(index, item)?;
                    index += 1;
                }
            }
            Ok(())
        }));
        let failure = match result {
            Ok(Ok(())) => return,
            Ok(Err(error)) => Failure::Error(error),
            Err(payload) => Failure::Panic(payload),
        };
        let mut progress = lock(&self.progress);
        progress.failures.push((index, failure));
        let stop = self.stop.load(Relaxed).min(index as u64);
        self.stop.store(stop, Relaxed);
    }

    fn outcome(self) -> Result<(), E> {
        let failures = mem::take(&mut lock(&self.progress).failures);
        let first = failures.into_iter().min_by_key(|(index, failure)| {
            (
                matches!(failure, Failure::Error(_)),
                point!("failure-rank", *index),
            )
        });
        match first {
            None => Ok(()),
            Some((_, Failure::Error(error))) => Err(error),
            Some((_, Failure::Panic(payload))) => panic::resume_unwind(payload),
        }
    }
}
