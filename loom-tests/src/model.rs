//! Running a model to its end, and checking that it reached what it was written for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use uniquer::inspect::{self, Operation, Step};

use crate::threads;
use crate::value::live_values;

type Observer = Box<dyn Fn(Step)>;

// All of a model's threads run on the thread of its test.
thread_local! {
    static GOALS: RefCell<BTreeMap<&'static str, bool>> = RefCell::default();
    /// The lost exchanges and the waits of this execution.
    static CONFLICTS: RefCell<Vec<Step>> = RefCell::default();
    static OBSERVER: RefCell<Option<Observer>> = RefCell::default();
}

/// Checks `body` with two racing threads and at most `bound` preemptions.
pub fn model(bound: usize, body: impl Fn() + Send + Sync + 'static) {
    Model { bound, seats: 2 }.check(body);
}

/// As [`model`], for a race so long that only one load in each execution may be stale.
pub fn large_model(bound: usize, body: impl Fn() + Send + Sync + 'static) {
    Model { bound, seats: 2 }.check_large(body);
}

/// How a model is explored.
pub struct Model {
    /// The most preemptions in one execution. `EXTRA_PREEMPTIONS` in the environment adds to it.
    pub bound: usize,
    /// How many threads get a prepared seat. Any others claim theirs in the race.
    pub seats: usize,
}

impl Model {
    /// Runs `body` once for each execution of the races in it, with no limit on time or number.
    /// What comes before, between and after them runs in one order only.
    pub fn check(self, body: impl Fn() + Send + Sync + 'static) {
        self.explore(None, body);
    }

    /// As [`check`](Self::check), with at most one stale load in each execution.
    pub fn check_large(self, body: impl Fn() + Send + Sync + 'static) {
        self.explore(Some(1), body);
    }

    fn explore(self, stale_reads: Option<usize>, body: impl Fn() + Send + Sync + 'static) {
        let extra = std::env::var("EXTRA_PREEMPTIONS").map_or(0, |extra| {
            extra.parse().expect("EXTRA_PREEMPTIONS is a number")
        });
        let bound = self.bound + extra;
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound = Some(bound);
        builder.max_branches = 20_000;
        builder.expect_explicit_explore = true;
        // loom's environment variables can set these, and reaching one would pass.
        (builder.max_duration, builder.max_permutations) = (None, None);

        let executions = Arc::new(AtomicU64::new(0));
        let counter = Arc::clone(&executions);
        let execution = move || {
            counter.fetch_add(1, Relaxed);
            CONFLICTS.with_borrow_mut(Vec::clear);
            inspect::limit_stale_reads(stale_reads.unwrap_or(usize::MAX));
            threads::with_seats(self.seats, &body);
            OBSERVER.take();
            assert_eq!(live_values(), 0, "values made and not dropped once");
        };
        let hook = |step: Step| {
            OBSERVER.with_borrow(|observer| observer.as_ref().map(|observer| observer(step)));
            if matches!(step.operation, Operation::Lose | Operation::Wait) {
                CONFLICTS.with_borrow_mut(|conflicts| conflicts.push(step));
            }
        };
        inspect::watch(hook, || builder.check(execution));

        let executions = executions.load(Relaxed);
        let mark = if stale_reads.is_some() { "†" } else { "" };
        println!("explored: bound {bound}{mark}, executions {executions}");
        assert!(executions > 1, "never reached: a second execution");
        let goals = GOALS.take();
        let missed: Vec<_> = goals.iter().filter(|goal| !goal.1).collect();
        assert!(missed.is_empty(), "never reached: {missed:?}");
    }
}

/// Fails the model at its end unless `is_reached` was true for `goal` in some execution.
pub fn sometimes(goal: &'static str, is_reached: bool) {
    GOALS.with_borrow_mut(|goals| *goals.entry(goal).or_default() |= is_reached);
}

/// Whether, in this execution so far, a thread has lost an exchange or waited at `point`.
pub fn happened(operation: Operation, point: &str) -> bool {
    let is_it = |step: &Step| step.operation == operation && step.point == Some(point);
    CONFLICTS.with_borrow(|conflicts| conflicts.iter().any(is_it))
}

/// Shows `observer` each further step of this execution, on the thread that takes it.
pub fn observe(observer: impl Fn(Step) + 'static) {
    OBSERVER.set(Some(Box::new(observer)));
}
