//! Which samples a run takes, and in what order.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};

use crate::bench::{Bench, Job};
use crate::load::{self, Built, Recipe};
use crate::results::Row;
use crate::sample::{Sample, Task};
use crate::subject::{Entrant, Role};
use crate::workspace;

/// How much to measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    /// A few seconds, which show that every subject works. The figures mean nothing.
    Smoke,
    /// A few minutes.
    Quick,
    /// About half an hour and 6 GB of memory, with tables of 15 million entries.
    Full,
}

/// A group of measurements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Suite {
    /// Fill and hit beside the concurrent peers, with the batch call and the floor.
    Intern,
    /// Fill and hit with locking off, beside the single-threaded peers.
    Single,
    /// Absent keys, resolve, iteration and drop.
    Reads,
    /// Bytes per entry and the longest single insert.
    Growth,
    /// Threads that insert the same new keys at once.
    Race,
    /// Each of our calls beside plain `intern`, with locking on and off.
    Interfaces,
    /// An empty context, a mode change and opening a scope.
    Costs,
    /// A context with 200 kinds. Builds a second program.
    Kinds,
    /// Atomic writes to shared cache lines. Builds an instrumented library.
    Writes,
}

const RUST: &str = "rust";
const CPP: &str = "cpp";
pub(crate) const HELD_OUT: &str = "held-out";
/// What is made of a corpus. The load `rust-types`, say, is named after both.
const USES: [&str; 4] = ["idents", "lexing", "types", "trees"];

const SMOKE_LOADS: &str =
    "rust-idents rust-lexing rust-types rust-trees long-100 structs-1k ints-1k lists-1k handles-1k";
const QUICK_LOADS: &str = "rust-idents rust-lexing rust-types rust-trees cpp-idents held-out-idents names-100 names-10k names-1.5m \
    long-10k structs-skewed structs-1.5m ints-10k lists-10k handles-10k";
const FULL_LOADS: &str = "rust-idents rust-lexing rust-types rust-trees cpp-idents cpp-lexing \
    held-out-idents held-out-lexing held-out-types held-out-trees names-100 names-10k names-1.5m names-15m long-10k long-1m \
    structs-skewed structs-1.5m ints-100 ints-10k ints-1m ints-15m lists-10k lists-1m handles-10k";
/// The loads of the two suites that do not run on all of them, unless loads are named.
const RACE_LOADS: &str = "names-10k names-1.5m structs-1.5m ints-10k";
const INTERFACE_LOADS: &str =
    "rust-idents names-10k names-1.5m structs-skewed lists-10k handles-10k";

/// From this many entries, a table is far beyond the cache.
pub(crate) const LARGE: usize = 1_000_000;
/// From this many entries, a load runs fewer samples: no oversubscribed threads and no reads.
pub(crate) const HUGE: usize = 10_000_000;

/// The corpus and the use of a load that is made of real sources.
fn real_parts(load: &str) -> Option<(&str, &str)> {
    let is_real =
        |(corpus, usage): &(_, _)| [RUST, CPP, HELD_OUT].contains(corpus) && USES.contains(usage);
    load.rsplit_once('-').filter(is_real)
}

pub(crate) fn is_real(load: &str) -> bool {
    real_parts(load).is_some()
}

/// The choice of what to measure.
#[derive(Args, Debug)]
pub struct Plan {
    /// How much to measure.
    #[arg(long, value_enum, default_value = "quick")]
    pub mode: Mode,
    /// Only these suites.
    #[arg(long, value_enum, value_delimiter = ',')]
    suite: Vec<Suite>,
    /// Only these loads: a corpus (rust, cpp, held-out) and its use (idents, lexing, types, trees), as in
    /// rust-types; or a family (names, long, structs, ints, lists, handles) and a size, as in ints-1.5m or
    /// structs-skewed.
    #[arg(long, value_delimiter = ',')]
    load: Vec<String>,
    /// Only these subjects. A final * matches any ending.
    #[arg(long, value_delimiter = ',')]
    subject: Vec<String>,
    /// Thread counts [default: powers of two up to the cores, the cores, four times the cores]
    #[arg(long, value_delimiter = ',', value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Vec<u16>,
    /// Samples per cell [default: as many as the mode has time for]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: Option<u16>,
    /// The corpus rust [default: the sources of the workspace's dependencies]
    #[arg(long, value_name = "FOLDER")]
    rust: Option<PathBuf>,
    /// The corpus cpp, whose loads run only if this is given.
    #[arg(long, value_name = "FOLDER")]
    cpp: Option<PathBuf>,
    /// The corpus held-out: Rust sources that no tuning has seen.
    #[arg(long, value_name = "FOLDER")]
    held_out: Option<PathBuf>,
}

