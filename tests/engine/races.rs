//! Identity and progress while threads insert side by side.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Barrier, OnceLock, mpsc};
use std::thread;

use uniquer::{Context, Id, Interner};
use uniquer_prop_tests::Hashing;

use crate::support::{Census, Hook, Probe, context, in_both_modes, interner, race, with_action};

/// A text that only `number` gives, of 1 to about 300 bytes.
fn text(number: usize) -> String {
    let repeats = if number.is_multiple_of(50) {
        60
    } else {
        number % 4
    };
    format!("{number};").repeat(1 + repeats)
}

#[test]
fn racing_threads_get_one_handle_and_one_is_told_that_it_inserted() {
    in_both_modes(|locking| {
        for (hashing, count) in [(Hashing::Good, 20_000), (Hashing::Weak, 1000)] {
            let (table, census) = (interner::<Probe>(hashing, locking), Census::default());
            let results = race(4, |_| {
                let intern = |key| {
                    let entry = table.intern_with(&census.probe(key), || {
                        if key % 16 == 0 {
                            thread::yield_now();
                        }
                        census.probe(key)
                    });
                    assert_eq!(table[entry.id()].0, key);
                    (entry.id(), entry.inserted())
                };
                (0..count).map(intern).collect::<Vec<_>>()
            });
            for key in 0..count as usize {
                assert!(results.iter().all(|ids| ids[key].0 == results[0][key].0));
                assert_eq!(results.iter().filter(|ids| ids[key].1).count(), 1);
            }
            assert_eq!([table.len(), census.alive()], [count as usize; 2]);
            drop(table);
            assert_eq!(census.alive(), 0);
        }
    });
}

#[test]
fn when_all_threads_construct_the_losers_drop_their_values_at_once() {
    in_both_modes(|locking| {
        let (lists, census) = (
            Interner::<[Probe]>::with_locking(locking),
            Census::default(),
        );
        let all_missed = Barrier::new(3);
        let entries = race(3, |_| {
            lists.intern_with(&census.probes(0..5)[..], || {
                all_missed.wait();
                census.probes(0..5)
            })
        });
        assert!(entries.iter().all(|entry| entry.id() == entries[0].id()));
        assert_eq!(entries.iter().filter(|entry| entry.inserted()).count(), 1);
        assert_eq!((lists.iter().count(), census.alive()), (1, 5));
        assert_eq!((0..200).filter_map(|index| lists.id_at(index)).count(), 1);
    });
}

#[test]
fn a_value_is_whole_as_soon_as_any_thread_can_see_its_handle() {
    const COUNT: usize = 10_000;
    in_both_modes(|locking| {
        let names = Interner::<str>::with_locking(locking);
        race(3, |thread| {
            for number in 0..COUNT {
                let text = text(number);
                let id = match thread {
                    0 => names.intern(&text),
                    // Nothing but the interner orders these threads after the writer.
                    _ => loop {
                        match names.get(&text) {
                            Some(id) => break id,
                            None => thread::yield_now(),
                        }
                    },
                };
                assert_eq!((&names[id], names.id_at(id.index())), (&*text, Some(id)));
                assert!(names.len() > number);
            }
        });
    });
}

#[test]
fn nothing_is_absent_once_its_intern_has_returned() {
    const COUNT: usize = 40_000;
    in_both_modes(|locking| {
        let numbers = Interner::<usize>::with_locking(locking);
        let done = [const { AtomicUsize::new(0) }; 2];
        race(4, |thread| {
            let (writer, done) = (thread % 2, &done[thread % 2]);
            for step in 0..COUNT {
                if thread == writer {
                    numbers.intern(&(step * 2 + writer));
                    done.store(step + 1, Release);
                } else if let Some(latest) = done.load(Acquire).checked_sub(1) {
                    for earlier in [latest, step * 7919 % (latest + 1)] {
                        assert!(numbers.get(&(earlier * 2 + writer)).is_some());
                    }
                }
            }
        });
        assert_eq!(numbers.len(), COUNT * 2);
    });
}

