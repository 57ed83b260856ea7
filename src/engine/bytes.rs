//! Reads a short run of bytes as a few words, to hash or compare it without a loop or a call.

use std::any::TypeId;
use std::{ptr, slice};

/// Words that overlap to cover a run. Runs of one length are equal exactly when these are.
pub(super) enum Cover {
    Two([u64; 2]),
    Four([u64; 4]),
}

/// The cover of 1 to 32 bytes.
#[inline(always)]
pub(super) fn cover(bytes: &[u8]) -> Option<Cover> {
    let len = bytes.len();
    let long = |at: usize| u64::from_le_bytes(bytes[at..][..8].try_into().expect("eight bytes"));
    let short = |at: usize| u32::from_le_bytes(bytes[at..][..4].try_into().expect("four bytes"));
    Some(if len >= 8 {
        if len <= 16 {
            Cover::Two([long(0), long(len - 8)])
        } else if len <= 32 {
            Cover::Four([long(0), long(8), long(len - 16), long(len - 8)])
        } else {
            return None;
        }
    } else if len >= 4 {
        Cover::Two([short(0).into(), short(len - 4).into()])
    } else {
        let ends = u16::from_le_bytes([*bytes.first()?, bytes[len - 1]]);
        Cover::Two([ends.into(), bytes[len / 2].into()])
    })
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

/// `left == right`, for runs of one length.
#[inline(always)]
pub(super) fn are_equal(left: &[u8], right: &[u8]) -> bool {
    match (cover(left), cover(right)) {
        (Some(Cover::Two([a, b])), Some(Cover::Two([w, x]))) => a == w && b == x,
        (Some(Cover::Four([a, b, c, d])), Some(Cover::Four([w, x, y, z]))) => {
            (a ^ w) | (b ^ x) | (c ^ y) | (d ^ z) == 0
        }
        _ => left == right,
    }
}
