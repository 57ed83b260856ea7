//! A context's two switches, locking and multithreading.

use super::Context;
use crate::engine::Family;

/// The state that a [`Context`] starts in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Threading {
    /// Locking and multithreading are on.
    #[default]
    Enabled,
    /// Both are off, and the calling thread owns the context.
    Disabled,
    /// As `Disabled`, and multithreading stays off whatever is called later: for a debug flag.
    ForcedOff,
}

#[derive(Clone)]
pub(super) struct Threads;

impl Threads {
    pub(super) fn new(_: Threading) -> Self {
        Self
    }
}

impl<S> Context<S> {
    /// Makes interning go through the lock-free trie, without starting a thread.
    pub fn enable_thread_safe_locking(&self) {
        self.kinds.set_locking(true);
    }

    /// Whether locking is on.
    pub fn is_thread_safe_locking_enabled(&self) -> bool {
        self.kinds.is_locking()
    }
}
