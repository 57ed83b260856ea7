//! Reads a short run of bytes as a few words, to hash or compare it without a loop or a call.

use core::any::TypeId;
use core::{ptr, slice};

/// A stored run that is shorter than this is padded to it.
pub(in crate::engine) const PADDED_LEN: usize = 8;

/// Words that overlap to cover a run. Runs of one length are equal exactly when these are.
#[derive(Clone, Copy)]
pub(super) enum Cover {
    /// The first and the last eight bytes of the padded run, and where the last start.
    Two([u64; 2], usize),
    Four([u64; 4]),
    /// The run is empty, or over 32 bytes long.
    None,
}

impl Cover {
    #[inline(always)]
    fn of(bytes: &[u8]) -> Option<Self> {
        let len = bytes.len();
        let word = |at: usize| Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        if len > 32 {
            return None;
        }
        if len > 16 {
            return Some(Self::Four([
                word(0)?,
                word(8)?,
                word(len - 16)?,
                word(len - 8)?,
            ]));
        }
        if len >= 8 {
            return Some(Self::Two([word(0)?, word(len - 8)?], len - 8));
        }
        // The run's bytes come first. The padding is zeros, or repeats some of them.
        let padded = if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk())
        {
            let [first, last] = [first, last].map(|half| u64::from(u32::from_le_bytes(half)));
            first | last << (8 * (len - 4))
        } else {
            let [first, middle, last] =
                [bytes.first()?, &bytes[len / 2], bytes.last()?].map(|&byte| u64::from(byte));
            first | middle << 8 | last << 16
        };
        Some(Self::Two([padded, padded], 0))
    }
}

/// The bytes of text, or of a list of integers. A short run is loaded once, for its hash and its comparison.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Run<'a> {
    bytes: &'a [u8],
    cover: Cover,
}

impl<'a> Run<'a> {
    #[inline(always)]
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            cover: Cover::of(bytes).unwrap_or(Cover::None),
        }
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
        Self::is_type::<Q>().then(
            #[inline(always)]
            || Self::new(unsafe { slice::from_raw_parts(start, size) }),
        )
    }

    #[inline(always)]
    pub(in crate::engine) fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// Whether `key` is an unusually long run, or an empty one. Most names have up to 16 bytes, and most
    /// lists up to 32.
    #[inline(always)]
    pub(in crate::engine) fn is_long<Q: ?Sized>(key: &Q) -> bool {
        let is_text =
            typeid::of::<Q>() == TypeId::of::<str>() || typeid::of::<Q>() == TypeId::of::<[u8]>();
        let usual = if is_text { 16 } else { 32 };
        Self::is_type::<Q>() && !(1..=usual).contains(&size_of_val(key))
    }

    #[inline(always)]
    pub(super) fn cover(self) -> Cover {
        self.cover
    }

    /// Compares with a stored run of the same length.
    ///
    /// # Safety
    /// `stored` has that many bytes, and is padded to [`PADDED_LEN`].
    #[inline(always)]
    pub(in crate::engine) unsafe fn equals_padded(self, stored: *const u8) -> bool {
        let len = self.bytes.len();
        // SAFETY: each word below lies within the padded run.
        let word =
            |at: usize| u64::from_le_bytes(unsafe { stored.add(at).cast::<[u8; 8]>().read() });
        match self.cover {
            Cover::Two([a, b], last) => a == word(0) && b == word(last),
            Cover::Four([a, b, c, d]) => {
                (a ^ word(0)) | (b ^ word(8)) | (c ^ word(len - 16)) | (d ^ word(len - 8)) == 0
            }
            // SAFETY: the caller's promise. `memcmp` is slow on an empty slice's dangling pointer.
            Cover::None => len == 0 || self.bytes == unsafe { slice::from_raw_parts(stored, len) },
        }
    }

    /// Stores the run, with the padding that `equals_padded` reads.
    ///
    /// # Safety
    /// `place` has room for that.
    #[inline(always)]
    pub(in crate::engine) unsafe fn write_padded(self, place: *mut u8) {
        let len = self.bytes.len();
        // SAFETY: each word below lies within the padded run.
        let put = |at: usize, word: u64| unsafe {
            place.add(at).cast::<[u8; 8]>().write(word.to_le_bytes())
        };
        match self.cover {
            Cover::Two([a, b], last) => _ = (put(0, a), put(last, b)),
            Cover::Four([a, b, c, d]) => {
                _ = (put(0, a), put(8, b), put(len - 16, c), put(len - 8, d))
            }
            // SAFETY: the caller's promise.
            Cover::None => unsafe { place.copy_from_nonoverlapping(self.bytes.as_ptr(), len) },
        }
    }
}

/// `left == right`, in line for short lists of integers.
#[inline(always)]
pub(crate) fn same_items<I: Eq>(left: &[I], right: &[I]) -> bool {
    match Run::of(left) {
        Some(run) if run.bytes.len() >= PADDED_LEN => {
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
                Run::new(&bytes).write_padded(stored.as_mut_ptr());
                |key: &[u8]| Run::new(key).equals_padded(stored.as_ptr())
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
