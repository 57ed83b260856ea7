//! Four-byte string handles whose keywords are constants.

mod macros;
#[doc(hidden)]
pub mod support;
mod table;

use core::hash::Hash;

use self::support::RawSymbol;
pub use self::table::SymbolTable;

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
    /// ```
    pub struct Symbol: global {}
}

/// A type that [`symbols!`](crate::symbols) declared. Only that macro implements this trait.
pub trait SymbolType: Copy + Ord + Hash + Send + Sync + 'static {
    /// The texts of the keywords, in declaration order.
    const KEYWORDS: &'static [&'static str];

    #[doc(hidden)]
    fn from_raw(raw: RawSymbol) -> Self;

    #[doc(hidden)]
    fn raw(self) -> RawSymbol;
}

/// A [`SymbolType`] that was declared `owned`, so that callers make its tables.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a symbol type that was declared `owned`",
    note = "a `global` symbol type has one table, which its `table()` function returns"
)]
pub trait OwnedSymbolType: SymbolType {}
