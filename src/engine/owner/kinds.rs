//! The owner of one table for each Rust type: what a `Context` is made of.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::hash::{BuildHasher, Hash, Hasher};
use core::iter;

use equivalent::Equivalent;

use super::Reader;
use crate::engine::hash::{Hash32, Key};
use crate::engine::index::{Index, Mode};
use crate::engine::memory::{Arena, Chains};
use crate::engine::store::{Internable, Shape};
use crate::engine::sync::MODELLED;
use crate::engine::table::{Entry, Id, Measure, Owner, RawTable, Stamp, Table, View};

/// With 200 kinds, a lookup follows 1.2 links on average.
const KIND_CHAINS: usize = if MODELLED { 1 } else { 512 };

/// A type that a [`Context`](crate::Context) can intern: one that borrows nothing and can be shared
/// by threads. It is implemented for all of them already.
pub trait Kind: Internable + Send + Sync + 'static {}

impl<T: ?Sized + Internable + Send + Sync + 'static> Kind for T {}

/// What one kind takes up in a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KindUsage {
    /// The Rust type's name, for people to read.
    pub name: &'static str,
    /// The number of distinct values.
    pub entries: usize,
    /// The bytes allocated for them and their index, with what they
    /// [declare that they own](crate::Context::count_owned_memory). Room that the kinds share and have
    /// not used yet counts towards the largest.
    pub bytes: usize,
}

/// A `TypeId` that is compared by its address first, in half the instructions. The linker usually
/// leaves each one a single address.
#[derive(Clone, Copy, Eq)]
struct KindKey(&'static TypeId);

impl KindKey {
    #[inline(always)]
    fn of<T: ?Sized + 'static>() -> Self {
        Self(const { &TypeId::of::<T>() })
    }
}

impl PartialEq for KindKey {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.0, other.0) || {
            core::hint::cold_path();
            self.0 == other.0
        }
    }
}

impl PartialEq<TypeId> for KindKey {
    fn eq(&self, other: &TypeId) -> bool {
        self.0 == other
    }
}

impl Hash for KindKey {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

#[repr(C)]
struct NamedTable {
    raw: RawTable,
    name: &'static str,
}

type Tables = Chains<KindKey, NamedTable, KIND_CHAINS>;

pub(crate) struct Kinds {
    mode: Mode,
    stamp: Stamp,
    arena: Arc<Arena>,
    /// Declared before `base`, which they point into.
    tables: Box<Tables>,
    base: Base,
    /// For each type whose values declare what they own. Scopes and successors start with the same.
    measures: Arc<[(TypeId, Measure)]>,
}

/// Frees a long line of bases in a loop, where recursion would overflow the stack.
struct Base(Option<FrozenKinds>);

impl Drop for Base {
    fn drop(&mut self) {
        while let Some(mut kinds) = self.0.take().and_then(|base| Arc::into_inner(base.0)) {
            self.0 = kinds.base.0.take();
        }
    }
}

impl Kinds {
    pub(crate) fn new(locking: bool, base: Option<FrozenKinds>) -> Self {
        Self {
            mode: Mode::new(locking),
            stamp: Stamp::fresh(),
            arena: Arc::default(),
            // SAFETY: `base` is dropped after them.
            tables: unsafe { Self::new_tables(base.as_ref()) },
            measures: (base.as_ref()).map_or_default(|base| Arc::clone(&base.0.measures)),
            base: Base(base),
        }
    }

    /// An empty owner with the same base, mode, memory limit and measures.
    pub(crate) fn successor(&self) -> Self {
        Self {
            arena: Arc::new(self.arena.successor()),
            measures: Arc::clone(&self.measures),
            ..Self::new(self.is_locking(), self.base.0.clone())
        }
    }

    pub(crate) fn clear(&mut self) {
        self.stamp = Stamp::fresh();
        self.arena = Arc::new(self.arena.successor());
        // SAFETY: as in `new`.
        self.tables = unsafe { Self::new_tables(self.base.0.as_ref()) };
    }

