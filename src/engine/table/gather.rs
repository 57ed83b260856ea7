//! Interning a list that comes from an iterator.

use core::hash::{BuildHasher, Hash};

use smallvec::SmallVec;

use super::{Entry, Owner, View};
use crate::CapacityError;
use crate::engine::store::Drained;

/// Interns the list of `items` in the table of `view`, which is called once they are all there.
#[inline(always)]
pub(crate) fn intern_items<'a, I: Hash + Eq + 'a, O: Owner + 'a, E: From<CapacityError>>(
    items: impl Iterator<Item = Result<I, E>>,
    hasher: &impl BuildHasher,
    view: impl FnOnce() -> View<'a, [I], O>,
) -> Result<Entry<'a, [I]>, E> {
    // The list stays on the stack while the iterator runs, and that may be a deep recursion.
    if const { size_of::<I>() <= 16 } {
        gather::<I, O, E, 64>(items, hasher, view)
    } else {
        gather::<I, O, E, 16>(items, hasher, view)
    }
}

#[inline(always)]
fn gather<'a, I: Hash + Eq + 'a, O: Owner + 'a, E: From<CapacityError>, const ROOM: usize>(
    items: impl Iterator<Item = Result<I, E>>,
    hasher: &impl BuildHasher,
    view: impl FnOnce() -> View<'a, [I], O>,
) -> Result<Entry<'a, [I]>, E> {
    let mut list = SmallVec::<I, ROOM>::new();
    // The size hint reserves nothing, since an iterator may fail long before its end.
    for item in items {
        list.push(item?);
    }
    Ok(view().intern_consuming::<[I], _, _>(Drained(&mut list), hasher, |list| list)?)
}
