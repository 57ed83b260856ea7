//! Saving and loading one whole interner, whose values keep their indices.

mod load;
mod save;

const VERSION: u32 = 1;

/// The most unused indices before a run; a wider gap is bridged by empty runs. Data thus pays for
/// the index space that it takes, and a loader can refuse a wild index without ever refusing a
/// real table.
const MAX_GAP: u32 = 32;