    /// # Safety
    /// `base` outlives the result.
    unsafe fn new_tables(base: Option<&FrozenKinds>) -> Box<Tables> {
        // SAFETY: the caller's promise, and the base is frozen.
        Box::new(base.map_or_else(Tables::default, |base| unsafe {
            Tables::over(&base.0.tables)
        }))
    }

    pub(crate) fn count_owned<T: ?Sized + Kind>(&mut self, owned_bytes: fn(&T) -> usize) {
        self.view_mut().count_owned(owned_bytes);
        let kind = TypeId::of::<T>();
        let others = self.measures.iter().filter(|(other, _)| *other != kind);
        self.measures = (others.copied().chain([(kind, Measure::new(owned_bytes))])).collect();
    }

    pub(crate) fn freeze(mut self) -> FrozenKinds {
        self.set_locking(true);
        self.end_plain_maps();
        FrozenKinds(Arc::new(self))
    }

    pub(crate) fn has_base(&self) -> bool {
        self.base.0.is_some()
    }

    /// This owner's, and then those of its bases.
    pub(super) fn stamps(&self) -> impl Iterator<Item = Stamp> {
        let layers = iter::successors(Some(self), |kinds| Some(&kinds.base.0.as_ref()?.0));
        layers.map(|kinds| kinds.stamp)
    }

    #[inline]
    pub(crate) fn is_inherited<T: ?Sized + Kind>(&self, id: Id<T>) -> bool {
        let base_table = || self.base.0.as_ref()?.table();
        !id.has_stamp(self.stamp) && base_table().is_some_and(|base| base.resolve(id).is_some())
    }

    /// The topmost table of `T`, if any layer has one.
    #[inline(always)]
    pub(crate) fn table<T: ?Sized + 'static>(&self) -> Option<&Table<T>> {
        let table = self.tables.get(KindKey::of::<T>())?;
        // SAFETY: `add_table` files each table under its own type.
        Some(unsafe { table.raw.typed() })
    }

    /// # Safety
    /// `key` is `T`'s, and `base` is the topmost table of `T` in the bases.
    #[cold]
    #[inline(never)]
    unsafe fn add_table<T: ?Sized + Shape>(
        &self,
        key: KindKey,
        base: Option<&Table<T>>,
    ) -> &Table<T> {
        let measure =
            (self.measures.iter()).find_map(|&(kind, measure)| (key == kind).then_some(measure));
        // SAFETY: the base is frozen, and `self.base` keeps it alive for longer than the table.
        // `count_owned` files each measure under its own type.
        let raw =
            unsafe { RawTable::new::<T>(self.stamp, 0, Arc::clone(&self.arena), base, measure) };
        let name = type_name::<T>();
        // SAFETY: whichever thread's table stayed, it was made for `T`.
        unsafe {
            self.tables
                .insert(key, NamedTable { raw, name })
                .raw
                .typed()
        }
    }

    /// This layer's table of `T`, made over `base` unless another call has made it already.
    ///
    /// # Safety
    /// As for `add_table`.
    #[inline(never)]
    unsafe fn table_over<'a, T: ?Sized + Shape>(
        &'a self,
        kind: TypeId,
        base: &Table<T>,
    ) -> &'a Table<T> {
        let (key, topmost) = self.tables.entry_like(&kind).expect("the base has it");
        // SAFETY: the caller's promise.
        unsafe {
            match topmost.raw.typed() {
                own if self.owns(own) => own,
                _ => self.add_table(key, Some(base)),
            }
        }
    }

    #[inline(always)]
    fn ensure_table<T: ?Sized + Kind>(&self) -> &Table<T> {
        // SAFETY: no layer has a table of `T`.
        (self.table()).unwrap_or_else(|| unsafe { self.add_table(KindKey::of::<T>(), None) })
    }

    #[inline(always)]
    pub(crate) fn view<T: ?Sized + Kind>(&self) -> View<'_, T, Self> {
        // SAFETY: the table is the topmost, and `indexes` yields every table of this layer.
        unsafe { View::new(self.ensure_table(), self) }
    }

    #[inline(always)]
    pub(crate) fn view_mut<T: ?Sized + Kind>(&mut self) -> View<'_, T, Self, true> {
        // SAFETY: as for `view`, and the borrow is mutable.
        unsafe { View::new(self.ensure_table(), self) }
    }

    /// Looks `key` up without making a table for its kind.
    #[inline(always)]
    pub(crate) fn get<T: ?Sized + Kind, Q: ?Sized + Hash + Equivalent<T>>(
        &self,
        key: &Q,
        hasher: &impl BuildHasher,
    ) -> Option<Entry<'_, T>> {
        let Some(table) = self.table() else {
            self.let_this_thread_in();
            return None;
        };
        // SAFETY: as for `view`.
        unsafe { View::<_, _>::new(table, self) }.get(key, hasher)
    }

    /// This layer's tables, by name.
    pub(crate) fn usage(&self) -> Vec<KindUsage> {
        let usage_of = |table: &NamedTable| KindUsage {
            name: table.name,
            entries: table.raw.index().len(),
            bytes: table.raw.index().heap().bytes(),
        };
        let mut usage: Vec<_> = self.tables.iter().map(usage_of).collect();
        let taken: usize = usage.iter().map(|kind| kind.bytes).sum();
        if let Some(largest) = usage.iter_mut().max_by_key(|kind| kind.bytes) {
            largest.bytes += self.arena.used().saturating_sub(taken);
        }
        usage.sort_unstable_by_key(|kind| kind.name);
        usage
    }
}

