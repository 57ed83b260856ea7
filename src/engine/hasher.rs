//! The default hasher: ahash, fed so that short keys cost it few multiplications and no branches.

use std::hash::{BuildHasher, Hasher};
use std::hint::select_unpredictable;

/// The default hasher: [ahash](https://docs.rs/ahash) with a random seed.
///
/// Integers are gathered into 128-bit blocks first, and strings of up to 16 bytes are read without
/// a branch on their length, which real identifiers would mispredict.
#[derive(Clone, Debug, Default)]
pub struct DefaultHashBuilder(ahash::RandomState);

impl BuildHasher for DefaultHashBuilder {
    type Hasher = DefaultHasher;

    #[inline(always)]
    fn build_hasher(&self) -> DefaultHasher {
        DefaultHasher {
            inner: self.0.build_hasher(),
            block: EMPTY_BLOCK,
            block_bits: 0,
        }
    }
}

/// A leading one keeps blocks of different lengths apart.
const EMPTY_BLOCK: u128 = 1;

/// The [`Hasher`] of [`DefaultHashBuilder`].
#[derive(Clone, Debug)]
pub struct DefaultHasher {
    inner: ahash::AHasher,
    block: u128,
    /// A constant once a key's `hash` is inlined.
    block_bits: u32,
}

impl DefaultHasher {
    #[inline(always)]
    fn push(&mut self, number: u64, bits: u32) {
        if self.block_bits + bits > u128::BITS {
            self.inner.write_u128(self.block);
            (self.block, self.block_bits) = (EMPTY_BLOCK, 0);
        }
        self.block = self.block << bits | u128::from(number);
        self.block_bits += bits;
    }
}

macro_rules! push_integers {
    ($($method:ident: $integer:ty),*) => {$(
        #[inline(always)]
        fn $method(&mut self, number: $integer) {
            self.push(number as u64, <$integer>::BITS);
        }
    )*};
}

impl Hasher for DefaultHasher {
    push_integers!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64, write_usize: usize);

    #[inline(always)]
    fn write_u128(&mut self, number: u128) {
        self.write_u64(number as u64);
        self.write_u64((number >> 64) as u64);
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        // Always a byte, so that the block's size stays a constant, and the place of these bytes
        // among the integers counts.
        self.write_u8(bytes.len() as u8);
        match pack(bytes) {
            Some(block) => self.inner.write_u128(block),
            None => self.inner.write(bytes),
        }
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        let mut inner = self.inner.clone();
        if self.block_bits < u64::BITS {
            inner.write_u64(self.block as u64);
        } else {
            inner.write_u128(self.block);
        }
        inner.finish()
    }
}

/// For 1 to 16 bytes, a number that is different for all different bytes of that length.
#[inline(always)]
fn pack(bytes: &[u8]) -> Option<u128> {
    let len = bytes.len();
    if !(1..=16).contains(&len) {
        return None;
    }
    let ends =
        u32::from(bytes[0]) | u32::from(bytes[len / 2]) << 8 | u32::from(bytes[len - 1]) << 16;
    // Those three cover up to 3 bytes; four overlapping words cover 4 to 16.
    let words = select_unpredictable(len >= 4, bytes, &[0; 4]);
    let (last, inner) = (words.len() - 4, words.len() / 8 * 4);
    // SAFETY: `words` has at least 4 bytes, and `inner` is 0, 4 or 8 only from 4, 8 and 16 bytes
    // on, so `inner <= last`, and every offset below is at most `last`.
    let word =
        |at: usize| u64::from(unsafe { words.as_ptr().add(at).cast::<u32>().read_unaligned() });
    let low = word(0) << 32 | word(inner);
    let high = word(last - inner) << 32 | word(last);
    let low = select_unpredictable(len >= 4, low, ends.into());
    Some(u128::from(high) << 64 | u128::from(low))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_byte_of_a_key_counts() {
        let hasher = DefaultHashBuilder::default();
        let mut hashes = HashSet::new();
        for len in 0..=40 {
            assert!(hashes.insert(hasher.hash_one("\0".repeat(len))));
            for position in 0..len {
                let mut bytes = vec![0; len];
                bytes[position] = 1;
                assert!(hashes.insert(hasher.hash_one(str::from_utf8(&bytes).unwrap())));
            }
        }
    }

    #[test]
    fn every_field_of_a_key_counts() {
        let hasher = DefaultHashBuilder::default();
        let keys = (0..1 << 10).map(|bits: u32| {
            let [a, b, c, d, e, f, g, h, i, j] = std::array::from_fn(|at| (bits >> at & 1) as u8);
            let wide = (u64::from(d) << 63, u128::from(e) << 127, u32::from(f) << 31);
            (
                a,
                u16::from(b),
                u32::from(c),
                wide,
                ["", "x"][g as usize],
                [h, i],
                usize::from(j),
            )
        });
        assert_eq!(
            keys.map(|key| hasher.hash_one(key))
                .collect::<HashSet<_>>()
                .len(),
            1 << 10
        );
    }
}
