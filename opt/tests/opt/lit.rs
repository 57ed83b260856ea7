//! What a lit test suite asks of the command.

use std::io::Write;
use std::process::{Command, Stdio};

use uniquer_opt::{Options, Verification};

use crate::command::{COMMAND, opt};
use crate::{GENERIC, LOWER, PLAIN, compile, input, try_compile};

/// The first line of each complaint of `--verify-diagnostics`. A `BAD` line has an error.
fn complaints(source: &str, level: Verification) -> Vec<String> {
    let options = Options {
        split_input_file: true,
        verify_diagnostics: Some(level),
        ..PLAIN
    };
    let [unix, windows] = ["\n", "\r\n"].map(|end| {
        let source = source.replace("BAD", "#a = #missing").replace('\n', end);
        let diagnostics = try_compile(source, options).err().unwrap_or_default();
        let headings = diagnostics
            .lines()
            .filter_map(|line| line.strip_prefix("in.mlir:"));
        headings.map(str::to_owned).collect::<Vec<_>>()
    });
    assert_eq!(unix, windows);
    unix
}

#[test]
fn an_expected_error_is_no_failure() {
    for source in [
        "BAD // expected-error {{`#missing` is not}}",
        "// expected-error@+2{{}}\n\nBAD",
        "BAD\n// expected-error @-1 {{alias}}  \n",
        "BAD\n// expected-error @above {{alias}}\n// -----\n// expected-error @below {{not}}\nBAD",
        "BAD // expected-error-re {{alias `{{#[[:alpha:]]+}}` {{is|was}} not}}",
        "// expected-error without braces is a comment",
    ] {
        assert_eq!(complaints(source, Verification::All), [""; 0], "{source}");
    }
    let source = "module @kept {}\n// -----\noops // expected-error {{not supported}}";
    let run = opt(&["-split-input-file", "-verify-diagnostics"], source);
    assert!(run.succeeded && run.stderr.is_empty() && run.stdout.contains("@kept"));
    assert!(!opt(&["-verify-diagnostics"], "// expected-error {{x}}").succeeded);
}

