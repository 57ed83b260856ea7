//! User code that interns into the same table, or changes its mode, in the middle of a call.

use std::cell::Cell;
use std::rc::Rc;

use uniquer::{Context, Id, Interner};
use uniquer_prop_tests::Hashing;

use crate::support::{
    Census, Hook, Probe, context, in_both_modes, interner, on_other_thread, with_action,
};

type Table = Interner<[Probe], Hashing>;

/// Interns keys 0 to 9, twice. For each, `hook` calls `action` once with the key. Then checks that
/// every value in the table has one handle and that no index was skipped.
fn check_interrupted(hashing: Hashing, locking: bool, action: fn(&Table, &Census, u32)) {
    for hook in Hook::ALL {
        println!("in {hook:?}");
        let (table, census) = (Rc::new(interner(hashing, locking)), Census::default());
        let fired = Rc::new(Cell::new(0));
        for key in (0..10).chain(0..10) {
            let state = (
                Rc::clone(&table),
                Rc::clone(&fired),
                Cell::new(true),
                census.clone(),
            );
            let interrupt = move |current| {
                let (table, fired, is_armed, census) = &state;
                if current == hook && is_armed.take() {
                    fired.update(|count| count + 1);
                    action(table, census, key);
                }
            };
            let list = census.probes([key, key]);
            let id = with_action(interrupt, || match hook {
                // The only value that a miss drops is a loser's, so this call loses.
                Hook::Drop => {
                    let lose = || table.intern_ref(&list).to_vec();
                    table.intern_with(&list[..], lose).id()
                }
                _ => table.intern(&list),
            });
            assert_eq!((&table[id], table.get(&list)), (&list[..], Some(id)));
        }
        assert!(fired.get() >= 9);
        assert!(table.iter().all(|(id, list)| table.get(list) == Some(id)));
        assert_eq!(census.alive(), table.len() * 2);
        // An index that a loser gave back late goes to the next new value.
        table.intern(&[]);
        assert!(
            table
                .iter()
                .map(|(id, _)| id.index())
                .eq(0..table.len() as u32)
        );
    }
}

#[test]
fn user_code_may_intern_the_very_value_that_is_being_interned() {
    in_both_modes(|locking| {
        for hashing in Hashing::ALL {
            check_interrupted(hashing, locking, |table, census, key| {
                table.intern(&census.probes([key, key]));
            });
        }
    });
}

#[test]
fn user_code_may_intern_values_with_the_same_hash() {
    in_both_modes(|locking| {
        check_interrupted(Hashing::Constant, locking, |table, census, key| {
            (100..120).for_each(|other| _ = table.intern(&census.probes([key, other])));
        });
    });
}

#[test]
fn user_code_may_intern_enough_to_split_the_leaf_under_the_call() {
    in_both_modes(|locking| {
        check_interrupted(Hashing::Good, locking, |table, census, key| {
            (100..500).for_each(|other| _ = table.intern(&census.probes([key, other])));
        });
    });
}

#[test]
fn user_code_may_change_the_mode() {
    let changes: [fn(&Table, &Census, u32); 5] = [
        |table, _, _| table.enable_thread_safe_locking(),
        |table, _, _| table.disable_thread_safe_locking(),
        |table, _, _| on_other_thread(|| table.disable_thread_safe_locking()),
        |table, census, key| {
            table.enable_thread_safe_locking();
            table.intern(&census.probes([key, key]));
            table.disable_thread_safe_locking();
        },
        |table, census, key| {
            table.disable_thread_safe_locking();
            table.intern(&census.probes([key, key]));
            table.enable_thread_safe_locking();
        },
    ];
    in_both_modes(move |locking| {
        for change in changes {
            check_interrupted(Hashing::Good, locking, change);
            check_interrupted(Hashing::Constant, locking, change);
        }
    });
}

#[test]
fn a_call_ends_although_every_comparison_changes_the_mode() {
    in_both_modes(|locking| {
        let table = Rc::new(interner::<Probe>(Hashing::Constant, locking));
        let (census, shared) = (Census::default(), Rc::clone(&table));
        let flip = move |_| match shared.is_thread_safe_locking_enabled() {
            true => shared.disable_thread_safe_locking(),
            false => shared.enable_thread_safe_locking(),
        };
        with_action(flip, || {
            for key in (0..100).chain(0..100) {
                assert_eq!(table.intern(&census.probe(key)).index(), key);
            }
        });
    });
}

