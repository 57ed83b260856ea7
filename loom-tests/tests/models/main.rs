//! loom models of the shipped engine.
//!
//! Under loom a bucket has two slots. A table's first leaf has one bucket, and a full-size leaf has
//! two. An insert that has to pass a full bucket replaces its leaf afterwards.
#![cfg(crossbeam_loom)]

/// Makes a test of each function for sized values, and another for unsized ones.
macro_rules! in_both_forms {
    ($($model:ident),*) => {$(
        mod $model {
            #[test]
            fn sized() {
                super::$model::<uniquer_loom_tests::Value>();
            }

            #[test]
            fn list() {
                super::$model::<[uniquer_loom_tests::Value]>();
            }
        }
    )*};
}

mod changes;
mod forms;
mod harness;
mod inserts;
mod memory;
mod pools;
mod readers;
mod reuse;
mod scopes;
mod seats;
mod splits;
mod transitions;
mod turns;
mod without_std;

use uniquer::inspect::Operation;
use uniquer::{Interner, Threading};
use uniquer_loom_tests::keys::{Fixed, Key};
use uniquer_loom_tests::{Checked, Form, Value, happened};

type Context = uniquer::Context<Fixed>;
type Table<T = Value> = Checked<T, Interner<T, Fixed>>;
type KindOf<'cx, T = Value> = Checked<T, &'cx Context>;

/// An interner that starts with this many full-size leaves, or for none with one small leaf.
fn table<T: ?Sized + Form>(leaves: usize, keys: &[Key]) -> Table<T> {
    let interner = Interner::with_capacity_and_hasher(leaves * 2, Fixed::new());
    Checked::warm(interner, keys)
}

/// An interner in which threads still have to race for their records, blocks and pages.
fn cold_table<T: ?Sized + Form>() -> Table<T> {
    Checked::cold(Interner::default())
}

fn context(threading: Threading) -> Context {
    Context::with_threading_and_hasher(threading, Fixed::new())
}

/// The states of `docs/threading.md`, as far as they show: multithreading implies locking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Off,
    Locking,
    /// With the size of the pool, which is 1 for an owned one under loom.
    Multithreaded(usize),
}

fn state(cx: &Context) -> State {
    match (
        cx.is_multithreading_enabled(),
        cx.is_thread_safe_locking_enabled(),
    ) {
        (false, false) => State::Off,
        (false, true) => State::Locking,
        (true, true) => State::Multithreaded(cx.num_threads()),
        (true, false) => panic!("multithreading is on without locking"),
    }
}

/// What threads can race to publish.
#[derive(Clone, Copy)]
enum Prize {
    Slot,
    Branch,
    Directory,
    Cell,
    Array,
    Chunk,
    Link,
}

/// Whether a thread has lost a race for `prize` in this execution.
fn lost(prize: Prize) -> bool {
    let point = match prize {
        Prize::Slot => "slot-release",
        Prize::Branch => "branch-release",
        Prize::Directory => "directory-release",
        Prize::Cell => "cell-release",
        Prize::Array => "cells-release",
        Prize::Chunk => "chunk-release",
        Prize::Link => "chain-release",
    };
    happened(Operation::Lose, point)
}

/// Whether a mode change has waited for a busy flag in this execution.
fn waited() -> bool {
    happened(Operation::Wait, "wait")
}
