//! An interner for values of one type.

use alloc::vec::Vec;
use core::fmt;
use core::hash::{BuildHasher, Hash};

use equivalent::Equivalent;

use crate::engine::{Owner, Single, Table, View};
use crate::error::or_panic;
use crate::methods::{
    header_methods, index_impl, interning_methods, list_methods, lookup_methods, reading_methods,
};
use crate::{
    AnyId, AsKind, CapacityError, DefaultHashBuilder, Entry, ForeignHandle, HeaderSlice, Id,
    InternClone, Internable, Interned, Iter, ShortId, Source, Storable,
};

/// Gives each distinct value of `T` one handle, from any number of threads.
///
/// `T` is any sized type, `str`, a slice, a [`HeaderSlice`], `Path`, `OsStr` or `CStr`. Values do not move
/// while the interner is borrowed, and are dropped with it. Of equal values the first is kept, such as the
/// first spelling of a path.
///
/// ```
/// use uniquer::Interner;
///
/// let names = Interner::<str>::new();
/// let main = names.intern("main");
/// std::thread::scope(|threads| {
///     threads.spawn(|| assert_eq!(names.intern("main"), main));
/// });
/// assert_eq!(&names[main], "main");
/// assert_eq!(names.get("exit"), None);
/// assert_eq!((names.len(), main.index()), (1, 0));
/// ```
///
/// # The ways to intern
///
/// A call is named `intern`, and then how it takes the value or what it gives. `try_` before any of them
/// returns a `Result`, where the plain form panics if a new value does not fit. Calls that copy a whole
/// value return a handle. Calls that build or consume one return an [`Entry`], which has both handles and
/// says whether it was stored. A [`Context`](crate::Context) has the same calls.
///
/// ```
/// use uniquer::{CapacityError, Entry, HeaderSlice, Id, Interned, Interner};
///
/// let mut names = Interner::<str>::new();
/// let a: Id<str> = names.intern("a");                              // copies
/// let b: Id<str> = names.intern_mut("b");                          // through `&mut`, which is faster
/// let c: Interned<'_, str> = names.intern_ref("c");                // gives the handle that dereferences
/// let d: Entry<'_, str> = names.intern_with("d", || "d");          // builds it only if it is new
/// let mut ids = Vec::new();
/// names.intern_batch(["a", "b"], |id| ids.push(id));               // many, with prefetching
/// assert_eq!((ids, &*c, d.inserted()), (vec![a, b], "c", true));
///
/// let (vectors, lists) = (Interner::<Vec<u8>>::new(), Interner::<[u8]>::new());
/// let tagged = Interner::<HeaderSlice<char, u8>>::new();
/// assert_eq!(vectors.intern_owned(vec![1]).value(), &[1]);         // moves it in
/// assert_eq!(lists.intern_iter(1..=2).value(), [1, 2]);            // a slice from its items
/// assert_eq!(tagged.intern_with_header('x', &[1]).value().header, 'x');
///
/// names.set_memory_limit(Some(0));
/// let long = "e".repeat(100_000);
/// assert_eq!(names.try_intern_mut(&long), Err(CapacityError::MemoryLimit { limit: 0 }));
/// assert_eq!(names.try_intern("a"), Ok(a));
/// ```
///
/// # Custom keys
///
/// A custom key finds a value without building it, so data can be computed once:
///
/// ```
/// use std::hash::{Hash, Hasher};
/// use uniquer::{Equivalent, Interner};
///
/// #[derive(PartialEq, Eq)]
/// struct Word { text: String, vowels: usize }
///
/// impl Hash for Word {
///     fn hash<H: Hasher>(&self, state: &mut H) { self.text.hash(state) }
/// }
///
/// impl Equivalent<Word> for str {
///     fn equivalent(&self, word: &Word) -> bool { self == word.text }
/// }
///
/// let words = Interner::<Word>::new();
/// let make = || Word { text: "queue".into(), vowels: 4 };
/// assert!(words.intern_with("queue", make).inserted());
/// assert_eq!(words.get_by("queue").unwrap().value().vowels, 4);
/// ```
pub struct Interner<T: ?Sized, S = DefaultHashBuilder> {
    pub(crate) engine: Single<T>,
    pub(crate) hasher: S,
}

impl<T: ?Sized + Storable> Interner<T> {
    /// An empty interner with locking on.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty interner whose index has room for about `capacity` values while locking is on.
    /// At most 2^26 are reserved for.
    #[must_use]
    pub fn with_capacity(capacity: usize) -> Self {
        Self::with_capacity_and_hasher(capacity, DefaultHashBuilder::default())
    }

