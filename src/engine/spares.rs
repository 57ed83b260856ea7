//! Epoch reclamation: one thread's replaced leaves, waiting to be used again.

use std::collections::VecDeque;
use std::sync::Arc;

use crossbeam_epoch::Guard;

use super::bucket::Bucket;
use super::heap::{Heap, Kept};
use super::leaf::{FULL_BUCKETS, Leaf};
use super::node::{Branch, Node};
use super::slab::Slab;
use super::sync::{Acquire, AtomicBool, Release};

/// Set once no inserter can still write to a replaced leaf. The deferred closure holds this and
/// not the leaf, because it may run long after the table is gone.
type Ticket = Arc<AtomicBool>;

/// Some processors fetch cache lines in aligned pairs, and a probe's first two buckets are such a pair.
#[repr(C, align(128))]
struct FullLeaf([Bucket; FULL_BUCKETS]);

/// What one thread builds branches from. Being private to it, the list has no ABA problem.
#[derive(Default)]
pub(super) struct Spares {
    /// Full-size leaves only. Smaller ones add up to less than one of those, and larger ones to
    /// less than their successor.
    replaced: VecDeque<(Leaf, Option<Ticket>)>,
    new_leaves: Slab<FullLeaf>,
    branches: Slab<Branch>,
}

impl Spares {
    /// An empty leaf, reused if one is ready.
    pub(super) fn take(&mut self, buckets: usize, heap: &Heap) -> Leaf {
        if buckets != FULL_BUCKETS {
            return Leaf::new(buckets, heap);
        }
        // Acquire: pairs with the store in `retire`, which follows every inserter's unpin.
        let is_ready = |(_, ticket): &mut (Leaf, Option<Ticket>)| {
            ticket.as_ref().is_none_or(|ticket| ticket.load(Acquire))
        };
        if let Some((leaf, _)) = self.replaced.pop_front_if(is_ready) {
            leaf.clear();
            return leaf;
        }
        let first = self.new_leaves.peek(heap).cast::<Bucket>();
        self.new_leaves.advance();
        // SAFETY: the place is in `heap`, has room for that many, and is now this leaf's alone.
        Leaf(unsafe { Kept::write_slice(first, buckets, |_| Bucket::default()) })
    }

    /// Publishes `branch` in `node`, unless another thread's came first.
    pub(super) fn install(&mut self, branch: Branch, node: &Node, heap: &Heap) -> bool {
        let place = self.branches.peek(heap);
        // SAFETY: the place is unshared, lasts as long as the node, and is kept if it gets published.
        let won = unsafe {
            place.write(branch);
            node.replace(place.as_ptr())
        };
        if won {
            self.branches.advance();
        }
        won
    }

    /// Takes back a leaf that no inserter can have seen.
    pub(super) fn give_back(&mut self, leaf: Leaf) {
        if leaf.buckets() == FULL_BUCKETS {
            self.replaced.push_front((leaf, None));
        }
    }

    /// Takes a leaf that was just replaced, for reuse once every current pin has ended.
    pub(super) fn retire(&mut self, leaf: Leaf, guard: &Guard) {
        if leaf.buckets() == FULL_BUCKETS {
            let ticket = Ticket::default();
            self.replaced.push_back((leaf, Some(Arc::clone(&ticket))));
            guard.defer(move || ticket.store(true, Release));
            // Otherwise the closure would wait in this thread's bag for 63 more.
            guard.flush();
        }
    }
}
