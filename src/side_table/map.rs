//! A value for each of some handles.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;
use core::ops::{Index, IndexMut};

use crate::engine::Lineage;
use crate::error::or_foreign;
use crate::{ForeignHandle, HandleOwner, Id, Mapper, Printer, Schema, Trace, TraceKind};

/// A table may have this many slots for each entry, and for a few more.
const SLOTS_PER_ENTRY: usize = 16;
const SPARE_ENTRIES: usize = 4;

/// A side table: a `V` for each of some handles of one owner, found by index.
///
/// Unlike a `Vec` by [`index`](Id::index), it refuses the handles of another owner or scope. Its memory
/// follows its entries: those whose indices are far above their number wait in a slower map. Among the
/// roots of a collection, its keys count as live, and it comes out as a table for the collected owner.
///
/// ```
/// use uniquer::{Context, IdMap};
///
/// let base = Context::new().freeze();
/// let (mut ours, theirs) = (base.scope(), base.scope());
/// let (name, other) = (ours.intern_str("x"), theirs.intern_str("y"));
/// assert_eq!(name.index(), other.index());
///
/// let mut uses = IdMap::new(&ours);
/// *uses.get_or_insert_with(name, || 0) += 1;
/// assert_eq!((uses.get(name), uses.get(other)), (Some(&1), None));
/// assert!(uses.try_insert(other, 5).is_err());
///
/// ours.collect(&mut uses);
/// assert_eq!(uses[ours.intern_str("x")], 1);
/// ```
pub struct IdMap<T: ?Sized, V> {
    owner: Lineage,
    slots: Vec<Option<(Id<T>, V)>>,
    /// The entries whose indices are beyond the slots.
    distant: BTreeMap<u32, (Id<T>, V)>,
    len: usize,
}

impl<T: ?Sized, V> IdMap<T, V> {
    /// An empty table for the handles of `owner`, those of its bases included.
    pub fn new(owner: &impl HandleOwner) -> Self {
        Self::of_lineage(owner.reader().lineage())
    }

    pub(crate) fn of_lineage(owner: Lineage) -> Self {
        Self {
            owner,
            slots: Vec::new(),
            distant: BTreeMap::new(),
            len: 0,
        }
    }

    /// The number of entries.
    #[must_use]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no entry.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether `id` has a value.
    #[inline]
    #[must_use]
    pub fn contains_key(&self, id: Id<T>) -> bool {
        self.get(id).is_some()
    }

    /// The value of `id`. A foreign handle has none.
    #[inline]
    #[must_use]
    pub fn get(&self, id: Id<T>) -> Option<&V> {
        let (key, value) = match self.slots.get(id.index() as usize) {
            Some(slot) => slot.as_ref()?,
            None => self.distant.get(&id.index())?,
        };
        (*key == id).then_some(value)
    }

    /// As [`get`](Self::get).
    #[inline]
    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut V> {
        let (key, value) = match self.slots.get_mut(id.index() as usize) {
            Some(slot) => slot.as_mut()?,
            None => self.distant.get_mut(&id.index())?,
        };
        (*key == id).then_some(value)
    }

    /// Sets the value of `id`, and returns the one that it had.
    ///
    /// # Panics
    /// If `id` is foreign.
    #[inline]
    #[track_caller]
    pub fn insert(&mut self, id: Id<T>, value: V) -> Option<V> {
        or_foreign(self.try_insert(id, value).ok(), id)
    }

    /// As [`insert`](Self::insert).
    ///
    /// # Errors
    /// If `id` is foreign.
    #[inline]
    pub fn try_insert(&mut self, id: Id<T>, value: V) -> Result<Option<V>, ForeignHandle> {
        if !self.owner.issued(id) {
            return Err(ForeignHandle);
        }
        Ok(self.place(id, value))
    }

    /// The value of `id`, which `make` gives if there is none.
    ///
    /// # Panics
    /// If `id` is foreign.
    #[inline]
    #[track_caller]
    pub fn get_or_insert_with(&mut self, id: Id<T>, make: impl FnOnce() -> V) -> &mut V {
        if !self.contains_key(id) {
            self.insert(id, make());
        }
        &mut self[id]
    }

    /// Takes the value of `id` out.
    pub fn remove(&mut self, id: Id<T>) -> Option<V> {
        self.get(id)?;
        let (_, value) = match self.slots.get_mut(id.index() as usize) {
            Some(slot) => slot.take()?,
            None => self.distant.remove(&id.index())?,
        };
        self.len -= 1;
        Some(value)
    }

