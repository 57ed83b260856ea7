//! The baselines: hashbrown behind no lock, one lock or many. Each hashes a key once, unlocked.

use std::ops::DerefMut;
use std::sync::{Mutex, RwLock};

use crossbeam_utils::CachePadded;
use hashbrown::HashTable;

use super::slot::{Hashing, OverArenas, Set, Slot};

#[inline(always)]
fn find<E: Slot>(table: &HashTable<E>, hash: u64, key: &E::Key) -> Option<&'static E::Key> {
    table.find(hash, |slot| slot.borrow() == key).map(E::handle)
}

#[inline(always)]
fn find_or_insert<E: Slot>(
    table: &mut HashTable<E>,
    hasher: &impl Hashing,
    (hash, key): (u64, &E::Key),
    store: &impl Fn(&E::Key) -> E,
) -> &'static E::Key {
    find(table, hash, key).unwrap_or_else(|| insert(table, hasher, hash, store(key)))
}

/// Kept out of line, so that the loop of hits stays small.
#[inline(never)]
fn insert<E: Slot>(
    table: &mut HashTable<E>,
    hasher: &impl Hashing,
    hash: u64,
    slot: E,
) -> &'static E::Key {
    table
        .insert_unique(hash, slot, |slot| hasher.hash_one(slot))
        .get()
        .handle()
}

/// A mutex of std or of parking_lot around a table.
pub(super) trait Lock: Default + Sync + 'static {
    type Slot: Slot;

    fn acquire(&self) -> impl DerefMut<Target = HashTable<Self::Slot>>;
}

impl<E: Slot> Lock for Mutex<HashTable<E>> {
    type Slot = E;

    #[inline]
    fn acquire(&self) -> impl DerefMut<Target = HashTable<E>> {
        self.lock().unwrap()
    }
}

impl<E: Slot> Lock for parking_lot::Mutex<HashTable<E>> {
    type Slot = E;

    #[inline]
    fn acquire(&self) -> impl DerefMut<Target = HashTable<E>> {
        self.lock()
    }
}

/// `N` tables, each behind its own mutex. With one, this is `Mutex<HashSet>`.
pub(super) struct Shards<L, S, const N: usize> {
    shards: [CachePadded<L>; N],
    hasher: S,
}

impl<L: Lock, S: Hashing, const N: usize> Shards<L, S, N> {
    pub(super) fn interner() -> OverArenas<Self> {
        OverArenas::new(Self {
            shards: std::array::from_fn(|_| CachePadded::default()),
            hasher: S::default(),
        })
    }

    /// Chooses by the bits just below the seven that hashbrown keeps as tags.
    #[inline]
    fn shard(&self, hash: u64) -> &L {
        &self.shards[(hash >> (57 - N.ilog2())) as usize % N]
    }
}

impl<E: Slot, L: Lock<Slot = E>, S: Hashing, const N: usize> Set for Shards<L, S, N> {
    type Slot = E;

    fn interning(&self, store: impl Fn(&E::Key) -> E) -> impl FnMut(&E::Key) -> &'static E::Key {
        move |key| {
            let hash = self.hasher.hash_one(key);
            find_or_insert(
                &mut self.shard(hash).acquire(),
                &self.hasher,
                (hash, key),
                &store,
            )
        }
    }

    fn finding(&self) -> impl Fn(&E::Key) -> bool {
        |key| {
            let hash = self.hasher.hash_one(key);
            find(&self.shard(hash).acquire(), hash, key).is_some()
        }
    }

    #[inline]
    fn visit(&self, mut each: impl FnMut(&E)) {
        for shard in &self.shards {
            shard.acquire().iter().for_each(&mut each);
        }
    }

    fn entries(&self) -> usize {
        self.shards.iter().map(|shard| shard.acquire().len()).sum()
    }
}

/// One table behind a `RwLock`. If `ALONE`, the lock is taken once for a whole loop, which leaves
/// a plain single-threaded table.
pub(super) struct ReadWrite<E, S, const ALONE: bool> {
    table: RwLock<HashTable<E>>,
    hasher: S,
}

impl<E: Slot, S: Hashing, const ALONE: bool> ReadWrite<E, S, ALONE> {
    pub(super) fn interner() -> OverArenas<Self> {
        OverArenas::new(Self {
            table: RwLock::default(),
            hasher: S::default(),
        })
    }
}

impl<E: Slot, S: Hashing, const ALONE: bool> Set for ReadWrite<E, S, ALONE> {
    type Slot = E;

    fn interning(&self, store: impl Fn(&E::Key) -> E) -> impl FnMut(&E::Key) -> &'static E::Key {
        let mut held = ALONE.then(|| self.table.write().unwrap());
        move |key| {
            let hash = self.hasher.hash_one(key);
            if ALONE && let Some(table) = &mut held {
                return find_or_insert(table, &self.hasher, (hash, key), &store);
            }
            let found = find(&self.table.read().unwrap(), hash, key);
            found.unwrap_or_else(|| {
                find_or_insert(
                    &mut self.table.write().unwrap(),
                    &self.hasher,
                    (hash, key),
                    &store,
                )
            })
        }
    }

    fn finding(&self) -> impl Fn(&E::Key) -> bool {
        let held = ALONE.then(|| self.table.read().unwrap());
        move |key| {
            let hash = self.hasher.hash_one(key);
            match &held {
                Some(table) if ALONE => find(table, hash, key).is_some(),
                _ => find(&self.table.read().unwrap(), hash, key).is_some(),
            }
        }
    }

    #[inline]
    fn visit(&self, each: impl FnMut(&E)) {
        self.table.read().unwrap().iter().for_each(each);
    }

    fn entries(&self) -> usize {
        self.table.read().unwrap().len()
    }
}
