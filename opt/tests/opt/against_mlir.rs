//! Checks against `mlir-opt-22` and `mlir-runner-22`, from Debian's `mlir-22-tools`.
//!
//! Without those tools each test says that it was skipped, or fails if `REQUIRE_MLIR` is set.

use std::io::Write;

use proptest::strategy::{BoxedStrategy, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::command::run;
use crate::generate::{self, BUFFER};
use crate::names::SCOPES;
use crate::reading::{COMMENTED_TYPES, declarations};
use crate::strategies::{affine_map, attribute, holder};
use crate::{
    GENERIC, LOCAL, LOCATIONS, LOWER, LOWERINGS, Options, PLAIN, assert_same_text, compile, input,
};

const OPT: &str = "mlir-opt-22";
const RUNNER: &str = "mlir-runner-22";

fn tools_are_missing() -> bool {
    let Some(tool) = [OPT, RUNNER]
        .into_iter()
        .find(|tool| run(tool, &["--version"], "").is_err())
    else {
        return false;
    };
    assert!(
        std::env::var_os("REQUIRE_MLIR").is_none(),
        "{tool} is not installed"
    );
    // Written past the test harness, which hides what a passing test prints.
    let test = std::thread::current();
    let notice = format!(
        "SKIPPED {}: {tool} is not installed\n",
        test.name().unwrap_or_default()
    );
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
    true
}

#[track_caller]
fn tool(name: &str, arguments: &[&str], source: &str) -> String {
    let result = run(name, arguments, source).unwrap();
    assert!(
        result.succeeded,
        "{name} failed:\n{}",
        result.stderr.lines().take(9).collect::<Vec<_>>().join("\n")
    );
    result.stdout
}

#[track_caller]
fn mlir(source: &str, options: Options) -> String {
    let flags = [
        ("--allow-unregistered-dialect", true),
        ("--convert-scf-to-cf", options.convert_scf_to_cf),
        ("--mlir-print-op-generic", options.print_generic),
        ("--mlir-print-local-scope", options.print_local_scope),
        ("--mlir-print-debuginfo", options.print_locations),
    ];
    let flags: Vec<_> = flags
        .into_iter()
        .filter_map(|(flag, on)| on.then_some(flag))
        .collect();
    tool(OPT, &flags, source)
}

/// Each tool reads the other's output in both forms, and finds the same module in it.
fn assert_exchange(source: &str) {
    let exact = Options {
        print_generic: true,
        ..LOCAL
    };
    let expected = mlir(source, exact);
    for form in [
        PLAIN,
        GENERIC,
        Options {
            print_locations: true,
            ..PLAIN
        },
    ] {
        assert_same_text(&mlir(&compile(source, form), exact), &expected);
        assert_same_text(&mlir(&compile(mlir(source, form), PLAIN), exact), &expected);
    }
}

#[test]
fn each_tool_reads_what_the_other_prints() {
    if tools_are_missing() {
        return;
    }
    let files = LOWERINGS
        .into_iter()
        .chain(["custom_forms", "generic_forms"])
        .map(input);
    let (aliases, operations): (Vec<_>, Vec<_>) = files
        .chain([generate::module(2, 50, 6)])
        .map(|file| {
            let (aliases, operations): (Vec<_>, Vec<_>) =
                file.lines().partition(|line| line.starts_with(['#', '!']));
            (
                aliases.join("\n") + "\n",
                format!("module {{\n{}\n}}\n", operations.join("\n")),
            )
        })
        .unzip();
    let source = aliases.concat() + &operations.concat();
    assert_exchange(&source);
    assert_exchange(&compile(&source, LOWER));
    // MLIR's own lowering. It cuts switch cases to 32 bits, but the text is valid.
    compile(mlir(&source, LOWER), PLAIN);
}

const SHARED_OUTPUTS: &str = r#"func.func @f(%n: index, %t: tensor<4xi8>) {
  %r:2 = scf.forall (%i) = (%n) to (4) step (1) shared_outs(%a = %t, %b = %t) -> (tensor<4xi8>, tensor<4xi8>) {
  } {mapping = [#gpu.block<y>, #gpu.mask<3>], x.note}
  return
}"#;

#[test]
fn lowered_operations_have_the_same_locations() {
    if tools_are_missing() {
        return;
    }
    let options = Options {
        convert_scf_to_cf: true,
        ..LOCATIONS
    };
    let source = generate::module(5, 40, 6) + &input("forall");
    let locations = |text: String| -> String {
        let all = text
            .split("loc(")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap());
        all.map(|one| one.replace("<stdin>", "in.mlir") + "\n")
            .collect()
    };
    assert_same_text(
        &locations(compile(&source, options)),
        &locations(mlir(&source, options)),
    );
}

#[test]
fn we_print_the_same_bytes() {
    if tools_are_missing() {
        return;
    }
    let programs = generate::module(3, 200, 6);
    for source in [
        &programs,
        &input("custom_forms"),
        &input("forall"),
        SHARED_OUTPUTS,
        SCOPES,
    ] {
        for form in [PLAIN, GENERIC] {
            assert_same_text(&compile(source, form), &mlir(source, form));
        }
    }
    assert_same_text(
        &compile(input("forall"), LOWER),
        &mlir(&input("forall"), LOWER),
    );
    // Apart from one defect: MLIR casts the selector of a switch to `i32`.
    let widen = |line: &str| {
        let is_switch = line.contains("index to i32") || line.contains("cf.switch");
        let line = if is_switch {
            line.replace("i32", "i64")
        } else {
            line.replace(" 4294967295:", " -1:")
        };
        line + "\n"
    };
    let expected: String = mlir(&programs, LOWER).lines().map(widen).collect();
    assert_same_text(&compile(&programs, LOWER), &expected);
}

#[test]
fn aliases_and_resources_print_alike() {
    if tools_are_missing() {
        return;
    }
    let located = Options {
        print_locations: true,
        ..GENERIC
    };
    for (name, forms) in [
        ("builtins", &[PLAIN, GENERIC, LOCAL][..]),
        ("debug_info", &[GENERIC, located]),
    ] {
        let source = input(name);
        for &form in forms {
            assert_same_text(&compile(&source, form), &mlir(&source, form));
        }
    }
}

/// Prints `count` samples with both tools, and then MLIR's output again.
fn assert_samples_print_alike(strategy: BoxedStrategy<String>, count: usize) {
    let mut runner = TestRunner::deterministic();
    let mut source: String = (0..count)
        .map(|_| holder(&strategy.new_tree(&mut runner).unwrap().current()))
        .collect();
    for _ in 0..2 {
        let expected = mlir(&source, LOCAL);
        assert_eq!(expected.matches("x.hold").count(), count);
        assert_same_text(&compile(&source, LOCAL), &expected);
        source = expected;
    }
}

#[test]
fn ten_thousand_affine_maps_print_alike() {
    if !tools_are_missing() {
        assert_samples_print_alike(affine_map(), 10_000);
    }
}

#[test]
fn generated_types_and_attributes_print_alike() {
    if !tools_are_missing() {
        assert_samples_print_alike(attribute(), 2_000);
    }
}

/// Runs each of the `count` functions of a lowered module on three inputs. Returns a line for
/// each call, with its result and the memory after it.
fn execute(lowered: &str, count: usize) -> String {
    let signature = format!("(i64, i64, {BUFFER}) -> i64");
    let each = |line: &dyn Fn(usize) -> String, count| (0..count).map(line).collect::<String>();
    let indices = each(&|k| format!("%i{k} = arith.constant {k} : index\n"), 4);
    let stores = each(&|k| format!("memref.store %a, %m[%i{k}] : {BUFFER}\n"), 4);
    let loads = each(
        &|k| format!("%m{k} = memref.load %m[%i{k}] : {BUFFER}\n"),
        4,
    );
    let calls = each(
        &|k| {
            format!(
                "%f{k} = constant @f{k} : {signature}\ncall @test(%f{k}) : ({signature}) -> ()\n"
            )
        },
        count,
    );
    let trials = [(3, 7), (-6, 1_000_003), (7, 2)].map(|(a, b)| {
        format!(
            "%a{b} = arith.constant {a} : i64 %b{b} = arith.constant {b} : i64
             call @report(%f, %a{b}, %b{b}) : ({signature}, i64, i64) -> ()\n"
        )
    });
    let (functions, trials) = (
        lowered.trim_end().strip_suffix('}').unwrap(),
        trials.concat(),
    );
    let program = format!(
        r#"{functions}
        llvm.mlir.global constant @format("%lld: %lld %lld %lld %lld\0A\00")
        llvm.func @printf(!llvm.ptr, ...) -> i32
        func.func @report(%f: {signature}, %a: i64, %b: i64) {{
          %m = memref.alloca() : {BUFFER}
          {indices} {stores}
          %r = call_indirect %f(%a, %b, %m) : {signature}
          {loads}
          %format = llvm.mlir.addressof @format : !llvm.ptr
          llvm.call @printf(%format, %r, %m0, %m1, %m2, %m3) vararg(!llvm.func<i32 (ptr, ...)>)
            : (!llvm.ptr, i64, i64, i64, i64, i64) -> i32
          return
        }}
        func.func @test(%f: {signature}) {{ {trials} return }}
        func.func @main() {{ {calls} return }}
        }}"#
    );
    // No pass here lowers `scf`, so any that was left would fail.
    let passes = [
        "--convert-arith-to-llvm",
        "--finalize-memref-to-llvm",
        "--convert-func-to-llvm",
        "--convert-cf-to-llvm",
        "--reconcile-unrealized-casts",
    ];
    tool(
        RUNNER,
        &["-O0", "--entry-point-result=void"],
        &tool(OPT, &passes, &program),
    )
}

#[test]
fn a_thousand_programs_compute_what_mlir_computes() {
    if tools_are_missing() {
        return;
    }
    const COUNT: usize = 1_000;
    let programs = generate::module(4, COUNT, 6);
    let expected = execute(&mlir(&programs, LOWER), COUNT);
    assert_eq!(expected.lines().count(), 3 * COUNT);
    let different: std::collections::HashSet<_> = expected.lines().collect();
    assert!(
        different.len() > COUNT,
        "the programs are too alike to show a fault"
    );
    assert_same_text(&execute(&compile(&programs, LOWER), COUNT), &expected);
}

#[test]
fn comments_in_types_are_read_alike() {
    if tools_are_missing() {
        return;
    }
    let source = declarations(&COMMENTED_TYPES.map(|(written, _)| written));
    assert_same_text(&compile(&source, PLAIN), &mlir(&source, PLAIN));
}
