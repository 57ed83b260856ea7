//! Giving an entry of a sized type another value.
//!
//! The old value's word stays in the trie. It still leads to an entry, which no longer equals that value,
//! so a search passes it as it does a collision.

use core::mem;

use super::{Owner, View};
use crate::CapacityError;
use crate::engine::hash::Hash32;
use crate::engine::store::Mark;
use crate::engine::trie::Word;

impl<T, O: Owner> View<'_, T, O, true> {
    /// Puts `value`, which has `hash` and equals no other entry, at `index`. Gives the value that was there.
    ///
    /// # Panics
    /// If the owner's own table has no entry at `index`, or has a plain map.
    pub(in crate::engine) fn replace(
        self,
        index: u32,
        hash: Hash32,
        value: T,
    ) -> Result<T, CapacityError> {
        let table = self.table;
        assert!(self.owner.owns(table) && !table.index().seems_plain());
        let Mark::Entry(locator) = table.store().mark(index) else {
            unreachable!("with no call under way, every entry is marked");
        };
        // SAFETY: the locator is an entry's.
        let old = unsafe { table.entry(locator) }.value();
        let (old_bytes, new_bytes) = (table.owned_by(old), table.owned_by(&value));
        let heap = table.index().heap();
        if new_bytes > old_bytes {
            heap.arena().admit_outside(new_bytes - old_bytes)?;
        }
        let word = Word::new(hash, locator);
        // SAFETY: the view is exclusive, so nothing else reads the record, and the old value is no longer
        // borrowed. An entry that had this hash before has its word already.
        unsafe {
            (table.index()).add_words(self.owner.mode(), &[word], |new, earlier| new == earlier)?;
            heap.account_owned(old_bytes, new_bytes);
            Ok(mem::replace(
                &mut *table.store().record(locator).value(),
                value,
            ))
        }
    }
}
