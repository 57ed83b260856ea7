//! What the expansion of `symbols!` calls. None of it is public API.

use alloc::boxed::Box;
use core::cmp::Ordering;
use core::num::NonZeroU32;

use once_cell::race::{OnceBox, OnceRef};

#[cfg(feature = "serde")]
pub use serde;

use super::{SymbolTable, SymbolType};
use crate::TableInUse;
#[cfg(feature = "serde")]
pub use crate::saving::symbols::{load_index, load_text};

/// One more than an index, which leaves zero to `Option`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RawSymbol(NonZeroU32);

const _: () = assert!(size_of::<Option<super::Symbol>>() == 4);

impl RawSymbol {
    /// No table gives out the index `u32::MAX`.
    #[inline(always)]
    pub const fn new(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index))
    }

    #[inline(always)]
    pub const fn index(self) -> u32 {
        self.0.get() - 1
    }
}

/// A process-wide table.
pub struct GlobalTable<K: 'static> {
    /// `own`, or that of another copy of the library.
    in_use: OnceRef<'static, SymbolTable<K>>,
    /// Threads that race for the first use each build one, and one is kept.
    own: OnceBox<SymbolTable<K>>,
}

impl<K: SymbolType> GlobalTable<K> {
    pub const fn empty() -> Self {
        Self {
            in_use: OnceRef::new(),
            own: OnceBox::new(),
        }
    }

    #[inline(always)]
    pub fn get(&'static self) -> &'static SymbolTable<K> {
        (self.in_use).get_or_init(|| self.own.get_or_init(|| Box::new(SymbolTable::prefilled())))
    }

    pub fn adopt(&self, table: &'static SymbolTable<K>) -> Result<(), TableInUse> {
        let in_use = self.in_use.get_or_init(|| table);
        core::ptr::eq(in_use, table).then_some(()).ok_or(TableInUse)
    }

    /// Keywords come first, in declaration order, and the rest follow by text.
    #[inline]
    pub fn compare(&'static self, left: K, right: K) -> Ordering {
        let first = left.raw().min(right.raw());
        if left == right || (first.index() as usize) < K::KEYWORDS.len() {
            return left.raw().cmp(&right.raw());
        }
        let table = self.get();
        table[left].cmp(&table[right])
    }
}

/// The position of a keyword that repeats an earlier one. `SLOTS` exceeds their number.
///
/// Comparing all pairs would pass the compiler's limit on constant evaluation at about a thousand.
pub const fn find_duplicate<const SLOTS: usize>(keywords: &[&str]) -> Option<usize> {
    let mut seen: [Option<&[u8]>; SLOTS] = [None; SLOTS];
    let mut position = 0;
    while position < keywords.len() {
        let keyword = keywords[position].as_bytes();
        let mut slot = hash(keyword) % SLOTS;
        while let Some(earlier) = seen[slot] {
            if equal(earlier, keyword) {
                return Some(position);
            }
            slot = (slot + 1) % SLOTS;
        }
        seen[slot] = Some(keyword);
        position += 1;
    }
    None
}

/// FNV-1a, since no library's hasher runs at compile time.
const fn hash(mut bytes: &[u8]) -> usize {
    let mut hash: u32 = 0x811c_9dc5;
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
        bytes = rest;
    }
    hash as usize
}

const fn equal(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right)
        && *a == *b
    {
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}
