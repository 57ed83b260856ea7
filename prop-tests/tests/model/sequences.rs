//! Sequences of every call, for each shape of value and quality of hash, on one thread and several.

use std::sync::Barrier;
use std::thread;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::{option, sample};
use uniquer::{Context, FrozenContext, HeaderSlice, Id, Interner};
use uniquer_prop_tests::Hashing;

use crate::check;
use crate::reference::{Call, Reference};
use crate::sample::{Sample, values};
use crate::subject::{Form, Subject};

#[derive(Clone, Debug)]
enum Step {
    Call(Call),
    InternMut(usize),
    Clear,
    Limit(Option<usize>),
    OpenScope,
    /// Ends the scope, and opens another over the same base.
    NextScope,
    /// One thread for each list of calls.
    Race(Vec<Vec<Call>>),
}

/// Half of all keys come from a few, so that calls meet.
fn key(keys: usize) -> impl Strategy<Value = usize> + Clone {
    prop_oneof![0..24_usize, 0..keys]
}

fn call(keys: usize) -> impl Strategy<Value = Call> + Clone {
    use Form::*;
    let form = sample::select(&[Plain, Try, Ref, With, TryWith, Special]);
    let batch = move |(start, len): (usize, usize)| Call::Batch(start..keys.min(start + len));
    prop_oneof![
        12 => (form, key(keys)).prop_map(|(form, key)| Call::Intern(form, key)),
        1 => (key(keys), 0..keys / 2).prop_map(batch),
        1 => key(keys).prop_map(Call::Fail),
        3 => key(keys).prop_map(Call::Get),
        2 => prop_oneof![4 => 0..80_u32, 1 => any::<u32>()].prop_map(Call::At),
        2 => any::<bool>().prop_map(Call::Locking),
    ]
}

fn step(keys: usize, race_weight: u32) -> impl Strategy<Value = Step> {
    let alone = prop_oneof![
        40 => call(keys).prop_map(Step::Call),
        4 => key(keys).prop_map(Step::InternMut),
        1 => Just(Step::Clear),
        2 => option::of(0..6000_usize).prop_map(Step::Limit),
        1 => Just(Step::OpenScope),
        1 => Just(Step::NextScope),
    ];
    let race = vec(vec(call(keys), 0..30), 2..=4).prop_map(Step::Race);
    prop_oneof![20 => alone, race_weight => race]
}

struct Run<'values, T: ?Sized> {
    reference: Reference<'values, T>,
    base: Option<FrozenContext<Hashing>>,
    /// Every known key, in the order in which it was first seen.
    order: Vec<usize>,
    /// How many of those are the base's.
    inherited: usize,
    /// Whether only one thread has inserted since the table was empty.
    is_dense: bool,
    dead: Vec<Id<T>>,
}

