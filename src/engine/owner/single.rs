//! The owner of a single table: what an `Interner` is made of.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};
use core::marker::PhantomData;
use core::{iter, mem};

use crate::CapacityError;
use crate::engine::hash::{Hash32, Key};
use crate::engine::index::{Index, Mode, on_one_seat};
use crate::engine::memory::Arena;
use crate::engine::store::{Shape, Storable};
use crate::engine::table::{Owner, RawTable, Stamp, Table, View};

pub(crate) struct Single<T: ?Sized> {
    mode: Mode,
    table: Box<RawTable>,
    /// `&self` can store a `T`.
    invariant: PhantomData<fn(&T) -> &T>,
    /// Dropping the table drops `T`s.
    values: PhantomData<T>,
}

// SAFETY: through `&self`, threads read each other's values and leave theirs to be dropped
// elsewhere. This replaces the automatic impl, which would not ask for `Send`.
unsafe impl<T: ?Sized + Send + Sync> Sync for Single<T> {}

impl<T: ?Sized + Shape> Single<T> {
    pub(crate) fn new(capacity: usize, locking: bool) -> Self {
        Self {
            mode: Mode::new(locking),
            table: Self::new_table(capacity, Arena::default(), None),
            invariant: PhantomData,
            values: PhantomData,
        }
    }

    fn new_table(capacity: usize, arena: Arena, predecessor: Option<&Self>) -> Box<RawTable> {
        let measure = predecessor.and_then(|single| single.table.measure());
        // SAFETY: there is no base, and the measure is that of another table of `T`.
        Box::new(unsafe {
            RawTable::new::<T>(Stamp::fresh(), capacity, Arc::new(arena), None, measure)
        })
    }

    /// An empty owner with the same mode, memory limit and measure.
    pub(crate) fn successor(&self) -> Self {
        Self {
            mode: Mode::new(self.is_locking()),
            table: Self::new_table(0, self.arena().successor(), Some(self)),
            invariant: PhantomData,
            values: PhantomData,
        }
    }

    pub(crate) fn clear(&mut self) {
        self.table = Self::new_table(0, self.arena().successor(), Some(self));
    }

    pub(crate) fn count_owned(&mut self, owned_bytes: fn(&T) -> usize) {
        self.view_mut().count_owned(owned_bytes);
    }

    #[inline(always)]
    pub(crate) fn table(&self) -> &Table<T> {
        // SAFETY: `new_table` made it for `T`.
        unsafe { self.table.typed() }
    }

    #[inline(always)]
    pub(crate) fn view(&self) -> View<'_, T, Self> {
        // SAFETY: `indexes` yields this table.
        unsafe { View::new(self.table(), self) }
    }

    #[inline(always)]
    pub(crate) fn view_mut(&mut self) -> View<'_, T, Self, true> {
        // SAFETY: as for `view`, and the borrow is mutable.
        unsafe { View::new(self.table(), self) }
    }

    /// An empty owner with the same mode and measure, and no memory limit yet. It gives the indices below
    /// `end` the handles that they have here.
    pub(crate) fn descendant(&self, end: u32) -> Self {
        let mut descendant = self.successor();
        descendant.set_memory_limit(None);
        descendant.table.descend_from(&self.table, end);
        descendant
    }

    pub(in crate::engine) fn raw_table(&self) -> &RawTable {
        &self.table
    }

    pub(crate) fn shrink_to_fit(&mut self, hasher: &impl BuildHasher)
    where
        T: Hash,
    {
        let hashes = self.table().hashes(hasher);
        // Only a trial shows how much a table takes.
        let needed = self.move_if_smaller(&hashes, 0);
        self.move_if_smaller(&hashes, needed);
    }

    /// Copies the values to a table that starts with room for `bytes`, and keeps the smaller of the two.
    /// Gives the room that the copy has filled.
    fn move_if_smaller(&mut self, hashes: &[Hash32], bytes: usize) -> usize {
        // SAFETY: both tables are for `T`, and have no base. No user code runs here, and the one that is
        // dropped disowns its values first.
        unsafe {
            let replacement = self.table.replacement::<T>(bytes);
            let old = mem::replace(&mut self.table, replacement);
            let mut spare = mem::DropGuard::new(old, |mut spare| spare.disown_values());
            let copied = on_one_seat(|| self.view_mut().copy_bits(spare.typed(), hashes));
            let (filled, old_arena) = (self.arena().filled(), spare.index().heap().arena());
            if copied.is_ok() && self.arena().used() < old_arena.used() {
                self.arena().set_limit(old_arena.limit());
            } else {
                mem::swap(&mut self.table, &mut *spare);
            }
            filled
        }
    }

    pub(crate) fn into_values(mut self) -> Vec<T::OwnedValue>
    where
        T: Storable,
    {
        self.table.disown_values();
        // SAFETY: it has just done so, and is dropped next.
        unsafe { self.table().read_out() }
    }

    /// Runs `read`, which runs no user code, while no insert is under way.
    pub(crate) fn while_paused<R>(&self, read: impl FnOnce() -> R) -> R {
        self.mode.while_paused(|| self.indexes(), read)
    }
}

impl<T: Hash> Single<T> {
    /// As [`View::replace`].
    pub(crate) fn replace(
        &mut self,
        index: u32,
        value: T,
        hasher: &impl BuildHasher,
    ) -> Result<T, CapacityError> {
        let hash = Hash32::of(Key::new(&value), hasher);
        self.end_plain_maps();
        self.view_mut().replace(index, hash, value)
    }
}

// SAFETY: it has one table and one mode.
unsafe impl<T: ?Sized> Owner for Single<T> {
    const MAY_HAVE_BASE: bool = false;
    const MAY_BE_CLONE: bool = true;

    #[inline(always)]
    fn mode(&self) -> &Mode {
        &self.mode
    }

    fn arena(&self) -> &Arena {
        self.table.index().heap().arena()
    }

    fn indexes(&self) -> impl Iterator<Item = &Index> {
        iter::once(self.table.index())
    }
}
