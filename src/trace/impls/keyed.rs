//! Maps, sets and heaps. Their order can depend on handles, so each is built anew.

use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap};
use core::fmt;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use crate::{Mapper, Printer, Schema, Trace};

/// Each of these gives the type, and an empty one like `$this`.
macro_rules! keyed {
    (map [$($generics:tt)*] $map:ty, |$this:pat_param| $empty:expr) => {
        impl<$($generics)*, V: Trace> Trace for $map {
            fn map_handles(&self, mapper: &impl Mapper) -> Self {
                let $this = self;
                let (mut map, entries) = ($empty, mapper.in_fixed_order(self));
                map.extend(entries.map(|(key, value)| (key.map_handles(mapper), value.map_handles(mapper))));
                map
            }

            fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                printer.map(self, f)
            }

            fn describe(schema: &mut Schema) {
                schema.enclose("Map", <(K, V)>::describe, "");
            }
        }
    };
    (set [$($generics:tt)*] $set:ty, |$this:pat_param| $empty:expr) => {
        impl<$($generics)*> Trace for $set {
            fn map_handles(&self, mapper: &impl Mapper) -> Self {
                let $this = self;
                let (mut set, keys) = ($empty, mapper.in_fixed_order(self.iter().map(|key| (key, ()))));
                set.extend(keys.map(|(key, ())| key.map_handles(mapper)));
                set
            }

            fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                printer.set(self, f)
            }

            fn describe(schema: &mut Schema) {
                <[K]>::describe(schema);
            }
        }
    };
}

keyed!(map [K: Trace + Ord] BTreeMap<K, V>, |_| Self::new());
keyed!(set [K: Trace + Ord] BTreeSet<K>, |_| Self::new());
keyed!(set [K: Trace + Ord] BinaryHeap<K>, |_| Self::new());
#[cfg(feature = "std")]
keyed!(map [K: Trace + Hash + Eq, S: BuildHasher + Clone] HashMap<K, V, S>, |map| {
    Self::with_hasher(map.hasher().clone())
});
#[cfg(feature = "std")]
keyed!(set [K: Trace + Hash + Eq, S: BuildHasher + Clone] HashSet<K, S>, |set| {
    Self::with_hasher(set.hasher().clone())
});
