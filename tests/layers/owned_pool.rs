//! When pools start and stop their threads, as the kernel sees it.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Barrier};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use uniquer::{Context, Threading, new_thread_pool, shared_thread_pool};

use crate::support::process::{isolated, status, with_spare_memory};
use crate::support::{context_on, rayon_pool};

/// The process's thread count at the start of a test.
struct Baseline(u64);

impl Baseline {
    fn now() -> Self {
        Self(status("Threads:"))
    }

    /// The kernel may still list a thread for a moment after it was joined.
    #[track_caller]
    fn expect_more(&self, extra: usize) {
        let (expected, start) = (self.0 + extra as u64, Instant::now());
        while status("Threads:") > expected && start.elapsed() < Duration::from_secs(20) {
            thread::yield_now();
        }
        assert_eq!(status("Threads:"), expected);
    }
}

/// How many of the threads that `workers` reached have ended.
static ENDED: AtomicUsize = AtomicUsize::new(0);

/// Every thread of the pool, each of which is made slow to end.
fn workers(cx: &Context) -> HashSet<ThreadId> {
    struct SlowEnd;

    impl Drop for SlowEnd {
        fn drop(&mut self) {
            thread::sleep(Duration::from_millis(20));
            ENDED.fetch_add(1, SeqCst);
        }
    }

    thread_local!(static END: OnceCell<SlowEnd> = const { OnceCell::new() });

    let all_busy = Barrier::new(cx.num_threads());
    let ids = cx.parallel_map(&vec![(); 2 * cx.num_threads()], |()| {
        END.with(|end| _ = end.get_or_init(|| SlowEnd));
        all_busy.wait();
        thread::current().id()
    });
    HashSet::from_iter(ids)
}

#[test]
fn threads_start_on_first_use_and_are_joined_by_a_disable_or_a_drop() {
    isolated(|| {
        let (baseline, cx) = (Baseline::now(), Context::new());
        let cores = thread::available_parallelism().unwrap().get();
        assert_eq!(cx.num_threads(), cores);
        cx.parallel_for(0..1, |_| _ = cx.intern("main"));
        baseline.expect_more(0);

        let first = workers(&cx);
        cx.enable_multithreading();
        assert_eq!((workers(&cx), first.len()), (first.clone(), cores));
        baseline.expect_more(cores);

        cx.disable_multithreading();
        assert_eq!(ENDED.load(SeqCst), cores);
        cx.enable_multithreading();
        baseline.expect_more(0);

        assert!(workers(&cx).is_disjoint(&first));
        baseline.expect_more(cores);
        drop(cx);
        assert_eq!(ENDED.load(SeqCst), 2 * cores);
        baseline.expect_more(0);
    });
}

#[test]
fn a_worker_may_disable_its_own_pool() {
    isolated(|| {
        let (baseline, cx) = (Baseline::now(), Context::new());
        let threads = workers(&cx).len();
        let numbers = Vec::from_iter(0..500_u32);
        let ids = cx.parallel_map(&numbers, |number| {
            cx.disable_multithreading();
            cx.intern(&(number % 100))
        });
        assert_eq!(ENDED.load(SeqCst), threads);
        assert!(!cx.is_multithreading_enabled());
        assert!(ids.iter().zip(numbers).all(|(&id, n)| cx[id] == n % 100));
        assert_eq!(cx.len::<u32>(), 100);
        baseline.expect_more(0);
    });
}

#[test]
fn workers_may_replace_the_pool_and_use_the_new_one() {
    isolated(|| {
        let (baseline, cx, calls) = (Baseline::now(), Context::new(), AtomicUsize::new(0));
        cx.parallel_for(0..20, |_| {
            cx.disable_multithreading();
            cx.enable_multithreading();
            cx.parallel_for(0..4, |_| {
                calls.fetch_add(1, SeqCst);
                cx.disable_multithreading();
            });
        });
        assert_eq!(calls.into_inner(), 80);
        baseline.expect_more(0);
    });
}

