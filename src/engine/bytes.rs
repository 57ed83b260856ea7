//! Reads a short run of bytes as a few words, to hash or compare it without a loop or a call.

use std::any::TypeId;
use std::{ptr, slice};

/// Words that overlap to cover a run. Runs of one length are equal exactly when these are.
pub(super) enum Cover {
    Two([u64; 2]),
    Four([u64; 4]),
}

/// The bytes of text, or of a list of integers.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub(super) bytes: &'a [u8],
    /// The size of the items, if they were written one by one a moment ago. A read that spans two
    /// such writes waits until every earlier instruction has finished, the last call's cache misses
    /// included.
    fresh_items: Option<usize>,
}

impl<'a> Run<'a> {
    #[inline(always)]
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            fresh_items: None,
        }
    }

    /// The run of `key`, if it is text or a list of integers, whose `==` compares their bytes.
    #[inline(always)]
    pub(super) fn of<Q: ?Sized>(key: &'a Q) -> Option<Self> {
        let key_type = typeid::of::<Q>();
        macro_rules! is_list_of {
            ($($integer:ty)*) => { $(key_type == TypeId::of::<[$integer]>())||* };
        }
        let is_text = key_type == TypeId::of::<str>();
        let is_bytewise = is_text || is_list_of!(u8 u16 u32 u64 usize i8 i16 i32 i64);
        let (start, size) = (ptr::from_ref(key).cast(), size_of_val(key));
        // SAFETY: these types have no padding and no interior mutability.
        is_bytewise.then(|| Self::new(unsafe { slice::from_raw_parts(start, size) }))
    }

    /// As `of`, for items that were written a moment ago.
    #[inline(always)]
    pub(super) fn of_fresh<I>(items: &'a [I]) -> Option<Self> {
        Some(Self {
            fresh_items: Some(size_of::<I>()),
            ..Self::of(items)?
        })
    }

    #[inline(always)]
    pub(super) fn is_fresh(self) -> bool {
        self.fresh_items.is_some()
    }

    /// Up to eight of the run's bytes as a little-endian number.
    #[inline(always)]
    pub(super) fn read<const BYTES: usize>(self, chunk: &[u8; BYTES]) -> u64 {
        match self.fresh_items {
            Some(size) if size <= BYTES => match size {
                1 => read_in_pieces(chunk, u8::from_le),
                2 => read_in_pieces(chunk, u16::from_le),
                4 => read_in_pieces(chunk, u32::from_le),
                _ => read_in_pieces(chunk, u64::from_le),
            },
            _ => {
                let mut word = [0; 8];
                word[..BYTES].copy_from_slice(chunk);
                u64::from_le_bytes(word)
            }
        }
    }

    /// The cover of 1 to 32 bytes.
    #[inline(always)]
    pub(super) fn cover(self) -> Option<Cover> {
        let (bytes, len) = (self.bytes, self.bytes.len());
        Some(if len >= 8 {
            let first = self.read::<8>(bytes.first_chunk()?);
            let last = self.read::<8>(bytes.last_chunk()?);
            if len <= 16 {
                Cover::Two([first, last])
            } else if len <= 32 {
                let second = self.read::<8>(bytes[8..].first_chunk()?);
                let third = self.read::<8>(bytes[len - 16..].first_chunk()?);
                Cover::Four([first, second, third, last])
            } else {
                return None;
            }
        } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            Cover::Two([self.read::<4>(first), self.read::<4>(last)])
        } else {
            let (first, last) = (
                self.read::<1>(bytes.first_chunk()?),
                self.read::<1>(bytes.last_chunk()?),
            );
            Cover::Two([first | last << 8, bytes[len / 2].into()])
        })
    }

    /// Compares with `other`, which is as long.
    #[inline(always)]
    pub(super) fn equals(self, other: &[u8]) -> bool {
        match (self.cover(), Run::new(other).cover()) {
            (Some(Cover::Two([a, b])), Some(Cover::Two([w, x]))) => a == w && b == x,
            (Some(Cover::Four([a, b, c, d])), Some(Cover::Four([w, x, y, z]))) => {
                (a ^ w) | (b ^ x) | (c ^ y) | (d ^ z) == 0
            }
            // `memcmp` can take a hundred nanoseconds over an empty slice's dangling pointer.
            _ => self.bytes.is_empty() || self.bytes == other,
        }
    }
}

/// `left == right`, in line for short lists of integers.
#[inline(always)]
pub(crate) fn same_items<I: Eq>(left: &[I], right: &[I]) -> bool {
    match (Run::of(left), Run::of(right)) {
        (Some(left), Some(Run { bytes: right, .. })) => {
            left.bytes.len() == right.len() && left.equals(&right[..left.bytes.len()])
        }
        _ => left == right,
    }
}

/// Reads `chunk` one `Piece`, an unsigned integer, at a time.
#[cfg_attr(not(debug_assertions), inline(always))]
fn read_in_pieces<Piece: Into<u64>, const BYTES: usize>(
    chunk: &[u8; BYTES],
    from_le: impl Fn(Piece) -> Piece,
) -> u64 {
    #[repr(C, packed)]
    struct Unaligned<Piece>(Piece);

    let pieces = chunk.as_ptr().cast::<Unaligned<Piece>>();
    let mut word = 0;
    for at in 0..BYTES / size_of::<Piece>() {
        // SAFETY: the piece lies in the chunk, and any bytes are an integer. The read is volatile
        // only so that the compiler does not join it to the next.
        let piece = unsafe { pieces.add(at).read_volatile() }.0;
        word |= from_le(piece).into() << (8 * size_of::<Piece>() * at);
    }
    word
}
