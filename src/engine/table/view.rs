//! From a key to its entry: the hit, and the search.

use core::hash::{BuildHasher, Hash};

use equivalent::Equivalent;

use super::rejected::Rejected;
use super::{Entry, Table};
use crate::engine::hash::{Hash32, Key, Run};
use crate::engine::index::{
    Absence, AnyPlace, Caller, InPlainMap, InTrie, Index, Mode, Place, Request,
};
use crate::engine::memory::Arena;
use crate::engine::store::{Locator, Shape};
use crate::engine::sync::{knows_threads, point};

/// What has tables that share one [`Mode`].
///
/// # Safety
/// `indexes` gives the index of every table that `owns` accepts and of no other, and `mode` is always
/// the same one.
pub(crate) unsafe trait Owner: Sized {
    const MAY_HAVE_BASE: bool;
    const MAY_BE_CLONE: bool;

    fn mode(&self) -> &Mode;

    fn indexes(&self) -> impl Iterator<Item = &Index>;

    /// Whether `table` is this owner's, rather than a frozen base's.
    #[inline(always)]
    fn owns<T: ?Sized>(&self, _table: &Table<T>) -> bool {
        true
    }

    /// `table`, or if that is a base's, this owner's of the same type, made if need be.
    ///
    /// # Safety
    /// `table` is that of a view of this owner.
    #[inline(always)]
    unsafe fn own_table_over<'a, T: ?Sized + Shape>(&'a self, table: &'a Table<T>) -> &'a Table<T> {
        table
    }

    fn is_locking(&self) -> bool {
        self.mode().is_locking()
    }

    /// Turns locking on, or off for the calling thread.
    fn set_locking(&self, locking: bool) {
        request(self, if locking { Request::On } else { Request::Off });
    }

    /// Moves every plain map's words to its trie, and frees the map.
    fn end_plain_maps(&mut self) {
        // SAFETY: the trait's promise, and the borrow is mutable.
        (self.indexes()).for_each(|index| unsafe { index.end_plain_maps(self.mode()) });
    }

    fn arena(&self) -> &Arena;

    /// Plain maps start again, so that they keep to their share of the limit.
    fn set_memory_limit(&mut self, bytes: Option<usize>) {
        if bytes.is_some() {
            self.end_plain_maps();
        }
        self.arena().set_limit(bytes);
    }

    /// Turns locking on if it is off for another thread, as any lookup does.
    #[inline(always)]
    fn let_this_thread_in(&self) {
        greet(self, false);
    }
}

#[cold]
#[inline(never)]
fn request(owner: &impl Owner, request: Request) {
    // SAFETY: the trait's promise.
    unsafe { owner.mode().change(request, || owner.indexes()) };
}

/// Sees to it that this thread may search and insert (M1). With `is_exclusive` there is no second thread,
/// so locking stays off and passes to this one.
#[inline(always)]
fn enter(owner: &impl Owner, caller: Caller, mut is_exclusive: bool) {
    while !owner.mode().is_usable(caller) {
        request(
            owner,
            if is_exclusive {
                Request::Off
            } else {
                Request::Usable
            },
        );
        // In a thread-local destructor, the seat that it passed to may be gone already.
        is_exclusive = false;
    }
}

/// As `enter`, for a lookup that reads no index of the owner's. It only keeps the mode as users expect it.
#[inline(always)]
fn greet(owner: &impl Owner, is_exclusive: bool) {
    if knows_threads() {
        enter(owner, Caller::PASSING, is_exclusive);
    }
}

/// With `EXCLUSIVE`, nothing else can use the table while this exists, not even user code.
pub(crate) struct View<'a, T: ?Sized, O, const EXCLUSIVE: bool = false> {
    /// In a scope that had no table of `T` yet, this is the base's.
    pub(super) table: &'a Table<T>,
    pub(super) owner: &'a O,
}

