//! The parallel helpers, on every kind of pool.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use uniquer::{Context, ThreadPool, Threading};

use crate::support::{FreshThreads, context_on};

/// A pool that was shut down: it has no threads and runs nothing.
struct ShutDown;

impl ThreadPool for ShutDown {
    fn num_threads(&self) -> usize {
        0
    }

    fn run(&self, _: usize, _: &(dyn Fn() + Sync)) {}
}

/// A pool that serves one call at a time, and so would deadlock if a task called it.
struct OneCallAtATime(Mutex<FreshThreads>);

impl ThreadPool for OneCallAtATime {
    fn num_threads(&self) -> usize {
        2
    }

    fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
        let threads = self.0.try_lock().expect("a task called its own pool");
        threads.run(count, task);
    }
}

fn contexts() -> Vec<Context> {
    vec![
        Context::with_threading(Threading::Disabled),
        Context::new(),
        context_on(Arc::new(FreshThreads(4))),
        context_on(Arc::new(ShutDown)),
        context_on(Arc::new(OneCallAtATime(Mutex::new(FreshThreads(2))))),
        #[cfg(feature = "rayon")]
        context_on(crate::support::rayon_pool(1)),
        #[cfg(feature = "rayon")]
        context_on(crate::support::rayon_pool(5)),
    ]
}

fn counters(len: usize) -> Vec<AtomicUsize> {
    (0..len).map(|_| AtomicUsize::new(0)).collect()
}

/// Panics with `index`, and without the noise of the panic hook.
fn unwind(index: usize) -> ! {
    panic::resume_unwind(Box::new(index))
}

fn panic_of<R>(call: impl FnOnce() -> R) -> usize {
    let payload = panic::catch_unwind(AssertUnwindSafe(call)).err().unwrap();
    *payload.downcast().unwrap()
}

#[test]
fn every_item_runs_once_and_results_keep_their_order() {
    for cx in contexts() {
        for len in [0, 1, 2, 3, 64, 20_000] {
            let calls = counters(len);
            cx.parallel_for(7..len + 7, |n| _ = calls[n - 7].fetch_add(1, SeqCst));
            cx.parallel_for_each(&calls, |count| _ = count.fetch_add(10, SeqCst));
            assert!(calls.iter().all(|count| count.load(SeqCst) == 11));

            let mut numbers = Vec::from_iter(0..len);
            cx.parallel_for_each_mut(&mut numbers, |number| *number *= 2);
            let borrowed = cx.parallel_map(&numbers, |number| number);
            assert!(borrowed.into_iter().copied().eq((0..len).map(|n| n * 2)));
        }
    }
}

#[test]
fn ranges_may_be_reversed_or_vast() {
    for cx in contexts() {
        let (low, high) = (3, usize::MAX);
        assert_eq!(cx.try_parallel_for(high..low, Err), Ok(()));
        assert_eq!(cx.try_parallel_for(low..high, Err), Err(low));
        assert_eq!(cx.try_parallel_for(high - 2..high, Err), Err(high - 2));
    }
}

#[test]
fn every_fallible_helper_reports_the_lowest_failure_after_all_earlier_items() {
    for cx in contexts() {
        for first_bad in [0, 1, 63, 4_321, 9_999] {
            let mut numbers = Vec::from_iter(0..10_000);
            let calls = counters(numbers.len());
            let check = |&number: &usize| {
                calls[number].fetch_add(1, SeqCst);
                if number < first_bad {
                    Ok(())
                } else {
                    Err(number)
                }
            };
            let results = [
                cx.try_parallel_for(0..numbers.len(), |number| check(&number)),
                cx.try_parallel_for_each(&numbers, check),
                cx.try_parallel_map(&numbers, check).map(drop),
                cx.try_parallel_for_each_mut(&mut numbers, |number| check(number)),
            ];
            assert_eq!(results, [Err(first_bad); 4]);
            let (earlier, later) = calls.split_at(first_bad);
            assert!(earlier.iter().all(|count| count.load(SeqCst) == 4));
            let failures: usize = later.iter().map(|count| count.load(SeqCst)).sum();
            assert!(failures <= 4 * cx.num_threads());
        }
    }
}

