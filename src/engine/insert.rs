//! Interning one value: the lookups of `view`, and on a miss the insert.

use std::borrow::Borrow;
use std::mem;

use equivalent::Equivalent;

use super::bucket::{Hash32, Word};
use super::draft::{Draft, Placement};
use super::handle::Entry;
use super::index::Miss;
use super::mode::Family;
use super::outcome::Outcome;
use super::publish::Inserter;
use super::rejected::Rejected;
use super::seat::Seat;
use super::shape::{InternClone, Shape, Source};
use super::view::View;
use super::worker::OwnWorker;
use crate::CapacityError;

impl<'a, T: ?Sized + Shape, F: Family, const EXCLUSIVE: bool> View<'a, T, F, EXCLUSIVE> {
    /// Finds `key`, or stores what `make` returns.
    #[inline(always)]
    pub(crate) fn intern<Q: ?Sized + Equivalent<T>, V: Source<T>, E: From<CapacityError>>(
        self,
        hash: Hash32,
        key: &Q,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<Entry<'a, T>, E> {
        let mut miss = Miss::Trie;
        if let Some(entry) = self.guess(hash, key, &mut miss) {
            return Ok(entry);
        }
        let is_same = move |_: &T, stored: &T| key.equivalent(stored);
        self.intern_after::<Q, _, _, _, _>(miss, hash, key, |_| make(), is_same)
    }

    /// Finds `value`, or stores a copy.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn intern_clone<R: Outcome<'a, T>>(self, hash: Hash32, value: &T) -> R
    where
        T: InternClone,
    {
        let mut miss = Miss::Trie;
        match self.guess(hash, value, &mut miss) {
            Some(entry) => R::of(Ok(entry)),
            None => self.intern_clone_after(miss, hash, value),
        }
    }

