//! Interning many values at once, with their cache misses overlapped.

use std::hash::BuildHasher;

use arrayvec::ArrayVec;

use super::bucket::{Hash32, prefetch};
use super::handle::Id;
use super::mode::Family;
use super::shape::InternClone;
use super::table::Table;
use super::view::View;

/// From this many entries or so, a table has outgrown the caches and prefetching pays. In a
/// smaller one, the few names that real code mostly uses stay cached.
const PREFETCH_FROM: u32 = 1 << 19;
/// The most values that are read ahead: enough to hide the memory's latency.
const GROUP: usize = 64;
/// A string's record often ends in the cache line after the one where it starts.
const TYPICAL_RECORD_BYTES: usize = 24;

impl<T: ?Sized + InternClone, F: Family> View<'_, T, F> {
    /// Interns `values` in order. Only the prefetching depends on the table's size, and no user code
    /// can observe that.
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
        let mut group = ArrayVec::<(&T, Hash32), GROUP>::new();
        loop {
            let wanted = values.size_hint().0.clamp(1, GROUP);
            group.clear();
            while group.len() < wanted
                && let Some(value) = values.next()
            {
                group.push((value, Hash32::of(value, hasher)));
            }
            if group.len() > 1 && self.table.index_end() >= PREFETCH_FROM {
                self.prefetch(&group);
            }
            for &(value, hash) in &group {
                let id = self.intern_clone::<Id<T>>(hash, value);
                if F::MAY_HAVE_BASE && id.index() >= self.table.index_end() {
                    // SAFETY: the table is this view's.
                    self.table = unsafe { self.family.own_table_over(self.table) };
                }
                each(id);
            }
            if group.len() < wanted {
                return;
            }
        }
    }

    /// Starts loading each value's bucket, and then its record or the next bucket, twice over.
    #[inline(never)]
    fn prefetch(self, group: &[(&T, Hash32)]) {
        // In a scope, only the layer with more entries is prefetched.
        let size = |layer: &Table<T>| layer.raw.store.index_end();
        let table = match self.table.base() {
            Some(base) if size(base) > size(self.table) => base,
            _ => self.table,
        };
        let (index, mode) = (&table.raw.index, self.family.mode());
        let mut probes = ArrayVec::<(Hash32, usize), GROUP>::new();
        for &(_, hash) in group {
            index.prefetch(mode, hash);
            probes.push((hash, 0));
        }
        for _ in 0..2 {
            probes.retain(|(hash, step)| {
                let guess = index.guess_ahead(mode, *hash, step);
                // SAFETY: the index holds only this table's published words.
                guess
                    .inspect(|&locator| unsafe { table.prefetch_record(locator) })
                    .is_none()
            });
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
