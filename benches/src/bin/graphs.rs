//! What collecting, importing, saving and loading cost for each value, beside inserting it.
//!
//! Its arguments are numbers of values: by default, a million and ten million.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use uniquer::{Context, Id, Snapshot, Trace};

#[derive(Clone, PartialEq, Eq, Hash, Trace, Serialize, Deserialize)]
enum Node {
    Number(u32),
    Pair(Id<Node>, Id<Node>),
}

/// Those in the set are put in order by their digests.
type Roots = (Vec<Id<Node>>, BTreeSet<Id<Node>>);

/// Interns that many distinct values, and returns roots that reach them all.
type Shape = fn(&Context, u32) -> Roots;

const SHAPES: [(&str, Shape); 4] = [
    ("chain", |cx, len| {
        let link = |below, _| cx.intern(&Node::Pair(below, below));
        (vec![(1..len).fold(number(cx, 0), link)], BTreeSet::new())
    }),
    ("tree", |cx, len| {
        (vec![tree(cx, 0, len.div_ceil(2))], BTreeSet::new())
    }),
    ("list of roots", |cx, len| {
        ((0..len).map(|at| number(cx, at)).collect(), BTreeSet::new())
    }),
    ("set of roots", |cx, len| {
        (Vec::new(), (0..len).map(|at| number(cx, at)).collect())
    }),
];

fn number(cx: &Context, number: u32) -> Id<Node> {
    cx.intern(&Node::Number(number))
}

fn tree(cx: &Context, first: u32, leaves: u32) -> Id<Node> {
    match leaves / 2 {
        0 => number(cx, first),
        half => cx.intern(&Node::Pair(
            tree(cx, first, half),
            tree(cx, first + half, leaves - half),
        )),
    }
}

const STEPS: [&str; 6] = [
    "Insert",
    "Collect",
    "Import",
    "Save",
    "Load",
    "Collect, all dead",
];
const ROUNDS: usize = 3;

/// The seconds that each of [`STEPS`] takes.
fn round(shape: Shape, len: u32) -> Result<[f64; 6]> {
    let mut start = Instant::now();
    let mut lap = || {
        std::mem::replace(&mut start, Instant::now())
            .elapsed()
            .as_secs_f64()
    };
    let (mut cx, other, last) = (Context::new(), Context::new(), Context::new());
    let mut roots = shape(&cx, len);
    let insert = lap();
    cx.collect(&mut roots);
    let collect = lap();
    let _imported = other.import(&cx, &roots);
    let import = lap();
    let bytes = postcard::to_allocvec(&Snapshot::new(&cx, &roots)?)?;
    let save = lap();
    let _loaded: Roots = last.load(&mut postcard::Deserializer::from_bytes(&bytes))?;
    let load = lap();
    cx.collect(&mut ());
    let times = [insert, collect, import, save, load, lap()];
    let is_whole = |cx: &Context| cx.len::<Node>() + 1 >= len as usize;
    anyhow::ensure!(is_whole(&other) && is_whole(&last), "values were lost");
    Ok(times)
}

fn main() -> Result<()> {
    let mut lens =
        Result::<Vec<u32>, _>::from_iter(std::env::args().skip(1).map(|len| len.parse()))?;
    if lens.is_empty() {
        lens = vec![1_000_000, 10_000_000];
    }
    println!(
        "| Graph | Values | {} |\n|---|---|{}",
        STEPS.join(" | "),
        "---|".repeat(STEPS.len())
    );
    for (name, shape) in SHAPES {
        for &len in &lens {
            let mut rounds = Result::<Vec<_>>::from_iter((0..ROUNDS).map(|_| round(shape, len)))?;
            print!("| {name} | {len} |");
            for step in 0..STEPS.len() {
                rounds.sort_by(|left, right| left[step].total_cmp(&right[step]));
                print!(" {:.1} |", rounds[ROUNDS / 2][step] * 1e9 / f64::from(len));
            }
            println!();
        }
    }
    Ok(())
}
