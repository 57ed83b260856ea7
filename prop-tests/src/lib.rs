//! What the property tests share with the library's own tests and its fuzz targets.

pub mod graph;
mod hashing;
pub mod rogue;

pub use hashing::{Hashing, TestHasher};