impl Plan {
    /// Whether the suite runs. Naming loads or subjects leaves out the suites that have none.
    pub fn includes(&self, suite: Suite) -> bool {
        let unfiltered = self.load.is_empty() && self.subject.is_empty();
        match suite {
            _ if !self.suite.is_empty() => self.suite.contains(&suite),
            Suite::Costs => unfiltered,
            Suite::Kinds | Suite::Writes => unfiltered && self.mode != Mode::Smoke,
            _ => true,
        }
    }

    /// Whether this is a full run with nothing left out.
    pub fn is_complete(&self) -> bool {
        let (suites, threads) = (self.suite.len(), self.threads.len());
        self.mode == Mode::Full && suites + threads + self.load.len() + self.subject.len() == 0
    }

    /// How long a repeatable measurement should last.
    pub fn duration(&self) -> Duration {
        Duration::from_millis(match self.mode {
            Mode::Smoke => 0,
            Mode::Quick => 12,
            Mode::Full => 24,
        })
    }

    /// The most samples per cell.
    pub fn rounds(&self) -> usize {
        let default = match self.mode {
            Mode::Smoke => 1,
            Mode::Quick => 3,
            Mode::Full => 5,
        };
        self.rounds.map_or(default, usize::from)
    }

    /// The loads to run. Reports a mistake in the plan before any time is spent.
    pub fn loads(&self, entrants: &[Entrant]) -> Result<Vec<&str>> {
        for pattern in &self.subject {
            if !entrants
                .iter()
                .any(|entrant| matches(pattern, &entrant.name))
            {
                let mut names: Vec<_> = entrants.iter().map(|entrant| &*entrant.name).collect();
                names.sort_unstable();
                names.dedup();
                bail!(
                    "no subject matches `{pattern}`; the subjects are {}",
                    names.join(", ")
                );
            }
        }
        for folder in [&self.rust, &self.cpp, &self.held_out]
            .into_iter()
            .flatten()
        {
            ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        }
        let is_available = |name: &str| {
            real_parts(name)
                .is_none_or(|(corpus, _)| corpus == RUST || self.folder(corpus).is_some())
        };
        for name in &self.load {
            ensure!(is_available(name), "`{name}` needs its folder: see --help");
            if !is_real(name) {
                name.parse::<Recipe>()?;
            }
        }
        let defaults = match self.mode {
            Mode::Smoke => SMOKE_LOADS,
            Mode::Quick => QUICK_LOADS,
            Mode::Full => FULL_LOADS,
        };
        let mut loads: Vec<_> = self.load.iter().map(String::as_str).collect();
        if loads.is_empty() {
            loads.extend(
                defaults
                    .split_whitespace()
                    .filter(|name| is_available(name)),
            );
        }
        loads.retain(|name| {
            entrants
                .iter()
                .any(|entrant| !self.tasks(entrant, name, 0).is_empty())
        });
        Ok(loads)
    }

    fn folder(&self, corpus: &str) -> Option<&PathBuf> {
        match corpus {
            RUST => self.rust.as_ref(),
            CPP => self.cpp.as_ref(),
            HELD_OUT => self.held_out.as_ref(),
            _ => None,
        }
    }

    fn build(&self, load: &str) -> Result<Built> {
        // The shortest stream is too long for a branch predictor to learn.
        let calls = if self.mode == Mode::Smoke {
            2_000
        } else {
            200_000
        };
        let Some((corpus, usage)) = real_parts(load) else {
            return load::generate(&load.parse()?, calls);
        };
        let folders = match self.folder(corpus) {
            Some(folder) => vec![folder.clone()],
            None => workspace::dependency_folders()?,
        };
        match usage {
            "idents" => load::identifiers(&folders, calls),
            "lexing" => load::source(&folders),
            "types" => load::types(&folders),
            _ => load::token_trees(&folders),
        }
    }

    fn thread_counts(&self, entries: usize) -> Vec<usize> {
        if !self.threads.is_empty() {
            return self.threads.iter().copied().map(usize::from).collect();
        }
        let cores = workspace::cores();
        let mut counts: Vec<_> = (0..)
            .map(|power| 1 << power)
            .take_while(|&count| count < cores)
            .collect();
        counts.push(cores);
        match self.mode {
            Mode::Smoke => vec![1, 2],
            _ if entries >= HUGE => counts,
            _ => [counts, vec![4 * cores]].concat(),
        }
    }

