//! The benchmark's command, run as a user runs it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

fn run(out: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_uniquer-benches"));
    command
        .arg("--out")
        .arg(out)
        .args(arguments)
        .output()
        .unwrap()
}

fn report(out: &Path, arguments: &[&str]) -> String {
    let output = run(out, arguments);
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn every_subject_passes_its_checks_and_the_report_follows_from_the_data() {
    let out = tempfile::tempdir().unwrap();
    let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
    let measured = report(out.path(), &["--mode", "smoke", "--rust", sources]);
    for expected in [
        "locked baselines",
        "| rust-lexing ",
        "the same with Interned",
        "| ustr |",
        "| rodeo |",
        "| floor |",
        "| intern_iter-off ",
        "| walk-then-intern ",
        " handles-1k relative hit ",
        "| longest insert ",
        "| race ",
        "| ten dashmaps ",
    ] {
        assert!(
            measured.contains(expected),
            "no `{expected}` in\n{measured}"
        );
    }
    assert!(
        fs::read_to_string(out.path().join("headline.svg"))
            .unwrap()
            .contains("fastest concurrent peer")
    );

    let data = out.path().join("results.csv");
    assert_eq!(
        report(out.path(), &["--from-csv", data.to_str().unwrap()]),
        measured
    );
}

#[test]
fn filters_leave_only_what_was_asked_for() {
    let out = tempfile::tempdir().unwrap();
    let filters = "--mode smoke --suite intern --load ints-50 --subject uniquer,dash* --threads 3";
    report(out.path(), &filters.split(' ').collect::<Vec<_>>());
    let data = fs::read_to_string(out.path().join("results.csv")).unwrap();
    let rows = data.lines().filter(|line| !line.starts_with('#')).skip(1);
    let cells: Vec<_> = rows.map(|row| row.rsplit_once(',').unwrap().0).collect();
    assert_eq!(
        cells,
        [
            "ints-50,50,3,uniquer,ours,fill",
            "ints-50,50,3,uniquer,ours,hit",
            "ints-50,50,3,dashmap,concurrent,fill",
            "ints-50,50,3,dashmap,concurrent,hit",
        ]
    );
}

#[test]
fn mistakes_are_named() {
    let out = tempfile::tempdir().unwrap();
    for (arguments, message) in [
        (["--load", "nouns-10"], "unknown load `nouns-10`"),
        (["--load", "names-0"], "`names-0` needs a size"),
        (["--load", "cpp-idents"], "needs its folder"),
        (["--subject", "dashmop"], "no subject matches `dashmop`"),
        (
            ["--cpp", "no-such-folder"],
            "no-such-folder is not a folder",
        ),
        (["--publish", "--rounds=1"], "needs --mode full"),
        (["--from-csv", "no-such-file"], "cannot read no-such-file"),
    ] {
        let output = run(out.path(), &arguments);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && error.contains(message),
            "{error}"
        );
    }
}
