//! Valid input that is easy to refuse, or to read wastefully.

use uniquer::Threading;
use uniquer_opt::{Compiler, Options};

use crate::strategies::holder;
use crate::{GENERIC, PLAIN, compile, try_compile};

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

#[test]
fn a_builtin_keyword_may_have_another_meaning_in_a_dialect() {
    let own = "#gpu.x<array<4 x 2>, dense<1>, loc(3), @loc(unknown), tuple<tuple<i1, ?>>>";
    let printed = compile(
        holder(&format!(
            "[{own}, #gpu.x<vector<0x1 x i8>>, #gpu.x<tensor<1 x i8>>]"
        )),
        PLAIN,
    );
    assert!(
        printed.contains(&format!(
            "[{own}, #gpu.x<vector<0x1 x i8>>, #gpu.x<tensor<1xi8>>]"
        )),
        "{printed}"
    );

    // Each level would double the time if every failure were tried again.
    let nested = "tuple<!gpu.x<".repeat(200) + "tuple<?>" + &">, ?>".repeat(200);
    assert!(compile(holder(&format!("!gpu.x<{nested}>")), PLAIN).contains(&nested));
}

#[test]
fn elements_of_another_dialects_type_are_kept_as_text() {
    let printed = compile(
        holder("dense<[1, // one\r\n 2]> : !emitc.array<2xi8>"),
        PLAIN,
    );
    assert!(
        printed.contains("{a = dense<[1, 2]> : !emitc.array<2xi8>}"),
        "{printed}"
    );
}

#[test]
fn repeated_text_is_read_alike_until_an_alias_changes_its_meaning() {
    let line = "\"x.op\"() <{a = #x.y<#late>}> : () -> !x.y<#late>\n";
    let longer = "\"x.op\"() : () -> !x.y\n\"x.op\"() : () -> !x.y<\n>\n";
    let source = format!("{line}{line}#late = 7 : i8\n{line}{longer}");
    let printed = compile(
        source,
        Options {
            print_local_scope: true,
            ..GENERIC
        },
    );
    assert_eq!(printed.matches("x.y<#late>").count(), 4);
    assert_eq!(printed.matches("x.y<7 : i8>").count(), 2);
    assert!(printed.contains("!x.y<\n>"));
}

#[test]
fn every_resource_is_kept() {
    let source = r#"{-# external_resources: { tool: { done: true, "a b": "text" }, idle: { } } #-}
        module {} {-# dialect_resources: { builtin: { unused: "0x0100000007" } } #-}"#;
    let expected = r#"module {
}

{-#
  dialect_resources: {
    builtin: {
      unused: "0x0100000007"
    }
  },
  external_resources: {
    tool: {
      done: true,
      "a b": "text"
    }
  }
#-}

"#;
    assert_eq!(compile(source, PLAIN), expected);
}

#[test]
fn a_parallel_loop_with_spare_bounds_stays_generic_and_is_not_lowered() {
    let source = r#"func.func @f(%n: index) {
        "scf.parallel"(%n, %n, %n, %n) <{operandSegmentSizes = array<i32: 2, 1, 1, 0>}> ({
        ^bb0(%i: index):
            scf.reduce
        }) : (index, index, index, index) -> ()
        return
    }"#;
    let printed = compile(source, PLAIN);
    assert!(printed.contains("\"scf.parallel\"(%arg0, %arg0, %arg0, %arg0)"));
    assert_eq!(compile(&printed, PLAIN), printed);
    let refusal = crate::try_compile(source, crate::LOWER).unwrap_err();
    assert!(refusal.contains("as many bounds as steps"));
}
