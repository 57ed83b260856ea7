//! What the loom models and the step tests need to see of the engine. An ordinary build has none
//! of it.

use std::hash::{BuildHasher, Hash};

use super::bucket::{BUCKET_SLOTS, Hash32};
#[cfg(crossbeam_loom)]
pub use super::sync::watched::readers::{in_lane, in_one_step, limit_stale_reads};
pub use super::sync::watched::{Operation, Step, watch};
use super::table::Table;
#[cfg(crossbeam_loom)]
pub use prepared::PreparedSeat;

/// The slots of one bucket.
pub const SLOTS_PER_BUCKET: usize = BUCKET_SLOTS;

/// The 32 bits that the trie knows `key` by. The top ones choose its leaf, and those above
/// [`SLOTS_PER_BUCKET`] its first bucket.
pub fn hash_bits(key: &(impl ?Sized + Hash), hasher: &impl BuildHasher) -> u32 {
    Hash32::of(key, hasher).bits()
}

/// A trie as one walk over it found it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TrieShape {
    /// How many hash bits the directory maps.
    pub directory_depth: u32,
    /// The live leaves, in order of hash.
    pub leaves: Vec<LeafShape>,
}

/// A live leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeafShape {
    /// How many top bits its hashes share.
    pub depth: u32,
    /// Its size.
    pub buckets: usize,
    /// How many words it holds.
    pub words: usize,
    /// No leaf is freed before its table, so a replaced leaf's address coming back is a reuse.
    pub address: usize,
    /// How far its slots reach from there.
    pub bytes: usize,
}

impl<T: ?Sized> Table<T> {
    pub(crate) fn trie_shape(&self) -> TrieShape {
        let directory = self.raw.index.trie.directory();
        let mut leaves = Vec::new();
        let mut next_hash = 0_u64;
        while let Ok(hash) = u32::try_from(next_hash) {
            let node = directory.node(hash).descend(hash, u32::MAX);
            leaves.push(LeafShape {
                depth: node.depth,
                buckets: node.leaf.buckets(),
                words: node.leaf.count_filled(),
                address: node.leaf.0.as_ptr().addr(),
                bytes: size_of_val(&*node.leaf.0),
            });
            next_hash += 1 << (32 - node.depth);
        }
        TrieShape {
            directory_depth: directory.depth(),
            leaves,
        }
    }
}

#[cfg(crossbeam_loom)]
mod prepared {
    use std::cell::RefCell;
    use std::rc::Rc;

    use crate::engine::draft::Draft;
    use crate::engine::mode::Family;
    use crate::engine::seat::{Seat, Seats, Tenancy};
    use crate::engine::shape::{Shape, Source};
    use crate::engine::view::View;

    impl<T: ?Sized + Shape, F: Family> View<'_, T, F> {
        /// Writes a draft and abandons it, as the loser of a race does.
        pub(crate) fn warm_up(self, source: impl Source<T>) {
            // SAFETY: the table is this view's.
            let raw = &unsafe { self.family.own_table_over(self.table) }.raw;
            self.family.mode().seats.with_current(|seat| {
                let (worker, heap) = (raw.index.worker(seat), &raw.index.heap);
                // SAFETY: all three belong to this table of `T`, and no race is under way.
                unsafe {
                    drop(Draft::write(source, worker, &raw.store, heap).expect("the draft fits"));
                    let claim = |block: &mut _| raw.store.next_index::<T>(block, heap);
                    worker
                        .shared()
                        .with_indices(claim)
                        .expect("an index is left");
                }
            });
        }
    }

    loom::thread_local!(static TAKEN: RefCell<Option<Tenancy>> = RefCell::new(None));

    /// A seat that is claimed, and registered with the epoch, before a model's threads start.
    /// Doing that in the race would multiply its executions by hundreds.
    #[derive(Clone)]
    pub struct PreparedSeat(Rc<Seat>);

    impl PreparedSeat {
        /// Claims the lowest free seat.
        #[must_use]
        pub fn claim() -> Self {
            let seat = Seat::claim();
            // The first pin collects garbage.
            drop(seat.pin());
            Self(seat)
        }

        /// Makes it the calling thread's seat. Whichever thread had it must not run meanwhile.
        pub fn take(&self) {
            TAKEN.with(|taken| {
                drop(taken.take());
                taken.replace(Some(Tenancy::begin(Rc::clone(&self.0))));
            });
        }

        /// Tries to advance the epoch, and runs the deferred closures that are due. A leaf is ready
        /// for reuse after two of these.
        pub fn flush_epoch() {
            Seats::of_this_copy().with_current(|seat| seat.pin().flush());
        }

        /// The number of the calling thread's seat, which it claims if it has none.
        #[must_use]
        pub fn current_number() -> u32 {
            Seats::of_this_copy().with_current(Seat::number)
        }
    }
}
