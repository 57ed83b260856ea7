//! The arena and the growing array, on their own.

use uniquer::inspect::{Memory, model_arenas};
use uniquer_loom_tests::{model, race, sometimes};

use crate::{Prize, lost};

/// Both threads open the first chunk, take from it, and outgrow it.
#[test]
fn allocations_are_disjoint() {
    model(2, || {
        model_arenas(true);
        let memory = Memory::default();
        let allocate = || [8, 8, 600].map(|bytes| memory.allocate(bytes));
        let (first, second) = race(allocate, allocate);
        model_arenas(false);
        let mut ranges = [first, second].concat();
        ranges.sort_by_key(|range| range.start);
        assert!(
            ranges.is_sorted_by(|low, high| low.end <= high.start),
            "{ranges:?}"
        );
        sometimes("both open a chunk", lost(Prize::Chunk));
    });
}

#[test]
fn a_cell_is_set_while_the_array_grows() {
    model(3, || {
        let memory = Memory::default();
        memory.set(0, 10);
        let stayed = race(
            || memory.set(1, 11),
            || (memory.get(1), memory.set(2, 12), memory.set(1, 21)),
        );
        assert!(stayed.0 == stayed.1.2 && stayed.1.0.is_none_or(|seen| seen == stayed.0));
        sometimes("both want one cell", lost(Prize::Cell));
        assert_eq!(
            [0, 1, 2].map(|position| memory.get(position)),
            [10, stayed.0, 12].map(Some)
        );
        sometimes(
            "a frozen cell makes the first thread help",
            lost(Prize::Array),
        );
    });
}
