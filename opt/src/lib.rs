//! The `uniquer-opt` crate.
