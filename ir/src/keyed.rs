//! Turns an interner into an insert-only map whose lookups take no lock.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};

use uniquer::Trace;

/// A pair that hashes and compares by its key alone, so that the first value for a key stays.
#[derive(Trace)]
pub(crate) struct Keyed<K, V> {
    pub key: K,
    pub value: V,
}

impl<K: Hash, V> Hash for Keyed<K, V> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl<K: PartialEq, V> PartialEq for Keyed<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<K: Eq, V> Eq for Keyed<K, V> {}

impl<K, V> Borrow<K> for Keyed<K, V> {
    fn borrow(&self) -> &K {
        &self.key
    }
}

impl<V> Borrow<str> for Keyed<&str, V> {
    fn borrow(&self) -> &str {
        self.key
    }
}
