//! The `symbols!` macro: its syntax, and the constants that it declares.

/// Declares a symbol type: a string handle of 4 bytes, also inside an `Option`, whose keywords are
/// constants.
///
/// Keywords have the indices 0, 1, 2… in declaration order, and sort in that order before every
/// other symbol. So they work in `match` patterns and in range tests. A bare name is its own text, and
/// a keyword or the whole type may be under `#[cfg]`.
///
/// ```
/// uniquer::symbols! {
///     /// A word of our language.
///     pub struct Word: global {
///         FN = "fn",
///         IF = "if",
///         WHILE = "while",
///         ELSE = "else",
///         main,
///         #[cfg(windows)]
///         stdcall,
///     }
/// }
///
/// let describe = |text| match Word::new(text) {
///     Word::FN => "item",
///     word if (Word::IF..=Word::ELSE).contains(&word) => "control flow",
///     Word::main => "entry point",
///     _ => "name",
/// };
/// assert_eq!(["fn", "while", "x"].map(describe), ["item", "control flow", "name"]);
/// assert_eq!((Word::IF.index(), Word::main.as_str()), (1, "main"));
/// ```
///
/// | | `global` | `owned` |
/// |---|---|---|
/// | Table | One for the process, made on first use without a lock, never freed | Any number of [`SymbolTable`](crate::SymbolTable)s |
/// | From text | `Word::new(text)`, `Word::get(text)`, `From`, `FromStr`, `Default` | `table.intern(text)`, `table.get(text)` |
/// | To text | `as_str()`, `Deref`, `Display`, `AsRef`, `Into<String>`, `==` with any string | `table[word]` |
/// | From an index | `Word::from_index(index)` | `table.symbol_at(index)`; `Word::from_index(index)`, which checks no table |
/// | Order after the keywords | By text | By index |
/// | Saved as, with the `serde` feature | Its text | Its index, beside its table |
///
/// Both have `index()`, `is_keyword()` and `keywords()`. [`Symbol`](crate::Symbol) is a `global`
/// type without keywords, and shows all that is generated. A keyword with the name of one of those
/// functions takes its place; [`SymbolType`](crate::SymbolType) and
/// [`GlobalSymbolType`](crate::GlobalSymbolType) still lead to the index and the table.
///
/// # Modules of constants
///
/// Keywords can stand in modules, from which they can be imported. The macro is then called outside any
/// function.
///
/// `#[own(..)]` names what you write yourself, or want left out: any of the functions, and of `Debug`,
/// `Display`, `Default`, `Deref`, `FromStr`, `Serialize` and `Deserialize`.
///
/// ```
/// uniquer::symbols! {
///     #[own(Debug)]
///     pub struct Word: global {
///         pub mod kw { Fn = "fn", Let = "let" }
///         pub mod sym { new, get, r#box }
///     }
/// }
///
/// impl std::fmt::Debug for Word {
///     fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
///         write!(f, "`{self}`")
///     }
/// }
///
/// fn main() {
///     use kw::*;
///     assert_eq!([Word::new("let"), Word::new("box")], [Let, sym::r#box]);
///     assert_eq!(format!("{:?}", sym::new), "`new`");
/// }
/// ```
///
/// # Byte strings
///
/// With `[u8]` after `global` or `owned`, the text is any bytes. `as_bytes()` takes the place of
/// `as_str()`, and the table is a `SymbolTable<Magic, [u8]>`.
///
/// ```
/// uniquer::symbols! {
///     struct Magic: global [u8] { WASM = b"\0asm", JPEG = b"\xFF\xD8" }
/// }
///
/// assert_eq!(Magic::new(&[0xFF, 0xD8]), Magic::JPEG);
/// assert_eq!(Magic::WASM.as_bytes()[1..], *b"asm");
/// ```
///
/// # Constants of another crate
///
/// A crate that builds on yours can continue your list. Its module gets a constant `KEYWORDS`, which
/// it must add to the table before anything is interned there. Until then its constants name nothing,
/// or other texts. A table takes one such list. The host's path does not start with `super`.
///
/// ```
/// mod host {
///     uniquer::symbols! { pub struct Word: global { FN = "fn" } }
/// }
///
/// uniquer::symbols! {
///     pub mod lint extends host::Word { unwrap, expect }
/// }
///
/// fn main() -> Result<(), uniquer::TableInUse> {
///     host::Word::add_keywords(lint::KEYWORDS)?;
///     assert!(matches!(host::Word::new("expect"), lint::expect));
///     Ok(())
/// }
/// ```
///
/// # What does not compile
///
/// A text that appears twice, also in a host's list and one that continues it:
///
/// ```compile_fail,E0080
/// uniquer::symbols! {
///     struct Word: global { FN = "fn", LET = "let", FUNCTION = "fn" }
/// }
/// ```
///
/// A second table for a `global` type:
///
/// ```compile_fail,E0277
/// let table: uniquer::SymbolTable<uniquer::Symbol> = Default::default();
/// ```
#[macro_export]
macro_rules! symbols {
    ($(
        $(#[$($attribute:tt)*])*
        $visibility:vis struct $name:ident: $table:ident $([$item:ident])? { $($keywords:tt)* }
    )+) => {$(
        $crate::__symbol_attributes!(
            [$([$($attribute)*])*] [] []
            $visibility struct $name: $table [$($item)?] { $($keywords)* }
        );
    )+};
    (
        $(#[$attribute:meta])*
        $visibility:vis mod $module:ident extends $host:ty {
            $($(#[$keyword_attribute:meta])* $keyword:ident $(= $text:literal)?),* $(,)?
        }
    ) => {
        $(#[$attribute])*
        $visibility mod $module {
            // The host's type is named as it is beside this module.
            #[allow(unused_imports, clippy::wildcard_imports)]
            use super::*;

            $crate::__symbol_constants!(
                $host, <$host>::__KEYWORDS.len() as u32,
                $($(#[$keyword_attribute])* $keyword $(= $text)?),*
            );

            /// These keywords, to be added to a table before anything is interned there.
            #[allow(long_running_const_eval, unused_doc_comments)]
            pub const KEYWORDS: $crate::ExtraKeywords<$host> = {
                const OWN: $crate::__symbol::Texts =
                    &[$($(#[$keyword_attribute])* $crate::__symbol_text!($keyword $($text)?)),*];
                const LEN: usize = <$host>::__KEYWORDS.len() + OWN.len();
                $crate::__symbol::join::<LEN, { 2 * LEN + 1 }>(
                    &[("", <$host>::__KEYWORDS), ("", OWN)],
                    <$host>::__IS_TEXT,
                );
                $crate::__symbol::extra_keywords(OWN)
            };
        }
    };
}

/// Sorts a type's attributes: `cfg` goes around everything, `own` is ours, and the rest stay on the type.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_attributes {
    ([[cfg $condition:tt] $($rest:tt)*] $($others:tt)*) => {
        #[cfg $condition]
        $crate::__symbol_attributes!([$($rest)*] $($others)*);
    };
    ([[own($($own:ident),* $(,)?)] $($rest:tt)*] $kept:tt [$($earlier:ident)*] $($item:tt)*) => {
        $crate::__symbol_attributes!([$($rest)*] $kept [$($earlier)* $($own)*] $($item)*);
    };
    // Four lines at a time keep long documentation from the recursion limit.
    (
        [[doc $($a:tt)*] [doc $($b:tt)*] [doc $($c:tt)*] [doc $($d:tt)*] $($rest:tt)*]
        [$($kept:tt)*] $($others:tt)*
    ) => {
        $crate::__symbol_attributes!(
            [$($rest)*] [$($kept)* #[doc $($a)*] #[doc $($b)*] #[doc $($c)*] #[doc $($d)*]] $($others)*
        );
    };
    // So do those that another macro has passed on.
    ([[$a:tt] [$b:tt] [$c:tt] [$d:tt] $($rest:tt)*] [$($kept:tt)*] $($others:tt)*) => {
        $crate::__symbol_attributes!([$($rest)*] [$($kept)* #[$a] #[$b] #[$c] #[$d]] $($others)*);
    };
    ([$first:tt $($rest:tt)*] [$($kept:tt)*] $($others:tt)*) => {
        $crate::__symbol_attributes!([$($rest)*] [$($kept)* #$first] $($others)*);
    };
    (
        [] [$($attributes:tt)*] $own:tt
        $visibility:vis struct $name:ident: $table:ident $item:tt $keywords:tt
    ) => {
        $($attributes)*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        $visibility struct $name($crate::__symbol::RawIndex);

        $crate::__symbol_keywords!($name $keywords $table $item $own);
    };
}

/// Declares the constants of a type's own keywords, in modules or on the type, and then the rest of it.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_keywords {
    ($name:ident {$(
        $(#[$attribute:meta])*
        $visibility:vis mod $module:ident {
            $($(#[$keyword_attribute:meta])* $keyword:ident $(= $text:literal)?),* $(,)?
        }
    )+} $($rest:tt)*) => {
        $(
            $(#[$attribute])*
            $visibility mod $module {
                $crate::__symbol_constants!(
                    super::$name,
                    $crate::__symbol::start_of(super::$name::__GROUPS, ::core::stringify!($module)),
                    $($(#[$keyword_attribute])* $keyword $(= $text)?),*
                );
            }
        )+

        $crate::__symbol_type!($name [] [$(
            $(#[$attribute])*
            (
                ::core::stringify!($module),
                &[$($(#[$keyword_attribute])* $crate::__symbol_text!($keyword $($text)?)),*],
            )
        ),+] $($rest)*);
    };
    ($name:ident {
        $($(#[$attribute:meta])* $keyword:ident $(= $text:literal)?),* $(,)?
    } $($rest:tt)*) => {
        const _: () = {
            $crate::__symbol_positions!($($(#[$attribute])* $keyword),*);

            impl $name {
                $($crate::__symbol_constant!($name, 0, $(#[$attribute])* $keyword $($text)?);)*
            }
        };

        $crate::__symbol_type!($name [$($keyword)*] [
            ("", &[$($(#[$attribute])* $crate::__symbol_text!($keyword $($text)?)),*])
        ] $($rest)*);
    };
}

/// The contents of a module of keywords, the first of which has the index `$first`.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_constants {
    ($type:ty, $first:expr, $($(#[$attribute:meta])* $keyword:ident $(= $text:literal)?),*) => {
        #[allow(dead_code)]
        const __FIRST: u32 = $first;
        $crate::__symbol_positions!($($(#[$attribute])* $keyword),*);
        $($crate::__symbol_constant!($type, __FIRST, $(#[$attribute])* $keyword $($text)?);)*
    };
}

/// Lets the compiler count the keywords that `cfg` has left.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_positions {
    ($($(#[$attribute:meta])* $keyword:ident),*) => {
        #[allow(dead_code, non_camel_case_types, clippy::enum_variant_names, clippy::upper_case_acronyms)]
        enum __Position { $($(#[$attribute])* $keyword,)* __End }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_constant {
    ($type:ty, $first:expr, $(#[$attribute:meta])* $keyword:ident) => {
        $crate::__symbol_constant!($type, $first, $(#[$attribute])* $keyword $keyword);
    };
    ($type:ty, $first:expr, $(#[$attribute:meta])* $keyword:ident $text:tt) => {
        $(#[$attribute])*
        #[doc = ""]
        #[doc = ::core::concat!("The keyword ``", ::core::stringify!($text), "``.")]
        #[allow(dead_code, deprecated, non_upper_case_globals)]
        pub const $keyword: $type = <$type>::__at($first + __Position::$keyword as u32);
    };
}

/// A keyword's text, as bytes.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_text {
    ($keyword:ident) => {
        $crate::__symbol::name_as_text(::core::stringify!($keyword))
    };
    ($keyword:ident $text:literal) => {
        $crate::__symbol::Literal($text).bytes()
    };
}
