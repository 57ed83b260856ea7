//! Published interners, each through its own calls.
//!
//! Those for one thread sit in a mutex that is taken once for a whole loop, not once per call.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::sync::Mutex;

use lasso::{Key as _, Spur};
use static_interner::{Equivalent, Intern};
use string_interner::backend::Backend;
use string_interner::{DefaultSymbol, Symbol as _};

use super::forests::{Packs, Thin};
use super::slot::{Hashing, Slot};
use crate::subject::{Subject, address};

pub(super) type Lasso<S> = lasso::ThreadedRodeo<Spur, S>;

impl<S: Hashing> Subject<str> for Lasso<S> {
    type Handle = Spur;

    fn interning(&self) -> impl FnMut(&str) -> Spur {
        |key| self.get_or_intern(key)
    }

    fn finding(&self) -> Option<impl Fn(&str) -> bool> {
        Some(|key: &str| self.contains(key))
    }

    #[inline]
    fn resolve_all(&self, handles: &[Spur], mut each: impl FnMut(&str)) {
        handles.iter().for_each(|handle| each(self.resolve(handle)));
    }

    #[inline]
    fn visit(&self, each: impl FnMut(&str)) {
        self.strings().for_each(each);
    }

    fn entries(&self) -> usize {
        self.len()
    }

    fn bits(handle: Spur) -> u64 {
        handle.into_usize() as u64
    }
}

pub(super) type Rodeo<S> = lasso::Rodeo<Spur, S>;

impl<S: Hashing> Subject<str> for Mutex<Rodeo<S>> {
    type Handle = Spur;

    fn interning(&self) -> impl FnMut(&str) -> Spur {
        let mut rodeo = self.lock().unwrap();
        move |key| rodeo.get_or_intern(key)
    }

    fn finding(&self) -> Option<impl Fn(&str) -> bool> {
        let rodeo = self.lock().unwrap();
        Some(move |key: &str| rodeo.contains(key))
    }

    #[inline]
    fn resolve_all(&self, handles: &[Spur], mut each: impl FnMut(&str)) {
        let rodeo = self.lock().unwrap();
        handles
            .iter()
            .for_each(|handle| each(rodeo.resolve(handle)));
    }

    #[inline]
    fn visit(&self, each: impl FnMut(&str)) {
        self.lock().unwrap().strings().for_each(each);
    }

    fn entries(&self) -> usize {
        self.lock().unwrap().len()
    }

    fn bits(handle: Spur) -> u64 {
        handle.into_usize() as u64
    }
}

impl<B, S: Hashing> Subject<str> for Mutex<string_interner::StringInterner<B, S>>
where
    B: Backend<Symbol = DefaultSymbol> + Send + 'static,
{
    type Handle = DefaultSymbol;

    fn interning(&self) -> impl FnMut(&str) -> DefaultSymbol {
        let mut interner = self.lock().unwrap();
        move |key| interner.get_or_intern(key)
    }

    fn finding(&self) -> Option<impl Fn(&str) -> bool> {
        let interner = self.lock().unwrap();
        Some(move |key: &str| interner.get(key).is_some())
    }

    #[inline]
    fn resolve_all(&self, handles: &[DefaultSymbol], mut each: impl FnMut(&str)) {
        let interner = self.lock().unwrap();
        handles
            .iter()
            .for_each(|&handle| each(interner.resolve(handle).unwrap()));
    }

    #[inline]
    fn visit(&self, mut each: impl FnMut(&str)) {
        self.lock()
            .unwrap()
            .iter()
            .for_each(|(_, value)| each(value));
    }

    fn entries(&self) -> usize {
        self.lock().unwrap().len()
    }

    fn bits(handle: DefaultSymbol) -> u64 {
        handle.to_usize() as u64
    }
}

pub(super) type Inturn<S> = inturn::sync::Interner<inturn::Symbol, S>;
pub(super) type InturnUnsync<S> = inturn::unsync::Interner<inturn::Symbol, S>;

