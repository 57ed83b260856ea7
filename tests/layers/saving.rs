//! Saving and loading, in a text format and in a binary one.

use std::fmt::Debug;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::thread;

use serde::Serialize;
use serde::de::DeserializeOwned;
use uniquer::{HeaderSlice, Internable, Interner, Symbol, SymbolTable};

use crate::symbols::{Name, Word};

const SAMPLE: &str = include_str!("samples/version-1.json");
/// The same table in postcard, which records no structure of its own.
const BINARY_SAMPLE: &[u8] = b"\x01\x05\x05\x00\x03\x02fn\x03let\x00\
    \x20\x01\x0esay \"gr\xc3\xb6\xc3\x9fe\"\n\x41\x00\x61\x00\x80\x01\x01\x04main";
const SAMPLE_ENTRIES: [(u32, &str); 5] = [
    (0, "fn"),
    (1, "let"),
    (2, ""),
    (32, "say \"größe\"\n"),
    (128, "main"),
];

fn entries<T: ?Sized + Internable>(interner: &Interner<T>) -> Vec<(u32, &T)> {
    Vec::from_iter(interner.iter().map(|(id, value)| (id.index(), value)))
}

/// Through both formats in turn.
fn reloaded<V: Serialize + DeserializeOwned>(value: &V) -> V {
    let value: V = serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap();
    postcard::from_bytes(&postcard::to_allocvec(&value).unwrap()).unwrap()
}

fn checked_reload<T: ?Sized + Internable + Debug>(interner: &Interner<T>) -> Interner<T>
where
    Interner<T>: Serialize + DeserializeOwned,
{
    let loaded = reloaded(interner);
    assert_eq!(entries(&loaded), entries(interner));
    assert_eq!(loaded.len(), interner.len());
    for (id, value) in interner {
        assert_eq!(loaded.get(value), loaded.id_at(id.index()));
        assert!(loaded.resolve(id).is_err());
    }
    loaded
}

fn error_of<V: DeserializeOwned + Debug>(json: &str) -> String {
    serde_json::from_str::<V>(json).unwrap_err().to_string()
}

#[test]
fn the_stored_samples_load_and_save_unchanged() {
    let from_text: Interner<str> = serde_json::from_str(SAMPLE).unwrap();
    let from_bytes: Interner<str> = postcard::from_bytes(BINARY_SAMPLE).unwrap();
    for names in [from_text, from_bytes] {
        assert_eq!(entries(&names), SAMPLE_ENTRIES);
        assert_eq!((names.value_at(3), names.value_at(127)), (None, None));
        assert_eq!(serde_json::to_string(&names).unwrap(), SAMPLE.trim_end());
        assert_eq!(postcard::to_allocvec(&names).unwrap(), BINARY_SAMPLE);
        assert_eq!(names.intern("new").index(), 129);
    }
}

