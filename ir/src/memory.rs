//! What entries own on the heap, and the limit on all of a context's memory.

use smallvec::SmallVec;
use uniquer::{CapacityError, Context, Kind};

use crate::attributes::StoredAttribute;
use crate::types::StoredType;
use crate::{Attribute, IrContext, Part, Type};

/// A field of an entry. The items of a list are `Copy`, and so own nothing themselves.
pub(crate) trait Owning {
    /// The bytes that the field owns on the heap.
    #[inline]
    fn owned_bytes(&self) -> usize {
        0
    }
}

impl Owning for bool {}
impl Owning for u32 {}
impl Owning for i64 {}
impl Owning for str {}
impl Owning for Type {}
impl Owning for Attribute {}
impl<T: Copy> Owning for [T] {}

impl<T: ?Sized + Owning> Owning for Box<T> {
    #[inline]
    fn owned_bytes(&self) -> usize {
        size_of_val::<T>(self).saturating_add(T::owned_bytes(self))
    }
}

impl<T: Owning> Owning for Option<T> {
    #[inline]
    fn owned_bytes(&self) -> usize {
        self.as_ref().map_or(0, T::owned_bytes)
    }
}

impl<T: Copy, const N: usize> Owning for SmallVec<T, N> {
    #[inline]
    fn owned_bytes(&self) -> usize {
        if self.spilled() {
            self.capacity() * size_of::<T>()
        } else {
            0
        }
    }
}

pub(crate) fn count_what_entries_own(cx: &mut Context) {
    cx.count_owned_memory(StoredType::owned_bytes);
    cx.count_owned_memory(StoredAttribute::owned_bytes);
}

impl Part {
    /// As [`Context::recount_owned_memory`], for this part's entry.
    pub(crate) fn recount(self, cx: &Context, old: usize, new: usize) -> Result<(), CapacityError> {
        match self {
            Self::Type(_) => cx.recount_owned_memory::<StoredType>(old, new),
            Self::Attribute(_) => cx.recount_owned_memory::<StoredAttribute>(old, new),
        }
    }
}

/// # Memory
impl IrContext {
    /// Caps the bytes of the context's tables and entries, with their shapes, lists, strings and dense
    /// data; see [`Context::set_memory_limit`].
    pub fn set_memory_limit(&mut self, bytes: Option<usize>) {
        self.exclusive().0.set_memory_limit(bytes);
    }

    /// As [`Context::count_owned_memory`], for values of your own that you intern here directly. A kind
    /// of type or attribute has [`DialectKind::owned_bytes`](crate::DialectKind::owned_bytes).
    pub fn count_owned_memory<T: ?Sized + Kind>(&mut self, owned_bytes: fn(&T) -> usize) {
        self.exclusive().0.count_owned_memory(owned_bytes);
    }
}
