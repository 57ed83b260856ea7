//! Copying what some roots reach from one owner into another.
//!
//! A value with cells is copied without them, which breaks any cycle. Its cells are filled after the roots,
//! and may reach more such values.

use alloc::collections::VecDeque;
use core::cell::{Cell, RefCell};
use core::fmt;
use core::num::NonZeroU64;

use super::mapper::{Copying, MapHandles};
use super::target::Target;
use super::walk::{Pass, Walk};
use super::{Mapper, Printer, Trace, TraceKind};
use crate::engine::{Lineage, Reader};
use crate::{HandleName, Id, TraceError};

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
        unfilled: RefCell::default(),
        error: Cell::new(None),
    };
    let copied = roots.map_handles(&copier);
    while let Some(Unfilled(bits, fill)) = copier.next_unfilled() {
        fill(&copier, bits).unwrap_or_else(|error| copier.abandon(error));
    }
    copier.error.get().map_or(Ok(copied), Err)
}

struct Copier<'a, O> {
    source: Reader<'a>,
    target: RefCell<&'a mut O>,
    foreign: Foreign,
    digests: Printer<'a>,
    walk: Walk<Self>,
    unfilled: RefCell<VecDeque<Unfilled<Self>>>,
    error: Cell<Option<TraceError>>,
}

/// A handle whose copy has empty cells, and the function that knows its type.
struct Unfilled<C>(NonZeroU64, fn(&C, NonZeroU64) -> Result<(), TraceError>);

impl<O: Target> Copier<'_, O> {
    fn next_unfilled(&self) -> Option<Unfilled<Self>> {
        (self.unfilled.borrow_mut().pop_front()).filter(|_| self.walk.is_running())
    }

    fn fill<T: ?Sized + TraceKind>(&self, bits: NonZeroU64) -> Result<(), TraceError> {
        let id = Id::<T>::from_bits(bits);
        let value = self.source.resolve(id).expect("it has been copied");
        let (fill_cells, copied) = (value.map_cells(self), self.map_id(id));
        if !self.walk.is_running() {
            return Ok(());
        }
        let mut target = self.target.borrow_mut();
        let table = target.reader().table().expect("it has the copy");
        let stored = &*table.resolve(copied).expect("it has the copy");
        let before = table.owned_by(stored);
        fill_cells(stored, target.inherits(copied))
            .ok_or(TraceError::Conflict(HandleName::of(id)))?;
        // A value that shrank meanwhile was changed by another thread, which counts that itself.
        let growth = table.owned_by(stored).saturating_sub(before);
        Ok(target.count_growth::<T>(growth)?)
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
        let (value, has_cells) = value.map_value(self);
        if !walk.is_running() {
            return None;
        }
        if has_cells {
            (self.unfilled.borrow_mut()).push_back(Unfilled(id.bits(), Self::fill::<T>));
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

    fn copying(&self) -> &dyn Copying {
        self
    }
}

impl<O: Target> Copying for Copier<'_, O> {
    fn source(&self) -> Reader<'_> {
        self.source
    }

    fn map_owner(&self, owner: &Lineage) -> Lineage {
        let target = self.target.borrow().reader().lineage();
        // A collection leaves a table of the base's handles as it is.
        let stays = self.foreign == Foreign::Keep && target.includes(owner);
        let moves = self.source.lineage().includes(owner) && !stays;
        if moves { target } else { owner.clone() }
    }

    fn digest(&self, write: &dyn Fn(&Printer<'_>, &mut fmt::Formatter<'_>) -> fmt::Result) -> u64 {
        (self.digests).digest_of(fmt::from_fn(|f| write(&self.digests, f)))
    }

    #[cold]
    fn abandon(&self, error: TraceError) {
        self.error.update(|first| first.or(Some(error)));
        self.walk.abandon();
    }
}

impl<O: Target> Mapper for Copier<'_, O> {}
