//! Reads a short run of bytes as a few words, to hash or compare it without a loop or a call.

use std::any::TypeId;
use std::{ptr, slice};

/// A stored run that is shorter than this is followed by zeros up to it.
pub(in crate::engine) const PADDED_LEN: usize = 8;

/// Words that overlap to cover a run. Runs of one length are equal exactly when these are.
pub(super) enum Cover {
    /// The first and the last eight bytes of the padded run.
    Two([u64; 2]),
    Four([u64; 4]),
}

/// The bytes of text, or of a list of integers.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Run<'a>(&'a [u8]);

impl<'a> Run<'a> {
    #[inline(always)]
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// Whether `Q` is text or a list of integers, whose `==` compares their bytes.
    #[inline(always)]
    pub(in crate::engine) fn is_type<Q: ?Sized>() -> bool {
        let key_type = typeid::of::<Q>();
        macro_rules! is_list_of {
            ($($integer:ty)*) => { $(key_type == TypeId::of::<[$integer]>())||* };
        }
        key_type == TypeId::of::<str>() || is_list_of!(u8 u16 u32 u64 usize i8 i16 i32 i64)
    }

    /// The run of `key`, if it is of such a type.
    #[inline(always)]
    pub(in crate::engine) fn of<Q: ?Sized>(key: &'a Q) -> Option<Self> {
        let (start, size) = (ptr::from_ref(key).cast(), size_of_val(key));
        // SAFETY: these types have no padding and no interior mutability.
        Self::is_type::<Q>().then(|| Self(unsafe { slice::from_raw_parts(start, size) }))
    }

    #[inline(always)]
    pub(in crate::engine) fn bytes(self) -> &'a [u8] {
        self.0
    }

    /// Whether two words cover it.
    #[inline(always)]
    pub(in crate::engine) fn is_short(self) -> bool {
        (1..=16).contains(&self.0.len())
    }

    /// The cover of 1 to 32 bytes.
    #[inline(always)]
    pub(super) fn cover(self) -> Option<Cover> {
        let (bytes, len) = (self.0, self.0.len());
        let word = |at: usize| Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        if len > 16 {
            return (len <= 32).then_some(Cover::Four([
                word(0)?,
                word(8)?,
                word(len - 16)?,
                word(len - 8)?,
            ]));
        }
        if len >= 8 {
            return Some(Cover::Two([word(0)?, word(len - 8)?]));
        }
        // Pieces that overlap put the same bytes in the same places.
        let padded = if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk())
        {
            let [first, last] = [first, last].map(|half| u64::from(u32::from_le_bytes(half)));
            first | last << (8 * (len - 4))
        } else {
            let [first, middle, last] =
                [bytes.first()?, &bytes[len / 2], bytes.last()?].map(|&byte| u32::from(byte));
            ((first | middle << 8 | last << 16) & u32::MAX >> (32 - 8 * len)).into()
        };
        Some(Cover::Two([padded, padded]))
    }

    /// Compares with a stored run of the same length.
    ///
    /// # Safety
    /// `stored` has that many bytes, and is padded to [`PADDED_LEN`].
    #[inline(always)]
    pub(in crate::engine) unsafe fn equals_padded(self, stored: *const u8) -> bool {
        let len = self.0.len();
        // SAFETY: each word below lies within the padded run.
        let word =
            |at: usize| u64::from_le_bytes(unsafe { stored.add(at).cast::<[u8; 8]>().read() });
        match self.cover() {
            Some(Cover::Two([a, b])) => a == word(0) && b == word(len.saturating_sub(8)),
            Some(Cover::Four([a, b, c, d])) => {
                (a ^ word(0)) | (b ^ word(8)) | (c ^ word(len - 16)) | (d ^ word(len - 8)) == 0
            }
            // SAFETY: the caller's promise. `memcmp` is slow on an empty slice's dangling pointer.
            None => len == 0 || self.0 == unsafe { slice::from_raw_parts(stored, len) },
        }
    }

    /// Stores the run, with the padding that `equals_padded` reads.
    ///
    /// # Safety
    /// `place` has room for that.
    #[inline(always)]
    pub(in crate::engine) unsafe fn write_padded(self, place: *mut u8) {
        let len = self.0.len();
        // SAFETY: each word below lies within the padded run.
        let put = |at: usize, word: u64| unsafe {
            place.add(at).cast::<[u8; 8]>().write(word.to_le_bytes())
        };
        match self.cover() {
            Some(Cover::Two([a, b])) => _ = (put(0, a), put(len.saturating_sub(8), b)),
            Some(Cover::Four([a, b, c, d])) => {
                _ = (put(0, a), put(8, b), put(len - 16, c), put(len - 8, d))
            }
            // SAFETY: the caller's promise.
            None => unsafe { place.copy_from_nonoverlapping(self.0.as_ptr(), len) },
        }
    }
}

/// `left == right`, in line for short lists of integers.
#[inline(always)]
pub(crate) fn same_items<I: Eq>(left: &[I], right: &[I]) -> bool {
    match Run::of(left) {
        Some(run) if run.0.len() >= PADDED_LEN => {
            // SAFETY: the two are as long as each other, and need no padding.
            left.len() == right.len() && unsafe { run.equals_padded(right.as_ptr().cast()) }
        }
        _ => left == right,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_run_equals_only_its_own_bytes() {
        for len in 0..=40 {
            let bytes = Vec::from_iter(1..=len);
            let mut stored = vec![0xFF; bytes.len().max(PADDED_LEN)];
            // SAFETY: the vector has the padded length, and every key the run's.
            let equals = unsafe {
                Run(&bytes).write_padded(stored.as_mut_ptr());
                |key: &[u8]| Run(key).equals_padded(stored.as_ptr())
            };
            assert!(stored.starts_with(&bytes) && equals(&bytes));
            for position in 0..bytes.len() {
                let mut other = bytes.clone();
                other[position] = 0;
                assert!(!equals(&other));
            }
        }
    }
}
