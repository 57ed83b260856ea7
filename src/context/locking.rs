//! A context's locking switch, which needs no threads of its own.

use super::Context;
use crate::engine::Owner;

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

impl<S> Context<S> {
    /// Makes interning go through the lock-free trie, without starting a thread. A second thread's
    /// intern or lookup does the same, though in a scope a hit may leave locking off.
    pub fn enable_thread_safe_locking(&self) {
        self.kinds.set_locking(true);
    }

    /// Whether locking is on.
    pub fn is_thread_safe_locking_enabled(&self) -> bool {
        self.kinds.is_locking()
    }
}
