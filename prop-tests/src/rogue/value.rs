//! A value whose `Hash`, `Eq`, `Clone` and `Drop` misbehave as the script says.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};

use uniquer::{HeaderSlice, Kind};

use super::misbehave;

thread_local! {
    /// Whether each value made on this thread is alive, by serial number.
    static ALIVE: RefCell<Vec<bool>> = const { RefCell::new(Vec::new()) };
}

/// Checks that every value made on this thread has been dropped.
pub(super) fn assert_all_dropped() {
    assert!(!ALIVE.take().contains(&true), "a value was never dropped");
}

pub(super) struct Rogue {
    key: u16,
    /// On the heap, so that a sanitizer sees a use after the drop.
    serial: Box<usize>,
}

impl Rogue {
    pub(super) fn new(key: u16) -> Self {
        let serial = ALIVE.with_borrow_mut(|alive| {
            alive.push(true);
            Box::new(alive.len() - 1)
        });
        Self { key, serial }
    }

    pub(super) fn serial(&self) -> usize {
        let is_alive = ALIVE.with_borrow(|alive| alive[*self.serial]);
        assert!(is_alive, "a value was used after its drop");
        *self.serial
    }

    pub(super) fn key(&self) -> u16 {
        self.serial();
        self.key
    }
}

// Each reads the value after misbehaving, when the table may have changed under it.
impl Hash for Rogue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let lie = misbehave(true);
        state.write_u16(self.key() ^ u16::from(lie));
    }
}

impl PartialEq for Rogue {
    fn eq(&self, other: &Self) -> bool {
        misbehave(true) ^ (self.key() == other.key())
    }
}

impl Eq for Rogue {}

impl Clone for Rogue {
    fn clone(&self) -> Self {
        let lie = misbehave(true);
        Self::new(self.key() ^ u16::from(lie))
    }
}

impl Drop for Rogue {
    fn drop(&mut self) {
        let serial = self.serial();
        ALIVE.with_borrow_mut(|alive| alive[serial] = false);
        misbehave(false);
    }
}

/// The three shapes that hold rogues.
pub(super) trait Shape: Kind {
    const NUMBER: u8;

    fn parts(&self) -> Vec<&Rogue>;

    fn serials(&self) -> Vec<usize> {
        self.parts().into_iter().map(Rogue::serial).collect()
    }

    fn keys(&self) -> Vec<u16> {
        self.parts().into_iter().map(Rogue::key).collect()
    }
}

impl Shape for Rogue {
    const NUMBER: u8 = 0;

    fn parts(&self) -> Vec<&Rogue> {
        vec![self]
    }
}

impl Shape for [Rogue] {
    const NUMBER: u8 = 1;

    fn parts(&self) -> Vec<&Rogue> {
        self.iter().collect()
    }
}

impl Shape for HeaderSlice<Rogue, Rogue> {
    const NUMBER: u8 = 2;

    fn parts(&self) -> Vec<&Rogue> {
        std::iter::once(&self.header).chain(&self.slice).collect()
    }
}
