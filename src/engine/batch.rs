//! Interning many values at once, with their cache misses overlapped.

use std::iter::FusedIterator;

use super::bucket::{Hash32, prefetch};
use super::handle::Id;
use super::mode::Family;
use super::shape::InternClone;
use super::view::View;
use crate::CapacityError;

/// From this many entries or so, a table has outgrown the caches and prefetching pays.
const PREFETCH_FROM: u32 = 1 << 17;
/// A small table's size is looked at once in this many values.
const CHECK_EVERY: usize = 4096;
/// The values between one stage and the next: enough to hide the memory's latency.
const LAG: usize = 16;
/// A string's record often ends in the cache line after the one where it starts.
const TYPICAL_RECORD_BYTES: usize = 24;

/// A value in the pipeline.
struct InFlight<'value, T: ?Sized> {
    value: &'value T,
    hash: Hash32,
    /// A locator that the table published under the same hash.
    guess: Option<u32>,
}

impl<T: ?Sized + InternClone, F: Family> View<'_, T, F> {
    /// Interns `values` in order.
    #[inline]
    pub(crate) fn intern_batch<'value>(
        self,
        mut values: impl Iterator<Item = (Hash32, &'value T)>,
        mut each: impl FnMut(Id<T>),
    ) -> Result<(), CapacityError>
    where
        T: 'value,
    {
        let table = self.table;
        let mut unchecked = 0;
        loop {
            if unchecked == 0 {
                if table.index_end() >= PREFETCH_FROM {
                    return self.intern_pipelined(values.fuse(), each);
                }
                unchecked = CHECK_EVERY;
            }
            unchecked -= 1;
            let Some((hash, value)) = values.next() else {
                return Ok(());
            };
            each(self.intern_clone(hash, value)?.id);
        }
    }

    /// Each value passes through three stages, `LAG` values apart: prefetch its bucket; read that
    /// and prefetch the record; compare. It is out of line to leave the small loop its registers.
    #[inline(never)]
    fn intern_pipelined<'value>(
        self,
        mut values: impl FusedIterator<Item = (Hash32, &'value T)>,
        mut each: impl FnMut(Id<T>),
    ) -> Result<(), CapacityError>
    where
        T: 'value,
    {
        let table = self.table;
        let mut ring = [const { None }; 2 * LAG];
        let (mut step, mut in_flight) = (0_usize, 0_usize);
        loop {
            let newest = values.next().map(|(hash, value)| {
                prefetch(table.raw.index.trie.directory().bucket(hash));
                in_flight += 1;
                InFlight {
                    value,
                    hash,
                    guess: None,
                }
            });
            if in_flight == 0 {
                return Ok(());
            }
            let oldest = std::mem::replace(&mut ring[step % (2 * LAG)], newest);
            if let Some(middle) = &mut ring[step.wrapping_add(LAG) % (2 * LAG)] {
                middle.guess = self.prefetch_record(middle.hash);
            }
            if let Some(InFlight { value, hash, guess }) = oldest {
                in_flight -= 1;
                // SAFETY: see the field.
                let hit = guess.and_then(|locator| unsafe { table.entry_if(locator, value) });
                let entry = match hit {
                    Some(entry) => entry,
                    None => self.intern_clone_unguessed(hash, value)?,
                };
                each(entry.id);
            }
            step = step.wrapping_add(1);
        }
    }

    /// Starts loading the record that `hash` probably names, or else the bucket to search next.
    #[inline(always)]
    fn prefetch_record(self, hash: Hash32) -> Option<u32> {
        let raw = &self.table.raw;
        let Some(locator) = raw.index.guess(self.family.mode(), hash) else {
            raw.index.trie.prefetch_probe(hash);
            return None;
        };
        // SAFETY: the index holds only this table's published words.
        let start = unsafe { raw.store.record::<T>(locator) }.0.as_ptr();
        prefetch(start);
        if !T::IS_SIZED {
            prefetch(start.wrapping_add(TYPICAL_RECORD_BYTES));
        }
        Some(locator)
    }
}
