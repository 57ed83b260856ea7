//! What can go wrong when interning or resolving.

use core::error::Error;
use core::fmt;

use crate::{AnyId, Id};

/// A new value did not fit. Nothing was stored, and everything stored earlier is intact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CapacityError {
    /// Every 32-bit index is taken.
    Indices,
    /// One string or slice has 2^32 items, or those of one table fill its addresses. These reach 12 to
    /// 16 GiB, and more with an element alignment above 4.
    Storage,
    /// The limit given to `set_memory_limit` was reached.
    MemoryLimit {
        /// That limit, in bytes.
        limit: usize,
    },
}

impl fmt::Display for CapacityError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Indices => {
                f.write_str("the index space is full: a table holds under 2^32 values")
            }
            Self::Storage => f.write_str(
                "the value does not fit: a string or slice has under 2^32 items, \
                 and all those of a table take at most 12 to 16 GiB",
            ),
            Self::MemoryLimit { limit } => {
                write!(f, "the memory limit of {limit} bytes is reached")
            }
        }
    }
}

impl Error for CapacityError {}

/// A handle came from another interner or context, from an ended scope, or from before a `clear` or a
/// `collect`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForeignHandle;

impl fmt::Display for ForeignHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the handle {BELONGS_ELSEWHERE}")
    }
}

impl Error for ForeignHandle {}

const BELONGS_ELSEWHERE: &str =
    "belongs to another interner, an ended scope, or a table that was cleared or collected";

/// The type and the index of a handle, for a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HandleName {
    /// The name of the value's type, for people to read.
    pub type_name: &'static str,
    /// The handle's [`index`](Id::index).
    pub index: u32,
}

impl HandleName {
    pub(crate) fn of<T: ?Sized>(id: Id<T>) -> Self {
        Self::at::<T>(id.index())
    }

    pub(crate) fn at<T: ?Sized>(index: u32) -> Self {
        Self {
            type_name: core::any::type_name::<T>(),
            index,
        }
    }
}

impl fmt::Display for HandleName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Id<{}>({})", self.type_name, self.index)
    }
}

/// Why the values that some roots reach could not be collected, imported, saved or loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TraceError {
    /// A value did not fit.
    Capacity(CapacityError),
    /// This handle is not one of the owner that the values were to come from.
    Foreign(HandleName),
    /// This handle's value is a part of itself, in damaged data or through a cell that
    /// [`Trace::without_cells`](crate::Trace::without_cells) does not empty.
    Cycle(HandleName),
    /// The destination has this handle's value already, and cannot take what is in its cells.
    Conflict(HandleName),
    /// A value was met whose handles cannot be found or followed.
    Untraceable {
        /// The name of its type, for people to read.
        type_name: &'static str,
    },
    /// The copies of two unequal values are equal, so a `Trace` or a `Clone` has lost something.
    Merged {
        /// The name of their type, for people to read.
        type_name: &'static str,
    },
}

impl From<CapacityError> for TraceError {
    fn from(error: CapacityError) -> Self {
        Self::Capacity(error)
    }
}

impl fmt::Display for TraceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capacity(error) => error.fmt(f),
            Self::Foreign(name) => write!(f, "the handle {name} {BELONGS_ELSEWHERE}"),
            Self::Cycle(name) => write!(f, "the value of {name} is a part of itself"),
            Self::Conflict(name) => {
                write!(
                    f,
                    "the destination has the value of {name}, with other contents"
                )
            }
            Self::Untraceable { type_name } => write!(f, "a {type_name} cannot be traced"),
            Self::Merged { type_name } => {
                write!(
                    f,
                    "two values of {type_name} became equal when they were copied"
                )
            }
        }
    }
}

impl Error for TraceError {}

/// A symbol type was asked to adopt a table, or a table to add keywords, after it had started without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableInUse;

impl fmt::Display for TableInUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the symbol table is already in use: adopt a table or add keywords before any other use")
    }
}

impl Error for TableInUse {}

/// Unwraps `result` for the calls that panic, with the error's own words as the message.
#[inline(always)]
#[track_caller]
pub(crate) fn or_panic<T, E: Error>(result: Result<T, E>) -> T {
    #[cold]
    #[inline(never)]
    #[track_caller]
    fn fail(error: impl Error) -> ! {
        panic!("{error}")
    }
    match result {
        Ok(value) => value,
        Err(error) => fail(error),
    }
}

/// Unwraps what was found for `id`, with a message that names it.
#[inline(always)]
#[track_caller]
pub(crate) fn or_foreign<T: ?Sized, V>(found: Option<V>, id: impl AnyId<Value = T>) -> V {
    #[cold]
    #[inline(never)]
    #[track_caller]
    fn fail<T: ?Sized>(id: impl AnyId<Value = T>) -> ! {
        panic!("{}", TraceError::Foreign(id.name()))
    }
    match found {
        Some(value) => value,
        None => fail(id),
    }
}