impl<T: ?Sized, O, const EXCLUSIVE: bool> Clone for View<'_, T, O, EXCLUSIVE> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, O, const EXCLUSIVE: bool> Copy for View<'_, T, O, EXCLUSIVE> {}

impl<'a, T: ?Sized + Shape, O: Owner, const EXCLUSIVE: bool> View<'a, T, O, EXCLUSIVE> {
    // SAFETY: see the type.
    pub(super) const CALLER: Caller = unsafe { Caller::new(EXCLUSIVE) };

    /// # Safety
    /// `table` was the topmost of `T` in `owner` at some point of this call. With `EXCLUSIVE`,
    /// `owner` is borrowed mutably for `'a`.
    #[inline(always)]
    pub(in crate::engine) unsafe fn new(table: &'a Table<T>, owner: &'a O) -> Self {
        Self { table, owner }
    }

    /// The common hit: one bucket and one comparison. Finding nothing proves nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn hit<Q: ?Sized + Equivalent<T>>(
        self,
        hash: Hash32,
        key: Key<'_, Q>,
    ) -> Option<Entry<'a, T>> {
        let guess = self
            .table
            .index()
            .guess(self.owner.mode(), Self::CALLER, hash)?;
        // SAFETY: an index holds only its own table's published locators.
        let found = unsafe { self.table.entry_if(guess, key) }?;
        // A handle that a clone has inherited is left to the search, which keeps a call out of this path.
        let is_inherited = O::MAY_BE_CLONE && found.id().index() < self.table.raw.inherited_end;
        (!is_inherited).then_some(found)
    }

    #[inline(always)]
    fn as_issued(self, found: Entry<'a, T>) -> Entry<'a, T> {
        if O::MAY_BE_CLONE {
            return self.table.raw.as_issued(found);
        }
        found
    }

    /// In a scope, the entry of `key` in the frozen layers.
    #[inline(always)]
    pub(super) fn inherited<Q: ?Sized + Equivalent<T>>(
        self,
        hash: Hash32,
        key: &Q,
    ) -> Option<Entry<'a, T>> {
        if !O::MAY_HAVE_BASE {
            return None;
        }
        let frozen = if self.owner.owns(self.table) {
            self.table.base()?
        } else {
            self.table
        };
        greet(self.owner, EXCLUSIVE);
        frozen.get_frozen(hash, Key::new(key))
    }

    /// One pass of a search of the owner's own table, up to the first word with `hash`. That settles
    /// nearly every call, and has no loop with user code in it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn search_once<P: Place<'a>>(
        self,
        hash: Hash32,
        key: &(impl ?Sized + Equivalent<T>),
    ) -> Option<Result<Entry<'a, T>, Absence<P>>> {
        match self
            .table
            .index()
            .search(self.owner.mode(), Self::CALLER, hash, |_| true)?
        {
            // SAFETY: see `hit`.
            Ok(locator) => unsafe { self.table.entry_if(locator, Key::new(key)) }
                .map(|found| Ok(self.as_issued(found))),
            Err(absence) => Some(Err(absence)),
        }
    }

    /// Searches the owner's own table until the answer is certain.
    #[cold]
    pub(super) fn search(
        self,
        hash: Hash32,
        is_match: &dyn Fn(&T) -> bool,
    ) -> Option<Entry<'a, T>> {
        let search = |caller| {
            self.search_as(caller, hash, &Rejected::default(), is_match)
                .ok()
        };
        // SAFETY: the table is the owner's.
        unsafe { (self.table.index()).searching_as(self.owner.mode(), Self::CALLER, search) }
    }

    /// As `search`, for a caller of this table's index.
    #[cold]
    #[inline(never)]
    pub(super) fn search_as(
        self,
        caller: Caller,
        hash: Hash32,
        rejected: &Rejected,
        is_match: &dyn Fn(&T) -> bool,
    ) -> Result<Entry<'a, T>, Absence<AnyPlace<'a>>> {
        // SAFETY: see `hit`.
        let entry = |locator| unsafe { self.table.entry(locator) };
        let is_match =
            |locator| rejected.compare_once(locator, || is_match(entry(locator).value()));
        loop {
            rejected.start_pass();
            enter(self.owner, caller, EXCLUSIVE);
            if let Some(found) =
                self.table
                    .index()
                    .search(self.owner.mode(), caller, hash, is_match)
            {
                return found.map(|locator| self.as_issued(entry(locator)));
            }
        }
    }

    #[inline(always)]
    pub(crate) fn get<Q: ?Sized + Hash + Equivalent<T>>(
        self,
        key: &Q,
        hasher: &impl BuildHasher,
    ) -> Option<Entry<'a, T>> {
        if Run::is_long(key) {
            return self.get_out_of_line(key, hasher);
        }
        self.get_in_line(key, hasher)
    }

    #[inline(never)]
    fn get_out_of_line<Q: ?Sized + Hash + Equivalent<T>>(
        self,
        key: &Q,
        hasher: &impl BuildHasher,
    ) -> Option<Entry<'a, T>> {
        self.get_in_line(key, hasher)
    }

    #[inline(always)]
    fn get_in_line<Q: ?Sized + Hash + Equivalent<T>>(
        self,
        key: &Q,
        hasher: &impl BuildHasher,
    ) -> Option<Entry<'a, T>> {
        let key = Key::new(key);
        let hash = Hash32::of(key, hasher);
        match self.hit(hash, key) {
            None if self.table.index().seems_plain() => {
                self.get_after_miss::<InPlainMap>(hash, key.value)
            }
            None => self.get_after_miss::<InTrie<'a>>(hash, key.value),
            entry => entry,
        }
    }

    #[inline(never)]
    fn get_after_miss<P: Place<'a>>(
        self,
        hash: Hash32,
        key: &(impl ?Sized + Equivalent<T>),
    ) -> Option<Entry<'a, T>> {
        let inherited = self.inherited(hash, key);
        if inherited.is_some() || !self.owner.owns(self.table) {
            return inherited;
        }
        match self.search_once::<P>(hash, key) {
            Some(found) => found.ok(),
            None => self.search(hash, &|stored| key.equivalent(stored)),
        }
    }
}

