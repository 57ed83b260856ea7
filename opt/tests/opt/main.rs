//! Tests of the compiler through its library and its command.

mod against_mlir;
mod aliases;
mod command;
#[cfg(unix)]
mod destination;
mod errors;
mod generate;
mod imports;
mod lit;
mod names;
mod reading;
mod round_trip;
mod snapshots;
mod strategies;
mod threads;

use uniquer::Threading;
use uniquer_opt::{Compiler, Options};

const PLAIN: Options = Options {
    convert_scf_to_cf: false,
    allow_unregistered_dialect: true,
    split_input_file: false,
    print_generic: false,
    print_local_scope: false,
    print_locations: false,
    verify_diagnostics: None,
};
const LOWER: Options = Options {
    convert_scf_to_cf: true,
    ..PLAIN
};
const GENERIC: Options = Options {
    print_generic: true,
    ..PLAIN
};
const LOCAL: Options = Options {
    print_local_scope: true,
    ..PLAIN
};
const LOCATIONS: Options = Options {
    print_locations: true,
    ..LOCAL
};

/// The output, or the diagnostics.
fn try_compile(source: impl AsRef<[u8]>, options: Options) -> Result<String, String> {
    let output = Compiler::new(Threading::Enabled).compile("in.mlir", source.as_ref(), &options);
    if output.diagnostics.is_empty() {
        Ok(output.pieces.concat())
    } else {
        Err(output.diagnostics)
    }
}

#[track_caller]
fn compile(source: impl AsRef<[u8]>, options: Options) -> String {
    try_compile(source, options).unwrap_or_else(|diagnostics| panic!("{diagnostics}"))
}

fn input(name: &str) -> String {
    let path = format!("{}/tests/inputs/{name}.mlir", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

const LOWERINGS: [&str; 8] = [
    "for",
    "if",
    "while",
    "parallel",
    "forall",
    "execute_region",
    "index_switch",
    "annotations",
];

/// Shows the first line that differs, as the texts can be megabytes long.
#[track_caller]
fn assert_same_text(ours: &str, expected: &str) {
    for (number, (ours, expected)) in (1..).zip(ours.lines().zip(expected.lines())) {
        assert_eq!(ours, expected, "on line {number}");
    }
    assert!(ours == expected, "the texts end differently");
}