#[test]
fn a_call_ends_although_every_comparison_inserts() {
    /// Keys of one hundred share a hash.
    #[derive(Clone, PartialEq, Eq)]
    struct Coarse(Probe);

    impl std::hash::Hash for Coarse {
        fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
            state.write_u32(self.0.0 / 100);
        }
    }

    in_both_modes(|locking| {
        let (table, census) = (Rc::new(Interner::with_locking(locking)), Census::default());
        let (shared, others, next) = (Rc::clone(&table), census.clone(), Cell::new(0));
        let insert = move |_| {
            next.update(|key| key + 100);
            shared.intern_owned(Coarse(others.probe(next.get())));
        };
        with_action(insert, || {
            let intern_all = || (0..50).map(|key| table.intern(&Coarse(census.probe(key))));
            let ids: Vec<_> = intern_all().collect();
            assert!(intern_all().eq(ids.clone()) && ids.is_sorted_by(|a, b| a < b));
        });
    });
}

#[test]
fn a_constructor_may_build_a_deep_value_from_its_own_kind() {
    fn suffixes<'a>(names: &'a Interner<str>, text: &str) -> &'a str {
        let make = || format!("{}{}", &text[..1], suffixes(names, &text[1..]));
        match text {
            "" => "",
            _ => names.intern_with(text, make).value(),
        }
    }

    in_both_modes(|locking| {
        let (names, text) = (Interner::with_locking(locking), "ab".repeat(20));
        assert_eq!(suffixes(&names, &text), text);
        assert!(names.iter().map(|(_, name)| name.len()).eq(1..=40));
    });
}

#[test]
fn a_constructor_may_use_a_new_kind_and_change_the_threading() {
    in_both_modes(|locking| {
        let cx = context(locking);
        let changes: [fn(&Context); 3] = [
            Context::enable_multithreading,
            Context::disable_multithreading,
            Context::enable_thread_safe_locking,
        ];
        let intern = |key: usize| -> Id<usize> {
            let make = || {
                changes[key % 3](&cx);
                cx.parallel_for(0..4, |item| _ = cx.intern_owned([key, item]));
                key
            };
            cx.intern_with(&key, make).id()
        };
        for key in (0..9).chain(0..9) {
            assert_eq!(intern(key).index() as usize, key);
        }
        assert_eq!(cx.len::<[usize; 2]>(), 36);
    });
}

#[test]
fn a_drop_at_the_end_of_a_scope_may_use_the_base_and_open_another_scope() {
    in_both_modes(|locking| {
        let (cx, census) = (context(locking), Census::default());
        let kept = cx.intern(&census.probe(0));
        let base = cx.freeze();
        let scope = base.scope();
        (0..10).for_each(|key| _ = scope.intern_owned(census.probe(key)));
        let (drops, others) = (Rc::new(Cell::new(0)), census.clone());
        let counted = Rc::clone(&drops);
        let reopen = move |_| {
            let scope = base.scope();
            assert_eq!(scope.intern_owned(others.probe(0)).id(), kept);
            assert!(scope.intern_owned(others.probe(1)).inserted());
            counted.update(|count| count + 1);
        };
        with_action(reopen, || drop(scope));
        assert_eq!((drops.get(), census.alive()), (9, 0));
    });
}

/// Without optimization, whatever is inlined keeps room of its own in each level's frame.
#[test]
fn calls_nest_a_thousand_deep_on_the_stack_of_a_main_thread() {
    type Form = fn(&Context, u32, &dyn Fn() -> u32);
    const FORMS: [Form; 6] = [
        |cx, _, below| _ = cx.try_intern(&below()),
        |cx, _, below| _ = cx.try_intern_owned(below()),
        |cx, _, below| _ = cx.intern_iter(std::iter::once_with(below)),
        |cx, depth, below| _ = cx.intern_with::<u32, _>(&depth, || below() + 1),
        |cx, depth, below| {
            cx.intern_with::<str, _>(depth.to_string().as_str(), || (below() + 1).to_string());
        },
        |cx, depth, below| cx.intern_batch([&depth], |_| _ = below()),
    ];

    fn nest(cx: &Context, form: usize, depth: u32) -> u32 {
        if depth > 0 {
            FORMS[form](cx, depth, &|| nest(cx, form, depth - 1));
        }
        depth
    }

    let nest_each = || {
        for (form, locking) in (0..FORMS.len()).flat_map(|form| [(form, true), (form, false)]) {
            let cx = context(locking);
            nest(&cx, form, 1_000);
            assert_eq!(cx.usage()[0].entries, 1_000);
        }
    };
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    thread.spawn(nest_each).unwrap().join().unwrap();
}
