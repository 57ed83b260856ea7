//! The calls by which values declare the memory that they own.

use core::hash::BuildHasher;

use crate::{CapacityError, Context, Internable, Interner, Kind};

impl<T: ?Sized + Internable, S: BuildHasher> Interner<T, S> {
    /// Makes the memory figures and the limit include what each value owns elsewhere, such as the buffer
    /// of a `Vec`.
    ///
    /// `owned_bytes` is called for the present values, and then for each new one, however it arrives. A hit
    /// never calls it, and nor is it called for a type without a destructor. It replaces any earlier
    /// function, and stays through a `clear` or a `collect`. Each thread counts up to 1 KiB in advance.
    ///
    /// ```
    /// let mut blobs = uniquer::Interner::<Vec<u8>>::new();
    /// blobs.count_owned_memory(Vec::capacity);
    /// blobs.set_memory_limit(Some(1_500_000));
    ///
    /// assert!(blobs.try_intern_owned(vec![1; 1_000_000]).is_ok());
    /// assert!(blobs.try_intern_owned(vec![2; 1_000_000]).is_err());
    /// assert!(blobs.memory_usage() > 1_000_000);
    /// ```
    pub fn count_owned_memory(&mut self, owned_bytes: fn(&T) -> usize) {
        self.engine.count_owned(owned_bytes);
    }

    /// Counts that a stored value, by a change to a cell in it, went from owning `old` bytes to `new`.
    ///
    /// # Errors
    /// If it grew, and the memory limit is now passed. The growth is counted all the same, so if you take
    /// it back, call this again with the numbers exchanged.
    pub fn recount_owned_memory(&self, old: usize, new: usize) -> Result<(), CapacityError> {
        self.engine.view().recount_owned(old, new)
    }
}

impl<S: BuildHasher> Context<S> {
    /// As [`Interner::count_owned_memory`], for the values of `T`. Scopes over this context inherit it.
    pub fn count_owned_memory<T: ?Sized + Kind>(&mut self, owned_bytes: fn(&T) -> usize) {
        self.values.kinds.count_owned(owned_bytes);
    }

    /// As [`Interner::recount_owned_memory`], for a value of `T`.
    ///
    /// # Errors
    /// If it grew, and the memory limit is now passed.
    pub fn recount_owned_memory<T: ?Sized + Kind>(
        &self,
        old: usize,
        new: usize,
    ) -> Result<(), CapacityError> {
        self.kinds.view::<T>().recount_owned(old, new)
    }
}
