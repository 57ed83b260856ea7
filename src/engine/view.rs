//! Lookups: a table together with the mode that governs it.

use std::hint::select_unpredictable;

use equivalent::Equivalent;

use super::bucket::Hash32;
use super::handle::Entry;
use super::index::{Absence, Miss, Route, Search};
use super::mode::{Family, ModeWord};
use super::rejected::Rejected;
use super::shape::Shape;
use super::table::Table;

/// With `EXCLUSIVE`, nothing else can use the table while this exists, not even user code.
pub(crate) struct View<'a, T: ?Sized, F, const EXCLUSIVE: bool = false> {
    /// In a scope that had no table of `T` yet, this is the base's.
    pub(super) table: &'a Table<T>,
    pub(super) family: &'a F,
}

impl<T: ?Sized, F, const EXCLUSIVE: bool> Clone for View<'_, T, F, EXCLUSIVE> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, F, const EXCLUSIVE: bool> Copy for View<'_, T, F, EXCLUSIVE> {}

impl<'a, T: ?Sized + Shape, F: Family, const EXCLUSIVE: bool> View<'a, T, F, EXCLUSIVE> {
    /// # Safety
    /// `table` was the topmost of `T` in `family` at some point of this call. With `EXCLUSIVE`,
    /// `family` is borrowed mutably for `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(table: &'a Table<T>, family: &'a F) -> Self {
        Self { table, family }
    }

    /// The common hit: one bucket (two in a scope) and one comparison.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn guess<Q: ?Sized + Equivalent<T>>(
        self,
        hash: Hash32,
        key: &Q,
        miss: &mut Miss,
    ) -> Option<Entry<'a, T>> {
        let guess = if F::MAY_HAVE_BASE
            && let Some(base) = self.table.base()
        {
            std::hint::cold_path();
            if EXCLUSIVE {
                self.family.take_over();
            }
            self.table.guess_with_base(base, hash)
        } else {
            let locator = self.table.raw.index.guess(self.family.mode(), hash, miss);
            locator.map(|locator| (self.table, locator))
        };
        let Some((layer, locator)) = guess else {
            std::hint::cold_path();
            return None;
        };
        // SAFETY: an index holds only its own table's published words.
        let entry = unsafe { layer.entry_if(locator, key) };
        if entry.is_none() {
            std::hint::cold_path();
        }
        entry
    }

    /// Searches until the answer is certain.
    #[cold]
    #[inline(never)]
    pub(super) fn find(
        self,
        hash: Hash32,
        rejected: &Rejected,
        is_match: &dyn Fn(&T) -> bool,
    ) -> Result<Entry<'a, T>, Absence<'a>> {
        // SAFETY: see `guess`.
        let entry = |locator| unsafe { self.table.entry(locator) };
        let is_match = |locator| is_match(entry(locator).value());
        let (index, mode) = (&self.table.raw.index, self.family.mode());
        let enter = || self.route(self.family.enter());
        (index.find(mode, &enter, hash, rejected, &is_match)).map(entry)
    }

    /// The topmost table that is frozen: the base's, if this is a scope and that has one.
    #[inline(always)]
    pub(super) fn frozen_layer(self) -> Option<&'a Table<T>> {
        if !F::MAY_HAVE_BASE {
            None
        } else if self.family.owns(self.table) {
            self.table.base()
        } else {
            Some(self.table)
        }
    }

    /// Where new words go under `mode`. Over a base that is always the trie, which lets a hit search
    /// both layers alike.
    #[inline(always)]
    pub(super) fn route(self, mode: ModeWord) -> Route {
        let in_trie = mode.is_on() || self.frozen_layer().is_some();
        Route { mode, in_trie }
    }

    /// One pass of a search, which is all that nearly any call needs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn find_quickly<Q: ?Sized + Equivalent<T>>(
        self,
        route: Route,
        hash: Hash32,
        key: &Q,
    ) -> Option<Result<Entry<'a, T>, Absence<'a>>> {
        let index = &self.table.raw.index;
        match index.first_with(self.family.mode(), route, hash) {
            Search::Absent(absence) => Some(Err(absence)),
            // SAFETY: see `guess`.
            Search::Found(locator) => unsafe { self.table.entry_if(locator, key) }.map(Ok),
            Search::Stale => None,
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn find_key<Q: ?Sized + Equivalent<T>>(
        self,
        hash: Hash32,
        key: &Q,
    ) -> Result<Entry<'a, T>, Absence<'a>> {
        self.find(hash, &Rejected::default(), &|stored| key.equivalent(stored))
    }

    #[inline(always)]
    pub(crate) fn get<Q: ?Sized + Equivalent<T>>(
        self,
        hash: Hash32,
        key: &Q,
    ) -> Option<Entry<'a, T>> {
        let mut miss = Miss::Trie;
        match self.guess(hash, key, &mut miss) {
            None if miss != Miss::Certain => self.get_thoroughly(hash, key),
            answer => answer,
        }
    }

    #[inline(never)]
    fn get_thoroughly<Q: ?Sized + Equivalent<T>>(
        self,
        hash: Hash32,
        key: &Q,
    ) -> Option<Entry<'a, T>> {
        if let Some(frozen) = self.frozen_layer() {
            self.family.enter();
            let entry = frozen.get_frozen_thoroughly(hash, key);
            if entry.is_some() || !self.family.owns(self.table) {
                return entry;
            }
        }
        match self.find_quickly(self.route(self.family.enter()), hash, key) {
            Some(found) => found.ok(),
            None => self.find_key(hash, key).ok(),
        }
    }
}

