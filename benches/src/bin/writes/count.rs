//! Our writes to shared lines, counted as the engine makes them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Barrier;
use std::thread;

use uniquer::Interner;
use uniquer::inspect::{Operation, Step, watch};

pub const ENTRIES: usize = 1 << 17;
const LINE: usize = 64;

/// For a hit and for an insert: writes per call to all shared lines, and to the hottest one.
pub type Writes = [[f64; 2]; 2];

/// One thread's writes to each line that it used.
type Lines = HashMap<usize, usize>;

/// Threads fill a table with keys of their own, and then each hits its neighbour's.
pub fn count(threads: usize) -> Writes {
    let (interner, barrier) = (Interner::<str>::new(), Barrier::new(threads));
    let work = |thread: usize| {
        // A thread's first insert claims its record, once, and reads the others' on the way.
        interner.intern(&format!("thread {thread}"));
        [thread, (thread + 1) % threads].map(|first| {
            barrier.wait();
            lines_used(|| {
                for number in (first..ENTRIES).step_by(threads) {
                    interner.intern(&format!("name_{number}"));
                    // Threads take turns even where they outnumber the cores.
                    thread::yield_now();
                }
            })
        })
    };
    let (inserts, hits): (Vec<_>, Vec<_>) = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads)
            .map(|thread| scope.spawn(move || work(thread)))
            .collect();
        workers
            .into_iter()
            .map(|worker| worker.join().unwrap().into())
            .unzip()
    });
    assert_eq!(interner.len(), ENTRIES + threads);
    let writes = [per_call(&hits), per_call(&inserts)];
    assert!(
        writes[1][0] > 0.5,
        "the hook missed the writes that publish the entries"
    );
    writes
}

fn lines_used(work: impl FnOnce()) -> Lines {
    let lines = Rc::new(RefCell::new(Lines::new()));
    let seen = Rc::clone(&lines);
    let hook = move |step: Step| {
        if step.operation != Operation::Fence {
            *seen.borrow_mut().entry(step.address / LINE).or_default() +=
                usize::from(step.operation.writes());
        }
    };
    watch(hook, work);
    lines.take()
}

/// A line is shared if more than one thread read or wrote it.
fn per_call(threads: &[Lines]) -> [f64; 2] {
    let mut lines = HashMap::<usize, (usize, usize)>::new();
    for (&line, &writes) in threads.iter().flatten() {
        let (users, total) = lines.entry(line).or_default();
        (*users, *total) = (*users + 1, *total + writes);
    }
    let shared = lines
        .values()
        .filter(|(users, _)| *users > 1)
        .map(|&(_, writes)| writes);
    [shared.clone().sum(), shared.max().unwrap_or(0)].map(|writes| writes as f64 / ENTRIES as f64)
}
