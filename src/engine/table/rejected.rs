//! The memory of a search that has to start again.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use crate::engine::store::Locator;

/// The locators that one call has compared and found different. User code that changes the table
/// forces another pass, so running it again on each pass could go on for ever.
#[derive(Default)]
pub(super) struct Rejected {
    locators: RefCell<Vec<Locator>>,
    /// The length of the sorted prefix, from earlier passes.
    earlier: Cell<usize>,
}

impl Rejected {
    pub(super) fn start_pass(&self) {
        let mut locators = self.locators.borrow_mut();
        locators.sort_unstable();
        self.earlier.set(locators.len());
    }

    pub(super) fn compare_once(&self, locator: Locator, is_match: impl FnOnce() -> bool) -> bool {
        let mut locators = self.locators.borrow_mut();
        if locators[..self.earlier.get()]
            .binary_search(&locator)
            .is_ok()
        {
            return false;
        }
        let matches = is_match();
        if !matches {
            locators.push(locator);
        }
        matches
    }
}
