//! The ways to hold an interned value.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::num::NonZeroU64;
use core::ops::Deref;
use core::ptr::NonNull;
use core::sync::atomic::AtomicU32;

use super::ShortId;
use crate::engine::hash::spread;
use crate::engine::store::{Record, Shape};
use crate::engine::sync::Relaxed;

/// Tells one owner's handles from another's. It repeats after 2^32 - 1 owners, and is kept where
/// it goes in an `Id`: the upper half.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) struct Stamp(NonZeroU64);

impl Stamp {
    pub(in crate::engine) fn fresh() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        // Each copy of the library in a process counts for itself, so each starts somewhere else.
        let start = spread((&raw const COUNT).addr() as u64) as u32;
        loop {
            // Relaxed: only distinctness matters.
            let number = start.wrapping_add(COUNT.fetch_add(1, Relaxed));
            if let Some(stamp) = NonZeroU64::new(u64::from(number) << u32::BITS) {
                return Self(stamp);
            }
        }
    }
}

/// A checked handle to an interned `T`: two are equal exactly when their values are.
///
/// It takes 8 bytes, also inside an `Option`, and borrows nothing, so it can sit in other interned
/// values and beside its owner in a struct. Another owner refuses it.
///
/// It hashes and orders by [index](Self::index). With several threads that depends on timing, so
/// sort by value where the order reaches your output.
///
/// ```
/// use uniquer::Interner;
///
/// let (names, others) = (Interner::<str>::new(), Interner::<str>::new());
/// let id = names.intern("main");
/// assert_eq!(names.resolve(id), Ok("main"));
/// assert!(others.resolve(id).is_err());
/// ```
pub struct Id<T: ?Sized> {
    /// The stamp above the index. One aligned number is copied and compared in one step. With a lower
    /// alignment an enum's variants overlap it by halves, and reading it back whole stalls the processor.
    bits: NonZeroU64,
    invariant: PhantomData<fn(*const T) -> *const T>,
}

const _: () = assert!(size_of::<Option<Id<str>>>() == 8);

impl<T: ?Sized> Id<T> {
    #[inline(always)]
    pub(in crate::engine) fn new(stamp: Stamp, index: u32) -> Self {
        Self::from_bits(stamp.0 | u64::from(index))
    }

    /// A compact number below `u32::MAX`; `id_at` is the way back. For a side table, see [`IdMap`](crate::IdMap).
    ///
    /// Values get 0, 1, 2 and so on while one thread interns, and while threads take turns through
    /// `&mut` or with locking off. Threads that share a table with locking on take indices in blocks
    /// of 32 to 1,024. Each can then leave the rest of one block unused, and a value can get a
    /// lower index than one that another thread interned before it.
    #[inline(always)]
    #[must_use]
    pub fn index(self) -> u32 {
        self.bits().get() as u32
    }

    #[inline(always)]
    pub(in crate::engine) fn has_stamp(self, stamp: Stamp) -> bool {
        (self.bits().get() ^ stamp.0.get()) >> u32::BITS == 0
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> NonZeroU64 {
        self.bits
    }

    /// Any number is safe here, since a table checks a handle before it reads through it.
    #[inline(always)]
    pub(crate) fn from_bits(bits: NonZeroU64) -> Self {
        Self {
            bits,
            invariant: PhantomData,
        }
    }
}

impl<T: ?Sized> PartialEq for Id<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl<T: ?Sized> Ord for Id<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (self.index(), self.bits()).cmp(&(other.index(), other.bits()))
    }
}

impl<T: ?Sized> PartialOrd for Id<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: ?Sized> Hash for Id<T> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.index());
    }
}

impl<T: ?Sized> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Id({})", self.index())
    }
}

