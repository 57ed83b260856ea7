//! Scopes over a frozen base.

use uniquer::{ForeignHandle, Id};

use crate::support::{Census, Probe, context, in_both_modes, on_other_thread, panic_message, race};

#[test]
fn base_values_keep_their_handles_and_a_scopes_own_end_with_it() {
    in_both_modes(|locking| {
        let cx = context(locking);
        let kept = cx.intern("kept");
        let base = cx.freeze();

        let scope = base.scope();
        assert_eq!(&scope[kept], "kept", "before the scope has a table");
        let (own, new_kind) = (scope.intern("own"), scope.intern(&1_u8));
        assert_eq!((scope.intern("kept"), &scope[kept]), (kept, "kept"));
        assert!(scope.is_scope() && scope.is_inherited(kept) && !scope.is_inherited(own));
        assert!(scope.iter::<str>().eq([(kept, "kept"), (own, "own")]));
        assert_eq!(
            (base.get("own"), base.resolve(own)),
            (None, Err(ForeignHandle))
        );
        drop(scope);

        let next = base.scope();
        let again = next.intern_with::<str, _>("own", || "own");
        next.intern(&1_u8);
        assert!(again.inserted() && again.id().index() == own.index());
        assert_eq!(next.resolve(new_kind), Err(ForeignHandle));
        assert!(panic_message(|| &next[own]).contains("ended scope"));
        assert!(!next.is_inherited(own));
    });
}

#[test]
fn a_scope_drops_its_own_values_and_keeps_its_base_alive() {
    in_both_modes(|locking| {
        let (cx, census) = (context(locking), Census::default());
        let kept = cx.intern(&census.probe(0));
        let base = cx.freeze();
        let [mut first, second] = [(); 2].map(|()| base.scope());
        drop(base);
        for scope in [&first, &second] {
            (0..=10).for_each(|key| _ = scope.intern(&census.probe(key)));
        }
        assert_eq!(census.alive(), 21);
        first.clear();
        assert_eq!(
            (census.alive(), first.len::<Probe>(), first[kept].0),
            (11, 1, 0)
        );
        drop(second);
        assert_eq!((census.alive(), first.intern(&census.probe(0))), (1, kept));
        drop(first);
        assert_eq!(census.alive(), 0);
    });
}

#[test]
fn tasks_share_one_scope_and_intern_afresh_after_it() {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Vector(usize, Id<str>);

    in_both_modes(|locking| {
        let cx = context(locking);
        let element = cx.intern("i32");
        let first = cx.intern(&Vector(0, element));
        let base = cx.freeze();
        for _ in 0..2 {
            let scope = base.scope();
            let ids = race(20, |task| {
                let intern = |size| {
                    scope.intern(format!("{task}.{size}").as_str());
                    scope.intern(&Vector(size, scope.intern("i32")))
                };
                (0..50).map(intern).collect::<Vec<_>>()
            });
            assert!(
                ids.iter()
                    .all(|theirs| *theirs == ids[0] && theirs[0] == first)
            );
            assert_eq!((scope.len::<Vector>(), scope.len::<str>()), (50, 1001));
        }
        assert_eq!((base.len::<Vector>(), base.get("i32")), (1, Some(element)));
    });
}

#[test]
fn scopes_on_different_threads_see_the_base_and_not_each_other() {
    in_both_modes(|locking| {
        let cx = context(locking);
        let kept: Vec<_> = (0..3000_usize).map(|n| cx.intern(&n)).collect();
        let base = cx.freeze();
        let scopes = race(4, |_| {
            let scope = base.scope();
            let ids: Vec<_> = (0..5000_usize).map(|n| scope.intern(&n)).collect();
            assert!(ids.starts_with(&kept));
            assert_eq!(scope.is_thread_safe_locking_enabled(), locking);
            (scope, ids[4999])
        });
        for (owner, (scope, _)) in scopes.iter().enumerate() {
            for (maker, &(_, id)) in scopes.iter().enumerate() {
                assert_eq!(scope.resolve(id).ok(), (owner == maker).then_some(&4999));
            }
        }
    });
}

