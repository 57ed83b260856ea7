//! The synchronisation primitives that this crate uses, swapped for loom's in its models.

#[cfg(not(crossbeam_loom))]
pub(crate) use std::{
    sync::{
        Mutex, MutexGuard, OnceLock,
        atomic::{AtomicBool, AtomicU64},
    },
    thread,
};

#[cfg(crossbeam_loom)]
pub(crate) use loom::{
    sync::{
        Mutex, MutexGuard,
        atomic::{AtomicBool, AtomicU64},
    },
    thread,
};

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
