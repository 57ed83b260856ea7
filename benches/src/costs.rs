//! What a context costs apart from interning.

use std::hint::black_box;
use std::time::Instant;

use dashmap::DashMap;
use uniquer::{Context, Interner};
use uniquer_harness::plan::{Mode, Plan};
use uniquer_harness::results::Row;
use uniquer_harness::sample::time_calls;
use uniquer_harness::subject::Role;

pub fn measure(plan: &Plan) -> Vec<Row> {
    let million = if plan.mode == Mode::Smoke {
        2_000
    } else {
        1_000_000
    };
    let (small, large) = (filled(1_000), filled(million));
    let (empty_base, large_base) = (filled(0).freeze(), filled(million).freeze());
    let dashmap = |_| DashMap::<u64, u32>::new();
    let change = |cx: &Context| {
        cx.disable_multithreading();
        cx.enable_thread_safe_locking();
    };

    let cases: [(_, _, _, _, &dyn Fn()); 6] = [
        ("make and drop", "context", Role::Ours, 0, &|| {
            drop(black_box(Context::new()))
        }),
        (
            "make and drop",
            "ten dashmaps",
            Role::Concurrent,
            0,
            &|| drop(black_box([(); 10].map(dashmap))),
        ),
        (
            "mode change, off and on",
            "a thousand",
            Role::Ours,
            1_000,
            &|| change(&small),
        ),
        (
            "mode change, off and on",
            "a million",
            Role::Ours,
            million,
            &|| change(&large),
        ),
        ("scope, opened and ended", "empty", Role::Ours, 0, &|| {
            drop(black_box(empty_base.scope()))
        }),
        (
            "scope, opened and ended",
            "a million",
            Role::Ours,
            million,
            &|| drop(black_box(large_base.scope())),
        ),
    ];
    let rounds = cases.iter().cycle().take(cases.len() * plan.rounds());
    let rows = rounds.map(|&(operation, case, role, entries, run)| {
        Row::cost(
            operation,
            case,
            role,
            entries,
            time_calls(plan.duration(), 1, run),
        )
    });
    let copies = [
        ("a thousand", 1_000),
        ("60,000", million.min(60_000)),
        ("a million", million),
    ];
    let copies = copies
        .into_iter()
        .cycle()
        .take(copies.len() * plan.rounds());
    let copy = |(case, entries)| {
        Row::cost(
            "turning locking on after a fill",
            case,
            Role::Ours,
            entries,
            time_copy(entries),
        )
    };
    rows.chain(copies.map(copy)).collect()
}

/// The nanoseconds to turn locking on, after that many values were interned with it off.
fn time_copy(entries: usize) -> f64 {
    let numbers = Interner::<usize>::with_locking(false);
    (0..entries).for_each(|value| _ = numbers.intern(&value));
    let start = Instant::now();
    numbers.enable_thread_safe_locking();
    start.elapsed().as_secs_f64() * 1e9
}

fn filled(entries: usize) -> Context {
    let cx = Context::new();
    for value in 0..entries as u64 {
        cx.intern(&value);
    }
    cx
}
