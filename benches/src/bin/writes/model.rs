//! The peers' writes to shared lines: a model, read from their sources.
//!
//! It favours them. Keys are spread evenly over the shards, no lock is contended, no table grows,
//! and there is a core for each thread.

use uniquer_harness::peers::{DASHMAP_SHARDS, MUTEX_SHARDS};
use uniquer_harness::subject::Role::{self, Baseline, Concurrent};

use crate::count::Writes;

pub fn peers(threads: usize) -> [(&'static str, Role, Writes); 9] {
    // Taking a lock, shared or not, and releasing it are a write each.
    let locks = |taken: f64, lines: usize| [2.0 * taken, 2.0 * taken / lines as f64];
    // lasso and inturn leave the number of shards to dashmap.
    let default_shards = (4 * threads).next_power_of_two();
    [
        ("mutex", Baseline, [locks(1.0, 1), locks(1.0, 1)]),
        ("rwlock", Baseline, [locks(1.0, 1), locks(2.0, 1)]),
        (
            "shards",
            Baseline,
            [locks(1.0, MUTEX_SHARDS), locks(1.0, MUTEX_SHARDS)],
        ),
        (
            "dashmap",
            Concurrent,
            [locks(1.0, DASHMAP_SHARDS), locks(2.0, DASHMAP_SHARDS)],
        ),
        // An insert writes the slot and its tag. Counts and guards are per thread.
        ("papaya", Concurrent, [[0.0, 0.0], [2.0, 0.0]]),
        // An insert takes one of 64 read locks, four to a line, and writes the slot and a count.
        (
            "static_interner",
            Concurrent,
            [[0.0, 0.0], [4.0, locks(1.0, 16)[1]]],
        ),
        // An insert takes three locks, and advances the one key counter and the one arena.
        (
            "lasso",
            Concurrent,
            [locks(1.0, default_shards), [8.0, 1.0]],
        ),
        // An insert takes two locks, and a push writes two counters and the entry's flag.
        (
            "inturn",
            Concurrent,
            [locks(1.0, default_shards), [7.0, 1.0]],
        ),
        ("ustr", Concurrent, [locks(1.0, 64), locks(1.0, 64)]),
    ]
}