#[test]
fn a_scope_can_be_the_base_of_others() {
    in_both_modes(|locking| {
        let mut cx = context(locking);
        let mut ids = Vec::new();
        for layer in 0..30_u32 {
            // Each kind skips some layers.
            ids.push(cx.intern(&[layer][..layer as usize % 2]));
            cx.intern(&(layer / 4));
            cx = cx.freeze().scope();
        }
        for (layer, id) in (0_u32..).zip(ids) {
            let list = &[layer][..layer as usize % 2];
            assert_eq!((cx.intern(list), &cx[id]), (id, list));
            assert!(cx.is_inherited(id));
        }
        assert_eq!(cx.len::<[u32]>(), 16);
        assert!(cx.iter::<u32>().map(|(_, &n)| n).eq(0..8));
    });
}

#[test]
fn a_long_line_of_bases_needs_no_deep_stack() {
    const LAYERS: u32 = 1500;
    let mut cx = context(true);
    let (first, only_in_first) = (cx.intern(&0), cx.intern("first"));
    for layer in 1..LAYERS {
        cx = cx.freeze().scope();
        cx.intern(&layer);
    }
    let use_and_drop = move || {
        assert_eq!((cx.get(&0), cx[first]), (Some(first), 0_u32));
        assert_eq!((cx.get(&LAYERS), cx.len::<u32>()), (None, LAYERS as usize));
        assert_eq!(cx.get("first"), Some(only_in_first));
        assert!(cx.is_inherited(first));
    };
    // Less than 50 bytes for each layer.
    let small_stack = std::thread::Builder::new().stack_size(64 * 1024);
    small_stack.spawn(use_and_drop).unwrap().join().unwrap();
}

#[test]
fn a_scope_allocates_for_a_kind_only_when_it_stores_one() {
    in_both_modes(|locking| {
        let cx = context(locking);
        let kept = cx.intern("kept");
        let mut scope = cx.freeze().scope();
        for _ in 0..2 {
            assert_eq!((scope.intern("kept"), scope.get("own")), (kept, None));
            assert_eq!(scope.intern_mut("kept"), kept);
            scope.intern_batch(["kept"], |id| assert_eq!(id, kept));
            assert_eq!((scope.memory_usage(), scope.usage()), (0, Vec::new()));

            let mut ids = Vec::new();
            scope.intern_batch(["own", "kept", "own"], |id| ids.push(id));
            let own = scope.intern("own");
            assert_eq!(ids, [own, kept, own]);
            assert_eq!([scope.get("kept"), scope.get("own")], [kept, own].map(Some));
            assert_eq!(scope.usage()[0].entries, 1);
            scope.clear();
        }
    });
}

#[test]
fn a_scope_over_its_base_changes_mode_as_any_context_does() {
    let cx = context(false);
    let kept = cx.intern("kept");
    let mut scope = cx.freeze().scope();
    let first = scope.intern("first");

    let second = on_other_thread(|| scope.intern_mut("second"));
    let hits = || ["kept", "first", "second"].map(|text| scope.intern(text));
    assert!(!scope.is_thread_safe_locking_enabled());
    assert_eq!(hits(), [kept, first, second]);
    assert!(scope.is_thread_safe_locking_enabled());

    let third = scope.intern("third");
    scope.disable_multithreading();
    assert_eq!(
        (hits(), scope.intern("third")),
        ([kept, first, second], third)
    );
    assert_eq!(scope.len::<str>(), 4);

    on_other_thread(|| (scope.intern_mut("first"), scope.intern("fourth")));
    assert!(!scope.is_thread_safe_locking_enabled());
}

#[test]
fn a_batch_that_prefetches_finds_both_layers_whichever_is_larger() {
    const LARGE: u32 = 530_000;
    for (in_base, locking) in [(LARGE, false), (64, true)] {
        let cx = context(locking);
        let numbers: Vec<u32> = (0..LARGE + 1_000).collect();
        let mut ids = Vec::new();
        cx.intern_batch(&numbers[..in_base as usize], |id| ids.push(id));
        let scope = cx.freeze().scope();
        scope.intern_batch(&numbers[ids.len()..], |id| ids.push(id));
        assert_eq!(scope.len::<u32>(), numbers.len());

        let ends = numbers.iter().zip(numbers.iter().rev()).take(2_000);
        let mixed = ends.flat_map(<[_; 2]>::from);
        let mut expected = mixed.clone().map(|&number| (number, ids[number as usize]));
        scope.intern_batch(mixed, |id| {
            assert_eq!(Some((scope[id], id)), expected.next())
        });
        assert_eq!((expected.next(), scope.len::<u32>()), (None, numbers.len()));
    }
}
