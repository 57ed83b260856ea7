//! Tests of the layers above the engine: threading, parallel helpers, symbols and saving.

#![forbid(unsafe_code)]

#[cfg(all(feature = "rayon", target_os = "linux"))]
mod owned_pool;
mod parallel;
mod saving;
mod states;
mod support;
mod symbol_forms;
mod symbols;
