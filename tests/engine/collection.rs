//! An interner as a collection: cloning, collecting, taking apart and shrinking.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use uniquer::{CapacityError, HeaderSlice, Id, IdMap, Interner, Storable};
use uniquer_prop_tests::Hashing;

use crate::support::{
    Census, Hook, Probe, explode, in_both_modes, interner, on_other_thread, panic_message, race,
    with_action,
};

/// Numbers whose indices have gaps, since two threads have taken blocks.
fn with_gaps() -> Interner<u32> {
    let numbers = Interner::new();
    (0..50).for_each(|n| _ = numbers.intern(&n));
    on_other_thread(|| (50..100).for_each(|n| _ = numbers.intern(&n)));
    assert!(numbers.iter().last().unwrap().0.index() >= 100);
    numbers
}

#[test]
fn it_is_collected_and_extended_from_owned_and_borrowed_values() {
    let owned = ["b", "d"].map(String::from);
    let mut names: Interner<str> = ["a", "b", "a"].into_iter().collect();
    names.extend(&owned);
    names.extend(["c".to_owned(), "d".to_owned()]);
    let indexed = names.iter().map(|(id, name)| (id.index(), name));
    assert!(indexed.eq((0..).zip(["a", "b", "d", "c"])));

    let mut lists: Interner<[u8]> = [vec![1], vec![], vec![1]].into_iter().collect();
    lists.extend([&[2_u8][..]]);
    assert!(lists.into_values().eq([vec![1], vec![], vec![2]]));

    #[derive(Debug, PartialEq, Eq, Hash)]
    struct NoClone(u8);
    let moved = Interner::<NoClone>::from_iter([2, 1, 2].map(NoClone));
    assert!(moved.into_values().eq([2, 1].map(NoClone)));
}

#[test]
fn iteration_from_both_ends_meets_once_across_gaps() {
    let numbers = with_gaps();
    let mut expected = Vec::from_iter(&numbers);
    assert!(numbers.iter().rev().eq(expected.iter().rev().copied()));
    let mut both = numbers.iter();
    while let Some(last) = both.next_back() {
        assert_eq!(Some(last), expected.pop());
        assert_eq!(both.next(), Some(expected.remove(0)));
    }
    assert!(expected.is_empty() && both.next().is_none());
}

#[test]
fn reading_asks_for_neither_hash_nor_eq() {
    fn ends<T: ?Sized + Storable, S>(table: &Interner<T, S>) -> (usize, &T, Option<&T>) {
        let (last, _) = table.iter().next_back().unwrap();
        (table.len(), &table[last], table.value_at(0))
    }
    let names = Interner::<str>::from_iter(["a", "b"]);
    assert_eq!(ends(&names), (2, "b", Some("a")));
    assert_eq!(format!("{:?}", Interner::<f32>::new()), "{}");
}

#[test]
fn a_clone_shares_the_handles_so_far_and_no_later_one() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    struct Link(u32, Option<Id<Link>>);

    in_both_modes(|locking| {
        let mut line = vec![Interner::with_locking(locking)];
        let mut ids: Vec<Id<Link>> = Vec::new();
        for generation in 0..6 {
            let parent = line.last().unwrap();
            // Every third generation adds nothing.
            for n in 0..generation % 3 * 40 {
                ids.push(parent.intern(&Link(n, ids.last().copied())));
            }
            let mut child = parent.clone();
            assert_eq!(child.is_thread_safe_locking_enabled(), locking);
            assert!(child.iter().map(|(id, _)| id).eq(ids.iter().copied()));
            for &id in &ids {
                let value = &parent[id];
                assert_eq!((&child[id], child.get(value)), (value, Some(id)));
                assert_eq!([child.intern(value), child.intern_mut(value)], [id; 2]);
            }
            let parents = parent.intern(&Link(u32::MAX, None));
            let probe = child.clone();
            let probes = probe.intern(&Link(u32::MAX - 1, None));
            assert_eq!(parents.index(), probes.index());
            assert!(probe.resolve(parents).is_err() && parent.resolve(probes).is_err());
            let mut uses = IdMap::new(&probe);
            uses.extend(ids.iter().chain([&probes]).map(|&id| (id, ())));
            assert!(uses.try_insert(parents, ()).is_err());
            line.push(child);
        }
    });
}

#[test]
fn a_clone_keeps_gaps_and_the_memory_limit() {
    let mut numbers = with_gaps();
    let limit = numbers.memory_usage();
    numbers.set_memory_limit(Some(limit));
    let copy = numbers.clone();
    assert!(copy.iter().eq(&numbers));
    let later = on_other_thread(|| numbers.intern(&100));
    assert!(copy.resolve(later).is_err());
    let refusal = (0..).find_map(|n| copy.try_intern(&n).err());
    assert_eq!(refusal, Some(CapacityError::MemoryLimit { limit }));
}

#[test]
fn a_clone_beside_inserts_is_a_state_that_the_table_had() {
    let (numbers, is_done) = (Interner::<u32>::new(), AtomicBool::new(false));
    race(2, |thread| {
        if thread == 1 {
            (0..5000).for_each(|n| _ = numbers.intern(&n));
            return is_done.store(true, SeqCst);
        }
        while !is_done.load(SeqCst) {
            let values = numbers.clone().into_values();
            assert!((0..values.len() as u32).eq(values));
        }
    });
}

