//! A context: an interner for every type, under one locking mode, with threads and scopes.

mod frozen;
mod locking;
#[cfg(feature = "std")]
mod parallel;
#[cfg(feature = "std")]
mod pool;
mod reader;
#[cfg(feature = "std")]
mod threading;

use alloc::vec::Vec;
use core::fmt;
use core::hash::{BuildHasher, Hash};
use core::ops::Deref;

use equivalent::Equivalent;

pub use self::frozen::FrozenContext;
pub use self::locking::Threading;
pub use self::reader::ContextReader;
#[cfg(feature = "std")]
use self::threading::Threads;
#[cfg(feature = "std")]
pub use self::{
    pool::{ThreadPool, new_thread_pool, shared_thread_pool},
    threading::ThreadingError,
};
use crate::engine::{Kinds, Owner, View};
use crate::error::or_panic;
use crate::methods::{header_methods, interning_methods, list_methods};
use crate::{
    AsKind, CapacityError, DefaultHashBuilder, Entry, HeaderSlice, Id, InternClone, Interned, Kind,
    KindUsage, Source,
};

/// Interns values of any type: one table for each, made on first use.
///
/// It has the calls of an [`Interner`](crate::Interner), each generic over the value's type, and
/// adds a thread pool and [scopes](Self::freeze). Text and slices have calls of their own, which coerce
/// their argument; [`AsKind`] tells why.
///
/// ```
/// use uniquer::{Context, Id, Threading};
///
/// #[derive(Clone, PartialEq, Eq, Hash)]
/// enum Ty { Int(u32), Fn(Id<[Id<Ty>]>, Id<Ty>) }
///
/// let cx = Context::with_threading(Threading::Disabled);
/// let int = cx.intern(&Ty::Int(32));
/// let args = cx.intern_slice(&[int, int]);
/// let add = cx.intern(&Ty::Fn(args, int));
///
/// cx.enable_thread_safe_locking();
/// assert!(cx[add] == Ty::Fn(args, int));
/// assert_eq!(cx.len::<Ty>(), 2);
/// ```
pub struct Context<S = DefaultHashBuilder> {
    pub(crate) values: ContextReader<S>,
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
            values: ContextReader {
                kinds: Kinds::new(threading == Threading::Enabled, None),
                hasher,
            },
            #[cfg(feature = "std")]
            threads: Threads::new(threading),
        }
    }

    /// The handle of `text`, which is copied in if it is new. A `&String` or a `&&str` coerces.
    ///
    /// # Panics
    /// Where `try_intern::<str>` gives an error.
    #[inline]
    #[track_caller]
    pub fn intern_str(&self, text: &str) -> Id<str> {
        self.intern(text)
    }

    /// The handle of `items`, which are copied in if the slice is new. An array or a `Vec` coerces.
    ///
    /// # Panics
    /// Where `try_intern::<[_]>` gives an error.
    #[inline]
    #[track_caller]
    pub fn intern_slice<I: Kind + Clone>(&self, items: &[I]) -> Id<[I]> {
        self.intern(items)
    }

    interning_methods!(impl ?Sized + AsKind<T>, impl ?Sized + AsKind<T> + 'value, T: Kind);
    list_methods!([I: Kind,]);
    header_methods!([H: Kind, I: Kind + Clone]);

    /// Drops every value and frees their memory. Earlier handles are refused from now on, except
    /// those of a scope's base. The threading state and the memory limit stay.
    pub fn clear(&mut self) {
        self.values.kinds.clear();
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
        self.values.kinds.set_memory_limit(bytes);
    }

    #[inline(always)]
    fn view<T: ?Sized + Kind>(&self) -> View<'_, T, Kinds> {
        self.kinds.view()
    }

    #[inline(always)]
    fn view_mut<T: ?Sized + Kind>(&mut self) -> (View<'_, T, Kinds, true>, &S) {
        (self.values.kinds.view_mut(), &self.values.hasher)
    }
}

impl<S: BuildHasher + Default> Default for Context<S> {
    fn default() -> Self {
        Self::with_threading_and_hasher(Threading::Enabled, S::default())
    }
}

impl<S> Deref for Context<S> {
    type Target = ContextReader<S>;

    #[inline(always)]
    fn deref(&self) -> &ContextReader<S> {
        &self.values
    }
}

impl<S> fmt::Debug for Context<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("usage", &self.kinds.usage())
            .finish_non_exhaustive()
    }
}
