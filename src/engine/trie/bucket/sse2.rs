//! Compares a bucket's eight hashes at once.

use core::arch::asm;
use core::arch::x86_64::{
    __m128i, _mm_cmpeq_epi32, _mm_movemask_epi8, _mm_packs_epi32, _mm_set1_epi32, _mm_slli_epi32,
    _mm_srai_epi16,
};

use super::Bucket;

pub(super) type Halves = [__m128i; 2];

/// Gathers the lower halves of the four slots at `$offset`. Code built for AVX gets that
/// encoding, since mixing the two stalls some processors.
macro_rules! gather {
    ($to:literal, $offset:literal) => {
        cfg_select! {
            target_feature = "avx" => concat!(
                "vmovaps ", $to, ", [{bucket:r} + ", $offset, "]\n",
                "vshufps ", $to, ", ", $to, ", [{bucket:r} + ", $offset, " + 16], 0x88"
            ),
            _ => concat!(
                "movaps ", $to, ", [{bucket:r} + ", $offset, "]\n",
                "shufps ", $to, ", [{bucket:r} + ", $offset, " + 16], 0x88"
            ),
        }
    };
}

#[inline(always)]
pub(super) fn load(bucket: &Bucket) -> Halves {
    let (low, high);
    // SAFETY: the bucket is 64 aligned bytes. An intrinsic would be a non-atomic read, hence a
    // data race. These instructions do what `portable::load` may do: on x86-64 an aligned vector
    // load never tears a 32-bit lane, and every load acquires. The block is not `readonly`, so
    // the compiler keeps later accesses after it.
    unsafe {
        asm!(
            gather!("{low}", 0),
            gather!("{high}", 32),
            bucket = in(reg) bucket,
            low = out(xmm_reg) low,
            high = out(xmm_reg) high,
            options(nostack, preserves_flags),
        );
    }
    [low, high]
}

#[inline(always)]
pub(super) fn equal_to([low, high]: Halves, hash: u32) -> u32 {
    // SAFETY: this module is built only for targets with SSE2.
    unsafe {
        let hash = _mm_set1_epi32(hash.cast_signed());
        let lanes = _mm_packs_epi32(_mm_cmpeq_epi32(low, hash), _mm_cmpeq_epi32(high, hash));
        _mm_movemask_epi8(lanes).cast_unsigned()
    }
}

#[inline(always)]
pub(super) fn even([low, high]: Halves) -> u32 {
    // SAFETY: as for `equal_to`.
    unsafe {
        // The lowest bit becomes the sign, which packing keeps.
        let lanes = _mm_packs_epi32(_mm_slli_epi32::<31>(low), _mm_slli_epi32::<31>(high));
        let odd = _mm_movemask_epi8(_mm_srai_epi16::<15>(lanes));
        odd.cast_unsigned() ^ 0xFFFF
    }
}

#[cfg(test)]
mod tests {
    use super::super::portable;
    use super::*;

    #[test]
    fn agrees_with_the_portable_scan() {
        const HALVES: [u32; 4] = [0, 7, 0x8000_0001, 0xFFFF_FFF8];
        for pattern in 0..4_usize.pow(8) {
            let bucket = Bucket::default();
            for (position, slot) in (0..).zip(&bucket.0) {
                let half = HALVES[pattern / 4_usize.pow(position) % 4];
                // An upper half that equals a hash shows a scan of the wrong half.
                slot.overwrite(7 << 32 | u64::from(half));
            }
            let expected = portable::load(&bucket);
            for hash in HALVES {
                assert_eq!(
                    equal_to(load(&bucket), hash),
                    portable::equal_to(expected, hash)
                );
            }
            assert_eq!(even(load(&bucket)), portable::even(expected));
        }
    }
}
