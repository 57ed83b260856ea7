//! Interning many values at once, with their cache misses overlapped.

use std::hash::BuildHasher;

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
        let mut group = ArrayVec::<(&T, Option<Hash32>), GROUP>::new();
        loop {
            let wanted = values.size_hint().0.clamp(1, GROUP);
            let prefetches = wanted > 1 && self.table.index_end() >= PREFETCH_FROM;
            // Hashing text apart from comparing it mispredicts its length twice.
            let hashes_first = prefetches || !Hash32::is_unobservable::<T, S>();
            group.clear();
            group.extend(values.by_ref().take(wanted).map(
                #[inline(always)]
                |value| {
                    (
                        value,
                        hashes_first.then(
                            #[inline(always)]
                            || Hash32::of(Key::new(value), hasher),
                        ),
                    )
                },
            ));
            if prefetches {
                self.prefetch(&group);
            }
            for &(value, hash) in &group {
                let id = self.intern::<_, Result<Id<T>, _>>(
                    Copied(value),
                    #[inline(always)]
                    move |key| match hash {
                        Some(hash) => hash,
                        None => Hash32::of(key, hasher),
                    },
                )?;
                if O::MAY_HAVE_BASE && id.index() >= self.table.index_end() {
                    // SAFETY: the table is this view's.
                    self.table = unsafe { self.owner.own_table_over(self.table) };
                }
                each(id);
            }
            if group.len() < wanted {
                return Ok(());
            }
        }
    }

    /// Starts loading each value's bucket, and then its record or the next bucket, twice over.
    #[inline(never)]
    fn prefetch(self, group: &[(&T, Option<Hash32>)]) {
        // In a scope, only the layer with more entries is prefetched.
        let size = |layer: &Table<T>| layer.index_end() - layer.raw.store.first_index();
        let table = match self.table.base() {
            Some(base) if size(base) > size(self.table) => base,
            _ => self.table,
        };
        // A plain map is never this large.
        let trie = table.index().trie();
        let mut probes = ArrayVec::<(Hash32, usize), GROUP>::new();
        for hash in group.iter().filter_map(|&(_, hash)| hash) {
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
