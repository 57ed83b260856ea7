//! Parses, lowers and prints one generated module with `uniquer-opt` and with `mlir-opt-22`.
//!
//! `cargo bench -p uniquer-opt -- [compare|scale] [ROUNDS]`. GNU `time` reports the peak memory.

#[path = "../tests/opt/generate.rs"]
mod generate;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const OURS: &str = env!("CARGO_BIN_EXE_uniquer-opt");
const THEIRS: &str = "mlir-opt-22";
const FUNCTIONS: usize = 20_000;
/// Statements per function, which makes that many functions about 25 MB.
const SIZE: u32 = 5;

struct Subject<'a> {
    program: &'a str,
    threading: bool,
    input: &'a Path,
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let rounds = arguments
        .iter()
        .find_map(|argument| argument.parse().ok())
        .unwrap_or(5);
    let lacks = |mode: &str| !arguments.iter().any(|argument| argument == mode);
    let folder = tempfile::tempdir().expect("a temporary folder");
    let input = write_input(folder.path(), FUNCTIONS);

    if lacks("scale") && Command::new(THEIRS).arg("--version").output().is_err() {
        println!("No comparison: {THEIRS} is not installed. Debian has it in mlir-22-tools.");
    } else if lacks("scale") {
        let subjects = [(OURS, true), (THEIRS, true), (OURS, false), (THEIRS, false)];
        let costs = medians(
            subjects.map(|(program, threading)| Subject {
                program,
                threading,
                input: &input,
            }),
            rounds,
        );
        let [ours, theirs, _, theirs_alone] = costs;
        println!(
            "Against the better of MLIR's two: {:.1} times as fast, in {:.2} of the memory.\n",
            theirs.seconds.min(theirs_alone.seconds) / ours.seconds,
            ours.megabytes / theirs.megabytes.min(theirs_alone.megabytes),
        );
    }
    if lacks("compare") {
        let inputs = [&input, &write_input(folder.path(), 10 * FUNCTIONS)];
        let [small, large] = medians(
            inputs.map(|input| Subject {
                program: OURS,
                threading: true,
                input,
            }),
            rounds,
        );
        println!(
            "Ten times the input: {:.1} times the time, {:.1} times the memory.",
            large.seconds / small.seconds,
            large.megabytes / small.megabytes,
        );
    }
}

fn write_input(folder: &Path, functions: usize) -> PathBuf {
    let path = folder.join(format!("{functions}.mlir"));
    std::fs::write(&path, generate::module(0, functions, SIZE)).expect("room for the input");
    path
}

/// Runs the subjects in turn, `rounds` times, and prints a table of their medians.
fn medians<const N: usize>(subjects: [Subject<'_>; N], rounds: usize) -> [Cost; N] {
    let runs: Vec<_> = (0..rounds)
        .map(|_| subjects.each_ref().map(measure))
        .collect();
    println!("| tool | threading | input, MB | time, s | peak memory, MB |\n|---|---|---|---|---|");
    std::array::from_fn(|index| {
        let median = |field: fn(Cost) -> f64| {
            let mut values: Vec<_> = runs.iter().map(|run| field(run[index])).collect();
            values.sort_by(f64::total_cmp);
            values[rounds / 2]
        };
        let (seconds, megabytes) = (median(|cost| cost.seconds), median(|cost| cost.megabytes));
        let Subject {
            program,
            threading,
            input,
        } = subjects[index];
        let name = if program == OURS {
            "uniquer-opt"
        } else {
            program
        };
        let threading = if threading { "on" } else { "off" };
        let size = input.metadata().expect("the input exists").len() as f64 / 1e6;
        println!("| `{name}` | {threading} | {size:.1} | {seconds:.2} | {megabytes:.0} |");
        Cost { seconds, megabytes }
    })
}

fn measure(subject: &Subject<'_>) -> Cost {
    let output = subject.input.with_extension("out");
    let mut command = Command::new("time");
    command
        .args(["-f", "%M", subject.program, "--convert-scf-to-cf"])
        .arg(subject.input);
    command
        .arg("-o")
        .arg(&output)
        .args((!subject.threading).then_some("--mlir-disable-threading"));
    let start = Instant::now();
    let finished = command.output().expect("GNU time is installed");
    let seconds = start.elapsed().as_secs_f64();
    let report = String::from_utf8_lossy(&finished.stderr);
    assert!(
        finished.status.success(),
        "{} failed: {report}",
        subject.program
    );
    std::fs::remove_file(output).expect("the tool wrote its output");
    let kibibytes: f64 = report.trim().parse().expect("a number from GNU time");
    Cost {
        seconds,
        megabytes: kibibytes * 1024.0 / 1e6,
    }
}
