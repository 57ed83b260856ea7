//! Valid input that is easy to refuse, or to read wastefully.

use uniquer::Threading;
use uniquer_opt::{Compiler, Options};

use crate::strategies::holder;
use crate::{LOCATIONS, PLAIN, compile, try_compile};

#[track_caller]
fn assert_too_large(source: &str, options: Options) {
    let diagnostics = try_compile(source, options).unwrap_err();
    assert!(diagnostics.contains("expand the input past the limit"));
}

/// Defines `#l0` to `#l80`, each twice as long as the one before.
fn doubling_locations() -> String {
    let double = |k| format!("#l{} = loc(callsite(#l{k} at #l{k}))\n", k + 1);
    format!(
        "#l0 = loc(\"a\":1)\n{}",
        String::from_iter((0..80).map(double))
    )
}

#[test]
fn debug_info_counts_only_if_it_is_printed() {
    let scope = format!("#di = #llvm.di_file<\"{}\" in \"\">\n", "a".repeat(50_000));
    let located = |k| {
        let uses = format!("module {{}} loc(#l{k})\nmodule {{}} loc(fused<#di>[#l{k}])");
        format!("#l{k} = loc(fused<#di>[\"a\":{k}:1])\n{uses}\n")
    };
    let source = scope + &String::from_iter((0..1000).map(located));
    assert_eq!(compile(&source, PLAIN).matches("module").count(), 2001);
    assert_too_large(&source, LOCATIONS);
}

#[test]
fn a_location_that_doubles_is_refused_wherever_it_would_be_written_out() {
    let with = |text: &str| doubling_locations() + text;
    for trailing in ["module {} loc(#l80)", "module {} loc(\"n\"(#l80))"] {
        assert_eq!(compile(with(trailing), PLAIN), "module {\n}\n\n");
        assert_too_large(&with(trailing), LOCATIONS);
    }
    for attribute in ["#l80", "loc(#l80)", "#x.y<#l80>", "loc(fused<#l80>[])"] {
        assert_too_large(&with(&holder(attribute)), PLAIN);
    }
    assert_too_large(&with("#m = loc(fused<1 : tensor<1xi8, #l80>>[])"), PLAIN);
}

#[test]
fn locations_that_splice_quadratically_are_refused() {
    let splice = |k| format!("#l{} = loc(fused[#l{k}, \"a\":{k}])\n", k + 1);
    let first = String::from_iter((0..10_000).map(|k| format!(", \"b\":{k}")));
    let rest = String::from_iter((0..900).map(splice));
    assert_too_large(&format!("#l0 = loc(fused[unknown{first}])\n{rest}"), PLAIN);
}

#[test]
fn blanks_do_not_tell_apart_the_types_of_a_dialect_that_mlir_has() {
    let identity = |name: usize, from: &str, to: &str| {
        format!("func.func @f{name}(%a: {from}) -> {to} {{ return %a : {to} }}\n")
    };
    let (usual, tight) = ("!llvm.struct<(i32, f32)>", "!llvm.struct<(i32,f32)>");
    let loose = "!llvm.struct< (i32 ,\n\tf32) >";
    // The first spelling stands for all, also in the functions that other threads parse.
    let pairs = [
        (usual, tight),
        (tight, loose),
        (loose, loose),
        (tight, usual),
    ];
    let functions = (0..).zip(pairs).map(|(k, (a, b))| identity(k, a, b));
    let printed = compile(String::from_iter(functions), PLAIN);
    assert_eq!(printed.matches(usual).count(), 12, "{printed}");

    let space = |text| format!("memref<1xi8, #gpu.address_space<{text}>>");
    compile(identity(0, &space("global"), &space(" global ")), PLAIN);
    for (from, to) in [
        (r#"!llvm.struct<"a, b">"#, r#"!llvm.struct<"a,b">"#),
        ("!llvm.x<a b>", "!llvm.x<ab>"),
        ("!llvm.x<a>", "!gpu.x<a>"),
        ("!unknown.x<a, b>", "!unknown.x<a,b>"),
        ("!llvm.x<!unknown.x<a, b>>", "!llvm.x<!unknown.x<a,b>>"),
    ] {
        let diagnostics = try_compile(identity(0, from, to), PLAIN).unwrap_err();
        assert!(diagnostics.contains("but is used as"), "{diagnostics}");
    }
}

#[test]
fn the_elements_of_a_dense_attribute_are_not_interned() {
    let entries = |count: usize| {
        let list = |form: fn(usize) -> String| Vec::from_iter((0..count).map(form)).join(", ");
        let attributes = [
            format!("dense<[{}]> : tensor<{count}xi32>", list(|k| k.to_string())),
            format!("array<f32: {}>", list(|k| format!("{k}.5"))),
            format!("array<f32: {}>", list(|k| format!("{k:#X}"))),
            format!("array<i256: {}>", list(|k| format!("1{k:050}"))),
        ];
        let source = holder(&format!("[{}]", attributes.join(", ")));
        let compiler = Compiler::new(Threading::Disabled);
        let output = compiler.compile("in.mlir", source.as_bytes(), &PLAIN);
        assert_eq!(output.diagnostics, "");
        let usage = compiler.context().usage();
        usage.iter().map(|kind| kind.entries).sum::<usize>()
    };
    assert_eq!(entries(1000), entries(2));
}

/// Types with `//` or a lone CR in their text, and how MLIR prints each.
pub const COMMENTED_TYPES: [(&str, &str); 10] = [
    ("!llvm.struct<(i32 // , f32\n)>", "!llvm.struct<(i32)>"),
    ("!llvm.struct<(i32 //\n, f32)>", "!llvm.struct<(i32, f32)>"),
    (
        "!llvm.struct<(i8, // é\r\n  // b\n  f32)>",
        "!llvm.struct<(i8, f32)>",
    ),
    (
        "!llvm.struct<(i16 // a\r, f32)>",
        "!llvm.struct<(i16, f32)>",
    ),
    (
        "!llvm.array<2 x// (#no) \"!no\"\ni8>",
        "!llvm.array<2 x i8>",
    ),
    ("!llvm<// a\nptr<1> // b\n>", "!llvm.ptr<1>"),
    (
        "!llvm.struct<\"a//b\", (i1)>",
        "!llvm.struct<\"a//b\", (i1)>",
    ),
    (
        "!llvm.struct<(!x.y<a//b> // c\n)>",
        "!llvm.struct<(!x.y<a//b>)>",
    ),
    ("!x.y<!llvm.ptr<1 // a\n>>", "!x.y<!llvm.ptr<1 // a\n>>"),
    ("!x.y<a\rb>", "!x.y<a\rb>"),
];

/// A module that declares a function for each type.
pub fn declarations(types: &[&str]) -> String {
    let declare = |(k, ty)| format!("  func.func private @f{k}({ty})\n");
    let functions = String::from_iter(types.iter().enumerate().map(declare));
    format!("module {{\n{functions}}}\n")
}

#[test]
fn a_comment_is_no_part_of_a_type_whose_dialect_mlir_has() {
    let written = declarations(&COMMENTED_TYPES.map(|(written, _)| written));
    let printed = declarations(&COMMENTED_TYPES.map(|(_, printed)| printed));
    assert_eq!(compile(written, PLAIN).trim_end(), printed.trim_end());

    let both = holder("[#llvm.x<a, // one\n b>, #llvm.x<a,b>, #llvm.x<a- //\n>]");
    let printed = compile(both, PLAIN);
    assert!(
        printed.contains("[#llvm.x<a, b>, #llvm.x<a, b>, #llvm.x<a- >]"),
        "{printed}"
    );
}
