//! uniquer's tables behind the harness's `Subject`.

use std::marker::PhantomData;
use std::sync::Mutex;

use uniquer::{Context, HeaderSlice, Id, InternClone, Internable, Interned, Interner, Kind};
use uniquer_harness::key::Key;
use uniquer_harness::subject::{Subject, address};

/// An interned value that contains its key.
pub trait Holds<K: ?Sized>: Internable + Send + Sync + 'static {
    fn key(&self) -> &K;

    /// How to look for a key, if it is a whole value.
    fn finding(table: &impl Table<Self>) -> Option<impl Fn(&K) -> bool>;
}

impl<K: Key + Internable + ?Sized> Holds<K> for K {
    fn key(&self) -> &K {
        self
    }

    fn finding(table: &impl Table<K>) -> Option<impl Fn(&K) -> bool> {
        Some(|key: &K| table.has(key))
    }
}

impl<I: Kind> Holds<[I]> for HeaderSlice<I, I> {
    fn key(&self) -> &[I] {
        &self.slice
    }

    fn finding(_: &impl Table<Self>) -> Option<impl Fn(&[I]) -> bool> {
        None::<fn(&[I]) -> bool>
    }
}

/// What `Interner<T>` and `Context` have in common.
pub trait Table<T: Internable + ?Sized + 'static>: Sync + 'static {
    fn has(&self, value: &T) -> bool;
    fn value(&self, id: Id<T>) -> &T;
    fn visit_values(&self, each: impl FnMut(&T));
    fn count(&self) -> usize;
}

macro_rules! table {
    ($table:ty $(, $kind:ident)?) => {
        impl<T: Internable + Send + Sync + ?Sized + 'static> Table<T> for $table {
            #[inline]
            fn has(&self, value: &T) -> bool {
                self.get(value).is_some()
            }

            #[inline]
            fn value(&self, id: Id<T>) -> &T {
                &self[id]
            }

            #[inline]
            fn visit_values(&self, mut each: impl FnMut(&T)) {
                self.iter$(::<$kind>)?().for_each(|(_, value)| each(value));
            }

            fn count(&self) -> usize {
                self.len$(::<$kind>)?()
            }
        }
    };
}

table!(Interner<T>);
table!(Context, T);

/// The methods of a subject whose handles are `Id<$value>`, given how to reach its [`Table`].
macro_rules! reads_by_id {
    ($key:ty, $value:ty, |$this:ident| $table:expr) => {
        type Handle = Id<$value>;

        #[inline]
        fn resolve_all(&self, handles: &[Id<$value>], mut each: impl FnMut(&$key)) {
            let $this = self;
            let table = &$table;
            handles
                .iter()
                .for_each(|&id| each(Holds::<$key>::key(table.value(id))));
        }

        #[inline]
        fn visit(&self, mut each: impl FnMut(&$key)) {
            let $this = self;
            $table.visit_values(|value: &$value| each(Holds::<$key>::key(value)));
        }

        fn entries(&self) -> usize {
            let $this = self;
            let table: &_ = &$table;
            Table::<$value>::count(table)
        }

        fn bits(id: Id<$value>) -> u64 {
            id.index().into()
        }
    };
}

/// A table of `T`, and one call that interns a `K` into it through `&self`.
pub struct Via<K: ?Sized, T: ?Sized, Store, Call> {
    table: Store,
    call: Call,
    types: PhantomData<fn(&K, &T)>,
}

impl<K: ?Sized, T: Holds<K> + ?Sized, Store, Call: Fn(&Store, &K) -> Id<T>> Via<K, T, Store, Call> {
    pub fn new(table: Store, call: Call) -> Self {
        Self {
            table,
            call,
            types: PhantomData,
        }
    }
}

impl<K, T, Store, Call> Subject<K> for Via<K, T, Store, Call>
where
    K: Key + ?Sized,
    T: Holds<K> + ?Sized,
    Store: Table<T>,
    Call: Fn(&Store, &K) -> Id<T> + Sync + 'static,
{
    reads_by_id!(K, T, |this| this.table);

    fn interning(&self) -> impl FnMut(&K) -> Id<T> {
        |key| (self.call)(&self.table, key)
    }

    fn finding(&self) -> Option<impl Fn(&K) -> bool> {
        T::finding(&self.table)
    }
}

