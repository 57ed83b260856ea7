//! The default hasher: one folded multiplication for each 16 bytes of a key.

use core::fmt;
use core::hash::{BuildHasher, Hasher};

use super::bytes::{Cover, Run};

/// The default hasher, with random seeds from [ahash](https://docs.rs/ahash). It is not
/// cryptographic.
///
/// Integers and bytes are gathered into 16-byte blocks that cost one multiplication each, where
/// ahash without AES spends three in a row on a short key.
///
/// On wasm32 the seeds come from `std`'s `RandomState`, because ahash would make a module import
/// JavaScript. Under WASI they are random. `wasm32-unknown-unknown` has no source of randomness, and
/// neither has a build without the feature `std`. There they are predictable: for untrusted keys, supply a
/// hasher that the host seeds.
///
/// `Debug` does not print the seeds.
#[derive(Clone)]
pub struct DefaultHashBuilder {
    seeds: [u64; 2],
}

impl Default for DefaultHashBuilder {
    fn default() -> Self {
        #[allow(dead_code, reason = "one build has no use for it")]
        fn drawn_from(random: impl BuildHasher) -> [u64; 2] {
            [0_u8, 1].map(|lane| random.hash_one(lane))
        }
        let seeds = cfg_select! {
            all(any(target_arch = "wasm32", uniquer_portable), feature = "std") => {
                drawn_from(std::hash::RandomState::new())
            }
            // The first digits of pi.
            any(target_arch = "wasm32", uniquer_portable) => [0x243F_6A88_85A3_08D3, 0x1319_8A2E_0370_7344],
            // loom replays a model many times, and each must take the same steps.
            crossbeam_loom => drawn_from(ahash::RandomState::with_seeds(1, 2, 3, 4)),
            _ => drawn_from(ahash::RandomState::new()),
        };
        Self { seeds }
    }
}

impl fmt::Debug for DefaultHashBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DefaultHashBuilder").finish_non_exhaustive()
    }
}

impl BuildHasher for DefaultHashBuilder {
    type Hasher = DefaultHasher;

    #[inline(always)]
    fn build_hasher(&self) -> DefaultHasher {
        DefaultHasher {
            state: self.seeds[0],
            seed: self.seeds[1],
            block: 0,
            block_bits: 0,
            has_mixed: false,
        }
    }
}

/// The [`Hasher`] of [`DefaultHashBuilder`].
#[derive(Clone)]
pub struct DefaultHasher {
    state: u64,
    seed: u64,
    /// Integers that are not yet mixed in.
    block: u128,
    /// This and `has_mixed` are constants once a key's `hash` is inlined.
    block_bits: u32,
    has_mixed: bool,
}

impl fmt::Debug for DefaultHasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DefaultHasher").finish_non_exhaustive()
    }
}

/// Multiplies, and folds the upper half of the product onto the lower.
#[inline(always)]
pub(super) fn fold(left: u64, right: u64) -> u64 {
    let product = u128::from(left) * u128::from(right);
    product as u64 ^ (product >> 64) as u64
}

impl DefaultHasher {
    #[inline(always)]
    fn mixed_with(&self, [low, high]: [u64; 2]) -> u64 {
        fold(low ^ self.state, high ^ self.seed)
    }

    /// The size keeps apart blocks that differ only in leading zeros.
    #[inline(always)]
    fn mixed_with_block(&self) -> u64 {
        let halves = [self.block as u64, (self.block >> 64) as u64];
        self.mixed_with(halves) ^ u64::from(u128::BITS - self.block_bits)
    }

    #[inline(always)]
    pub(super) fn write_run(&mut self, run: Run<'_>) {
        // A slice writes its number of items first, which the run's length implies. At most four other
        // numbers pass for that, so few keys collide by it.
        let (number, len) = (self.block as usize, run.bytes().len());
        let is_item_count = self.block_bits == usize::BITS
            && (number == len)
                | (number.wrapping_mul(2) == len)
                | (number.wrapping_mul(4) == len)
                | (number.wrapping_mul(8) == len);
        if self.block_bits != 0 && !is_item_count {
            self.state = self.mixed_with_block();
        }
        // The length goes into the seed, where the key's bytes need not wait for it.
        let (state, seed) = (self.state, self.seed.rotate_left(run.bytes().len() as u32));
        let [left, right] = match run.cover() {
            Cover::Two([a, b], _) => [a ^ state, b],
            Cover::Four([a, b, c, d]) => [c ^ fold(a ^ state, b ^ seed), d],
            Cover::None => lanes_of(run.bytes(), state, seed).into(),
        };
        self.restart(fold(left, right ^ seed));
    }

    #[inline(always)]
    fn restart(&mut self, state: u64) {
        (self.state, self.block, self.block_bits, self.has_mixed) = (state, 0, 0, true);
    }

    #[inline(always)]
    fn push(&mut self, number: u64, bits: u32) {
        if self.block_bits + bits > u128::BITS {
            self.restart(self.mixed_with_block());
        }
        // Constant shifts, so that a loop over a list stays cheap.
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
        self.write_run(Run::new(bytes));
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        // A last byte is only spread over the low half, and the one that ends a string drops out.
        if self.has_mixed && self.block_bits <= u8::BITS {
            let inverse = self.block as u64 ^ ((1 << self.block_bits) - 1);
            return self.state ^ (inverse * 0x7F_4A7D);
        }
        self.mixed_with_block()
    }
}