#[test]
fn a_streaming_reader_gives_the_same_table() {
    let escaped = SAMPLE.replace('ö', "\\u00f6").replace(',', ",\r\n");
    let names: Interner<str> = serde_json::from_reader(escaped.as_bytes()).unwrap();
    assert_eq!(entries(&names), SAMPLE_ENTRIES);
    let symbol: Symbol = serde_json::from_reader(&br#""a\tb""#[..]).unwrap();
    assert_eq!(symbol.as_str(), "a\tb");
}

#[test]
fn every_shape_round_trips_from_both_modes() {
    assert!(checked_reload(&Interner::<str>::new()).is_empty());
    for locking in [true, false] {
        let options = Interner::with_locking(locking);
        let units = Interner::with_locking(locking);
        let lists = Interner::<[String]>::with_locking(locking);
        let headed = Interner::<HeaderSlice<bool, u32>>::with_locking(locking);
        for number in 0..100_u32 {
            options.intern(&number.checked_sub(1));
            units.intern(&());
            lists.intern_iter((0..number).map(|item| item.to_string()));
            headed.intern_with_header(number % 2 == 0, &Vec::from_iter(0..number / 2));
        }
        assert_eq!(checked_reload(&options).len(), 100);
        assert_eq!(checked_reload(&units).len(), 1);
        assert_eq!(checked_reload(&lists).len(), 100);
        assert_eq!(checked_reload(&headed).len(), 100);
    }
}

#[test]
fn indices_survive_many_rounds_and_new_values_get_unused_ones() {
    const THREADS: usize = 6;
    let mut names = Interner::<str>::new();
    let mut known = Vec::new();
    // One value past a whole number of blocks leaves the widest gap.
    for (round, each) in [1, 1025, 33, 1, 1, 65].into_iter().enumerate() {
        let all_alive = Barrier::new(THREADS);
        let fill = |thread: usize| {
            let texts = (0..each).map(|n| format!("{round}.{thread}.{n}"));
            let added = Vec::from_iter(texts.map(|text| (names.intern(&text).index(), text)));
            all_alive.wait();
            added
        };
        thread::scope(|threads| {
            let spawned = Vec::from_iter((0..THREADS).map(|n| threads.spawn(move || fill(n))));
            known.extend(spawned.into_iter().flat_map(|one| one.join().unwrap()));
        });
        names = checked_reload(&names);
        assert_eq!(names.len(), known.len());
        for (index, text) in &known {
            assert_eq!(names.value_at(*index), Some(text.as_str()));
        }
    }
    let (last_index, _) = *entries(&names).last().unwrap();
    assert!(last_index as usize > names.len() + 4000, "there were gaps");
}

#[test]
fn a_table_that_is_nearly_all_gaps_round_trips() {
    let bridge = String::from_iter((1..1000).map(|step| format!("[{},[]],", 32 * step)));
    let json = format!("[1,1,[{bridge}[32000,[7]]]]");
    let numbers: Interner<u64> = serde_json::from_str(&json).unwrap();
    assert_eq!(entries(&checked_reload(&numbers)), [(32_000, &7)]);
    assert_eq!(serde_json::to_string(&numbers).unwrap(), json);
}

#[test]
fn saving_beside_inserts_gives_a_table_that_loads() {
    let numbers = Interner::<u32>::new();
    thread::scope(|threads| {
        let writer = threads.spawn(|| (0..20_000).for_each(|n| _ = numbers.intern(&n)));
        loop {
            let (finished, len_before) = (writer.is_finished(), numbers.len());
            let loaded = reloaded(&numbers);
            assert!(loaded.len() >= len_before);
            assert!(loaded.iter().all(|(id, &number)| id.index() == number));
            if finished {
                break;
            }
        }
    });
}

#[test]
fn a_save_beside_inserts_holds_all_that_came_before_each_of_its_values() {
    // Each value holds the index of one that was interned before it.
    type Node = (u32, u32);
    for _ in 0..40 {
        let nodes = Interner::<Node>::new();
        (0..20_000).for_each(|n| _ = nodes.intern(&(0, n)));
        let (latest, is_saved) = (AtomicU32::new(0), AtomicBool::new(false));
        let add_nodes = |thread: u32| {
            for n in (0..20_000).take_while(|_| !is_saved.load(SeqCst)) {
                let node = (latest.load(SeqCst), thread << 16 | n);
                latest.store(nodes.intern(&node).index(), SeqCst);
                if n % 16 == 0 {
                    thread::yield_now();
                }
            }
        };
        let saved = thread::scope(|threads| {
            threads.spawn(|| add_nodes(1));
            threads.spawn(|| add_nodes(2));
            while latest.load(SeqCst) == 0 {
                thread::yield_now();
            }
            let saved = postcard::to_allocvec(&nodes).unwrap();
            is_saved.store(true, SeqCst);
            saved
        });
        let loaded: Interner<Node> = postcard::from_bytes(&saved).unwrap();
        assert!(
            loaded
                .iter()
                .all(|(_, node)| loaded.value_at(node.0).is_some())
        );
    }
}

#[test]
fn a_save_on_another_thread_leaves_locking_off() {
    let numbers = Interner::<u32>::with_locking(false);
    thread::scope(|threads| {
        let saver = threads.spawn(|| (0..50).for_each(|_| _ = reloaded(&numbers)));
        for n in (0..2000).cycle().take_while(|_| !saver.is_finished()) {
            assert_eq!(numbers.intern(&n).index(), n);
        }
    });
    assert!(!numbers.is_thread_safe_locking_enabled());
}

#[test]
fn every_truncation_is_an_error() {
    for len in 0..SAMPLE.trim_end().len() {
        assert!(serde_json::from_slice::<Interner<str>>(&SAMPLE.as_bytes()[..len]).is_err());
    }
    for len in 0..BINARY_SAMPLE.len() {
        assert!(postcard::from_bytes::<Interner<str>>(&BINARY_SAMPLE[..len]).is_err());
    }
}

#[test]
fn inconsistent_data_gets_an_error_that_names_the_cause() {
    let cases = [
        (r#"[2,"anything"]"#, "format version 2"),
        (
            r#"[1,2,[[0,["a"]],[9,["a"]]]]"#,
            "index 9 is a duplicate of that at index 0",
        ),
        (
            r#"[1,3,[[0,["a","b"]],[1,["c"]]]]"#,
            "index 1, where only 2 to 34",
        ),
        (r#"[1,1,[[33,["a"]]]]"#, "index 33, where only 0 to 32"),
        (r#"[1,1,[[4294967295,["a"]]]]"#, "index 4294967295"),
        (r#"[1,1,[[-1,["a"]]]]"#, "expected u32"),
        (r#"[1,2,[[0,["a"]]]]"#, "length is 2, but there are 1"),
        (r#"[1,0,[[0,["a"]]]]"#, "length is 0, but there are 1"),
        (r#"[1,1,[[0,[5]]]]"#, "expected a string"),
        (r#"[1,1,[[0]]]"#, "missing field `values`"),
        (r#"[1,0]"#, "missing field `runs`"),
        (r#"{"a":0}"#, "expected a saved interner"),
    ];
    for (json, cause) in cases {
        let error = error_of::<Interner<str>>(json);
        assert!(error.contains(cause), "{json}: {error}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn damage_at_any_byte_causes_no_panic_and_no_large_allocation() {
    use crate::support::process::{isolated, with_spare_memory};

    // Small numbers, then about four billion and about 2^62 as postcard writes them.
    let small = (0..=255).map(|byte| vec![byte]);
    let wild = [
        &b"\x80\xf0\xff\xff\x0e"[..],
        b"\xff\xff\xff\xff\xff\xff\xff\xff\x3f",
    ];
    let replacements = Vec::from_iter(small.step_by(3).chain(wild.map(Vec::from)));
    isolated(|| {
        with_spare_memory(16, || {
            for at in 0..BINARY_SAMPLE.len() {
                for new in &replacements {
                    let data = [&BINARY_SAMPLE[..at], new, &BINARY_SAMPLE[at + 1..]].concat();
                    // A string's bytes read just as well as a list's items.
                    let texts = postcard::from_bytes::<Interner<str>>(&data);
                    let lists = postcard::from_bytes::<Interner<[u8]>>(&data);
                    assert!(texts.is_err() || lists.is_ok());
                    if let Ok(lists) = lists {
                        assert_eq!(lists.iter().count(), lists.len());
                        assert!(lists.memory_usage() < 64 << 10);
                    }
                }
            }
        });
    });
}

#[test]
fn a_global_symbol_is_saved_as_its_text() {
    let saved = (Symbol::new("a \"b\""), Word::WHILE, Word::new("main"));
    let json = serde_json::to_string(&saved).unwrap();
    assert_eq!(json, r#"["a \"b\"","while","main"]"#);
    assert_eq!(reloaded(&saved), saved);

    let by_symbol = std::collections::BTreeMap::from([(Symbol::new("key"), 1)]);
    assert_eq!(reloaded(&by_symbol), by_symbol);
    assert!(error_of::<Symbol>("3").contains("a symbol's text"));
}

#[test]
fn an_owned_symbol_is_saved_beside_its_table() {
    let names = SymbolTable::<Name>::new();
    let tokens = ["let", "x", "fn"].map(|text| names.intern(text));
    let (names, loaded) = reloaded(&(names, tokens));
    assert_eq!(loaded, tokens);
    assert_eq!(loaded.map(|name| &names[name]), ["let", "x", "fn"]);

    let unknown: Name = serde_json::from_str("4294967294").unwrap();
    assert!(names.resolve(unknown).is_err());
    assert!(error_of::<Name>("4294967295").contains("a handle's index"));
}

#[test]
fn a_table_with_other_keywords_is_refused() {
    for json in [
        r#"[1,2,[[0,["fn","x"]]]]"#,
        r#"[1,2,[[0,["fn"]],[2,["let"]]]]"#,
    ] {
        let error = error_of::<SymbolTable<Name>>(json);
        assert!(error.contains(r#"index 1 is not "let""#), "{error}");
    }
}

#[test]
fn a_dereferencing_handle_is_saved_as_its_value() {
    let lists = Interner::<[u8]>::new();
    let json = serde_json::to_string(&lists.intern_ref(&[1, 2])).unwrap();
    assert_eq!(json, "[1,2]");
}
