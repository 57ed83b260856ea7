//! What a context costs apart from interning.

use std::hint::black_box;

use dashmap::DashMap;
use uniquer::Context;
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
    rows.collect()
}

fn filled(entries: usize) -> Context {
    let cx = Context::new();
    for value in 0..entries as u64 {
        cx.intern(&value);
    }
    cx
}
