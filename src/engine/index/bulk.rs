//! Giving an empty index all of its words at once, for values that were stored without one.

use super::permit::Permit;
use super::{Absence, Caller, Index, Mode, ModeWord, Place};
use crate::CapacityError;
use crate::engine::hash::Hash32;
use crate::engine::store::Locator;
use crate::engine::trie::Word;

/// The place of a value that is stored now, and gets its word from [`Index::add_words`].
#[derive(Clone, Copy)]
pub(in crate::engine) struct Later;

impl Absence<Later> {
    /// It proves nothing, so it is for a caller with `&mut` that looks for equal values itself.
    pub(in crate::engine) const UNSEARCHED: Self = Self {
        mode: ModeWord::NEVER,
        place: Later,
    };
}

impl Place<'_> for Later {
    fn search(
        _: &Index,
        _: &Mode,
        _: Caller,
        _: ModeWord,
        _: Hash32,
        _: impl FnMut(Locator) -> bool,
    ) -> Option<Result<Locator, Self>> {
        None
    }

    #[inline(always)]
    fn is_due(self, _: Permit<'_>) -> bool {
        true
    }

    #[inline(always)]
    fn fill(self, _: Permit<'_>, _: Word) -> bool {
        true
    }

    #[inline(always)]
    fn upkeep(self, _: Permit<'_>, _: Hash32, _: bool) -> Result<(), CapacityError> {
        Ok(())
    }
}

impl Index {
    /// Adds `words` to the trie, with their cache misses overlapped. It stops, and gives false, at one for
    /// which `is_same` accepts an earlier locator. With locking off, later words go to the trie too.
    ///
    /// # Safety
    /// `mode` governs this index, which has no plain map. Their owner is borrowed mutably, so that `is_same`
    /// cannot reach it. Each locator is that of an entry in this index's table.
    pub(in crate::engine) unsafe fn add_words(
        &self,
        mode: &Mode,
        words: &[Word],
        is_same: impl Fn(Locator, Locator) -> bool,
    ) -> Result<bool, CapacityError> {
        words
            .iter()
            .for_each(|word| self.trie.prefetch(word.hash()));
        // SAFETY: the caller's promise leaves this thread alone (M5).
        unsafe {
            self.with_worker(mode, |worker| {
                worker.write_plain(|plain| plain.release(mode.load(), &self.heap));
                self.with_builder(worker, None, true, |builder| {
                    for &word in words {
                        let is_same = |earlier| is_same(word.locator(), earlier);
                        if !self.trie.add_alone(word, is_same, builder)? {
                            return Ok(false);
                        }
                    }
                    Ok(true)
                })
            })
        }
    }
}
