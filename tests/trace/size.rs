//! Graphs that are too deep for recursion, or too large without their sharing.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uniquer::{Context, Id, Snapshot, Trace};

use crate::support::{Ty, tower};

/// Takes `roots` through every operation, and gives the last context with the size of the saved data.
fn through_all<R: Trace + Serialize + DeserializeOwned>(
    mut cx: Context,
    mut roots: R,
) -> (Context, R, usize) {
    cx.collect(&mut roots);
    let (other, last) = (Context::new(), Context::new());
    let roots = other.import(&cx, &roots);
    let bytes = postcard::to_allocvec(&Snapshot::new(&other, &roots).unwrap()).unwrap();
    let roots = last
        .load(&mut postcard::Deserializer::from_bytes(&bytes))
        .unwrap();
    (last, roots, bytes.len())
}

#[test]
fn a_chain_far_deeper_than_the_stack() {
    #[derive(Clone, PartialEq, Eq, Hash, Trace, Serialize, Deserialize)]
    struct Link(Option<Id<Link>>);

    const DEPTH: usize = 100_000;
    let chain = |cx: &Context| (0..DEPTH).fold(None, |next, _| Some(cx.intern(&Link(next))));
    let cx = Context::new();
    // As a key, the chain is also walked for its digest.
    let roots = BTreeSet::from([chain(&cx), None]);
    let (cx, roots, _) = through_all(cx, roots);
    assert_eq!(
        (roots, cx.len::<Link>()),
        (BTreeSet::from([chain(&cx), None]), DEPTH)
    );
}

#[test]
fn a_shared_value_is_visited_and_written_once() {
    let cx = Context::new();
    let roots = BTreeSet::from([tower(&cx, 60), tower(&cx, 59)]);
    let (cx, roots, bytes) = through_all(cx, roots);
    assert_eq!((roots.last(), cx.len::<Ty>()), (Some(&tower(&cx, 60)), 61));
    assert!(bytes < 500);
}
