//! What types and attributes own is counted and limited.

use std::panic::{AssertUnwindSafe, catch_unwind};

use uniquer_ir::{ErrorKind, IdentifiedStruct, IrContext};

use crate::allocator::tally;
use crate::custom::Bag;
use crate::samples::{KINDS, Sample};
use crate::support::{error_kind, race};

#[test]
fn the_report_matches_the_allocator_for_every_kind() {
    let reported_and_live = |cx: IrContext| {
        let reported = cx.memory_usage();
        (reported, tally(|| drop(cx)).1.bytes.unsigned_abs())
    };
    // The list of tables and the registry are not counted, and do not grow with the entries.
    let (reported, live) = reported_and_live(IrContext::new());
    let fixed = live - reported;
    assert!(fixed <= 8000, "{reported} against {live}");

    for &(name, make) in KINDS {
        for (count, len, is_collected) in [
            (300, 1, false),
            (200, 7, false),
            (30, 300, false),
            (30, 300, true),
        ] {
            let mut cx = IrContext::new();
            let sample = |number| {
                make(
                    &cx,
                    Sample {
                        cx: &cx,
                        number,
                        len,
                    },
                )
                .unwrap()
            };
            let mut parts = Vec::from_iter((0..count).map(sample));
            if is_collected {
                cx.collect(&mut parts);
            }
            let (reported, live) = reported_and_live(cx);
            assert!(
                (reported + fixed).abs_diff(live) <= live / 20,
                "{count} of {name}, {len} long: {reported} against {live}"
            );
        }
    }
}

#[test]
fn the_limit_refuses_large_constants_until_a_collection_frees_some() {
    const SIZE: usize = 100_000;
    let mut cx = IrContext::new();
    cx.set_memory_limit(Some(4 * SIZE));
    let mut ty = cx.vector_type(&[SIZE as i64], cx.i8_type()).unwrap();
    let constant = |cx: &IrContext, ty, first| {
        cx.dense_elements_attr(ty, &[vec![first], vec![0; SIZE - 1]].concat())
    };
    for _ in 0..2 {
        let outcomes =
            [1, 2, 3, 4, 1].map(|first| constant(&cx, ty, first).err().map(|error| error.kind()));
        assert_eq!(
            outcomes,
            [None, None, None, Some(ErrorKind::Capacity), None]
        );
        assert!(cx.memory_usage() <= 4 * SIZE);
        cx.collect(&mut ty);
    }
}

#[test]
fn a_body_is_counted_once_and_refused_beyond_the_limit() {
    let mut cx = IrContext::new();
    let (ty, body) = (cx.identified_struct("s"), vec![cx.i1_type(); 10_000]);
    let (before, bytes) = (cx.memory_usage(), size_of_val(&body[..]));
    cx.set_memory_limit(Some(before + bytes - 1));
    assert_eq!(
        error_kind(cx.set_struct_body(ty, &body, false)),
        ErrorKind::Capacity
    );
    assert_eq!(ty.cast::<IdentifiedStruct>(&cx).unwrap().body(), None);
    assert_eq!(cx.memory_usage(), before);

    cx.set_memory_limit(None);
    race(|_| cx.set_struct_body(ty, &body, false).unwrap());
    cx.set_memory_limit(Some(before + bytes));
    cx.set_struct_body(ty, &body, false).unwrap();
    assert_eq!(cx.memory_usage(), before + bytes);
}

#[test]
fn a_mutation_is_counted_as_its_state_grows_and_shrinks() {
    let mut cx = IrContext::new();
    let bag = cx.dialect_type(&Bag::default()).unwrap();
    let before = cx.memory_usage();
    cx.set_memory_limit(Some(before + 1000));
    let resize = |len| cx.mutate::<Bag, _>(bag, |types| *types = vec![bag; len]);

    race(|thread| (0..50).for_each(|len| resize(thread + len).unwrap()));
    assert_eq!(error_kind(resize(1000)), ErrorKind::Capacity);
    assert_eq!(cx.memory_usage(), before + 8000);
    resize(10).unwrap();
    assert_eq!(cx.memory_usage(), before + 80);

    let fail = |types: &mut Vec<_>| {
        *types = Vec::new();
        panic!("halfway");
    };
    catch_unwind(AssertUnwindSafe(|| cx.mutate::<Bag, _>(bag, fail))).unwrap_err();
    assert_eq!(cx.memory_usage(), before);
}

#[test]
fn a_scope_counts_what_its_own_values_own() {
    let mut cx = IrContext::new();
    cx.count_owned_memory(String::capacity);
    let text = "x".repeat(100_000);
    cx.string_attr(&text);
    let scope = cx.freeze().scope();
    scope.string_attr(&text);
    assert_eq!(scope.memory_usage(), 0);
    scope.string_attr(&text[1..]);
    scope.intern_owned(text);
    assert!((200_000..220_000).contains(&scope.memory_usage()));
}
