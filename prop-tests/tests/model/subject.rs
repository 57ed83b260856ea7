//! `Interner` and `Context` behind one trait, so that one model checks both.

use uniquer::{CapacityError, Context, Entry, FrozenContext, Id, Interned, Interner, Threading};
use uniquer_prop_tests::Hashing;

use crate::sample::Sample;

/// The ways to intern one value through `&self`.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Plain,
    Try,
    Ref,
    With,
    TryWith,
    Special,
}

/// A handle and, where the call tells, whether it inserted.
pub type Outcome<T> = Result<(Id<T>, Option<bool>), CapacityError>;

pub trait Subject<T: ?Sized + Sample>: Sync + Sized {
    fn create(hashing: Hashing, capacity: usize) -> Self;
    fn set_locking(&self, locking: bool);
    fn special(&self, key: usize) -> Entry<'_, T>;
    /// Makes what is interned the base of a new scope, or gives `self` back and no base.
    fn into_scope(self) -> (Self, Option<FrozenContext<Hashing>>);
    fn scope_of(base: &FrozenContext<Hashing>) -> Self;

    fn intern(&self, form: Form, key: usize, value: &T) -> Outcome<T>;
    fn intern_mut(&mut self, value: &T) -> Id<T>;
    fn intern_batch(&self, values: &[&T]) -> Vec<Id<T>>;
    /// Interns with a constructor that fails.
    fn intern_failing(&self, value: &T) -> Option<Id<T>>;
    fn get(&self, value: &T) -> Option<Id<T>>;
    fn resolve(&self, id: Id<T>) -> Option<&T>;
    fn at(&self, index: u32) -> Option<(Id<T>, &T)>;
    fn entries(&self) -> Vec<(Id<T>, &T)>;
    fn clear(&mut self);
    /// Allows `room` more bytes.
    fn limit(&mut self, room: Option<usize>);
}

/// The calls that have one name on both. Inherent methods win, so none of these calls itself.
macro_rules! common_calls {
    ($($T:ident)?) => {
        fn intern(&self, form: Form, key: usize, value: &T) -> Outcome<T> {
            let entry: Entry<'_, T> = match form {
                Form::Plain => return Ok((self.intern(value), None)),
                Form::Try => return Ok((self.try_intern(value)?, None)),
                Form::Ref => {
                    let interned = self.intern_ref(value);
                    let id = self.get(value).expect("it was just interned");
                    assert_eq!(self.interned(id), interned);
                    return Ok((id, None));
                }
                Form::With => self.intern_with(value, || T::parts(key)),
                Form::TryWith => self.try_intern_with(value, || Ok(T::parts(key)))?,
                Form::Special => self.special(key),
            };
            assert!(std::ptr::eq(entry.value(), &self[entry.id()]));
            assert!(std::ptr::eq(entry.value(), Interned::get(entry.interned())));
            Ok((entry.id(), Some(entry.inserted())))
        }

        fn intern_mut(&mut self, value: &T) -> Id<T> {
            self.intern_mut(value)
        }

        fn intern_batch(&self, values: &[&T]) -> Vec<Id<T>> {
            let mut ids = Vec::new();
            self.intern_batch(values.iter().copied(), |id| ids.push(id));
            ids
        }

        fn intern_failing(&self, value: &T) -> Option<Id<T>> {
            let fail = || Err::<T::Parts, Box<dyn std::error::Error>>("refused".into());
            self.try_intern_with(value, fail).ok().map(Entry::id)
        }

        fn get(&self, value: &T) -> Option<Id<T>> {
            self.get(value)
        }

        fn resolve(&self, id: Id<T>) -> Option<&T> {
            self.resolve(id).ok()
        }

        fn at(&self, index: u32) -> Option<(Id<T>, &T)> {
            let id = self.id_at(index)?;
            Some((id, self.value_at(index).expect("the index has a handle")))
        }

        fn entries(&self) -> Vec<(Id<T>, &T)> {
            let entries: Vec<_> = self.iter().collect();
            assert_eq!(self.len$(::<$T>)?(), entries.len());
            assert_eq!(self.is_empty$(::<$T>)?(), entries.is_empty());
            entries
        }

        fn clear(&mut self) {
            self.clear();
        }

        fn limit(&mut self, room: Option<usize>) {
            self.set_memory_limit(room.map(|room| self.memory_usage() + room));
        }
    };
}

impl<T: ?Sized + Sample> Subject<T> for Interner<T, Hashing> {
    fn create(hashing: Hashing, capacity: usize) -> Self {
        Self::with_capacity_and_hasher(capacity, hashing)
    }

    fn set_locking(&self, locking: bool) {
        if locking {
            self.enable_thread_safe_locking();
        } else {
            self.disable_thread_safe_locking();
        }
    }

    fn special(&self, key: usize) -> Entry<'_, T> {
        T::special_in_interner(self, key)
    }

    fn into_scope(self) -> (Self, Option<FrozenContext<Hashing>>) {
        (self, None)
    }

    fn scope_of(_: &FrozenContext<Hashing>) -> Self {
        unreachable!("an interner gives no base")
    }

    common_calls!();
}

impl<T: ?Sized + Sample> Subject<T> for Context<Hashing> {
    fn create(hashing: Hashing, _: usize) -> Self {
        Self::with_threading_and_hasher(Threading::Enabled, hashing)
    }

    fn set_locking(&self, locking: bool) {
        if locking {
            self.enable_thread_safe_locking();
        } else {
            self.disable_multithreading();
        }
    }

    fn special(&self, key: usize) -> Entry<'_, T> {
        T::special_in_context(self, key)
    }

    fn into_scope(self) -> (Self, Option<FrozenContext<Hashing>>) {
        let base = self.freeze();
        (base.scope(), Some(base))
    }

    fn scope_of(base: &FrozenContext<Hashing>) -> Self {
        base.scope()
    }

    common_calls!(T);
}
