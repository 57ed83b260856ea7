//! The `uniquer-opt` command.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use uniquer::Threading;
use uniquer_opt::{Compiler, Options, Phases};

/// Reads MLIR text, verifies it, optionally lowers it, and prints it.
#[derive(Parser)]
#[command(version, args_override_self = true)]
struct Arguments {
    /// The input file, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// The output file, or - for standard output. It is not touched if the input has an error
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    options: Options,
    /// Do all work on one thread, with the context's locking off
    #[arg(long)]
    mlir_disable_threading: bool,
    /// Report the time of each phase and the context's entries and bytes per kind, on standard error
    #[arg(long)]
    stats: bool,
}

fn main() -> ExitCode {
    match run(&Arguments::parse_from(
        std::env::args_os().map(with_two_dashes),
    )) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            // There is nowhere left to report a failure of this write.
            _ = io::stderr().write_all(message.as_bytes());
            ExitCode::FAILURE
        }
    }
}

/// `mlir-opt` takes its long flags with one dash too, and many scripts write them so.
fn with_two_dashes(argument: OsString) -> OsString {
    let command = Arguments::command();
    let mut flags = command.get_arguments().filter_map(|flag| flag.get_long());
    let flag = flags.find(|flag| argument == *format!("-{flag}"));
    flag.map_or(argument, |flag| format!("--{flag}").into())
}

fn run(arguments: &Arguments) -> Result<(), String> {
    let Arguments {
        input,
        output: destination,
        options,
        ..
    } = arguments;
    let threading = if arguments.mlir_disable_threading {
        Threading::ForcedOff
    } else {
        Threading::Enabled
    };
    let compiler = Compiler::new(threading);

    let mut phases = Phases::default();
    let name = if is_standard(input) {
        "<stdin>".into()
    } else {
        input.to_string_lossy()
    };
    let bytes = phases.time("read", || read(input));
    let bytes = bytes.map_err(|error| format!("error: cannot read {name}: {error}\n"))?;
    // The exit frees the module at once, where dropping it would visit every block.
    let output = ManuallyDrop::new(compiler.compile(&name, &bytes, options));
    phases.0.extend(&output.phases.0);

    let mut errors = output.diagnostics.clone();
    if (errors.is_empty() || is_standard(destination))
        && let Err(error) = phases.time("write", || write(destination, &output.pieces))
    {
        errors += &format!("error: cannot write {}: {error}\n", destination.display());
    }
    if arguments.stats {
        report(&compiler, &phases).map_err(|error| format!("error: cannot report: {error}\n"))?;
    }
    if errors.is_empty() {
        Ok(())
    } else {
        Err(errors)
    }
}

fn is_standard(path: &Path) -> bool {
    path == "-"
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    if !is_standard(path) {
        return std::fs::read(path);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}

fn write(path: &Path, pieces: &[String]) -> io::Result<()> {
    let sink: Box<dyn Write> = if is_standard(path) {
        Box::new(io::stdout())
    } else {
        Box::new(File::create(path)?)
    };
    let mut sink = BufWriter::new(sink);
    pieces
        .iter()
        .try_for_each(|piece| sink.write_all(piece.as_bytes()))?;
    sink.flush()
}

fn report(compiler: &Compiler, phases: &Phases) -> io::Result<()> {
    let (cx, mut out) = (compiler.context(), io::stderr().lock());
    writeln!(out, "{:>12}  phase (threads: {})", "ms", cx.num_threads())?;
    for (phase, time) in &phases.0 {
        writeln!(out, "{:>12.1}  {phase}", time.as_secs_f64() * 1e3)?;
    }
    writeln!(out, "\n{:>12}{:>12}  kind", "entries", "bytes")?;
    for kind in cx.usage() {
        writeln!(out, "{:>12}{:>12}  {}", kind.entries, kind.bytes, kind.name)?;
    }
    Ok(())
}
