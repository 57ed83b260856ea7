//! The baselines and peers, each with the best settings found for it.

mod forests;
mod interners;
mod locked;
mod maps;
mod newer;
#[cfg(feature = "settings")]
mod settings;
mod slot;

use std::sync::Mutex;

use blazinterner::{Arena, ArenaSlice, ArenaStr};
use hashbrown::HashTable;
use internity::LocalLexicon;
use papaya::ResizeMode;
use string_interner::StringInterner;
use string_interner::backend::BufferBackend;

use self::forests::{Packed, Three};
use self::interners::{Inturn, InturnUnsync, Lasso, Rodeo, StaticInterner, Ustr};
use self::locked::{ReadWrite, Shards};
use self::newer::Internity;
use self::slot::{Hashing, Inline, Pointer, Slot};
use crate::key::{Key, Node};
use crate::subject::Role::{Baseline, Concurrent, LowLatency, Single};
use crate::subject::{Entrant, Lifetime};

/// The crates whose versions a report states.
pub(crate) const CRATES: [&str; 14] = [
    "blazinterner",
    "bumpalo",
    "dashmap",
    "hashbrown",
    "internity",
    "inturn",
    "lasso",
    "papaya",
    "parking_lot",
    "rustc-hash",
    "scc",
    "static_interner",
    "string-interner",
    "ustr",
];

type Hasher = rustc_hash::FxBuildHasher;
type Std<E> = Mutex<HashTable<E>>;
type Parking<E> = parking_lot::Mutex<HashTable<E>>;

/// The shards of `dashmap`: its default of four per core is slower under contention.
const DASHMAP_SHARDS: usize = 64;
/// The shards of `shards`, as in rustc.
const MUTEX_SHARDS: usize = 32;

/// Every baseline and peer, for every type of key that it can hold.
pub fn entrants() -> Vec<Entrant> {
    let mut entrants = Vec::new();
    entrants.extend(for_any_key::<Pointer<str>, Hasher>());
    entrants.extend(for_any_key::<Pointer<[u32]>, Hasher>());
    entrants.extend(for_any_key::<Inline<Node>, Hasher>());
    entrants.extend(for_any_key::<Inline<u64>, Hasher>());
    entrants.extend(for_text::<Hasher>());
    entrants.extend(for_trees());
    entrants.extend([
        Entrant::new(
            "blazinterner",
            Concurrent,
            ArenaSlice::<u32, Hasher>::default,
        ),
        Entrant::new(
            "blazinterner",
            Concurrent,
            Arena::<Node, Node, Hasher>::default,
        ),
        Entrant::new(
            "blazinterner",
            Concurrent,
            Arena::<u64, u64, Hasher>::default,
        ),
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

fn for_any_key<E: Slot<Key: Key>, S: Hashing>() -> [Entrant; 10] {
    [
        Entrant::new("scc", Concurrent, maps::scc::<E, S>),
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

fn for_text<S: Hashing>() -> [Entrant; 8] {
    [
        Entrant::new("internity", Concurrent, Internity::<S>::new),
        Entrant::new("internity-local", Single, || {
            Mutex::new(LocalLexicon::with_hasher(S::default()))
        }),
        Entrant::new("blazinterner", Concurrent, ArenaStr::<S>::default),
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

/// The peers that can hold any type, with a table each for names, trees and lists.
fn for_trees() -> [Entrant; 9] {
    /// `$make` gives a table whose slots are `$E`.
    macro_rules! three {
        ($name:literal, $role:expr, $E:ident => $make:expr) => {
            Entrant::forest($name, $role, || {
                Three::<u64, _, _, _>::new(
                    {
                        type $E = Pointer<str>;
                        $make
                    },
                    {
                        type $E = Inline<Packed<u64>>;
                        $make
                    },
                    {
                        type $E = Pointer<[u64]>;
                        $make
                    },
                )
            })
        };
    }
    [
        three!("mutex", Baseline, E => Shards::<Std<E>, Hasher, 1>::interner()),
        three!("mutex-parking", Baseline, E => Shards::<Parking<E>, Hasher, 1>::interner()),
        three!("shards", Baseline, E => Shards::<Parking<E>, Hasher, MUTEX_SHARDS>::interner()),
        three!("dashmap", Concurrent, E => maps::dashmap::<E, Hasher>(DASHMAP_SHARDS)),
        three!("papaya", Concurrent, E => maps::papaya::<E, Hasher>(ResizeMode::Blocking)),
        three!("scc", Concurrent, E => maps::scc::<E, Hasher>()),
        three!("static_interner", Concurrent, E => StaticInterner::<E, rustc_hash::FxHasher>::new()),
        three!("hashbrown", Single, E => ReadWrite::<E, Hasher, true>::interner()),
        Entrant::forest("blazinterner", Concurrent, || {
            let trees = Arena::<Packed<u32>, Packed<u32>, Hasher>::default();
            Three::new(
                ArenaStr::<Hasher>::default(),
                trees,
                ArenaSlice::<u32, Hasher>::default(),
            )
        }),
    ]
}
