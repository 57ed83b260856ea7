//! The `symbols!` macro.

/// Declares a symbol type: a string handle of 4 bytes, also inside an `Option`, whose keywords are
/// constants.
///
/// Keywords have the indices 0, 1, 2… in declaration order, and sort in that order before every
/// other symbol. So they work in `match` patterns and in range tests.
///
/// ```
/// uniquer::symbols! {
///     /// A word of our language.
///     pub struct Word: global {
///         FN = "fn",
///         IF = "if",
///         WHILE = "while",
///         ELSE = "else",
///     }
/// }
///
/// let describe = |text| match Word::new(text) {
///     Word::FN => "item",
///     word if (Word::IF..=Word::ELSE).contains(&word) => "control flow",
///     _ => "name",
/// };
/// assert_eq!(["fn", "while", "main"].map(describe), ["item", "control flow", "name"]);
/// assert_eq!((Word::IF.index(), Word::IF.as_str()), (1, "if"));
/// ```
///
/// | | `global` | `owned` |
/// |---|---|---|
/// | Table | One for the process, made on first use without a lock, never freed | Any number of [`SymbolTable`](crate::SymbolTable)s |
/// | From text | `Word::new(text)`, `Word::get(text)`, `From<&str>` | `table.intern(text)`, `table.get(text)` |
/// | To text | `as_str()`, `Display`, `AsRef<str>` | `table[word]` |
/// | From an index | `Word::from_index(index)` | `table.symbol_at(index)` |
/// | Order after the keywords | By text | By index |
/// | Saved as, with the `serde` feature | Its text | Its index, beside its table |
///
/// Both have `index()`, `is_keyword()` and `keywords()`. [`Symbol`](crate::Symbol) is a `global`
/// type without keywords, and shows all that is generated.
///
/// A text that appears twice does not compile:
///
/// ```compile_fail,E0080
/// uniquer::symbols! {
///     struct Word: global { FN = "fn", LET = "let", FUNCTION = "fn" }
/// }
/// ```
///
/// Nor does a second table for a `global` type:
///
/// ```compile_fail,E0277
/// let table: uniquer::SymbolTable<uniquer::Symbol> = Default::default();
/// ```
#[macro_export]
macro_rules! symbols {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident: $table:ident {
            $($(#[doc = $doc:expr])* $keyword:ident = $text:literal),* $(,)?
        }
    )+) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        $visibility struct $name($crate::__symbol::RawSymbol);

        const _: () = {
            #[allow(dead_code, non_camel_case_types, clippy::upper_case_acronyms)]
            enum __Position { $($keyword),* }

            const __TEXTS: &[&::core::primitive::str] = &[$($text),*];

            if let ::core::option::Option::Some(position) =
                $crate::__symbol::find_duplicate::<{ 2 * __TEXTS.len() + 1 }>(__TEXTS)
            {
                let messages: &[&::core::primitive::str] = &[$(
                    ::core::concat!("the keyword ", ::core::stringify!($text), " is declared twice")
                ),*];
                ::core::panic!("{}", messages[position]);
            }

            #[allow(dead_code, non_upper_case_globals)]
            impl $name {
                $(
                    $(#[doc = $doc])*
                    #[doc = ""]
                    #[doc = ::core::concat!("The keyword ``", ::core::stringify!($text), "``.")]
                    pub const $keyword: Self =
                        Self($crate::__symbol::RawSymbol::new(__Position::$keyword as u32));
                )*

                /// The keywords, in declaration order.
                #[must_use]
                pub const fn keywords() -> &'static [Self] {
                    &[$(Self::$keyword),*]
                }

                /// Whether this is one of the declared keywords.
                #[inline]
                #[must_use]
                pub const fn is_keyword(self) -> bool {
                    (self.index() as usize) < __TEXTS.len()
                }

                /// A compact number for side tables. After the keywords, it depends on the order
                /// of interning.
                #[inline]
                #[must_use]
                pub const fn index(self) -> u32 {
                    self.0.index()
                }
            }

            impl $crate::SymbolType for $name {
                const KEYWORDS: &'static [&'static ::core::primitive::str] = __TEXTS;

                #[inline]
                fn from_raw(raw: $crate::__symbol::RawSymbol) -> Self {
                    Self(raw)
                }

                #[inline]
                fn raw(self) -> $crate::__symbol::RawSymbol {
                    self.0
                }
            }

            impl ::core::cmp::PartialOrd for $name {
                #[inline]
                fn partial_cmp(&self, other: &Self) -> ::core::option::Option<::core::cmp::Ordering> {
                    ::core::option::Option::Some(::core::cmp::Ord::cmp(self, other))
                }
            }

            impl $crate::Trace for $name {
                $crate::__trace_leaf!(::core::concat!(
                    ::core::stringify!($table),
                    " ",
                    ::core::stringify!($name)
                ));
            }

            $crate::__symbol_table!($table $name);
            $crate::__symbol_serde!($table $name);
        };
    )+};
}

