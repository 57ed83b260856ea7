//! Writing an interner as `(version, len, [(first index, [value])])`.

use alloc::vec;
use alloc::vec::Vec;
use std::hash::BuildHasher;

use serde::{Serialize, Serializer};

use super::{MAX_GAP, VERSION};
use crate::{Internable, Interner};

/// Saves the values with their indices, as they were at one moment of this call. Other threads'
/// calls wait while the values are listed, as for a mode change, and go on while they are written.
///
/// ```
/// use uniquer::Interner;
///
/// let names = Interner::<str>::new();
/// let index = names.intern("main").index();
/// let saved = serde_json::to_string(&(&names, index))?;
///
/// let (loaded, index): (Interner<str>, u32) = serde_json::from_str(&saved)?;
/// assert_eq!(loaded.id_at(index), loaded.get("main"));
/// assert_eq!(loaded.value_at(index), Some("main"));
/// # Ok::<(), serde_json::Error>(())
/// ```
impl<T: ?Sized + Internable + Serialize, S: BuildHasher> Serialize for Interner<T, S> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let mut runs: Vec<(u32, Vec<&T>)> = Vec::new();
        let (mut len, mut end) = (0_u32, 0);
        for (id, value) in self.snapshot() {
            while id.index() - end > MAX_GAP {
                end += MAX_GAP;
                runs.push((end, Vec::new()));
            }
            match runs.last_mut() {
                Some((_, values)) if id.index() == end => values.push(value),
                _ => runs.push((id.index(), vec![value])),
            }
            (len, end) = (len + 1, id.index() + 1);
        }
        (VERSION, len, runs).serialize(serializer)
    }
}
