//! The functions and traits that `symbols!` gives a type.

/// `$taken` are the names of the type's constants, `$groups` its keywords' texts by module, and `$own` what
/// the caller implements.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_type {
    ($name:ident $taken:tt $groups:tt $table:ident [] $own:tt) => {
        $crate::__symbol_type!($name $taken $groups $table $own, ::core::primitive::str, text);
    };
    ($name:ident $taken:tt $groups:tt $table:ident [u8] $own:tt) => {
        $crate::__symbol_type!($name $taken $groups $table $own, [::core::primitive::u8], bytes);
    };
    ($name:ident [$($taken:ident)*] $groups:tt $table:ident [$($own:ident)*], $text:ty, $form:ident) => {
        const _: () = {
            macro_rules! __unless_own {
                $(($own, $item:item) => {};)*
                ($free:ident, $item:item) => { $item };
            }

            macro_rules! __unless_taken {
                $(($taken, $function:item) => {};)*
                ($free:ident, $function:item) => { __unless_own!($free, #[allow(dead_code)] $function); };
            }

            // An imported keyword with the name of a variable below would turn that into a pattern.
            #[allow(unused_imports)]
            use ::core::mem::{
                drop as deserializer, drop as extra, drop as f, drop as index, drop as keywords, drop as other,
                drop as raw, drop as schema, drop as serializer, drop as symbol, drop as table, drop as text,
            };

            const __LEN: usize = $crate::__symbol::start_of($name::__GROUPS, " ") as usize;
            #[allow(long_running_const_eval)]
            const __BYTES: [&[u8]; __LEN] =
                $crate::__symbol::join::<__LEN, { 2 * __LEN + 1 }>($name::__GROUPS, $name::__IS_TEXT);

            impl $name {
                #[allow(unused_doc_comments)]
                const __GROUPS: $crate::__symbol::Groups = &$groups;
                #[doc(hidden)]
                pub const __KEYWORDS: $crate::__symbol::Texts = &__BYTES;
                #[doc(hidden)]
                pub const __IS_TEXT: bool = <$text as $crate::__symbol::Bytes>::IS_UTF8;

                #[doc(hidden)]
                #[must_use]
                pub const fn __at(index: u32) -> Self {
                    Self($crate::__symbol::RawIndex::new(index))
                }

                __unless_taken!(keywords,
                    /// The keywords, in declaration order.
                    #[must_use]
                    pub const fn keywords() -> &'static [Self] {
                        const {
                            &{
                                let (mut keywords, mut index) = ([Self::__at(0); __LEN], 0);
                                while (index as usize) < Self::__KEYWORDS.len() {
                                    keywords.as_mut_slice()[index as usize] = Self::__at(index);
                                    index += 1;
                                }
                                keywords
                            }
                        }
                    }
                );

                __unless_taken!(is_keyword,
                    /// Whether this is one of the keywords that were declared with the type.
                    #[inline]
                    #[must_use]
                    pub const fn is_keyword(self) -> bool {
                        (self.0.index() as usize) < Self::__KEYWORDS.len()
                    }
                );

                __unless_taken!(index,
                    /// A compact number for side tables. After the keywords, it depends on the order
                    /// of interning.
                    #[inline]
                    #[must_use]
                    pub const fn index(self) -> u32 {
                        self.0.index()
                    }
                );
            }

            impl $crate::SymbolType<$text> for $name {
                #[allow(long_running_const_eval)]
                const KEYWORDS: &'static [&'static $text] = &$crate::__symbol::$form(__BYTES);

                #[inline]
                fn from_raw(raw: $crate::__symbol::RawIndex) -> Self {
                    Self(raw)
                }

                #[inline]
                fn raw(self) -> $crate::__symbol::RawIndex {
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

            $crate::__symbol_table!($table $name, $text, $form);
            __unless_own!(Debug, $crate::__symbol_debug!($table $name, $text););
            $crate::__symbol_serde!($table $name, $text);
        };
    };
}

/// The part of a symbol type that depends on who owns its table.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_table {
    (global $name:ident, $text:ty, $form:ident) => {
        static __TABLE: $crate::__symbol::GlobalTable<$name, $text> =
            $crate::__symbol::GlobalTable::empty();

        impl $name {
            __unless_taken!(
                new,
                /// The symbol of `text`, which is copied into the process-wide table if it is new.
                ///
                /// # Panics
                /// If it does not fit. `table().try_intern(text)` gives an error instead.
                #[inline]
                #[track_caller]
                pub fn new(text: &$text) -> Self {
                    __TABLE.get().intern(text)
                }
            );

            __unless_taken!(
                get,
                /// The symbol of `text`, if it was interned. This never inserts.
                #[inline]
                #[must_use]
                pub fn get(text: &$text) -> ::core::option::Option<Self> {
                    __TABLE.get().get(text)
                }
            );

            __unless_taken!(
                from_index,
                /// The symbol whose `index()` is `index`, if there is one.
                #[inline]
                #[must_use]
                pub fn from_index(index: u32) -> ::core::option::Option<Self> {
                    __TABLE.get().symbol_at(index)
                }
            );

            __unless_taken!(
                table,
                /// The process-wide table.
                #[inline]
                #[must_use]
                pub fn table() -> &'static $crate::SymbolTable<Self, $text> {
                    __TABLE.get()
                }
            );

            __unless_taken!(
                adopt_table,
                /// Makes a plugin that was loaded at run time use its host's `table()`, so that
                /// symbols mean the same in both. Call it before any other use of this type there.
                ///
                /// # Errors
                /// If the plugin already uses another table, which it then keeps.
                pub fn adopt_table(
                    table: &'static $crate::SymbolTable<Self, $text>,
                ) -> ::core::result::Result<(), $crate::TableInUse> {
                    __TABLE.adopt(table)
                }
            );

            __unless_taken!(
                add_keywords,
                /// Starts the table with another crate's keywords after its own. Call it before any
                /// other use of this type.
                ///
                /// # Errors
                /// If the table has been started without them. Their constants must not be used then.
                pub fn add_keywords(
                    extra: $crate::ExtraKeywords<Self>,
                ) -> ::core::result::Result<(), $crate::TableInUse> {
                    __TABLE.add_keywords(extra)
                }
            );
        }

        impl $crate::GlobalSymbolType<$text> for $name {
            #[inline]
            fn table() -> &'static $crate::SymbolTable<Self, $text> {
                __TABLE.get()
            }
        }

        impl ::core::cmp::Ord for $name {
            #[inline]
            fn cmp(&self, other: &Self) -> ::core::cmp::Ordering {
                __TABLE.compare(*self, *other)
            }
        }

        __unless_own!(
            Default,
            /// The symbol of the empty text.
            impl ::core::default::Default for $name {
                fn default() -> Self {
                    __TABLE.get().intern(::core::default::Default::default())
                }
            }
        );

        __unless_own!(
            Deref,
            impl ::core::ops::Deref for $name {
                type Target = $text;

                #[inline]
                fn deref(&self) -> &$text {
                    &__TABLE.get()[*self]
                }
            }
        );

        impl ::core::convert::AsRef<$text> for $name {
            #[inline]
            fn as_ref(&self) -> &$text {
                &__TABLE.get()[*self]
            }
        }

        $crate::__symbol_text_impls!($form $name);
    };
    (owned $name:ident, $text:ty, $form:ident) => {
        impl $name {
            __unless_taken!(
                from_index,
                /// The symbol with this `index()`, whether or not a table has it. None has `u32::MAX`,
                /// which gives `None`.
                #[inline]
                #[must_use]
                pub const fn from_index(index: u32) -> ::core::option::Option<Self> {
                    match index {
                        u32::MAX => ::core::option::Option::None,
                        _ => ::core::option::Option::Some(Self::__at(index)),
                    }
                }
            );
        }

        impl $crate::OwnedSymbolType<$text> for $name {}

        impl ::core::cmp::Ord for $name {
            #[inline]
            fn cmp(&self, other: &Self) -> ::core::cmp::Ordering {
                ::core::cmp::Ord::cmp(&self.0, &other.0)
            }
        }
    };
    ($($other:tt)*) => {
        ::core::compile_error!("a symbol type's table is either `global` or `owned`");
    };
}

