//! Every way to intern with uniquer, as a subject.

mod adapters;
mod floor;
mod forests;
mod symbols;

use std::hint::black_box;

use smallvec::SmallVec;
use uniquer::{CapacityError, Context, HeaderSlice, Id, InternClone, Interner, Kind, Threading};
use uniquer_harness::key::{Handle, Key, Node};
use uniquer_harness::subject::{Entrant, Lifetime, Role, Subject};

use self::adapters::{Batch, ByReference, Exclusive, Holds, Layered, Via};
use self::floor::Floor;
use self::forests::{WithIds, WithRefs};

pub fn entrants() -> Vec<Entrant> {
    let mut entrants = Vec::new();
    entrants.extend(headline::<str>());
    entrants.extend(headline::<[u32]>());
    entrants.extend(headline::<Node>());
    entrants.extend(headline::<u64>());
    entrants.extend(headline::<[Handle]>());
    entrants.extend(calls_for_lists::<u32>().into_iter().flatten());
    entrants.extend(calls_for_lists::<Handle>().into_iter().flatten());
    entrants.extend(calls_for_any_key::<str>().into_iter().flatten());
    entrants.extend(calls_for_any_key::<Node>().into_iter().flatten());
    entrants.extend(calls_for_one_key().into_iter().flatten());
    entrants.extend([
        Entrant::forest("uniquer", Role::Ours, || WithIds(context(true))),
        Entrant::forest("uniquer-off", Role::OursOff, || WithIds(context(false))),
        Entrant::forest("uniquer-ref", Role::Ours, || {
            WithRefs(Box::leak(Box::new(context(true))))
        }),
    ]);
    entrants.extend(both_modes("symbol-table", symbols::Owned::new));
    entrants
        .push(Entrant::new("symbol", Role::Interface, || symbols::Global).living(Lifetime::Global));
    entrants
}

/// Plain `intern` in both modes, the batch call and the floor.
fn headline<K: Key + InternClone + ?Sized>() -> [Entrant; 4] {
    let plain = |locking| {
        Via::new(
            Interner::<K>::with_locking(locking),
            |table: &Interner<K>, key: &K| table.intern(key),
        )
    };
    [
        Entrant::new("uniquer", Role::Ours, move || plain(true)),
        Entrant::new("uniquer-off", Role::OursOff, move || plain(false)),
        Entrant::new("batch", Role::Batch, || Batch(Interner::<K>::new())),
        Entrant::sized::<K, _>("floor", Role::Floor, Floor::new),
    ]
}

fn calls_for_any_key<K: Key + InternClone + ?Sized>() -> [[Entrant; 2]; 9] {
    let in_context = |cx| Via::new(cx, |cx: &Context, key: &K| cx.intern(key));
    [
        call("try_intern", |table: &Interner<K>, key: &K| {
            table.try_intern(key).unwrap()
        }),
        call("get", |table: &Interner<K>, key: &K| {
            table.get(key).unwrap_or_else(|| table.intern(key))
        }),
        call("get_by", |table: &Interner<K>, key: &K| {
            table
                .get_by(key)
                .map_or_else(|| table.intern(key), |entry| entry.id())
        }),
        both_modes("intern_ref", ByReference::<K>::new)
            .map(|entrant| entrant.living(Lifetime::Leaked)),
        both_modes("intern_mut", Exclusive::<K>::new),
        both_modes("context", move |locking| in_context(context(locking))),
        both_modes("scope", move |locking| {
            in_context(context(locking).freeze().scope())
        }),
        layered::<K>("scope-base", 1.0),
        layered::<K>("scope-mixed", 0.5),
    ]
}

fn calls_for_one_key() -> [[Entrant; 2]; 5] {
    [
        call("intern_with", |table: &Interner<str>, key: &str| {
            table.intern_with(key, || key).id()
        }),
        call("try_intern_with", |table: &Interner<str>, key: &str| {
            table
                .try_intern_with(key, || Ok::<_, CapacityError>(key))
                .unwrap()
                .id()
        }),
        call("intern_with", |table: &Interner<Node>, key: &Node| {
            table.intern_with(key, || *key).id()
        }),
        call("intern_owned", |table: &Interner<Node>, key: &Node| {
            table.intern_owned(*key).id()
        }),
        call("try_intern_owned", |table: &Interner<Node>, key: &Node| {
            table.try_intern_owned(*key).unwrap().id()
        }),
    ]
}

fn calls_for_lists<I: Kind + Copy>() -> [[Entrant; 2]; 5]
where
    [I]: Key,
{
    // What the iterator alone adds to plain `intern`, and the usual way to intern from one.
    let walk = |table: &Interner<[I]>, key: &[I]| {
        key.iter().for_each(|&item| _ = black_box(item));
        table.intern(key)
    };
    let collect = |table: &Interner<[I]>, key: &[I]| {
        table.intern(&key.iter().copied().collect::<SmallVec<I, 16>>())
    };
    [
        call("intern_iter", |table: &Interner<[I]>, key: &[I]| {
            table.intern_iter(key.iter().copied()).id()
        }),
        call("try_intern_iter", |table: &Interner<[I]>, key: &[I]| {
            let items = key.iter().copied().map(Ok::<_, CapacityError>);
            table.try_intern_iter(items).unwrap().id()
        }),
        call(
            "intern_with_header",
            |table: &Interner<HeaderSlice<I, I>>, key: &[I]| {
                table.intern_with_header(key[0], key).id()
            },
        ),
        both_modes("context", |locking| {
            Via::new(context(locking), |cx: &Context, key: &[I]| cx.intern(key))
        }),
        [
            Entrant::new("walk-then-intern", Role::Substitute, move || {
                Via::new(Interner::new(), walk)
            }),
            Entrant::new("collect-then-intern", Role::Substitute, move || {
                Via::new(Interner::new(), collect)
            }),
        ],
    ]
}

/// Hits in a scope whose base has this `share` of the keys.
fn layered<K: Key + InternClone + ?Sized>(name: &str, share: f64) -> [Entrant; 2] {
    let call = |cx: &Context, key: &K| cx.intern(key);
    both_modes(name, move |locking| Layered {
        subject: Via::new(context(locking), call),
        share,
    })
}

/// A context that starts no threads.
fn context(locking: bool) -> Context {
    let cx = Context::with_threading(Threading::Disabled);
    if locking {
        cx.enable_thread_safe_locking();
    }
    cx
}

/// `name` with locking on, and `name-off` with it off.
fn both_modes<K: Key + ?Sized, S: Subject<K>>(
    name: &str,
    make: impl Fn(bool) -> S + Copy + 'static,
) -> [Entrant; 2] {
    [
        Entrant::new(name, Role::Interface, move || make(true)),
        Entrant::new(&format!("{name}-off"), Role::InterfaceOff, move || {
            make(false)
        }),
    ]
}

/// One call on an `Interner`, in both modes.
fn call<K: Key + ?Sized, T: Holds<K> + ?Sized>(
    name: &str,
    call: impl Fn(&Interner<T>, &K) -> Id<T> + Copy + Sync + 'static,
) -> [Entrant; 2] {
    both_modes(name, move |locking| {
        Via::new(Interner::with_locking(locking), call)
    })
}
