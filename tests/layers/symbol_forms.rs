//! The forms of `symbols!`, and symbols in the place of strings.

#![deny(warnings)]

use std::fmt;

use uniquer::{GlobalSymbolType, Symbol, SymbolTable, SymbolType, TableInUse, symbols};

symbols! {
    /// Its modules follow each other, whichever keywords `cfg` has left.
    #[derive(serde::Serialize)]
    #[cfg(false)]
    pub struct Grouped: global { A }

    #[cfg(true)]
    pub struct Grouped: global {
        /// Reserved words.
        pub mod kw {
            /// With documentation of its own.
            Fn = "fn",
            #[cfg(false)]
            Let = "absent",
            #[cfg(true)]
            Let = "let",
        }
        #[cfg(false)]
        pub mod absent { absent }
        pub mod empty {}
        pub mod sym { new, get, index, table, r#type, größe }
    }

    pub struct Clashing: global { new, get, index, table, keywords, as_str, #[cfg(false)] absent, last }

    pub struct Magic: global [u8] { JPEG = b"\xFF\xD8", GIF = "GIF8", bare }

    pub struct Blob: owned [u8] { NUL = b"\0" }

    #[own(Debug)]
    pub struct Host: owned { FN = "fn" }

    pub struct Driver: global { FN = "fn" }
}

symbols! { mod lint extends Host { unwrap, #[cfg(false)] absent, Bang = "!" } }
symbols! { mod tool extends Driver { unwrap } }
symbols! { mod other_tool extends Driver { expect } }

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

#[test]
fn a_symbol_replaces_a_string_field() {
    #[derive(Default)]
    struct Item {
        name: Symbol,
    }

    let (mut item, text) = (Item::default(), String::from("a::b"));
    assert!(item.name.is_empty());
    item.name = text.clone().into();
    assert_eq!([Ok(item.name), Ok((&text).into())], ["a::b".parse(); 2]);
    assert!(item.name == text && text == item.name && "a::b" == item.name && item.name != *"a");
    assert_eq!(item.name.split_once("::"), Some(("a", "b")));
    assert_eq!(
        (item.name.get(..1), String::from(item.name)),
        (Some("a"), text)
    );
}

#[test]
fn modules_hold_constants_of_any_name() {
    use sym::{get, index, new, table};

    let texts = ["fn", "let", "new", "get", "index", "table", "type", "größe"];
    let constants = [
        kw::Fn,
        kw::Let,
        new,
        get,
        index,
        table,
        sym::r#type,
        sym::größe,
    ];
    assert_eq!(
        (texts.map(Grouped::new), Grouped::keywords()),
        (constants, &constants[..])
    );
    assert!(matches!(Grouped::get("index"), Some(sym::index)));
    assert_eq!((table.index(), Grouped::get("absent")), (5, None));
}

#[test]
fn a_keyword_takes_the_place_of_a_function() {
    let constants = [Clashing::new, Clashing::table, Clashing::last];
    assert_eq!(["new", "table", "last"].map(Clashing::from), constants);
    assert_eq!(constants.map(|symbol| symbol.index()), [0, 3, 6]);
    let table = <Clashing as GlobalSymbolType>::table();
    assert_eq!(table.get("as_str"), Some(Clashing::as_str));
}

#[test]
fn byte_strings_are_symbols_too() {
    let texts = [&b"\xFF\xD8"[..], b"GIF8", b"bare"];
    assert_eq!(
        texts.map(Magic::new),
        [Magic::JPEG, Magic::GIF, Magic::bare]
    );
    let new = Magic::from(vec![0x80, b'"']);
    assert_eq!(format!("{new:?}"), r#"b"\x80\"""#);
    assert!(new[0] == 0x80 && Magic::default() < new && Magic::bare < Magic::default());
    assert_eq!(serde_json::to_string(&new).unwrap(), "[128,34]");
    assert_eq!(serde_json::from_str::<Magic>("[128,34]").unwrap(), new);

    let blobs = SymbolTable::<Blob, [u8]>::new();
    let blob = blobs.intern(b"\xFE");
    let saved = postcard::to_allocvec(&(blobs.clone(), blob)).unwrap();
    let (blobs, blob): (SymbolTable<Blob, [u8]>, Blob) = postcard::from_bytes(&saved).unwrap();
    assert_eq!(
        (&blobs[blob], blobs.get(b"\0")),
        (&b"\xFE"[..], Some(Blob::NUL))
    );
    assert_eq!(format!("{:?} {blob:?}", Blob::NUL), r#"b"\x00" Blob(1)"#);
}

#[test]
fn another_crate_adds_keywords_to_an_owned_table() {
    let mut names = SymbolTable::<Host>::new();
    names.add_keywords(lint::KEYWORDS).unwrap();
    let main = names.intern("main");
    assert_eq!(names.add_keywords(lint::KEYWORDS), Ok(()));
    let symbols = ["fn", "unwrap", "!"].map(|text| names.intern(text));
    assert_eq!(symbols, [Host::FN, lint::unwrap, lint::Bang]);
    assert_eq!(format!("{main:?}"), "#3");

    let mut used = SymbolTable::<Host>::new();
    used.intern("unwrap");
    assert_eq!(
        (used.add_keywords(lint::KEYWORDS), used.len()),
        (Err(TableInUse), 2)
    );
}

#[test]
fn a_global_table_takes_one_list_of_extra_keywords() {
    assert_eq!(Driver::add_keywords(tool::KEYWORDS), Ok(()));
    assert_eq!(Driver::add_keywords(other_tool::KEYWORDS), Err(TableInUse));
    assert_eq!(Driver::add_keywords(tool::KEYWORDS), Ok(()));
    assert!(matches!(Driver::new("unwrap"), tool::unwrap));
    assert_eq!(Driver::get("expect"), None);
}

/// Imported keywords must not capture the macro's variables, and what a caller implements must not clash.
mod beside_imports {
    use names::*;

    uniquer::symbols! {
        #[own(Serialize, Default, Deref, is_keyword)]
        pub struct Word: global {
            pub mod names {
                deserializer, extra, f, index, keywords, other, raw, schema, serializer, state, symbol, table, text,
                #[deprecated]
                old,
            }
        }
    }

    impl Default for Word {
        fn default() -> Self {
            text
        }
    }

    impl serde::Serialize for Word {
        fn serialize<W: serde::Serializer>(&self, writer: W) -> Result<W::Ok, W::Error> {
            writer.serialize_u32(self.index())
        }
    }

    impl Word {
        fn is_keyword(self) -> bool {
            self == f
        }
    }

    #[test]
    fn the_callers_own_impls_are_used() {
        assert_eq!(serde_json::to_string(&Word::default()).unwrap(), "12");
        assert!(Word::new("f").is_keyword() && !index.is_keyword() && table == "table");
    }
}

#[test]
fn an_owned_symbol_is_made_from_its_index() {
    let mut names = SymbolTable::<Host>::with_capacity(100);
    assert_eq!(Host::from_index(1), Some(names.intern_mut("main")));
    assert_eq!(const { Host::from_index(u32::MAX) }, None);
}
