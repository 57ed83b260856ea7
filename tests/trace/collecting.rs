//! What a collection keeps, frees and leaves alone.

use std::cell::Cell;
use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::{fmt, thread};

use uniquer::{
    CapacityError, Context, Id, Interner, Mapper, Printer, Schema, Threading, Trace, TraceError,
};

use crate::support::{FUNCTION, Ty, function, named, panic_message, text, tower};

#[test]
fn live_values_stay_and_the_rest_is_freed() {
    for threading in [
        Threading::Enabled,
        Threading::Disabled,
        Threading::ForcedOff,
    ] {
        let mut cx = Context::with_threading(threading);
        let state = |cx: &Context| {
            (
                cx.is_thread_safe_locking_enabled(),
                cx.is_multithreading_enabled(),
                cx.num_threads(),
            )
        };
        let (dead, old) = (tower(&cx, 5000), function(&cx));
        let (mut root, before, bytes) = (old, state(&cx), cx.memory_usage());

        cx.collect(&mut root);
        assert_eq!((text(&cx, &root).as_str(), root.index()), (FUNCTION, 2));
        assert_eq!(
            (function(&cx), cx.len::<Ty>(), state(&cx)),
            (root, 3, before)
        );
        assert!(cx.resolve(dead).is_err() && cx.resolve(old).is_err());
        assert!(cx.memory_usage() < bytes / 8);
    }
}

#[test]
fn the_numbering_does_not_depend_on_threads_or_on_a_maps_order() {
    let numbering = |threads: u32| {
        let mut cx = Context::new();
        let key = |number: u32| named(&cx, &number.to_string());
        thread::scope(|scope| {
            for first in 0..threads {
                scope.spawn(move || {
                    (0..200).for_each(|number| _ = key((number * 7 + first * 50) % 200))
                });
            }
        });
        let map = HashMap::<_, _>::from_iter((0..50).map(|number| (key(number), key(number + 50))));
        let set = HashSet::<_>::from_iter((100..130).map(key));
        let mut roots = (
            map,
            set,
            BTreeSet::from_iter((130..160).map(key)),
            BinaryHeap::from_iter((160..200).map(key)),
        );
        cx.collect(&mut roots);
        assert_eq!(roots.0[&named(&cx, "7")], named(&cx, "57"));
        assert!(roots.1.contains(&named(&cx, "100")) && roots.2.contains(&named(&cx, "130")));
        Vec::from_iter(cx.iter::<Ty>().map(|(id, _)| (id.index(), text(&cx, &id))))
    };
    assert_eq!(numbering(0), numbering(4));
}

#[test]
fn a_lone_interner_follows_its_own_handles_only() {
    #[derive(Clone, PartialEq, Eq, Hash, Trace)]
    struct Path(Option<Id<Path>>, Id<str>);

    let (mut paths, mut names) = (Interner::with_locking(false), Interner::<str>::new());
    let [dead, mut name] = ["dead", "live"].map(|name| names.intern(name));
    paths.intern(&Path(None, dead));
    let mut root = paths.intern(&Path(Some(paths.intern(&Path(None, name))), name));
    paths.collect(&mut root);
    assert_eq!((paths.len(), root.index(), paths[root].1), (2, 1, name));
    assert!(!paths.is_thread_safe_locking_enabled());

    names.collect(&mut name);
    assert_eq!((names.len(), name.index(), &names[name]), (1, 0, "live"));
}

#[test]
fn a_stale_root_stays_refused() {
    let mut cx = Context::new();
    let stale = cx.intern("stale");
    cx.clear();
    let mut roots = [cx.intern("live"), stale];
    cx.collect(&mut roots);
    assert_eq!(roots.map(|id| cx.resolve(id).ok()), [Some("live"), None]);
}