/// The part of a symbol type that depends on who owns its table.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_table {
    (global $name:ident) => {
        static __TABLE: $crate::__symbol::GlobalTable<$name> =
            $crate::__symbol::GlobalTable::empty();

        #[allow(dead_code)]
        impl $name {
            /// The symbol of `text`, which is copied into the process-wide table if it is new.
            ///
            /// # Panics
            /// If it does not fit. `table().try_intern(text)` gives an error instead.
            #[inline]
            #[track_caller]
            pub fn new(text: &str) -> Self {
                Self::table().intern(text)
            }

            /// The symbol of `text`, if it was interned. This never inserts.
            #[inline]
            #[must_use]
            pub fn get(text: &str) -> ::core::option::Option<Self> {
                Self::table().get(text)
            }

            /// The symbol whose [`index`](Self::index) is `index`, if there is one.
            #[inline]
            #[must_use]
            pub fn from_index(index: u32) -> ::core::option::Option<Self> {
                Self::table().symbol_at(index)
            }

            /// The text.
            #[inline]
            #[must_use]
            pub fn as_str(self) -> &'static str {
                &Self::table()[self]
            }

            /// The process-wide table.
            #[inline]
            #[must_use]
            pub fn table() -> &'static $crate::SymbolTable<Self> {
                __TABLE.get()
            }

            /// Makes a plugin that was loaded at run time use its host's [`table`](Self::table), so
            /// that symbols mean the same in both. Call it before any other use of this type there.
            ///
            /// # Errors
            /// If the plugin already uses another table, which it then keeps.
            pub fn adopt_table(
                table: &'static $crate::SymbolTable<Self>,
            ) -> ::core::result::Result<(), $crate::TableInUse> {
                __TABLE.adopt(table)
            }
        }

        impl ::core::cmp::Ord for $name {
            #[inline]
            fn cmp(&self, other: &Self) -> ::core::cmp::Ordering {
                __TABLE.compare(*self, *other)
            }
        }

        impl ::core::convert::From<&str> for $name {
            #[inline]
            fn from(text: &str) -> Self {
                Self::new(text)
            }
        }

        impl ::core::convert::AsRef<str> for $name {
            #[inline]
            fn as_ref(&self) -> &str {
                self.as_str()
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(self.as_str(), f)
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(self.as_str(), f)
            }
        }
    };
    (owned $name:ident) => {
        impl $crate::OwnedSymbolType for $name {}

        impl ::core::cmp::Ord for $name {
            #[inline]
            fn cmp(&self, other: &Self) -> ::core::cmp::Ordering {
                ::core::cmp::Ord::cmp(&self.0, &other.0)
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match <Self as $crate::SymbolType>::KEYWORDS.get(self.0.index() as usize) {
                    ::core::option::Option::Some(text) => ::core::fmt::Debug::fmt(text, f),
                    _ => ::core::write!(f, "{}({})", ::core::stringify!($name), self.0.index()),
                }
            }
        }
    };
    ($other:ident $name:ident) => {
        ::core::compile_error!("a symbol type's table is either `global` or `owned`");
    };
}

/// Stands in for the macro of the `serde` feature, which a `cfg` in the caller's crate cannot see.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_serde {
    ($table:ident $name:ident) => {};
}
