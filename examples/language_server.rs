//! A language server. Every keystroke interns types that are dead by the next one, so now and then it
//! collects them. Given a file name, it starts from that cache and saves it again at the end.

#![forbid(unsafe_code)]

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::iter::{self, Peekable};
use std::path::Path;
use std::str::SplitWhitespace;

use serde::{Deserialize, Serialize};
use uniquer::{Context, Id, Snapshot, Threading, Trace};

#[derive(Clone, PartialEq, Eq, Hash, Trace, Serialize, Deserialize)]
enum Ty {
    Int(u32),
    Named(Id<str>),
    Fn(Id<[Id<Ty>]>, Id<Ty>),
}

/// Everything that holds a handle between two edits.
#[derive(Default, Trace, Serialize, Deserialize)]
struct Workspace {
    edits: u32,
    documents: BTreeMap<String, Vec<Declaration>>,
}

type Declaration = (Id<str>, Id<Ty>);

/// Reads a type such as `fn ( i32 Point ) i64`.
fn parse(cx: &Context, words: &mut Peekable<SplitWhitespace<'_>>) -> Id<Ty> {
    let ty = match words.next().unwrap_or("unknown") {
        "fn" => {
            words.next_if_eq(&"(");
            let arguments = iter::from_fn(|| {
                let has_more = words.next_if_eq(&")").is_none() && words.peek().is_some();
                has_more.then(|| parse(cx, words))
            });
            Ty::Fn(cx.intern_iter(arguments).id(), parse(cx, words))
        }
        "i32" => Ty::Int(32),
        "i64" => Ty::Int(64),
        name => Ty::Named(cx.intern_str(name)),
    };
    cx.intern(&ty)
}

struct Server {
    cx: Context,
    workspace: Workspace,
    bytes_after_collection: usize,
}

impl Server {
    fn start(threading: Threading, cache: Option<&Path>) -> Self {
        let cx = Context::with_threading(threading);
        let load = |path| -> Result<Workspace, Box<dyn Error>> {
            let text = fs::read_to_string(path)?;
            Ok(cx.load(&mut serde_json::Deserializer::from_str(&text))?)
        };
        let loaded = cache.map(load).transpose().unwrap_or_else(|error| {
            eprintln!("starting without the cache: {error}");
            None
        });
        Self {
            workspace: loaded.unwrap_or_default(),
            bytes_after_collection: cx.memory_usage(),
            cx,
        }
    }

    /// Each line of `text` is a name and its type. They are parsed in parallel.
    fn edit(&mut self, path: &str, text: &str) {
        let (cx, lines) = (&self.cx, Vec::from_iter(text.lines()));
        let declarations = cx.parallel_map(&lines, |line| {
            let mut words = line.split_whitespace().peekable();
            (
                cx.intern_str(words.next().unwrap_or("_")),
                parse(cx, &mut words),
            )
        });
        self.workspace.documents.insert(path.into(), declarations);
        self.workspace.edits += 1;
        // Waiting for the memory to double spreads a collection's cost over many edits.
        if cx.memory_usage() > 2 * self.bytes_after_collection.max(64 << 10) {
            self.cx.collect(&mut self.workspace);
            self.bytes_after_collection = self.cx.memory_usage();
        }
    }

    fn type_for_a_while(&mut self, keystrokes: u32) {
        for _ in 0..keystrokes {
            let edit = self.workspace.edits;
            let text = format!(
                "main fn ( i32 fn ( Draft{edit} ) Point ) i64\n\
                 helper fn ( fn ( Draft{edit} ) Point Note{edit} ) Draft{edit}\n\
                 origin Point"
            );
            self.edit(&format!("file{}", edit % 4), &text);
        }
    }

    fn report(&self) -> String {
        let Workspace { edits, documents } = &self.workspace;
        let line = |(path, items)| format!("{path}: {:?}\n", self.cx.debug::<Vec<_>>(items));
        format!(
            "{}{edits} edits",
            String::from_iter(documents.iter().map(line))
        )
    }

    fn cache(&self) -> Result<String, Box<dyn Error>> {
        Ok(serde_json::to_string(&Snapshot::new(
            &self.cx,
            &self.workspace,
        )?)?)
    }
}

fn run(cache: Option<&Path>, keystrokes: u32) -> Result<String, Box<dyn Error>> {
    let mut server = Server::start(Threading::Enabled, cache);
    server.type_for_a_while(keystrokes);
    if let Some(path) = cache {
        // A rename leaves the old cache or the whole new one.
        let draft = path.with_added_extension("new");
        fs::write(&draft, server.cache()?)?;
        fs::rename(draft, path)?;
    }
    Ok(server.report())
}

fn main() -> Result<(), Box<dyn Error>> {
    let cache = std::env::args_os().nth(1);
    println!("{}", run(cache.as_ref().map(Path::new), 10_000)?);
    Ok(())
}

#[test]
fn memory_stays_flat_and_threads_change_nothing() {
    let [one, many] = [Threading::ForcedOff, Threading::Enabled].map(|threading| {
        let mut server = Server::start(threading, None);
        for _ in 0..1000 {
            server.type_for_a_while(10);
            assert!(server.cx.memory_usage() <= 256 << 10);
        }
        (server.report(), server.cache().unwrap())
    });
    assert_eq!(one, many);
    assert!(
        one.0.contains(
            r#"("main", Fn([Int(32), Fn([Named("Draft9999")], Named("Point"))], Int(64)))"#
        )
    );
}

#[test]
fn the_next_process_goes_on_from_the_cache() {
    use std::{env, process};

    const VARIABLE: &str = "LANGUAGE_SERVER_CACHE";
    if let Some(cache) = env::var_os(VARIABLE) {
        return drop(run(Some(Path::new(&cache)), 50).unwrap());
    }
    let cache = env::temp_dir().join(format!("language-server-{}.json", process::id()));
    let first = process::Command::new(env::current_exe().unwrap())
        .arg("the_next_process")
        .env(VARIABLE, &cache)
        .output();
    assert!(first.unwrap().status.success());
    let resumed = run(Some(&cache), 1).unwrap();
    fs::remove_file(cache).unwrap();
    assert_eq!(resumed, run(None, 51).unwrap());
}
