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
    /// Source text, whose identifiers a subject for `str` interns as it scans them.
    Source,
    /// Programs that build a tree each in a [`Forest`](crate::forest::Forest).
    Programs,
}

impl KeyKind {
    /// The kind of the entrants that take such a load.
    pub(crate) fn of_entrants(self) -> Self {
        if self == Self::Source {
            Self::Text
        } else {
            self
        }
    }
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

    /// The identifiers of source text, as a lexer's loop finds them.
    #[inline]
    pub(crate) fn scan(self) -> impl Iterator<Item = &'a str> {
        const IS_IN_WORD: [bool; 256] = {
            let (mut table, mut byte) = ([false; 256], 0_u8);
            while byte.is_ascii() {
                table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
                byte += 1;
            }
            table
        };
        let is_in_word = |byte: &u8| IS_IN_WORD[usize::from(*byte)];
        let mut rest = &self.bytes[self.bounds[0] as usize..self.bounds[self.len()] as usize];
        std::iter::from_fn(move || {
            loop {
                rest = &rest[rest.iter().position(is_in_word)?..];
                let word;
                (word, rest) = rest.split_at(
                    rest.iter()
                        .position(|byte| !is_in_word(byte))
                        .unwrap_or(rest.len()),
                );
                if !word[0].is_ascii_digit() {
                    // SAFETY: the table accepts only ASCII.
                    return Some(unsafe { str::from_utf8_unchecked(word) });
                }
            }
        })
    }

    #[inline]
    fn fixed_size<T: Pod>(self) -> impl Iterator<Item = &'a T> {
        let span = self.bounds[0] as usize..self.bounds[self.len()] as usize;
        bytemuck::cast_slice(&self.bytes[span]).iter()
    }

    #[inline]
    pub(crate) fn slices<T: Pod>(self) -> impl Iterator<Item = &'a [T]> {
        let items: &[T] = bytemuck::cast_slice(self.bytes);
        let position = |bound: u32| bound as usize / size_of::<T>();
        (self.bounds.windows(2)).map(move |pair| &items[position(pair[0])..position(pair[1])])
    }
}

/// A type that a peer can store.
pub trait Value: Hash + Eq + Send + Sync + 'static {
    /// Copies the value into an arena.
    fn copy_into<'a>(&self, arena: &'a Bump) -> &'a Self;

    /// Copies the value to the heap.
    fn boxed(&self) -> Box<Self>;
}

macro_rules! values {
    ($($type:ty: |$value:ident, $arena:ident| $copy:expr, $boxed:expr;)*) => {$(
        impl Value for $type {
            #[inline]
            fn copy_into<'a>(&self, $arena: &'a Bump) -> &'a Self {
                let $value = self;
                $copy
            }

            #[inline]
            fn boxed(&self) -> Box<Self> {
                let $value = self;
                $boxed
            }
        }
    )*};
}

values! {
    str: |text, arena| arena.alloc_str(text), text.into();
    [u32]: |list, arena| arena.alloc_slice_copy(list), list.into();
    [u64]: |list, arena| arena.alloc_slice_copy(list), list.into();
    [Handle]: |list, arena| arena.alloc_slice_copy(list), list.into();
    Node: |node, arena| arena.alloc(*node), Box::new(*node);
    u64: |number, arena| arena.alloc(*number), Box::new(*number);
}

/// A type whose values come in a stream.
pub trait Key: Value {
    /// This type's name at run time.
    const KIND: KeyKind;

    /// The keys of a stream of this kind.
    fn read(stream: Stream<'_>) -> impl Iterator<Item = &Self>;

    /// The same for source text, which holds only strings.
    #[inline]
    fn scan(_source: Stream<'_>) -> impl Iterator<Item = &Self> {
        std::iter::empty()
    }

    /// Reads the key's length and its first bytes, as any user of a resolved value would.
    fn touch(&self) -> u64;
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
    fn scan(source: Stream<'_>) -> impl Iterator<Item = &Self> {
        source.scan()
    }

    #[inline]
    fn touch(&self) -> u64 {
        self.len() as u64 + self.bytes().next().map_or(0, u64::from)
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
        }
    };
}

fixed_size_key!(Node, Node, |node: &Node| node.operand);
fixed_size_key!(u64, Integer, |integer: &u64| *integer);
