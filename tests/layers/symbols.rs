//! Symbols, keywords and their tables.

use std::sync::{Barrier, mpsc};
use std::thread;

use uniquer::{CapacityError, ForeignHandle, Symbol, SymbolTable, SymbolType, symbols};

symbols! {
    /// Declared against the order of its texts, some of which are prefixes of others.
    pub struct Word: global {
        /// With documentation of its own.
        WHILE = "while",
        IN = "in",
        INT = "int",
        EMPTY = "",
        SelfType = "Self",
        r#as = "\"as\" {é}",
    }

    pub struct Name: owned { FN = "fn", LET = "let" }
}

#[test]
fn symbols_take_four_bytes() {
    assert_eq!(size_of::<Option<Symbol>>(), 4);
    assert_eq!(size_of::<Option<Word>>(), 4);
    assert_eq!(size_of::<Option<Name>>(), 4);
}

#[test]
fn a_symbol_stands_for_its_text() {
    assert_eq!(Symbol::get("never interned"), None);
    let name = Symbol::new("größe");
    assert_eq!(Symbol::from("größe"), name);
    assert_eq!(Symbol::get("größe"), Some(name));
    assert_eq!(Symbol::from_index(name.index()), Some(name));
    assert_eq!(Symbol::from_index(u32::MAX), None);
    assert_eq!(format!("{name:>6} {name:?}"), " größe \"größe\"");
    assert_eq!(Symbol::new("").as_str(), "");
    assert!(!name.is_keyword());
}

#[test]
fn text_outlives_the_thread_that_interned_it() {
    let thread = thread::spawn(|| Symbol::new("from a thread").as_str());
    let text: &'static str = thread.join().unwrap();
    assert!(std::ptr::eq(Symbol::new("from a thread").as_str(), text));
}

#[test]
fn keywords_are_constants_in_declaration_order() {
    let texts = ["while", "in", "int", "", "Self", "\"as\" {é}"];
    assert_eq!(Word::KEYWORDS, texts);
    assert_eq!(Word::keywords(), texts.map(Word::new));
    for (index, &keyword) in (0..).zip(Word::keywords()) {
        assert_eq!(keyword.index(), index);
        assert_eq!(keyword.as_str(), texts[index as usize]);
        assert!(keyword.is_keyword());
    }
    const { assert!(Word::r#as.index() == 5) };
    assert!(matches!(Word::new("Self"), Word::SelfType));
    assert!(!Word::new("self").is_keyword());
}

#[test]
fn keywords_sort_first_and_the_rest_by_text() {
    let mut symbols = ["pear", "Zoo", "apple", "pea"].map(Symbol::new);
    symbols.sort();
    assert_eq!(symbols.map(Symbol::as_str), ["Zoo", "apple", "pea", "pear"]);

    let mut words = ["z", "int", "ink", "while", "a", "in"].map(Word::new);
    words.sort();
    let expected = ["while", "in", "int", "a", "ink", "z"];
    assert_eq!(words.map(Word::as_str), expected);
    let in_range = words.map(|word| (Word::IN..=Word::INT).contains(&word));
    assert_eq!(in_range, [false, true, true, false, false, false]);
}

#[test]
fn threads_that_race_for_the_first_use_get_one_table() {
    symbols! { struct Fresh: global { A = "a", B = "b" } }

    let start = Barrier::new(8);
    let intern_all = || {
        start.wait();
        Vec::from_iter((0..500).map(|n| Fresh::new(&n.to_string())))
    };
    let results = thread::scope(|threads| {
        let spawned = [(); 8].map(|()| threads.spawn(intern_all));
        spawned.map(|thread| thread.join().unwrap())
    });
    assert!(results.iter().all(|symbols| *symbols == results[0]));
    assert_eq!((Fresh::table().len(), Fresh::new("b")), (502, Fresh::B));
    assert_eq!(results[0][123].as_str(), "123");
}

#[test]
fn the_first_use_may_come_from_a_thread_local_destructor() {
    symbols! { struct Late: global { A = "a", B = "b" } }

    struct InternOnDrop(mpsc::Sender<Late>);

    impl Drop for InternOnDrop {
        fn drop(&mut self) {
            self.0.send(Late::new("b")).unwrap();
        }
    }

    thread_local!(static LAST: std::cell::Cell<Option<InternOnDrop>> = const { std::cell::Cell::new(None) });

    let (sender, receiver) = mpsc::channel();
    thread::spawn(|| {
        LAST.set(Some(InternOnDrop(sender)));
        SymbolTable::<Name>::new().intern("the library's thread-locals end first");
    });
    assert_eq!(receiver.recv(), Ok(Late::B));
}

#[test]
fn owned_tables_share_only_their_keywords() {
    let (mut names, others) = (SymbolTable::<Name>::new(), SymbolTable::<Name>::new());
    let main = names.intern_mut("main");
    assert_eq!(
        (names.get("let"), &others[Name::LET]),
        (Some(Name::LET), "let")
    );
    assert_eq!(
        (others.get("main"), others.resolve(main)),
        (None, Err(ForeignHandle))
    );
    assert_eq!((names.symbol_at(2), names.symbol_at(3)), (Some(main), None));
    assert_eq!(format!("{:?} {main:?}", Name::FN), "\"fn\" Name(2)");
    assert!(Name::FN < Name::LET && Name::LET < main);

    let mut batch = Vec::new();
    names.intern_batch(["main", "fn"], |name| batch.push(name));
    assert_eq!(batch, [main, Name::FN]);
    let entries = [(Name::FN, "fn"), (Name::LET, "let"), (main, "main")];
    assert!(names.iter().eq(entries));
}

#[test]
fn an_owned_table_has_both_modes_and_a_memory_limit() {
    let mut names = SymbolTable::<Name>::new();
    names.interner().disable_thread_safe_locking();
    let main = names.intern("main");
    assert_eq!(names.intern("fn"), Name::FN);
    thread::scope(|threads| drop(threads.spawn(|| assert_eq!(names.intern("main"), main))));

    let limit = names.interner().memory_usage();
    names.set_memory_limit(Some(limit));
    let refused = names.try_intern(&"x".repeat(10_000));
    assert_eq!(refused, Err(CapacityError::MemoryLimit { limit }));
    assert_eq!((names.len(), &names[main]), (3, "main"));
}

/// The macro must not depend on what the names around it mean.
#[expect(dead_code)]
mod beside_clashing_names {
    struct Option;
    struct Result;
    struct Ordering;
    struct Some;

    uniquer::symbols! {
        pub struct Position: global { None = "None", Ok = "Ok" }
        pub struct D: owned {}
    }
}

#[test]
fn the_macro_works_beside_clashing_names() {
    use beside_clashing_names::{D, Position};

    assert_eq!(Position::new("Ok"), Position::Ok);
    assert!(SymbolTable::<D>::new().is_empty());
}
