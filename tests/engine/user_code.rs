//! `Hash`, `Eq`, `Clone`, `Drop` and constructors that panic or lie.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};

use uniquer::{Context, HeaderSlice, Interner, Threading};
use uniquer_prop_tests::Hashing;

use crate::support::{
    Census, Hook, Probe, context, explode, in_both_modes, panic_message, with_action,
};

type Cx = Context<Hashing>;

/// Every way to intern, with a key.
const FORMS: [fn(&mut Cx, &Census, u32); 11] = [
    |cx, census, key| _ = cx.intern(&census.probe(key)),
    |cx, census, key| _ = cx.intern_mut(&census.probe(key)),
    |cx, census, key| _ = cx.intern_owned(census.probe(key)),
    |cx, census, key| {
        let probe = census.probe(key);
        cx.intern_with::<Probe, _>(&probe, || probe.clone());
    },
    |cx, census, key| cx.intern_batch(&census.probes([key, key]), drop),
    |cx, census, key| _ = cx.intern(&census.probes([key; 3])[..]),
    |cx, census, key| _ = cx.intern_iter(census.probes([key; 3])),
    |cx, census, key| _ = cx.intern_iter(census.probes([key; 17])),
    |cx, census, key| _ = cx.intern_iter(census.probes([key; 65])),
    |cx, census, key| _ = cx.intern_with_header(census.probe(key), &census.probes([key; 2])),
    |cx, census, key| {
        let source = Interner::<HeaderSlice<_, _>>::new();
        let items = census.probes([key; 2]);
        cx.intern(source.intern_with_header(census.probe(key), &items).value());
    },
];

/// The index and the keys of each entry.
fn contents(cx: &Cx) -> Vec<(u32, Vec<u32>)> {
    let keys = |probes: &[Probe]| probes.iter().map(|probe| probe.0).collect::<Vec<_>>();
    let single = (cx.iter::<Probe>()).map(|(id, probe)| (id.index(), vec![probe.0]));
    let lists = (cx.iter::<[Probe]>()).map(|(id, list)| (id.index(), keys(list)));
    let headed = (cx.iter::<HeaderSlice<Probe, Probe>>()).map(|(id, both)| {
        (
            id.index(),
            [vec![both.header.0], keys(&both.slice)].concat(),
        )
    });
    single.chain(lists).chain(headed).collect()
}

/// An action that panics in the hook after the first `calls`.
fn explode_after(calls: u32, counts: impl Fn(Hook) -> bool) -> impl Fn(Hook) {
    let left = Cell::new(calls);
    move |hook| match left.get() {
        _ if !counts(hook) => {}
        0 => explode(),
        calls => left.set(calls - 1),
    }
}

fn panics(call: impl FnOnce()) -> bool {
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    let is_ours = |payload: Box<dyn std::any::Any + Send>| {
        assert_eq!(payload.downcast_ref(), Some(&String::from("boom")))
    };
    outcome.map_err(is_ours).is_err()
}

#[test]
fn a_panic_at_any_point_of_any_call_loses_nothing_and_leaks_nothing() {
    in_both_modes(|locking| {
        let threading = [Threading::Disabled, Threading::Enabled][usize::from(locking)];
        // Key 1 is a hit and key 3 a miss, both after comparing other values.
        for (form, key) in FORMS.into_iter().flat_map(|form| [(form, 1), (form, 3)]) {
            for calls in 0.. {
                let census = Census::default();
                let mut cx = Context::with_threading_and_hasher(threading, Hashing::Constant);
                (0..3).for_each(|key| form(&mut cx, &census, key));
                let before = contents(&cx);

                let action = explode_after(calls, |_| true);
                let panicked = with_action(action, || panics(|| form(&mut cx, &census, key)));

                assert!(contents(&cx).starts_with(&before));
                (0..5).for_each(|key| form(&mut cx, &census, key));
                let parts = before[0].1.len();
                let expected: Vec<_> = (0..5).map(|key| (key, vec![key; parts])).collect();
                assert_eq!((contents(&cx), census.alive()), (expected, 5 * parts));
                drop(cx);
                assert_eq!(census.alive(), 0);
                if !panicked {
                    assert!(calls >= 3, "the call ran hardly any user code");
                    break;
                }
            }
        }
    });
}

#[test]
fn a_panicking_constructor_or_iterator_stores_nothing() {
    in_both_modes(|locking| {
        let (cx, census) = (context(locking), Census::default());
        let message = panic_message(|| cx.intern_with::<str, String>("a", || panic!("{}", 7)));
        assert_eq!(message, "7");
        for last in [0, 5, 20, 70] {
            let items = census.probes(0..80).into_iter();
            let items = items.inspect(|probe| (probe.0 == last).then(explode).unwrap_or(()));
            assert!(panics(|| _ = cx.intern_iter(items)));
        }
        assert_eq!(
            (cx.len::<str>(), cx.len::<[Probe]>(), census.alive()),
            (0, 0, 0)
        );
        assert_eq!(cx.intern("a").index(), 0);
    });
}

