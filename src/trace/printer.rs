//! Printing through handles, as text or into a digest.

use core::cell::Cell;
use core::fmt::{self, Write};
use core::num::NonZeroU64;

use super::walk::{Pass, Walk};
use super::{Trace, TraceKind};
use crate::engine::Reader;
use crate::{HandleName, Id};

/// Text shows handles this deep, and this many behind each outermost one.
const MAX_DEPTH: u32 = 256;
const MAX_SHOWN: u32 = 100_000;

/// What [`Trace::fmt_resolved`] passes its fields through.
pub struct Printer<'a> {
    pub(super) source: Reader<'a>,
    mode: Mode<'a>,
}

enum Mode<'a> {
    Text {
        depth: Cell<u32>,
        shown: Cell<u32>,
    },
    /// The text goes into `state`. A handle adds its value's digest, which is computed once.
    Digest {
        state: Digest,
        walk: Walk<Printer<'a>>,
    },
}

impl<'a> Printer<'a> {
    pub(super) fn of_text(source: Reader<'a>) -> Self {
        let (depth, shown) = Default::default();
        let mode = Mode::Text { depth, shown };
        Self { source, mode }
    }

    pub(super) fn of_digests(source: Reader<'a>) -> Self {
        let (state, walk) = (Digest::default(), Walk::new());
        let mode = Mode::Digest { state, walk };
        Self { source, mode }
    }

    /// `value`, with its handles shown as their values.
    pub fn debug<V: ?Sized + Trace>(&self, value: &V) -> impl fmt::Debug {
        fmt::from_fn(move |f| value.fmt_resolved(self, f))
    }

    /// Writes the entries of a map, whose order has no meaning.
    ///
    /// # Errors
    /// Those of `f`.
    pub fn map<'entry, K: Trace + 'entry, V: Trace + 'entry>(
        &self,
        entries: impl IntoIterator<Item = (&'entry K, &'entry V)>,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let entries = entries.into_iter();
        let entries = entries.map(|(key, value)| (self.debug(key), self.debug(value)));
        match &self.mode {
            Mode::Text { .. } => f.debug_map().entries(entries).finish(),
            Mode::Digest { state, .. } => state.add_unordered(entries),
        }
    }

    /// Writes the items of a set, whose order has no meaning.
    ///
    /// # Errors
    /// Those of `f`.
    pub fn set<'item, K: Trace + 'item>(
        &self,
        items: impl IntoIterator<Item = &'item K>,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let items = items.into_iter().map(|item| self.debug(item));
        match &self.mode {
            Mode::Text { .. } => f.debug_set().entries(items).finish(),
            Mode::Digest { state, .. } => state.add_unordered(items),
        }
    }

    pub(super) fn handle<T: ?Sized + TraceKind>(
        &self,
        id: Id<T>,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let (depth, shown) = match &self.mode {
            Mode::Text { depth, shown } => (depth, shown),
            Mode::Digest { state, walk } => {
                return state.add_number(walk.result(self, id).map_or(0, NonZeroU64::get));
            }
        };
        if depth.get() == 0 {
            shown.set(0);
        }
        if depth.get() == MAX_DEPTH || shown.get() == MAX_SHOWN {
            return f.write_str("..");
        }
        shown.update(|shown| shown + 1);
        depth.update(|depth| depth + 1);
        let result = self.value_of(id, f);
        depth.update(|depth| depth - 1);
        result
    }

    fn value_of<T: ?Sized + TraceKind>(
        &self,
        id: Id<T>,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        match self.source.resolve(id) {
            // A cycle through cells has no digest that ignores where the walk entered it.
            Some(value) if matches!(self.mode, Mode::Digest { .. }) => value.fmt_identity(self, f),
            Some(value) => value.fmt_resolved(self, f),
            None => write!(f, "<foreign {}>", HandleName::of(id)),
        }
    }

    /// A number that depends on `text` and on the values that it shows, and not on their indices.
    pub(super) fn digest_of(&self, text: impl fmt::Debug) -> u64 {
        match &self.mode {
            Mode::Digest { state, .. } => state.of(text),
            Mode::Text { .. } => unreachable!("only a printer of digests is asked for one"),
        }
    }
}

impl Pass for Printer<'_> {
    fn compute<T: ?Sized + TraceKind>(&self, walk: &Walk<Self>, id: Id<T>) -> Option<NonZeroU64> {
        let digest = self.digest_of(fmt::from_fn(|f| self.value_of(id, f)));
        NonZeroU64::new(digest.max(2)).filter(|_| walk.is_running())
    }

    /// The handle adds nothing to the digest. A copy reports a cycle that it cannot make.
    fn meet_cycle<T: ?Sized>(&self, _: &Walk<Self>, _: Id<T>) {}
}

/// A hash without a seed, since the order that it gives must be the same in every run. Two keys with one
/// digest are both kept, and only their order is left open.
#[derive(Default)]
struct Digest(Cell<u64>);

impl Digest {
    fn mix(&self, number: u64) {
        // The golden ratio: an odd number with no pattern in its bits.
        const FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;
        (self.0).update(|state| (state.rotate_left(29) ^ !number).wrapping_mul(FACTOR));
    }

    /// The digest of `text` alone. The one under way is put back.
    fn of(&self, text: impl fmt::Debug) -> u64 {
        let outer = self.0.take();
        // A `Debug` that fails by itself has written all that it will.
        let _ = write!({ self }, "{text:?}");
        self.mix(self.0.get() >> u32::BITS);
        self.0.replace(outer)
    }

    fn add_number(&self, number: u64) -> fmt::Result {
        self.mix(number);
        Ok(())
    }

    fn add_unordered(&self, items: impl Iterator<Item: fmt::Debug>) -> fmt::Result {
        self.add_number(items.map(|item| self.of(item)).fold(0, u64::wrapping_add))
    }
}

impl Write for &Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.mix(byte.into()));
        Ok(())
    }
}
