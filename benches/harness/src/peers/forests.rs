//! Three tables of a peer as one forest, with handles that are as small as the peer allows.

use std::hash::Hash;
use std::ptr;

use bumpalo::Bump;

use crate::forest::{Builder, Forest, Tree};
use crate::key::Value;
use crate::subject::Subject;

/// A tree whose handles are all one type of number.
pub(super) type Packed<P> = Tree<P, P, P>;

impl<P: Copy + Hash + Eq + Send + Sync + 'static> Value for Packed<P> {
    #[inline]
    fn copy_into<'a>(&self, arena: &'a Bump) -> &'a Self {
        arena.alloc(*self)
    }

    #[inline]
    fn boxed(&self) -> Box<Self> {
        Box::new(*self)
    }
}

/// A subject whose handle fits in a number.
pub(super) trait Packs<K: Value + ?Sized, P>: Subject<K> {
    fn pack(handle: Self::Handle) -> P;

    /// # Safety
    /// `packed` is a handle of this subject's.
    unsafe fn read(&self, packed: P) -> &K;
}

/// A value whose reference fits in one word, as in rustc. Any length goes above the address.
pub(super) trait Thin: Value {
    fn pack(&self) -> u64;

    /// # Safety
    /// `packed` came from `pack`, and that value lives for `'a`.
    unsafe fn unpack<'a>(packed: u64) -> &'a Self;
}

const ADDRESS_BITS: u32 = 48;

impl Thin for Packed<u64> {
    #[inline]
    fn pack(&self) -> u64 {
        ptr::from_ref(self).expose_provenance() as u64
    }

    #[inline]
    unsafe fn unpack<'a>(packed: u64) -> &'a Self {
        // SAFETY: the caller's promise.
        unsafe { &*ptr::with_exposed_provenance(packed as usize) }
    }
}

macro_rules! thin_slice {
    ($($type:ty: $item:ty),*) => {$(
        impl Thin for $type {
            #[inline]
            fn pack(&self) -> u64 {
                let (address, len) = (self.as_ptr().expose_provenance() as u64, self.len() as u64);
                debug_assert!(address >> ADDRESS_BITS == 0 && len >> (64 - ADDRESS_BITS) == 0);
                address | len << ADDRESS_BITS
            }

            #[inline]
            unsafe fn unpack<'a>(packed: u64) -> &'a Self {
                let first = ptr::with_exposed_provenance::<$item>((packed % (1 << ADDRESS_BITS)) as usize);
                // SAFETY: the caller's promise.
                unsafe { &*(ptr::slice_from_raw_parts(first, (packed >> ADDRESS_BITS) as usize) as *const Self) }
            }
        }
    )*};
}

thin_slice!(str: u8, [u64]: u64);

/// A peer's tables of names, trees and lists, whose handles pack into a `P`.
pub(super) struct Three<P, N, T, L>(N, T, L, std::marker::PhantomData<P>);

impl<P, N, T, L> Three<P, N, T, L> {
    pub(super) fn new(names: N, trees: T, lists: L) -> Self {
        Self(names, trees, lists, std::marker::PhantomData)
    }
}

impl<P, N, T, L> Forest for Three<P, N, T, L>
where
    P: Copy + Hash + Eq + Send + Sync + Into<u64> + 'static,
    [P]: Value,
    N: Packs<str, P>,
    T: Packs<Packed<P>, P>,
    L: Packs<[P], P>,
{
    type Name = P;
    type Node = P;
    type List = P;

    #[inline]
    fn building(
        &self,
    ) -> Builder<impl FnMut(&str) -> P, impl FnMut(Packed<P>) -> P, impl FnMut(&[P]) -> P> {
        let (mut name, mut tree, mut list) =
            (self.0.interning(), self.1.interning(), self.2.interning());
        Builder(
            move |key: &str| N::pack(name(key)),
            move |key| T::pack(tree(&key)),
            move |key: &[P]| L::pack(list(key)),
        )
    }

    #[inline]
    fn name(&self, name: P) -> &str {
        // SAFETY: the loops in `forest` pass each handle back to the table that gave it.
        unsafe { self.0.read(name) }
    }

    #[inline]
    fn node(&self, node: P) -> &Packed<P> {
        // SAFETY: as for `name`.
        unsafe { self.1.read(node) }
    }

    #[inline]
    fn list(&self, list: P) -> &[P] {
        // SAFETY: as for `name`.
        unsafe { self.2.read(list) }
    }

    fn entries(&self) -> usize {
        self.0.entries() + self.1.entries() + self.2.entries()
    }

    fn bits(node: P) -> u64 {
        node.into()
    }
}
