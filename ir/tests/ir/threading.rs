//! Interning from several threads, in every threading state.

use uniquer_ir::{AffineExpr, Attribute, IrContext, OperationName, Threading, Type};

use crate::support::{assert_prints, define, every_context, lowering, named, race, signless};

fn intern_everything(cx: &IrContext) -> Vec<(Type, Attribute, AffineExpr, OperationName)> {
    let intern = |i: u32| {
        (
            signless(cx, i + 129),
            cx.string_attr(format!("external.attr{i}")),
            (cx.affine_dim(i) + i64::from(i + 1)).expr(),
            cx.operation_name(&format!("external.op{i}")),
        )
    };
    (0..256).map(intern).collect()
}

fn assert_threads_agree(cx: &IrContext) {
    let handles = race(|_| intern_everything(cx));
    assert!(handles.iter().all(|theirs| *theirs == handles[0]));
    for (i, (ty, attr, expr, name)) in handles[0].iter().enumerate() {
        assert_prints!(cx,
            ty => format!("i{}", i + 129),
            attr => format!("\"external.attr{i}\""),
            expr => format!("d{i} + {}", i + 1),
        );
        assert_eq!(name.as_str(cx), format!("external.op{i}"));
    }
}

#[test]
fn callers_threads_share_a_context_that_has_locking_but_no_pool() {
    let cx = IrContext::with_threading(Threading::Disabled);
    cx.enable_thread_safe_locking();
    assert_threads_agree(&cx);
    assert!(cx.is_thread_safe_locking_enabled() && !cx.is_multithreading_enabled());
    assert_eq!(cx.num_threads(), 1);
}

#[test]
fn threads_agree_in_every_state_and_in_scopes() {
    every_context().for_each(|cx| assert_threads_agree(&cx));
}

#[test]
fn handles_survive_changes_of_state() {
    let cx = IrContext::with_threading(Threading::Disabled);
    let handles = intern_everything(&cx);
    cx.enable_multithreading();
    assert_eq!(intern_everything(&cx), handles);
    cx.disable_multithreading();
    assert_eq!(intern_everything(&cx), handles);
}

#[test]
fn one_threads_work_leaves_the_state_as_it_was() {
    for cx in every_context() {
        let cx = &cx;
        let was_locking = cx.is_thread_safe_locking_enabled();
        let list = define(cx, "list", &[cx.index_type(), cx.identified_struct("list")]);
        let converted = lowering(cx).convert_one(list).unwrap();
        assert_eq!(converted, cx.identified_struct("_Converted.list"));
        let entry = named(cx, "a", cx.bool_attr(true));
        assert_prints!(cx, cx.dictionary_attr(&[entry]).unwrap() => "{a = true}");
        assert!(cx.operation_name("builtin.module").is_registered(cx));
        assert_eq!(cx.is_thread_safe_locking_enabled(), was_locking);
    }
}
