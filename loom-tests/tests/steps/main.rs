//! The progress guarantees, on real threads that are stopped or watched at each atomic operation.
#![cfg(uniquer_steps)]

mod reads;
mod stalls;

use std::sync::{Mutex, MutexGuard, PoisonError};

use uniquer_loom_tests::keys::{Fixed, Key};

type Context = uniquer::Context<Fixed>;

/// Seats belong to the process, so tests that overlapped would change each other's steps.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Enough keys to replace every leaf several times. None is equal to a plain `Key::at`.
fn crowd() -> Vec<Key> {
    let places = (0..16).flat_map(|prefix| [Key::at(prefix, 0), Key::at(prefix, 1)]);
    places.flat_map(|key| [key.twin(1), key.twin(2)]).collect()
}
