//! Ending a scope frees all that it interned, however many come and go.

use uniquer::{Context, FrozenContext, Threading};

use crate::allocator::{NOISE, settled_bytes, tally};
use crate::{alone, in_both_modes, on_threads};

const SCOPES: u32 = 100_000;

fn base(threading: Threading, entries: u32) -> FrozenContext {
    let cx = Context::with_threading(threading);
    (0..entries).for_each(|number| _ = cx.intern(&number));
    cx.freeze()
}

/// Opens `SCOPES` scopes in all, half of them in each mode. A leak of one byte in each is above
/// the noise.
fn check_flat(threads: u32) {
    let bases = [Threading::Enabled, Threading::Disabled].map(|threading| base(threading, 100));
    let serve = |requests: u32| {
        for request in 0..requests {
            let scope = bases[request as usize % 2].scope();
            assert!(scope.is_inherited(scope.intern(&(request % 100))));
            // Now and then, enough to split leaves and so to leave garbage in the epoch.
            let added = if request % 2000 < 2 { 2000 } else { 1 };
            (0..added).for_each(|n: u32| assert!(scope.intern_owned(100 + n).inserted()));
        }
    };
    let before = settled_bytes();
    on_threads((0..threads).map(|_| || serve(SCOPES / threads)));
    let growth = settled_bytes() - before;
    assert!(growth < NOISE, "{growth} bytes were left");
}

#[test]
fn live_bytes_stay_flat_over_many_scopes_one_after_another() {
    alone(|| check_flat(1));
}

#[test]
fn live_bytes_stay_flat_over_many_scopes_on_several_threads() {
    alone(|| check_flat(4));
}

#[test]
fn a_scope_allocates_the_same_over_a_large_base_as_over_an_empty_one() {
    in_both_modes(|threading| {
        let [empty, small, large] = [0, 1, 50_000].map(|entries| {
            let base = base(threading, entries);
            let (scope, opening) = tally(|| base.scope());
            scope.intern(&u32::MAX);
            (opening, scope.memory_usage())
        });
        assert_eq!((empty.0, small), (large.0, large));
        // With locking off, only a kind that the base lacks gets a plain map.
        if threading == Threading::Enabled {
            assert_eq!(empty, large);
        }
    });
}

#[test]
fn memory_stays_flat_over_many_collections() {
    in_both_modes(|threading| {
        let mut cx = Context::with_threading(threading);
        let mut roots = [cx.intern(&String::new()); 10];
        let before = settled_bytes();
        for edit in 0..10_000 {
            roots[edit % 10] = cx.intern_owned(format!("{edit:100}")).id();
            if edit % 100 == 99 {
                cx.collect(&mut roots);
            }
        }
        assert!(settled_bytes() - before < NOISE);
    });
}

#[test]
fn a_side_table_takes_no_room_for_the_indices_that_it_lacks() {
    in_both_modes(|threading| {
        let cx = Context::with_threading(threading);
        let last = (0..20_000).map(|number| cx.intern(&number)).max().unwrap();
        let mut set = uniquer::IdSet::new(&cx);
        assert!(crate::allocator::tally(|| set.insert(last)).1.bytes < 1024);
    });
}