#[test]
fn a_collection_that_does_not_fit_changes_nothing_and_the_limit_stays() {
    let (mut cx, limit) = (Context::new(), 100_000);
    let mut roots = (function(&cx), tower(&cx, 20_000));
    let old = roots;
    cx.set_memory_limit(Some(limit));
    let refusal = CapacityError::MemoryLimit { limit };
    assert_eq!(
        cx.try_collect(&mut roots),
        Err(TraceError::Capacity(refusal))
    );
    assert_eq!((roots, tower(&cx, 20_000)), (old, old.1));

    cx.collect(&mut roots.0);
    assert_eq!(text(&cx, &roots.0), FUNCTION);
    assert_eq!(cx.try_intern("x".repeat(limit).as_str()), Err(refusal));
}

#[test]
fn a_panic_at_any_point_loses_nothing_and_each_value_is_dropped_once() {
    thread_local!(static CLONES_LEFT: Cell<u32> = const { Cell::new(0) });

    #[derive(Debug, PartialEq, Eq, Hash)]
    struct Fragile(Arc<()>);

    impl Clone for Fragile {
        fn clone(&self) -> Self {
            let left = CLONES_LEFT.get();
            assert!(left > 0, "{left} clones left");
            CLONES_LEFT.set(left - 1);
            Self(Arc::clone(&self.0))
        }
    }

    #[derive(PartialEq, Eq, Hash, Trace)]
    struct Link(#[trace(skip)] Fragile, Option<Id<Link>>);

    let (mut cx, alive) = (Context::new(), Arc::new(()));
    let link = |next, _| {
        Some(
            cx.intern_owned(Link(Fragile(Arc::clone(&alive)), next))
                .id(),
        )
    };
    let mut root = (0..40).fold(None, link);
    let (old, _dead) = (root, link(root, 0));
    for clones in 0..41 {
        CLONES_LEFT.set(clones);
        assert_eq!(panic_message(|| cx.collect(&mut root)), "0 clones left");
        assert_eq!(
            (root, cx.len::<Link>(), Arc::strong_count(&alive)),
            (old, 41, 42)
        );
    }
    CLONES_LEFT.set(80);
    cx.collect(&mut root);
    assert_eq!((cx.len::<Link>(), Arc::strong_count(&alive)), (40, 41));
}

#[test]
fn a_destructor_that_panics_leaves_the_roots_rewritten() {
    #[derive(PartialEq, Eq, Hash)]
    struct Bomb(u8);

    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("bomb {}", self.0);
        }
    }

    let mut cx = Context::new();
    let mut root = function(&cx);
    cx.intern_owned(Bomb(1));
    assert_eq!(panic_message(|| cx.collect(&mut root)), "bomb 1");
    assert_eq!(text(&cx, &root), FUNCTION);
}

#[test]
fn a_cycle_of_any_length_is_an_error() {
    #[derive(PartialEq, Eq)]
    struct Knot(u32, OnceLock<Id<Knot>>);

    impl std::hash::Hash for Knot {
        fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
            self.0.hash(state);
        }
    }

    impl Trace for Knot {
        fn map_handles(&self, mapper: &impl Mapper) -> Self {
            Self(self.0, self.1.get().unwrap().map_handles(mapper).into())
        }

        fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.1.get().unwrap().fmt_resolved(printer, f)
        }

        fn describe(schema: &mut Schema) {
            schema.define::<Self>("Knot", Id::<Self>::describe);
        }
    }

    for len in [1, 2, 15, 16, 17, 1000] {
        let mut cx = Context::new();
        let knots = Vec::from_iter(
            (0..len).map(|number| cx.intern_owned(Knot(number, OnceLock::new())).id()),
        );
        for (&knot, &next) in knots.iter().zip(knots.iter().cycle().skip(1)) {
            cx[knot].1.set(next).unwrap();
        }
        let error = cx.try_collect(&mut BTreeSet::from([knots[0]])).unwrap_err();
        assert!(
            matches!(error, TraceError::Cycle(name) if name.index == 0),
            "{error}"
        );
        assert_eq!((cx[knots[0]].0, text(&cx, &knots[0]).as_str()), (0, ".."));
    }
}

