//! Tests of `uniquer-ir` through its public API.

#![cfg(not(crossbeam_loom))]

mod affine;
mod attributes;
mod converter;
mod custom;
mod dialects;
mod elements;
mod full;
mod loading;
mod nesting;
mod opaque;
mod scopes;
mod struct_conversion;
mod structs;
mod support;
mod threading;
mod types;
