//! The keys that both sides intern.

use std::collections::HashSet;
use std::ops::Range;

use clap::ValueEnum;
use fastrand::Rng;

/// How many names and how many values dictionaries draw on. `peer.cpp` has the same number.
pub const POOL: u32 = 512;

/// What is interned. The variants' doc comments say what a key is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    /// An identifier of one to five short words.
    String,
    /// A width and a signedness.
    IntegerType,
    /// One to five inputs and one result, each among 64 types.
    FunctionType,
    /// One to five entries, already sorted, which is MLIR's best case.
    Dictionary,
    /// `d * c + k`, built from its leaves: five nodes a call.
    Affine,
    /// `dialect.operation`, unregistered.
    OperationName,
}

impl Kind {
    pub fn name(self) -> String {
        let value = self.to_possible_value().expect("no kind is skipped");
        value.get_name().to_owned()
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::String | Self::OperationName)
    }

    /// A key's numbers, or its bytes.
    fn random_key(self, rng: &mut Rng, size: u32) -> Vec<u32> {
        match self {
            Self::String => words(rng, 1..6),
            Self::OperationName => [words(rng, 1..2), vec![b'.'.into()], words(rng, 1..4)].concat(),
            Self::IntegerType => vec![rng.u32(1..=size), rng.u32(0..3)],
            Self::FunctionType => (0..rng.u32(2..=6)).map(|_| rng.u32(0..64)).collect(),
            Self::Dictionary => {
                let mut names = rng.choose_multiple(0..POOL, rng.clone().usize(1..=5));
                names.sort_unstable();
                names
                    .iter()
                    .map(|name| name * POOL + rng.u32(0..POOL))
                    .collect()
            }
            Self::Affine => vec![
                rng.u32(0..8),
                rng.u32(2..66),
                rng.u32(1..=size.div_ceil(100)),
            ],
        }
    }
}

fn words(rng: &mut Rng, count: Range<usize>) -> Vec<u32> {
    let words: Vec<Vec<u32>> = (0..rng.usize(count))
        .map(|_| {
            (0..rng.usize(2..8))
                .map(|_| rng.lowercase().into())
                .collect()
        })
        .collect();
    words.join(&u32::from(b'_'))
}

/// The distinct keys and then the keys to hit, end to end, so that reading them costs neither side a
/// cache miss.
pub struct Load {
    pub kind: Kind,
    /// The number of distinct keys.
    pub size: usize,
    pub hits: usize,
    pub text: String,
    pub numbers: Vec<u32>,
    ends: Vec<u32>,
}

impl Load {
    pub fn new(kind: Kind, size: u32, hits: usize) -> Self {
        let mut rng = Rng::with_seed(size.into());
        let mut seen = HashSet::new();
        let keys: Vec<_> = std::iter::repeat_with(|| kind.random_key(&mut rng, size))
            .filter(|key| seen.insert(key.clone()))
            .take(size as usize)
            .collect();
        let (mut numbers, mut ends) = (Vec::new(), vec![0]);
        for key in keys
            .iter()
            .chain((0..hits).map(|_| &keys[rng.usize(..keys.len())]))
        {
            numbers.extend(key);
            ends.push(numbers.len() as u32);
        }
        let bytes = numbers.iter().filter(|_| kind.is_text());
        Self {
            kind,
            size: keys.len(),
            hits,
            text: bytes.map(|&byte| char::from(byte as u8)).collect(),
            numbers,
            ends,
        }
    }

    /// The numbers of all the keys that a sample uses.
    pub fn numbers_for(&self, order: Order) -> &[u32] {
        let keys = self.size + if order.with_hits { self.hits } else { 0 };
        &self.numbers[..self.ends[keys] as usize]
    }

    /// Where a key lies in `text` and in `numbers`.
    pub fn span(&self, key: usize) -> Range<usize> {
        self.ends[key] as usize..self.ends[key + 1] as usize
    }

    /// Without checks, a key's part of `items`, which stand for the numbers one by one.
    ///
    /// # Safety
    ///
    /// `key` must be below `size + hits`, and `items` must reach to its last number.
    #[inline]
    pub unsafe fn part_of<'a, T>(&self, items: &'a [T], key: usize) -> &'a [T] {
        // SAFETY: `ends` ascends, and has one more entry than there are keys. The rest is the caller's.
        unsafe {
            let end = |key: usize| *self.ends.get_unchecked(key) as usize;
            items.get_unchecked(end(key)..end(key + 1))
        }
    }
}

/// How to take one sample, in a new context.
#[derive(Clone, Copy)]
pub struct Order {
    pub locking: bool,
    pub threads: usize,
    /// Whether to go on from the fill to the hits.
    pub with_hits: bool,
}

/// Nanoseconds of wall time for all the calls of each phase.
pub struct Sample {
    pub fill: f64,
    pub hit: f64,
    /// How many different handles the keys had, if there were hits.
    pub distinct: usize,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_gets_its_own_handle() {
        for &kind in Kind::value_variants() {
            let load = Load::new(kind, 300, 100);
            let order = Order {
                locking: true,
                threads: 2,
                with_hits: true,
            };
            assert_eq!(crate::ours::run(&load, order).distinct, 300, "{kind:?}");
        }
    }
}
