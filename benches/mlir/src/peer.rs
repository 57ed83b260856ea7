//! Builds `peer.cpp` against the installed MLIR, and drives it through pipes.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::load::{Load, Order, Sample};

const SOURCE: &str = include_str!("../peer.cpp");

pub struct Peer {
    pub version: String,
    child: Child,
    orders: BufWriter<ChildStdin>,
    answers: BufReader<ChildStdout>,
}

impl Peer {
    /// Starts the program, building it in `folder` if need be. `None` if MLIR is not installed.
    pub fn start(llvm_config: &str, folder: &Path) -> Result<Option<Self>> {
        let query = Command::new(llvm_config)
            .args(["--version", "--includedir", "--libdir"])
            .output();
        let Some(output) = query.ok().filter(|output| output.status.success()) else {
            return Ok(None);
        };
        let facts = String::from_utf8(output.stdout)?;
        let [version, include, lib] = facts.lines().collect::<Vec<_>>()[..] else {
            bail!("{llvm_config} gave no version and folders");
        };
        if !Path::new(lib).join("libMLIRIR.a").exists() {
            return Ok(None);
        }

        let program = folder.join(format!("peer-{version}"));
        let source = program.with_added_extension("cpp");
        if !program.exists() || fs::read_to_string(&source).ok().as_deref() != Some(SOURCE) {
            eprintln!("Building MLIR's side of the benchmark");
            let _stale = fs::remove_file(&program);
            fs::write(&source, SOURCE)?;
            let compiler = env::var("CXX").unwrap_or_else(|_| "c++".to_owned());
            // Linked statically, which spares MLIR the indirection of a shared library.
            let status = Command::new(&compiler)
                .args([
                    "-std=c++17",
                    "-O2",
                    "-DNDEBUG",
                    "-pthread",
                    "-isystem",
                    include,
                    "-L",
                    lib,
                ])
                .arg(&source)
                .args([
                    "-lMLIRIR",
                    "-lMLIRSupport",
                    "-lLLVMSupport",
                    "-lLLVMDemangle",
                    "-o",
                ])
                .arg(&program)
                .status()
                .with_context(|| format!("cannot run the C++ compiler `{compiler}`"))?;
            ensure!(status.success(), "cannot build {}", source.display());
        }

        let mut child = Command::new(&program)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        Ok(Some(Self {
            version: version.to_owned(),
            orders: BufWriter::new(child.stdin.take().expect("it is piped")),
            answers: BufReader::new(child.stdout.take().expect("it is piped")),
            child,
        }))
    }

    pub fn send(&mut self, load: &Load) -> Result<()> {
        let out = &mut self.orders;
        writeln!(out, "keys {} {} {}", load.kind.name(), load.size, load.hits)?;
        for span in (0..load.size + load.hits).map(|key| load.span(key)) {
            if load.kind.is_text() {
                writeln!(out, "{}", &load.text[span])?;
            } else {
                write!(out, "{} ", span.len())?;
                for number in &load.numbers[span] {
                    write!(out, "{number} ")?;
                }
            }
        }
        Ok(())
    }

    pub fn run(&mut self, order: Order) -> Result<Sample> {
        let (locking, with_hits) = (u8::from(order.locking), u8::from(order.with_hits));
        writeln!(self.orders, "run {locking} {} {with_hits}", order.threads)?;
        self.orders.flush()?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        let [fill, hit, distinct] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            bail!("MLIR's side stopped without an answer");
        };
        Ok(Sample {
            fill: fill.parse()?,
            hit: hit.parse()?,
            distinct: distinct.parse()?,
        })
    }

    pub fn stop(mut self) -> Result<()> {
        drop(self.orders);
        ensure!(self.child.wait()?.success(), "MLIR's side failed");
        Ok(())
    }
}
