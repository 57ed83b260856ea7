//! The calls that read a context, frozen or not.

use core::fmt;
use core::hash::{BuildHasher, Hash};

use equivalent::Equivalent;

use super::{Context, FrozenContext};
use crate::engine::{Kinds, Table};
use crate::methods::{index_impl, lookup_methods, reading_methods};
use crate::{
    AnyId, AsKind, DefaultHashBuilder, Entry, ForeignHandle, Id, Interned, Iter, Kind, ShortId,
    Storable,
};

/// The part of a context that reads. A [`Context`] and a [`FrozenContext`] both dereference to it, so a
/// function that takes it can be given either.
///
/// ```
/// use uniquer::{Context, ContextReader, Id};
///
/// fn shout(cx: &ContextReader, name: Id<str>) -> String {
///     cx[name].to_uppercase()
/// }
///
/// let cx = Context::new();
/// let main = cx.intern_str("main");
/// assert_eq!(shout(&cx, main), "MAIN");
/// assert_eq!(shout(&cx.freeze(), main), "MAIN");
/// ```
pub struct ContextReader<S = DefaultHashBuilder> {
    pub(crate) kinds: Kinds,
    pub(crate) hasher: S,
}

macro_rules! readers {
    ($($owner:ident),*) => {$(
        impl<S: BuildHasher> $owner<S> {
            /// The handle of `text`, if it was interned. A `&String` or a `&&str` coerces.
            #[inline]
            pub fn get_str(&self, text: &str) -> Option<Id<str>> {
                self.get(text)
            }

            /// The handle of `items`, if that slice was interned. An array or a `Vec` coerces.
            #[inline]
            pub fn get_slice<I: Kind>(&self, items: &[I]) -> Option<Id<[I]>> {
                self.get(items)
            }

            lookup_methods!(impl ?Sized + AsKind<T>, T: Kind);

            #[inline(always)]
            fn lookup<T: ?Sized + Kind>(
                &self,
                key: &(impl ?Sized + Hash + Equivalent<T>),
            ) -> Option<Entry<'_, T>> {
                self.kinds.get(key, &self.hasher)
            }
        }

        impl<S> $owner<S> {
            reading_methods!(T);

            #[inline(always)]
            fn table<T: ?Sized + 'static>(&self) -> Option<&Table<T>> {
                self.kinds.table()
            }
        }

        index_impl!([T: ?Sized + Storable + 'static, S] $owner<S>);
    )*};
}

readers!(Context, ContextReader, FrozenContext);

impl<S> fmt::Debug for ContextReader<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ContextReader").finish_non_exhaustive()
    }
}
