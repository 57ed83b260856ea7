//! Interning one value: the hit, and after a miss the search and the publication.

use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};
use core::marker::PhantomData;
use core::mem;

use equivalent::Equivalent;

use super::outcome::Outcome;
use super::rejected::Rejected;
use super::wanted::{Constructed, Consumed, Copied, Wanted};
use super::{Entry, Owner, View};
use crate::CapacityError;
use crate::engine::hash::{Hash32, Key, Run};
use crate::engine::index::{Absence, InPlainMap, InTrie, OwnWorker, Place, Unpublished};
use crate::engine::store::{Draft, InternClone, Shape, Source};
use crate::engine::sync::point;

impl<'a, T: ?Sized + Shape, O: Owner, const EXCLUSIVE: bool> View<'a, T, O, EXCLUSIVE> {
    /// Finds `value`, or stores a copy.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn intern_clone<R: Outcome<'a, T>>(self, value: &T, hasher: &impl BuildHasher) -> R
    where
        T: InternClone,
    {
        self.intern(
            Copied(value),
            #[inline(always)]
            |key| Hash32::of(key, hasher),
        )
    }

    /// Finds `key`, or stores what `make` returns.
    #[inline(always)]
    pub(crate) fn intern_with<V: Source<T>, E: From<CapacityError>>(
        self,
        key: &(impl ?Sized + Hash + Equivalent<T>),
        hasher: &impl BuildHasher,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<Entry<'a, T>, E> {
        self.intern(
            Constructed(key, make),
            #[inline(always)]
            |key| Hash32::of(key, hasher),
        )
    }

    /// Finds `key`, or stores what `into_value` turns it into.
    #[inline(always)]
    pub(crate) fn intern_consuming<Q: ?Sized + Hash + Equivalent<T>, K: Borrow<Q>, V: Source<T>>(
        self,
        key: K,
        hasher: &impl BuildHasher,
        into_value: impl FnOnce(K) -> V,
    ) -> Result<Entry<'a, T>, CapacityError>
    where
        T: Eq,
    {
        self.intern(
            Consumed(key, into_value, PhantomData::<fn(&Q)>),
            #[inline(always)]
            |key| Hash32::of(key, hasher),
        )
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn intern<W: Wanted<T>, R: Outcome<'a, T, W::Error>>(
        self,
        wanted: W,
        hash_of: impl FnOnce(Key<'_, W::Key>) -> Hash32,
    ) -> R {
        // The code for long runs would double that of each call site.
        if Run::is_long(wanted.key()) {
            return self.intern_out_of_line(wanted, hash_of);
        }
        self.intern_in_line(wanted, hash_of)
    }

    #[inline(never)]
    #[track_caller]
    fn intern_out_of_line<W: Wanted<T>, R: Outcome<'a, T, W::Error>>(
        self,
        wanted: W,
        hash_of: impl FnOnce(Key<'_, W::Key>) -> Hash32,
    ) -> R {
        self.intern_in_line(wanted, hash_of)
    }

    #[inline(always)]
    #[track_caller]
    fn intern_in_line<W: Wanted<T>, R: Outcome<'a, T, W::Error>>(
        self,
        wanted: W,
        hash_of: impl FnOnce(Key<'_, W::Key>) -> Hash32,
    ) -> R {
        let key = Key::new(wanted.key());
        let hash = hash_of(key);
        if let Some(entry) = self.hit(hash, key) {
            return R::of(Ok(entry));
        }
        core::hint::cold_path();
        self.intern_after_miss(hash, wanted)
    }

    #[inline(never)]
    #[track_caller]
    fn intern_after_miss<W: Wanted<T>, R: Outcome<'a, T, W::Error>>(
        self,
        hash: Hash32,
        wanted: W,
    ) -> R {
        if self.table.index().seems_plain() {
            self.insert::<InPlainMap, W, R>(hash, wanted)
        } else {
            self.insert::<InTrie<'a>, W, R>(hash, wanted)
        }
    }

    /// Out of line, and with the caller's own return type, so that calling it can be a jump.
    #[inline(never)]
    #[track_caller]
    fn insert<P: Place<'a>, W: Wanted<T>, R: Outcome<'a, T, W::Error>>(
        self,
        hash: Hash32,
        wanted: W,
    ) -> R {
        R::of(self.insert_straight::<P, W>(hash, wanted))
    }

