//! The shared library. As an example, `cargo test` builds it with the same features as its host.

pub use uniquer_plugin_tests::UNIQUER_PLUGIN_CALLS;