/// What lets a `global` symbol stand in for a `String` or a `Vec<u8>`.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_text_impls {
    (text $name:ident) => {
        $crate::__symbol_text_impls!($name, as_str, ::core::primitive::str, $crate::__symbol::String);

        __unless_own!(
            Display,
            impl ::core::fmt::Display for $name {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Display::fmt(&__TABLE.get()[*self], f)
                }
            }
        );

        __unless_own!(
            FromStr,
            impl ::core::str::FromStr for $name {
                type Err = $crate::CapacityError;

                #[inline]
                fn from_str(text: &::core::primitive::str) -> ::core::result::Result<Self, Self::Err> {
                    __TABLE.get().try_intern(text)
                }
            }
        );
    };
    (bytes $name:ident) => {
        $crate::__symbol_text_impls!($name, as_bytes, [u8], $crate::__symbol::Vec<u8>);
    };
    ($name:ident, $as_text:ident, $text:ty, $owned:ty) => {
        impl $name {
            __unless_taken!(
                $as_text,
                /// The text.
                #[inline]
                #[must_use]
                pub fn $as_text(self) -> &'static $text {
                    &__TABLE.get()[self]
                }
            );
        }

        impl ::core::convert::From<$name> for $owned {
            fn from(symbol: $name) -> Self {
                ::core::convert::From::from(&__TABLE.get()[symbol])
            }
        }

        $crate::__symbol_text_impls!(from $name: &$text, &$owned, $owned);
        $crate::__symbol_text_impls!(compare $name: $text, &$text, $owned);
    };
    (from $name:ident: $($other:ty),*) => {$(
        impl ::core::convert::From<$other> for $name {
            #[inline]
            #[track_caller]
            fn from(text: $other) -> Self {
                __TABLE.get().intern(&text[..])
            }
        }
    )*};
    (compare $name:ident: $($other:ty),*) => {$(
        impl ::core::cmp::PartialEq<$other> for $name {
            #[inline]
            fn eq(&self, other: &$other) -> bool {
                __TABLE.get()[*self] == other[..]
            }
        }

        impl ::core::cmp::PartialEq<$name> for $other {
            #[inline]
            fn eq(&self, symbol: &$name) -> bool {
                symbol == self
            }
        }
    )*};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_debug {
    (global $name:ident, $text:ty) => {
        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__symbol::Bytes::fmt_quoted(&__TABLE.get()[*self], f)
            }
        }
    };
    (owned $name:ident, $text:ty) => {
        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__symbol::fmt_owned::<Self, $text>(*self, ::core::stringify!($name), f)
            }
        }
    };
    ($($refused:tt)*) => {};
}

/// Stands in for the macro of the `serde` feature, which a `cfg` in the caller's crate cannot see.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_serde {
    ($($unused:tt)*) => {};
}
