//! The format of saved values, and bad data.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use uniquer::{Context, HeaderSlice, Id, IdMap, IdSet, Snapshot, Symbol, Trace};

use crate::support::{FUNCTION, Ty, function, load, named, save, text};

#[derive(Debug, PartialEq, Trace, Serialize, Deserialize)]
struct Sample {
    ty: Id<Ty>,
    by_name: BTreeMap<Id<str>, Option<Symbol>>,
    tagged: Id<HeaderSlice<bool, (u8, Id<str>)>>,
    uses: IdMap<Ty, [i64; 2]>,
    seen: IdSet<str>,
    unused: Vec<Id<char>>,
    #[trace(skip)]
    note: Option<String>,
}

fn sample(cx: &Context) -> Sample {
    let [x, y, z] = ["x", "y\n", "zß"].map(|name| cx.intern(name));
    let (mut uses, mut seen) = (IdMap::new(cx), IdSet::new(cx));
    uses.extend([(named(cx, "p"), [1, -1]), (named(cx, "q"), [2, -2])]);
    seen.extend([x, z]);
    Sample {
        ty: function(cx),
        by_name: BTreeMap::from([(y, None), (z, Some(Symbol::new("main")))]),
        tagged: cx.intern_with_header(true, &[(7, y)]).id(),
        uses,
        seen,
        unused: Vec::new(),
        note: Some("note".into()),
    }
}

#[test]
fn the_stored_sample_loads_and_saves_unchanged() {
    let stored = include_str!("samples/snapshot-version-1.json");
    let cx = Context::new();
    let loaded: Sample = load(&cx, stored).unwrap();
    assert_eq!(loaded, sample(&cx));
    assert_eq!(save(&cx, &loaded).unwrap(), stored.trim());
}

#[test]
fn a_format_may_reorder_fields_and_a_snapshot_may_be_one_of_them() {
    let (cx, other) = (Context::new(), Context::new());
    let file = ("version 7", Snapshot::new(&cx, &sample(&cx)).unwrap());
    let (_, snapshot): (String, Snapshot<Sample>) =
        serde_json::from_value(serde_json::to_value(file).unwrap()).unwrap();
    assert_eq!(snapshot.load_into(&other), Ok(sample(&other)));
}

#[test]
fn a_scope_saves_its_bases_values_too() {
    let base = Context::new();
    named(&base, "x");
    let (scope, other) = (base.freeze().scope(), Context::new());
    let root: Id<Ty> = load(&other, &save(&scope, &function(&scope)).unwrap()).unwrap();
    assert_eq!(text(&other, &root), FUNCTION);
}

#[test]
fn data_that_ends_early_interns_nothing() {
    let (cx, other) = (Context::new(), Context::new());
    let snapshot = Snapshot::new(&cx, &sample(&cx)).unwrap();
    let (json, binary) = (
        serde_json::to_vec(&snapshot).unwrap(),
        postcard::to_allocvec(&snapshot).unwrap(),
    );
    for len in 0..json.len() {
        assert!(
            other
                .load::<Sample, _>(&mut serde_json::Deserializer::from_slice(&json[..len]))
                .is_err()
        );
    }
    for len in 0..binary.len() {
        assert!(
            other
                .load::<Sample, _>(&mut postcard::Deserializer::from_bytes(&binary[..len]))
                .is_err()
        );
    }
    assert_eq!(other.usage(), []);
}

