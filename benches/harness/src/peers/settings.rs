//! The settings that were tried beside the chosen ones. Each is named `peer/setting`.

use std::hash::BuildHasher;
use std::sync::Mutex;

use papaya::ResizeMode;
use string_interner::StringInterner;
use string_interner::backend::{BucketBackend, StringBackend};

use super::locked::Shards;
use super::slot::{Hashing, Inline, Pointer, Slot};
use super::{Hasher, MUTEX_SHARDS, Std, for_any_key, for_text, maps};
use crate::key::{Key, Node};
use crate::subject::Entrant;
use crate::subject::Role::{Baseline, Concurrent, Single};

impl Hashing for ahash::RandomState {
    type Fixed = ahash::AHasher;
}

impl Hashing for foldhash::fast::RandomState {
    type Fixed = FixedFold;
}

/// foldhash with the `Default` that its own hasher lacks.
pub(super) struct FixedFold(foldhash::fast::FoldHasher<'static>);

impl Default for FixedFold {
    #[inline]
    fn default() -> Self {
        Self(foldhash::fast::FixedState::default().build_hasher())
    }
}

macro_rules! forward {
    ($($method:ident: $type:ty),*) => {$(
        #[inline]
        fn $method(&mut self, value: $type) {
            self.0.$method(value);
        }
    )*};
}

impl std::hash::Hasher for FixedFold {
    forward!(write: &[u8], write_u8: u8, write_u32: u32, write_u64: u64, write_usize: usize);

    #[inline]
    fn finish(&self) -> u64 {
        self.0.finish()
    }
}

pub(super) fn entrants() -> Vec<Entrant> {
    let mut entrants = vec![
        Entrant::new("string-interner/bucket", Single, || {
            Mutex::new(StringInterner::<BucketBackend, Hasher>::new())
        }),
        Entrant::new("string-interner/string", Single, || {
            Mutex::new(StringInterner::<StringBackend, Hasher>::new())
        }),
    ];
    entrants.extend(with_hasher::<ahash::RandomState>("ahash"));
    entrants.extend(with_hasher::<foldhash::fast::RandomState>("foldhash"));
    entrants.extend(with_other_locks::<Pointer<str>>());
    entrants.extend(with_other_locks::<Inline<Node>>());
    entrants
}

fn with_hasher<S: Hashing>(setting: &str) -> impl Iterator<Item = Entrant> {
    let general = for_any_key::<Pointer<str>, S>()
        .into_iter()
        .chain(for_any_key::<Inline<Node>, S>());
    general.chain(for_text::<S>()).map(move |entrant| Entrant {
        name: format!("{}/{setting}", entrant.name),
        ..entrant
    })
}

fn with_other_locks<E: Slot<Key: Key>>() -> impl Iterator<Item = Entrant> {
    let dashmap = |shards| {
        Entrant::new(&format!("dashmap/{shards}"), Concurrent, move || {
            maps::dashmap::<E, Hasher>(shards)
        })
    };
    [8, 256, 1024].map(dashmap).into_iter().chain([
        Entrant::new(
            "shards/std",
            Baseline,
            Shards::<Std<Pointer<E::Key>>, Hasher, MUTEX_SHARDS>::interner,
        ),
        Entrant::new("papaya/incremental", Concurrent, || {
            maps::papaya::<E, Hasher>(ResizeMode::default())
        }),
    ])
}
