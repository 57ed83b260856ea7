//! What can go wrong when interning or resolving.

use std::error::Error;
use std::fmt;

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

/// A handle came from another interner or context, from an ended scope, or from before a `clear`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForeignHandle;

impl fmt::Display for ForeignHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the handle belongs to another interner, an ended scope or a cleared table")
    }
}

impl Error for ForeignHandle {}

/// A symbol type was asked to adopt a table after it had started to use another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableInUse;

impl fmt::Display for TableInUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("this symbol type already uses another table: adopt one before any other use")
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
