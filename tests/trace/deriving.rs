//! The derive on every form of type, and the implementations for the standard library's.

use std::borrow::Cow;
use std::collections::{BTreeMap, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::net::Ipv4Addr;
use std::num::NonZero;
use std::rc::Rc;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uniquer::{Context, Id, Kind, Schema, Symbol, Trace};

use crate::support::{load, save, text};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Trace)]
struct Unit;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Trace)]
enum Never {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Trace)]
#[trace(crate = uniquer)]
enum Forms {
    Bare,
    Empty {},
    Tuple(Unit, Option<Box<Self>>, Option<Never>),
    Record {
        r#type: u8,
        #[trace(skip)]
        address: Ipv4Addr,
    },
}

#[test]
fn without_handles_it_prints_and_copies_as_the_standard_derives_do() {
    let mut cx = Context::new();
    let record = Forms::Record {
        r#type: 1,
        address: Ipv4Addr::LOCALHOST,
    };
    let forms = vec![
        Forms::Bare,
        Forms::Empty {},
        Forms::Tuple(Unit, Some(Box::new(record)), None),
    ];
    let mut roots = (
        forms.clone(),
        (1.5, 'x', (), ("a",)),
        NonZero::<u8>::MAX,
        Cow::from("b"),
        Symbol::new("c"),
    );
    cx.collect(&mut roots);
    assert_eq!(roots.0, forms);
    assert_eq!(text(&cx, &roots), format!("{roots:?}"));
    assert_eq!(format!("{:#?}", cx.debug(&roots)), format!("{roots:#?}"));
    assert_eq!(
        Schema::of::<Forms>().as_str(),
        "Forms{Bare()|Empty()|Tuple(Unit{},Option<Forms#0>,Option<Never{}>)|Record(type:u8,address:Ipv4Addr)}"
    );
}

#[test]
fn every_container_has_its_handles_rewritten() {
    let mut cx = Context::new();
    let [a, b] = ["a", "b"].map(|name| cx.intern(name));
    let lists = (
        VecDeque::from([a]),
        LinkedList::from([b]),
        Box::<[_]>::from([a]),
        Rc::<[_]>::from([b]),
        Arc::<[_]>::from([a]),
    );
    let pointers = (Box::new(a), Rc::new(b), Arc::new(a));
    let mut roots = (
        lists,
        pointers,
        [Ok(a), Err(b)],
        a..b,
        BTreeMap::from([(1, a)]),
        smallvec::SmallVec::<_, 1>::from([a, b]),
    );
    cx.collect(&mut roots);
    assert_eq!(
        text(&cx, &roots),
        r#"((["a"], ["b"], ["a"], ["b"], ["a"]), ("a", "b", "a"), [Ok("a"), Err("b")], "a".."b", {1: "a"}, ["a", "b"])"#
    );
}

#[test]
fn generic_types_may_hold_handles_to_themselves_and_each_other() {
    #[derive(Clone, PartialEq, Eq, Hash, Trace, Serialize, Deserialize)]
    #[serde(bound = "T: Kind + Serialize + DeserializeOwned")]
    enum Expr<T> {
        Leaf(T),
        Sum(Id<[Id<Self>]>),
        Block(Id<Statement<T>>),
    }

    #[derive(Clone, PartialEq, Eq, Hash, Trace, Serialize, Deserialize)]
    #[serde(bound = "T: Kind + Serialize + DeserializeOwned")]
    struct Statement<T>(Id<Expr<T>>, Id<[T]>);

    let cx = Context::new();
    let leaf = cx.intern(&Expr::Leaf(cx.intern("x")));
    let sum = cx.intern(&Expr::Sum(cx.intern(&[leaf][..])));
    let root = Expr::Block(cx.intern(&Statement(sum, cx.intern(&[cx.intern("y")][..]))));
    let other = Context::new();
    let root: Expr<Id<str>> = load(&other, &save(&cx, &root).unwrap()).unwrap();
    assert_eq!(
        text(&other, &root),
        r#"Block(Statement(Sum([Leaf("x")]), ["y"]))"#
    );
}

#[test]
fn only_the_parameters_that_are_held_need_to_be_trace() {
    trait Language {
        type Name;
    }

    struct Rust;

    impl Language for Rust {
        type Name = Id<str>;
    }

    #[derive(Trace)]
    struct Item<'a, L: Language, K: ?Sized, Note, const N: usize> {
        names: [L::Name; N],
        kind: Id<K>,
        language: PhantomData<L>,
        #[trace(skip)]
        note: &'a Note,
    }

    let mut cx = Context::new();
    let mut item = Item::<Rust, str, _, 1> {
        names: [cx.intern("a")],
        kind: cx.intern("b"),
        language: PhantomData,
        note: &Ipv4Addr::LOCALHOST,
    };
    cx.collect(&mut item);
    assert_eq!(
        (&cx[item.names[0]], &cx[item.kind], item.note.is_loopback()),
        ("a", "b", true)
    );
}

#[test]
fn a_marker_needs_no_trace_and_bounds_can_be_given() {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Marker;

    #[derive(Clone, PartialEq, Eq, Hash, Trace)]
    struct Link<M>(PhantomData<M>, Option<Id<Link<M>>>);

    #[derive(Trace)]
    #[trace(bound = "K: Trace + Ord")]
    struct Queue<K>(std::collections::BinaryHeap<std::cmp::Reverse<K>>);

    let mut cx = Context::new();
    let link = |next| cx.intern(&Link::<Marker>(PhantomData, next));
    let mut queue = Queue([std::cmp::Reverse(link(Some(link(None))))].into());
    cx.collect(&mut queue);
    assert!(
        cx[queue.0.peek().unwrap().0]
            .1
            .is_some_and(|inner| cx[inner].1.is_none())
    );
}
