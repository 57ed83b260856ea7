//! Interning many values at once, with their cache misses overlapped.

use std::hash::BuildHasher;
use std::iter::FusedIterator;

use super::bucket::{Hash32, prefetch};
use super::handle::Id;
use super::index::Miss;
use super::mode::Family;
use super::shape::InternClone;
use super::table::Table;
use super::view::View;

/// From this many entries or so, a table has outgrown the caches and prefetching pays. In a
/// smaller one, the few names that real code mostly uses stay cached.
const PREFETCH_FROM: u32 = 1 << 19;
/// The values between one stage and the next: enough to hide the memory's latency.
const LAG: usize = 16;
/// The values in flight. The last stage has two lags, which makes this a power of two.
const RING: usize = 4 * LAG;
/// A string's record often ends in the cache line after the one where it starts.
const TYPICAL_RECORD_BYTES: usize = 24;

/// A value in the pipeline.
struct InFlight<'value, T: ?Sized> {
    value: &'value T,
    hash: Hash32,
    /// A locator that the table published under the same hash.
    guess: Option<u32>,
    /// The step of the probe whose bucket was prefetched last.
    step: usize,
}

impl<T: ?Sized + InternClone, F: Family> View<'_, T, F> {
    /// Interns `values` in order.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn intern_batch<'value>(
        mut self,
        mut values: impl Iterator<Item = &'value T>,
        hasher: &impl BuildHasher,
        mut each: impl FnMut(Id<T>),
    ) where
        T: 'value,
    {
        // Filling and draining the pipeline would cost a few values more than it saves them.
        let is_long = values.size_hint().1.is_none_or(|most| most >= LAG);
        if !is_long || self.table.index_end() < PREFETCH_FROM {
            loop {
                let Some((miss, hash, value)) = self.pass_hits(&mut values, hasher, &mut each)
                else {
                    return;
                };
                let id = self.intern_clone_after::<Id<T>>(miss, hash, value);
                each(id);
                if F::MAY_HAVE_BASE && id.index() >= self.table.index_end() {
                    // SAFETY: the table is this view's.
                    self.table = unsafe { self.family.own_table_over(self.table) };
                }
                if is_long && id.index() >= PREFETCH_FROM {
                    break;
                }
            }
        }
        self.intern_pipelined(values.fuse(), hasher, each);
    }

    /// Passes on the handles of `values`, up to the first that a guess does not find.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pass_hits<'value>(
        self,
        values: &mut impl Iterator<Item = &'value T>,
        hasher: &impl BuildHasher,
        each: &mut impl FnMut(Id<T>),
    ) -> Option<(Miss, Hash32, &'value T)>
    where
        T: 'value,
    {
        let mut miss = Miss::Trie;
        // The trie's entries hold in any mode, so a run of hits reads the mode and the directory once.
        if self.family.mode().load().is_on() && self.table.base().is_none() {
            let directory = self.table.raw.index.trie.directory();
            loop {
                let value = values.next()?;
                let hash = Hash32::of(value, hasher);
                let guess = directory.bucket(hash).guess(hash);
                // SAFETY: the trie holds only this table's published words.
                match guess.and_then(|locator| unsafe { self.table.entry_if(locator, value) }) {
                    Some(entry) => each(entry.id),
                    None => return Some((miss, hash, value)),
                }
            }
        }
        loop {
            let value = values.next()?;
            let hash = Hash32::of(value, hasher);
            match self.guess(hash, value, &mut miss) {
                Some(entry) => each(entry.id),
                None => return Some((miss, hash, value)),
            }
        }
    }

    /// Each value passes through four stages, at least `LAG` apart: prefetch its bucket; read that,
    /// and prefetch the record or the next bucket; the same again if need be; compare. It is in
    /// line so that what `each` captures can stay in registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn intern_pipelined<'value>(
        self,
        mut values: impl FusedIterator<Item = &'value T>,
        hasher: &impl BuildHasher,
        mut each: impl FnMut(Id<T>),
    ) where
        T: 'value,
    {
        // In a scope, only the layer with more entries is prefetched.
        let size = |layer: &Table<T>| layer.raw.store.index_end();
        let table = match self.table.base() {
            Some(base) if size(base) > size(self.table) => base,
            _ => self.table,
        };
        let (index, mode) = (&table.raw.index, self.family.mode());
        self.family.enter();
        let mut ring = [const { None }; RING];
        let (mut step, mut in_flight) = (0_usize, 0_usize);
        loop {
            let newest = values.next().map(
                #[inline(always)]
                |value| {
                    let hash = Hash32::of(value, hasher);
                    index.prefetch(mode, hash);
                    in_flight += 1;
                    InFlight {
                        value,
                        hash,
                        guess: None,
                        step: 0,
                    }
                },
            );
            if in_flight == 0 {
                return;
            }
            let oldest = std::mem::replace(&mut ring[step % RING], newest);
            for lags in [1, 2] {
                if let Some(next) = &mut ring[step.wrapping_sub(lags * LAG) % RING]
                    && next.guess.is_none()
                {
                    next.guess = index.guess_ahead(mode, next.hash, &mut next.step);
                    // SAFETY: the index holds only this table's published words.
                    (next.guess).inspect(|&locator| unsafe { table.prefetch_record(locator) });
                }
            }
            if let Some(InFlight {
                value, hash, guess, ..
            }) = oldest
            {
                in_flight -= 1;
                // SAFETY: see the field.
                let hit = guess.and_then(|locator| unsafe { table.entry_if(locator, value) });
                each(match hit {
                    Some(entry) => entry.id,
                    None => {
                        let in_trie = self.route(mode.load()).in_trie;
                        let miss = if in_trie { Miss::Trie } else { Miss::Plain };
                        self.intern_clone_after::<Id<T>>(miss, hash, value)
                    }
                });
            }
            step = step.wrapping_add(1);
        }
    }
}

impl<T: ?Sized + InternClone> Table<T> {
    /// # Safety
    /// `locator` came from a word that this table published.
    #[inline(always)]
    unsafe fn prefetch_record(&self, locator: u32) {
        // SAFETY: the caller's promise.
        let start = unsafe { self.raw.store.record::<T>(locator) }.0.as_ptr();
        prefetch(start);
        if !T::IS_SIZED {
            prefetch(start.wrapping_add(TYPICAL_RECORD_BYTES));
        }
    }
}
