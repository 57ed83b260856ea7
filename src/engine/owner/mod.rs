//! What owns tables, their arena and their mode: one table for an `Interner`, or one for each type for
//! a `Context`.
//!
//! A context can be *frozen*, which turns locking on for good and removes every way to insert. A *scope*
//! is a context over such a *base*. It reads the base's table of a type until it stores a value of that
//! type. Its own table then points to the base's, and numbers its values after those. Since the base
//! never changes, no value can be in both.

mod kinds;
mod reader;
mod single;

pub(crate) use self::kinds::{FrozenKinds, Kinds};
pub use self::kinds::{Kind, KindUsage};
pub(crate) use self::reader::{Lineage, Reader};
pub(crate) use self::single::Single;
