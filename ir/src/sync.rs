//! The synchronisation primitives that this crate uses, swapped for loom's in its models.

#[cfg(not(crossbeam_loom))]
pub(crate) use std::sync::{
    Condvar, Mutex, MutexGuard, OnceLock,
    atomic::{AtomicBool, AtomicU64, AtomicUsize},
};

#[cfg(crossbeam_loom)]
pub(crate) use loom::sync::{
    Condvar, Mutex, MutexGuard,
    atomic::{AtomicBool, AtomicU64, AtomicUsize},
};

/// Names an expression, so that a planted bug can replace it.
macro_rules! point {
    ($name:literal, $expression:expr $(,)?) => {
        $expression
    };
}

pub(crate) use point;

/// A number that no other live thread has, and that is never 0.
///
/// It is the system's wherever plugins can be loaded. A plugin has its own copy of std, whose
/// `ThreadId`s and thread-locals differ from the host's.
pub(crate) fn current_thread() -> usize {
    cfg_select! {
        crossbeam_loom => {
            loom::thread_local!(static MARK: u8 = 0);
            MARK.with(|mark| std::ptr::from_ref(mark).addr())
        }
        any(unix, windows) => thread_id::get(),
        _ => {
            thread_local!(static MARK: u8 = const { 0 });
            MARK.with(|mark| std::ptr::from_ref(mark).addr())
        }
    }
}

/// Locks, ignoring poison: a panic in the user's code must leave the context usable.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// loom has no `OnceLock`. This one shows it the synchronisation that std's documents.
#[cfg(crossbeam_loom)]
#[derive(Debug)]
pub(crate) struct OnceLock<T> {
    value: std::sync::OnceLock<T>,
    is_set: AtomicBool,
    setter: Mutex<()>,
}

#[cfg(crossbeam_loom)]
impl<T> Default for OnceLock<T> {
    fn default() -> Self {
        Self {
            value: std::sync::OnceLock::new(),
            is_set: AtomicBool::new(false),
            setter: Mutex::new(()),
        }
    }
}

#[cfg(crossbeam_loom)]
impl<T> OnceLock<T> {
    pub(crate) fn get(&self) -> Option<&T> {
        // Acquire: pairs with the store in `get_or_init`.
        let is_set = self.is_set.load(std::sync::atomic::Ordering::Acquire);
        self.value.get().filter(|_| is_set)
    }

    pub(crate) fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        let _setter = lock(&self.setter);
        let value = self.value.get_or_init(make);
        // Release: pairs with the load in `get`.
        self.is_set
            .store(true, std::sync::atomic::Ordering::Release);
        value
    }
}
