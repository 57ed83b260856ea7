//! What the loom models and the step tests need to see of the engine. An ordinary build has none
//! of it.

use core::hash::{BuildHasher, Hash};

#[cfg(crossbeam_loom)]
pub use prepared::PreparedSeat;

use super::hash::{Hash32, Key};
#[cfg(crossbeam_loom)]
pub use super::sync::on_request::{model_arenas, model_without_std};
#[cfg(crossbeam_loom)]
pub use super::sync::readers::{in_lane, in_one_step, limit_stale_reads};
pub use super::sync::watched::{Operation, Step, watch};
use super::table::Table;
use super::trie::BUCKET_SLOTS;
pub use super::trie::{LeafShape, TrieShape};

/// The slots of one bucket.
pub const SLOTS_PER_BUCKET: usize = BUCKET_SLOTS;

/// The 32 bits that the trie knows `key` by. The top ones choose its leaf, and those above
/// [`SLOTS_PER_BUCKET`] its first bucket.
pub fn hash_bits(key: &(impl ?Sized + Hash), hasher: &impl BuildHasher) -> u32 {
    Hash32::of(Key::new(key), hasher).bits()
}

impl<T: ?Sized> Table<T> {
    pub(crate) fn trie_shape(&self) -> TrieShape {
        self.index().trie().shape()
    }
}

/// An arena and a growing array of numbers in it.
#[cfg(crossbeam_loom)]
#[derive(Default)]
pub struct Memory {
    cells: super::memory::Cells<super::sync::AtomicU64>,
    heap: super::memory::Heap,
}

#[cfg(crossbeam_loom)]
impl Memory {
    /// The addresses of that many new bytes.
    pub fn allocate(&self, bytes: usize) -> core::ops::Range<usize> {
        let layout = core::alloc::Layout::array::<u8>(bytes).expect("they are few");
        let start = self.heap.allocate(layout).addr().get();
        start..start + bytes
    }

    /// Sets a cell unless it is set, and returns the number that stays.
    pub fn set(&self, position: usize, number: u64) -> u64 {
        let number = self.heap.store(super::sync::AtomicU64::new(number));
        Self::read(self.cells.set(position, number, &self.heap))
    }

    /// The number in a cell.
    pub fn get(&self, position: usize) -> Option<u64> {
        self.cells.get(position).map(Self::read)
    }

    /// loom reports this if it is not ordered after the number's creation.
    fn read(number: core::ptr::NonNull<super::sync::AtomicU64>) -> u64 {
        // SAFETY: every cell points to a number in the heap.
        unsafe { number.as_ref() }.load(super::sync::Relaxed)
    }
}

#[cfg(crossbeam_loom)]
mod prepared {
    use alloc::rc::Rc;
    use core::cell::RefCell;

    use crate::engine::index::{Seat, Seats, Tenancy};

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
        pub fn current_number() -> usize {
            Seats::of_this_copy().with_current(Seat::number)
        }
    }
}
