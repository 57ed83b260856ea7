//! Four-byte string handles whose keywords are constants.

mod impls;
mod keywords;
mod macros;
#[doc(hidden)]
pub mod support;
mod table;

use core::hash::Hash;

pub use self::keywords::ExtraKeywords;
use self::support::{Bytes, RawIndex};
pub use self::table::SymbolTable;
use crate::InternClone;

crate::symbols! {
    /// A string in the process-wide table: 4 bytes, also inside an `Option`.
    ///
    /// Equality and hashing use the index, and the order is that of the text. The text is never
    /// freed. For a type with keywords or a table that you own, see [`symbols!`](crate::symbols).
    ///
    /// ```
    /// use uniquer::Symbol;
    ///
    /// let name = Symbol::new("main");
    /// let text: &'static str = name.as_str();
    /// assert_eq!((text, name), ("main", Symbol::new("main")));
    /// assert!(Symbol::new("exit") < name);
    ///
    /// // It stands in for a `String`.
    /// assert!(name == "main" && name.starts_with('m') && Symbol::default().is_empty());
    /// ```
    pub struct Symbol: global {}
}

/// What a symbol stands for: `str`, or `[u8]`.
pub trait SymbolText: InternClone + Ord + Send + Sync + 'static + Bytes {}

impl SymbolText for str {}
impl SymbolText for [u8] {}

/// A type that [`symbols!`](crate::symbols) declared, whose text is a `T`. Only that macro implements this
/// trait.
pub trait SymbolType<T: ?Sized + 'static = str>: Copy + Ord + Hash + Send + Sync + 'static {
    /// The texts of the keywords, in declaration order.
    const KEYWORDS: &'static [&'static T];

    /// A compact number for side tables.
    #[inline]
    fn index(self) -> u32 {
        self.raw().index()
    }

    #[doc(hidden)]
    fn from_raw(raw: RawIndex) -> Self;

    #[doc(hidden)]
    fn raw(self) -> RawIndex;
}

/// A [`SymbolType`] that was declared `global`.
pub trait GlobalSymbolType<T: ?Sized + 'static = str>: SymbolType<T> {
    /// The process-wide table.
    fn table() -> &'static SymbolTable<Self, T>;
}

/// A [`SymbolType`] that was declared `owned`, so that callers make its tables.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a symbol type that was declared `owned`",
    note = "a `global` symbol type has one table, which its `table()` function returns"
)]
pub trait OwnedSymbolType<T: ?Sized + 'static = str>: SymbolType<T> {}
