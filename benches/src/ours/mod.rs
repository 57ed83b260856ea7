//! Every way to intern with uniquer, as a subject.

mod adapters;
mod floor;
mod symbols;

use uniquer::{CapacityError, Context, HeaderSlice, Id, InternClone, Interner, Threading};
use uniquer_harness::key::{Key, Node};
use uniquer_harness::subject::{Entrant, Lifetime, Role, Subject};

use self::adapters::{Batch, ByReference, Exclusive, Holds, InBase, Via};
use self::floor::Floor;

pub fn entrants() -> Vec<Entrant> {
    let mut entrants = Vec::new();
    entrants.extend(headline::<str>());
    entrants.extend(headline::<[u32]>());
    entrants.extend(headline::<Node>());
    entrants.extend(headline::<u64>());
    entrants.extend(calls_for_any_key::<str>().into_iter().flatten());
    entrants.extend(calls_for_any_key::<Node>().into_iter().flatten());
    entrants.extend(calls_for_one_key().into_iter().flatten());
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

fn calls_for_any_key<K: Key + InternClone + ?Sized>() -> [[Entrant; 2]; 8] {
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
        in_base::<K>("scope-base", |_| {}),
    ]
}

fn calls_for_one_key() -> [[Entrant; 2]; 10] {
    // A constructor that fails gives the scope its table, and adds no entry.
    const REFUSAL: CapacityError = CapacityError::Storage;
    [
        in_base::<str>("scope-base-used", |cx| {
            assert!(
                cx.try_intern_with::<str, &str, _>("", || Err(REFUSAL))
                    .is_err()
            );
        }),
        in_base::<Node>("scope-base-used", |cx| {
            let key = Node::default();
            assert!(
                cx.try_intern_with::<Node, Node, _>(&key, || Err(REFUSAL))
                    .is_err()
            );
        }),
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
        call("intern_iter", |table: &Interner<[u32]>, key: &[u32]| {
            table.intern_iter(key.iter().copied()).id()
        }),
        call("try_intern_iter", |table: &Interner<[u32]>, key: &[u32]| {
            table
                .try_intern_iter(key.iter().copied().map(Ok::<_, CapacityError>))
                .unwrap()
                .id()
        }),
        call(
            "intern_with_header",
            |table: &Interner<HeaderSlice<u32, u32>>, key: &[u32]| {
                table.intern_with_header(key[0], key).id()
            },
        ),
        both_modes("context", |locking| {
            Via::new(context(locking), |cx: &Context, key: &[u32]| cx.intern(key))
        }),
    ]
}

/// Hits in a scope's base.
fn in_base<K: Key + InternClone + ?Sized>(name: &str, prepare: fn(&Context)) -> [Entrant; 2] {
    let call = |cx: &Context, key: &K| cx.intern(key);
    both_modes(name, move |locking| {
        InBase(Via::new(context(locking), call), prepare)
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
