//! Interns every identifier under a folder on all cores, beside a `Mutex<HashSet>`.
//!
//! `cargo run --release --example identifiers [FOLDER]`; the default is this project's Rust files.

#![forbid(unsafe_code)]

use std::collections::HashSet;
use std::fs::File;
use std::hint::black_box;
use std::io::{self, Read};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use uniquer::{Context, DefaultHashBuilder, Interner};
use walkdir::{DirEntry, WalkDir};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let corpus = match &arguments[..] {
        [] => Corpus::read(env!("CARGO_MANIFEST_DIR").as_ref(), Some("rs")),
        [folder] if Path::new(folder).exists() => Corpus::read(folder.as_ref(), None),
        [folder] => return usage(&format!("there is no folder {folder:?}")),
        _ => return usage("expected at most one folder"),
    };
    let names = corpus.identifiers();
    println!("files        {}", corpus.texts.len());
    if corpus.binary + corpus.unreadable > 0 {
        let (binary, unreadable) = (corpus.binary, corpus.unreadable);
        println!("skipped      {binary} binary or UTF-16, {unreadable} unreadable");
    }
    println!("identifiers  {}", names.len());
    if !names.is_empty() {
        compare(&names);
    }
    ExitCode::SUCCESS
}

fn usage(problem: &str) -> ExitCode {
    eprintln!("error: {problem}\nusage: identifiers [FOLDER]");
    ExitCode::FAILURE
}

/// Fills both tables from empty, in turns, and prints the median times.
fn compare(names: &[&str]) {
    let cx = Context::new();
    let (mut our_times, mut mutex_times) = (Vec::new(), Vec::new());
    let (mut distinct, mut bytes) = (0, 0);
    // A small folder takes a millisecond, which one late thread would distort.
    let rounds = (5_000_000 / names.len()).clamp(5, 51);
    for _ in 0..rounds {
        let interner = Interner::<str>::new();
        our_times.push(time(&cx, names, |name| interner.intern(name)));

        let set = Mutex::new(HashSet::<Box<str>, DefaultHashBuilder>::default());
        mutex_times.push(time(&cx, names, |name| {
            let mut set = set.lock().unwrap();
            set.get(name).map(|text| text.as_ptr()).unwrap_or_else(|| {
                let text = Box::<str>::from(name);
                let handle = text.as_ptr();
                set.insert(text);
                handle
            })
        }));

        (distinct, bytes) = (interner.len(), interner.memory_usage());
        assert_eq!(distinct, set.lock().unwrap().len());
    }

    println!("distinct     {distinct}");
    println!("memory       {} KiB", bytes.div_ceil(1024));
    println!("threads      {}", cx.num_threads());
    for (label, mut times) in [("uniquer", our_times), ("mutex", mutex_times)] {
        times.sort();
        let median = times[rounds / 2];
        let each = median.as_nanos() as f64 / names.len() as f64;
        println!("{label:<12} {median:.2?} ({each:.1} ns per identifier)");
    }
    if cfg!(debug_assertions) {
        println!("This is a debug build: add --release for times that mean something.");
    }
}

fn time<H>(cx: &Context, names: &[&str], intern: impl Fn(&str) -> H + Sync) -> Duration {
    let start = Instant::now();
    cx.parallel_for_each(names, |name| drop(black_box(intern(name))));
    start.elapsed()
}

#[derive(Default)]
struct Corpus {
    texts: Vec<String>,
    binary: usize,
    unreadable: usize,
}

impl Corpus {
    /// Reads the text files under `folder`, outside hidden folders and build caches.
    fn read(folder: &Path, extension: Option<&str>) -> Self {
        let is_source = |entry: &DirEntry| {
            let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0 || !(hidden || entry.path().join("CACHEDIR.TAG").exists())
        };
        let is_wanted = |path: &Path| {
            path.is_file() && extension.is_none_or(|only| path.extension() == Some(only.as_ref()))
        };
        let mut corpus = Self::default();
        for entry in WalkDir::new(folder).into_iter().filter_entry(is_source) {
            let text = match entry {
                Ok(entry) if !is_wanted(entry.path()) => continue,
                Ok(entry) => {
                    read_text(entry.path()).map_err(|e| format!("{:?}: {e}", entry.path()))
                }
                Err(error) => Err(error.to_string()),
            };
            match text {
                Ok(Some(text)) => corpus.texts.push(text),
                Ok(None) => corpus.binary += 1,
                Err(problem) => {
                    eprintln!("warning: {problem}");
                    corpus.unreadable += 1;
                }
            }
        }
        corpus
    }

    /// Runs of letters, digits and underscores that start with no digit, in comments too.
    fn identifiers(&self) -> Vec<&str> {
        let texts = self.texts.iter();
        texts
            .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'))
            .filter(|word| word.starts_with(|c: char| !c.is_numeric()))
            .collect()
    }
}

/// `None` for a binary file, which is known by a zero byte near its start.
fn read_text(path: &Path) -> io::Result<Option<String>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(8192).read_to_end(&mut bytes)?;
    if bytes.contains(&0) {
        return Ok(None);
    }
    file.read_to_end(&mut bytes)?;
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
}

#[test]
fn reads_files_as_people_save_them() -> io::Result<()> {
    let folder = std::env::temp_dir().join(format!("uniquer-identifiers-{}", std::process::id()));
    std::fs::create_dir_all(folder.join(".git"))?;
    let files: [(&str, &[u8]); 5] = [
        ("windows.c", "\u{feff}int größe;\r\nreturn 0x1f".as_bytes()),
        ("latin1.c", b"int x; // \xa9 1999"),
        ("empty.c", b""),
        ("object.o", b"\x7fELF\0main"),
        (".git/HEAD", b"ref"),
    ];
    for (name, bytes) in files {
        std::fs::write(folder.join(name), bytes)?;
    }
    let corpus = Corpus::read(&folder, None);
    std::fs::remove_dir_all(&folder)?;

    let mut names = corpus.identifiers();
    names.sort();
    assert_eq!(names, ["größe", "int", "int", "return", "x"]);
    assert_eq!((corpus.texts.len(), corpus.binary), (3, 1));
    assert_eq!(Corpus::read(&folder, None).unreadable, 1);
    compare(&names);
    Ok(())
}
