#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

#[cfg(doctest)]
mod compile_fail;
mod context;
mod engine;
mod error;
mod header_key;
mod interner;
mod iter;
mod methods;
#[cfg(feature = "serde")]
mod saving;
mod symbol;

pub use context::{Context, FrozenContext, ThreadPool, Threading, ThreadingError};
#[cfg(any(crossbeam_loom, uniquer_steps))]
pub use engine::inspect;
pub use engine::{
    DefaultHashBuilder, DefaultHasher, Entry, HeaderSlice, Id, InternClone, Internable, Interned,
    Kind, KindUsage, Source,
};
pub use equivalent::Equivalent;
pub use error::{CapacityError, ForeignHandle, TableInUse};
pub use interner::Interner;
pub use iter::Iter;
#[doc(hidden)]
pub use symbol::support as __symbol;
pub use symbol::{OwnedSymbolType, Symbol, SymbolTable, SymbolType};