impl<T: ?Sized + Shape> Table<T> {
    /// # Safety
    /// This table has published `locator`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn entry_if<Q: ?Sized + Equivalent<T>>(
        &self,
        locator: Locator,
        key: Key<'_, Q>,
    ) -> Option<Entry<'_, T>> {
        // SAFETY: the caller's promise.
        unsafe {
            let record = self.store().record(locator);
            point!("keys-equal", record.holds(key)).then(|| self.entry_of(record, locator, false))
        }
    }

    /// Looks `key` up in a frozen table and its bases, whose entries are all in their tries.
    #[inline(always)]
    pub(in crate::engine) fn get_frozen<Q: ?Sized + Equivalent<T>>(
        &self,
        hash: Hash32,
        key: Key<'_, Q>,
    ) -> Option<Entry<'_, T>> {
        let guess = self.index().trie().hinted_leaf(hash).guess(hash);
        // SAFETY: the trie holds only this table's published locators.
        let entry = guess.and_then(|locator| unsafe { self.entry_if(locator, key) });
        entry.or_else(|| self.search_frozen(hash, key.value))
    }

    #[inline(never)]
    fn search_frozen<Q: ?Sized + Equivalent<T>>(
        &self,
        hash: Hash32,
        key: &Q,
    ) -> Option<Entry<'_, T>> {
        self.layers().find_map(|layer| {
            let mut found = None;
            // A frozen trie replaces no leaves, so one probe is final.
            layer.index().trie().probe(hash, &mut |locator| {
                // SAFETY: see `get_frozen`.
                found = unsafe { layer.entry_if(locator, Key::new(key)) };
                found.is_some()
            });
            found
        })
    }
}
