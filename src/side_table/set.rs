//! A set of handles.

use core::fmt;

use super::IdMap;
use crate::{ForeignHandle, HandleOwner, Id, Mapper, Printer, Schema, Trace, TraceKind};

/// A set of one owner's handles, found by index: an [`IdMap`] without values.
///
/// ```
/// use uniquer::{IdSet, Interner};
///
/// let (names, others) = (Interner::<str>::new(), Interner::<str>::new());
/// let mut seen = IdSet::new(&names);
/// assert!(seen.insert(names.intern("x")));
/// assert!(!seen.insert(names.intern("x")));
/// assert!(!seen.contains(others.intern("x")));
/// ```
pub struct IdSet<T: ?Sized>(pub(crate) IdMap<T, ()>);

impl<T: ?Sized> IdSet<T> {
    /// An empty set for the handles of `owner`, those of its bases included.
    pub fn new(owner: &impl HandleOwner) -> Self {
        Self(IdMap::new(owner))
    }

    /// The number of handles.
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no handle.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `id` is in the set. A foreign handle is not.
    #[inline]
    #[must_use]
    pub fn contains(&self, id: Id<T>) -> bool {
        self.0.contains_key(id)
    }

    /// Adds `id`, and says whether it is new.
    ///
    /// # Panics
    /// If `id` is foreign.
    #[inline]
    #[track_caller]
    pub fn insert(&mut self, id: Id<T>) -> bool {
        self.0.insert(id, ()).is_none()
    }

    /// As [`insert`](Self::insert).
    ///
    /// # Errors
    /// If `id` is foreign.
    #[inline]
    pub fn try_insert(&mut self, id: Id<T>) -> Result<bool, ForeignHandle> {
        Ok(self.0.try_insert(id, ())?.is_none())
    }

    /// Takes `id` out, and says whether it was there.
    pub fn remove(&mut self, id: Id<T>) -> bool {
        self.0.remove(id).is_some()
    }

    /// Keeps only the handles that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(Id<T>) -> bool) {
        self.0.retain(|id, ()| keep(id));
    }

    /// Removes every handle.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The handles in index order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Id<T>> {
        self.0.iter().map(|(id, ())| id)
    }
}

/// Panics at a foreign handle.
impl<T: ?Sized> Extend<Id<T>> for IdSet<T> {
    fn extend<I: IntoIterator<Item = Id<T>>>(&mut self, ids: I) {
        self.0.extend(ids.into_iter().map(|id| (id, ())));
    }
}

impl<T: ?Sized> Clone for IdSet<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for IdSet<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: ?Sized> Eq for IdSet<T> {}

impl<T: ?Sized> fmt::Debug for IdSet<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl<T: ?Sized + TraceKind> Trace for IdSet<T> {
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        Self(self.0.map_handles(mapper))
    }

    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printer.set(self.0.entries().map(|(id, ())| id), f)
    }

    fn describe(schema: &mut Schema) {
        <[Id<T>]>::describe(schema);
    }
}