/// inturn's two interners have the same calls, and neither can look without inserting.
macro_rules! inturn_subject {
    ($type:ty, $open:expr) => {
        impl<S: Hashing> Subject<str> for $type {
            type Handle = inturn::Symbol;

            fn interning(&self) -> impl FnMut(&str) -> inturn::Symbol {
                let interner = $open(self).unwrap();
                move |key| interner.intern(key)
            }

            #[inline]
            fn resolve_all(&self, handles: &[inturn::Symbol], mut each: impl FnMut(&str)) {
                let interner = $open(self).unwrap();
                handles
                    .iter()
                    .for_each(|&handle| each(interner.resolve(handle)));
            }

            #[inline]
            fn visit(&self, mut each: impl FnMut(&str)) {
                $open(self)
                    .unwrap()
                    .iter()
                    .for_each(|(_, value)| each(value));
            }

            fn entries(&self) -> usize {
                $open(self).unwrap().len()
            }

            fn bits(handle: inturn::Symbol) -> u64 {
                handle.to_usize() as u64
            }
        }
    };
}

inturn_subject!(Inturn<S>, Some);
inturn_subject!(Mutex<InturnUnsync<S>>, Mutex::lock);

/// The process's one table of ustr.
pub(super) struct Ustr;

impl Ustr {
    /// Sets the table up, which its first call would otherwise be charged for.
    pub(super) fn new() -> Self {
        assert_eq!(ustr::num_entries(), 0);
        Self
    }
}

impl Subject<str> for Ustr {
    type Handle = ustr::Ustr;

    fn interning(&self) -> impl FnMut(&str) -> ustr::Ustr {
        ustr::ustr
    }

    fn finding(&self) -> Option<impl Fn(&str) -> bool> {
        Some(|key: &str| ustr::existing_ustr(key).is_some())
    }

    #[inline]
    fn resolve_all(&self, handles: &[ustr::Ustr], mut each: impl FnMut(&str)) {
        handles.iter().for_each(|handle| each(handle.as_str()));
    }

    #[inline]
    fn visit(&self, each: impl FnMut(&str)) {
        ustr::string_cache_iter().for_each(each);
    }

    fn entries(&self) -> usize {
        ustr::num_entries()
    }

    fn bits(handle: ustr::Ustr) -> u64 {
        handle.as_char_ptr().addr() as u64
    }
}

/// static_interner, leaked because its calls need `&'static self`.
pub(super) struct StaticInterner<E: Slot, H: 'static>(
    &'static static_interner::Interner<Owned<E>, H>,
);

/// A value of static_interner.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Owned<E: Slot>(E::Owned);

/// A key that static_interner copies only on a miss.
struct Borrowed<'a, E: Slot>(&'a E::Key);

impl<E: Slot> Hash for Borrowed<'_, E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<E: Slot> Equivalent<Owned<E>> for Borrowed<'_, E> {
    fn equivalent(&self, value: &Owned<E>) -> bool {
        self.0 == value.0.borrow()
    }
}

impl<E: Slot> From<Borrowed<'_, E>> for Owned<E> {
    fn from(key: Borrowed<'_, E>) -> Self {
        Self(E::own(key.0))
    }
}

impl<E: Slot, H> StaticInterner<E, H> {
    pub(super) fn new() -> Self {
        Self(Box::leak(Box::new(static_interner::Interner::new())))
    }
}

impl<E: Slot, H: Hasher + Default + Sync> Subject<E::Key> for StaticInterner<E, H> {
    type Handle = Intern<Owned<E>>;

    fn interning(&self) -> impl FnMut(&E::Key) -> Self::Handle {
        |key| self.0.intern(Borrowed(key))
    }

    fn finding(&self) -> Option<impl Fn(&E::Key) -> bool> {
        Some(|key: &E::Key| self.0.get(Borrowed(key)).is_some())
    }

    #[inline]
    fn resolve_all(&self, handles: &[Self::Handle], mut each: impl FnMut(&E::Key)) {
        handles.iter().for_each(|handle| each(handle.0.borrow()));
    }

    #[inline]
    fn visit(&self, mut each: impl FnMut(&E::Key)) {
        self.0.iter().for_each(|handle| each(handle.0.borrow()));
    }

    fn entries(&self) -> usize {
        self.0.iter().count()
    }

    fn bits(handle: Self::Handle) -> u64 {
        address(handle.deref_static())
    }
}

impl<E: Slot<Key: Thin>, H: Hasher + Default + Sync> Packs<E::Key, u64> for StaticInterner<E, H> {
    #[inline]
    fn pack(handle: Self::Handle) -> u64 {
        handle.deref_static().0.borrow().pack()
    }

    #[inline]
    unsafe fn read(&self, packed: u64) -> &E::Key {
        // SAFETY: the caller's promise.
        unsafe { Thin::unpack(packed) }
    }
}