/// `intern_batch`, given a thread's whole share of the keys.
pub struct Batch<K: Internable + ?Sized>(pub Interner<K>);

impl<K: Key + InternClone + ?Sized> Subject<K> for Batch<K> {
    reads_by_id!(K, K, |this| this.0);

    fn interning(&self) -> impl FnMut(&K) -> Id<K> {
        |key| self.0.intern(key)
    }

    #[inline]
    fn intern_all<'k>(&self, keys: impl Iterator<Item = &'k K>, each: impl FnMut(Id<K>)) {
        self.0.intern_batch(keys, each);
    }
}

/// `intern_mut`. The mutex is taken once for a whole loop, as for the single-threaded peers.
pub struct Exclusive<K: Internable + ?Sized>(Mutex<Interner<K>>);

impl<K: Key + InternClone + ?Sized> Exclusive<K> {
    pub fn new(locking: bool) -> Self {
        Self(Mutex::new(Interner::with_locking(locking)))
    }
}

impl<K: Key + InternClone + ?Sized> Subject<K> for Exclusive<K> {
    reads_by_id!(K, K, |this| *this.0.lock().unwrap());

    fn interning(&self) -> impl FnMut(&K) -> Id<K> {
        let mut interner = self.0.lock().unwrap();
        move |key| interner.intern_mut(key)
    }
}

/// A context that is rebuilt after the fill, as a scope over a base.
pub struct Layered<K: ?Sized, Call> {
    pub subject: Via<K, K, Context, Call>,
    /// How many of the values go to the base, oldest first.
    pub share: f64,
}

impl<K: Key + InternClone + ?Sized, Call: Fn(&Context, &K) -> Id<K> + Sync + 'static> Subject<K>
    for Layered<K, Call>
{
    reads_by_id!(K, K, |this| this.subject.table);

    fn interning(&self) -> impl FnMut(&K) -> Id<K> {
        self.subject.interning()
    }

    fn finding(&self) -> Option<impl Fn(&K) -> bool> {
        self.subject.finding()
    }

    fn after_fill(&mut self) {
        let filled = &self.subject.table;
        let in_base = (filled.len::<K>() as f64 * self.share) as u32;
        let base = super::context(filled.is_thread_safe_locking_enabled());
        let mut values = filled.iter::<K>().map(|(_, value)| value);
        for value in values.by_ref() {
            // The base ends with a whole block of indices, so that every value keeps its own.
            let count = base.intern(value).index() + 1;
            if count >= in_base && count == base.index_bound::<K>() {
                break;
            }
        }
        let scope = base.freeze().scope();
        values.for_each(|value| _ = scope.intern(value));
        self.subject.table = scope;
    }
}

/// `intern_ref`, on an interner that is leaked so that its handles can outlive a call.
pub struct ByReference<K: Internable + ?Sized + 'static>(&'static Interner<K>);

impl<K: Key + InternClone + ?Sized> ByReference<K> {
    pub fn new(locking: bool) -> Self {
        Self(Box::leak(Box::new(Interner::with_locking(locking))))
    }
}

impl<K: Key + InternClone + ?Sized> Subject<K> for ByReference<K> {
    type Handle = Interned<'static, K>;

    fn interning(&self) -> impl FnMut(&K) -> Self::Handle {
        |key| self.0.intern_ref(key)
    }

    #[inline]
    fn resolve_all(&self, handles: &[Self::Handle], mut each: impl FnMut(&K)) {
        handles.iter().for_each(|handle| each(handle));
    }

    #[inline]
    fn visit(&self, each: impl FnMut(&K)) {
        self.0.visit_values(each);
    }

    fn entries(&self) -> usize {
        self.0.len()
    }

    fn bits(handle: Self::Handle) -> u64 {
        address(Interned::get(handle))
    }
}
