//! Interning one value: the lookups of `view`, and on a miss the insert.

use std::borrow::Borrow;

use equivalent::Equivalent;

use super::bucket::Hash32;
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
        let seat = unsafe { mode.seats.held() };
        let Some((seat, worker)) =
            seat.and_then(|seat| Some((seat, raw.index.worker_if_any(seat)?)))
        else {
            return Ok(self.insert_slowly(hash, source, is_same)?);
        };
        // SAFETY: all three belong to this table of `T`.
        let draft = unsafe { Draft::write(source, worker, &raw.store, &raw.index.heap) }?;
        let inserter = self.inserter(seat, worker);
        // SAFETY: the draft was written to this table.
        unsafe {
            match (raw.index).publish(inserter, absence, hash, &draft, &raw.store) {
                Ok(Some(placement)) => Ok(self.new_entry(draft, placement)),
                // A refusal comes again, and the value is then dropped.
                _ => Ok(self.publish_slowly(seat, hash, draft, &is_same)?),
            }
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
        self.family.mode().seats.with_current(|seat| {
            let worker = raw.index.worker(seat);
            // SAFETY: all three belong to this table of `T`, and the value is new.
            unsafe {
                let draft = Draft::write(source, worker, &raw.store, &raw.index.heap)?;
                self.publish_slowly(seat, hash, draft, &is_same)
            }
        })
    }

    /// Publishes a value that `seat` has written, or drops it for an equal one.
    ///
    /// # Safety
    /// It was written to this table.
    #[cold]
    #[inline(never)]
    unsafe fn publish_slowly(
        self,
        seat: &Seat,
        hash: Hash32,
        draft: Draft<'_, T>,
        is_same: &dyn Fn(&T, &T) -> bool,
    ) -> Result<Entry<'a, T>, CapacityError> {
        let (index, rejected) = (&self.table.raw.index, Rejected::default());
        let inserter = self.inserter(seat, index.worker(seat));
        loop {
            let absence = match self.find(hash, &rejected, &|stored| is_same(draft.value(), stored))
            {
                Ok(entry) => return Ok(entry),
                Err(absence) => absence,
            };
            // SAFETY: the caller's promise.
            unsafe {
                if let Some(placement) =
                    index.publish(inserter, absence, hash, &draft, &self.table.raw.store)?
                {
                    return Ok(self.new_entry(draft, placement));
                }
            }
        }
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
    /// `draft` is published as `placement`.
    #[inline(always)]
    unsafe fn new_entry(self, draft: Draft<'_, T>, placement: Placement<T>) -> Entry<'a, T> {
        draft.hand_over();
        Entry {
            inserted: true,
            // SAFETY: the caller's promise.
            ..unsafe { self.table.entry_of(placement.record, placement.locator) }
        }
    }
}
