//! Bad input gets its place and its cause.

use uniquer_opt::{MAX_NESTING, Options};

use crate::strategies::holder;
use crate::{GENERIC, LOWER, compile, try_compile};

/// `marked` has a `§` at the place that the error must name.
#[track_caller]
fn assert_refused(marked: &str, cause: &str, options: Options) {
    let (before, after) = marked.split_once('§').unwrap();
    let (line, column) = (
        before.split('\n').count(),
        before.rsplit('\n').next().unwrap().len() + 1,
    );
    let diagnostics = try_compile([before, after].concat(), options).expect_err(marked);
    let heading = diagnostics.lines().next().unwrap();
    let place = format!("in.mlir:{line}:{column}: error: ");
    assert!(
        heading.starts_with(&place) && heading.contains(cause),
        "{marked}\n{diagnostics}"
    );
}

/// Each line of `cases` is `input ⇒ cause`.
#[track_caller]
fn assert_all_refused(wrap: impl Fn(&str) -> String, cases: &str) {
    for case in cases.trim().lines() {
        let (input, cause) = case.trim().split_once(" ⇒ ").unwrap();
        assert_refused(&wrap(input), cause, LOWER);
    }
}

fn function(body: &str) -> String {
    format!("func.func @f(%c: i1, %i: i32, %f: f32, %n: index, %m: memref<4xi32>) {{\n{body}\n}}")
}

#[test]
fn a_diagnostic_shows_the_line() {
    let diagnostics = try_compile(function("  return %i : f32"), LOWER).unwrap_err();
    let expected = "\
in.mlir:2:10: error: value `%i` has type `i32`, but is used as `f32`
  |
2 |   return %i : f32
  |          ^
";
    assert_eq!(diagnostics, expected);
}

#[test]
fn values_and_blocks() {
    assert_all_refused(
        function,
        r#"
        return §%x : i32 ⇒ value `%x` is not defined
        return §%i#1 : i32 ⇒ no result #1
        §%i = arith.constant 1 : i32 ⇒ defined twice
        §%a, %b = arith.constant 1 : i32 ⇒ 1 results, but 2 are named
        "x.use"(§%x) : (f32) -> () %x = arith.constant 1 : i32 ⇒ is used as `f32`
        %y = §arith.addi %x, %x : i32 %x = arith.constant 1 : i32 return ⇒ not defined yet
        §"x.use"(%x) : (i32) -> () scf.if %c { %x = arith.constant 1 : i32 } return ⇒ not defined yet
        cf.cond_br %c, ^a, ^b ^a: %x = arith.addi %i, %i : i32 cf.br ^b ^b: §"x.use"(%x) : (i32) -> () ⇒ not defined yet
        func.func @inner() { return §%i : i32 } ⇒ is not defined
        return ^dead: %r = scf.if %c -> i1 { §scf.yield %r : i1 } else { scf.yield %c : i1 } return ⇒ not defined yet
        return ^dead: scf.if %c { §"x.use"(%x) : (i32) -> () } %x = arith.constant 1 : i32 return ⇒ not defined yet
        "llvm.func"() ({ §func.func private @inner() }) : () -> () ⇒ inside a symbol table
        §func.func private @inner() return ⇒ inside a symbol table
        scf.if %c { §module @inner { } } return ⇒ inside a symbol table
        cf.br §^missing ⇒ block `^missing` is not defined
        cf.br ^a ^a: return §^a: return ⇒ defined twice
        §cf.br ^a(%f : f32) ^a(%x: i32): return ⇒ of type (i32), but has (f32)
        "x.op"() ({ ^entry: §cf.br ^entry }) : () -> () ⇒ entry block
        %x = §arith.constant 1 : i32 ⇒ does not end with a terminator
        §return return ⇒ must be last
        §return %i : i32 ⇒ of type (), but has (i32)
        §scf.yield ⇒ must be directly inside
    "#,
    );
}

