//! Taking values from one owner to another.

use std::thread;

use uniquer::{Context, Interner, TraceError};

use crate::support::{FUNCTION, Ty, function, named, panic_message, text, tower};

#[test]
fn a_result_outlives_its_scope_and_the_base_is_not_copied() {
    let base = Context::new();
    let inherited = named(&base, "x");
    let base = base.freeze();
    let (scope, sibling, unrelated) = (base.scope(), base.scope(), Context::new());
    let roots = (function(&scope), inherited);
    let [near, far] = [&sibling, &unrelated].map(|cx| cx.import(&scope, &roots));
    drop(scope);
    assert_eq!(
        (text(&sibling, &near.0).as_str(), near.1),
        (FUNCTION, inherited)
    );
    assert_eq!(
        far,
        (function(&unrelated), unrelated.import(&base, &inherited))
    );
}

#[test]
fn threads_merge_their_own_contexts_into_one() {
    let merged = Context::new();
    let import = || {
        let own = Context::new();
        merged.import(&own, &tower(&own, 500))
    };
    let roots = thread::scope(|threads| {
        [(); 4]
            .map(|()| threads.spawn(import))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!((roots, merged.len::<Ty>()), ([tower(&merged, 500); 4], 501));
    assert_eq!(merged.import(&merged, &roots), roots);
}

#[test]
fn a_foreign_handle_is_named() {
    let (cx, names) = (Context::new(), Interner::<str>::new());
    let name = ["a", "b"].map(|name| names.intern(name))[1];
    let error = cx.try_import(&Context::new(), &name).unwrap_err();
    assert!(matches!(error, TraceError::Foreign(_)));
    assert!(
        error
            .to_string()
            .starts_with("the handle Id<str>(1) belongs to another")
    );
    assert_eq!(panic_message(|| _ = &cx[name]), error.to_string());
    assert_eq!(cx.import(&names, &name), cx.intern("b"));
}
