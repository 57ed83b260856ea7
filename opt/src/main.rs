//! The `uniquer-opt` command.

#![forbid(unsafe_code)]

mod destination;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser};
use uniquer::Threading;
use uniquer_opt::{Compiler, Options, Phases, Pipeline, printable};

/// The threads free each other's blocks, for which the C library's allocator makes them wait.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Reads MLIR text, verifies it, optionally lowers it, and prints it.
#[derive(Parser)]
#[command(version, args_override_self = true)]
struct Arguments {
    /// The input file, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// The output file, or - for standard output. It is not touched if the input has an error or the write fails
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    options: Options,
    /// The passes to run and where, such as 'builtin.module(func.func(convert-scf-to-cf))'
    #[arg(long, value_name = "PIPELINE", conflicts_with = "convert_scf_to_cf")]
    pass_pipeline: Option<Pipeline>,
    /// The number of threads, or 0 for one for each core
    #[arg(short = 'j', long, value_name = "N", default_value_t = 0)]
    threads: u16,
    /// Do all work on one thread, with the context's locking off
    #[arg(long)]
    mlir_disable_threading: bool,
    /// Report the time of each phase and the context's entries and bytes per kind, on standard error
    #[arg(long)]
    stats: bool,
}

/// The status that a shell reports for a program that is ended by a closed pipe, as `mlir-opt` is.
const CLOSED_PIPE: u8 = 141;

fn main() -> ExitCode {
    match run(&parse_arguments()) {
        Ok(status) => status,
        Err(message) => {
            // There is nowhere left to report a failure of this write.
            _ = io::stderr().write_all(message.as_bytes());
            ExitCode::FAILURE
        }
    }
}

/// Exits on a wrong argument, and after `--help` or `--version`.
fn parse_arguments() -> Arguments {
    let mut words: Vec<_> = std::env::args_os().collect();
    let flags = words.iter_mut().skip(1).take_while(|word| *word != "--");
    flags.for_each(give_two_dashes);
    try_parse(&words).unwrap_or_else(|error| {
        // The message quotes the word at fault, which may be a file's name.
        let words = words.iter().map(|word| printable(&word.to_string_lossy()));
        let escaped = try_parse(words).err();
        escaped.unwrap_or(error).exit()
    })
}

fn try_parse(
    words: impl IntoIterator<Item: Into<OsString> + Clone>,
) -> clap::error::Result<Arguments> {
    let command = Arguments::command().mut_args(allow_value);
    Arguments::from_arg_matches(&command.try_get_matches_from(words)?)
}

/// As in `mlir-opt`, a switch may be given `=true` or `=false`, and a pass its options.
fn allow_value(flag: Arg) -> Arg {
    if !matches!(flag.get_action(), ArgAction::SetTrue) {
        return flag;
    }
    let flag = (flag.action(ArgAction::Set).value_name("BOOL"))
        .num_args(0..=1)
        .require_equals(true)
        .default_value("false")
        .default_missing_value("true")
        .hide_default_value(true)
        .hide_possible_values(true);
    match flag.get_id() == "convert_scf_to_cf" {
        true => flag.value_parser(Pipeline::parse_pass_flag),
        false => flag.value_parser(BoolishValueParser::new()),
    }
}

/// As in `mlir-opt`, a dash before several letters starts a long flag. So `-opt-foo` is an unknown
/// flag, and not `-o pt-foo`.
fn give_two_dashes(word: &mut OsString) {
    if let [b'-', first, second, ..] = *word.as_encoded_bytes()
        && first != b'-'
        && second != b'='
    {
        *word = ["-".as_ref(), word.as_os_str()].into_iter().collect();
    }
}

fn run(arguments: &Arguments) -> Result<ExitCode, String> {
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
    compiler.context().set_num_threads(arguments.threads.into());

    let mut phases = Phases::default();
    let name = if is_standard(input) {
        "<stdin>".into()
    } else {
        input.to_string_lossy()
    };
    let bytes = phases.time("read", || read(input));
    let bytes = bytes.map_err(|error| file_error("read", &name, &error))?;
    let pipeline = arguments.pass_pipeline.clone().unwrap_or_default();
    // The exit frees the module at once, where dropping it would visit every block.
    let output = ManuallyDrop::new(compiler.compile_with(&name, &bytes, options, &pipeline));
    // The system's cache of the output file can then take the input's memory.
    drop(bytes);
    phases.0.extend(&output.phases.0);

    let (mut errors, mut status) = (output.diagnostics.clone(), ExitCode::SUCCESS);
    if (errors.is_empty() || is_standard(destination))
        && let Err(error) = phases.time("write", || write(destination, &output.pieces))
    {
        match error.kind() {
            io::ErrorKind::BrokenPipe => status = CLOSED_PIPE.into(),
            _ => errors += &file_error("write", &destination.to_string_lossy(), &error),
        }
    }
    if arguments.stats {
        report(&compiler, &phases).map_err(|error| format!("error: cannot report: {error}\n"))?;
    }
    if errors.is_empty() {
        Ok(status)
    } else {
        Err(errors)
    }
}

fn file_error(action: &str, name: &str, error: &io::Error) -> String {
    printable(&format!("error: cannot {action} {name}: {error}")) + "\n"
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
    if is_standard(path) {
        destination::write_stream(io::stdout(), pieces)
    } else {
        destination::write_file(path, pieces)
    }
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
