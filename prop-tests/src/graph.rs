//! Values that hold handles in every way, and the loader's fuzz target.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use uniquer::{Context, HeaderSlice, Id, IdMap, Schema, Snapshot, Trace};

/// A node of a graph.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Trace, Serialize, Deserialize)]
#[allow(
    missing_docs,
    reason = "each variant is the shape that it is named after"
)]
pub enum Node {
    Number(u32),
    Text(Id<str>),
    Pair { left: Id<Node>, right: Id<Node> },
    List(Id<[Id<Node>]>),
    Tagged(Id<HeaderSlice<u8, Id<Node>>>),
    Set(BTreeSet<Id<Node>>),
    Map(BTreeMap<Id<Node>, Id<Node>>),
}

/// Roots in a list, and as the keys of a side table.
pub type Roots = (Vec<Id<Node>>, IdMap<Node, u8>);

/// The bytes that `cx` saves for `roots`.
pub fn saved<R: Trace + Serialize>(cx: &Context, roots: &R) -> Vec<u8> {
    postcard::to_allocvec(&Snapshot::new(cx, roots).expect("the roots are its own"))
        .expect("they save")
}

/// Loads `data` as [`Roots`], in a binary format and as JSON, behind a right version and schema and as it
/// is. Whatever loads must be whole, and save the same from then on. Returns how many attempts loaded.
pub fn load_any(data: &[u8]) -> usize {
    let start = (1_u32, Schema::of::<Roots>().as_str().to_owned());
    let binary = [&postcard::to_allocvec(&start).expect("it is text"), data].concat();
    let json = [format!("[{},{:?},", start.0, start.1).as_bytes(), data].concat();

    let mut cx = Context::new();
    let from_binary = |bytes| cx.load(&mut postcard::Deserializer::from_bytes(bytes)).ok();
    let from_json = cx
        .load(&mut serde_json::Deserializer::from_slice(&json))
        .ok();
    let attempts = [from_binary(&binary), from_binary(data), from_json];
    let mut loaded: Vec<Roots> = attempts.into_iter().flatten().collect();

    let bytes = saved(&cx, &loaded);
    cx.collect(&mut loaded);
    assert_eq!(
        saved(&cx, &loaded),
        bytes,
        "a collection changed the values"
    );
    let again = cx.load::<Vec<Roots>, _>(&mut postcard::Deserializer::from_bytes(&bytes));
    assert_eq!(
        again.as_ref(),
        Ok(&loaded),
        "a second load gave other handles"
    );
    loaded.len()
}
