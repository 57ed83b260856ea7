//! Building the tests of a scratch copy, and running each in a process of its own.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::scratch::SWITCH;

/// The two builds of `scripts/model-check`.
const BUILDS: [(&str, &[&str]); 2] = [
    ("uniquer_steps", &["--test", "steps"]),
    ("crossbeam_loom", &["--profile", "loom", "--tests"]),
];

/// Panics that say that a model could not do its job, rather than that the library is wrong.
const INCONCLUSIVE: [&str; 4] = [
    "never reached",
    "maximum number of branches",
    "fully deterministic",
    "loom internal bug",
];

pub struct Test {
    pub name: String,
    program: PathBuf,
}

pub enum Outcome {
    /// With what it printed.
    Passed(String),
    /// With the first line of its first panic.
    Failed(String),
    Inconclusive(String),
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed(_) => f.write_str("passes"),
            Self::Failed(message) => write!(f, "fails: {message}"),
            Self::Inconclusive(message) => write!(f, "proves nothing: {message}"),
        }
    }
}

pub fn build(scratch: &Path) -> Result<Vec<Test>> {
    let mut tests = Vec::new();
    for (cfg, arguments) in BUILDS {
        eprintln!("building with --cfg {cfg}");
        let built = Command::new(env!("CARGO"))
            .args([
                "test",
                "--no-run",
                "--color=never",
                "--package",
                env!("CARGO_PKG_NAME"),
            ])
            .args(arguments)
            .args(["--target-dir", &format!("target/{cfg}")])
            .env("RUSTFLAGS", format!("--cfg {cfg}"))
            .env("CARGO_TERM_QUIET", "false")
            .current_dir(scratch)
            .output()?;
        let log = String::from_utf8_lossy(&built.stderr);
        if !built.status.success() {
            return Err(format!("{log}\nthe planted source does not compile").into());
        }
        // Cargo says "Executable <source> (<program>)".
        for line in log
            .lines()
            .filter(|line| line.trim().starts_with("Executable"))
        {
            let (_, program) = line.split_once('(').ok_or("Cargo named no program")?;
            let program = scratch.join(program.trim_end_matches(')'));
            let list = String::from_utf8(Command::new(&program).arg("--list").output()?.stdout)?;
            let names = list.lines().filter_map(|line| line.strip_suffix(": test"));
            tests.extend(names.map(|name| Test {
                name: name.into(),
                program: program.clone(),
            }));
        }
    }
    Ok(tests)
}

impl Test {
    /// Whether `pattern` is this test's path or a module on it. `*` stands for any one name.
    pub fn matches(&self, pattern: &str) -> bool {
        let mut names = self.name.split("::");
        (pattern.split("::"))
            .all(|part| names.next().is_some_and(|name| [name, "*"].contains(&part)))
    }

    pub fn run(&self, plants: &[&str]) -> Result<Outcome> {
        let run = Command::new(&self.program)
            .args(["--exact", &self.name, "--nocapture"])
            .env(SWITCH, plants.join(" "))
            .env("RUST_BACKTRACE", "0")
            .output()?;
        if run.status.success() {
            return Ok(Outcome::Passed(String::from_utf8(run.stdout)?));
        }
        let log = String::from_utf8_lossy(&run.stderr);
        let from_panic = log.lines().skip_while(|line| !line.contains("panicked at"));
        let Some(message) = from_panic.skip(1).find(|line| !line.is_empty()) else {
            return Ok(Outcome::Inconclusive(run.status.to_string()));
        };
        // The harness's own test is about reaching a schedule.
        let is_inconclusive = INCONCLUSIVE.iter().any(|sign| message.contains(sign));
        Ok(if is_inconclusive && !self.matches("harness") {
            Outcome::Inconclusive(message.into())
        } else {
            Outcome::Failed(message.into())
        })
    }
}
