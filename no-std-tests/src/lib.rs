//! A static library that links no `std`, and checks the library as such a program sees it.
//! `scripts/no-std` builds it with `--cfg uniquer_freestanding`, links it and runs it.

#![no_std]
#![cfg(unix)]

extern crate alloc;

#[cfg(uniquer_freestanding)]
mod runtime;
mod threads;

use alloc::format;
use alloc::vec::Vec;

use uniquer::{Context, Id, Interner, SymbolTable, Threading, Trace, symbols};

use crate::threads::race;

/// More than a plain map holds, and enough for leaves to be reused.
const MANY: u32 = 70_000;

/// Panics if a check fails.
pub fn check_all() {
    for locking in [true, false] {
        one_thread_keeps_its_mode_and_consecutive_indices(locking);
        racing_threads_agree(locking);
    }
    scopes_and_collections_work();
    symbols_work();
}

fn one_thread_keeps_its_mode_and_consecutive_indices(locking: bool) {
    let mut numbers = Interner::<u32>::with_locking(locking);
    for n in (0..MANY).step_by(4) {
        let ids = [
            numbers.intern(&n),
            numbers.intern_mut(&(n + 1)),
            // A constructor interns a part first.
            (numbers.intern_with(&(n + 3), || numbers[numbers.intern(&(n + 2))] + 1)).id(),
        ];
        assert_eq!(ids.map(Id::index), [n, n + 1, n + 3]);
        assert_eq!(
            (numbers.get(&n), numbers.get(&(n + 4))),
            (Some(ids[0]), None)
        );
    }
    assert_eq!(numbers.is_thread_safe_locking_enabled(), locking);
    numbers.shrink_to_fit();
    assert!(numbers.clone().into_values().eq(0..MANY));
}

fn racing_threads_agree(locking: bool) {
    let names = Interner::<str>::with_locking(locking);
    let intern = |n: u32| {
        if !locking && n.is_multiple_of(100) {
            names.disable_thread_safe_locking();
        }
        let name = format!("name{n}");
        let id = names.intern(&name);
        assert_eq!((&names[id], names.get(&name)), (&*name, Some(id)));
        id
    };
    let [first, second, third] = race(|| Vec::from_iter((0..MANY / 4).map(intern)));
    assert!(first == second && second == third && names.len() == first.len());
}

fn scopes_and_collections_work() {
    #[derive(Clone, PartialEq, Eq, Hash, Trace)]
    enum Ty {
        Named(Id<str>),
        Tuple(Id<[Id<Ty>]>),
    }

    let cx = Context::with_threading(Threading::Disabled);
    let int = cx.intern(&Ty::Named(cx.intern_str("int")));
    let mut scope = cx.freeze().scope();
    let dead = scope.intern_str("dead");
    let mut pair = scope.intern(&Ty::Tuple(scope.intern_slice(&[int, int])));
    scope.collect(&mut pair);
    assert!(scope.resolve(dead).is_err() && !scope.is_thread_safe_locking_enabled());
    let shown = format!("{:?}", scope.debug(&pair));
    assert_eq!(shown, r#"Tuple([Named("int"), Named("int")])"#);
}

fn symbols_work() {
    symbols! {
        struct Word: global { FN = "fn" }
        struct Name: owned { main }
    }

    assert_eq!(race(|| Word::new("x")), [Word::from_index(1).unwrap(); 3]);
    assert!(Word::new("fn") == Word::FN && SymbolTable::<Name>::new().intern("main") == Name::main);
}