/// A one-pointer handle that dereferences without its interner, which it borrows.
///
/// It compares and hashes by address, so handles from different interners are unequal, and the
/// order of a hash map keyed by it differs from run to run.
///
/// ```
/// use uniquer::{Interned, Interner};
///
/// #[derive(Clone, PartialEq, Eq, Hash)]
/// enum Ty<'tcx> {
///     Int,
///     Ref(Interned<'tcx, Ty<'tcx>>),
/// }
///
/// let types = Interner::new();
/// let int = types.intern_ref(&Ty::Int);
/// let reference = types.intern_ref(&Ty::Ref(int));
/// assert!(matches!(*reference, Ty::Ref(target) if target == int));
/// ```
pub struct Interned<'a, T: ?Sized> {
    /// A published record of a `T` that lives for `'a`.
    record: NonNull<u8>,
    borrow: PhantomData<&'a T>,
}

const _: () = assert!(size_of::<Option<Interned<'_, str>>>() == size_of::<usize>());

// SAFETY: it is a `&'a T`, with the length kept in a header that is never written again.
unsafe impl<T: ?Sized + Sync> Send for Interned<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: ?Sized + Sync> Sync for Interned<'_, T> {}

impl<'a, T: ?Sized + Shape> Interned<'a, T> {
    /// # Safety
    /// The record is published in a table that is borrowed for `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(record: Record<T>) -> Self {
        Self {
            record: record.address(),
            borrow: PhantomData,
        }
    }

    /// The value, for as long as its interner is borrowed. This is not a method, so that it hides
    /// none of the value's.
    #[inline(always)]
    #[must_use]
    pub fn get(this: Self) -> &'a T {
        // SAFETY: see the field.
        unsafe { &*Record::<T>::at(this.record).value() }
    }
}

impl<T: ?Sized + Shape> Deref for Interned<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        Self::get(*self)
    }
}

impl<T: ?Sized + Shape> AsRef<T> for Interned<'_, T> {
    #[inline(always)]
    fn as_ref(&self) -> &T {
        self
    }
}

impl<T: ?Sized> PartialEq for Interned<'_, T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.record == other.record
    }
}

impl<T: ?Sized> Hash for Interned<'_, T> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.record.addr().get());
    }
}

impl<T: ?Sized + Shape + fmt::Debug> fmt::Debug for Interned<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: ?Sized + Shape + fmt::Display> fmt::Display for Interned<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// An interned value with both of its handles, and whether the call that returned it stored it.
pub struct Entry<'a, T: ?Sized> {
    id: Id<T>,
    interned: Interned<'a, T>,
    inserted: bool,
}

impl<'a, T: ?Sized + Shape> Entry<'a, T> {
    #[inline(always)]
    pub(super) fn new(id: Id<T>, interned: Interned<'a, T>, inserted: bool) -> Self {
        Self {
            id,
            interned,
            inserted,
        }
    }

    /// The checked handle.
    #[inline(always)]
    #[must_use]
    pub fn id(self) -> Id<T> {
        self.id
    }

    /// The handle that dereferences.
    #[inline(always)]
    #[must_use]
    pub fn interned(self) -> Interned<'a, T> {
        self.interned
    }

    /// The stored value.
    #[inline(always)]
    #[must_use]
    pub fn value(self) -> &'a T {
        Interned::get(self.interned)
    }

    /// Whether this call stored the value. Of all calls that intern it, exactly one did.
    #[inline(always)]
    #[must_use]
    pub fn inserted(self) -> bool {
        self.inserted
    }
}

impl<T: ?Sized + Shape + fmt::Debug> fmt::Debug for Entry<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("id", &self.id)
            .field("value", &self.interned)
            .field("inserted", &self.inserted)
            .finish()
    }
}

/// `derive` would ask for `T: Copy`.
macro_rules! copy_for_any_value {
    ($($handle:ty),*) => {$(
        impl<T: ?Sized> Clone for $handle {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T: ?Sized> Copy for $handle {}
    )*};
}

copy_for_any_value!(Id<T>, ShortId<T>, Interned<'_, T>, Entry<'_, T>);

impl<T: ?Sized> Eq for Id<T> {}
impl<T: ?Sized> Eq for Interned<'_, T> {}
