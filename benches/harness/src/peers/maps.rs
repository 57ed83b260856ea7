//! Concurrent maps used as sets. All look first, and copy the key only on a miss.

use dashmap::DashMap;
use papaya::ResizeMode;

use super::slot::{Hashing, OverArenas, Set, Slot};

pub(super) fn dashmap<E: Slot, S: Hashing>(shards: usize) -> OverArenas<DashMap<E, (), S>> {
    OverArenas::new(DashMap::with_hasher_and_shard_amount(S::default(), shards))
}

impl<E: Slot, S: Hashing> Set for DashMap<E, (), S> {
    type Slot = E;

    fn interning(&self, store: impl Fn(&E::Key) -> E) -> impl FnMut(&E::Key) -> &'static E::Key {
        move |key| {
            let found = self.get(key).map(|entry| entry.key().handle());
            found.unwrap_or_else(|| self.entry(store(key)).or_default().key().handle())
        }
    }

    fn finding(&self) -> impl Fn(&E::Key) -> bool {
        |key| self.contains_key(key)
    }

    #[inline]
    fn visit(&self, mut each: impl FnMut(&E)) {
        self.iter().for_each(|entry| each(entry.key()));
    }

    fn entries(&self) -> usize {
        self.len()
    }
}

pub(super) fn papaya<E: Slot, S: Hashing>(
    resizing: ResizeMode,
) -> OverArenas<papaya::HashMap<E, (), S>> {
    OverArenas::new(
        papaya::HashMap::builder()
            .hasher(S::default())
            .resize_mode(resizing)
            .build(),
    )
}

impl<E: Slot, S: Hashing> Set for papaya::HashMap<E, (), S> {
    type Slot = E;

    fn interning(&self, store: impl Fn(&E::Key) -> E) -> impl FnMut(&E::Key) -> &'static E::Key {
        // One guard for the whole loop is papaya's fastest use.
        let map = self.pin();
        move |key| {
            let find = || map.get_key_value(key).map(|(slot, ())| slot.handle());
            find().unwrap_or_else(|| {
                let slot = store(key);
                let handle = slot.handle();
                match map.try_insert(slot, ()) {
                    Ok(()) => handle,
                    Err(_) => find().expect("the winner of the race is present"),
                }
            })
        }
    }

    fn finding(&self) -> impl Fn(&E::Key) -> bool {
        let map = self.pin();
        move |key| map.contains_key(key)
    }

    #[inline]
    fn visit(&self, each: impl FnMut(&E)) {
        self.pin().keys().for_each(each);
    }

    fn entries(&self) -> usize {
        self.len()
    }
}

pub(super) fn scc<E: Slot, S: Hashing>() -> OverArenas<scc::HashIndex<E, &'static E::Key, S>> {
    OverArenas::new(scc::HashIndex::with_hasher(S::default()))
}

/// Of scc's maps, this is the one whose reads take no lock. Those give only the value, so that is the handle.
impl<E: Slot, S: Hashing> Set for scc::HashIndex<E, &'static E::Key, S> {
    type Slot = E;

    fn interning(&self, store: impl Fn(&E::Key) -> E) -> impl FnMut(&E::Key) -> &'static E::Key {
        let guard = scc::Guard::new();
        move |key| {
            self.peek(key, &guard).copied().unwrap_or_else(|| {
                let slot = store(key);
                let handle = slot.handle();
                *self.entry_sync(slot).or_insert(handle).get()
            })
        }
    }

    fn finding(&self) -> impl Fn(&E::Key) -> bool {
        let guard = scc::Guard::new();
        move |key| self.peek(key, &guard).is_some()
    }

    #[inline]
    fn visit(&self, mut each: impl FnMut(&E)) {
        self.iter_sync(|slot, _| (each(slot), true).1);
    }

    fn entries(&self) -> usize {
        self.len()
    }
}
