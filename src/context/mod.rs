//! A context: an interner for every type, under one locking mode, with threads and scopes.

mod frozen;
mod locking;
#[cfg(feature = "std")]
mod parallel;
#[cfg(feature = "std")]
mod pool;
#[cfg(feature = "std")]
mod threading;

use alloc::vec::Vec;
use core::fmt;
use core::hash::{BuildHasher, Hash};
use core::ops::Index;

use equivalent::Equivalent;

pub use self::frozen::FrozenContext;
pub use self::locking::Threading;
#[cfg(feature = "std")]
use self::threading::Threads;
#[cfg(feature = "std")]
pub use self::{pool::ThreadPool, threading::ThreadingError};
use crate::engine::{Kinds, Owner, Table, View};
use crate::error::or_panic;
use crate::methods::{header_methods, interning_methods, list_methods, reading_methods};
use crate::{
    CapacityError, DefaultHashBuilder, Entry, ForeignHandle, HeaderSlice, Id, InternClone,
    Interned, Iter, Kind, KindUsage, Source,
};

/// Interns values of any type: one table for each, made on first use.
///
/// It has the calls of an [`Interner`](crate::Interner), each generic over the value's type, and
/// adds a thread pool and [scopes](Self::freeze).
///
/// ```
/// use uniquer::{Context, Id, Threading};
///
/// #[derive(Clone, PartialEq, Eq, Hash)]
/// enum Ty { Int(u32), Fn(Id<[Id<Ty>]>, Id<Ty>) }
///
/// let cx = Context::with_threading(Threading::Disabled);
/// let int = cx.intern(&Ty::Int(32));
/// let args = cx.intern(&[int, int][..]);
/// let add = cx.intern(&Ty::Fn(args, int));
///
/// cx.enable_thread_safe_locking();
/// assert!(cx[add] == Ty::Fn(args, int));
/// assert_eq!(cx.len::<Ty>(), 2);
/// ```
pub struct Context<S = DefaultHashBuilder> {
    pub(crate) kinds: Kinds,
    pub(crate) hasher: S,
    #[cfg(feature = "std")]
    threads: Threads,
}

impl Context {
    /// An empty context with multithreading enabled. No thread starts before there is work for it.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty context in the given state.
    #[must_use]
    pub fn with_threading(threading: Threading) -> Self {
        Self::with_threading_and_hasher(threading, DefaultHashBuilder::default())
    }
}

impl<S: BuildHasher> Context<S> {
    /// An empty context that hashes with `hasher`.
    pub fn with_threading_and_hasher(threading: Threading, hasher: S) -> Self {
        Self {
            kinds: Kinds::new(threading == Threading::Enabled, None),
            hasher,
            #[cfg(feature = "std")]
            threads: Threads::new(threading),
        }
    }

    interning_methods!(T: Kind);
    list_methods!([I: Kind,]);
    header_methods!([H: Kind, I: Kind + Clone]);
    reading_methods!(T: Kind);

    /// Drops every value and frees their memory. Earlier handles are refused from now on, except
    /// those of a scope's base. The threading state and the memory limit stay.
    pub fn clear(&mut self) {
        self.kinds.clear();
    }

    /// The entries and bytes of each kind, by name. A scope reports only what it added.
    pub fn usage(&self) -> Vec<KindUsage> {
        self.kinds.usage()
    }

    /// The sum of the bytes in [`usage`](Self::usage).
    pub fn memory_usage(&self) -> usize {
        self.kinds.arena().used()
    }

    /// Limits all kinds together, as [`Interner::set_memory_limit`](crate::Interner::set_memory_limit)
    /// limits one. A scope starts with no limit, and its base does not count towards one.
    pub fn set_memory_limit(&mut self, bytes: Option<usize>) {
        self.kinds.set_memory_limit(bytes);
    }

    #[inline(always)]
    fn table<T: ?Sized + Kind>(&self) -> Option<&Table<T>> {
        self.kinds.table()
    }

    #[inline(always)]
    fn lookup<T: ?Sized + Kind>(
        &self,
        key: &(impl ?Sized + Hash + Equivalent<T>),
    ) -> Option<Entry<'_, T>> {
        self.kinds.get(key, &self.hasher)
    }

    #[inline(always)]
    fn view<T: ?Sized + Kind>(&self) -> View<'_, T, Kinds> {
        self.kinds.view()
    }

    #[inline(always)]
    fn view_mut<T: ?Sized + Kind>(&mut self) -> (View<'_, T, Kinds, true>, &S) {
        (self.kinds.view_mut(), &self.hasher)
    }
}

impl<S: BuildHasher + Default> Default for Context<S> {
    fn default() -> Self {
        Self::with_threading_and_hasher(Threading::Enabled, S::default())
    }
}

impl<T: ?Sized + Kind, S: BuildHasher> Index<Id<T>> for Context<S> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, id: Id<T>) -> &T {
        Interned::get(self.interned(id))
    }
}

impl<S> fmt::Debug for Context<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("usage", &self.kinds.usage())
            .finish_non_exhaustive()
    }
}
