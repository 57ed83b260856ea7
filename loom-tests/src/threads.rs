//! A model's threads, which may borrow from it.
//!
//! To the library, the first thread of a race is the model's main thread carrying on. So it owns a
//! context that the model made with locking off.

use std::cell::RefCell;
use std::mem;

use uniquer::ThreadPool;
use uniquer::inspect::{PreparedSeat, in_lane};

/// In words. loom's default leaves a failing assertion too little.
const STACK_SIZE: usize = 0x4000;

thread_local!(static SEATS: RefCell<Vec<PreparedSeat>> = RefCell::default());

pub(crate) fn with_seats(count: usize, body: impl FnOnce()) {
    // A failed model leaves its seats behind, and they cannot be dropped outside its execution.
    struct Forget;
    impl Drop for Forget {
        fn drop(&mut self) {
            mem::forget(SEATS.take());
        }
    }
    let _after_failure = Forget;

    SEATS.set((0..count).map(|_| PreparedSeat::claim()).collect());
    take_seat(0);
    body();
    drop(SEATS.take());
}

/// To the library, the caller goes on as the thread with this number, which must not be running.
pub fn take_seat(number: usize) {
    if let Some(seat) = SEATS.with_borrow(|seats| seats.get(number).cloned()) {
        seat.take();
    }
}

/// Outside a race, does `work` in each prepared seat.
pub fn in_every_seat(work: impl Fn()) {
    for number in 0..SEATS.with_borrow(Vec::len) {
        take_seat(number);
        work();
    }
    take_seat(0);
}

/// Runs each task on a thread of its own, numbered from `first`, and waits for them.
fn run_on_threads<'task>(first: usize, tasks: impl IntoIterator<Item = &'task mut dyn FnMut()>) {
    let spawn = |(lane, task): (usize, &'task mut dyn FnMut())| {
        // SAFETY: only the lifetime changes, and the thread is joined below. A panic on any thread
        // ends the execution, after which loom resumes none.
        let task: &'static mut dyn FnMut() = unsafe { mem::transmute(task) };
        let body = move || {
            take_seat(lane);
            in_lane(lane, task);
        };
        // SAFETY: loom runs all of a model's threads on one thread of the system.
        let body = unsafe { AssertSend::new(body) };
        let builder = loom::thread::Builder::new().stack_size(STACK_SIZE);
        builder.spawn(move || body.into_inner()()).unwrap()
    };
    let threads: Vec<_> = (first..).zip(tasks).map(spawn).collect();
    for thread in threads {
        thread.join().unwrap();
    }
}

struct AssertSend<T>(T);

// SAFETY: see `new`.
unsafe impl<T> Send for AssertSend<T> {}

impl<T> AssertSend<T> {
    /// # Safety
    /// The value never leaves this thread of the system.
    unsafe fn new(value: T) -> Self {
        Self(value)
    }

    fn into_inner(self) -> T {
        self.0
    }
}

/// Explores the ways in which up to three tasks can interleave. A model can start four threads in
/// all.
pub fn race_all<const N: usize>(tasks: [&mut dyn FnMut(); N]) {
    loom::explore();
    run_on_threads(0, tasks);
    loom::stop_exploring();
}

/// A task that calls `work` once and leaves its result in `result`.
fn once<R>(work: impl FnOnce() -> R, result: &mut Option<R>) -> impl FnMut() {
    let mut work = Some(work);
    move || *result = work.take().map(|work| work())
}

/// Races two threads, and returns their results.
pub fn race<A, B>(first: impl FnOnce() -> A, second: impl FnOnce() -> B) -> (A, B) {
    let (mut a, mut b) = (None, None);
    race_all([&mut once(first, &mut a), &mut once(second, &mut b)]);
    (a.unwrap(), b.unwrap())
}

/// An external pool of loom threads, for use inside a race.
pub struct LoomPool {
    /// The number of its first thread, which comes after those of the race.
    pub first: usize,
    /// Its size.
    pub threads: usize,
}

impl ThreadPool for LoomPool {
    fn num_threads(&self) -> usize {
        self.threads
    }

    fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
        let mut tasks = vec![task; count];
        let tasks = tasks.iter_mut().map(|task| task as &mut dyn FnMut());
        run_on_threads(self.first, tasks);
    }
}