#[test]
fn a_losers_panicking_drop_leaves_the_winner_and_no_gap() {
    in_both_modes(|locking| {
        let (table, census) = (Interner::<Probe>::with_locking(locking), Census::default());
        let key = census.probe(7);
        let lose = || {
            table.intern_with(&key, || {
                table.intern(&key);
                key.clone()
            });
        };
        assert!(with_action(
            explode_after(0, |hook| hook == Hook::Drop),
            || panics(lose)
        ));
        assert_eq!((table.len(), census.alive()), (1, 2));
        assert_eq!(table.intern(&key).index(), 0);
        assert_eq!(table.intern(&census.probe(8)).index(), 1);
    });
}

#[test]
fn every_value_is_dropped_once_even_if_every_drop_panics() {
    #[derive(PartialEq, Eq, Hash)]
    struct Bomb<const KIND: u8>(Probe);

    impl<const KIND: u8> Drop for Bomb<KIND> {
        fn drop(&mut self) {
            explode();
        }
    }

    in_both_modes(|locking| {
        let census = Census::default();
        let fill = |cx: &Context| {
            for key in 0..100 {
                cx.intern_owned(Bomb::<0>(census.probe(key)));
                cx.intern_owned(Bomb::<1>(census.probe(key)));
                cx.intern_iter([Bomb::<2>(census.probe(key))]);
            }
            assert_eq!(census.alive(), 300);
        };
        let mut cx = context(locking);
        fill(&cx);
        assert!(panics(|| cx.clear()));
        assert_eq!((census.alive(), cx.memory_usage()), (0, 0));
        fill(&cx);
        assert!(panics(|| drop(cx)));
        assert_eq!(census.alive(), 0);

        let mut table = Interner::with_locking(locking);
        (0..100).for_each(|key| _ = table.intern_owned(Bomb::<0>(census.probe(key))));
        assert!(panics(|| table.clear()));
        assert_eq!((census.alive(), table.len()), (0, 0));
    });
}

#[test]
fn values_are_dropped_with_their_owner_and_not_before() {
    in_both_modes(|locking| {
        let threading = [Threading::Disabled, Threading::Enabled][usize::from(locking)];
        for form in FORMS {
            let census = Census::default();
            let mut cx = Context::with_threading_and_hasher(threading, Hashing::Good);
            (0..200)
                .chain(0..200)
                .for_each(|key| form(&mut cx, &census, key));
            cx.enable_thread_safe_locking();
            assert_eq!(census.alive(), 200 * contents(&cx)[0].1.len());
            cx.clear();
            assert_eq!(census.alive(), 0);
        }
    });
}

/// Hashes and compares as a counter says, whatever it holds.
struct Liar<'a> {
    probe: Probe,
    clock: &'a Cell<u32>,
    hashes: u32,
    equal_every: u32,
}

impl Liar<'_> {
    fn tick(&self) -> u32 {
        self.clock.replace(self.clock.get() + 1)
    }
}

impl Hash for Liar<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.tick() % self.hashes);
    }
}

impl PartialEq for Liar<'_> {
    fn eq(&self, _: &Self) -> bool {
        (self.tick() + 1).is_multiple_of(self.equal_every)
    }
}

impl Eq for Liar<'_> {}

#[test]
fn lying_hash_and_eq_leave_every_handle_with_its_own_value() {
    in_both_modes(|locking| {
        let (never, always) = (u32::MAX, 1);
        for (hashes, equal_every) in [(1, never), (1, always), (7, 40), (u32::MAX, always)] {
            let (clock, census) = (Cell::new(0), Census::default());
            let table = Interner::with_locking(locking);
            let mut stored = Vec::new();
            for key in 0..700 {
                let (probe, clock) = (census.probe(key), &clock);
                let entry = table.intern_owned(Liar {
                    probe,
                    clock,
                    hashes,
                    equal_every,
                });
                if entry.inserted() {
                    stored.push((entry.id(), key));
                }
                assert!(stored.contains(&(entry.id(), entry.value().probe.0)));
            }
            table.enable_thread_safe_locking();
            assert!(
                table
                    .iter()
                    .map(|(id, liar)| (id, liar.probe.0))
                    .eq(stored.clone())
            );
            assert_eq!(census.alive(), stored.len());
            drop(table);
            assert_eq!(census.alive(), 0);
        }
    });
}

#[test]
fn a_constructor_that_ignores_its_key_corrupts_nothing() {
    in_both_modes(|locking| {
        let names = Interner::<str>::with_locking(locking);
        let long = "long".repeat(1000);
        let ids =
            [("", &*long), (&long, "")].map(|(key, value)| names.intern_with(key, || value).id());
        assert_eq!(ids.map(|id| &names[id]), [&*long, ""]);
    });
}
