//! The `uniquer-ir` crate.
