//! Reads a short run of bytes as a few words, to hash or compare it without a loop or a call.

use std::any::TypeId;
use std::{ptr, slice};

/// Words that overlap to cover a run. Runs of one length are equal exactly when these are.
pub(super) enum Cover {
    Two([u64; 2]),
    Four([u64; 4]),
}

impl Cover {
    /// The cover of 1 to 32 bytes.
    #[inline(always)]
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        Self::reading(bytes, |word| u64::from_le_bytes(*word))
    }

    /// The same, with another way to `read` a little-endian word.
    #[inline(always)]
    pub(super) fn reading(bytes: &[u8], read: impl Fn(&[u8; 8]) -> u64) -> Option<Self> {
        let len = bytes.len();
        Some(if len >= 8 {
            let [first, last] = [read(bytes.first_chunk()?), read(bytes.last_chunk()?)];
            if len <= 16 {
                Self::Two([first, last])
            } else if len <= 32 {
                let inner = [bytes[8..].first_chunk()?, bytes[len - 16..].first_chunk()?];
                Self::Four([first, read(inner[0]), read(inner[1]), last])
            } else {
                return None;
            }
        } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            Self::Two([
                u32::from_le_bytes(first).into(),
                u32::from_le_bytes(last).into(),
            ])
        } else {
            let ends = u16::from_le_bytes([*bytes.first()?, bytes[len - 1]]);
            Self::Two([ends.into(), bytes[len / 2].into()])
        })
    }
}

/// The bytes of `key`, if it is text or a list of integers of type `T`, whose `==` compares them.
#[inline(always)]
pub(super) fn bytes_of<T: ?Sized, Q: ?Sized>(key: &Q) -> Option<&[u8]> {
    let key_type = typeid::of::<Q>();
    macro_rules! is_any_of {
        ($($type:ty),*) => { $(key_type == TypeId::of::<$type>())||* };
    }
    let is_bytewise = is_any_of!(
        str,
        [u8],
        [u16],
        [u32],
        [u64],
        [usize],
        [i8],
        [i16],
        [i32],
        [i64]
    );
    // SAFETY: these types have no padding and no interior mutability.
    (is_bytewise && key_type == typeid::of::<T>())
        .then(|| unsafe { slice::from_raw_parts(ptr::from_ref(key).cast(), size_of_val(key)) })
}

/// `left == right` for runs of one length, given the left one's cover.
#[inline(always)]
pub(super) fn are_equal(left: &[u8], cover: Option<Cover>, right: &[u8]) -> bool {
    match (cover, Cover::of(right)) {
        (Some(Cover::Two([a, b])), Some(Cover::Two([w, x]))) => a == w && b == x,
        (Some(Cover::Four([a, b, c, d])), Some(Cover::Four([w, x, y, z]))) => {
            (a ^ w) | (b ^ x) | (c ^ y) | (d ^ z) == 0
        }
        // `memcmp` can take a hundred nanoseconds over an empty slice's dangling pointer.
        _ => left.is_empty() || left == right,
    }
}
