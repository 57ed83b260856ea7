//! The engine: all of the crate's `unsafe`, behind a safe front. It knows nothing of symbols or
//! pools. `docs/architecture.md` has a map of these modules and the protocol that they follow.
//!
//! The large steps of a call are `inline(always)` only outside debug builds. In those, each would
//! keep room of its own in the frame, tens of kilobytes in all, while user code recurses above it.

#![allow(unsafe_code)]

mod batch;
mod bucket;
mod bytes;
mod chains;
mod directory;
mod draft;
mod gathered;
mod handle;
mod hasher;
mod heap;
mod index;
mod insert;
#[cfg(any(crossbeam_loom, uniquer_steps))]
pub mod inspect;
mod kinds;
mod leaf;
mod mode;
mod node;
mod outcome;
mod pages;
mod plain;
mod publish;
mod record;
mod rejected;
mod replay;
mod seat;
mod shape;
mod slab;
mod solo;
mod spares;
mod store;
pub(crate) mod sync;
mod table;
#[cfg(all(test, not(crossbeam_loom)))]
mod tests;
mod trie;
mod view;
mod worker;

pub(crate) use bucket::Hash32;
pub(crate) use bytes::same_items;
pub(crate) use gathered::intern_items;
pub use handle::{Entry, Id, Interned};
pub use hasher::{DefaultHashBuilder, DefaultHasher};
pub(crate) use kinds::{FrozenKinds, Kinds};
pub use kinds::{Kind, KindUsage};
pub(crate) use mode::Family;
#[cfg(feature = "serde")]
pub(crate) use seat::on_one_seat;
pub use shape::{HeaderSlice, InternClone, Internable, Source};
pub(crate) use solo::Solo;
pub(crate) use table::Table;
pub(crate) use view::View;
