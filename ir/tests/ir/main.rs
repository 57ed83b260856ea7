//! Tests of `uniquer-ir` through its public API.

#![cfg(not(crossbeam_loom))]

mod affine;
#[expect(dead_code, reason = "the library's own tests use the rest")]
#[path = "../../../tests/memory/allocator.rs"]
mod allocator;
mod attributes;
mod collecting;
mod converter;
mod custom;
mod dialects;
mod elements;
mod full;
mod importing;
mod loading;
mod memory;
mod nesting;
mod opaque;
mod samples;
mod scopes;
mod struct_conversion;
mod structs;
mod support;
mod threading;
mod types;
