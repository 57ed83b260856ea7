//! Scopes over a frozen context.

use std::sync::Arc;

use uniquer_ir::{DialectRegistry, ErrorKind, IrContext, Result, Threading};

use crate::custom::Bag;
use crate::support::{Spawner, assert_prints, define, dialects, error_kind, lowering};

dialects! {
    Early = "early";
    Late = "late";
    Unlisted = "unlisted";
}

#[test]
fn tasks_intern_in_a_scope_and_again_after_it() {
    let cx = IrContext::with_threading(Threading::Disabled);
    cx.set_thread_pool(Arc::new(Spawner(4))).unwrap();
    let intern = |cx: &IrContext, i: i64| {
        (
            cx.vector_type(&[i], cx.i32_type()).unwrap(),
            cx.string_attr(format!("s{i}")),
        )
    };
    let inherited = intern(&cx, 1000);
    let base = cx.freeze();
    let run_tasks = |scope: &IrContext| {
        let task = |_: &()| (1..=50).map(|i| intern(scope, i)).collect::<Vec<_>>();
        let handles = scope.parallel_map(&[(); 20], task);
        assert!(scope.is_multithreading_enabled());
        assert!(handles.iter().all(|theirs| *theirs == handles[0]));
        assert_eq!(intern(scope, 1000), inherited);
        assert_prints!(scope, handles[0][49].0 => "vector<50xi32>", handles[0][49].1 => "\"s50\"");
        handles[0][0]
    };

    let (ended_type, ended_string) = run_tasks(&base.scope());
    let second = base.scope();
    assert_ne!(run_tasks(&second), (ended_type, ended_string));
    assert_eq!(
        error_kind(ended_type.try_kind(&second)),
        ErrorKind::ForeignHandle
    );
    assert_eq!(
        error_kind(ended_string.try_kind(&second)),
        ErrorKind::ForeignHandle
    );
}

#[test]
fn a_scope_uses_the_bases_dialects_and_cannot_change_them() -> Result<()> {
    let mut registry = DialectRegistry::new();
    registry.insert::<Early>()?;
    registry.insert::<Late>()?;
    let cx = IrContext::with_registry(&registry, Threading::Enabled)?;
    cx.load_dialect::<Early>()?;
    let scope = &cx.freeze().scope();

    let early = scope.load_dialect::<Early>()?;
    assert_eq!(
        scope.operation_name("early.new").dialect(scope),
        Some(early)
    );
    scope.append_registry(&registry)?;

    let registered = scope.operation_name("early.op");
    registry.add_interface::<Early, _>(Arc::new(1));
    for kind in [
        error_kind(scope.load_dialect::<Late>()),
        error_kind(scope.load_dialect::<Unlisted>()),
        error_kind(scope.load_dialect_by_name("late")),
        error_kind(scope.append_registry(&registry)),
        error_kind(early.attach_interface(Arc::new(1))),
        error_kind(registered.attach_interface(scope, Arc::new(1))),
    ] {
        assert_eq!(kind, ErrorKind::Frozen);
    }
    assert_eq!(scope.available_dialects(), ["builtin", "early", "late"]);
    Ok(())
}

#[test]
fn a_scope_mutates_only_what_it_made() -> Result<()> {
    let cx = IrContext::new();
    let (bag, undefined) = (
        cx.dialect_type(&Bag::default())?,
        cx.identified_struct("_Converted.s"),
    );
    let defined = define(&cx, "s", &[cx.index_type()]);
    let scope = &cx.freeze().scope();

    assert_eq!(
        error_kind(scope.mutate::<Bag, _>(bag, Vec::clear)),
        ErrorKind::Frozen
    );
    assert_eq!(
        error_kind(scope.set_struct_body(undefined, &[], false)),
        ErrorKind::Frozen
    );
    assert_eq!(
        error_kind(lowering(scope).convert(defined)),
        ErrorKind::Frozen
    );
    scope.set_struct_body(defined, &[scope.index_type()], false)?;
    scope.set_struct_body(scope.identified_struct("own"), &[defined], false)
}

#[test]
fn a_scopes_distinct_attribute_differs_from_the_bases() {
    let cx = IrContext::new();
    let inherited = cx.distinct_attr(cx.unit_attr());
    let scope = cx.freeze().scope();
    assert_ne!(scope.distinct_attr(scope.unit_attr()), inherited);
}
