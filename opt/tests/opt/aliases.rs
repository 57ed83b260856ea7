//! Aliases: what they mean in other dialects' text, which the output has, and what they may expand to.

use crate::strategies::holder;
use crate::{LOCAL, LOCATIONS, Options, PLAIN, compile, try_compile};

const LOCATED: Options = Options {
    print_locations: true,
    ..PLAIN
};

#[track_caller]
fn assert_refused(source: &str, options: Options, cause: &str) {
    let diagnostics = try_compile(source, options).unwrap_err();
    assert!(
        diagnostics.contains(cause) && diagnostics.len() < 2000,
        "{diagnostics}"
    );
}

#[track_caller]
fn assert_too_large(source: &str, options: Options) {
    assert_refused(source, options, "expand the input past the limit");
}

/// Defines `{name}0` as `first`, and `count` more as `form` with the one before for each `@`.
fn chain(name: &str, first: &str, form: &str, count: usize) -> String {
    let link = |k| {
        format!(
            "{name}{} = {}\n",
            k + 1,
            form.replace('@', &format!("{name}{k}"))
        )
    };
    format!("{name}0 = {first}\n") + &String::from_iter((0..count).map(link))
}

#[test]
fn a_value_that_doubles_stays_shared_at_any_depth() {
    for (name, first, form) in [
        (
            "#a",
            "#llvm.di_null_type",
            "#llvm.di_subroutine_type<types = @, @>",
        ),
        ("!a", "i8", "!llvm.struct<(@, @)>"),
        ("#a", "0", "#x<@, @>"),
        ("!a", "i8", "tuple<@, @>"),
        ("#a", "loc(\"a\":1)", "loc(callsite(@ at @))"),
    ] {
        let count = 1500;
        let source = chain(name, first, form, count) + &holder(&format!("{name}{count}"));
        let printed = compile(&source, PLAIN);
        assert!(
            printed.len() < 12 * source.len(),
            "{form}: {}",
            printed.len()
        );
        assert_eq!(compile(&printed, PLAIN), printed);
        assert_refused(&source, LOCAL, "nesting is deeper than the limit");
        assert_too_large(
            &(chain(name, first, form, 80) + &holder(&format!("{name}80"))),
            LOCAL,
        );
    }
}

#[test]
fn a_list_that_doubles_is_refused_where_it_would_be_written_out() {
    let lists = chain("#a", "0", "[@, @]", 80);
    assert_eq!(compile(&lists, PLAIN), "module {\n}\n\n");
    for user in [
        holder("#a80"),
        holder("#llvm.x<#a80>"),
        "#b = #x.y<#a80>".into(),
    ] {
        assert_too_large(&(lists.clone() + &user), PLAIN);
    }
}

#[test]
fn a_message_shows_only_the_start_of_a_type() {
    let types = chain("!t", "i8", "!llvm.struct<(@, @)>", 80);
    for (body, cause) in [
        ("return %a : i8", "but is used as"),
        ("return %a : !t80", "but has"),
        ("%b = arith.bitcast %a : !t80 to i8 return", "cannot cast"),
        ("%b = arith.constant 1 : !t80 return", "not a value"),
    ] {
        assert_refused(
            &format!("{types}func.func @f(%a: !t80) {{ {body} }}"),
            PLAIN,
            cause,
        );
    }
}

#[test]
fn a_location_counts_only_if_it_is_written_out() {
    let locations = chain("#l", "loc(\"a\":1)", "loc(callsite(@ at @))", 80);
    for trailing in ["module {} loc(#l80)", "module {} loc(\"n\"(#l80))"] {
        let source = locations.clone() + trailing;
        assert_eq!(compile(&source, PLAIN), "module {\n}\n\n");
        assert_eq!(compile(&source, LOCAL), "module {\n}\n");
        assert_eq!(compile(&source, LOCATED).matches("callsite").count(), 80);
        assert_too_large(&source, LOCATIONS);
    }
}

