//! The command: its flags, its files and its exit status.

use std::fs;
use std::io::{Seek, Write};
use std::process::Command;

use crate::{GENERIC, LOCAL, LOWER, PLAIN, compile, input, try_compile};

pub struct Run {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(program: &str, arguments: &[&str], stdin: &str) -> std::io::Result<Run> {
    let mut file = tempfile::tempfile()?;
    file.write_all(stdin.as_bytes())?;
    file.rewind()?;
    let output = Command::new(program).args(arguments).stdin(file).output()?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
    Ok(Run {
        succeeded: output.status.success(),
        stdout,
        stderr,
    })
}

pub const COMMAND: &str = env!("CARGO_BIN_EXE_uniquer-opt");

pub fn opt(arguments: &[&str], stdin: &str) -> Run {
    run(COMMAND, arguments, stdin).unwrap()
}

#[test]
fn each_flag_selects_its_option() {
    let source = input("custom_forms");
    let flags = [
        ("--mlir-disable-threading", PLAIN),
        ("--convert-scf-to-cf", LOWER),
        ("-convert-scf-to-cf", LOWER),
        ("--mlir-print-op-generic", GENERIC),
        ("--mlir-print-local-scope", LOCAL),
    ];
    for (flag, options) in flags {
        assert_eq!(
            opt(&["--allow-unregistered-dialect", flag], &source).stdout,
            compile(&source, options)
        );
    }
}

#[test]
fn an_unknown_flag_is_named() {
    for flag in ["-opt-foo", "-o.mlir", "-hoist", "--opt-foo", "-x"] {
        let failed = opt(&[flag], "");
        assert!(
            !failed.succeeded && failed.stderr.contains(&format!("{flag}'")),
            "{flag}"
        );
    }
    assert_eq!(opt(&["-o=-"], "").stdout, "module {\n}\n\n");
    assert!(
        opt(&["--", "-stats"], "")
            .stderr
            .contains("cannot read -stats:")
    );
}

#[test]
#[cfg(unix)]
fn control_characters_in_a_name_are_escaped() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("é\x1b[2J\n\u{9b}\u{202e}.mlir");
    let path = file.to_str().unwrap();
    let assert_escaped = |arguments: &[&str]| {
        let stderr = opt(arguments, "").stderr;
        assert!(
            stderr.contains(r"é\u{1b}[2J\n\u{9b}\u{202e}.mlir"),
            "{stderr:?}"
        );
        assert!(!stderr.contains(['\x1b', '\u{9b}']), "{stderr:?}");
    };
    assert_escaped(&[path]);
    assert_escaped(&["-", path]);
    assert_escaped(&["-o", &format!("{path}/out")]);
    for contents in [&b"oops"[..], b"\xFF"] {
        fs::write(path, contents).unwrap();
        assert_escaped(&[path]);
    }
    fs::write(path, "module {}").unwrap();
    let located = opt(&[path, "--mlir-print-debuginfo"], "").stdout;
    assert!(located.contains(r"\C3\A9\1B[2J\0A\C2\9B"), "{located:?}");
}

#[test]
fn an_output_file_changes_only_on_success() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("in place.mlir");
    let path = file.to_str().unwrap();
    fs::write(path, input("for")).unwrap();

    let failed = opt(
        &["-o", path, "--split-input-file"],
        "module {}\n// -----\noops",
    );
    assert!(!failed.succeeded && failed.stderr.starts_with("<stdin>:3:1: error: "));
    assert_eq!(fs::read_to_string(path).unwrap(), input("for"));

    assert!(opt(&[path, "--convert-scf-to-cf", "-o", path], "").succeeded);
    assert_eq!(
        fs::read_to_string(path).unwrap(),
        compile(input("for"), LOWER)
    );
}

#[test]
fn files_that_cannot_be_opened_are_named() {
    for arguments in [&["no/such.mlir"][..], &["-o", "no/such.mlir"]] {
        let failed = opt(arguments, "");
        assert!(!failed.succeeded && failed.stderr.contains("no/such.mlir"));
    }
}

#[test]
fn parts_of_a_split_file_are_independent() {
    let source = "#a = 1\nmodule @one {}\n// -----\n#b = #a\n// -----\r\n#a = 2\nmodule @two {}";
    let split = opt(&["--split-input-file"], source);
    assert_eq!(
        split.stdout,
        "module @one {\n}\n\n// -----\n// -----\nmodule @two {\n}\n\n"
    );
    assert!(!split.succeeded && split.stderr.starts_with("<stdin>:4:6: error: alias `#a`"));
}

#[test]
fn stats_list_phases_and_kinds() {
    let Run { stdout, stderr, .. } = opt(&["--stats", "--convert-scf-to-cf"], &input("for"));
    assert_eq!(stdout, compile(input("for"), LOWER));
    for word in [
        "parse",
        "verify",
        "lower",
        "print",
        "entries",
        "bytes",
        "uniquer_ir",
    ] {
        assert!(stderr.contains(word), "{stderr}");
    }
}

#[test]
fn dialects_load_when_they_are_first_met() {
    let compiler = uniquer_opt::Compiler::new(uniquer::Threading::Disabled);
    let loaded = || {
        ["func", "scf", "cf", "memref"]
            .map(|name| compiler.context().loaded_dialect(name).is_some())
    };
    assert_eq!(loaded(), [false; 4]);
    let source = b"func.func @f(%c: i1) { scf.if %c { } return }";
    compiler.compile("in.mlir", source, &PLAIN);
    assert_eq!(loaded(), [true, true, false, false]);
    compiler.compile("in.mlir", source, &LOWER);
    assert_eq!(loaded(), [true, true, true, false]);
}

#[test]
fn files_as_editors_save_them() {
    let clean = input("custom_forms") + "\"x.op\"() {a = #x<two\nlines>} : () -> () // the end\n";
    let expected = compile(&clean, LOWER);
    assert!(
        expected.contains(r#""\C3\A9\0A""#),
        "non-ASCII strings keep their bytes"
    );
    let saved = [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace("  ", "\t"),
        clean.trim_end().to_owned(),
    ];
    for text in saved {
        assert_eq!(compile(text, LOWER), expected);
    }
    let utf16 = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [utf16, b"// caf\xE9\n".to_vec()] {
        assert!(try_compile(bytes, LOWER).unwrap_err().contains("not UTF-8"));
    }
}

#[test]
fn the_number_of_threads_can_be_chosen() {
    assert!(
        opt(&["-j", "3", "--stats"], "")
            .stderr
            .contains("(threads: 3)")
    );
    assert!(!opt(&["--threads=many"], "").succeeded);
}