#[test]
fn each_difference_from_what_is_expected_is_reported() {
    let unexpected = "1:6: error: unexpected error: alias `#missing` is not defined";
    for (comment, unmet) in [
        ("expected-error {{other}}", r#"error "other""#),
        ("expected-error @+1 {{alias}}", r#"error "alias""#),
        (
            "expected-error @-99999999999999999999 {{alias}}",
            r#"error "alias""#,
        ),
        ("expected-error @unknown {{alias}}", r#"error "alias""#),
        ("expected-error-re {{al.as}}", r#"error "al.as""#),
        ("expected-warning {{alias}}", r#"warning "alias""#),
        ("expected-note {{alias}}", r#"note "alias""#),
        ("expected-remark {{\x1b}}", r#"remark "\u{1b}""#),
    ] {
        let source = format!("BAD // {comment}");
        let unmet = format!("1:18: error: expected {unmet} was not produced");
        assert_eq!(complaints(&source, Verification::All), [unexpected, &unmet]);
        assert_eq!(complaints(&source, Verification::OnlyExpected), [unmet]);
    }
    for (text, cause) in [("{{a", "no closing"), ("{{(}}", "invalid regular")] {
        let source = format!("// expected-error-re {{{{{text} }}}}");
        assert!(complaints(&source, Verification::All)[0].contains(cause));
    }
}

#[test]
fn above_and_below_pass_over_other_expectations() {
    let note = "// expected-note {{n}}";
    let below = ["// expected-error @below {{alias}}", note, "BAD"];
    let above = ["BAD", note, "// expected-error @above {{alias}}"];
    for lines in [below, above] {
        let expected = r#"2:4: error: expected note "n" was not produced"#;
        assert_eq!(complaints(&lines.join("\n"), Verification::All), [expected]);
    }
}

#[test]
fn a_pipeline_lowers_only_inside_its_anchors() {
    let body = |name| format!("scf.if %c {{ \"x.{name}\"() : () -> () }}");
    let source = format!(
        "func.func @a(%c: i1) {{ {} return }}
         module {{ func.func @b(%c: i1) {{ {} return }} }}
         \"llvm.func\"() ({{ ^e(%c: i1): {} \"llvm.return\"() : () -> () }}) : () -> ()",
        body("top"),
        body("inner"),
        body("llvm"),
    );
    for (pipeline, expected) in [
        ("builtin.module()", ""),
        ("builtin.module(PASS)", "top inner llvm"),
        (
            " any( PASS{allow-pattern-rollback=0} , PASS ) ",
            "top inner llvm",
        ),
        ("builtin.module(func.func(PASS))", "top"),
        ("builtin.module(any(PASS))", "top inner llvm"),
        (
            "builtin.module(llvm.func(PASS),builtin.module(func.func(PASS)))",
            "inner llvm",
        ),
    ] {
        let flag = format!(
            "--pass-pipeline={}",
            pipeline.replace("PASS", "convert-scf-to-cf")
        );
        let run = opt(&["--allow-unregistered-dialect", &flag], &source);
        assert!(run.succeeded, "{}", run.stderr);
        let starts_a_block = |(before, _): (&str, &str)| before.trim_end().ends_with("^bb0");
        let lowered = ["top", "inner", "llvm"].into_iter().filter(|name| {
            run.stdout
                .split_once(&format!("\"x.{name}"))
                .is_some_and(starts_a_block)
        });
        assert_eq!(
            lowered.collect::<Vec<_>>().join(" "),
            expected,
            "{pipeline}"
        );
    }
}

#[test]
fn a_wrong_pipeline_is_refused() {
    for (pipeline, cause) in [
        ("", "around the passes"),
        ("convert-scf-to-cf", "around the passes"),
        ("func.func(convert-scf-to-cf)", "around the passes"),
        ("builtin.module(cse)", "no pass `cse`"),
        ("builtin.module(convert-scf-to-cf", "expected `,` or `)`"),
        ("builtin.module(convert-scf-to-cf{x=1})", "no option `x=1`"),
        ("builtin.module(convert-scf-to-cf{", "never closed"),
        ("builtin.module(())", "name of an operation"),
        ("builtin.module())", "nothing after"),
        (&"any(".repeat(101), "limit of 100"),
    ] {
        let run = opt(&["-pass-pipeline", pipeline], "");
        assert!(
            !run.succeeded && run.stderr.contains(cause),
            "{}",
            run.stderr
        );
    }
    assert!(!opt(&["--pass-pipeline=any()", "--convert-scf-to-cf"], "").succeeded);
}

#[test]
fn a_switch_takes_a_value() {
    let source = input("for");
    for (flag, options) in [
        ("--mlir-print-op-generic=true", GENERIC),
        ("-mlir-print-op-generic=1", GENERIC),
        ("--mlir-print-op-generic=False", PLAIN),
        ("--convert-scf-to-cf=true", LOWER),
        ("--convert-scf-to-cf=0", PLAIN),
        ("-convert-scf-to-cf=allow-pattern-rollback=0", LOWER),
    ] {
        assert_eq!(opt(&[flag, "-"], &source).stdout, compile(&source, options));
    }
    assert!(!opt(&["--stats=maybe"], "").succeeded);
    assert!(
        opt(&["-version"], "")
            .stdout
            .contains(env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn a_split_marker_may_follow_code() {
    let options = Options {
        split_input_file: true,
        ..PLAIN
    };
    let source = "module @a {} // -----\nmodule @a {}\n// ------\n// ----- a title\n// -----";
    let part = "module @a {\n}\n\n// -----\n";
    assert_eq!(
        compile(source, options),
        format!("{part}{part}module {{\n}}\n\n")
    );
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let mut child = Command::new(COMMAND)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // More than a pipe holds, in case a process that another test starts has its end for a moment.
    let source = format!(
        "module attributes {{x.a = \"{}\"}} {{}}",
        "a".repeat(1 << 18)
    );
    drop(child.stdout.take());
    child
        .stdin
        .take()
        .unwrap()
        .write_all(source.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(141), &b""[..])
    );
}

#[test]
fn bytecode_is_named() {
    let error = try_compile(b"ML\xEFR\x0DMLIR22\0", PLAIN).unwrap_err();
    assert!(error.starts_with("in.mlir:1:1: error: the input is MLIR bytecode"));
}
