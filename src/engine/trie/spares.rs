//! Epoch reclamation: one thread's replaced leaves, waiting to be used again (T5).

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use core::ptr::NonNull;

use crossbeam_epoch::Guard;

use super::bucket::Bucket;
use super::leaf::{FULL_BUCKETS, Leaf};
use crate::engine::memory::Heap;
use crate::engine::sync::{Acquire, AtomicBool, Release, point};

/// Set once no thread can still be freezing or copying a replaced leaf. The deferred closure holds
/// this and not the leaf, because it may run long after the table is gone.
type Ticket = Arc<AtomicBool>;

/// One thread's spare leaves of one trie. Being private to it, the list has no ABA problem.
#[derive(Default)]
pub(in crate::engine) struct Spares {
    /// Full-size leaves only. Leaves of other sizes at least double as they are replaced, so little
    /// memory is lost with them.
    replaced: VecDeque<(NonNull<Bucket>, Option<Ticket>)>,
}

impl Spares {
    /// A leaf that is ready for reuse.
    pub(super) fn take<'trie>(
        &mut self,
        buckets: usize,
        _heap: &'trie Heap,
    ) -> Option<Leaf<'trie>> {
        // Acquire: pairs with the store in `retire`, which follows the end of every such pin.
        let is_set = |ticket: &Ticket| ticket.load(point!("ticket-acquire", Acquire));
        let is_ready = |(_, ticket): &mut (_, Option<Ticket>)| {
            buckets == FULL_BUCKETS && ticket.as_ref().is_none_or(is_set)
        };
        let (first, _) = self.replaced.pop_front_if(is_ready)?;
        // SAFETY: it is a full-size leaf in the same heap.
        Some(unsafe { Leaf::from_parts(first, Leaf::slot_mask_of(buckets)) })
    }

    /// Takes a leaf that no other thread can be freezing or copying.
    pub(super) fn give_back(&mut self, leaf: Leaf<'_>) {
        if leaf.buckets() == FULL_BUCKETS {
            self.replaced.push_front((leaf.first(), None));
        }
    }

    /// Takes a full-size leaf that was just replaced, for reuse once every current pin has ended.
    pub(super) fn retire(&mut self, leaf: Leaf<'_>, guard: &Guard) {
        let ticket = point!("ticket", Ticket::default());
        self.replaced
            .push_back((leaf.first(), Some(Arc::clone(&ticket))));
        guard.defer(move || ticket.store(true, point!("ticket-release", Release)));
        // Otherwise the closure would wait in this thread's bag for 63 more.
        guard.flush();
    }
}
