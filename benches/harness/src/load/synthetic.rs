//! Generated loads. A key is a function of its number, and different numbers give different keys.

use std::collections::HashSet;
use std::io::Write;
use std::iter::repeat_with;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail};
use fastrand::Rng;

use super::{Built, Keys, LONGEST_STREAM};
use crate::key::{KeyKind, Node};

/// The hits on a large table, drawn at random from its keys.
const LARGE_HITS: usize = 450_000;
/// The number of keys that a skewed load draws from.
const SKEWED_UNIVERSE: usize = 100_000;

#[rustfmt::skip]
const WORDS: [&str; 32] = [
    "get", "set", "is", "to", "new", "node", "type", "value", "expr", "block", "index", "parse",
    "emit", "lower", "visit", "scope", "symbol", "buffer", "operand", "context", "builder", "id",
    "map", "list", "attribute", "function", "loop", "call", "token", "span", "module", "register",
];

type Writer = fn(usize, &mut Vec<u8>);

/// A generated load, parsed from a name such as `names-1.5m` or `structs-skewed`.
pub(crate) struct Recipe {
    kind: KeyKind,
    write: Writer,
    /// The number of distinct keys; none for a skewed stream.
    entries: Option<usize>,
}

impl FromStr for Recipe {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let (family, size) = name.split_once('-').unwrap_or((name, ""));
        let (kind, write): (_, Writer) = match family {
            "names" => (KeyKind::Text, write_name),
            "long" => (KeyKind::Text, write_long_name),
            "structs" => (KeyKind::Node, write_node),
            "ints" => (KeyKind::Integer, |number, out| {
                out.extend(scramble(number).to_ne_bytes())
            }),
            "lists" => (KeyKind::List, write_list),
            "handles" => (KeyKind::Handles, write_list),
            _ => bail!("unknown load `{name}`: --help lists the loads"),
        };
        let entries = (size != "skewed").then(|| {
            let count = size
                .replace('k', "e3")
                .replace('m', "e6")
                .parse::<f64>()
                .ok();
            let count = count.filter(|count| (1.0..=1e8).contains(count));
            count.with_context(|| format!("`{name}` needs a size from 1 to 100m, or `skewed`"))
        });
        let entries = entries.transpose()?.map(|count| count as usize);
        Ok(Self {
            kind,
            write,
            entries,
        })
    }
}

/// Builds a load with at least `calls` hits and as many absent keys.
pub(crate) fn generate(recipe: &Recipe, calls: usize) -> Result<Built> {
    let mut rng = Rng::with_seed(2);
    let (fill, hits, entries, copies): (Vec<_>, Vec<_>, _, _) = match recipe.entries {
        None => {
            // Zipf's law: the chance of the nth key is proportional to 1/n.
            let draw = || (SKEWED_UNIVERSE as f64).powf(rng.f64()) as usize - 1;
            let fill: Vec<_> = repeat_with(draw).take(LONGEST_STREAM).collect();
            let entries = fill.iter().collect::<HashSet<_>>().len();
            (fill.clone(), fill, entries, 1)
        }
        Some(entries) if entries > 2 * LARGE_HITS => {
            let hits = repeat_with(|| rng.usize(..entries)).take(LARGE_HITS);
            ((0..entries).collect(), hits.collect(), entries, 0)
        }
        Some(entries) => {
            let copies = calls.div_ceil(entries);
            let mut hits: Vec<_> = (0..entries).cycle().take(entries * copies).collect();
            rng.shuffle(&mut hits);
            ((0..entries).collect(), hits, entries, copies)
        }
    };
    let first_absent = recipe.entries.unwrap_or(SKEWED_UNIVERSE);
    let streams = [
        Keys::collect(fill, recipe.write)?,
        Keys::collect(hits, recipe.write)?,
        Keys::collect(first_absent..first_absent + calls, recipe.write)?,
    ];
    Ok(Built {
        kind: recipe.kind,
        entries,
        copies,
        calls: streams[0].bounds.len() - 1,
        streams,
    })
}

/// A bijection, so that no hasher profits from consecutive keys.
fn scramble(number: usize) -> u64 {
    let mixed = (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ (mixed >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

fn word(rng: &mut Rng) -> &'static str {
    WORDS[rng.usize(..WORDS.len())]
}

/// Ends a name with its number in base 26, after an underscore.
fn write_suffix(mut number: usize, out: &mut Vec<u8>) {
    out.push(b'_');
    loop {
        out.push(b'a' + (number % 26) as u8);
        number /= 26;
        if number == 0 {
            break;
        }
    }
}

/// One to three words and a suffix: about 15 bytes.
fn write_name(number: usize, out: &mut Vec<u8>) {
    let mut rng = Rng::with_seed(scramble(number));
    for _ in 0..rng.u8(1..=3) {
        out.extend(word(&mut rng).as_bytes());
    }
    write_suffix(number, out);
}

/// Paths and mangled names by turns, of 50 to 300 bytes, with long prefixes in common.
fn write_long_name(number: usize, out: &mut Vec<u8>) {
    let mut rng = Rng::with_seed(scramble(number));
    let end = out.len() + rng.usize(48..=293);
    let is_path = number.is_multiple_of(2);
    out.extend(if is_path {
        &b"/home/build/project/third_party/src"[..]
    } else {
        b"_ZN8compiler6detail9__generic"
    });
    while out.len() < end {
        let word = word(&mut rng);
        let written = if is_path {
            write!(out, "/{word}")
        } else {
            write!(out, "{}{word}", word.len())
        };
        written.expect("a vector accepts every write");
    }
    out.truncate(end);
    write_suffix(number, out);
}

fn write_node(number: usize, out: &mut Vec<u8>) {
    let mut rng = Rng::with_seed(scramble(number));
    let node = Node {
        tag: (number % 12) as u32,
        width: 8 << rng.u32(..4),
        operand: (number / 12) as u64,
    };
    out.extend(bytemuck::bytes_of(&node));
}

/// A list of one to eight type numbers, all but the last from a few common types.
fn write_list(number: usize, out: &mut Vec<u8>) {
    let mut rng = Rng::with_seed(scramble(number));
    for _ in 0..rng.u8(..8) {
        out.extend(rng.u32(..64).to_ne_bytes());
    }
    out.extend((number as u32).to_ne_bytes());
}