#[test]
fn values_that_are_taken_out_are_dropped_once() {
    let census = Census::default();
    let probes: Interner<Probe> = census.probes([3, 1, 3, 2]).into_iter().collect();
    let mut values = probes.into_values();
    assert_eq!(values.next_back().unwrap().0, 2);
    assert_eq!(census.alive(), 2);
    drop(values);
    assert_eq!(census.alive(), 0);

    let tagged = Interner::<HeaderSlice<Probe, Probe>>::new();
    tagged.intern_with_header(census.probe(7), &census.probes(0..300));
    let (header, items) = tagged.into_values().next().unwrap();
    assert_eq!((header.0, items[299].0, census.alive()), (7, 299, 301));
}

#[test]
fn shrinking_frees_room_and_keeps_every_handle() {
    in_both_modes(|locking| {
        let census = Census::default();
        let mut lists = Interner::<[Probe]>::with_capacity(200_000);
        if !locking {
            lists.disable_thread_safe_locking();
        }
        let list = |len| census.probes(0..len);
        let ids = Vec::from_iter((0..300).step_by(7).map(|len| lists.intern(&list(len))));
        let (before, alive) = (lists.memory_usage(), census.alive());
        lists.set_memory_limit(Some(before));

        lists.shrink_to_fit();
        let after = lists.memory_usage();
        assert!(after < before / 4, "{after} of {before}");
        lists.shrink_to_fit();
        assert!(lists.memory_usage() <= after && census.alive() == alive);
        assert_eq!(lists.is_thread_safe_locking_enabled(), locking);
        for (&id, len) in ids.iter().zip((0..).step_by(7)) {
            assert_eq!((&lists[id], lists.intern(&list(len))), (&*list(len), id));
        }
        assert_eq!(lists.intern(&list(1)).index() as usize, ids.len());
        assert!(lists.try_intern(&list(before as u32 / 8)).is_err());
        drop(lists);
        assert_eq!(census.alive(), 0);
    });
}

#[test]
fn shrinking_keeps_gaps_inherited_handles_and_owned_memory() {
    let mut numbers = with_gaps().clone();
    numbers.extend(1000..9000);
    let entries = Vec::from_iter(numbers.iter().map(|(id, &number)| (id, number)));
    let before = numbers.memory_usage();
    numbers.shrink_to_fit();
    assert!(numbers.memory_usage() < before);
    assert!((entries.iter()).all(|(id, n)| numbers.get(n) == Some(*id) && numbers[*id] == *n));

    let mut blobs = Interner::<Vec<u8>>::with_capacity(100_000);
    blobs.count_owned_memory(Vec::capacity);
    blobs.intern_owned(vec![1; 50_000]);
    blobs.shrink_to_fit();
    blobs.intern_owned(vec![2; 50_000]);
    assert!((100_000..120_000).contains(&blobs.memory_usage()));
}

#[test]
fn shrinking_survives_a_hash_that_panics_or_changes_its_value() {
    let census = Census::default();
    let mut probes = Interner::<Probe>::with_capacity(10_000);
    probes.extend(census.probes(0..10));
    let fail = |hook| (hook == Hook::Hash).then(explode).unwrap_or_default();
    with_action(fail, || panic_message(|| probes.shrink_to_fit()));
    assert_eq!((probes.len(), census.alive()), (10, 10));

    #[derive(PartialEq, Eq)]
    struct Growing(RefCell<Vec<u8>>);

    impl Hash for Growing {
        fn hash<H: Hasher>(&self, _: &mut H) {
            self.0.replace_with(|log| [log, &[1][..]].concat());
        }
    }

    let mut growing = Interner::<Growing>::from_iter([Growing(RefCell::default())]);
    growing.shrink_to_fit();
    growing.shrink_to_fit();
    assert_eq!(*growing.value_at(0).unwrap().0.borrow(), [1; 3]);
}

#[test]
fn a_replaced_value_is_found_under_its_old_handle_alone() {
    in_both_modes(|locking| {
        for hashing in [Hashing::Good, Hashing::Constant] {
            let (census, mut probes) = (Census::default(), interner::<Probe>(hashing, locking));
            let (mut model, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
            for _ in 0..1500 {
                let key = random.u32(..400);
                let known = model.iter().position(|&(_, known)| known == key);
                let found = probes.get(&census.probe(key));
                assert_eq!(found, known.map(|at| model[at].0));
                if model.is_empty() || random.u8(..8) == 0 {
                    let entry = probes.intern_owned_mut(census.probe(key));
                    model.extend(entry.inserted().then_some((entry.id(), key)));
                    continue;
                }
                let at = random.usize(..model.len());
                let replaced = probes.replace(model[at].0.short(), census.probe(key));
                let expected = match known {
                    Some(other) if other != at => Err(model[other].0),
                    _ => Ok(std::mem::replace(&mut model[at].1, key)),
                };
                assert_eq!(replaced.map(|old| old.0), expected);
            }
            assert_eq!((probes.len(), census.alive()), (model.len(), model.len()));
            assert!(probes.iter().map(|(id, probe)| (id, probe.0)).eq(model));
        }
    });
}

#[test]
fn a_replacement_that_is_foreign_or_too_large_changes_nothing() {
    let mut blobs = Interner::<Vec<u8>>::new();
    blobs.count_owned_memory(Vec::capacity);
    blobs.set_memory_limit(Some(100_000));
    let (id, foreign) = (blobs.intern(&vec![1]), Interner::new().intern(&vec![1]));
    assert!(panic_message(|| blobs.replace(foreign, vec![])).contains("another interner"));
    assert!(panic_message(|| blobs.replace(id, vec![2; 100_000])).contains("memory limit"));
    assert_eq!(blobs.replace(id, vec![3; 50_000]), Ok(vec![1]));
    assert!(blobs.memory_usage() > 50_000);
}

#[test]
fn a_closure_may_index_before_its_handle_has_a_type() {
    let names = Interner::<str>::new();
    let len = |id| names[id].len();
    assert_eq!(len(names.intern("main")), 4);
}
