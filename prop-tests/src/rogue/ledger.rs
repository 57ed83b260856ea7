//! What a context has handed out, and so must keep to whatever user code does.

use std::collections::BTreeMap;
use std::rc::Rc;

use uniquer::{HeaderSlice, Id};

use super::Cx;
use super::value::{Rogue, Shape};

/// Resolves one handle to the serial numbers of its value's parts.
type Resolver = Rc<dyn Fn(&Cx) -> Option<Vec<usize>>>;

#[derive(Clone, Default)]
pub(super) struct Ledger {
    /// By shape and index.
    entries: BTreeMap<(u8, u32), (Resolver, Vec<usize>)>,
    /// By shape and keys.
    indices: BTreeMap<(u8, Vec<u16>), u32>,
    /// After a lie, equal values may have different handles. Everything else still holds.
    pub(super) was_lied_to: bool,
}

impl Ledger {
    /// Notes that interning `keys` gave `id`.
    pub(super) fn record<T: ?Sized + Shape>(&mut self, cx: &Cx, keys: &[u16], id: Id<T>) {
        let serials = cx[id].serials();
        let resolver: Resolver = Rc::new(move |cx| cx.resolve(id).ok().map(T::serials));
        let entry = self.entries.entry((T::NUMBER, id.index()));
        let (_, first_serials) = entry.or_insert((resolver, serials.clone()));
        assert_eq!(*first_serials, serials, "a handle changed its value");
        assert_eq!(cx.id_at(id.index()), Some(id));

        let first_index = self.indices.entry((T::NUMBER, keys.to_vec()));
        let first_index = *first_index.or_insert(id.index());
        if !self.was_lied_to {
            assert_eq!(cx[id].keys(), keys, "two values share a handle");
            assert_eq!(first_index, id.index(), "a value has two handles");
        }
    }

    pub(super) fn knows<T: ?Sized + Shape>(&self, keys: &[u16]) -> bool {
        self.indices.contains_key(&(T::NUMBER, keys.to_vec()))
    }

    /// Checks that `cx` holds exactly what was recorded.
    pub(super) fn audit(&self, cx: &Cx) {
        for (resolver, serials) in self.entries.values() {
            assert_eq!(resolver(cx).as_ref(), Some(serials));
        }
        self.audit_shape::<Rogue>(cx);
        self.audit_shape::<[Rogue]>(cx);
        self.audit_shape::<HeaderSlice<Rogue, Rogue>>(cx);
    }

    fn audit_shape<T: ?Sized + Shape>(&self, cx: &Cx) {
        let recorded = || self.entries.range((T::NUMBER, 0)..=(T::NUMBER, u32::MAX));
        assert_eq!(cx.len::<T>(), recorded().count());
        let listed = cx.iter::<T>().map(|(id, _)| id.index());
        assert!(listed.eq(recorded().map(|(&(_, index), _)| index)));
    }

    /// Goes back to `base` after a scope ended or a `clear`, and checks that the rest is refused.
    pub(super) fn rewind(&mut self, base: &Self, cx: &Cx) {
        for (place, (resolver, _)) in &self.entries {
            assert_eq!(resolver(cx).is_some(), base.entries.contains_key(place));
        }
        self.clone_from(base);
    }
}