#[test]
fn a_job_left_on_the_pool_may_be_its_last_user() {
    /// It polls, since the helper's own thread might pick up a job that blocks.
    fn disable_once_handed_over(handed: Receiver<Context>, report: Sender<()>) {
        rayon_core::spawn(move || match handed.try_recv() {
            Ok(cx) => {
                cx.disable_multithreading();
                report.send(()).unwrap();
            }
            Err(_) => disable_once_handed_over(handed, report),
        });
    }

    isolated(|| {
        let (baseline, cx) = (Baseline::now(), Context::new());
        let ((hand_over, handed), (report, reported)) = (channel(), channel());
        cx.parallel_for_each_mut(&mut [Some((handed, report)), None], |channels| {
            if let Some((handed, report)) = channels.take() {
                disable_once_handed_over(handed, report);
            }
        });
        hand_over.send(cx).unwrap();
        reported.recv().unwrap();
        baseline.expect_more(0);
    });
}

#[test]
fn scopes_and_other_contexts_share_an_owned_pool_until_its_last_user_ends() {
    isolated(|| {
        let (baseline, base) = (Baseline::now(), Context::new().freeze());
        let (first, second) = (base.scope(), base.scope());
        let threads = workers(&first);
        let other = context_on(first.thread_pool().unwrap());
        first.disable_multithreading();
        drop(base);
        assert_eq!(workers(&second), threads);
        drop(second);
        assert_eq!(workers(&other), threads);
        baseline.expect_more(threads.len());
        drop(other);
        assert_eq!(ENDED.load(SeqCst), threads.len());
    });
}

#[test]
fn an_external_pool_is_shared_remembered_and_left_running() {
    isolated(|| {
        let (baseline, pool) = (Baseline::now(), rayon_pool(3));
        let threads = HashSet::from_iter(pool.broadcast(|_| thread::current().id()));
        let (first, second) = (context_on(pool.clone()), context_on(pool.clone()));
        assert_eq!(workers(&first), threads);
        first.disable_multithreading();
        assert_eq!(workers(&second), threads);
        first.enable_multithreading();
        assert_eq!(workers(&first), threads);

        drop((first, second));
        assert_eq!((Arc::strong_count(&pool), ENDED.load(SeqCst)), (1, 0));
        assert_eq!(pool.install(|| 7), 7);
        baseline.expect_more(3);
    });
}

#[test]
fn locking_alone_and_the_debug_override_start_no_thread() {
    isolated(|| {
        let baseline = Baseline::now();
        let locked = Context::with_threading(Threading::Disabled);
        locked.enable_thread_safe_locking();
        let forced_off = Context::with_threading(Threading::ForcedOff);
        forced_off.enable_multithreading();
        for cx in [locked, forced_off] {
            cx.parallel_for(0..4, |_| baseline.expect_more(0));
        }
    });
}

#[test]
fn work_stays_on_the_caller_where_threads_cannot_start() {
    isolated(|| {
        let (baseline, cx) = (Baseline::now(), Context::new());
        let cores = cx.num_threads();
        // Less than one thread's stack.
        with_spare_memory(4, || {
            let threads = cx.parallel_map(&[(); 8], |()| thread::current().id());
            assert_eq!(threads, [thread::current().id(); 8]);
        });
        assert_eq!(cx.num_threads(), 1);
        baseline.expect_more(0);

        cx.disable_multithreading();
        cx.enable_multithreading();
        assert_eq!(workers(&cx).len(), cores);
    });
}

#[test]
fn the_owned_pool_has_the_number_of_threads_that_was_asked_for() {
    isolated(|| {
        let (baseline, cx) = (Baseline::now(), Context::new());
        for threads in [3, 5] {
            cx.set_num_threads(threads);
            assert_eq!(workers(&cx).len(), threads);
            baseline.expect_more(threads);
        }
        cx.disable_multithreading();
        cx.set_num_threads(7);
        assert_eq!(cx.num_threads(), 1);
        cx.enable_multithreading();
        assert_eq!(cx.num_threads(), 7);

        let on_external = Context::with_thread_pool(new_thread_pool(4));
        on_external.set_num_threads(3);
        assert_eq!(on_external.num_threads(), 4);
        baseline.expect_more(0);
    });
}

#[test]
fn contexts_on_the_shared_pool_keep_one_set_of_threads_until_the_last_is_gone() {
    isolated(|| {
        let baseline = Baseline::now();
        for _ in 0..2 {
            let contexts = [(); 100].map(|()| Context::with_thread_pool(shared_thread_pool()));
            let threads = HashSet::<_>::from_iter(contexts.iter().flat_map(workers));
            assert_eq!(
                threads.len(),
                thread::available_parallelism().unwrap().get()
            );
            baseline.expect_more(threads.len());
            drop(contexts);
            baseline.expect_more(0);
        }
    });
}
