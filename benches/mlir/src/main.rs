//! Measures `uniquer-ir` beside MLIR on the same keys. `docs/ir.md` gives the method.

mod load;
mod ours;
mod peer;
mod report;

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use self::load::{Kind, Load, Order, Sample};
use self::peer::Peer;
use self::report::Cell;

/// Each mode's name, whether locking is on, and its threads.
const MODES: [(&str, bool, usize); 3] = [
    ("locking off", false, 1),
    ("1 thread", true, 1),
    ("2 threads", true, 2),
];

/// The calls in a timed run of hits.
const HITS: usize = 200_000;

/// A small load fills new contexts until it has made about this many calls.
const FILL_CALLS: usize = 20_000;

/// Measures uniquer-ir beside MLIR, in nanoseconds of wall time per call.
#[derive(Parser)]
struct Options {
    /// What to intern [default: all]
    #[arg(long, value_delimiter = ',')]
    loads: Vec<Kind>,
    /// The numbers of distinct keys.
    #[arg(long, value_delimiter = ',', default_value = "1000,100000",
          value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    sizes: Vec<u32>,
    /// The samples of each cell, of which the median counts.
    #[arg(long, default_value = "7")]
    rounds: NonZero<usize>,
    /// The program that says where LLVM and MLIR are.
    #[arg(long, default_value = "llvm-config-22")]
    llvm_config: String,
    /// Where mlir.csv and MLIR's side go [default: target/benchmarks]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let out = options
        .out
        .or(root.map(|root| root.join("target/benchmarks")))
        .unwrap_or_default();
    fs::create_dir_all(&out).with_context(|| format!("cannot make {}", out.display()))?;
    let mut peer = Peer::start(&options.llvm_config, &out)?;

    let mut cells = Vec::new();
    let kinds = if options.loads.is_empty() {
        Kind::value_variants()
    } else {
        &options.loads
    };
    for &kind in kinds {
        for &size in &options.sizes {
            cells.extend(measure(
                &Load::new(kind, size, HITS),
                options.rounds.get(),
                peer.as_mut(),
            )?);
        }
    }

    println!("{}\n", report::table(&cells));
    match peer.zip(report::summary(&cells)) {
        Some((peer, summary)) => {
            println!(
                "Nanoseconds per call: uniquer-ir / MLIR {} = times as fast.",
                peer.version
            );
            println!("{summary}");
            peer.stop()?;
        }
        None => println!(
            "MLIR was not found through `{}`, so nothing was compared: these are uniquer-ir's \
             nanoseconds per call alone. On Debian, install libmlir-22-dev and llvm-22-dev.",
            options.llvm_config
        ),
    }
    let path = out.join("mlir.csv");
    fs::write(&path, report::csv(&cells))
        .with_context(|| format!("cannot write {}", path.display()))?;
    eprintln!("The raw data is in {}", path.display());
    Ok(())
}

/// The fill and the hits of one load in each mode. The two sides take turns.
fn measure(load: &Load, rounds: usize, mut peer: Option<&mut Peer>) -> Result<Vec<Cell>> {
    if let Some(peer) = &mut peer {
        peer.send(load)?;
    }
    let mut cells = MODES.map(|(mode, ..)| {
        ["fill", "hit"].map(|phase| Cell {
            load: load.kind.name(),
            size: load.size,
            mode,
            phase,
            ..Cell::default()
        })
    });
    for _ in 0..rounds {
        for ((_, locking, threads), [fill, hit]) in MODES.into_iter().zip(&mut cells) {
            let order = Order {
                locking,
                threads,
                with_hits: true,
            };
            if let Some(peer) = &mut peer {
                let times = per_call(load, order, |order| peer.run(order))?;
                fill.mlir.push(times.fill);
                hit.mlir.push(times.hit);
            }
            let times = per_call(load, order, |order| Ok(ours::run(load, order)))?;
            fill.ours.push(times.fill);
            hit.ours.push(times.hit);
        }
    }
    Ok(cells.into_iter().flatten().collect())
}

fn per_call(
    load: &Load,
    order: Order,
    mut run: impl FnMut(Order) -> Result<Sample>,
) -> Result<Sample> {
    let fills = FILL_CALLS.div_ceil(load.size).min(100);
    let mut fill = 0.0;
    for _ in 1..fills {
        fill += run(Order {
            with_hits: false,
            ..order
        })?
        .fill;
    }
    let last = run(order)?;
    ensure!(
        last.distinct == load.size,
        "{} keys gave {} handles",
        load.size,
        last.distinct
    );
    Ok(Sample {
        fill: (fill + last.fill) / (fills * load.size) as f64,
        hit: last.hit / load.hits as f64,
        ..last
    })
}