impl<T: ?Sized + Shape> Table<T> {
    /// # Safety
    /// `locator` came from a word that this table published.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn entry_if<Q: ?Sized + Equivalent<T>>(
        &self,
        locator: u32,
        key: &Q,
    ) -> Option<Entry<'_, T>> {
        // SAFETY: the caller's promise.
        unsafe {
            let record = self.raw.store.record::<T>(locator);
            record.holds(key).then(|| self.entry_of(record, locator))
        }
    }

    /// A layer and a locator that it published, from one bucket of each trie. Those hold every word
    /// in any mode. A scope's hits are an unpredictable mix of the two layers, so a branch between
    /// them would double the time.
    #[inline(always)]
    fn guess_with_base<'a>(&'a self, base: &'a Self, hash: Hash32) -> Option<(&'a Self, u32)> {
        let scan = {
            #[inline(always)]
            |layer: &'a Self| {
                let bucket = layer.raw.index.trie.directory().bucket(hash);
                (layer, bucket, bucket.snapshot().matching(hash))
            }
        };
        let (own, below) = (scan(self), scan(base));
        let is_below = own.2.is_empty();
        // One by one, since a choice between tuples goes through memory.
        let layer = select_unpredictable(is_below, below.0, own.0);
        let bucket = select_unpredictable(is_below, below.1, own.1);
        let matches = select_unpredictable(is_below, below.2, own.2);
        Some((layer, matches.first(bucket)?.locator_for(hash)?))
    }

    /// Looks `key` up in a frozen table and its bases, whose entries are all in their tries.
    #[inline(always)]
    pub(super) fn get_frozen<Q: ?Sized + Equivalent<T>>(
        &self,
        hash: Hash32,
        key: &Q,
    ) -> Option<Entry<'_, T>> {
        let guess = self.raw.index.trie.guess(hash);
        // SAFETY: the trie holds only this table's published words.
        let entry = guess.and_then(|locator| unsafe { self.entry_if(locator, key) });
        entry.or_else(|| self.get_frozen_thoroughly(hash, key))
    }

    #[inline(never)]
    pub(super) fn get_frozen_thoroughly<Q: ?Sized + Equivalent<T>>(
        &self,
        hash: Hash32,
        key: &Q,
    ) -> Option<Entry<'_, T>> {
        self.layers().find_map(|layer| {
            let mut found = None;
            // A frozen trie replaces no leaves, so one probe is final.
            layer.raw.index.trie.probe(hash, |locator| {
                // SAFETY: see `get_frozen`.
                found = unsafe { layer.entry_if(locator, key) };
                found.is_some()
            });
            found
        })
    }
}