#[test]
fn a_long_location_is_not_repeated_for_each_argument() {
    let arguments = Vec::from_iter((0..100).map(|k| format!("%{k}: i1 loc(#l)"))).join(", ");
    let file = "a".repeat(2000);
    let source = format!("#l = loc(\"{file}\":1:1)\nfunc.func @f({arguments}) {{ return }}");
    assert_eq!(compile(source, LOCATED).matches(&file).count(), 1);
}

#[test]
fn locations_that_splice_quadratically_are_refused() {
    let splice = |k| format!("#l{} = loc(fused[#l{k}, \"a\":{k}])\n", k + 1);
    let first = String::from_iter((0..10_000).map(|k| format!(", \"b\":{k}")));
    let rest = String::from_iter((0..900).map(splice));
    assert_too_large(&format!("#l0 = loc(fused[unknown{first}])\n{rest}"), PLAIN);
}

#[test]
fn an_alias_is_the_same_as_its_value_in_a_dialect_that_mlir_has() {
    for (value, form, written_out) in [
        ("!llvm.ptr", "!llvm.struct<(@)>", "!llvm.struct<(ptr)>"),
        (
            "!llvm.struct<(i8)>",
            "!llvm.array<2 x @>",
            "!llvm<array<2 x struct <(i8)>>>",
        ),
        ("i32", "!llvm.func<@ (@)>", "!llvm.func<i32 (i32)>"),
        (
            "vector<4xi8>",
            "!async.value<@>",
            "!async.value<vector<4 x i8>>",
        ),
        (
            "(!llvm.ptr) -> i1",
            "!async.value<@>",
            "!async.value<(!llvm.ptr) -> i1>",
        ),
    ] {
        let aliased = form.replace('@', "!a");
        let function =
            format!("func.func @f(%x: {aliased}) -> {written_out} {{ return %x : {written_out} }}");
        compile(format!("!a = {value}\n{function}"), PLAIN);
    }
}

#[test]
fn an_unknown_dialects_text_keeps_its_aliases_and_their_definitions() {
    let source = r##"
        !element = i32
        #map = #x.layout<!element>
        #unused = 1
        "x.op"() {a = #x.list<#map, "#map", #undefined>, b = affine_map<() -> ()>, c = i32} : () -> ()"##;
    let expected = r##"!element = i32
#map1 = affine_map<() -> ()>
#map = #x.layout<!element>
module {
  "x.op"() {a = #x.list<#map, "#map", #undefined>, b = #map1, c = i32} : () -> ()
}

"##;
    assert_eq!(compile(source, PLAIN), expected);
    assert!(compile(source, LOCAL).contains(r##"#x.list<#x.layout<i32>, "#map", #undefined>"##));
}

#[test]
fn a_huge_type_gets_an_alias_but_its_parts_stay_in_place() {
    let inner = format!(
        "struct<\"inner\", ({}struct<\"outer\">)>",
        "i64, ".repeat(1000)
    );
    let outer = format!("!llvm.struct<\"outer\", ({inner})>");
    let printed = compile(holder(&outer).repeat(2), PLAIN);
    assert!(printed.starts_with(&format!("!type = {outer}\n")));
    assert_eq!(printed.matches("{a = !type}").count(), 2);
}

#[test]
fn a_part_does_not_join_the_text_beside_it() {
    let source = holder(
        "[!llvm.array<2x!llvm.ptr>, #gpu.x<affine_map<() -> ()>a, #gpu.y : b, loc(unknown)!llvm.ptr>]",
    );
    let printed = compile(source, PLAIN);
    assert!(
        printed.contains("[!llvm.array<2x ptr>, #gpu.x<#map a, #gpu.y : b, #loc !llvm.ptr>]"),
        "{printed}"
    );
    assert_eq!(compile(&printed, PLAIN), printed);
}
