//! Helpers for running a test in both modes and on several threads, and a value that calls back.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use uniquer::{Context, Internable, Interner, Threading};
use uniquer_prop_tests::Hashing;

/// Far longer than any test takes, also under a sanitizer on a busy machine.
const HANG: Duration = Duration::from_secs(300);

/// Runs `test` with locking on and then off, each on a new thread, and fails if it hangs.
pub fn in_both_modes(test: impl Fn(bool) + Copy + Send + 'static) {
    for locking in [true, false] {
        println!("with locking {}", if locking { "on" } else { "off" });
        let (alive, ended) = mpsc::channel::<()>();
        let runner = thread::spawn(move || {
            let _alive = alive;
            test(locking);
        });
        let outcome = ended.recv_timeout(HANG);
        assert_ne!(outcome, Err(RecvTimeoutError::Timeout), "the test hangs");
        runner.join().unwrap_or_else(|e| panic::resume_unwind(e));
    }
}

pub fn interner<T: ?Sized + Internable>(hashing: Hashing, locking: bool) -> Interner<T, Hashing> {
    let interner = Interner::with_hasher(hashing);
    if !locking {
        interner.disable_thread_safe_locking();
    }
    interner
}

pub fn context(locking: bool) -> Context {
    Context::with_threading(if locking {
        Threading::Enabled
    } else {
        Threading::Disabled
    })
}

/// Starts `count` threads together, and returns their results once they have exited. They are
/// numbered from 0, which is the calling thread: the owner, if locking is off.
pub fn race<R: Send>(count: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let start = Barrier::new(count);
    let run = |number| {
        start.wait();
        work(number)
    };
    thread::scope(|threads| {
        let others: Vec<_> = (1..count).map(|n| threads.spawn(move || run(n))).collect();
        let mut results = vec![run(0)];
        results.extend(others.into_iter().map(|other| other.join().unwrap()));
        results
    })
}

/// Runs `work` on a new thread, and waits until its thread-locals are destroyed too.
pub fn on_other_thread<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    thread::scope(|threads| threads.spawn(work).join().unwrap())
}

/// The message of the panic that `call` must end in.
#[track_caller]
pub fn panic_message<R>(call: impl FnOnce() -> R) -> String {
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    let payload = outcome.err().expect("the call did not panic");
    *payload.downcast().expect("the panic has a message")
}

/// Panics without printing anything.
pub fn explode() {
    panic::resume_unwind(Box::new(String::from("boom")))
}

/// The methods of a value that are the user's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    Hash,
    Eq,
    Clone,
    Drop,
}

impl Hook {
    pub const ALL: [Self; 4] = [Self::Hash, Self::Eq, Self::Clone, Self::Drop];

    fn fire(self) {
        // Taken out meanwhile, so that values behave inside the action.
        if let Ok(Some(action)) = ACTION.try_with(RefCell::take) {
            action(self);
            ACTION.set(Some(action));
        }
    }
}

type Action = Rc<dyn Fn(Hook)>;

thread_local!(static ACTION: RefCell<Option<Action>> = const { RefCell::new(None) });

/// Runs `body`, during which this thread's probes call `action` from each hook until it panics.
pub fn with_action<R>(action: impl Fn(Hook) + 'static, body: impl FnOnce() -> R) -> R {
    ACTION.set(Some(Rc::new(action)));
    let result = body();
    ACTION.take();
    result
}

/// Counts the probes that are alive.
#[derive(Clone, Debug, Default)]
pub struct Census(Arc<()>);

impl Census {
    pub fn probe(&self, key: u32) -> Probe {
        Probe(key, self.clone())
    }

    pub fn probes(&self, keys: impl IntoIterator<Item = u32>) -> Vec<Probe> {
        keys.into_iter().map(|key| self.probe(key)).collect()
    }

    pub fn alive(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }
}

/// A key that is counted while it lives, and whose hooks run the thread's action.
#[derive(Debug)]
pub struct Probe(pub u32, Census);

impl Hash for Probe {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Hook::Hash.fire();
        self.0.hash(state);
    }
}

impl PartialEq for Probe {
    fn eq(&self, other: &Self) -> bool {
        Hook::Eq.fire();
        self.0 == other.0
    }
}

impl Eq for Probe {}

impl Clone for Probe {
    fn clone(&self) -> Self {
        Hook::Clone.fire();
        self.1.probe(self.0)
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        Hook::Drop.fire();
    }
}
