//! Custom keys, failing constructors, lists, headers and batches.

use std::cell::{Cell, RefCell};
use std::error::Error;
use std::hash::{Hash, Hasher};
use std::iter;

use uniquer::{Equivalent, HeaderSlice, Interner, Kind};

use crate::support::{Census, context, in_both_modes};

type Failure = Box<dyn Error>;

#[test]
fn a_borrowed_key_constructs_only_on_a_miss() {
    /// Not `Clone`, and `flags` is no part of its identity.
    #[derive(PartialEq, Eq)]
    struct Call {
        callee: String,
        arguments: Vec<u32>,
        flags: u32,
    }
    #[derive(Hash)]
    struct Key<'a>(&'a str, &'a [u32]);

    impl Hash for Call {
        fn hash<H: Hasher>(&self, state: &mut H) {
            Key(&self.callee, &self.arguments).hash(state);
        }
    }
    impl Equivalent<Call> for Key<'_> {
        fn equivalent(&self, call: &Call) -> bool {
            self.0 == call.callee && self.1 == call.arguments
        }
    }

    in_both_modes(|locking| {
        let (cx, key) = (context(locking), Key("f", &[1, 2]));
        let make = || Call {
            callee: "f".into(),
            arguments: vec![1, 2],
            flags: 3,
        };
        assert!(cx.get_by::<Call>(&key).is_none());
        let first = cx.intern_with::<Call, _>(&key, make);
        let again = cx.intern_with::<Call, Call>(&key, || panic!("constructed on a hit"));
        let owned = cx.intern_owned(make());
        let entries = [first, again, owned, cx.get_by(&key).unwrap()];
        assert_eq!(
            entries.map(|entry| entry.inserted()),
            [true, false, false, false]
        );
        assert_eq!(
            entries.map(|entry| (entry.id(), entry.value().flags)),
            [(first.id(), 3); 4]
        );
    });
}

#[test]
fn a_failed_constructor_or_item_stores_nothing() {
    in_both_modes(|locking| {
        let (cx, census) = (context(locking), Census::default());
        let refused = cx.try_intern_with::<str, String, Failure>("a", || Err("invalid".into()));
        assert_eq!(refused.unwrap_err().to_string(), "invalid");
        for good_items in 0..70 {
            let good = census.probes(0..good_items).into_iter().map(Ok);
            let bad = [Err("first".into()), Err("second".into())];
            let refused = cx.try_intern_iter::<_, Failure>(good.chain(bad));
            assert_eq!(refused.unwrap_err().to_string(), "first");
        }
        assert_eq!(census.alive(), 0);
        assert!(cx.usage().iter().all(|kind| kind.entries == 0));
        assert_eq!(cx.intern("a").index(), 0);
    });
}

#[test]
fn every_source_of_a_list_gives_the_same_entry() {
    in_both_modes(|locking| {
        let items = ["a", "b"].map(String::from);
        let key = &items[..];
        for first in 0..5 {
            let lists = Interner::<[String]>::with_locking(locking);
            let intern = |form| match form % 5 {
                0 => lists.intern(key),
                1 => lists.intern_iter(items.clone()).id(),
                2 => lists.intern_with(key, || key).id(),
                3 => lists.intern_with(key, || items.clone()).id(),
                _ => lists.intern_with(key, || items.to_vec()).id(),
            };
            let id = intern(first);
            assert!((first..first + 5).all(|form| intern(form) == id));
            assert_eq!((&lists[id], lists.len()), (key, 1));
        }
    });
}

/// Each short length has code of its own, and so has each size of integer.
#[test]
fn an_iterator_and_a_slice_give_one_entry_at_every_length() {
    fn check<I: Kind + Clone>(item: fn(u8) -> I) {
        in_both_modes(move |locking| {
            let cx = context(locking);
            for (len, first) in (1..70).flat_map(|len| [(len, 0), (len, 100)]) {
                let items: Vec<_> = (first..first + len).map(item).collect();
                let by_slice = (first == 0).then(|| cx.intern(&*items));
                let entry = cx.intern_iter(items.iter().cloned());
                assert!(entry.value() == items && entry.inserted() == by_slice.is_none());
                assert_eq!(entry.id(), by_slice.unwrap_or_else(|| cx.intern(&*items)));
            }
            assert_eq!(cx.intern_iter::<I>([]).id(), cx.intern::<[I]>(&[]));
        });
    }

    #[derive(Clone, PartialEq, Eq)]
    struct Backwards(u8);

    impl Hash for Backwards {
        fn hash<H: Hasher>(&self, state: &mut H) {
            state.write_u8(self.0);
        }

        fn hash_slice<H: Hasher>(items: &[Self], state: &mut H) {
            items.iter().rev().for_each(|item| item.hash(state));
        }
    }

    check(|n| n);
    check(|n| i16::from(n) * -129);
    check(|n| u32::from(n) * 0x0102_0305);
    check(|n| u64::from(n) * 0x0102_0305_080D_1522);
    check(|n| (n, u32::from(n)));
    check(|n| n.to_string());
    check(Backwards);
}