    /// Keeps only the entries that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(Id<T>, &mut V) -> bool) {
        for slot in &mut self.slots {
            let removed = slot.take_if(|(id, value)| !keep(*id, value));
            self.len -= usize::from(removed.is_some());
        }
        for _removed in self
            .distant
            .extract_if(.., |_, (id, value)| !keep(*id, value))
        {
            self.len -= 1;
        }
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        self.len = 0;
        self.slots.clear();
        self.distant.clear();
    }

    /// The entries in index order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Id<T>, &V)> {
        self.entries().map(|(&id, value)| (id, value))
    }

    /// As [`iter`](Self::iter).
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = (Id<T>, &mut V)> {
        let entries = self
            .slots
            .iter_mut()
            .flatten()
            .chain(self.distant.values_mut());
        entries.map(|(id, value)| (*id, value))
    }

    pub(super) fn entries(&self) -> impl DoubleEndedIterator<Item = (&Id<T>, &V)> {
        let entries = self.slots.iter().flatten().chain(self.distant.values());
        entries.map(|(id, value)| (id, value))
    }

    #[inline]
    fn place(&mut self, id: Id<T>, value: V) -> Option<V> {
        let old = if self.deserves_slot(id.index()) {
            self.fill_slot((id, value))
        } else {
            self.distant.insert(id.index(), (id, value))
        };
        self.len += usize::from(old.is_none());
        while let Some((&index, _)) = self.distant.first_key_value()
            && self.deserves_slot(index)
            && let Some((_, entry)) = self.distant.pop_first()
        {
            self.fill_slot(entry);
        }
        old.map(|(_, value)| value)
    }

    #[inline]
    fn deserves_slot(&self, index: u32) -> bool {
        let index = index as usize;
        index < self.slots.len() || index / SLOTS_PER_ENTRY < self.len + SPARE_ENTRIES
    }

    #[inline]
    fn fill_slot(&mut self, entry: (Id<T>, V)) -> Option<(Id<T>, V)> {
        let index = entry.0.index() as usize;
        if index >= self.slots.len() {
            self.slots.resize_with(index + 1, || None);
        }
        self.slots[index].replace(entry)
    }
}

#[cold]
#[track_caller]
fn no_entry<T: ?Sized>(id: Id<T>) -> ! {
    panic!(
        "the side table has no entry for {}",
        crate::HandleName::of(id)
    )
}

impl<T: ?Sized, V> Index<Id<T>> for IdMap<T, V> {
    type Output = V;

    #[inline]
    #[track_caller]
    fn index(&self, id: Id<T>) -> &V {
        let Some(value) = self.get(id) else {
            no_entry(id)
        };
        value
    }
}

impl<T: ?Sized, V> IndexMut<Id<T>> for IdMap<T, V> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, id: Id<T>) -> &mut V {
        let Some(value) = self.get_mut(id) else {
            no_entry(id)
        };
        value
    }
}

/// Panics at a foreign handle.
impl<T: ?Sized, V> Extend<(Id<T>, V)> for IdMap<T, V> {
    fn extend<I: IntoIterator<Item = (Id<T>, V)>>(&mut self, entries: I) {
        for (id, value) in entries {
            self.insert(id, value);
        }
    }
}

impl<T: ?Sized, V: Clone> Clone for IdMap<T, V> {
    fn clone(&self) -> Self {
        Self {
            owner: self.owner.clone(),
            slots: self.slots.clone(),
            distant: self.distant.clone(),
            len: self.len,
        }
    }
}

impl<T: ?Sized, V: PartialEq> PartialEq for IdMap<T, V> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: ?Sized, V: Eq> Eq for IdMap<T, V> {}

impl<T: ?Sized, V: fmt::Debug> fmt::Debug for IdMap<T, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<T: ?Sized + TraceKind, V: Trace> Trace for IdMap<T, V> {
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        let mut map = Self::of_lineage(mapper.copying().map_owner(&self.owner));
        for (id, value) in mapper.in_fixed_order(self.entries()) {
            map.place(id.map_handles(mapper), value.map_handles(mapper));
        }
        map
    }

    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printer.map(self.entries(), f)
    }

    fn describe(schema: &mut Schema) {
        <[(Id<T>, V)]>::describe(schema);
    }
}