    /// What an entrant does on a load, and on how many threads.
    fn tasks(&self, entrant: &Entrant, load: &str, entries: usize) -> Vec<(Task, usize)> {
        use Role::{
            Baseline, Batch, Concurrent, Floor, Interface, InterfaceOff, LowLatency, Ours, OursOff,
            Single, Substitute,
        };
        if !self.subject.is_empty()
            && !self
                .subject
                .iter()
                .any(|pattern| matches(pattern, &entrant.name))
        {
            return Vec::new();
        }
        let enters = |suite, roles: &[Role]| self.includes(suite) && roles.contains(&entrant.role);
        let any_load = self.mode == Mode::Smoke || !self.load.is_empty();
        let is_among = |loads: &str| any_load || loads.split(' ').any(|name| name == load);

        let shared = enters(Suite::Intern, &[Ours, Batch, Baseline, Concurrent, Floor]);
        let alone = enters(Suite::Single, &[Ours, OursOff, Single])
            || enters(
                Suite::Interfaces,
                &[Ours, OursOff, Interface, InterfaceOff, Substitute],
            ) && is_among(INTERFACE_LOADS);
        let reads = enters(Suite::Reads, &[Ours, OursOff, Baseline, Concurrent, Single])
            && entries < HUGE
            || enters(Suite::Interfaces, &[Interface, InterfaceOff]) && load == "rust-idents";
        let races = enters(Suite::Race, &[Ours, Baseline, Concurrent]) && is_among(RACE_LOADS);

        // In these loads a key makes many calls, so they have only a fill, its hits and a walk of any trees.
        if let Some((_, usage @ ("lexing" | "types" | "trees"))) = real_parts(load) {
            let is_shared = enters(Suite::Intern, &[Ours, Baseline, Concurrent]);
            let is_alone = enters(Suite::Single, &[Ours, OursOff, Single]);
            let task = |threads| match threads {
                1 if reads && usage != "lexing" => Some((Task::InternAndRead, 1)),
                _ => (is_shared || threads == 1 && is_alone).then_some((Task::Intern, threads)),
            };
            return self
                .thread_counts(entries)
                .into_iter()
                .filter_map(task)
                .collect();
        }

        let mut tasks = Vec::new();
        for threads in self.thread_counts(entries) {
            if threads == 1 && reads {
                tasks.push((Task::InternAndRead, 1));
            } else if shared || threads == 1 && alone {
                tasks.push((Task::Intern, threads));
            }
            if races
                && threads > 1
                && (threads <= workspace::cores().max(2) || !self.threads.is_empty())
            {
                tasks.push((Task::Race, threads));
            }
        }
        if enters(Suite::Growth, &[Ours, Baseline, Concurrent, LowLatency]) {
            tasks.push((Task::Growth, 1));
        }
        tasks
    }

    /// Builds a load and lists its jobs.
    fn prepare<'a>(&self, load: &'a str, entrants: &[Entrant]) -> Result<Bench<'a>> {
        let built = self.build(load)?;
        let mut jobs = Vec::new();
        for entrant in entrants
            .iter()
            .filter(|entrant| entrant.kind == built.kind.of_entrants())
        {
            for (task, threads) in self.tasks(entrant, load, built.entries) {
                let sample = Sample {
                    subject: entrant.name.clone(),
                    task,
                    threads,
                    duration: self.duration(),
                };
                jobs.push(Job::new(sample, entrant.role));
            }
        }
        Bench::new(load, &built, jobs, self.mode != Mode::Smoke)
    }

    /// Takes one round of every load, and then more for as long as the mode has time. Passes all
    /// the rows so far to `progress` after each round of a load.
    pub fn run(
        &self,
        loads: &[&str],
        entrants: &[Entrant],
        mut progress: impl FnMut(Vec<Row>) -> Result<()>,
    ) -> Result<()> {
        let began = Instant::now();
        let mut benches = Vec::new();
        let rows = |benches: &[Bench<'_>]| benches.iter().flat_map(Bench::rows).cloned().collect();
        for load in loads {
            let mut bench = self.prepare(load, entrants)?;
            bench.take_round()?;
            benches.push(bench);
            progress(rows(&benches))?;
        }

        // The quick loads are the noisy ones, so they get the last of the time.
        let mut order: Vec<_> = (0..benches.len()).collect();
        order.sort_by_key(|&index| benches[index].round_time);
        let limit = Duration::from_secs(if self.mode == Mode::Full { 1650 } else { 180 });
        for index in order.repeat(self.rounds() - 1) {
            let bench = &mut benches[index];
            if self.rounds.is_some()
                || bench.entries < HUGE && began.elapsed() + bench.round_time < limit
            {
                bench.take_round()?;
                progress(rows(&benches))?;
            }
        }
        Ok(())
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    pattern
        .strip_suffix('*')
        .map_or(pattern == name, |prefix| name.starts_with(prefix))
}
