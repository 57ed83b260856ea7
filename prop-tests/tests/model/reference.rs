//! The reference model: one cell for each key, holding its handle once some call has returned it.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use uniquer::{CapacityError, Id};

use crate::sample::Sample;
use crate::subject::{Form, Subject};

/// A call that takes `&self`, and so may race with others.
#[derive(Clone, Debug)]
pub enum Call {
    Intern(Form, usize),
    Batch(Range<usize>),
    Fail(usize),
    Get(usize),
    At(u32),
    Locking(bool),
}

pub struct Reference<'values, T: ?Sized> {
    pub values: &'values [&'values T],
    pub ids: Vec<OnceLock<Id<T>>>,
    /// Whether a call has said that it inserted the key.
    claimed: Vec<AtomicBool>,
    pub is_limited: bool,
    /// Whether other threads may be inserting, so that an unknown key may be present.
    pub is_racing: bool,
}

impl<'values, T: ?Sized + Sample> Reference<'values, T> {
    pub fn new(values: &'values [&'values T]) -> Self {
        Self {
            values,
            ids: vec![OnceLock::new(); values.len()],
            claimed: values.iter().map(|_| AtomicBool::new(false)).collect(),
            is_limited: false,
            is_racing: false,
        }
    }

    fn known(&self, key: usize) -> Option<Id<T>> {
        self.ids[key].get().copied()
    }

    /// Forgets `key`, and returns its handle.
    pub fn remove(&mut self, key: usize) -> Option<Id<T>> {
        *self.claimed[key].get_mut() = false;
        self.ids[key].take()
    }

    pub fn record(&self, subject: &impl Subject<T>, key: usize, id: Id<T>) {
        let value = subject.resolve(id).expect("a handle resolves at once");
        assert!(value.is(key), "key {key} gave {value:?}");
        assert_eq!(*self.ids[key].get_or_init(|| id), id, "key {key}");
    }

    /// Makes `call`, and checks its result.
    pub fn call(&self, subject: &impl Subject<T>, call: &Call) {
        match *call {
            Call::Intern(form, key) => self.intern(subject, form, key),
            Call::Batch(ref keys) if self.is_limited => {
                (keys.clone()).for_each(|key| self.intern(subject, Form::Try, key));
            }
            Call::Batch(ref keys) => {
                let ids = subject.intern_batch(&self.values[keys.clone()]);
                assert_eq!(ids.len(), keys.len());
                (keys.clone().zip(ids)).for_each(|(key, id)| self.record(subject, key, id));
            }
            Call::Fail(key) => self.look_up(subject, key, |value| subject.intern_failing(value)),
            Call::Get(key) => self.look_up(subject, key, |value| subject.get(value)),
            Call::At(index) => {
                let has_index = |id: &Id<T>| id.index() == index;
                let mut known = self.ids.iter().filter_map(|id| id.get().copied());
                let known = known.find(has_index);
                let found = subject.at(index);
                if known.is_some() || !self.is_racing {
                    assert_eq!(found.map(|(id, _)| id), known);
                }
                if let Some((id, value)) = found {
                    assert_eq!((id.index(), subject.get(value)), (index, Some(id)));
                }
            }
            Call::Locking(locking) => subject.set_locking(locking),
        }
    }

    fn intern(&self, subject: &impl Subject<T>, form: Form, key: usize) {
        // The other forms panic at the limit.
        let form = match form {
            Form::Plain | Form::Ref if self.is_limited => Form::Try,
            Form::With | Form::Special if self.is_limited => Form::TryWith,
            form => form,
        };
        let was_known = self.known(key).is_some();
        match subject.intern(form, key, self.values[key]) {
            Ok((id, inserted)) => {
                self.record(subject, key, id);
                match inserted {
                    Some(true) => assert!(!was_known && !self.claimed[key].swap(true, Relaxed)),
                    Some(false) => assert!(was_known || self.is_racing),
                    None => {}
                }
            }
            Err(error) => {
                assert!(matches!(error, CapacityError::MemoryLimit { .. }));
                assert!(self.is_limited && !was_known);
            }
        }
    }

    fn look_up(&self, subject: &impl Subject<T>, key: usize, get: impl Fn(&T) -> Option<Id<T>>) {
        let known = self.known(key);
        match get(self.values[key]) {
            Some(id) if self.is_racing => self.record(subject, key, id),
            found => assert_eq!(found, known, "key {key}"),
        }
    }

    /// Checks that `subject` holds the known keys and nothing else, listed in index order.
    pub fn audit(&self, subject: &impl Subject<T>) {
        let mut expected: Vec<_> = (0..self.values.len())
            .filter_map(|key| Some((self.known(key)?, self.values[key])))
            .collect();
        expected.sort_by_key(|(id, _)| id.index());
        assert_eq!(subject.entries(), expected);
        for (id, value) in expected {
            assert_eq!(subject.get(value), Some(id));
        }
    }
}
