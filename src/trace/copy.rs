//! Copying what some roots reach from one owner into another.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::num::NonZeroU64;

use super::target::Target;
use super::walk::{Pass, Walk};
use super::{Printer, Trace, TraceKind};
use crate::engine::{Lineage, Reader};
use crate::{HandleName, Id, TraceError};

/// What [`Trace::map_handles`] passes on to its fields. Only the library implements it.
#[expect(private_bounds, reason = "the private trait seals this one")]
pub trait Mapper: MapHandles {
    /// The entries of a map or a set, in an order that depends only on the values of their keys. Mapping
    /// them in that order keeps the new indices the same from run to run.
    fn in_fixed_order<'key, K: Trace + 'key, V>(
        &self,
        entries: impl IntoIterator<Item = (&'key K, V)>,
    ) -> impl Iterator<Item = (&'key K, V)>;
}

pub(crate) trait MapHandles {
    fn map_id<T: ?Sized + TraceKind>(&self, id: Id<T>) -> Id<T>;

    /// Whose handles a side table holds once they are mapped, if they are `owner`'s now.
    fn map_owner(&self, owner: &Lineage) -> Lineage;
}

/// What becomes of a handle that the source does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Foreign {
    Keep,
    Refuse,
}

/// Adds to `target` what `roots` reach in `source`, and returns the roots as they are there.
pub(crate) fn copy<R: Trace>(
    roots: &R,
    source: Reader<'_>,
    target: &mut impl Target,
    foreign: Foreign,
) -> Result<R, TraceError> {
    let copier = Copier {
        source,
        target: RefCell::new(target),
        foreign,
        digests: Printer::of_digests(source),
        walk: Walk::new(),
        error: Cell::new(None),
    };
    let copied = roots.map_handles(&copier);
    copier.error.get().map_or(Ok(copied), Err)
}

struct Copier<'a, O> {
    source: Reader<'a>,
    target: RefCell<&'a mut O>,
    foreign: Foreign,
    digests: Printer<'a>,
    walk: Walk<Self>,
    error: Cell<Option<TraceError>>,
}

impl<O: Target> Copier<'_, O> {
    #[cold]
    fn fail(&self, error: TraceError) {
        self.error.set(Some(error));
        self.walk.abandon();
    }
}

impl<O: Target> Pass for Copier<'_, O> {
    #[inline]
    fn compute<T: ?Sized + TraceKind>(&self, walk: &Walk<Self>, id: Id<T>) -> Option<NonZeroU64> {
        if self.target.borrow().inherits(id) {
            return Some(id.bits());
        }
        let Some(value) = self.source.resolve(id) else {
            if self.foreign == Foreign::Refuse {
                self.fail(TraceError::Foreign(HandleName::of(id)));
            }
            return Some(id.bits());
        };
        let value = value.map_value(self);
        if !walk.is_running() {
            return None;
        }
        let copied = self.target.borrow_mut().add(value);
        let copied = copied.map_err(|error| self.fail(error.into()));
        copied.ok().map(Id::bits)
    }

    fn meet_cycle<T: ?Sized>(&self, _: &Walk<Self>, id: Id<T>) {
        self.fail(TraceError::Cycle(HandleName::of(id)));
    }
}

impl<O: Target> MapHandles for Copier<'_, O> {
    #[inline]
    fn map_id<T: ?Sized + TraceKind>(&self, id: Id<T>) -> Id<T> {
        self.walk.result(self, id).map_or(id, Id::from_bits)
    }

    fn map_owner(&self, owner: &Lineage) -> Lineage {
        let target = self.target.borrow().reader().lineage();
        // A collection leaves a table of the base's handles as it is.
        let stays = self.foreign == Foreign::Keep && target.includes(owner);
        let moves = self.source.lineage().includes(owner) && !stays;
        if moves { target } else { owner.clone() }
    }
}

impl<O: Target> Mapper for Copier<'_, O> {
    fn in_fixed_order<'key, K: Trace + 'key, V>(
        &self,
        entries: impl IntoIterator<Item = (&'key K, V)>,
    ) -> impl Iterator<Item = (&'key K, V)> {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_cached_key(|&(key, _)| self.digests.digest(key));
        entries.into_iter()
    }
}
