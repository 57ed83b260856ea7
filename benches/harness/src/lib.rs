//! Everything in the benchmark that does not depend on `uniquer`.
//!
//! It is a crate of its own so that a change to the engine does not recompile the peers.

mod bench;
pub mod forest;
pub mod key;
pub mod load;
pub mod memory;
pub mod peers;
pub mod plan;
pub mod report;
pub mod results;
pub mod sample;
pub mod subject;
mod team;
pub mod workspace;