    /// The straight path of a miss. Whatever is unusual leaves it for good, which keeps it short: in a
    /// large table, that decides how many calls wait for memory at once.
    #[inline(always)]
    fn insert_straight<P: Place<'a>, W: Wanted<T>>(
        mut self,
        hash: Hash32,
        wanted: W,
    ) -> Result<Entry<'a, T>, W::Error> {
        if let Some(entry) = self.inherited(hash, wanted.key()) {
            return Ok(entry);
        }
        // SAFETY: the table is this view's.
        self.table = unsafe { self.owner.own_table_over(self.table) };
        let mode = self.owner.mode();
        let absence = match self.search_once::<P>(hash, wanted.key()) {
            Some(Ok(entry)) => return Ok(entry),
            Some(Err(absence)) => absence,
            None => return self.insert_after_long_search(hash, wanted),
        };
        let (source, is_same) = point!("construct", wanted.make())?;
        // SAFETY: the table is the owner's, and the worker is used only below.
        let Some(worker) = (unsafe { self.table.index().worker_if_any(mode, Self::CALLER) }) else {
            return Ok(self.insert_with_any_worker(hash, source, is_same)?);
        };
        let owns = self.admit_sized(&source, worker)?;
        match self.publish(worker, absence, hash, self.draft(owns, source, worker)?) {
            Ok(entry) => Ok(entry),
            // The loop meets any refusal of the memory limit again, and reports it.
            Err(Unpublished { draft, .. }) => {
                Ok(self.publish_or_find(worker, hash, draft, &is_same)?)
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn insert_after_long_search<W: Wanted<T>>(
        self,
        hash: Hash32,
        wanted: W,
    ) -> Result<Entry<'a, T>, W::Error> {
        if let Some(entry) = self.search(hash, &|stored| wanted.key().equivalent(stored)) {
            return Ok(entry);
        }
        let (source, is_same) = wanted.make()?;
        Ok(self.insert_with_any_worker(hash, source, is_same)?)
    }

    #[cold]
    #[inline(never)]
    fn insert_with_any_worker(
        self,
        hash: Hash32,
        source: impl Source<T>,
        is_same: impl Fn(&T, &T) -> bool,
    ) -> Result<Entry<'a, T>, CapacityError> {
        // SAFETY: the table is the owner's.
        unsafe {
            self.table.index().with_worker(self.owner.mode(), |worker| {
                let owns = self.admit_sized(&source, worker)?;
                self.publish_or_find(worker, hash, self.draft(owns, source, worker)?, &is_same)
            })
        }
    }

    /// Publishes `draft`, or drops it for an equal entry.
    #[cold]
    #[inline(never)]
    fn publish_or_find(
        self,
        worker: OwnWorker<'_>,
        hash: Hash32,
        mut draft: Draft<'_, T>,
        is_same: &dyn Fn(&T, &T) -> bool,
    ) -> Result<Entry<'a, T>, CapacityError> {
        let (caller, rejected) = (self.table.index().caller_with(worker), Rejected::default());
        loop {
            let absence = match self.search_as(caller, hash, &rejected, &|stored| {
                is_same(draft.value(), stored)
            }) {
                Ok(entry) => return Ok(entry),
                Err(absence) => absence,
            };
            draft = match self.publish(worker, absence, hash, draft) {
                Ok(entry) => return Ok(entry),
                Err(Unpublished {
                    refusal: Some(refusal),
                    ..
                }) => return Err(refusal),
                Err(Unpublished { draft, .. }) => draft,
            };
        }
    }

    // The workers, absences and drafts in this module and in `bulk` all come from the view's table, once that is the
    // owner's own. These two calls rely on it.

    /// `sized_owns` is what [`admit_sized`](Self::admit_sized) gave for `source`. Asking here
    /// would cost a copy of the value.
    #[inline(always)]
    pub(super) fn draft<'call>(
        self,
        sized_owns: usize,
        source: impl Source<T>,
        worker: OwnWorker<'call>,
    ) -> Result<Draft<'call, T>, CapacityError> {
        let (table, heap) = (self.table, self.table.index().heap());
        // SAFETY: see above.
        let draft =
            unsafe { Draft::write(source, sized_owns, table.store(), worker.space(), heap) };
        if T::IS_SIZED || !mem::needs_drop::<T>() {
            return draft;
        }
        let mut draft = draft?;
        draft.owned_bytes = self.admit_owned(draft.value(), worker)?;
        Ok(draft)
    }

    #[inline(always)]
    pub(super) fn publish<'call>(
        self,
        worker: OwnWorker<'_>,
        absence: Absence<impl Place<'a>>,
        hash: Hash32,
        draft: Draft<'call, T>,
    ) -> Result<Entry<'a, T>, Unpublished<'call, T>> {
        let (table, mode, owned_bytes) = (self.table, self.owner.mode(), draft.owned_bytes);
        // SAFETY: see above, and the type for `EXCLUSIVE`.
        unsafe {
            let (record, locator) = table.index().publish::<T, EXCLUSIVE>(
                mode,
                worker,
                absence,
                hash,
                draft,
                table.store(),
            )?;
            if mem::needs_drop::<T>() && owned_bytes > 0 {
                worker.allowance().spend(owned_bytes, table.index().heap());
            }
            Ok(table.entry_of(record, locator, true))
        }
    }
}

#[cfg(crossbeam_loom)]
impl<T: ?Sized + Shape, O: Owner> View<'_, T, O> {
    /// Outside a race, readies this thread's worker, blocks and pages for an insert like that of `source`.
    pub(crate) fn warm_up(mut self, source: impl Source<T>) {
        let mode = self.owner.mode();
        // SAFETY: the table is this view's, and then the owner's. No other thread runs.
        unsafe {
            self.table = self.owner.own_table_over(self.table);
            let (index, store) = (self.table.index(), self.table.store());
            index.with_worker(mode, |worker| {
                drop(self.draft(0, source, worker).expect("the draft fits"))
            });
            index
                .with_indices(mode, |block| store.ready(block, index.heap()))
                .expect("an index is left");
        }
    }
}
