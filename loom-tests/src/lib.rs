//! The `uniquer-loom-tests` crate.
