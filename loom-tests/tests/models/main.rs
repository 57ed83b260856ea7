//! loom models of the shipped engine.
#![cfg(crossbeam_loom)]

mod harness;