    /// An empty interner with locking on, or off with the calling thread as its owner.
    #[must_use]
    pub fn with_locking(locking: bool) -> Self {
        Self {
            engine: Single::new(0, locking),
            hasher: DefaultHashBuilder::default(),
        }
    }
}

impl<T: ?Sized + Internable, S: BuildHasher> Interner<T, S> {
    interning_methods!(T, T);
    lookup_methods!(T);

    #[inline(always)]
    fn lookup(&self, key: &(impl ?Sized + Hash + Equivalent<T>)) -> Option<Entry<'_, T>> {
        self.view().get(key, &self.hasher)
    }
}

impl<T: ?Sized + Storable, S> Interner<T, S> {
    /// An empty interner that hashes with `hasher`. A weak one costs speed, never correctness.
    pub fn with_hasher(hasher: S) -> Self {
        Self::with_capacity_and_hasher(0, hasher)
    }

    /// Both [`with_capacity`](Interner::with_capacity) and [`with_hasher`](Self::with_hasher).
    pub fn with_capacity_and_hasher(capacity: usize, hasher: S) -> Self {
        Self {
            engine: Single::new(capacity, true),
            hasher,
        }
    }

    reading_methods!();

    /// Sends new values to the lock-free trie. This copies up to 65,536 of those that were interned since
    /// locking went off, and is safe beside any other call.
    pub fn enable_thread_safe_locking(&self) {
        self.engine.set_locking(true);
    }

    /// Sends new values to a plain map that the calling thread owns. This is safe beside any other
    /// call: if another thread interns or looks up, locking turns itself on again.
    pub fn disable_thread_safe_locking(&self) {
        self.engine.set_locking(false);
    }

    /// Whether locking is on.
    pub fn is_thread_safe_locking_enabled(&self) -> bool {
        self.engine.is_locking()
    }

    /// Drops every value and frees their memory. Earlier handles are refused from now on. The
    /// mode and the memory limit stay.
    pub fn clear(&mut self) {
        self.engine.clear();
    }

    /// The bytes allocated for the values and their index, with what the values
    /// [declare that they own](Self::count_owned_memory).
    pub fn memory_usage(&self) -> usize {
        self.engine.arena().used()
    }

    /// Refuses new values, with [`CapacityError::MemoryLimit`], where storing one would take
    /// [`memory_usage`](Self::memory_usage) above `bytes`.
    ///
    /// Steps that must not fail can pass the limit by 5%, or by a few kilobytes for each thread and type:
    /// an index's bookkeeping, allocations that threads make at the same moment, and the copy when
    /// locking turns on.
    pub fn set_memory_limit(&mut self, bytes: Option<usize>) {
        self.engine.set_memory_limit(bytes);
    }

    /// Makes `index` the next one given out, in an interner that only this thread has filled.
    pub(crate) fn skip_to(&mut self, index: u32) -> Result<(), CapacityError> {
        self.engine.view_mut().skip_to(index)
    }

    /// The entries at one moment, in index order. Other threads' calls wait meanwhile.
    pub(crate) fn snapshot(&self) -> Vec<(Id<T>, &T)> {
        self.engine.while_paused(|| self.iter().collect())
    }

    /// What a save would hold, for the models.
    #[cfg(crossbeam_loom)]
    pub fn saved_entries(&self) -> Vec<(Id<T>, &T)> {
        self.snapshot()
    }

    #[inline(always)]
    fn table(&self) -> Option<&Table<T>> {
        Some(self.engine.table())
    }

    #[inline(always)]
    fn view(&self) -> View<'_, T, Single<T>> {
        self.engine.view()
    }

    #[inline(always)]
    fn view_mut(&mut self) -> (View<'_, T, Single<T>, true>, &S) {
        (self.engine.view_mut(), &self.hasher)
    }
}

impl<I: Hash + Eq, S: BuildHasher> Interner<[I], S> {
    list_methods!([]);
}

impl<H: Hash + Eq, I: Hash + Eq + Clone, S: BuildHasher> Interner<HeaderSlice<H, I>, S> {
    header_methods!([]);
}

impl<T: ?Sized + Storable, S: Default> Default for Interner<T, S> {
    fn default() -> Self {
        Self::with_hasher(S::default())
    }
}

index_impl!([T: ?Sized + Storable, S] Interner<T, S>);

impl<'a, T: ?Sized + Storable, S> IntoIterator for &'a Interner<T, S> {
    type Item = (Id<T>, &'a T);
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<T: ?Sized + Storable + fmt::Debug, S> fmt::Debug for Interner<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}
