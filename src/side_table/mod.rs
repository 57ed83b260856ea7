//! Dense maps and sets whose keys are the handles of one owner.

mod map;
mod set;

pub use self::map::IdMap;
pub use self::set::IdSet;
