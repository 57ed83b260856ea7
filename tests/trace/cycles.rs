//! Values that are parts of themselves through a cell.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use uniquer::{CapacityError, Context, Id, Mapper, Printer, Schema, Trace, TraceError};

thread_local!(static SHOWS_EDGES: Cell<bool> = const { Cell::new(false) });

/// A node of a graph, which is known by its name alone.
struct Node(Id<str>, OnceLock<Vec<Id<Node>>>);

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl Trace for Node {
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        let edges = self
            .1
            .get()
            .map_or_default(|edges| edges.map_handles(mapper).into());
        Self(self.0.map_handles(mapper), edges)
    }

    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt_resolved(printer, f)?;
        (self.1.get().filter(|_| SHOWS_EDGES.get()))
            .map_or(Ok(()), |edges| edges.fmt_resolved(printer, f))
    }

    fn describe(schema: &mut Schema) {
        schema.define::<Self>("Node", <(Id<str>, Vec<Id<Self>>)>::describe);
    }

    fn without_cells(&self) -> Option<Self> {
        Some(Self(self.0, OnceLock::new()))
    }

    fn fill_cells(&self, complete: Self, is_frozen: bool) -> bool {
        complete.1.into_inner().is_none_or(|edges| {
            (!is_frozen || self.1.get().is_some()) && *self.1.get_or_init(|| edges.clone()) == edges
        })
    }
}

fn node(cx: &Context, name: impl ToString) -> Id<Node> {
    let name = cx.intern(name.to_string().as_str());
    cx.intern_owned(Node(name, OnceLock::new())).id()
}

fn ring(cx: &Context, len: usize) -> Id<Node> {
    for at in 0..len {
        let edges = vec![node(cx, (at + 1) % len), node(cx, at)];
        cx[node(cx, at)].1.set(edges).unwrap();
    }
    node(cx, 0)
}

#[track_caller]
fn assert_ring(cx: &Context, first: Id<Node>, len: usize) {
    assert_eq!((first, cx.len::<Node>()), (node(cx, 0), len));
    for at in 0..len {
        let edges = cx[node(cx, at)].1.get().unwrap();
        assert_eq!(*edges, [node(cx, (at + 1) % len), node(cx, at)]);
    }
}

#[test]
fn a_ring_of_any_length_is_collected_and_imported() {
    for len in [1, 2, 17, 5000] {
        let (mut cx, other) = (Context::new(), Context::new());
        node(&cx, "dead");
        let mut roots = BTreeSet::from([ring(&cx, len)]);
        cx.collect(&mut roots);
        let first = *roots.first().unwrap();
        assert_ring(&cx, first, len);
        // The second import finds every cell filled already.
        (0..2).for_each(|_| assert_ring(&other, other.import(&cx, &first), len));
    }
}

#[test]
fn an_import_changes_neither_a_filled_cell_nor_a_base() {
    let (source, filled, base) = (Context::new(), Context::new(), Context::new());
    let root = ring(&source, 2);
    ring(&filled, 1);
    let empty = node(&base, 0);
    let scope = base.freeze().scope();
    for destination in [&filled, &scope] {
        let error = destination.try_import(&source, &root).unwrap_err();
        assert!(matches!(error, TraceError::Conflict(name) if name.index == root.index()));
    }
    assert_eq!(scope[empty].1.get(), None);
}

#[test]
fn what_filled_cells_own_is_counted_and_limited() {
    const EDGES: usize = 50_000;
    let bytes = EDGES * size_of::<Id<Node>>();
    let mut cx = Context::new();
    cx.count_owned_memory(|node: &Node| node.1.get().map_or(0, |edges| size_of_val(&edges[..])));
    let mut root = node(&cx, 0);
    cx[root].1.set(vec![root; EDGES]).unwrap();

    let limit = bytes / 2;
    cx.set_memory_limit(Some(limit));
    let refusal = CapacityError::MemoryLimit { limit };
    assert_eq!(cx.try_collect(&mut root), Err(refusal.into()));
    cx.set_memory_limit(None);
    cx.collect(&mut root);
    assert!((bytes..bytes + 20_000).contains(&cx.memory_usage()));
}

#[test]
fn the_numbering_of_a_ring_does_not_depend_on_the_order_of_interning() {
    SHOWS_EDGES.set(true);
    let names_in_order = [0, 1, 2, 3, 4].map(|first| {
        let mut cx = Context::new();
        let mut roots = BTreeSet::from_iter((first..first + 5).map(|at| node(&cx, at % 5)));
        ring(&cx, 5);
        cx.collect(&mut roots);
        String::from_iter(cx.iter::<Node>().map(|(_, node)| &cx[node.0]))
    });
    assert!(
        names_in_order
            .iter()
            .all(|names| *names == names_in_order[0])
    );
}