/// Mixes a run that is empty or over 32 bytes long into two words.
#[inline(never)]
fn lanes_of(bytes: &[u8], state: u64, seed: u64) -> (u64, u64) {
    let Some(last) = bytes.last_chunk::<32>() else {
        return (state, 0);
    };
    let mix = {
        #[inline(always)]
        |(left, right): (u64, u64), block: &[u8; 32]| {
            let word = |at: usize| u64::from_le_bytes(block.as_chunks().0[at]);
            (
                fold(word(0) ^ left, word(1) ^ seed),
                fold(word(2) ^ right, word(3) ^ seed),
            )
        }
    };
    let mut lanes = (state, state.rotate_left(23));
    for block in bytes[..bytes.len() - 1].as_chunks().0 {
        lanes = mix(lanes, block);
    }
    let (left, right) = mix(lanes, last);
    // The seed has the length only modulo 64.
    (left, right.wrapping_add(bytes.len() as u64))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::engine::hash::{Hash32, Key};
    use crate::{Context, Interner, Threading};

    #[test]
    fn each_builder_has_seeds_of_its_own() {
        let builders = (0..100).map(|_| DefaultHashBuilder::default());
        let seeds: HashSet<_> = builders.flat_map(|builder| builder.seeds).collect();
        assert_eq!(seeds.len(), 200);
    }

    #[test]
    fn debug_output_does_not_depend_on_the_seeds() {
        let print = |seeds| {
            let builder = DefaultHashBuilder { seeds };
            let mut hasher = builder.build_hasher();
            hasher.write(b"key");
            let names = Interner::<str>::with_hasher(builder.clone());
            let cx = Context::with_threading_and_hasher(Threading::Disabled, builder.clone());
            let printed = format!("{builder:?} {hasher:?} {names:?} {cx:?}");
            format!("{printed} {:?}", cx.freeze())
        };
        assert_eq!(print([1, 2]), print([3, 4]));
    }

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
    fn a_last_byte_reaches_the_bits_that_the_trie_uses() {
        let hasher = DefaultHashBuilder::default();
        let hashes =
            (0..=u8::MAX).map(|last| Hash32::of(Key::new(&(1_u64, 2_u64, last)), &hasher).bits());
        assert_eq!(hashes.clone().collect::<HashSet<_>>().len(), 256);
        assert!(hashes.map(|hash| hash >> 24).collect::<HashSet<_>>().len() > 64);
    }

    /// How far the keys are from filling 256 leaves, or 128 buckets, as evenly as random ones: the
    /// chi-squared statistic over its expected value.
    fn unevenness<K: std::hash::Hash>(hasher: &DefaultHashBuilder, keys: &[K]) -> f64 {
        let (mut leaves, mut buckets) = ([0.0; 256], [0.0; 128]);
        for key in keys {
            let bits = Hash32::of(Key::new(key), hasher).bits() as usize;
            leaves[bits >> 24] += 1.0;
            buckets[bits / 8 % 128] += 1.0;
        }
        let statistic = |counts: &[f64]| {
            let mean = keys.len() as f64 / counts.len() as f64;
            counts
                .iter()
                .map(|count| (count - mean).powi(2))
                .sum::<f64>()
                / keys.len() as f64
        };
        statistic(&leaves).max(statistic(&buckets))
    }

    #[test]
    fn patterned_keys_spread_like_random_ones_under_every_seed() {
        fn check<K: std::hash::Hash>(pattern: &str, key: impl Fn(u64) -> K) {
            let keys = Vec::from_iter((0..2048).map(key));
            let mut rng = fastrand::Rng::with_seed(1);
            let count = std::env::var("HASHER_SEEDS").map_or(100, |count| count.parse().unwrap());
            for _ in 0..count {
                let seeds = [rng.u64(..), rng.u64(..)];
                // Random keys give 1, with a standard deviation of an eighth.
                let unevenness = unevenness(&DefaultHashBuilder { seeds }, &keys);
                assert!(unevenness < 2.0, "{pattern}: {unevenness} under {seeds:x?}");
            }
        }
        check("consecutive", |n| n);
        check("small", |n| n as u16);
        check("addresses", |n| 0x7F00_0000_0000 + n * 64);
        check("high bits", |n| n << 48);
        check("equal halves", |n| n << 32 | n);
        check("equal pair", |n| (n, n));
        check("narrow equal pair", |n| (n as u32, n as u32));
        check("grid", |n| (n / 64, n % 64));
        check("three fields", |n| (n / 64, 7_u64, n % 64));
        check("short names", |n| format!("v{n}"));
        check("numbered names", |n| format!("variable_{n}"));
        check("long names", |n| {
            format!("{n}::a::long::common::suffix::of::a::path")
        });
        check("lists", |n| vec![n as u32; 1 + n as usize % 7]);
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
