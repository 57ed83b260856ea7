//! A table that holds every answer it gives to the promises of identity.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Mutex;
use std::thread;

use uniquer::inspect::TrieShape;
use uniquer::{Context, Entry, Id, Interner};

use crate::keys::{Fixed, Key};
use crate::threads::in_every_seat;
use crate::value::Form;

/// The calls that an interner and one kind of a context share.
#[expect(missing_docs, reason = "each is the library's call of that name")]
pub trait Owner<T: ?Sized> {
    fn intern_with(&self, key: Key) -> Entry<'_, T>;
    fn get_by(&self, key: Key) -> Option<Entry<'_, T>>;
    fn resolve(&self, id: Id<T>) -> Option<&T>;
    fn id_at(&self, index: u32) -> Option<Id<T>>;
    fn iter(&self) -> uniquer::Iter<'_, T>;
    fn count(&self) -> usize;
    fn trie_shape(&self) -> TrieShape;
    fn enable_thread_safe_locking(&self);
    fn warm_up(&self);
}

macro_rules! owner {
    ($owner:ty, $type:ident $(, $T:ident)?) => {
        impl<T: ?Sized + Form> Owner<T> for $owner {
            fn intern_with(&self, key: Key) -> Entry<'_, T> {
                $type::intern_with(self, &key, || T::make(key))
            }

            fn get_by(&self, key: Key) -> Option<Entry<'_, T>> {
                $type::get_by(self, &key)
            }

            fn resolve(&self, id: Id<T>) -> Option<&T> {
                $type::resolve(self, id).ok()
            }

            fn id_at(&self, index: u32) -> Option<Id<T>> {
                $type::id_at(self, index)
            }

            fn iter(&self) -> uniquer::Iter<'_, T> {
                $type::iter(self)
            }

            fn count(&self) -> usize {
                $type::len$(::<$T>)?(self)
            }

            fn trie_shape(&self) -> TrieShape {
                $type::trie_shape$(::<$T>)?(self)
            }

            fn enable_thread_safe_locking(&self) {
                $type::enable_thread_safe_locking(self);
            }

            fn warm_up(&self) {
                $type::warm_up(self, T::make(Key::at(0, 0)));
            }
        }
    };
}

owner!(Interner<T, Fixed>, Interner);
owner!(&Context<Fixed>, Context, T);

/// What callers have been told of one key.
struct Told<T: ?Sized> {
    id: Id<T>,
    inserts: usize,
}

/// Asserts at each call that a key has one handle. On drop it asserts that each key was inserted
/// once, and that every way to read the table gives exactly those keys.
pub struct Checked<T: ?Sized + Form, O: Owner<T>> {
    owner: O,
    /// `std`'s mutex, which orders nothing in loom's eyes. It is never held over a library call.
    told: Mutex<BTreeMap<Key, Told<T>>>,
    inherited: usize,
}

impl<T: ?Sized + Form, O: Owner<T>> Checked<T, O> {
    /// Interns `keys`, and readies each thread for its next insert, which leaves only the index to
    /// race for.
    pub fn warm(owner: O, keys: &[Key]) -> Self {
        let table = Self::cold(owner);
        keys.iter().for_each(|&key| _ = table.intern(key));
        in_every_seat(|| table.warm_up());
        table
    }

    /// Leaves `owner`, which is empty or a new scope, as it is.
    pub fn cold(owner: O) -> Self {
        let inherited = owner
            .iter()
            .map(|(id, value)| (value.key(), Told { id, inserts: 1 }));
        let told: BTreeMap<_, _> = inherited.collect();
        Self {
            owner,
            inherited: told.len(),
            told: Mutex::new(told),
        }
    }

    /// Takes note of the answer of any call about `key`.
    pub fn note(&self, key: Key, id: Id<T>, inserted: bool) {
        let mut told = self.told.lock().unwrap();
        let told = told.entry(key).or_insert(Told { id, inserts: 0 });
        assert_eq!(told.id, id, "two handles for {key:?}");
        told.inserts += usize::from(inserted);
    }

    /// As [`note`](Self::note), after reading the entry's value.
    pub fn note_entry(&self, key: Key, entry: Entry<'_, T>) -> bool {
        assert_eq!(entry.value().key(), key, "another key's value");
        self.note(key, entry.id(), entry.inserted());
        entry.inserted()
    }

    /// Interns `key`, and says whether this call inserted it.
    pub fn intern(&self, key: Key) -> bool {
        self.note_entry(key, self.owner.intern_with(key))
    }

    /// Looks `key` up.
    pub fn get(&self, key: Key) -> Option<Id<T>> {
        let entry = self.owner.get_by(key)?;
        self.note_entry(key, entry);
        Some(entry.id())
    }

    /// Looks up a key that must be there.
    pub fn expect(&self, key: Key) -> Id<T> {
        self.get(key)
            .unwrap_or_else(|| panic!("{key:?} is falsely absent"))
    }

    /// Asserts that `id` leads to `key`, directly and by its index.
    pub fn expect_resolves(&self, id: Id<T>, key: Key) {
        let resolved = self.owner.resolve(id).map(T::key);
        assert_eq!(resolved, Some(key), "a handle does not resolve");
        assert_eq!(self.owner.id_at(id.index()), Some(id));
    }

    /// The keys that iteration gives.
    pub fn keys(&self) -> Vec<Key> {
        let read = |(id, value): (Id<T>, &T)| {
            self.note(value.key(), id, false);
            value.key()
        };
        self.owner.iter().map(read).collect()
    }

    /// The trie's shape.
    pub fn shape(&self) -> TrieShape {
        self.owner.trie_shape()
    }

    /// The depth of each leaf, in order of hash.
    pub fn depths(&self) -> Vec<u32> {
        self.shape().leaves.iter().map(|leaf| leaf.depth).collect()
    }
}

impl<T: ?Sized + Form, O: Owner<T>> Deref for Checked<T, O> {
    type Target = O;

    fn deref(&self) -> &O {
        &self.owner
    }
}

impl<T: ?Sized + Form, O: Owner<T>> Drop for Checked<T, O> {
    fn drop(&mut self) {
        if thread::panicking() {
            return;
        }
        let iterated = self.keys().len();
        let told = self.told.get_mut().unwrap().iter();
        let told: Vec<_> = told
            .map(|(&key, told)| (key, told.id, told.inserts))
            .collect();
        for &(key, id, inserts) in &told {
            assert_eq!(inserts, 1, "the calls that inserted {key:?}");
            self.expect(key);
            assert_eq!(self.owner.resolve(id).map(T::key), Some(key));
        }
        assert_eq!((iterated, self.owner.count()), (told.len(), told.len()));
        self.owner.enable_thread_safe_locking();
        let words: usize = self.shape().leaves.iter().map(|leaf| leaf.words).sum();
        assert_eq!(words, told.len() - self.inherited, "the words in the trie");
    }
}
