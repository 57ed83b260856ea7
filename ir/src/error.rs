//! The crate's one error type.

use std::fmt;
use std::sync::Arc;

use uniquer::{CapacityError, ForeignHandle};

/// The result of an operation that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused. Its `Display` names the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Arc<(ErrorKind, String)>);

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The parameters describe no valid type, attribute or name.
    Invalid,
    /// A handle belongs to another context, or to a scope that has ended.
    ForeignHandle,
    /// The context is full.
    Capacity,
    /// Something that is defined once was defined again, differently, or a mutation re-entered itself.
    Conflict,
    /// A scope tried to change its base.
    Frozen,
    /// A dialect was asked for by its own constructor, directly or through a dependency.
    DialectLoading,
    /// A type has no conversion.
    Conversion,
    /// A type nests deeper than [`MAX_CONVERSION_DEPTH`](crate::MAX_CONVERSION_DEPTH).
    TooDeep,
    /// An affine expression divided by zero or left the range of `i64`.
    Arithmetic,
}

impl Error {
    /// Makes an error, for a verifier, a dialect's constructor or a conversion callback.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Arc::new((kind, message.to_string())))
    }

    /// Makes an error of the kind [`ErrorKind::Invalid`].
    #[cold]
    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

impl From<CapacityError> for Error {
    fn from(error: CapacityError) -> Self {
        Self::new(ErrorKind::Capacity, error)
    }
}

impl From<ForeignHandle> for Error {
    fn from(error: ForeignHandle) -> Self {
        Self::new(ErrorKind::ForeignHandle, error)
    }
}

/// Returns an error of the given kind, `Invalid` unless named.
macro_rules! refuse {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+)))
    };
    ($($message:tt)+) => {
        $crate::error::refuse!(Invalid, $($message)+)
    };
}

/// Refuses unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($refusal:tt)+) => {
        if !$condition {
            $crate::error::refuse!($($refusal)+)
        }
    };
}

pub(crate) use {ensure, refuse};

/// Unwraps the result of a constructor that only a foreign handle or a full context can fail.
#[inline]
#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
