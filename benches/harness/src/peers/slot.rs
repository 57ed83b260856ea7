//! What turns a set into an interner: arenas for the values, and slots that point into them.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, Hasher};

use bumpalo::Bump;
use crossbeam_utils::CachePadded;
use thread_local::ThreadLocal;

use super::forests::{Packs, Thin};
use crate::key::Value;
use crate::subject::{Subject, address};

/// A hasher that a peer can be given.
pub(super) trait Hashing: BuildHasher + Default + Clone + Send + Sync + 'static {
    /// The same function with a fixed seed, for a peer that takes no `BuildHasher`.
    type Fixed: Hasher + Default + Sync;
}

impl Hashing for rustc_hash::FxBuildHasher {
    type Fixed = rustc_hash::FxHasher;
}

/// An element of a set. It hashes and compares as its key.
pub(super) trait Slot: Borrow<Self::Key> + Hash + Eq + Send + Sync + 'static {
    type Key: Value + ?Sized;
    /// The key, for a peer that owns its values.
    type Owned: Borrow<Self::Key> + Hash + Eq + Send + Sync;

    fn new(stored: &'static Self::Key) -> Self;
    fn handle(&self) -> &'static Self::Key;
    fn own(key: &Self::Key) -> Self::Owned;
}

/// A pointer alone: the leanest slot.
pub(super) struct Pointer<K: ?Sized + 'static>(&'static K);

/// A pointer beside a copy of its small key, which saves a hit one cache miss.
pub(super) struct Inline<K: 'static>(K, &'static K);

impl<K: Value + ?Sized> Slot for Pointer<K> {
    type Key = K;
    type Owned = Box<K>;

    fn new(stored: &'static K) -> Self {
        Self(stored)
    }

    fn handle(&self) -> &'static K {
        self.0
    }

    fn own(key: &K) -> Box<K> {
        key.boxed()
    }
}

impl<K: Value + Copy> Slot for Inline<K> {
    type Key = K;
    type Owned = K;

    fn new(stored: &'static K) -> Self {
        Self(*stored, stored)
    }

    fn handle(&self) -> &'static K {
        self.1
    }

    fn own(key: &K) -> K {
        *key
    }
}

macro_rules! act_as_key {
    ($slot:ident, $($bound:tt)+) => {
        impl<K: $($bound)+> Borrow<K> for $slot<K> {
            fn borrow(&self) -> &K {
                &self.0
            }
        }

        impl<K: $($bound)+> Hash for $slot<K> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.hash(state);
            }
        }

        impl<K: $($bound)+> PartialEq for $slot<K> {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<K: $($bound)+> Eq for $slot<K> {}
    };
}

act_as_key!(Pointer, Value + ?Sized);
act_as_key!(Inline, Value);

/// A set that threads or one owner can fill with slots.
pub(super) trait Set: Sync + 'static {
    type Slot: Slot;

    /// The call that finds a key's slot, or else adds the one that `store` makes.
    fn interning(
        &self,
        store: impl Fn(&KeyOf<Self>) -> Self::Slot,
    ) -> impl FnMut(&KeyOf<Self>) -> &'static KeyOf<Self>;
    fn finding(&self) -> impl Fn(&KeyOf<Self>) -> bool;
    fn visit(&self, each: impl FnMut(&Self::Slot));
    fn entries(&self) -> usize;
}

pub(super) type KeyOf<T> = <<T as Set>::Slot as Slot>::Key;

/// An interner made of a set and one arena per thread, as in rustc. Its handles are references.
pub(super) struct OverArenas<T> {
    // Declared first, so dropped before the arenas that it points into.
    set: T,
    arenas: ThreadLocal<CachePadded<Bump>>,
}

impl<T> OverArenas<T> {
    pub(super) fn new(set: T) -> Self {
        Self {
            set,
            arenas: ThreadLocal::new(),
        }
    }
}

impl<K: Value + ?Sized, T: Set<Slot: Slot<Key = K>>> Subject<K> for OverArenas<T> {
    type Handle = &'static K;

    fn interning(&self) -> impl FnMut(&K) -> &'static K {
        let arena = self.arenas.get_or_default();
        self.set.interning(move |key| {
            // SAFETY: an arena's values never move, and live until `self` is dropped. The set goes
            // first, and the only other holders of handles are the loops in `subject` and `forest`, which borrow
            // `self` for as long as they hold one.
            Slot::new(unsafe { &*std::ptr::from_ref(key.copy_into(arena)) })
        })
    }

    fn finding(&self) -> Option<impl Fn(&K) -> bool> {
        Some(self.set.finding())
    }

    #[inline]
    fn resolve_all(&self, handles: &[&'static K], mut each: impl FnMut(&K)) {
        handles.iter().for_each(|handle| each(handle));
    }

    #[inline]
    fn visit(&self, mut each: impl FnMut(&K)) {
        self.set.visit(|slot| each(slot.borrow()));
    }

    fn entries(&self) -> usize {
        self.set.entries()
    }

    fn bits(handle: &'static K) -> u64 {
        address(handle)
    }
}

impl<K: Thin + ?Sized, T: Set<Slot: Slot<Key = K>>> Packs<K, u64> for OverArenas<T> {
    #[inline]
    fn pack(handle: &'static K) -> u64 {
        handle.pack()
    }

    #[inline]
    unsafe fn read(&self, packed: u64) -> &K {
        // SAFETY: the caller's promise.
        unsafe { K::unpack(packed) }
    }
}
