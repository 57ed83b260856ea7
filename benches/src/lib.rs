//! The `uniquer-benches` crate.
