//! Hashing text and lists of integers in line.
//!
//! `std`'s `hash` for them is inlined only while the hasher's `write` is small, and a hit takes a
//! third longer if it is not. So its calls are recorded, which costs nothing, and then replayed.

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::ptr;

use super::bytes::{Cover, bytes_of};
use super::hasher::DefaultHasher;

/// `key.hash(state)`. `cover` must give what `Cover::of` does.
#[inline(always)]
pub(super) fn hash_in_line<K: ?Sized + Hash, H: Hasher>(
    key: &K,
    state: &mut H,
    cover: impl FnOnce(&[u8]) -> Option<Cover>,
) {
    let is_default = typeid::of::<H>() == TypeId::of::<DefaultHasher>();
    let Some(bytes) = bytes_of::<K, K>(key).filter(|_| is_default) else {
        return key.hash(state);
    };
    let mut calls = Calls::default();
    key.hash(&mut calls);
    if calls.is_irregular || !calls.run.is_some_and(|run| ptr::eq(run, bytes)) {
        return key.hash(state);
    }
    // SAFETY: `H` is that type, which has no lifetimes.
    let state: &mut DefaultHasher = unsafe { &mut *ptr::from_mut(state).cast() };
    if let Some(length) = calls.length {
        state.write_usize(length);
    }
    state.write_covered(bytes, cover(bytes));
    if let Some(terminator) = calls.terminator {
        state.write_u8(terminator);
    }
}

/// At most one call of each of these kinds, in this order; or else it is irregular.
#[derive(Default)]
struct Calls {
    length: Option<usize>,
    run: Option<*const [u8]>,
    terminator: Option<u8>,
    is_irregular: bool,
}

impl Hasher for Calls {
    #[inline(always)]
    fn write_usize(&mut self, length: usize) {
        self.is_irregular |= self.length.replace(length).is_some() | self.run.is_some();
    }

    #[inline(always)]
    fn write(&mut self, run: &[u8]) {
        self.is_irregular |= self.run.replace(run).is_some();
    }

    #[inline(always)]
    fn write_u8(&mut self, terminator: u8) {
        self.is_irregular |= self.terminator.replace(terminator).is_some() | self.run.is_none();
    }

    fn finish(&self) -> u64 {
        unreachable!("a key's `hash` only writes")
    }
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use super::*;
    use crate::DefaultHashBuilder;
    use crate::engine::Gathered;

    #[test]
    fn gives_the_hash_that_a_custom_key_gets() {
        fn check<K: ?Sized + Hash>(key: &K, custom: impl Hash) {
            let hasher = DefaultHashBuilder::default();
            let mut state = hasher.build_hasher();
            hash_in_line(key, &mut state, Cover::of);
            assert_eq!(state.finish(), hasher.hash_one(custom));
        }
        let mut rng = fastrand::Rng::with_seed(1);
        for len in 0..100 {
            let text: String = (0..len).map(|_| rng.alphabetic()).collect();
            check(text.as_str(), &text);
            check(text.as_bytes(), text.as_bytes().to_vec());
            let numbers: Vec<_> = (0..len % 17).map(|_| rng.u32(..)).collect();
            check(numbers.as_slice(), &numbers);
            check(&Gathered(&mut numbers.iter().copied().collect()), &numbers);
        }
    }
}
