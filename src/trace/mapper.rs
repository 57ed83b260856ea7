//! What a value's handles are passed through when it is copied.

use alloc::vec::Vec;
use core::fmt;

use super::{Printer, Trace, TraceKind};
use crate::engine::{Lineage, Reader};
use crate::{Id, TraceError};

/// What [`Trace::map_handles`] passes on to its fields. Only the library implements it.
#[expect(private_bounds, reason = "the private trait seals this one")]
pub trait Mapper: MapHandles {
    /// The entries of a map or a set, in an order that depends only on the values of their keys. Mapping
    /// them in that order keeps the new indices the same from run to run.
    fn in_fixed_order<'key, K: Trace + 'key, V>(
        &self,
        entries: impl IntoIterator<Item = (&'key K, V)>,
    ) -> impl Iterator<Item = (&'key K, V)> {
        let mut entries: Vec<_> = entries.into_iter().collect();
        let copying = self.copying();
        entries.sort_by_cached_key(|&(key, _)| {
            copying.digest(&|printer, f| key.fmt_resolved(printer, f))
        });
        entries.into_iter()
    }

    /// Ends the copy with `error`, unless it has failed already. What `map_handles` then returns is dropped.
    fn fail(&self, error: TraceError) {
        self.copying().abandon(error);
    }
}

pub(crate) trait MapHandles {
    fn map_id<T: ?Sized + TraceKind>(&self, id: Id<T>) -> Id<T>;

    fn copying(&self) -> &dyn Copying;
}

/// The calls on a copy under way that need no type.
pub(crate) trait Copying {
    fn source(&self) -> Reader<'_>;

    /// Whose handles a side table holds once they are mapped, if they are `owner`'s now.
    fn map_owner(&self, owner: &Lineage) -> Lineage;

    /// A number that depends on what `write` shows, and not on indices.
    fn digest(&self, write: &dyn Fn(&Printer<'_>, &mut fmt::Formatter<'_>) -> fmt::Result) -> u64;

    fn abandon(&self, error: TraceError);
}
