//! Loads: built once, stored in a temporary file, and mapped by the process of each sample.

mod corpus;
mod syntax;
mod synthetic;

use std::fs::File;
use std::io::Write;

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};

pub(crate) use corpus::{identifiers, source};
pub(crate) use syntax::{token_trees, types};
pub(crate) use synthetic::{Recipe, generate};

use crate::key::{KeyKind, Stream};

/// The most keys in a stream that is not a fill of distinct keys.
pub(crate) const LONGEST_STREAM: usize = 2_000_000;
const KINDS: [KeyKind; 7] = [
    KeyKind::Text,
    KeyKind::Node,
    KeyKind::Integer,
    KeyKind::List,
    KeyKind::Handles,
    KeyKind::Source,
    KeyKind::Programs,
];

/// A stream under construction.
#[derive(Clone)]
struct Keys {
    bytes: Vec<u8>,
    bounds: Vec<u32>,
}

impl Keys {
    fn collect<T>(
        items: impl IntoIterator<Item = T>,
        write: impl Fn(T, &mut Vec<u8>),
    ) -> Result<Self> {
        let (mut bytes, mut bounds) = (Vec::new(), vec![0]);
        for item in items {
            write(item, &mut bytes);
            ensure!(
                u32::try_from(bytes.len()).is_ok(),
                "a load is limited to 4 GiB of keys"
            );
            bounds.push(bytes.len() as u32);
        }
        Ok(Self { bytes, bounds })
    }

    fn stream(&self, kind: KeyKind) -> Stream<'_> {
        Stream {
            bytes: &self.bytes,
            bounds: &self.bounds,
            kind,
        }
    }
}

/// A load in memory.
pub(crate) struct Built {
    pub(crate) kind: KeyKind,
    pub(crate) entries: usize,
    /// See [`Load::copies`].
    copies: usize,
    /// The interning calls that the fill makes.
    calls: usize,
    /// The fill, the hits and the absent keys.
    streams: [Keys; 3],
}

impl Built {
    /// A load in which each key makes many calls, and whose hits repeat its fill.
    fn repeating(kind: KeyKind, keys: Keys, calls: usize, entries: usize) -> Result<Self> {
        let none = Keys::collect([(); 0], |(), _| ())?;
        Ok(Self {
            kind,
            entries,
            copies: 1,
            calls,
            streams: [keys.clone(), keys, none],
        })
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    kind: usize,
    entries: usize,
    copies: usize,
    calls: usize,
    /// The lengths in bytes of each stream's two parts.
    lengths: [[usize; 2]; 3],
}

/// Every part of the file starts on a multiple of this, which suits every key.
const ALIGNMENT: usize = 64;

/// A load as a sample sees it.
pub(crate) struct Load<'a> {
    /// The number of distinct keys in `fill`.
    pub(crate) entries: usize,
    /// `hits` holds the keys of `fill` this many times over; 0 if it holds only some of them.
    pub(crate) copies: usize,
    /// The interning calls that a key makes, on average.
    pub(crate) calls_per_key: f64,
    pub(crate) fill: Stream<'a>,
    pub(crate) hits: Stream<'a>,
    pub(crate) absent: Stream<'a>,
}

impl<'a> Load<'a> {
    /// Stores a load in a file that has no name, and so goes when it is closed.
    pub(crate) fn write(load: &Built) -> Result<File> {
        let is_ascii = || load.streams.iter().all(|keys| keys.bytes.is_ascii());
        assert!(load.kind != KeyKind::Text || is_ascii());
        let parts = (load.streams.each_ref())
            .map(|keys| [&keys.bytes[..], bytemuck::cast_slice(&keys.bounds)]);
        let header = Header {
            kind: KINDS
                .iter()
                .position(|&kind| kind == load.kind)
                .expect("every kind is listed"),
            entries: load.entries,
            copies: load.copies,
            calls: load.calls,
            lengths: parts.map(|pair| pair.map(<[u8]>::len)),
        };
        let mut file = tempfile::tempfile()?;
        for part in [bytemuck::bytes_of(&header)]
            .iter()
            .chain(parts.as_flattened())
        {
            file.write_all(part)?;
            file.write_all(&[0; ALIGNMENT][..part.len().next_multiple_of(ALIGNMENT) - part.len()])?;
        }
        // Otherwise the system writes it back in the middle of a sample.
        file.sync_data()?;
        Ok(file)
    }

    /// Reads what [`Load::write`] stored.
    pub(crate) fn read(mut file: &'a [u8]) -> Self {
        let mut next = |length: usize| {
            let (part, rest) = file.split_at(length.next_multiple_of(ALIGNMENT));
            file = rest;
            &part[..length]
        };
        let header: Header = *bytemuck::from_bytes(next(size_of::<Header>()));
        let [fill, hits, absent] = header.lengths.map(|[bytes, bounds]| Stream {
            bytes: next(bytes),
            bounds: bytemuck::cast_slice(next(bounds)),
            kind: KINDS[header.kind],
        });
        Self {
            entries: header.entries,
            copies: header.copies,
            calls_per_key: header.calls as f64 / fill.len() as f64,
            fill,
            hits,
            absent,
        }
    }
}
