// Of two definitions of a link the first counts, so these replace the README's paths.
#![doc = include_str!("manual_links.md")]
#![doc = concat!("[chart]: ", include_str!("../docs/benchmarks/headline.url"))]
#![doc = include_str!("../README.md")]
#![cfg_attr(not(test), no_std)]
#![deny(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;
// Cargo cannot leave a dependency out when a feature is on.
#[cfg(feature = "std")]
use spin as _;

mod any_id;
mod as_kind;
mod collection;
#[cfg(doctest)]
mod compile_fail;
mod context;
mod engine;
mod error;
mod header_key;
mod interner;
mod iter;
#[cfg(any(doc, doctest))]
pub mod manual;
mod methods;
mod owned;
mod parts;
#[cfg(feature = "serde")]
mod saving;
mod side_table;
mod symbol;
mod trace;

pub use any_id::AnyId;
pub use as_kind::AsKind;
pub use context::{Context, ContextReader, FrozenContext, Threading};
#[cfg(feature = "std")]
pub use context::{ThreadPool, ThreadingError, new_thread_pool, shared_thread_pool};
#[cfg(any(crossbeam_loom, uniquer_steps))]
pub use engine::inspect;
pub use engine::{
    DefaultHashBuilder, DefaultHasher, Entry, HeaderSlice, Id, InternClone, Internable, Interned,
    Kind, KindUsage, ShortId, Source, Storable,
};
pub use equivalent::Equivalent;
pub use error::{CapacityError, ForeignHandle, HandleName, TableInUse, TraceError};
pub use interner::Interner;
pub use iter::Iter;
#[cfg(feature = "serde")]
pub use saving::Snapshot;
pub use side_table::{IdMap, IdSet};
#[doc(hidden)]
pub use symbol::support as __symbol;
pub use symbol::{
    ExtraKeywords, GlobalSymbolType, OwnedSymbolType, Symbol, SymbolTable, SymbolText, SymbolType,
};
pub use trace::{DynMapper, HandleOwner, HandleType, Mapper, Printer, Schema, Trace, TraceKind};
#[cfg(feature = "derive")]
pub use uniquer_derive::Trace;