    /// Its closures capture nothing, so it passes everything in registers.
    #[inline(always)]
    #[track_caller]
    pub(super) fn intern_clone_after<R: Outcome<'a, T>>(
        self,
        miss: Miss,
        hash: Hash32,
        value: &T,
    ) -> R
    where
        T: InternClone,
    {
        self.intern_after::<T, _, _, _, _>(miss, hash, value, |value| Ok(value.source()), T::eq)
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
        let mut miss = Miss::Trie;
        if let Some(entry) = self.guess(hash, key.borrow(), &mut miss) {
            return Ok(entry);
        }
        self.intern_after::<Q, _, _, _, _>(miss, hash, key, |key| Ok(into_value(key)), T::eq)
    }

    /// `make` consumes the key, so after a lost race `is_same` compares the new value with others.
    #[inline(always)]
    #[track_caller]
    fn intern_after<Q, K, V, E, R>(
        self,
        miss: Miss,
        hash: Hash32,
        key: K,
        make: impl FnOnce(K) -> Result<V, E>,
        is_same: impl Fn(&T, &T) -> bool,
    ) -> R
    where
        Q: ?Sized + Equivalent<T>,
        K: Borrow<Q>,
        V: Source<T>,
        E: From<CapacityError>,
        R: Outcome<'a, T, E>,
    {
        if miss == Miss::Trie {
            self.intern_apart::<true, Q, K, V, E, R>(hash, key, make, is_same, miss)
        } else {
            self.intern_apart::<false, Q, K, V, E, R>(hash, key, make, is_same, miss)
        }
    }

    /// Out of line, and with the caller's own return type, so that calling it can be a jump.
    #[inline(never)]
    #[track_caller]
    fn intern_apart<const IN_TRIE: bool, Q, K, V, E, R>(
        self,
        hash: Hash32,
        key: K,
        make: impl FnOnce(K) -> Result<V, E>,
        is_same: impl Fn(&T, &T) -> bool,
        miss: Miss,
    ) -> R
    where
        Q: ?Sized + Equivalent<T>,
        K: Borrow<Q>,
        V: Source<T>,
        E: From<CapacityError>,
        R: Outcome<'a, T, E>,
    {
        R::of(self.intern_expecting::<IN_TRIE, Q, K, V, E>(hash, key, make, is_same, miss))
    }

    /// The straight path of a miss, compiled once for each route. Whatever is unusual leaves it for
    /// good, which keeps it short: in a large table, that decides how many calls wait for memory
    /// at once.
    #[inline(always)]
    fn intern_expecting<const IN_TRIE: bool, Q, K, V, E>(
        mut self,
        hash: Hash32,
        key: K,
        make: impl FnOnce(K) -> Result<V, E>,
        is_same: impl Fn(&T, &T) -> bool,
        miss: Miss,
    ) -> Result<Entry<'a, T>, E>
    where
        Q: ?Sized + Equivalent<T>,
        K: Borrow<Q>,
        V: Source<T>,
        E: From<CapacityError>,
    {
        if EXCLUSIVE && !IN_TRIE {
            self.family.take_over();
        }
        if let Some(frozen) = self.frozen_layer() {
            self.family.enter();
            if let Some(entry) = frozen.get_frozen_thoroughly(hash, key.borrow()) {
                return Ok(entry);
            }
            // SAFETY: the table is this view's.
            self.table = unsafe { self.family.own_table_over(self.table) };
        }
        let (raw, mode) = (&self.table.raw, self.family.mode());
        let route = mode.usable().map(|word| self.route(word));
        let found = match route.filter(|route| route.in_trie == IN_TRIE) {
            Some(route) if !IN_TRIE && miss == Miss::Certain => {
                raw.index.certain_absence(mode, route.mode).map(Err)
            }
            Some(route) => self.find_quickly(route, hash, key.borrow()),
            None => None,
        };
        let absence = match found {
            Some(Ok(entry)) => return Ok(entry),
            Some(Err(absence)) => absence,
            None => return self.intern_slowly(hash, key, make, is_same),
        };
        let source = make(key)?;
        // SAFETY: the seat is used only below.
        let seat = unsafe { Seat::held() };
        let Some((seat, worker)) =
            seat.and_then(|seat| Some((seat, raw.index.worker_if_any(seat)?)))
        else {
            return Ok(self.insert_slowly(hash, source, is_same)?);
        };
        // SAFETY: all three belong to this table of `T`.
        let placement = unsafe { Placement::write(source, worker, &raw.store, &raw.index.heap) }?;
        let word = Word::new(hash, placement.locator);
        let commit = {
            #[inline(always)]
            // SAFETY: it was just written there.
            || unsafe { placement.commit(&raw.store) }
        };
        match raw
            .index
            .publish(self.inserter(seat, worker), absence, word, commit)
        {
            // SAFETY: this call has just published it.
            Ok(true) => Ok(unsafe { self.new_entry(placement) }),
            // SAFETY: it is still unpublished. A refusal comes again, and the value is then dropped.
            _ => Ok(unsafe { self.publish_slowly(seat, hash, placement, &is_same) }?),
        }
    }

    #[cold]
    #[inline(never)]
    fn intern_slowly<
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
        match self.find_key(hash, key.borrow()) {
            Ok(entry) => Ok(entry),
            Err(_) => Ok(self.insert_slowly(hash, make(key)?, is_same)?),
        }
    }

    #[cold]
    #[inline(never)]
    fn insert_slowly(
        self,
        hash: Hash32,
        source: impl Source<T>,
        is_same: impl Fn(&T, &T) -> bool,
    ) -> Result<Entry<'a, T>, CapacityError> {
        let raw = &self.table.raw;
        Seat::with_current(|seat| {
            let worker = raw.index.worker(seat);
            // SAFETY: all three belong to this table of `T`, and the value is new.
            unsafe {
                let placement = Placement::write(source, worker, &raw.store, &raw.index.heap)?;
                self.publish_slowly(seat, hash, placement, &is_same)
            }
        })
    }

    /// Publishes a value that `seat` has written, or drops it for an equal one.
    ///
    /// # Safety
    /// It is unpublished, and was written to this table. The caller does not use it again.
    #[cold]
    #[inline(never)]
    unsafe fn publish_slowly(
        self,
        seat: &Seat,
        hash: Hash32,
        placement: Placement<T>,
        is_same: &dyn Fn(&T, &T) -> bool,
    ) -> Result<Entry<'a, T>, CapacityError> {
        let (index, rejected) = (&self.table.raw.index, Rejected::default());
        let inserter = self.inserter(seat, index.worker(seat));
        let word = Word::new(hash, placement.locator);
        // SAFETY: the caller's promise, and the draft is forgotten once it is published.
        let mut draft = Some(unsafe { Draft::new(placement, inserter.worker) });
        while let Some(value) = draft.as_ref().map(Draft::value) {
            let absence = match self.find(hash, &rejected, &|stored| is_same(value, stored)) {
                Ok(entry) => return Ok(entry),
                Err(absence) => absence,
            };
            index.publish(inserter, absence, word, || {
                mem::forget(draft.take());
                // SAFETY: it was written to this table.
                unsafe { placement.commit(&self.table.raw.store) };
            })?;
        }
        // SAFETY: this call has just published it.
        Ok(unsafe { self.new_entry(placement) })
    }

    #[inline(always)]
    fn inserter<'call>(self, seat: &'call Seat, worker: OwnWorker<'call>) -> Inserter<'call>
    where
        'a: 'call,
    {
        let shared = (!EXCLUSIVE).then_some((self.family.mode(), seat));
        Inserter { worker, shared }
    }

    /// # Safety
    /// The placed value is published.
    #[inline(always)]
    unsafe fn new_entry(self, placement: Placement<T>) -> Entry<'a, T> {
        Entry {
            inserted: true,
            // SAFETY: the caller's promise.
            ..unsafe { self.table.entry_of(placement.record, placement.locator) }
        }
    }
}
