//! The calls of `Context`, `FrozenContext` and `Interner` that walk values.

use core::hash::BuildHasher;
use core::{fmt, mem};

use super::copy::{Foreign, copy};
use super::target::Fresh;
use super::{Printer, Trace};
use crate::engine::Reader;
use crate::error::or_panic;
use crate::{Context, ContextReader, FrozenContext, Interner, Kind, TraceError};

/// What gives out `Id`s: a [`Context`], a [`FrozenContext`], the [`ContextReader`] of either, or an [`Interner`].
#[expect(private_bounds, reason = "the private trait seals this one")]
pub trait HandleOwner: HasReader {}

impl<O: HasReader> HandleOwner for O {}

pub(crate) trait HasReader {
    fn reader(&self) -> Reader<'_>;
}

macro_rules! handle_owner {
    ($([$($generics:tt)*] $owner:ty => $tables:ident),*) => {$(
        impl<$($generics)*> HasReader for $owner {
            fn reader(&self) -> Reader<'_> {
                self.$tables.reader()
            }
        }

        impl<$($generics)*> $owner {
            /// `value` for `{:?}` and `{:#?}`, with each handle shown as its value.
            ///
            /// A foreign handle shows its type and index. Sharing can make the full text endless, so
            /// handles show as `..` below a depth of 256, and after 100,000 behind one outermost handle.
            pub fn debug<V: ?Sized + Trace>(&self, value: &V) -> impl fmt::Debug {
                fmt::from_fn(move |f| value.fmt_resolved(&Printer::of_text(self.reader()), f))
            }
        }
    )*};
}

handle_owner!(
    [S] Context<S> => kinds,
    [S] ContextReader<S> => kinds,
    [S] FrozenContext<S> => kinds,
    [T: ?Sized + Kind, S] Interner<T, S> => engine
);

macro_rules! collecting_methods {
    ($($tables:ident).+) => {
        /// Keeps the values that `roots` reach, rewrites `roots`, and frees the rest. [`Trace`] has an
        /// example.
        ///
        /// The values are copied, so this takes time and room for those that live, and every handle
        /// that is not in `roots` is refused from now on. Handles of a scope's base and of other owners
        /// stay as they are. The keys of maps and sets are read with all that they reach, in a base too,
        /// to put them in a fixed order. That costs several times as much as their copy.
        ///
        /// Afterwards the indices of each type have no gaps, parts come before wholes, and the numbering
        /// depends only on `roots` and their values. The mode, any pool and the memory limit stay. With
        /// locking off, the calling thread becomes the owner.
        ///
        /// # Panics
        /// Where [`try_collect`](Self::try_collect) gives an error.
        #[track_caller]
        pub fn collect<R: Trace>(&mut self, roots: &mut R) {
            or_panic(self.try_collect(roots));
        }

        /// As [`collect`](Self::collect).
        ///
        /// # Errors
        /// If the live values alone exceed the memory limit, or for another reason of [`TraceError`].
        /// Then nothing has changed, and neither has it if user code panics during the copy.
        pub fn try_collect<R: Trace>(&mut self, roots: &mut R) -> Result<(), TraceError> {
            let mut successor = Fresh::new(self.$($tables).+.successor());
            let copied = copy(roots, self.reader(), &mut successor, Foreign::Keep)?;
            let successor = successor.into_indexed(&self.hasher)?;
            // Both are replaced before either is dropped, which runs user code.
            let _old_roots = mem::replace(roots, copied);
            let _old_tables = mem::replace(&mut self.$($tables).+, successor);
            Ok(())
        }
    };
}

impl<T: ?Sized + Kind, S: BuildHasher> Interner<T, S> {
    collecting_methods!(engine);
}

impl<S: BuildHasher> Context<S> {
    collecting_methods!(values.kinds);

    /// Interns here the values that `roots` reach in `from`, and returns the roots with this context's
    /// handles. Other threads may use both meanwhile.
    ///
    /// ```
    /// use uniquer::Context;
    ///
    /// let (results, scope) = (Context::new(), Context::new().freeze().scope());
    /// let path = scope.intern_slice(&[scope.intern_str("std"), scope.intern_str("mem")]);
    /// let path = results.import(&scope, &path);
    /// drop(scope);
    /// assert_eq!(&results[results[path][1]], "mem");
    /// ```
    ///
    /// # Panics
    /// Where [`try_import`](Self::try_import) gives an error.
    #[track_caller]
    pub fn import<R: Trace>(&self, from: &impl HandleOwner, roots: &R) -> R {
        or_panic(self.try_import(from, roots))
    }

    /// As [`import`](Self::import).
    ///
    /// # Errors
    /// If a handle is not one of `from`, a value does not fit, or for another reason of
    /// [`TraceError`]. Values that were interned before that stay.
    pub fn try_import<R: Trace>(
        &self,
        from: &impl HandleOwner,
        roots: &R,
    ) -> Result<R, TraceError> {
        copy(roots, from.reader(), &mut &*self, Foreign::Refuse)
    }
}
