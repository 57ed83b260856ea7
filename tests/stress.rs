//! Stress tests that ThreadSanitizer and valgrind can follow; `scripts/sanitize` runs them.
//!
//! ThreadSanitizer cannot see the synchronisation in a prebuilt standard library, so these use only
//! `thread::spawn`, `join` and atomics. While the threads run, nothing orders them but the table.

#![forbid(unsafe_code)]

use std::borrow::Borrow;
use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use uniquer::{Context, Id, InternClone, Interner, Kind};

const THREADS: usize = 4;
/// Enough to split full leaves, and to use the replaced ones again.
const KEYS: usize = 8000;

trait Value: Kind + InternClone + Debug {
    /// A value that only `number` gives.
    fn numbered(number: usize) -> impl Borrow<Self>;
}

impl Value for str {
    /// From 2 to 50 bytes.
    fn numbered(number: usize) -> impl Borrow<Self> {
        format!("{number};").repeat(1 + number % 10)
    }
}

type Pair = (usize, Box<usize>);

impl Value for Pair {
    fn numbered(number: usize) -> impl Borrow<Self> {
        (number, Box::new(!number))
    }
}

/// What `Interner` and `Context` have in common.
trait Table<T: ?Sized>: Default + Send + Sync + 'static {
    /// How many threads may turn locking off at once.
    const SWITCHERS: usize;

    fn turn_locking_off(&self);
    fn intern(&self, value: &T) -> Id<T>;
    fn get(&self, value: &T) -> Option<Id<T>>;
    fn resolve(&self, id: Id<T>) -> Option<&T>;
    fn len(&self) -> usize;
    fn entries(&self) -> Vec<(Id<T>, &T)>;
}

macro_rules! impl_table {
    ($table:ty, $turn_locking_off:ident, $switchers:expr, $len:expr) => {
        impl<T: ?Sized + Value> Table<T> for $table {
            const SWITCHERS: usize = $switchers;

            fn turn_locking_off(&self) {
                self.$turn_locking_off();
            }
            fn intern(&self, value: &T) -> Id<T> {
                self.intern(value)
            }
            fn get(&self, value: &T) -> Option<Id<T>> {
                self.get(value)
            }
            fn resolve(&self, id: Id<T>) -> Option<&T> {
                self.resolve(id).ok()
            }
            fn len(&self) -> usize {
                $len(self)
            }
            fn entries(&self) -> Vec<(Id<T>, &T)> {
                self.iter().collect()
            }
        }
    };
}

impl_table!(Interner<T>, disable_thread_safe_locking, THREADS, Self::len);
// A context's switch writes under a `Mutex`, whose contended path ThreadSanitizer cannot see.
impl_table!(Context, disable_multithreading, 1, Self::len::<T>);

/// Interns the values of `numbers` and reads them back in every way, as one of several threads.
fn work<T: ?Sized + Value>(
    table: &impl Table<T>,
    numbers: Range<usize>,
    thread: usize,
    switches: bool,
) -> Vec<Id<T>> {
    let step = |number| {
        if switches && number % 64 == thread {
            table.turn_locking_off();
        }
        if number % 16 == thread {
            thread::yield_now();
        }
        let (value, next) = (T::numbered(number), T::numbered(number + 1));
        let (value, next) = (value.borrow(), next.borrow());
        if let Some(id) = table.get(next) {
            assert_eq!(table.resolve(id), Some(next));
        }
        let id = table.intern(value);
        assert_eq!(table.get(value), Some(id));
        assert_eq!(table.resolve(id), Some(value));
        if number % 2000 == thread {
            let (len, entries) = (table.len(), table.entries());
            assert!(number < len && len <= entries.len());
            for (id, value) in entries {
                assert_eq!(table.get(value), Some(id));
            }
        }
        id
    };
    numbers.map(step).collect()
}

fn race<T: ?Sized + Value, S: Table<T>>(table: &Arc<S>, numbers: Range<usize>, switches: bool) {
    let started = Arc::new(AtomicUsize::new(0));
    let threads: [_; THREADS] = std::array::from_fn(|thread| {
        let (table, started, numbers) = (Arc::clone(table), Arc::clone(&started), numbers.clone());
        thread::spawn(move || {
            started.fetch_add(1, Relaxed);
            while started.load(Relaxed) < THREADS {
                thread::yield_now();
            }
            work(&*table, numbers, thread, switches && thread < S::SWITCHERS)
        })
    });
    let ids = threads.map(|thread| thread.join().unwrap());
    assert!(ids.iter().all(|theirs| *theirs == ids[0]));
    assert_eq!(table.len(), numbers.end);
}

fn stress<T: ?Sized + Value, S: Table<T>>() {
    for switches in [false, true] {
        let table = Arc::new(S::default());
        race(&table, 0..KEYS / 2, switches);
        // New threads take over the seats of the first, and a plain map that this one has filled.
        let ids = work(&*table, KEYS / 2..KEYS / 2 + 200, 0, true);
        race(&table, KEYS / 2..KEYS, switches);
        assert_eq!(work(&*table, KEYS / 2..KEYS / 2 + 200, 0, false), ids);
    }
}

#[test]
fn threads_agree_on_strings_in_an_interner() {
    stress::<str, Interner<_>>();
}

#[test]
fn threads_agree_on_sized_values_in_an_interner() {
    stress::<Pair, Interner<_>>();
}

#[test]
fn threads_agree_on_strings_in_a_context() {
    stress::<str, Context>();
}

#[test]
fn threads_agree_on_sized_values_in_a_context() {
    stress::<Pair, Context>();
}
