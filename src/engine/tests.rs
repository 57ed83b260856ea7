//! Limits and shapes that the public API cannot reach or see in reasonable time.

use std::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher};

use super::store::IndexBlock;
use super::{Entry, Id, InternClone, Kinds, Owner, Single, View};
use crate::{CapacityError, DefaultHashBuilder, Interner};

/// Makes an integer its own hash.
#[derive(Default)]
struct Identity(u64);

impl Hasher for Identity {
    fn write(&mut self, bytes: &[u8]) {
        let append = |hash: u64, &byte| hash.rotate_left(8) ^ u64::from(byte);
        self.0 = bytes.iter().rev().fold(self.0, append);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

const IDENTITY: BuildHasherDefault<Identity> = BuildHasherDefault::new();

fn intern<T: ?Sized + InternClone>(
    view: View<'_, T, impl Owner>,
    value: &T,
) -> Result<Id<T>, CapacityError> {
    (view.intern_with(value, &IDENTITY, || Ok(value.source()))).map(Entry::id)
}

// The last pages take up to 2 GiB of addresses, of which these tests touch a few bytes.
#[cfg(target_pointer_width = "64")]
mod limits {
    use std::borrow::Borrow;
    use std::panic::{self, AssertUnwindSafe};

    use super::*;

    fn check_full_index_space<T, V>(locking: bool, value: impl Fn(u32) -> V)
    where
        T: ?Sized + InternClone,
        V: Borrow<T>,
    {
        let mut table = Interner::<T>::with_locking(locking);
        let mut ids = vec![table.intern(value(0).borrow())];
        table.skip_to(u32::MAX - 60).unwrap();
        ids.extend((1..200).map_while(|key| table.try_intern(value(key).borrow()).ok()));
        assert!((20..=61).contains(&ids.len()) && ids.is_sorted());

        let refused = value(ids.len() as u32);
        for _ in 0..2 {
            assert_eq!(
                table.try_intern(refused.borrow()),
                Err(CapacityError::Indices)
            );
            assert_eq!(
                (table.get(refused.borrow()), table.len()),
                (None, ids.len())
            );
            for (key, &id) in (0..).zip(&ids) {
                assert!(table[id] == *value(key).borrow());
                assert_eq!(table.intern(value(key).borrow()), id);
            }
            table.enable_thread_safe_locking();
        }
        assert_eq!(table.id_at(u32::MAX), None);
        let panic = panic::catch_unwind(AssertUnwindSafe(|| table.intern(refused.borrow())));
        let message: Box<String> = panic.unwrap_err().downcast().unwrap();
        assert!(message.contains("2^32"), "{message}");
    }

    #[test]
    fn a_full_index_space_gives_an_error_and_loses_nothing() {
        for locking in [true, false] {
            check_full_index_space::<u8, _>(locking, |key| key as u8);
            check_full_index_space::<str, _>(locking, |key| key.to_string());
        }
    }

    #[test]
    fn a_scope_over_a_full_base_gives_an_error_and_does_not_wrap() {
        for locking in [true, false] {
            let base = Kinds::new(locking, None);
            let _ = base.view::<u8>();
            let store = base.table::<u8>().unwrap().store().erased();
            (store.skip_to(u32::MAX - 200, &mut IndexBlock::default())).unwrap();
            let kept = intern(base.view(), &0_u8).unwrap();

            let scope = Kinds::new(locking, Some(base.freeze()));
            let ids: Vec<_> = (0..=u8::MAX)
                .map_while(|n| intern(scope.view(), &n).ok())
                .collect();
            assert!(ids[0] == kept && ids.len() > 32 && ids.is_sorted());
            assert_eq!(intern(scope.view(), &u8::MAX), Err(CapacityError::Indices));
            let table = scope.table::<u8>().unwrap();
            assert!(
                (0..)
                    .zip(ids)
                    .all(|(n, id)| *table.resolve(id).unwrap() == n)
            );
        }
    }

    #[test]
    fn a_full_record_space_gives_an_error_and_loses_nothing() {
        for locking in [true, false] {
            let single = Single::<str>::new(0, locking);
            let text = |key: usize| format!("{key:>width$}", width = key % 2 * 300);
            let mut ids = vec![intern(single.view(), &text(0)).unwrap()];
            single.table().store().use_up_all_stretches_but(3);
            ids.extend((1..200).map_while(|key| intern(single.view(), &text(key)).ok()));
            assert!(ids.len() > 20);

            let refused = intern(single.view(), &text(ids.len()));
            assert_eq!(refused, Err(CapacityError::Storage));
            assert!(CapacityError::Storage.to_string().contains("16 GiB"));
            assert_eq!(single.table().len(), ids.len());
            for (key, id) in ids.into_iter().enumerate() {
                assert_eq!(*single.table().resolve(id).unwrap(), text(key));
                assert_eq!(intern(single.view(), &text(key)), Ok(id));
            }
        }
    }
}

#[test]
fn a_repeated_stamp_gives_a_whole_entry_or_none() {
    for locking in [true, false] {
        let (small, large) = (
            Single::<str>::new(0, locking),
            Single::<str>::new(0, locking),
        );
        let stamp = small.raw_table().issuers().next().unwrap().stamp;
        for number in 0..3000 {
            if number < 40 {
                intern(small.view(), &"é".repeat(number * 10)).unwrap();
            }
            let foreign = intern(large.view(), &number.to_string()).unwrap();
            let resolved = small.table().resolve(Id::new(stamp, foreign.index()));
            let expected = (number < 40).then(|| "é".repeat(number * 10));
            assert_eq!(resolved.as_deref(), expected.as_deref());
        }
        assert!(small.table().resolve(Id::new(stamp, u32::MAX)).is_none());
    }
}

/// The depth of the deepest leaf that holds one of the keys, and the size of the largest.
fn trie_extent<K: Hash + Eq>(hasher: &impl BuildHasher, key: impl Fn(u32) -> K) -> (u32, usize) {
    let single = Single::<K>::new(0, true);
    for number in 0..1 << 14 {
        single
            .view()
            .intern_consuming::<K, _, _>(key(number), hasher, |key| key)
            .unwrap();
    }
    let leaves = single.table().index().trie().shape().leaves;
    leaves.iter().fold((0, 0), |(depth, buckets), leaf| {
        (depth.max(leaf.depth), buckets.max(leaf.buckets))
    })
}

#[test]
fn patterned_keys_leave_the_trie_as_shallow_as_random_keys() {
    let default = DefaultHashBuilder::default();
    let random = trie_extent(&default, |n| fastrand::Rng::with_seed(n.into()).u64(..));
    let wide = |n: u32| u64::from(n);
    let prefix = "a/long/common/prefix/".repeat(5);
    let extents = [
        (
            "equal halves",
            trie_extent(&default, |n| wide(n) << 32 | wide(n)),
        ),
        (
            "swapped halves",
            trie_extent(&default, |n| (wide(n / 128), wide(n % 128))),
        ),
        (
            "swapped text",
            trie_extent(&default, |n| format!("{:08}{:08}", n / 128, n % 128)),
        ),
        (
            "common prefix",
            trie_extent(&default, |n| format!("{prefix}{n}")),
        ),
        (
            "common suffix",
            trie_extent(&default, |n| format!("{n}{prefix}")),
        ),
        (
            "unhashed equal halves",
            trie_extent(&IDENTITY, |n| wide(n) << 32 | wide(n)),
        ),
        (
            "unhashed swapped halves",
            trie_extent(&IDENTITY, |n| wide(n / 128) << 32 | wide(n % 128)),
        ),
    ];
    let shifted = |shift| trie_extent(&IDENTITY, |n| wide(n) << shift);
    let shifts = (0..=50)
        .step_by(10)
        .map(|shift| ("unhashed, shifted", shifted(shift)));
    for (pattern, (depth, buckets)) in extents.into_iter().chain(shifts) {
        let is_like_random = depth <= random.0 + 1 && buckets <= random.1 * 2;
        assert!(
            is_like_random,
            "{pattern}: {:?} against {random:?}",
            (depth, buckets)
        );
    }
}
