//! What an `Interner` has in common with the standard collections.

use alloc::ffi::CString;
use alloc::string::String;
use alloc::vec::{self, Vec};
use core::ffi::CStr;
use core::hash::{BuildHasher, Hash};
#[cfg(feature = "std")]
use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use crate::engine::{Owner, on_one_seat};
use crate::error::or_panic;
use crate::parts::{Parts, Whole};
use crate::{AnyId, Entry, Id, InternClone, Internable, Interner, Storable};

impl<T: ?Sized + Storable, S> Interner<T, S> {
    /// The values in index order, moved out. Text comes as `String`s and slices as `Vec`s.
    ///
    /// ```
    /// let names: uniquer::Interner<str> = "to be or not to be".split(' ').collect();
    /// assert_eq!(Vec::from_iter(names.into_values()), ["to", "be", "or", "not"]);
    /// ```
    pub fn into_values(self) -> vec::IntoIter<T::OwnedValue> {
        self.engine.into_values().into_iter()
    }
}

impl<T: ?Sized + Internable, S: BuildHasher> Interner<T, S> {
    /// Frees the room that was reserved or that growth left behind, as far as it can. Every `Id` stays
    /// valid.
    ///
    /// The values move to a new table, so this takes time and room for all of them.
    pub fn shrink_to_fit(&mut self) {
        self.engine.shrink_to_fit(&self.hasher);
    }
}

impl<T: Hash + Eq, S: BuildHasher> Interner<T, S> {
    /// Makes `id` and its copies name `value` from now on, and returns the value that they named.
    ///
    /// The index keeps a slot for each replaced value, until [`shrink_to_fit`](Self::shrink_to_fit).
    ///
    /// ```
    /// let mut widths = uniquer::Interner::new();
    /// let (narrow, wide) = (widths.intern(&8), widths.intern(&64));
    /// assert_eq!(widths.replace(narrow, 16), Ok(8));
    /// assert_eq!((widths.get(&16), widths.get(&8)), (Some(narrow), None));
    /// assert_eq!(widths.replace(narrow, 64), Err(wide));
    /// ```
    ///
    /// # Errors
    /// The handle of another entry that equals `value`, which is dropped.
    ///
    /// # Panics
    /// If `id` is foreign, or `value` does not fit. Nothing changes then.
    #[track_caller]
    pub fn replace(&mut self, id: impl AnyId<Value = T>, value: T) -> Result<T, Id<T>> {
        self.interned(id);
        let index = id.name().index;
        let equal = self
            .engine
            .view_mut()
            .get(&value, &self.hasher)
            .map(Entry::id);
        match equal.filter(|equal| equal.index() != index) {
            Some(other) => Err(other),
            None => Ok(or_panic(self.engine.replace(index, value, &self.hasher))),
        }
    }
}

/// A copy with the same indices, mode and memory limit. Other threads' calls wait while the values are
/// listed, and go on while they are copied.
///
/// The handles so far are valid in both, also inside values. Each refuses the `Id`s that the other gives
/// to new values. For the copy's new values, make a new [`IdMap`](crate::IdMap).
///
/// It hashes the values again, so a generic struct that derives `Clone` needs the bounds `T: Hash + Eq`.
///
/// ```
/// let names = uniquer::Interner::<str>::new();
/// let main = names.intern("main");
/// let copy = names.clone();
/// assert_eq!((&copy[main], copy.intern("main")), ("main", main));
/// assert!(names.resolve(copy.intern("exit")).is_err());
/// ```
impl<T: ?Sized + InternClone, S: BuildHasher + Clone> Clone for Interner<T, S> {
    fn clone(&self) -> Self {
        let entries = self.snapshot();
        let end = entries.last().map_or(0, |(id, _)| id.index() + 1);
        let mut copy = Self {
            engine: self.engine.descendant(end),
            hasher: self.hasher.clone(),
        };
        on_one_seat(|| {
            for (id, value) in entries {
                or_panic(copy.skip_to(id.index()));
                copy.intern_mut(value);
            }
            // Where a faulty `Eq` has merged the last values, their indices must still stay unused.
            _ = copy.skip_to(end);
        });
        copy.set_memory_limit(self.engine.arena().limit());
        copy
    }
}

/// Interns each value, as [`intern_mut`](Interner::intern_mut) does.
impl<'value, T: ?Sized + InternClone, S: BuildHasher> Extend<&'value T> for Interner<T, S> {
    fn extend<I: IntoIterator<Item = &'value T>>(&mut self, values: I) {
        for value in values {
            self.intern_mut(value);
        }
    }
}

impl<'value, S: BuildHasher> Extend<&'value String> for Interner<str, S> {
    fn extend<I: IntoIterator<Item = &'value String>>(&mut self, texts: I) {
        self.extend(texts.into_iter().map(String::as_str));
    }
}

macro_rules! extend_by_move {
    ([$($generics:tt)*] $owned:ty => $value:ty) => {
        impl<S: BuildHasher, $($generics)*> Extend<$owned> for Interner<$value, S> {
            fn extend<I: IntoIterator<Item = $owned>>(&mut self, values: I) {
                for value in values {
                    or_panic(Whole(value).intern(self.engine.view_mut(), &self.hasher));
                }
            }
        }
    };
}

extend_by_move!([T: Hash + Eq] T => T);
extend_by_move!([T: Hash + Eq] Vec<T> => [T]);
extend_by_move!([] String => str);
extend_by_move!([] CString => CStr);
#[cfg(feature = "std")]
extend_by_move!([] OsString => OsStr);
#[cfg(feature = "std")]
extend_by_move!([] PathBuf => Path);

/// The distinct values get the indices 0, 1, 2… in the order in which they first appear.
impl<T: ?Sized + Storable, S: Default, V> FromIterator<V> for Interner<T, S>
where
    Self: Extend<V>,
{
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        let mut interner = Self::default();
        interner.extend(values);
        interner
    }
}