#[test]
fn a_list_ends_at_the_first_none_whatever_its_size_hint_said() {
    struct Resuming {
        calls: usize,
        len: usize,
        hint: usize,
    }

    impl Iterator for Resuming {
        type Item = usize;

        fn next(&mut self) -> Option<usize> {
            self.calls += 1;
            (self.calls != self.len + 1).then_some(self.calls)
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.hint, Some(self.hint))
        }
    }

    let lists = Interner::<[usize]>::new();
    for len in 0..70 {
        for hint in [0, len, usize::MAX] {
            let mut items = Resuming {
                calls: 0,
                len,
                hint,
            };
            let list = lists.intern_iter(&mut items).value();
            assert_eq!((list, items.calls), (&*Vec::from_iter(1..=len), len + 1));
        }
    }
}

#[test]
fn an_iterator_that_interns_its_items_may_nest_lists() {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Tree(uniquer::Id<[Tree]>);

    fn tree(lists: &Interner<[Tree]>, height: u32) -> Tree {
        Tree(
            lists
                .intern_iter((0..height).map(|lower| tree(lists, lower)))
                .id(),
        )
    }

    in_both_modes(|locking| {
        let lists = Interner::with_locking(locking);
        assert_eq!(lists[tree(&lists, 10).0].len(), 10);
        assert_eq!(lists.len(), 11);
    });
}

#[test]
fn a_header_and_its_items_both_count() {
    in_both_modes(|locking| {
        let table = Interner::<HeaderSlice<u8, u8>>::with_locking(locking);
        let values: [(u8, &[u8]); 5] = [(1, &[]), (1, &[1]), (1, &[1, 1]), (2, &[1]), (1, &[2])];
        for (index, (header, items)) in (0..).zip(values) {
            let entry = table.intern_with_header(header, items);
            assert_eq!((entry.id().index(), entry.inserted()), (index, true));
            assert_eq!(
                (entry.value().header, &entry.value().slice),
                (header, items)
            );
            assert_eq!(table.intern(entry.value()), entry.id());
        }
    });
}

#[test]
fn a_batch_gives_what_a_loop_gives_before_and_after_it_starts_to_prefetch() {
    const DISTINCT: u32 = 540_000;
    in_both_modes(|locking| {
        let names = Interner::<str>::with_locking(locking);
        // Repeats fall within one window of prefetched values.
        let numbers =
            (0..DISTINCT).flat_map(|n| [n, n].into_iter().take(1 + usize::from(n % 5 == 0)));
        let texts: Vec<_> = numbers.clone().map(|n| n.to_string()).collect();
        let mut indices = Vec::new();
        names.intern_batch(texts.iter().map(String::as_str), |id| {
            indices.push(id.index())
        });
        assert!(indices.iter().copied().eq(numbers));

        for len in [0, 1, 31, 32, 33, 64, 100] {
            let mut again = Vec::new();
            let batch = texts[..len].iter().map(String::as_str);
            names.intern_batch(batch, |id| again.push(id.index()));
            assert_eq!(again, indices[..len]);
        }

        let late: Vec<_> = (0..100).map(|n| format!("late{n}")).collect();
        let mut expected = late.iter();
        names.intern_batch(late.iter().map(String::as_str), |id| {
            assert_eq!(&names[id], expected.next().unwrap());
            // The callback may insert a value that the batch has already prefetched.
            names.intern(expected.clone().nth(2).unwrap_or(&late[0]));
            names.enable_thread_safe_locking();
            names.disable_thread_safe_locking();
        });
        assert_eq!(names.len(), DISTINCT as usize + late.len());
    });
}

#[test]
fn a_batch_reads_its_values_in_the_same_way_at_every_size() {
    let values = Vec::from_iter(0..1000_u64);
    let [small, large] = [1000, 540_000].map(|size| {
        let table = Interner::<u64>::new();
        (0..size).for_each(|n| _ = table.intern(&(n + (1 << 40))));

        // A worklist, in which each handle queues the next value.
        let (queue, mut done) = (RefCell::new(vec![&values[0]]), 0);
        table.intern_batch(iter::from_fn(|| queue.borrow_mut().pop()), |id| {
            done += 1;
            queue
                .borrow_mut()
                .extend(values.get(table[id] as usize + 1));
        });
        assert_eq!(done, 1000);

        // This iterator would go on after its first `None`.
        let mut found = Vec::new();
        let until_five = values.iter().map_while(|n| (*n != 5).then_some(n));
        table.intern_batch(until_five, |id| found.push(table[id]));
        assert_eq!(found, values[..5]);

        let (read, mut read_by_then) = (Cell::new(0), Vec::new());
        let counted = values.iter().inspect(|_| read.update(|read| read + 1));
        table.intern_batch(counted, |_| read_by_then.push(read.get()));
        read_by_then
    });
    assert_eq!(small, large);
    assert!(
        (1..)
            .zip(small)
            .all(|(done, read)| (done..done + 64).contains(&read))
    );
}

#[test]
fn a_failing_item_is_reported_however_many_the_iterator_promised() {
    let lists = Interner::<[usize]>::new();
    for good in [0, 16, 17, 64, 65, 100] {
        let read = |at| {
            (at < good)
                .then_some(at)
                .ok_or_else(|| Failure::from("bad"))
        };
        let refused = lists.try_intern_iter((0..usize::MAX).map(read));
        assert_eq!(
            (refused.unwrap_err().to_string(), lists.len()),
            ("bad".into(), 0)
        );
    }
}
