//! Sequences of mode changes and calls, against the table of states and a reference map.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use uniquer::{Context, Id, ThreadPool, Threading, ThreadingError};
use uniquer_prop_tests::Hashing;

use self::State::*;
use crate::check;

/// What is on, and which pool there is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Off,
    Locking,
    Owned,
    External,
    OffRemembering,
    LockingRemembering,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Change {
    Enable,
    Disable,
    EnableLocking,
    SetPool,
}

/// The next state, or none where the change is refused.
fn next(state: State, change: Change, is_forced_off: bool) -> Option<State> {
    // The columns are in the order of `Change`.
    #[rustfmt::skip]
    let row = match (is_forced_off, state) {
        (false, Off | Locking) => [Owned, Off, Locking, External],
        (false, Owned | External) if change == Change::SetPool => return None,
        (false, Owned) => [Owned, Off, Owned, Owned],
        (false, External) => [External, OffRemembering, External, External],
        (false, OffRemembering | LockingRemembering) => [External, OffRemembering, LockingRemembering, External],
        (true, Off) => [Off, Off, Locking, OffRemembering],
        (true, Locking) => [Locking, Locking, Locking, LockingRemembering],
        (true, OffRemembering) => [state, state, LockingRemembering, state],
        (true, LockingRemembering) => [state; 4],
        (true, Owned | External) => unreachable!("the override keeps multithreading off"),
    };
    Some(row[change as usize])
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Change(Change),
    Intern(u8),
    Get(u8),
    /// Resolves, counts and iterates, none of which changes the mode.
    Read,
    Parallel,
}

/// Runs work on the calling thread. Its size tells it from every other pool.
struct MarkedPool {
    size: usize,
    runs: AtomicUsize,
}

impl ThreadPool for MarkedPool {
    fn num_threads(&self) -> usize {
        self.size
    }

    fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
        self.runs.fetch_add(1, Relaxed);
        (0..count).for_each(|_| task());
    }
}

struct Model {
    state: State,
    is_forced_off: bool,
    /// The thread that made the context, or that last turned locking off.
    owner: thread::ThreadId,
    pool: Option<Arc<MarkedPool>>,
    /// Each key is interned as two kinds.
    ids: HashMap<u8, (Id<u8>, Id<str>)>,
}

impl Model {
    fn change(&mut self, cx: &Context<Hashing>, change: Change) {
        let next = next(self.state, change, self.is_forced_off);
        match change {
            Change::Enable => cx.enable_multithreading(),
            Change::EnableLocking => cx.enable_thread_safe_locking(),
            Change::Disable => {
                cx.disable_multithreading();
                if !self.is_forced_off {
                    self.owner = thread::current().id();
                }
            }
            Change::SetPool => {
                let size = self.pool.as_ref().map_or(10_000, |pool| pool.size + 1);
                let runs = AtomicUsize::new(0);
                let pool = Arc::new(MarkedPool { size, runs });
                let expected = next.map(drop).ok_or(ThreadingError::MultithreadingEnabled);
                assert_eq!(cx.set_thread_pool(pool.clone()), expected);
                if next.is_some() {
                    self.pool = Some(pool);
                }
            }
        }
        self.state = next.unwrap_or(self.state);
    }

    /// A second thread's intern or lookup turns locking on.
    fn note_use(&mut self) {
        if self.owner != thread::current().id() {
            self.state = next(self.state, Change::EnableLocking, self.is_forced_off).unwrap();
        }
    }

    fn step(&mut self, cx: &Context<Hashing>, step: Step) {
        match step {
            Step::Change(change) => self.change(cx, change),
            Step::Intern(key) => {
                let ids = (cx.intern(&key), cx.intern(key.to_string().as_str()));
                assert_eq!(*self.ids.entry(key).or_insert(ids), ids);
                self.note_use();
            }
            Step::Get(key) => {
                let (number, text) = self.ids.get(&key).copied().unzip();
                assert_eq!(cx.get(&key), number);
                assert_eq!(cx.get(key.to_string().as_str()), text);
                self.note_use();
            }
            Step::Read => {
                for (&key, &(number, text)) in &self.ids {
                    assert_eq!((cx[number], &cx[text]), (key, key.to_string().as_str()));
                }
                assert_eq!(cx.len::<u8>(), self.ids.len());
                assert_eq!(cx.iter::<str>().count(), self.ids.len());
            }
            Step::Parallel => {
                let runs = || self.pool.as_ref().map_or(0, |pool| pool.runs.load(Relaxed));
                let (runs_before, caller) = (runs(), thread::current().id());
                let threads = cx.parallel_map(&[(); 4], |()| thread::current().id());
                assert!(self.state == Owned || threads == [caller; 4]);
                assert_eq!(runs() > runs_before, self.state == External);
            }
        }
        self.check_state(cx);
    }

    fn check_state(&self, cx: &Context<Hashing>) {
        let is_multithreaded = matches!(self.state, Owned | External);
        let is_locking = !matches!(self.state, Off | OffRemembering);
        assert_eq!(cx.is_multithreading_enabled(), is_multithreaded);
        assert_eq!(cx.is_thread_safe_locking_enabled(), is_locking);
        assert_eq!(cx.thread_pool().is_ok(), is_multithreaded);
        match (self.state, &self.pool) {
            (Owned, _) => assert_eq!(cx.num_threads(), cx.thread_pool().unwrap().num_threads()),
            (External, Some(pool)) => assert_eq!(cx.num_threads(), pool.size),
            _ => assert_eq!(cx.num_threads(), 1),
        }
    }
}

#[test]
fn transitions_follow_the_state_table_and_keep_every_handle() {
    use Change::*;
    let step = prop_oneof![
        1 => Just(Step::Change(SetPool)),
        8 => select(&[Enable, Disable, Disable, EnableLocking]).prop_map(Step::Change),
        6 => (0..48_u8).prop_map(Step::Intern),
        3 => (0..48_u8).prop_map(Step::Get),
        2 => select(&[Step::Read, Step::Parallel]),
    ];
    let threading = select(&[
        Threading::Enabled,
        Threading::Disabled,
        Threading::ForcedOff,
    ]);
    let steps = vec((step, prop::bool::weighted(0.15)), 0..60);
    let inputs = (threading, select(&Hashing::ALL), steps);
    check(200, inputs, |(threading, hashing, steps)| {
        let cx = Context::with_threading_and_hasher(threading, hashing);
        let mut model = Model {
            state: if threading == Threading::Enabled {
                Owned
            } else {
                Off
            },
            is_forced_off: threading == Threading::ForcedOff,
            owner: thread::current().id(),
            pool: None,
            ids: HashMap::new(),
        };
        model.check_state(&cx);
        for (step, is_on_new_thread) in steps {
            if is_on_new_thread {
                thread::scope(|threads| drop(threads.spawn(|| model.step(&cx, step))));
            } else {
                model.step(&cx, step);
            }
        }
        model.step(&cx, Step::Read);
    });
}