#[test]
fn copies_that_are_equal_never_get_two_handles() {
    #[derive(Debug, PartialEq, Eq, Hash)]
    struct Forgetful(u32);

    impl Clone for Forgetful {
        fn clone(&self) -> Self {
            Self(0)
        }
    }

    #[derive(PartialEq, Eq, Hash, Trace)]
    struct Value(#[trace(skip)] Forgetful);

    let value = |cx: &Context, number| cx.intern_owned(Value(Forgetful(number))).id();
    let mut cx = Context::new();
    let mut roots = [value(&cx, 0), value(&cx, 1)];
    assert!(matches!(
        cx.try_collect(&mut roots),
        Err(TraceError::Merged { .. })
    ));
    assert_eq!(roots, [value(&cx, 0), value(&cx, 1)]);

    let mut scope = cx.freeze().scope();
    let mut root = value(&scope, 2);
    assert!(matches!(
        scope.try_collect(&mut root),
        Err(TraceError::Merged { .. })
    ));
}

#[test]
fn a_collected_table_is_as_good_as_one_that_grew() {
    for (len, locking) in [
        (10, false),
        (3000, false),
        (3000, true),
        (70_000, false),
        (70_000, true),
    ] {
        let mut numbers = Interner::<u32>::with_locking(locking);
        let mut roots = Vec::from_iter((0..len).map(|number| numbers.intern(&number)));
        let bytes = numbers.memory_usage();
        numbers.collect(&mut roots);
        assert!(numbers.memory_usage() <= bytes * 3 / 2);
        let check =
            |end| (0..end).for_each(|number| assert_eq!(numbers.intern(&number).index(), number));
        check(len + 500);
        assert_eq!(numbers.is_thread_safe_locking_enabled(), locking);
        numbers.enable_thread_safe_locking();
        thread::scope(|threads| drop(threads.spawn(|| check(len + 500))));
        assert_eq!(numbers.len(), len as usize + 500);
    }
}

#[test]
fn weak_hashes_change_nothing() {
    for hashing in uniquer_prop_tests::Hashing::ALL {
        let mut numbers = Interner::<u32, _>::with_hasher(hashing);
        let mut roots = Vec::from_iter((0..2000).map(|number| numbers.intern(&number)));
        numbers.collect(&mut roots);
        assert!((0..2000).all(|number| numbers.get(&number) == Some(roots[number as usize])));
    }
}

#[test]
fn short_handles_and_paths_are_collected_printed_and_saved() {
    use std::path::Path;

    use uniquer::{Context, ShortId, Snapshot};

    #[derive(Clone, PartialEq, Eq, Hash, uniquer::Trace, serde::Serialize, serde::Deserialize)]
    struct File(ShortId<Path>, Option<ShortId<File>>);

    let mut cx = Context::new();
    let file = |path, parent| {
        let path = cx.intern(Path::new(path)).short();
        cx.intern(&File(path, parent)).short()
    };
    file("dead", None);
    let mut root = file("a/b", Some(file("a", None)));
    cx.collect(&mut root);
    let shown = r#"File("a/b", Some(File("a", None)))"#;
    assert_eq!(
        (format!("{:?}", cx.debug(&root)), root.index()),
        (shown.into(), 1)
    );

    let other = Context::new();
    other.intern(Path::new("first"));
    let saved = serde_json::to_string(&Snapshot::new(&cx, &root).unwrap()).unwrap();
    let loaded: ShortId<File> = other
        .load(&mut serde_json::Deserializer::from_str(&saved))
        .unwrap();
    assert_eq!(format!("{:?}", other.debug(&loaded)), shown);
    assert_eq!(serde_json::to_string(&root).unwrap(), "1");
    assert!(
        other
            .try_import(&cx, &ShortId::<File>::from_index(2))
            .is_err()
    );
}
