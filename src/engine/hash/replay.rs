//! Hashing text and lists of integers in line.
//!
//! `std`'s `hash` for them is inlined only while the hasher's `write` is small, and a hit takes a
//! third longer if it is not. So its calls are recorded, which costs nothing, and then replayed.

use core::any::TypeId;
use core::hash::{Hash, Hasher};
use core::ptr;

use super::Key;
use super::hasher::DefaultHasher;

/// `key.hash(state)`.
#[inline(always)]
pub(super) fn hash_in_line<K: ?Sized + Hash, H: Hasher>(
    Key { value: key, run }: Key<'_, K>,
    state: &mut H,
) {
    let is_default = typeid::of::<H>() == TypeId::of::<DefaultHasher>();
    let Some(run) = run.filter(|_| is_default) else {
        return key.hash(state);
    };
    let mut calls = Calls::default();
    key.hash(&mut calls);
    if calls.is_irregular || !calls.run.is_some_and(|bytes| ptr::eq(bytes, run.bytes())) {
        return key.hash(state);
    }
    // SAFETY: `H` is that type, which has no lifetimes.
    let state: &mut DefaultHasher = unsafe { &mut *ptr::from_mut(state).cast() };
    if let Some(length) = calls.length {
        state.write_usize(length);
    }
    state.write_run(run);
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

    #[test]
    fn gives_the_hash_that_a_custom_key_gets() {
        fn check<K: ?Sized + Hash>(key: &K, custom: impl Hash) {
            let hasher = DefaultHashBuilder::default();
            let mut state = hasher.build_hasher();
            assert!(Key::new(key).run.is_some());
            hash_in_line(Key::new(key), &mut state);
            assert_eq!(state.finish(), hasher.hash_one(custom));
        }
        fn check_list<I: Hash>(list: Vec<I>) {
            check(&*list, &list);
        }
        let mut rng = fastrand::Rng::with_seed(1);
        for len in 0..100 {
            let text: String = (0..len).map(|_| rng.alphabetic()).collect();
            check(&*text, &text);
            check_list((0..len).map(|_| rng.u8(..)).collect());
            check_list((0..len).map(|_| rng.i16(..)).collect());
            check_list((0..len).map(|_| rng.u32(..)).collect());
            check_list((0..len).map(|_| rng.i64(..)).collect());
            check_list((0..len).map(|_| rng.usize(..)).collect());
        }
    }
}
