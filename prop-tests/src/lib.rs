//! What the property tests share with the library's own tests and its fuzz target.

mod hashing;
pub mod rogue;

pub use hashing::{Hashing, TestHasher};
