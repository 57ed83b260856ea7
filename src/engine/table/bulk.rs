//! Filling a new table with values that are known to differ: first store them all, then index them all.
//!
//! That saves most splits, and lets the cache misses overlap. In between, the handles resolve and no
//! lookup finds the values.

use core::hash::{BuildHasher, Hash};

use arrayvec::ArrayVec;

use super::{Id, Owner, View};
use crate::CapacityError;
use crate::engine::hash::{Hash32, Key};
use crate::engine::index::{Absence, OwnWorker};
use crate::engine::store::{Shape, Source};
use crate::engine::trie::Word;

/// How many words are prefetched together.
pub(super) const GROUP: usize = 64;

impl<T: ?Sized + Shape, O: Owner> View<'_, T, O, true> {
    /// Stores a value without looking for it. Gives its handle, and whether it is the table's first.
    #[inline(always)]
    pub(crate) fn append(mut self, source: impl Source<T>) -> Result<(Id<T>, bool), CapacityError> {
        // SAFETY: the table is this view's.
        self.table = unsafe { self.owner.own_table_over(self.table) };
        let (index, mode) = (self.table.index(), self.owner.mode());
        let append = |worker: OwnWorker<'_>| {
            let owns = self.admit_sized(&source, worker)?;
            let (draft, no_hash) = (self.draft(owns, source, worker)?, Hash32::from_bits(0));
            match self.publish(worker, Absence::UNSEARCHED, no_hash, draft) {
                Ok(entry) => Ok(entry.id()),
                Err(unpublished) => Err(unpublished.refusal.expect("only a limit refuses")),
            }
        };
        // SAFETY: the table is the owner's, and the worker is used only here.
        let id = unsafe {
            match index.worker_if_any(mode, Self::CALLER) {
                Some(worker) => append(worker),
                None => index.with_worker(mode, append),
            }
        }?;
        Ok((id, id.index() == self.table.raw.store.first_index()))
    }

    /// Lets lookups find the values of a table that only `append` has filled. It gives false if two are
    /// equal after all, or one is in a base. After that or an error, the table is fit only to be dropped.
    pub(crate) fn index_appended(self, hasher: &impl BuildHasher) -> Result<bool, CapacityError>
    where
        T: Hash + Eq,
    {
        let (table, index) = (self.table, self.table.index());
        assert!(self.owner.owns(table) && !index.seems_plain());
        index.trie().reserve(index.len(), index.heap());
        // SAFETY: it is given only locators that are marked as entries, or are in the trie.
        let value_at = |locator| unsafe { table.entry(locator) }.value();
        let (mut locators, mut words) = (table.locators(), ArrayVec::<Word, GROUP>::new());
        loop {
            words.clear();
            for (_, locator) in locators.by_ref().take(GROUP) {
                let key = Key::new(value_at(locator));
                let hash = Hash32::of(key, hasher);
                if table
                    .base()
                    .is_some_and(|base| base.get_frozen(hash, key).is_some())
                {
                    return Ok(false);
                }
                words.push(Word::new(hash, locator));
            }
            if words.is_empty() {
                return Ok(true);
            }
            let is_same = |new, earlier| value_at(new) == value_at(earlier);
            // SAFETY: see the assertion, and the view is exclusive.
            if !unsafe { index.add_words(self.owner.mode(), &words, is_same) }? {
                return Ok(false);
            }
        }
    }
}
