//! A value that shows loom its own memory.

use std::borrow::Borrow;
use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::thread;

use loom::cell::UnsafeCell;
use uniquer::{Kind, Source};

use crate::keys::Key;

thread_local!(static LIVE: Cell<isize> = const { Cell::new(0) });

/// How many more values were made than dropped.
pub(crate) fn live_values() -> isize {
    LIVE.get()
}

/// A key in a cell. The store's pages are raw memory to loom, so only this cell can report a read
/// that is not ordered after the value's creation, or before its drop.
pub struct Value(UnsafeCell<Key>);

// SAFETY: the key is never written through a shared reference.
unsafe impl Sync for Value {}

impl Value {
    /// A value that equals `key`.
    #[must_use]
    pub fn new(key: Key) -> Self {
        LIVE.set(LIVE.get() + 1);
        Self(UnsafeCell::new(key))
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        LIVE.set(LIVE.get() - 1);
        if !thread::panicking() {
            self.0.with_mut(|_| ());
        }
    }
}

impl Borrow<Key> for Value {
    fn borrow(&self) -> &Key {
        // SAFETY: see `Sync`.
        self.0.with(|key| unsafe { &*key })
    }
}

impl Borrow<Key> for [Value] {
    fn borrow(&self) -> &Key {
        assert_eq!(self.len(), 1);
        self[0].borrow()
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        Self::new(self.key())
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// A way to store a key: as a sized value, or as a list of one.
pub trait Form: Kind + Borrow<Key> {
    /// What constructs the stored form of `key`.
    fn make(key: Key) -> impl Source<Self>;

    /// Reads the value.
    fn key(&self) -> Key {
        *Borrow::<Key>::borrow(self)
    }
}

impl Form for Value {
    fn make(key: Key) -> impl Source<Self> {
        Self::new(key)
    }
}

impl Form for [Value] {
    fn make(key: Key) -> impl Source<Self> {
        [Value::new(key)]
    }
}