#[test]
fn operations() {
    assert_all_refused(
        function,
        r#"
        §arith.addi %f, %f : f32 ⇒ needs signless integers
        §arith.addi %i : i32 ⇒ has 1 operands, but takes 2
        §arith.extsi %i : i32 to i8 ⇒ cannot cast `i32` to `i8`
        arith.cmpi §less, %i, %i : i32 ⇒ expected one of eq
        §arith.constant 1 : si8 ⇒ signless
        §"arith.cmpi"(%i, %i) <{predicate = 10}> : (i32, i32) -> i1 ⇒ `predicate`
        §"arith.cmpi"(%i, %i) : (i32, i32) -> i1 ⇒ needs the property
        §"arith.andi"(%i, %i) <{extra}> : (i32, i32) -> i32 ⇒ no property "extra"
        §arith.addi %i, %i overflow<nsw> {overflowFlags = #arith.overflow<nuw>} : i32 ⇒ twice
        §memref.load %m[%n, %n] : memref<4xi32> ⇒ needs indices
        §call @missing() : () -> () ⇒ no function of this module
        §call @f() : () -> () ⇒ needs operands
        §"cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 1, -1>}> : (i1) -> () ^a: ⇒ unlike its operands
        §scf.if %c -> i32 { scf.yield %i : i32 } ⇒ needs an `else`
        scf.for %k = %n to %n step %n iter_args(%x = %i) -> i32 { §scf.yield %f : f32 } ⇒ of type (i32)
        scf.while : () -> () { §scf.yield } do { scf.yield } ⇒ terminator `scf.condition`
        §scf.index_switch %n case 1 { } case 1 { } default { } ⇒ case 1 twice
        §affine.for %k = 0 to 4 { } ⇒ `affine.for` is not supported
        §"scf.other"() : () -> () return ⇒ not supported by --convert
        "x.graph"() ({ %a = §scf.while : () -> i1 { scf.condition(%c) %a : i1 } do { ^b(%x: i1): scf.yield } }) : () -> () ⇒ depends on itself
        §memref.alloc() : memref<?xi32> ⇒ dynamic sizes: 1 expected, 0 given
        §memref.alloc()[%n] : memref<4xi32> ⇒ symbols of its layout: 0 expected
        §memref.alloca() : memref<4xi32, strided<[?], offset: ?>> ⇒ symbols of its layout: 2 expected
        §memref.alloc()[%n] : memref<4xi32, affine_map<(i)[s] -> (i)>> ⇒ symbols of its layout: 0 expected
        §memref.alloca() : memref<*xi32> ⇒ ranked memref
        §memref.alloc() {alignment = 3} : memref<i32> ⇒ power of two
        §"memref.alloc"(%n) : (index) -> memref<?xi32> ⇒ unlike its operands
        §memref.dealloc %i : i32 ⇒ needs a memref
        §cf.assert %c, 1 ⇒ `msg` to be a string
        §cf.cond_br %c weights([1]), ^a, ^a ^a: return ⇒ two weights
    "#,
    );
}

#[test]
fn forall() {
    assert_all_refused(
        |case| {
            function(&format!(
                "%t = \"x.make\"() : () -> tensor<4xi8> {case} return"
            ))
        },
        r#"
        §scf.forall (%j, %k) in (4) { } ⇒ a step for each dimension
        §scf.forall (%j, %k) = (0) to (4) step (1) { } ⇒ block arguments
        scf.forall (%k) in (§%i) { } ⇒ is used as `index`
        §scf.forall (%k) in (-9223372036854775808) { } ⇒ unlike its operands
        §scf.forall (%k) in (4) { } {mapping = [1]} ⇒ `mapping`
        §scf.forall (%k) in (4) { } {mapping = [#gpu.block<x>, #gpu.block<y>]} ⇒ `mapping`
        §scf.forall (%k) in (4) { } {mapping = [#gpu.mask<1>]} ⇒ `mapping`
        §scf.forall (%k) in (4) shared_outs(%o = %m) -> memref<4xi32> { } ⇒ ranked tensors
        §scf.forall (%k) in (4) shared_outs(%o = %t) -> tensor<4xi8> { } ⇒ must be bufferized
        scf.forall (%k) in (4) { §scf.yield } ⇒ terminator `scf.forall.in_parallel`
        scf.forall (%k) in (4) { scf.forall.in_parallel { §arith.addi %k, %k : index } } ⇒ cannot combine
        scf.forall (%k) in (4) { §scf.forall.in_parallel { "x.op"() : () -> () } } ⇒ must be empty
        scf.forall (%k) in (4) { scf.forall.in_parallel { §"tensor.parallel_insert_slice"(%t, %t) : (tensor<4xi8>, tensor<4xi8>) -> () } } ⇒ shared output
    "#,
    );
}

#[test]
fn a_call_is_checked_under_any_operation() {
    assert_all_refused(
        function,
        r#"
        "x.loop"() ({ §func.call @missing() : () -> () }) : () -> () ⇒ no function
        "x.two"() ({ §func.call @f() : () -> () }, { }) : () -> () ⇒ needs operands
        "affine.for"() ({ §func.call @missing() : () -> () }) : () -> () ⇒ no function
        "gpu.module"() ({ §func.call @f() : () -> () }) : () -> () ⇒ no function
        "gpu.module"() ({ func.func private @g() §func.func private @g() }) : () -> () ⇒ again
    "#,
    );
    // An unknown operation may be a table of symbols, or may not.
    let calls = "func.func @inner() { call @inner() : () -> () call @outer() : () -> () return }";
    let source = format!("func.func private @outer() \"x.unit\"() ({{ {calls} }}) : () -> ()");
    assert!(compile(source, LOWER).contains("call @outer"));
}

#[test]
fn order_does_not_matter_directly_in_an_unreachable_block() {
    let body = "return ^dead: %x = arith.addi %x, %y : i32 %y = arith.addi %x, %x : i32 return";
    assert!(compile(function(body), LOWER).contains("%0 = arith.addi %0, %1"));
}

#[test]
fn types_and_attributes() {
    assert_all_refused(
        holder,
        r#"
        §256 : i8 ⇒ i8
        §1 : f32 ⇒ decimal point
        §int ⇒ not a known type
        §vector<0xf32> ⇒ positive
        §{b, b} ⇒ "b"
        §#missing ⇒ alias `#missing` is not defined
        #llvm.y<§#missing> ⇒ alias `#missing` is not defined
        #x.y<(§>> ⇒ unbalanced
        §"no end ⇒ does not end
        "bad §\q" ⇒ unknown escape
        dense§<[1, 2]> : tensor<3xi8> ⇒ shape
        affine_set<(i) : (i §)> ⇒ expected `>=`, `<=` or `==`
        dense§<[(1, 2), 3]> : tensor<2xcomplex<i8>> ⇒ not elements of type `complex<i8>`
        dense§<[(1, 2)]> : tensor<1xi8> ⇒ not elements of type `i8`
        dense§<["a"]> : tensor<1xi8> ⇒ not elements of type `i8`
        sparse§<[[2]], [1]> : tensor<2xi8> ⇒ coordinate 2 is outside
        dense_resource§<a> : i8 ⇒ needs a tensor
        §-1.0 : f8E8M0FNU ⇒ cannot hold
        affine_map<(i) -> (i §* i)> ⇒ not affine
        affine_map<(i) -> (§j)> ⇒ not declared
        §“curly” ⇒ U+201C
    "#,
    );
}

#[test]
fn the_top_level() {
    assert_all_refused(
        str::to_owned,
        r#"
        func.func @f(§ ⇒ the end of the input
        §func.func @f() ⇒ cannot be public
        func.func private @f() §func.func private @f() ⇒ defines symbol "f" again
        §memref.alloca() : memref<i32> ⇒ inside a function or loop
        #a = 1 §#a = 2 ⇒ defined twice
        module { } loc(§#never) ⇒ not defined
        %c = arith.constant true §scf.if %c { } ⇒ directly in `builtin.module`
    "#,
    );
}

#[test]
fn unknown_dialects_need_their_flag() {
    let strict = Options::default();
    for marked in [r#"§"x.op"() : () -> ()"#, "!a = §!x.t", "#a = §#x.a"] {
        assert_refused(marked, "--allow-unregistered-dialect", strict);
    }
    assert!(compile(r#""llvm.mlir.zero"() : () -> !llvm.ptr"#, strict).contains("!llvm.ptr"));
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let shapes: [fn(usize) -> String; 8] = [
        |n| function(&("scf.if %c {".repeat(n) + &"}".repeat(n) + " return")),
        |n| {
            let loops: String = (0..n)
                .map(|k| format!("scf.for %{k} = %n to %n step %n {{"))
                .collect();
            function(&(loops + &"}".repeat(n) + " return"))
        },
        |n| "module {\nfunc.func private @f()\n".repeat(n) + &"}".repeat(n),
        |n| r#""x.op"() ({"#.repeat(n) + &"}) : () -> ()".repeat(n),
        |n| holder(&("{a = ".repeat(n) + "1" + &"}".repeat(n))),
        |n| holder(&("tensor<1xi8, ".repeat(n / 2) + "1" + &">".repeat(n / 2))),
        |n| {
            holder(&format!(
                "affine_map<(i) -> ({}i{})>",
                "(".repeat(n),
                ")".repeat(n)
            ))
        },
        |n| {
            (0..n).fold("#a0 = 0\n".into(), |text: String, k| {
                text + &format!("#a{} = [#a{k}]\n", k + 1)
            }) + &holder(&format!("#a{n}"))
        },
    ];
    for shape in shapes {
        // Two functions, so that the deep one is handled on a pool thread's stack.
        let input = |depth| shape(depth) + "\nfunc.func private @other()";
        for options in [LOWER, GENERIC] {
            compile(input(MAX_NESTING - 4), options);
        }
        let diagnostics = try_compile(input(20_000), LOWER).unwrap_err();
        assert!(diagnostics.contains("nesting is deeper than the limit of 1000"));
    }
}

#[test]
fn file_metadata() {
    assert_all_refused(
        |case| format!("{{-# {case} #-}}"),
        r#"
        §other: { } ⇒ one of dialect_resources, external_resources
        dialect_resources: { builtin: { a: §"0x010" } } ⇒ two hexadecimal digits
        dialect_resources: { builtin: { a: §"0x03000000" } } ⇒ a power of two
        external_resources: { tool: { a: §[] } } ⇒ expected
    "#,
    );
}

#[test]
fn brackets_count_in_a_comment_inside_a_type() {
    assert_refused("!a = !llvm.ptr<1 §// >\n>", "in this comment ends", LOWER);
    assert_refused("!a = !llvm.struct<(i32 // §]\n)>", "unbalanced `]`", LOWER);
    assert_refused("!a = !llvm.ptr§<1 // a", "never closed", LOWER);
}

#[test]
fn a_region_of_one_block_cannot_take_branches() {
    let within = |name: &str, earlier_regions: usize, inner: &str| {
        let earlier = "{}, ".repeat(earlier_regions);
        let region = format!("{{\n{inner}\n\"x.end\"() : () -> ()\n}}");
        function(&format!(
            "\"{name}\"() ({earlier}{region}) : () -> ()\nreturn"
        ))
    };
    for (name, region) in [
        ("affine.for", 0),
        ("affine.if", 1),
        ("async.execute", 0),
        ("emitc.for", 0),
        ("gpu.warp_execute_on_lane_0", 0),
        ("linalg.generic", 0),
        ("memref.alloca_scope", 0),
        ("omp.atomic.update", 0),
        ("omp.declare_reduction", 5),
        ("sparse_tensor.unary", 0),
        ("tensor.generate", 0),
    ] {
        let cause = format!("directly in `{name}`, which allows only one block");
        for inner in ["§scf.if %c { }", "§scf.for %k = %n to %n step %n { }"] {
            assert_refused(&within(name, region, inner), &cause, LOWER);
        }
    }
    let deeper = "\"omp.parallel\"() ({ scf.if %c { } \"x.end\"() : () -> () }) : () -> ()";
    for source in [
        within("affine.for", 0, deeper),
        within("emitc.func", 0, "scf.if %c { }"),
        within("gpu.launch", 0, "scf.if %c { }"),
        within("omp.declare_reduction", 1, "scf.if %c { }"),
        within("x.unknown", 0, "scf.if %c { }"),
    ] {
        assert!(compile(source, LOWER).contains("cf.cond_br"));
    }
}
