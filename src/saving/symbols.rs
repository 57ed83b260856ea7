//! Saving symbols and their tables.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};
use serde::{Serialize, Serializer};

use crate::symbol::support::RawSymbol;
use crate::{Interner, OwnedSymbolType, SymbolTable, SymbolType};

/// Saves the table as an interner of strings.
impl<K: SymbolType> Serialize for SymbolTable<K> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        self.interner().serialize(serializer)
    }
}

/// Loads a table, unless it was saved with other keywords than `K` has now.
impl<'de, K: OwnedSymbolType> Deserialize<'de> for SymbolTable<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let texts = Interner::<str>::deserialize(deserializer)?;
        for (index, &keyword) in (0..).zip(K::KEYWORDS) {
            if texts.value_at(index) != Some(keyword) {
                return Err(Error::custom(format_args!(
                    "the table was saved with other keywords: index {index} is not {keyword:?}"
                )));
            }
        }
        Ok(Self::over(texts))
    }
}

/// Reads a text and interns it in `table`.
pub fn load_text<'de, K: SymbolType, D: Deserializer<'de>>(
    table: &SymbolTable<K>,
    deserializer: D,
) -> Result<K, D::Error> {
    deserializer.deserialize_str(TextVisitor(table))
}

/// Reads an index, which only its table can check.
pub fn load_index<'de, K: SymbolType, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<K, D::Error> {
    match u32::deserialize(deserializer)? {
        u32::MAX => Err(Error::invalid_value(
            Unexpected::Unsigned(u32::MAX.into()),
            &"a symbol's index",
        )),
        index => Ok(K::from_raw(RawSymbol::new(index))),
    }
}

struct TextVisitor<'a, K>(&'a SymbolTable<K>);

impl<K: SymbolType> Visitor<'_> for TextVisitor<'_, K> {
    type Value = K;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a symbol's text")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<K, E> {
        self.0.try_intern(text).map_err(E::custom)
    }

    /// Some binary formats do not tell text from bytes.
    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<K, E> {
        self.visit_str(str::from_utf8(bytes).map_err(E::custom)?)
    }
}

/// Implements serde's traits for a type that `symbols!` declared.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_serde {
    (global $name:ident) => {
        $crate::__symbol_serde!($name, as_str, load_text($name::table()));
    };
    (owned $name:ident) => {
        $crate::__symbol_serde!($name, index, load_index());
    };
    ($other:ident $name:ident) => {};
    ($name:ident, $saved_form:ident, $load:ident($($table:expr)?)) => {
        impl $crate::__symbol::serde::Serialize for $name {
            fn serialize<__W: $crate::__symbol::serde::Serializer>(
                &self,
                serializer: __W,
            ) -> ::core::result::Result<__W::Ok, __W::Error> {
                $crate::__symbol::serde::Serialize::serialize(&self.$saved_form(), serializer)
            }
        }

        impl<'de> $crate::__symbol::serde::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::__symbol::serde::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::core::result::Result<Self, __D::Error> {
                $crate::__symbol::$load($($table,)? deserializer)
            }
        }
    };
}