/// Runs two tasks, and lets the item at `held` return only once the other task has ended.
fn holding_back(
    held: usize,
    each: impl Fn(usize) -> Result<(), usize> + Sync,
) -> Result<(), usize> {
    struct Reporting(Arc<Barrier>);

    impl ThreadPool for Reporting {
        fn num_threads(&self) -> usize {
            2
        }

        fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
            let ended = AtomicUsize::new(0);
            FreshThreads(2).run(count, &|| {
                task();
                if ended.fetch_add(1, SeqCst) == 0 {
                    self.0.wait();
                }
            });
        }
    }

    let first_task_ended = Arc::new(Barrier::new(2));
    let cx = context_on(Arc::new(Reporting(Arc::clone(&first_task_ended))));
    cx.try_parallel_for(0..100_000, |index| {
        let result = panic::catch_unwind(AssertUnwindSafe(|| each(index)));
        if index == held {
            first_task_ended.wait();
        }
        result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

#[test]
fn the_order_in_which_items_fail_does_not_matter() {
    assert_eq!(holding_back(0, Err), Err(0));
    assert_eq!(holding_back(0, |n| [Ok(()), Err(1)][n]), Err(1));
    assert_eq!(panic_of(|| holding_back(0, |index| unwind(index))), 0);
    let error_then_panic = |index| if index == 0 { Err(0) } else { unwind(index) };
    assert_eq!(panic_of(|| holding_back(0, error_then_panic)), 1);
}

// Far into the input, a task claims many items at once.
#[test]
fn a_failure_lets_claimed_items_before_it_run() {
    for held in [5_000, 5_001, 20_000] {
        let calls = AtomicUsize::new(0);
        let result = holding_back(held, |index| {
            calls.fetch_add(1, SeqCst);
            if index < 50_000 { Ok(()) } else { Err(index) }
        });
        assert_eq!((result, calls.into_inner()), (Err(50_000), 50_001));
    }
}

#[test]
fn a_failure_stops_claimed_items_after_it() {
    for held in [50_000, 50_001] {
        let (both_running, highest) = (Barrier::new(2), AtomicUsize::new(0));
        let result = holding_back(held, |index| {
            highest.fetch_max(index, SeqCst);
            if index == 5_000 || index == held {
                both_running.wait();
            }
            if index == 5_000 { Err(index) } else { Ok(()) }
        });
        assert_eq!((result, highest.into_inner()), (Err(5_000), held));
    }
}

#[test]
fn a_panic_reaches_the_caller_drops_the_results_and_leaves_the_pool_usable() {
    for cx in contexts() {
        let (numbers, result) = (Vec::from_iter(0..1000), Arc::new(()));
        let map = |&n: &usize| if n < 500 { result.clone() } else { unwind(n) };
        assert_eq!(panic_of(|| cx.parallel_map(&numbers, map)), 500);
        assert_eq!(Arc::strong_count(&result), 1);
        assert_eq!(cx.parallel_map(&numbers, |&n| n), numbers);
    }
}

#[test]
fn helpers_nest() {
    fn leaves(cx: &Context, depth: u32) -> usize {
        if depth == 0 {
            return 1;
        }
        cx.intern(&depth);
        let below = cx.parallel_map(&[(); 4], |()| leaves(cx, depth - 1));
        below.into_iter().sum()
    }

    for cx in contexts() {
        assert_eq!((leaves(&cx, 5), cx.len::<u32>()), (1024, 5));
        let inner = |outer: usize| cx.parallel_for(0..3, |n| unwind(10 * (outer + 1) + n));
        assert_eq!(panic_of(|| cx.parallel_for(0..3, inner)), 10);
    }
}

#[test]
fn as_many_items_run_at_once_as_the_pool_has_threads() {
    for cx in contexts() {
        let (all_running, met) = (Barrier::new(cx.num_threads()), AtomicUsize::new(0));
        cx.parallel_for(0..10_000, |index| {
            if index < cx.num_threads() {
                all_running.wait();
                met.fetch_add(1, SeqCst);
            }
        });
        assert_eq!(met.into_inner(), cx.num_threads());
    }
}

#[cfg(feature = "rayon")]
#[test]
fn a_nested_helper_draws_in_idle_threads() {
    let cx = context_on(crate::support::rayon_pool(4));
    let all_running = Barrier::new(4);
    let leaders = cx.parallel_map(&[(); 2], |()| {
        cx.parallel_map(&[(); 2], |()| all_running.wait().is_leader())
    });
    assert_eq!(leaders.concat().into_iter().filter(|&is| is).count(), 1);
}

#[test]
fn a_single_item_stays_on_the_calling_thread() {
    for cx in contexts() {
        let threads = cx.parallel_map(&[()], |()| thread::current().id());
        assert_eq!(threads, [thread::current().id()]);
    }
}

#[test]
fn several_threads_may_call_helpers_at_once() {
    let (cx, numbers) = (Context::new(), Vec::from_iter(0..2000_u32));
    let intern_all = || cx.parallel_map(&numbers, |number| cx.intern(number));
    thread::scope(|threads| {
        let spawned = [(); 4].map(|()| threads.spawn(intern_all));
        let ids = intern_all();
        for thread in spawned {
            assert_eq!(thread.join().unwrap(), ids);
        }
    });
    assert_eq!(cx.len::<u32>(), numbers.len());
}
