//! The values of a table: append-only, never moved, and handed to threads in blocks.
//!
//! An entry has an *index*, which handles hold, and a *locator*, which leads to its record in one
//! step. For a sized value the two are the same number. Its way in has three stages:
//!
//! - **S1. Draft.** The value is built, which may run user code. It has no index yet.
//! - **S2. Placement.** With no more user code to run, it gets the next index of the thread's block,
//!   and that index's *mark* says "tentative". Its locator may now be published.
//! - **S3. Commit.** If it was, the mark says so and the index is used up. If not, the mark is wiped
//!   and the value is a draft again.
//!
//! An index that comes from outside is trusted only as far as its mark says.

mod draft;
mod indices;
mod marks;
mod moving;
mod record;
mod shape;
mod space;
mod strings;

use core::marker::PhantomData;
use core::ptr::NonNull;

pub(super) use self::draft::Draft;
pub(super) use self::indices::IndexBlock;
use self::indices::{Indices, per_page};
pub(super) use self::marks::Mark;
use self::marks::Marks;
pub(super) use self::moving::Bits;
pub use self::moving::Storable;
pub(super) use self::record::Record;
pub(super) use self::shape::{Drained, Shape};
pub use self::shape::{HeaderSlice, InternClone, Internable, Source};
pub(super) use self::space::SpaceCell;
use self::space::{Space, stretch_of};
use super::memory::Cells;

/// Where a record is in its store. Only a placement makes one, and the index passes it on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Locator(u32);

impl Locator {
    #[inline(always)]
    pub(super) fn to_bits(self) -> u32 {
        self.0
    }

    /// # Safety
    /// `bits` came from `to_bits`.
    #[inline(always)]
    pub(super) unsafe fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

/// The address that position 0 would have if a page reached back that far, plus one. Pages start at
/// even addresses and positions, so it is odd, and never mistaken for an unset cell.
#[derive(Clone, Copy)]
struct Origin(NonNull<u8>);

impl Origin {
    const UNSET: Self = Self(NonNull::dangling());

    /// Of the page at `start`, whose first unit of `size` bytes has `position`.
    fn of(start: NonNull<u8>, position: u32, size: usize) -> Self {
        let skipped = (position as usize).wrapping_mul(size);
        let origin = start.as_ptr().wrapping_sub(skipped).wrapping_add(1);
        Self(NonNull::new(origin).expect("it is odd"))
    }

    /// # Safety
    /// The page has `position`, and units of `size` bytes.
    #[inline(always)]
    unsafe fn unit(self, position: u32, size: usize) -> NonNull<u8> {
        let offset = (position as usize).wrapping_mul(size).wrapping_sub(1);
        // SAFETY: it is an address within the page.
        unsafe { NonNull::new_unchecked(self.0.as_ptr().wrapping_add(offset)) }
    }
}

/// A store with its type erased. Every call that takes a heap passes that of the store's table.
#[repr(C)]
pub(super) struct RawStore {
    /// The [`Origin`] of each page of records.
    pages: Cells<u8>,
    marks: Marks,
    /// Added to each index that leaves the table, so that a scope's come after its base's.
    first_index: u32,
    indices: Indices,
    space: Space,
}

impl RawStore {
    pub(super) fn new(first_index: u32) -> Self {
        Self {
            pages: Cells::default(),
            marks: Marks::default(),
            first_index,
            indices: Indices::default(),
            space: Space::default(),
        }
    }

    #[inline(always)]
    pub(super) fn first_index(&self) -> u32 {
        self.first_index
    }

    /// # Safety
    /// The store is only ever used as one of `T`.
    #[inline(always)]
    pub(super) unsafe fn typed<T: ?Sized>(&self) -> &Store<T> {
        // SAFETY: `Store` is a transparent wrapper.
        unsafe { NonNull::from(self).cast().as_ref() }
    }
}

/// A store of `T`.
#[repr(transparent)]
pub(super) struct Store<T: ?Sized> {
    raw: RawStore,
    values: PhantomData<*mut T>,
}

impl<T: ?Sized + Shape> Store<T> {
    #[inline(always)]
    pub(super) fn erased(&self) -> &RawStore {
        &self.raw
    }

    /// # Safety
    /// `locator` is this store's, and its placement happened before this call.
    #[inline(always)]
    pub(super) unsafe fn record(&self, Locator(position): Locator) -> Record<T> {
        let page = if T::IS_SIZED {
            (position / const { per_page::<T>() }) as usize
        } else {
            stretch_of(position)
        };
        // SAFETY: the page was set before the placement.
        let origin = Origin(unsafe { self.raw.pages.get_unchecked(page) });
        // SAFETY: it is the page of that position.
        Record::at(unsafe { origin.unit(position, Record::<T>::UNIT) })
    }

    /// The index, as handles hold it, of the entry at `locator`.
    ///
    /// # Safety
    /// `record` is the one at `locator`, which is published.
    #[inline(always)]
    pub(super) unsafe fn index_of(&self, record: Record<T>, locator: Locator) -> u32 {
        if T::IS_SIZED {
            self.raw.first_index + locator.0
        } else {
            // SAFETY: a record is complete before it is published.
            unsafe { record.index() }
        }
    }

    /// The mark of `index`, which may be any number.
    #[inline(always)]
    pub(super) fn mark(&self, index: u32) -> Mark {
        self.raw
            .marks
            .read::<T>(index.wrapping_sub(self.raw.first_index))
    }
}