impl<T: ?Sized + Sample> Run<'_, T> {
    fn step<S: Subject<T>>(&mut self, mut subject: S, step: &Step) -> S {
        match step {
            Step::Call(call) => self.reference.call(&subject, call),
            Step::InternMut(_) if self.reference.is_limited => {}
            &Step::InternMut(key) => {
                let id = subject.intern_mut(self.reference.values[key]);
                self.reference.record(&subject, key, id);
            }
            Step::Clear => {
                subject.clear();
                self.forget_layer();
            }
            &Step::Limit(room) => {
                subject.limit(room);
                self.reference.is_limited = room.is_some();
            }
            Step::OpenScope => {
                (subject, self.base) = subject.into_scope();
                if self.base.is_some() {
                    self.inherited = self.order.len();
                    self.reference.is_limited = false;
                    self.is_dense = true;
                }
            }
            Step::NextScope => {
                if let Some(base) = &self.base {
                    subject = S::scope_of(base);
                    self.reference.is_limited = false;
                    self.forget_layer();
                }
            }
            Step::Race(threads) => self.race(&subject, threads),
        }
        match step {
            &Step::InternMut(key) | &Step::Call(Call::Intern(_, key)) => self.note_new([key]),
            Step::Call(Call::Batch(keys)) => self.note_new(keys.clone()),
            Step::Call(_) | Step::Limit(_) => {}
            _ => {
                self.note_new(0..self.reference.ids.len());
                self.audit(&subject);
            }
        }
        subject
    }

    fn race(&mut self, subject: &impl Subject<T>, threads: &[Vec<Call>]) {
        self.is_dense = false;
        self.reference.is_racing = true;
        let start = Barrier::new(threads.len());
        thread::scope(|scope| {
            for calls in threads {
                scope.spawn(|| {
                    start.wait();
                    (calls.iter()).for_each(|call| self.reference.call(subject, call));
                });
            }
        });
        self.reference.is_racing = false;
    }

    /// Adds those of `keys` that have just been inserted to `order`, and checks their indices.
    fn note_new(&mut self, keys: impl IntoIterator<Item = usize>) {
        let index_of = |key: usize| self.reference.ids[key].get().map(|id| id.index());
        let mut is_old = vec![false; self.reference.ids.len()];
        self.order.iter().for_each(|&key| is_old[key] = true);
        let (base, own) = self.order.split_at(self.inherited);
        let base_end = base.iter().filter_map(|&key| index_of(key)).max();
        let mut last = own.last().and_then(|&key| index_of(key));
        for key in keys.into_iter().filter(|&key| !is_old[key]) {
            let Some(index) = index_of(key) else { continue };
            assert!(Some(index) > base_end, "a scope's come after its base's");
            if self.is_dense && (last.is_some() || self.base.is_none()) {
                assert_eq!(index, last.map_or(0, |last| last + 1));
            }
            last = Some(index);
            self.order.push(key);
        }
    }

    fn forget_layer(&mut self) {
        let keys = self.order.drain(self.inherited..);
        (self.dead).extend(keys.filter_map(|key| self.reference.remove(key)));
        self.is_dense = true;
    }

    fn audit(&self, subject: &impl Subject<T>) {
        self.reference.audit(subject);
        assert!(self.dead.iter().all(|&id| subject.resolve(id).is_none()));
        if let Some(base) = &self.base {
            assert_eq!(base.len::<T>(), self.inherited);
        }
    }
}

fn check_subject<T: ?Sized + Sample, S: Subject<T>>(hashing: Hashing, values: &[&T], races: bool) {
    let (cases, most_steps, race_weight) = if races { (12, 20, 8) } else { (32, 100, 0) };
    let steps = vec(step(values.len(), race_weight), 1..most_steps);
    let inputs = (any::<bool>(), sample::select(&[0, 0, 100, 3000]), steps);
    check(cases, inputs, |(locking, capacity, steps)| {
        let subject = S::create(hashing, capacity);
        subject.set_locking(locking);
        let mut run = Run {
            reference: Reference::new(values),
            base: None,
            order: Vec::new(),
            inherited: 0,
            is_dense: true,
            dead: Vec::new(),
        };
        let subject = (steps.iter()).fold(subject, |subject, step| run.step(subject, step));
        run.audit(&subject);
    });
}

fn check_shape<T: ?Sized + Sample>(races: bool) {
    let storage = Interner::new();
    // Enough keys to split leaves; with few hashes, enough to grow one several times.
    for (hashing, keys) in [
        (Hashing::Good, 2500),
        (Hashing::Weak, 300),
        (Hashing::Constant, 100),
    ] {
        let values = values::<T>(&storage, keys);
        check_subject::<T, Interner<T, Hashing>>(hashing, &values, races);
        check_subject::<T, Context<Hashing>>(hashing, &values, races);
    }
}

macro_rules! shapes {
    ($($name:ident: $shape:ty),*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn on_one_thread() {
                check_shape::<$shape>(false);
            }

            #[test]
            fn on_several_threads() {
                check_shape::<$shape>(true);
            }
        }
    )*};
}

shapes!(sized: (u16, String), text: str, list: [u64], header_and_list: HeaderSlice<u8, u16>);
