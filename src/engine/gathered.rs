//! Interning a list that comes from an iterator.

use std::hash::{BuildHasher, Hash, Hasher};

use arrayvec::ArrayVec;
use equivalent::Equivalent;

use super::bucket::Hash32;
use super::bytes::Run;
use super::handle::Entry;
use super::mode::Family;
use super::replay::hash_in_line;
use super::shape::{Emplace, emplace_items};
use super::view::View;
use crate::CapacityError;

/// The most items for which a size hint reserves room, since an iterator may fail long before.
const TRUSTED_HINT: usize = 1 << 12;

/// Interns the list of `items` in the table of `view`, which is called once they are all there.
#[inline(always)]
pub(crate) fn intern_items<'a, I: Hash + Eq + 'a, F: Family + 'a, E: From<CapacityError>>(
    items: impl Iterator<Item = Result<I, E>>,
    hasher: &impl BuildHasher,
    view: impl FnOnce() -> View<'a, [I], F>,
) -> Result<Entry<'a, [I]>, E> {
    // The list stays on the stack while the iterator runs, and that may be a deep recursion.
    if const { size_of::<I>() <= 16 } {
        gather::<I, F, E, 64>(items, hasher, view)
    } else {
        gather::<I, F, E, 16>(items, hasher, view)
    }
}

#[inline(always)]
fn gather<'a, I: Hash + Eq + 'a, F: Family + 'a, E: From<CapacityError>, const ROOM: usize>(
    mut items: impl Iterator<Item = Result<I, E>>,
    hasher: &impl BuildHasher,
    view: impl FnOnce() -> View<'a, [I], F>,
) -> Result<Entry<'a, [I]>, E> {
    let mut list = ArrayVec::<I, ROOM>::new();
    let hash = 'gathered: {
        // Where a short list ends, its length is a constant, and hashing it needs no loop.
        macro_rules! end_at {
            ($($len:literal)*) => {$(
                let Some(item) = items.next() else {
                    break 'gathered hash_first::<$len, I>(&list, hasher);
                };
                list.push(item?);
            )*};
        }
        end_at!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        while let Some(item) = items.next() {
            if let Err(full) = list.try_push(item?) {
                std::hint::cold_path();
                return gather_on_heap(&mut list, full.element(), items, hasher, view);
            }
        }
        hash_list(list.as_slice(), hasher)
    };
    let key = Gathered(&mut list);
    Ok(view().intern_consuming::<Gathered<'_, I, ROOM>, _, _>(hash, key, |key| key)?)
}

#[inline(never)]
fn gather_on_heap<
    'a,
    I: Hash + Eq + 'a,
    F: Family + 'a,
    E: From<CapacityError>,
    const ROOM: usize,
>(
    first: &mut ArrayVec<I, ROOM>,
    next: I,
    rest: impl Iterator<Item = Result<I, E>>,
    hasher: &impl BuildHasher,
    view: impl FnOnce() -> View<'a, [I], F>,
) -> Result<Entry<'a, [I]>, E> {
    let mut list = Vec::with_capacity(ROOM + 1 + rest.size_hint().0.min(TRUSTED_HINT));
    list.extend(first.take().into_inner().ok().expect("it is full"));
    list.push(next);
    for item in rest {
        list.push(item?);
    }
    let hash = Hash32::of(list.as_slice(), hasher);
    Ok(view().intern_consuming::<[I], _, _>(hash, list, |list| list)?)
}

/// Only a few integers are hashed in line. In the later ends of a list, which the compiler takes for
/// cold, it would leave any other item's `hash_slice` a call with a loop.
#[cfg_attr(not(debug_assertions), inline(always))]
fn hash_first<const LEN: usize, I: Hash>(items: &[I], hasher: &impl BuildHasher) -> Hash32 {
    let items: &[I; LEN] = items.first_chunk().expect("that many were gathered");
    if LEN == 0 || size_of_val(items) <= 32 && Run::of(items.as_slice()).is_some() {
        return Hash32::of(&Fresh(items), hasher);
    }
    hash_list(items, hasher)
}

/// Compiled once for slices, and once for each length of array.
#[inline(never)]
fn hash_list<I: Hash>(items: &(impl ?Sized + AsRef<[I]>), hasher: &impl BuildHasher) -> Hash32 {
    Hash32::of(&Fresh(items.as_ref()), hasher)
}

/// Items that were written a moment ago. It hashes as their slice.
struct Fresh<'list, I>(&'list [I]);

impl<I: Hash> Hash for Fresh<'_, I> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        hash_in_line(self.0, Run::of_fresh(self.0), state);
    }
}

/// Stands for the slice of its items, which move into the table on a miss.
struct Gathered<'list, I, const ROOM: usize>(&'list mut ArrayVec<I, ROOM>);

impl<I, const ROOM: usize> Gathered<'_, I, ROOM> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.0.len()
    }
}

impl<I: Eq, const ROOM: usize> Equivalent<[I]> for Gathered<'_, I, ROOM> {
    /// Item by item, since `==` would read several fresh integers at once (see `Run`).
    #[inline(always)]
    fn equivalent(&self, stored: &[I]) -> bool {
        self.len() == stored.len() && self.0.iter().zip(stored).all(|(a, b)| a == b)
    }
}

emplace_items!([I, const ROOM: usize] Gathered<'_, I, ROOM> => [I], moving |key| key.0);
