//! Interning many values at once, with their cache misses overlapped.

use core::hash::BuildHasher;

use arrayvec::ArrayVec;

use super::wanted::Copied;
use super::{Id, Owner, Table, View};
use crate::CapacityError;
use crate::engine::hash::{Hash32, Key};
use crate::engine::memory::prefetch;
use crate::engine::store::{InternClone, Locator};

/// From this many entries or so, a table has outgrown the caches and prefetching pays. In a
/// smaller one, the few names that real code mostly uses stay cached.
const PREFETCH_FROM: u32 = 1 << 19;
/// The most values that are read ahead: enough to hide the memory's latency.
const GROUP: usize = 64;
/// A string's record often ends in the cache line after the one where it starts.
const TYPICAL_RECORD_BYTES: usize = 24;

impl<T: ?Sized + InternClone, O: Owner> View<'_, T, O> {
    /// Interns `values` in order. Only the prefetching depends on the table's size, and no user code
    /// can observe that.
    #[inline(always)]
    pub(crate) fn intern_batch<'value, S: BuildHasher>(
        mut self,
        mut values: impl Iterator<Item = &'value T>,
        hasher: &S,
        mut each: impl FnMut(Id<T>),
    ) -> Result<(), CapacityError>
    where
        T: 'value,
    {
        let mut group = ArrayVec::<&T, GROUP>::new();
        let mut hashes = ArrayVec::<Hash32, GROUP>::new();
        loop {
            let wanted = values.size_hint().0.clamp(1, GROUP);
            group.clear();
            group.extend(values.by_ref().take(wanted));
            let prefetches = group.len() > 1 && self.table.index_end() >= PREFETCH_FROM;
            let hash_of = {
                #[inline(always)]
                |key: Key<'_, T>| Hash32::of(key, hasher)
            };
            // Hashing text apart from comparing it would mispredict its length twice.
            if !prefetches && Hash32::is_unobservable::<T, S>() {
                for &value in &group {
                    each(self.intern_next(value, hash_of)?);
                }
            } else {
                hashes.clear();
                hashes.extend(group.iter().map(|&value| hash_of(Key::new(value))));
                if prefetches {
                    self.prefetch(&hashes);
                }
                for (&value, &hash) in group.iter().zip(&hashes) {
                    each(self.intern_next(value, move |_| hash)?);
                }
            }
            if group.len() < wanted {
                return Ok(());
            }
        }
    }

    /// Interns `value`, and moves on to a scope's own table if that has made one.
    #[inline(always)]
    fn intern_next(
        &mut self,
        value: &T,
        hash_of: impl FnOnce(Key<'_, T>) -> Hash32,
    ) -> Result<Id<T>, CapacityError> {
        let id = self.intern::<_, Result<Id<T>, _>>(Copied(value), hash_of)?;
        if O::MAY_HAVE_BASE && id.index() >= self.table.index_end() {
            // SAFETY: the table is this view's.
            self.table = unsafe { self.owner.own_table_over(self.table) };
        }
        Ok(id)
    }

    /// Starts loading each value's bucket, and then its record or the next bucket, twice over.
    #[inline(never)]
    fn prefetch(self, hashes: &[Hash32]) {
        // In a scope, only the layer with more entries is prefetched.
        let size = |layer: &Table<T>| layer.index_end() - layer.raw.store.first_index();
        let table = match self.table.base() {
            Some(base) if size(base) > size(self.table) => base,
            _ => self.table,
        };
        // A plain map is never this large.
        let trie = table.index().trie();
        let mut probes = ArrayVec::<(Hash32, usize), GROUP>::new();
        for &hash in hashes {
            trie.prefetch(hash);
            probes.push((hash, 0));
        }
        for _ in 0..2 {
            probes.retain(|(hash, step)| {
                let guess = trie.guess_ahead(*hash, step);
                // SAFETY: the trie holds only this table's published locators.
                guess
                    .inspect(|&locator| unsafe { table.prefetch_record(locator) })
                    .is_none()
            });
        }
    }
}

impl<T: ?Sized + InternClone> Table<T> {
    /// # Safety
    /// This table has published `locator`.
    #[inline(always)]
    unsafe fn prefetch_record(&self, locator: Locator) {
        // SAFETY: the caller's promise.
        let start = unsafe { self.store().record(locator) }.address().as_ptr();
        prefetch(start);
        if !T::IS_SIZED {
            prefetch(start.wrapping_add(TYPICAL_RECORD_BYTES));
        }
    }
}
