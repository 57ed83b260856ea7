//! Lookups and inserts: a table together with the mode that governs it.

use std::borrow::Borrow;

use equivalent::Equivalent;

use super::bucket::{Hash32, Word};
use super::draft::{Draft, Placement};
use super::handle::Entry;
use super::index::{Absence, Inserter, Search};
use super::mode::Family;
use super::rejected::Rejected;
use super::seat::Seat;
use super::shape::{InternClone, Shape, Source};
use super::table::Table;
use crate::CapacityError;

/// With `EXCLUSIVE`, nothing else can use the table while this exists, not even user code.
pub(crate) struct View<'a, T: ?Sized, F, const EXCLUSIVE: bool = false> {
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
    /// `family` visits `table`, and with `EXCLUSIVE` is borrowed mutably for `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(table: &'a Table<T>, family: &'a F) -> Self {
        Self { table, family }
    }

    /// The common hit: one bucket (two in a scope) and one comparison.
    #[inline(always)]
    fn guess<Q: ?Sized + Equivalent<T>>(self, hash: Hash32, key: &Q) -> Option<Entry<'a, T>> {
        let mode = self.family.mode();
        let (layer, locator) = match self.table.raw.index.guess(mode, hash) {
            Some(locator) => (self.table, locator),
            None if F::MAY_HAVE_BASE => {
                let base = self.table.base()?;
                mode.usable()?;
                (base, base.raw.index.trie.guess(hash)?)
            }
            None => return None,
        };
        // SAFETY: an index holds only its own table's published words.
        unsafe { layer.entry_if(locator, key) }
    }

    /// Searches until the answer is certain.
    #[cold]
    #[inline(never)]
    fn find(
        self,
        hash: Hash32,
        rejected: &Rejected,
        is_match: &dyn Fn(&T) -> bool,
    ) -> Result<Entry<'a, T>, Absence<'a>> {
        // SAFETY: see `guess`.
        let entry = |locator| unsafe { self.table.entry(locator) };
        let is_match = |locator| is_match(entry(locator).value());
        let index = &self.table.raw.index;
        (index.find(&|| self.family.enter(), hash, rejected, &is_match)).map(entry)
    }

    /// The search after a guess has failed.
    #[inline(always)]
    fn find_in_any_layer<Q: ?Sized + Equivalent<T>>(
        self,
        hash: Hash32,
        key: &Q,
    ) -> Result<Entry<'a, T>, Absence<'a>> {
        let mut mode = self.family.enter();
        if let Some(base) = self.table.base() {
            if let Some(entry) = base.get_frozen(hash, key) {
                return Ok(entry);
            }
            // The comparison was user code, which may have changed the mode.
            mode = self.family.enter();
        }
        let entry = match self.table.raw.index.first_with(mode, hash) {
            Search::Absent(absence) => return Err(absence),
            // SAFETY: see `guess`.
            Search::Found(locator) => unsafe { self.table.entry_if(locator, key) },
            Search::Stale => None,
        };
        match entry {
            Some(entry) => Ok(entry),
            None => self.find(hash, &Rejected::default(), &move |stored| {
                key.equivalent(stored)
            }),
        }
    }

    #[inline(always)]
    pub(crate) fn get<Q: ?Sized + Equivalent<T>>(
        self,
        hash: Hash32,
        key: &Q,
    ) -> Option<Entry<'a, T>> {
        self.guess(hash, key)
            .or_else(|| self.get_thoroughly(hash, key))
    }

    #[inline(never)]
    fn get_thoroughly<Q: ?Sized + Equivalent<T>>(
        self,
        hash: Hash32,
        key: &Q,
    ) -> Option<Entry<'a, T>> {
        self.find_in_any_layer(hash, key).ok()
    }

    /// Finds `key`, or stores what `make` returns.
    #[inline(always)]
    pub(crate) fn intern<Q: ?Sized + Equivalent<T>, V: Source<T>, E: From<CapacityError>>(
        self,
        hash: Hash32,
        key: &Q,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<Entry<'a, T>, E> {
        if let Some(entry) = self.guess(hash, key) {
            return Ok(entry);
        }
        self.intern_thoroughly::<Q, _, _, _>(
            hash,
            key,
            |_| make(),
            move |_, stored| key.equivalent(stored),
        )
    }

    /// Finds `value`, or stores a copy. Its closures capture nothing, so a miss passes everything
    /// in registers.
    #[inline(always)]
    pub(crate) fn intern_clone(self, hash: Hash32, value: &T) -> Result<Entry<'a, T>, CapacityError>
    where
        T: InternClone,
    {
        match self.guess(hash, value) {
            Some(entry) => Ok(entry),
            None => self.intern_clone_unguessed(hash, value),
        }
    }

    #[inline(always)]
    pub(super) fn intern_clone_unguessed(
        self,
        hash: Hash32,
        value: &T,
    ) -> Result<Entry<'a, T>, CapacityError>
    where
        T: InternClone,
    {
        self.intern_thoroughly::<T, _, _, _>(hash, value, |value| Ok(value.source()), T::eq)
    }

    /// Finds `key`, or stores what `into_value` turns it into.
    #[inline(always)]
    pub(crate) fn intern_consuming<Q: ?Sized + Equivalent<T>, K: Borrow<Q>, V: Source<T>>(
        self,
        hash: Hash32,
        key: K,
        into_value: impl FnOnce(K) -> V,
    ) -> Result<Entry<'a, T>, CapacityError>
    where
        T: Eq,
    {
        if let Some(entry) = self.guess(hash, key.borrow()) {
            return Ok(entry);
        }
        self.intern_thoroughly::<Q, _, _, _>(hash, key, |key| Ok(into_value(key)), T::eq)
    }

    /// `make` consumes the key, so after a lost race `is_same` compares the new value with others.
    #[inline(never)]
    fn intern_thoroughly<
        Q: ?Sized + Equivalent<T>,
        K: Borrow<Q>,
        V: Source<T>,
        E: From<CapacityError>,
    >(
        self,
        hash: Hash32,
        key: K,
        make: impl FnOnce(K) -> Result<V, E>,
        is_same: impl Fn(&T, &T) -> bool,
    ) -> Result<Entry<'a, T>, E> {
        let (raw, mode) = (&self.table.raw, self.family.mode());
        if EXCLUSIVE {
            self.family.take_over();
        }
        let absence = match self.find_in_any_layer(hash, key.borrow()) {
            Ok(entry) => return Ok(entry),
            Err(absence) => absence,
        };
        let source = make(key)?;
        let seat = Seat::current();
        let inserter = Inserter {
            worker: raw.index.worker(&seat),
            shared: (!EXCLUSIVE).then_some((mode, &*seat)),
        };
        let mut draft = Draft::new(inserter.worker);
        // SAFETY: all three belong to this table of `T`.
        let placement = unsafe { draft.write(source, &raw.store, &raw.index.heap) }?;
        let word = Word::new(hash, placement.locator);
        if raw
            .index
            .publish(inserter, absence, word, || draft.commit(placement))?
        {
            // SAFETY: this call has just published it.
            return Ok(unsafe { self.new_entry(placement) });
        }
        Ok(self.insert_after_race(inserter, &mut draft, placement, word, &is_same)?)
    }

    #[cold]
    #[inline(never)]
    fn insert_after_race(
        self,
        inserter: Inserter<'_>,
        draft: &mut Draft<'_, T>,
        placement: Placement<'_>,
        word: Word,
        is_same: &dyn Fn(&T, &T) -> bool,
    ) -> Result<Entry<'a, T>, CapacityError> {
        let (index, rejected) = (&self.table.raw.index, Rejected::default());
        loop {
            let value = draft.value().expect("the draft is written and unpublished");
            let absence = match self.find(word.hash(), &rejected, &|stored| is_same(value, stored))
            {
                Ok(entry) => return Ok(entry),
                Err(absence) => absence,
            };
            if index.publish(inserter, absence, word, || draft.commit(placement))? {
                // SAFETY: this call has just published it.
                return Ok(unsafe { self.new_entry(placement) });
            }
        }
    }

    /// # Safety
    /// The placed value is published.
    #[inline(always)]
    unsafe fn new_entry(self, placement: Placement<'_>) -> Entry<'a, T> {
        Entry {
            inserted: true,
            // SAFETY: the caller's promise.
            ..unsafe { self.table.entry(placement.locator) }
        }
    }
}

impl<T: ?Sized + Shape> Table<T> {
    /// # Safety
    /// `locator` came from a word that this table published.
    #[inline(always)]
    pub(super) unsafe fn entry_if<Q: ?Sized + Equivalent<T>>(
        &self,
        locator: u32,
        key: &Q,
    ) -> Option<Entry<'_, T>> {
        // SAFETY: the caller's promise.
        let entry = unsafe { self.entry(locator) };
        key.equivalent(entry.value()).then_some(entry)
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
    fn get_frozen_thoroughly<Q: ?Sized + Equivalent<T>>(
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