// SAFETY: `tables.iter()` gives this layer's tables, which are those that draw on its arena.
unsafe impl Owner for Kinds {
    const MAY_HAVE_BASE: bool = true;
    const MAY_BE_CLONE: bool = false;

    #[inline(always)]
    fn mode(&self) -> &Mode {
        &self.mode
    }

    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn indexes(&self) -> impl Iterator<Item = &Index> {
        self.tables.iter().map(|table| table.raw.index())
    }

    #[inline(always)]
    fn owns<T: ?Sized>(&self, table: &Table<T>) -> bool {
        // Stamps can repeat.
        core::ptr::eq(table.index().heap().arena(), &*self.arena)
    }

    #[inline(always)]
    unsafe fn own_table_over<'a, T: ?Sized + Shape>(&'a self, table: &'a Table<T>) -> &'a Table<T> {
        if self.owns(table) {
            return table;
        }
        // SAFETY: a view's tables are of a `Kind`, for which `typeid` is exact. One that is not this
        // layer's is the topmost of its type in the bases.
        unsafe { self.table_over(typeid::of::<T>(), table) }
    }
}

/// Tables that nothing can insert into any more, with every entry in their tries.
#[derive(Clone)]
pub(crate) struct FrozenKinds(Arc<Kinds>);

impl FrozenKinds {
    /// An owner that has just these values and their stamp, for a caller that never inserts into it.
    pub(crate) fn window(&self) -> Kinds {
        Kinds {
            stamp: self.0.stamp,
            ..Kinds::new(true, Some(self.clone()))
        }
    }

    #[inline(always)]
    pub(crate) fn table<T: ?Sized + 'static>(&self) -> Option<&Table<T>> {
        self.0.table()
    }

    #[inline(always)]
    pub(crate) fn get<T: ?Sized + Kind, Q: ?Sized + Hash + Equivalent<T>>(
        &self,
        key: &Q,
        hasher: &impl BuildHasher,
    ) -> Option<Entry<'_, T>> {
        let key = Key::new(key);
        self.table()?.get_frozen(Hash32::of(key, hasher), key)
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        self.0.reader()
    }

    pub(crate) fn arena(&self) -> &Arena {
        self.0.arena()
    }

    pub(crate) fn usage(&self) -> Vec<KindUsage> {
        self.0.usage()
    }
}

#[cfg(all(test, not(crossbeam_loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_type_id_at_another_address_finds_the_same_table() {
        static ELSEWHERE: [TypeId; 2] = [TypeId::of::<u8>(), TypeId::of::<u16>()];
        let kinds = Kinds::new(true, None);
        let index = kinds.ensure_table::<u8>().index();
        let [same, other] = ELSEWHERE.each_ref().map(|id| kinds.tables.get(KindKey(id)));
        assert!(std::ptr::eq(same.unwrap().raw.index(), index) && other.is_none());
    }
}
