//! Epoch reclamation: one thread's replaced leaves, waiting to be used again.

use std::collections::VecDeque;
use std::sync::Arc;

use crossbeam_epoch::Guard;

use super::heap::Heap;
use super::leaf::{FULL_BUCKETS, Leaf};
use super::sync::{Acquire, AtomicBool, Release};

/// Set once no inserter can still write to a replaced leaf. The deferred closure holds this and
/// not the leaf, because it may run long after the table is gone.
type Ticket = Arc<AtomicBool>;

/// Full-size leaves only. Smaller ones add up to less than one of those, and larger ones to less
/// than their successor. The list is private to a thread, so it has no ABA problem.
#[derive(Default)]
pub(super) struct Spares(VecDeque<(Leaf, Option<Ticket>)>);

impl Spares {
    /// An empty leaf, reused if one is ready.
    pub(super) fn take(&mut self, buckets: usize, heap: &Heap) -> Leaf {
        // Acquire: pairs with the store in `retire`, which follows every inserter's unpin.
        let is_ready = |(_, ticket): &mut (Leaf, Option<Ticket>)| {
            buckets == FULL_BUCKETS && ticket.as_ref().is_none_or(|ticket| ticket.load(Acquire))
        };
        match self.0.pop_front_if(is_ready) {
            Some((leaf, _)) => {
                leaf.clear();
                leaf
            }
            None => Leaf::new(buckets, heap),
        }
    }

    /// Takes back a leaf that no inserter can have seen.
    pub(super) fn give_back(&mut self, leaf: Leaf) {
        if leaf.buckets() == FULL_BUCKETS {
            self.0.push_front((leaf, None));
        }
    }

    /// Takes a leaf that was just replaced, for reuse once every current pin has ended.
    pub(super) fn retire(&mut self, leaf: Leaf, guard: &Guard) {
        if leaf.buckets() == FULL_BUCKETS {
            let ticket = Ticket::default();
            self.0.push_back((leaf, Some(Arc::clone(&ticket))));
            guard.defer(move || ticket.store(true, Release));
            // Otherwise the closure would wait in this thread's bag for 63 more.
            guard.flush();
        }
    }
}