#[test]
fn damage_is_named() {
    let cx = Context::new();
    let good = save(&cx, &function(&cx)).unwrap();
    assert_eq!(
        good,
        r#"[1,"Id0<Ty{Int(u32)|Named(Id1<str>)|Fn(Id2<[Id0<Ty#0>]>,Id0<Ty#0>)}>",2,[[0,[{"Int":32},{"Named":0},{"Fn":[0,0]}]],[1,["x"]],[2,[[0,1]]]]]"#
    );
    let cases = [
        (
            "[1,\"Id",
            "[2,\"Id",
            "format version 2, and this build reads version 1",
        ),
        (
            "Int(u32)",
            "Int(u64)",
            "saved for other types: it has \"Id0<Ty{Int(u64)",
        ),
        (
            "\",2,",
            "\",3,",
            "Ty>(3) refers to nothing: its table has 3 values",
        ),
        (
            "{\"Named\":0}",
            "{\"Named\":4294967295}",
            "Id<str>(4294967295) refers to nothing",
        ),
        ("[[0,1]]", "[[0,2]]", "is a part of itself"),
        (
            "[\"x\"]",
            "[\"x\",\"x\"]",
            "index 1 is a duplicate of Id<str>(0)",
        ),
        ("[1,[\"x\"]],", "", "a table is missing"),
        ("[1,[\"x\"]]", "[0,[]]", "table 0 comes twice"),
        (
            "[1,[\"x\"]]",
            "[9,[]]",
            "table 9 comes twice, or is not in the schema",
        ),
        (
            "{\"Named\":0}",
            "{\"Int\":0}",
            "no handle into it comes before it",
        ),
    ];
    for (old, new, message) in cases {
        let error = load::<Id<Ty>>(&Context::new(), &good.replace(old, new)).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_wild_key_of_a_side_table_allocates_nothing() {
    let cx = Context::new();
    let mut table = IdMap::new(&cx);
    table.insert(cx.intern("x"), [0_u128; 32]);
    let wild = save(&cx, &table)
        .unwrap()
        .replacen("[[0,[0", "[[4000000000,[0", 1);
    assert!(
        load::<IdMap<str, [u128; 32]>>(&cx, &wild)
            .unwrap_err()
            .contains("refers to nothing")
    );
}

#[test]
fn types_that_a_binary_format_cannot_tell_apart_are_refused() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Trace, Deserialize)]
    enum Ty {
        Named(Id<str>),
        Int(u32),
        Fn(Id<[Id<Ty>]>, Id<Ty>),
    }

    let cx = Context::new();
    let bytes = postcard::to_allocvec(&Snapshot::new(&cx, &named(&cx, "x")).unwrap()).unwrap();
    assert!(postcard::from_bytes::<Snapshot<Id<Ty>>>(&bytes).is_err());
    assert!(postcard::from_bytes::<Snapshot<Id<crate::support::Ty>>>(&bytes).is_ok());
}

#[test]
fn kinds_with_one_description_are_told_apart() {
    let cx = Context::new();
    let saved = save(
        &cx,
        &(
            cx.intern("a"),
            cx.intern::<String>(&String::from("b")),
            cx.intern("a"),
        ),
    )
    .unwrap();
    let error = load::<(Id<str>, Id<String>, Id<String>)>(&cx, &saved).unwrap_err();
    assert!(error.contains("saved for other types"), "{error}");
}

#[test]
fn a_handle_is_never_saved_without_its_value() {
    #[derive(Trace, Serialize)]
    struct Sloppy(Id<str>, #[trace(skip)] Id<str>);

    let cx = Context::new();
    let name = cx.intern("x");
    let errors = [
        (
            serde_json::to_string(&name).unwrap_err(),
            "only by `Context::save`",
        ),
        (
            serde_json::from_str::<Id<str>>("0").unwrap_err(),
            "only by `Context::save`",
        ),
        (
            save(&Context::new(), &name).unwrap_err(),
            "Id<str>(0) belongs to another",
        ),
        (save(&cx, &Sloppy(name, name)).unwrap_err(), "`Trace` skips"),
    ];
    for (error, message) in errors {
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_short_handle_that_trace_skips_is_refused_where_it_would_not_load() {
    #[derive(uniquer::Trace, serde::Serialize)]
    struct Roots(uniquer::Id<str>, #[trace(skip)] uniquer::ShortId<str>);

    let cx = uniquer::Context::new();
    let roots = Roots(cx.intern_str("kept"), cx.intern_str("skipped").short());
    let refusal = cx.save(&roots, serde_json::value::Serializer).unwrap_err();
    assert!(
        refusal
            .to_string()
            .contains("Id<str>(1) is in a field that serde has")
    );
}
