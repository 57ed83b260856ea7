//! The types of key, and the untyped streams that hold them.

use std::hash::Hash;
use std::ops::Range;

use bumpalo::Bump;
use bytemuck::{Pod, Zeroable};

/// Names a [`Key`] type at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    /// `str`.
    Text,
    /// [`Node`].
    Node,
    /// `u64`.
    Integer,
    /// `[u32]`.
    List,
    /// A slice of [`Handle`].
    Handles,
}

/// An item of a compiler's own type, which hashes and compares one by one where a `u32` would not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Handle(u32);

/// A small struct, shaped like a compiler's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    pub(crate) tag: u32,
    pub(crate) width: u32,
    pub(crate) operand: u64,
}

/// Keys laid end to end in the order of their use, as a lexer meets them.
#[derive(Clone, Copy)]
pub struct Stream<'a> {
    /// ASCII, if the keys are text.
    pub(crate) bytes: &'a [u8],
    /// Where each key starts in `bytes`, then where the last one ends.
    pub(crate) bounds: &'a [u32],
    pub(crate) kind: KeyKind,
}

impl<'a> Stream<'a> {
    pub(crate) fn len(self) -> usize {
        self.bounds.len() - 1
    }

    fn slice(self, keys: Range<usize>) -> Self {
        let bounds = &self.bounds[keys.start..=keys.end];
        Self { bounds, ..self }
    }

    /// Each key as a stream of its own.
    pub(crate) fn singly(self) -> impl Iterator<Item = Self> {
        self.bounds
            .windows(2)
            .map(move |bounds| Self { bounds, ..self })
    }

    /// At most `count` keys from the front.
    pub(crate) fn take(self, count: usize) -> Self {
        self.slice(0..count.min(self.len()))
    }

    /// The `index`th of `parts` equal, consecutive parts.
    pub(crate) fn part(self, index: usize, parts: usize) -> Self {
        self.slice(self.len() * index / parts..self.len() * (index + 1) / parts)
    }

    #[inline]
    fn fixed_size<T: Pod>(self) -> impl Iterator<Item = &'a T> {
        let span = self.bounds[0] as usize..self.bounds[self.len()] as usize;
        bytemuck::cast_slice(&self.bytes[span]).iter()
    }

    #[inline]
    fn slices<T: Pod>(self) -> impl Iterator<Item = &'a [T]> {
        let items: &[T] = bytemuck::cast_slice(self.bytes);
        let position = |bound: u32| bound as usize / size_of::<T>();
        (self.bounds.windows(2)).map(move |pair| &items[position(pair[0])..position(pair[1])])
    }
}

/// A type that the benchmark interns.
pub trait Key: Hash + Eq + Send + Sync + 'static {
    /// This type's name at run time.
    const KIND: KeyKind;

    /// The keys of a stream of this kind.
    fn read(stream: Stream<'_>) -> impl Iterator<Item = &Self>;

    /// Reads the key's length and its first bytes, as any user of a resolved value would.
    fn touch(&self) -> u64;

    /// Copies the key into an arena.
    fn copy_into<'a>(&self, arena: &'a Bump) -> &'a Self;

    /// Copies the key to the heap.
    fn boxed(&self) -> Box<Self>;
}

impl Key for str {
    const KIND: KeyKind = KeyKind::Text;

    #[inline]
    fn read(stream: Stream<'_>) -> impl Iterator<Item = &Self> {
        assert_eq!(stream.kind, Self::KIND);
        // SAFETY: a text stream is ASCII, which `Load::write` checks before it stores one.
        (stream.slices()).map(|bytes| unsafe { str::from_utf8_unchecked(bytes) })
    }

    #[inline]
    fn touch(&self) -> u64 {
        self.len() as u64 + self.bytes().next().map_or(0, u64::from)
    }

    #[inline]
    fn copy_into<'a>(&self, arena: &'a Bump) -> &'a Self {
        arena.alloc_str(self)
    }

    #[inline]
    fn boxed(&self) -> Box<Self> {
        self.into()
    }
}

macro_rules! list_key {
    ($item:ty, $kind:ident) => {
        impl Key for [$item] {
            const KIND: KeyKind = KeyKind::$kind;

            #[inline]
            fn read(stream: Stream<'_>) -> impl Iterator<Item = &Self> {
                stream.slices()
            }

            #[inline]
            fn touch(&self) -> u64 {
                let number = |&item| u64::from(bytemuck::cast::<$item, u32>(item));
                self.len() as u64 + self.first().map_or(0, number)
            }

            #[inline]
            fn copy_into<'a>(&self, arena: &'a Bump) -> &'a Self {
                arena.alloc_slice_copy(self)
            }

            #[inline]
            fn boxed(&self) -> Box<Self> {
                self.into()
            }
        }
    };
}

list_key!(u32, List);
list_key!(Handle, Handles);

macro_rules! fixed_size_key {
    ($type:ty, $kind:ident, $touch:expr) => {
        impl Key for $type {
            const KIND: KeyKind = KeyKind::$kind;

            #[inline]
            fn read(stream: Stream<'_>) -> impl Iterator<Item = &Self> {
                stream.fixed_size()
            }

            #[inline]
            fn touch(&self) -> u64 {
                $touch(self)
            }

            #[inline]
            fn copy_into<'a>(&self, arena: &'a Bump) -> &'a Self {
                arena.alloc(*self)
            }

            #[inline]
            fn boxed(&self) -> Box<Self> {
                Box::new(*self)
            }
        }
    };
}

fixed_size_key!(Node, Node, |node: &Node| node.operand);
fixed_size_key!(u64, Integer, |integer: &u64| *integer);
