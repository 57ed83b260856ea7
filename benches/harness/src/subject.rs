//! What an interner implements to be measured, and the loops that every one of them runs.

use std::hint::black_box;
use std::marker::PhantomData;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::forest::{Forest, Planted};
use crate::key::{Key, KeyKind, Stream, Value};

/// An interner of `K`: a handle out, the value back.
pub trait Subject<K: Value + ?Sized>: Sync + 'static {
    /// What interning returns.
    type Handle: Copy;

    /// The call that interns one key. A guard or an exclusive borrow is taken here, once.
    fn interning(&self) -> impl FnMut(&K) -> Self::Handle;

    /// The timed loop. Only a batch call replaces it.
    #[inline]
    fn intern_all<'k>(
        &self,
        keys: impl Iterator<Item = &'k K>,
        mut each: impl FnMut(Self::Handle),
    ) {
        let mut intern = self.interning();
        for key in keys {
            each(intern(key));
        }
    }

    /// The call that tells whether a key is present, if the subject has one.
    fn finding(&self) -> Option<impl Fn(&K) -> bool> {
        None::<fn(&K) -> bool>
    }

    /// Passes on the value of each handle.
    fn resolve_all(&self, handles: &[Self::Handle], each: impl FnMut(&K));

    /// Passes on every value.
    fn visit(&self, each: impl FnMut(&K));

    /// The number of entries.
    fn entries(&self) -> usize;

    /// A number that identifies the handle.
    fn bits(handle: Self::Handle) -> u64;

    /// Runs, untimed, between the fill and the hits.
    fn after_fill(&mut self) {}
}

/// A [`Subject`] with its types erased, so that only the innermost loops are compiled for each.
pub(crate) trait Table: Sync {
    /// Interns the keys and sums their handles.
    fn intern(&self, keys: Stream<'_>) -> u64;
    /// Counts the keys that are present.
    fn find(&self, _keys: Stream<'_>) -> Option<usize> {
        None
    }
    /// Interns the keys, and returns a function that times resolving them some number of times.
    fn resolver<'a>(&'a self, keys: Stream<'_>) -> Box<dyn Fn(usize) -> Duration + 'a>;
    /// Whether every key's handle resolves to that key.
    fn round_trips(&self, keys: Stream<'_>) -> bool;
    /// Reads every value, and counts them.
    fn iterate(&self) -> Option<usize> {
        None
    }
    fn entries(&self) -> usize;
    fn after_fill(&mut self) {}
}

/// In a module of its own, so that the compiler sees one call site here and one in `Erased`.
mod lexing {
    use super::{Key, Stream, Subject};

    /// Interns the identifiers of `source` from inside the scanning loop, and sums their handles.
    #[inline(never)]
    pub(super) fn pass<K: Key + ?Sized, S: Subject<K>>(
        subject: &S,
        source: Stream<'_>,
        mut handles: Option<&mut Vec<S::Handle>>,
    ) -> u64 {
        let mut sum = 0_u64;
        subject.intern_all(K::scan(source), |handle| {
            sum = sum.wrapping_add(S::bits(handle));
            if let Some(handles) = &mut handles {
                handles.push(handle);
            }
        });
        sum
    }
}

struct Erased<K: ?Sized, S>(S, PhantomData<fn(&K)>);

impl<K: Key + ?Sized, S: Subject<K>> Erased<K, S> {
    /// Returns the sum of the handles, and the last one. This is a subject's only call site, as in
    /// a lexer, so the compiler is as free to inline one subject as another.
    #[inline(never)]
    fn pass(&self, keys: Stream<'_>) -> (u64, Option<S::Handle>) {
        let (mut sum, mut last) = (0_u64, None);
        self.0.intern_all(K::read(keys), |handle| {
            (sum, last) = (sum.wrapping_add(S::bits(handle)), Some(handle))
        });
        (sum, last)
    }

    fn handles(&self, keys: Stream<'_>) -> Vec<S::Handle> {
        if keys.kind == KeyKind::Source {
            let mut handles = Vec::new();
            lexing::pass(&self.0, keys, Some(&mut handles));
            return handles;
        }
        keys.singly().filter_map(|key| self.pass(key).1).collect()
    }
}

impl<K: Key + ?Sized, S: Subject<K>> Table for Erased<K, S> {
    fn intern(&self, keys: Stream<'_>) -> u64 {
        if keys.kind == KeyKind::Source {
            return lexing::pass(&self.0, keys, None);
        }
        self.pass(keys).0
    }

    fn find(&self, keys: Stream<'_>) -> Option<usize> {
        let find = self.0.finding()?;
        let mut found = 0;
        for key in K::read(keys) {
            found += usize::from(find(key));
        }
        Some(found)
    }

    fn resolver<'a>(&'a self, keys: Stream<'_>) -> Box<dyn Fn(usize) -> Duration + 'a> {
        let handles = self.handles(keys);
        // A subject may first have to make the copy that it reads from.
        self.0.resolve_all(&[], |_| ());
        Box::new(move |laps| {
            let start = Instant::now();
            for _ in 0..laps {
                let mut sum = 0_u64;
                self.0.resolve_all(black_box(&handles), |value| {
                    sum = sum.wrapping_add(value.touch())
                });
                black_box(sum);
            }
            start.elapsed()
        })
    }

    fn round_trips(&self, keys: Stream<'_>) -> bool {
        let expected: Vec<_> = match keys.kind {
            KeyKind::Source => K::scan(keys).collect(),
            _ => K::read(keys).collect(),
        };
        let (mut remaining, mut matches) = (expected.iter(), 0);
        self.0.resolve_all(&self.handles(keys), |value| {
            matches += usize::from(remaining.next() == Some(&value));
        });
        matches == expected.len()
    }

    fn iterate(&self) -> Option<usize> {
        let (mut count, mut sum) = (0, 0_u64);
        self.0
            .visit(|value| (count, sum) = (count + 1, sum.wrapping_add(value.touch())));
        black_box(sum);
        Some(count)
    }

    fn entries(&self) -> usize {
        self.0.entries()
    }

    fn after_fill(&mut self) {
        self.0.after_fill();
    }
}

/// The part that a subject plays in the comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// `intern` with locking on, or in a load of trees also `intern_ref`.
    Ours,
    /// `Interner::intern` with locking off.
    OursOff,
    /// `Interner::intern_batch`.
    Batch,
    /// Another of our calls, with locking on.
    Interface,
    /// Another of our calls, with locking off.
    InterfaceOff,
    /// What a caller could do with plain `intern` in place of one of those.
    Substitute,
    /// A locked table that a compiler's author might write.
    Baseline,
    /// A published interner or map that threads can share.
    Concurrent,
    /// A concurrent peer set up for short pauses, which enters only the growth suite.
    LowLatency,
    /// A peer for one thread.
    Single,
    /// One hash and one load. It is no interner, so it has hits only and they are not checked.
    Floor,
}

impl Role {
    /// The role of the plain call that this one's hits are timed beside.
    pub(crate) fn plain(self) -> Option<Self> {
        match self {
            Self::Interface | Self::Substitute => Some(Self::Ours),
            Self::InterfaceOff => Some(Self::OursOff),
            _ => None,
        }
    }
}

/// How long a subject's table lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// Until it is dropped.
    Owned,
    /// For ever.
    Leaked,
    /// For ever, and a process has only one.
    Global,
}

