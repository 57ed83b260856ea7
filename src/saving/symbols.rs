//! Saving symbols and their tables.

use std::fmt;
use std::vec::Vec;

use serde::de::{Deserialize, Deserializer, Error, Visitor};
use serde::{Serialize, Serializer};

use super::read_index;
use super::value::Loadable;
use crate::{Interner, OwnedSymbolType, SymbolTable, SymbolText, SymbolType};

/// Saves the table as an interner of strings.
impl<K: SymbolType<T>, T: ?Sized + SymbolText + Serialize> Serialize for SymbolTable<K, T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        self.interner().serialize(serializer)
    }
}

/// Loads a table, unless it was saved with other keywords than `K` has now.
impl<'de, K, T> Deserialize<'de> for SymbolTable<K, T>
where
    K: OwnedSymbolType<T>,
    T: ?Sized + SymbolText + Loadable<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let texts = Interner::<T>::deserialize(deserializer)?;
        for (index, &keyword) in (0..).zip(K::KEYWORDS) {
            if texts.value_at(index) != Some(keyword) {
                let keyword = fmt::from_fn(|f| keyword.fmt_quoted(f));
                return Err(Error::custom(format_args!(
                    "the table was saved with other keywords: index {index} is not {keyword}"
                )));
            }
        }
        Ok(Self::over(texts))
    }
}

/// Reads a text and interns it in `table`.
pub fn load_text<'de, K: SymbolType<T>, T: ?Sized + SymbolText, D: Deserializer<'de>>(
    table: &SymbolTable<K, T>,
    deserializer: D,
) -> Result<K, D::Error> {
    let visitor = TextVisitor(table);
    if T::IS_UTF8 {
        return deserializer.deserialize_str(visitor);
    }
    visitor.visit_bytes(&Vec::deserialize(deserializer)?)
}

/// Reads the symbol of an `owned` type.
pub fn load_index<'de, K: SymbolType<T>, T: ?Sized + SymbolText, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<K, D::Error> {
    read_index::<T, D>(deserializer).map(|short| K::from_raw(short.raw))
}

struct TextVisitor<'a, K, T: ?Sized>(&'a SymbolTable<K, T>);

impl<K: SymbolType<T>, T: ?Sized + SymbolText> Visitor<'_> for TextVisitor<'_, K, T> {
    type Value = K;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a symbol's text")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<K, E> {
        self.visit_bytes(text.as_bytes())
    }

    /// Some binary formats do not tell text from bytes.
    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<K, E> {
        let text = T::from_bytes(bytes).map_err(E::custom)?;
        self.0.try_intern(text).map_err(E::custom)
    }
}

/// Implements serde's traits for a type that `symbols!` declared.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_serde {
    (global $name:ident, $text:ty) => {
        $crate::__symbol_serde!($name, |symbol| &__TABLE.get()[*symbol], load_text(__TABLE.get()));
    };
    (owned $name:ident, $text:ty) => {
        $crate::__symbol_serde!($name, |symbol| &symbol.0.index(), load_index());
    };
    ($other:ident $name:ident, $text:ty) => {};
    ($name:ident, |$symbol:ident| $saved:expr, $load:ident($($table:expr)?)) => {
        __unless_own!(
            Serialize,
            impl $crate::__symbol::serde::Serialize for $name {
                fn serialize<__W: $crate::__symbol::serde::Serializer>(
                    &self,
                    serializer: __W,
                ) -> ::core::result::Result<__W::Ok, __W::Error> {
                    let $symbol = self;
                    $crate::__symbol::serde::Serialize::serialize($saved, serializer)
                }
            }
        );

        __unless_own!(
            Deserialize,
            impl<'de> $crate::__symbol::serde::Deserialize<'de> for $name {
                fn deserialize<__D: $crate::__symbol::serde::Deserializer<'de>>(
                    deserializer: __D,
                ) -> ::core::result::Result<Self, __D::Error> {
                    $crate::__symbol::$load($($table,)? deserializer)
                }
            }
        );
    };
}