#[test]
fn iteration_beside_inserts_gives_whole_entries_and_misses_no_earlier_one() {
    in_both_modes(|locking| {
        let names = Interner::<str>::with_locking(locking);
        race(3, |thread| {
            for number in (thread..6000).step_by(3) {
                names.intern(&text(number));
                if number % 500 == 0 {
                    let before = names.len();
                    let is_whole = |&(id, name): &(Id<str>, &str)| names.get(name) == Some(id);
                    let listed: Vec<_> = names.iter().collect();
                    assert!(listed.iter().all(is_whole) && listed.is_sorted());
                    assert!((before..=names.len()).contains(&listed.len()));
                }
            }
        });
    });
}

#[test]
fn strings_from_many_threads_stay_intact_and_never_overlap() {
    in_both_modes(|locking| {
        // A new table has the smallest blocks and pages, so threads claim them most often.
        for _ in 0..6 {
            let names = Interner::<str>::with_locking(locking);
            let interned = race(8, |thread| {
                let intern = |number| {
                    thread::yield_now();
                    (number, &names[names.intern(&text(number))])
                };
                (thread..400).step_by(8).map(intern).collect::<Vec<_>>()
            });
            let mut interned = interned.concat();
            assert!(interned.iter().all(|&(number, name)| name == text(number)));
            interned.sort_by_key(|(_, name)| name.as_ptr());
            let ranges = interned
                .iter()
                .map(|(_, name)| name.as_bytes().as_ptr_range());
            assert!(
                ranges
                    .flat_map(|range| [range.start, range.end])
                    .is_sorted()
            );
        }
    });
}

#[test]
fn the_first_use_of_a_kind_on_many_threads_makes_one_table() {
    fn first_use<const KIND: usize>(cx: &Context, start: &Barrier, thread: u8) -> u32 {
        start.wait();
        cx.intern(&(thread, [0_u8; KIND]));
        cx.intern(&(u8::MAX, [0_u8; KIND])).index()
    }

    in_both_modes(|locking| {
        for _ in 0..30 {
            let (cx, start) = (context(locking), Barrier::new(4));
            let kinds = [first_use::<0>, first_use::<1>, first_use::<2>];
            let shared = race(4, |thread| {
                kinds.map(|kind| kind(&cx, &start, thread as u8))
            });
            assert!(shared.iter().all(|indices| *indices == shared[0]));
            let entries: Vec<_> = cx.usage().iter().map(|kind| kind.entries).collect();
            assert_eq!(entries, [5; 3]);
        }
    });
}

#[test]
fn a_thread_stopped_in_user_code_stops_no_insert_and_no_mode_change() {
    in_both_modes(|locking| {
        for hook in [Hook::Hash, Hook::Eq, Hook::Clone] {
            let (table, census) = (Interner::<[Probe]>::new(), Census::default());
            let (stopped, has_stopped) = mpsc::channel();
            let (resume, is_resumed) = mpsc::channel::<()>();
            let stop = move |fired| {
                if fired == hook {
                    let _ = (stopped.send(()), is_resumed.recv());
                }
            };
            let id = OnceLock::new();
            thread::scope(|threads| {
                threads.spawn(|| {
                    if hook == Hook::Eq {
                        table.intern(&census.probes([0]));
                    }
                    if !locking {
                        table.disable_thread_safe_locking();
                    }
                    let key = census.probes([0]);
                    assert_eq!(Some(&with_action(stop, || table.intern(&key))), id.get());
                });
                has_stopped.recv().unwrap();
                for key in 0..3000 {
                    table.intern(&census.probes([key]));
                }
                table.disable_thread_safe_locking();
                id.set(table.intern(&census.probes([0]))).unwrap();
                drop(resume);
            });
            assert_eq!([table.len(), census.alive()], [3000; 2]);
        }
    });
}
