//! What the benchmark asks of Cargo and of the machine.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// The root of the checkout that this program was built from.
pub fn root() -> &'static Path {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR"));
    manifest
        .ancestors()
        .nth(2)
        .expect("the crate is two levels below the root")
}

/// A Cargo command, given as words, that runs in [`root`].
pub fn cargo(words: &str) -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(root()).args(words.split(' '));
    command
}

/// Runs a command and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = (command.stderr(Stdio::inherit()).output())
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} ended with {}",
        output.status
    );
    Ok(String::from_utf8(output.stdout)?)
}

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// The source folders of the workspace's dependencies.
pub(crate) fn dependency_folders() -> Result<Vec<PathBuf>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    #[derive(Deserialize)]
    struct Package {
        source: Option<String>,
        manifest_path: PathBuf,
    }
    let json = output(&mut cargo(
        "metadata --quiet --format-version 1 --filter-platform host-tuple",
    ))?;
    let packages = serde_json::from_str::<Metadata>(&json)?
        .packages
        .into_iter();
    let dependencies = packages.filter(|package| package.source.is_some());
    Ok(dependencies
        .map(|package| package.manifest_path.with_file_name("src"))
        .filter(|folder| folder.is_dir())
        .collect())
}

/// The value of a `name: value` line in one of Linux's `/proc` files.
pub(crate) fn system_fact(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let mut facts = text.lines().filter_map(|line| line.split_once(':'));
    facts
        .find(|(key, _)| key.trim() == name)
        .map(|(_, value)| value.trim().to_owned())
}

/// The hardware, the compiler and the peers' versions, a line each.
pub fn describe() -> Result<Vec<String>> {
    let fact = |file, name| system_fact(file, name).unwrap_or_else(|| "unknown".to_owned());
    let tree = output(&mut cargo(
        "tree --quiet -p uniquer-harness --depth 1 --prefix none",
    ))?;
    let is_peer = |line: &&str| {
        crate::peers::CRATES
            .iter()
            .any(|name| line.split(' ').next() == Some(name))
    };
    Ok(vec![
        format!(
            "Machine: {}, {} cores, {} of memory, {} {}",
            fact("/proc/cpuinfo", "model name"),
            cores(),
            fact("/proc/meminfo", "MemTotal"),
            env::consts::ARCH,
            env::consts::OS,
        ),
        format!(
            "Compiler: {}",
            output(Command::new("rustc").arg("-V"))?.trim()
        ),
        format!(
            "Peers: {}",
            tree.lines().filter(is_peer).collect::<Vec<_>>().join(", ")
        ),
    ])
}
