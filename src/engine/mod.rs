//! The engine: all of the crate's `unsafe`, behind a safe front. It knows nothing of symbols or pools.
//!
//! Each folder is a layer, states its rules at the top of its `mod.rs`, and imports only from those
//! that come after it in this list: `owner`, `table`, `index`, `trie`, `store`, `hash`, `memory`, `sync`.
//! `docs/architecture.md` has the overview and a glossary.
//!
//! The large steps of a call are `inline(always)` only outside debug builds. In those, each would
//! keep room of its own in the frame, tens of kilobytes in all, while user code recurses above it.

#![allow(unsafe_code)]

mod hash;
mod index;
#[cfg(any(crossbeam_loom, uniquer_steps))]
pub mod inspect;
mod memory;
mod owner;
mod store;
pub(crate) mod sync;
mod table;
#[cfg(all(test, not(crossbeam_loom)))]
mod tests;
mod trie;

pub(crate) use hash::same_items;
pub use hash::{DefaultHashBuilder, DefaultHasher};
pub(crate) use index::on_one_seat;
pub(crate) use owner::{FrozenKinds, Kinds, Lineage, Reader, Single};
pub use owner::{Kind, KindUsage};
pub use store::{HeaderSlice, InternClone, Internable, Source, Storable};
pub use table::{Entry, Id, Interned, RawIndex, ShortId};
pub(crate) use table::{Owner, Table, View, intern_items};
