//! What the expansion of `symbols!` calls. None of it is public API.

use alloc::boxed::Box;
pub use alloc::{string::String, vec::Vec};
use core::cmp::Ordering;
use core::fmt;

use once_cell::race::{OnceBox, OnceRef};
#[cfg(feature = "serde")]
pub use serde;

pub use super::keywords::*;
use super::{SymbolTable, SymbolText, SymbolType};
use crate::TableInUse;
pub use crate::engine::RawIndex;
#[cfg(feature = "serde")]
pub use crate::saving::symbols::{load_index, load_text};

/// What seals [`SymbolText`].
pub trait Bytes {
    const IS_UTF8: bool;

    fn from_bytes(bytes: &[u8]) -> Result<&Self, core::str::Utf8Error>;

    fn fmt_quoted(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

impl Bytes for str {
    const IS_UTF8: bool = true;

    fn from_bytes(bytes: &[u8]) -> Result<&Self, core::str::Utf8Error> {
        str::from_utf8(bytes)
    }

    fn fmt_quoted(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Bytes for [u8] {
    const IS_UTF8: bool = false;

    fn from_bytes(bytes: &[u8]) -> Result<&Self, core::str::Utf8Error> {
        Ok(bytes)
    }

    fn fmt_quoted(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b\"{}\"", self.escape_ascii())
    }
}

/// Without its table, only a keyword can show its text.
pub fn fmt_owned<K: SymbolType<T>, T: ?Sized + SymbolText>(
    symbol: K,
    type_name: &str,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    match K::KEYWORDS.get(symbol.index() as usize) {
        Some(text) => text.fmt_quoted(f),
        None => write!(f, "{type_name}({})", symbol.index()),
    }
}

const _: () = assert!(size_of::<Option<super::Symbol>>() == 4);

/// A process-wide table.
pub struct GlobalTable<K: 'static, T: ?Sized + 'static> {
    /// `own`, or that of another copy of the library.
    in_use: OnceRef<'static, SymbolTable<K, T>>,
    /// Threads that race for the first use each build one, and one is kept.
    own: OnceBox<SymbolTable<K, T>>,
}

impl<K: SymbolType<T>, T: ?Sized + SymbolText> GlobalTable<K, T> {
    pub const fn empty() -> Self {
        Self {
            in_use: OnceRef::new(),
            own: OnceBox::new(),
        }
    }

    #[inline(always)]
    pub fn get(&'static self) -> &'static SymbolTable<K, T> {
        self.get_or_start(&[])
    }

    #[inline(always)]
    fn get_or_start(&'static self, extra: Texts) -> &'static SymbolTable<K, T> {
        let start = || Box::new(SymbolTable::prefilled(extra, 0));
        self.in_use.get_or_init(|| self.own.get_or_init(start))
    }

    pub fn add_keywords(&'static self, extra: ExtraKeywords<K>) -> Result<(), TableInUse> {
        self.get_or_start(extra.texts).check_keywords(extra)
    }

    pub fn adopt(&self, table: &'static SymbolTable<K, T>) -> Result<(), TableInUse> {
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
