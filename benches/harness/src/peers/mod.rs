//! The baselines and peers, each with the best settings found for it.

mod interners;
mod locked;
mod maps;
#[cfg(feature = "settings")]
mod settings;
mod slot;

use std::sync::Mutex;

use hashbrown::HashTable;
use papaya::ResizeMode;
use string_interner::StringInterner;
use string_interner::backend::BufferBackend;

use self::interners::{Inturn, InturnUnsync, Lasso, Rodeo, StaticInterner, Ustr};
use self::locked::{ReadWrite, Shards};
use self::slot::{Hashing, Inline, Pointer, Slot};
use crate::key::Node;
use crate::subject::Role::{Baseline, Concurrent, LowLatency, Single};
use crate::subject::{Entrant, Lifetime};

/// The crates whose versions a report states.
pub(crate) const CRATES: [&str; 11] = [
    "bumpalo",
    "dashmap",
    "hashbrown",
    "inturn",
    "lasso",
    "papaya",
    "parking_lot",
    "rustc-hash",
    "static_interner",
    "string-interner",
    "ustr",
];

type Hasher = rustc_hash::FxBuildHasher;
type Std<E> = Mutex<HashTable<E>>;
type Parking<E> = parking_lot::Mutex<HashTable<E>>;

/// The shards of `dashmap`: its default of four per core is slower under contention.
pub const DASHMAP_SHARDS: usize = 64;
/// The shards of `shards`, as in rustc.
pub const MUTEX_SHARDS: usize = 32;

/// Every baseline and peer, for every type of key that it can hold.
pub fn entrants() -> Vec<Entrant> {
    let mut entrants = Vec::new();
    entrants.extend(for_any_key::<Pointer<str>, Hasher>());
    entrants.extend(for_any_key::<Pointer<[u32]>, Hasher>());
    entrants.extend(for_any_key::<Inline<Node>, Hasher>());
    entrants.extend(for_any_key::<Inline<u64>, Hasher>());
    entrants.extend(for_text::<Hasher>());
    entrants.extend([
        Entrant {
            uses_global_allocator: false,
            ..Entrant::new("ustr", Concurrent, Ustr::new).living(Lifetime::Global)
        },
        Entrant::new(
            "shards-inline",
            Baseline,
            Shards::<Parking<Inline<Node>>, Hasher, MUTEX_SHARDS>::interner,
        ),
        Entrant::new(
            "shards-inline",
            Baseline,
            Shards::<Parking<Inline<u64>>, Hasher, MUTEX_SHARDS>::interner,
        ),
    ]);
    #[cfg(feature = "settings")]
    entrants.extend(settings::entrants());
    entrants
}

fn for_any_key<E: Slot, S: Hashing>() -> [Entrant; 9] {
    [
        Entrant::new("mutex", Baseline, Shards::<Std<E>, S, 1>::interner),
        Entrant::new(
            "mutex-parking",
            Baseline,
            Shards::<Parking<E>, S, 1>::interner,
        ),
        Entrant::new("rwlock", Baseline, ReadWrite::<E, S, false>::interner),
        Entrant::new(
            "shards",
            Baseline,
            Shards::<Parking<Pointer<E::Key>>, S, MUTEX_SHARDS>::interner,
        ),
        Entrant::new("dashmap", Concurrent, || {
            maps::dashmap::<E, S>(DASHMAP_SHARDS)
        }),
        Entrant::new("papaya", Concurrent, || {
            maps::papaya::<E, S>(ResizeMode::Blocking)
        }),
        Entrant::new("papaya-incremental", LowLatency, || {
            maps::papaya::<E, S>(ResizeMode::default())
        }),
        Entrant::new(
            "static_interner",
            Concurrent,
            StaticInterner::<E, S::Fixed>::new,
        )
        .living(Lifetime::Leaked),
        Entrant::new("hashbrown", Single, ReadWrite::<E, S, true>::interner),
    ]
}

fn for_text<S: Hashing>() -> [Entrant; 5] {
    [
        Entrant::new("lasso", Concurrent, || Lasso::with_hasher(S::default())),
        Entrant::new("inturn", Concurrent, || Inturn::with_hasher(S::default())),
        Entrant::new("rodeo", Single, || {
            Mutex::new(Rodeo::with_hasher(S::default()))
        }),
        Entrant::new("string-interner", Single, || {
            Mutex::new(StringInterner::<BufferBackend, S>::new())
        }),
        Entrant::new("inturn-unsync", Single, || {
            Mutex::new(InturnUnsync::with_hasher(S::default()))
        }),
    ]
}
