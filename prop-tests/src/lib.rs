//! The `uniquer-prop-tests` crate.