/// A named way to make a [`Subject`].
pub struct Entrant {
    pub(crate) name: String,
    pub(crate) role: Role,
    pub(crate) kind: KeyKind,
    pub(crate) lifetime: Lifetime,
    /// If not, the bytes that it requests cannot be counted.
    pub(crate) uses_global_allocator: bool,
    pub(crate) make: Box<dyn Fn(usize) -> Box<dyn Table>>,
}

impl Entrant {
    /// An entrant whose tables start empty, with no knowledge of the load.
    pub fn new<K: Key + ?Sized, S: Subject<K>>(
        name: &str,
        role: Role,
        make: impl Fn() -> S + 'static,
    ) -> Self {
        Self::sized(name, role, move |_| make())
    }

    /// An entrant that is told the number of entries beforehand.
    pub fn sized<K: Key + ?Sized, S: Subject<K>>(
        name: &str,
        role: Role,
        make: impl Fn(usize) -> S + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            role,
            kind: K::KIND,
            lifetime: Lifetime::Owned,
            uses_global_allocator: true,
            make: Box::new(move |entries| Box::new(Erased(make(entries), PhantomData))),
        }
    }

    /// An entrant for the loads of trees.
    pub fn forest<F: Forest>(name: &str, role: Role, make: impl Fn() -> F + 'static) -> Self {
        Self {
            name: name.to_owned(),
            role,
            kind: KeyKind::Programs,
            lifetime: Lifetime::Owned,
            uses_global_allocator: true,
            make: Box::new(move |_| Box::new(Planted(make()))),
        }
    }

    /// Declares a lifetime other than [`Lifetime::Owned`].
    #[must_use]
    pub fn living(self, lifetime: Lifetime) -> Self {
        Self { lifetime, ..self }
    }
}

/// The address of a value, as the [`Subject::bits`] of a handle that is a pointer.
#[inline]
pub fn address<K: ?Sized>(value: &K) -> u64 {
    std::ptr::from_ref(value).addr() as u64
}
