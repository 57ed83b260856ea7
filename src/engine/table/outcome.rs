//! What an interning call returns.

use super::handle::{Entry, Id, Interned};
use crate::CapacityError;
use crate::engine::store::Shape;
use crate::error::or_panic;

/// A call's own return type, which its hit and its miss each produce for themselves. A handle then
/// comes back in a register, where the full result would pass through memory even on a hit.
pub(crate) trait Outcome<'a, T: ?Sized, E = CapacityError> {
    /// # Panics
    /// On an error, unless `Self` is a `Result`.
    #[track_caller]
    fn of(result: Result<Entry<'a, T>, E>) -> Self;
}

impl<'a, T: ?Sized, E> Outcome<'a, T, E> for Result<Entry<'a, T>, E> {
    #[inline(always)]
    fn of(result: Self) -> Self {
        result
    }
}

impl<'a, T: ?Sized + Shape> Outcome<'a, T> for Result<Id<T>, CapacityError> {
    #[inline(always)]
    fn of(result: Result<Entry<'a, T>, CapacityError>) -> Self {
        result.map(Entry::id)
    }
}

impl<'a, T: ?Sized + Shape> Outcome<'a, T> for Id<T> {
    #[inline(always)]
    fn of(result: Result<Entry<'a, T>, CapacityError>) -> Self {
        or_panic(result).id()
    }
}

impl<'a, T: ?Sized + Shape> Outcome<'a, T> for Interned<'a, T> {
    #[inline(always)]
    fn of(result: Result<Entry<'a, T>, CapacityError>) -> Self {
        or_panic(result).interned()
    }
}

impl<'a, T: ?Sized + Shape> Outcome<'a, T> for Result<Interned<'a, T>, CapacityError> {
    #[inline(always)]
    fn of(result: Result<Entry<'a, T>, CapacityError>) -> Self {
        result.map(Entry::interned)
    }
}
