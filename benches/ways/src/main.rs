//! What each way to intern costs on one thread, beside an `IndexSet`. Prints a Markdown table.

use std::borrow::Borrow;
use std::ffi::{CStr, CString};
use std::hash::Hash;
use std::hint::black_box;
use std::time::Instant;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use uniquer::{Context, InternClone, Interner, Symbol, SymbolTable};

const SIZES: [usize; 2] = [10_000, 1_000_000];
const ROUNDS: usize = 7;

uniquer::symbols! {
    struct Name: owned {}
    struct Blob: owned [u8] {}
}

/// Nanoseconds per value to fill a new table, and then to find each value again.
type Times = [f64; 2];
type Way<'keys> = (&'static str, Box<dyn Fn() -> Times + 'keys>);

/// Runs `pass`, which interns `len` values and counts the table's, twice on a new table.
fn passes<'keys, T>(
    name: &'static str,
    len: usize,
    new: impl Fn() -> T + 'keys,
    pass: impl Fn(&mut T) -> usize + 'keys,
) -> Way<'keys> {
    let measure = move || {
        let mut table = new();
        [(); 2].map(|()| {
            let start = Instant::now();
            assert_eq!(pass(&mut table), len, "{name} has wrong handles");
            start.elapsed().as_secs_f64() * 1e9 / len as f64
        })
    };
    (name, Box::new(measure))
}

/// A way that takes one key at a time, and gives its index.
fn each<'keys, K, T>(
    name: &'static str,
    keys: &'keys [K],
    new: impl Fn() -> T + 'keys,
    intern: impl Fn(&mut T, &K) -> u32 + 'keys,
) -> Way<'keys> {
    passes(name, keys.len(), new, move |table| {
        let indices = keys.iter().map(|key| black_box(intern(table, key)));
        indices.last().map_or(0, |index| index as usize + 1)
    })
}

/// An interner of `T`, and an `IndexSet` of its owned form.
fn beside_index_set<'keys, T: ?Sized + InternClone + 'keys, K: Borrow<T> + Hash + Eq + Clone>(
    [ours, theirs]: [&'static str; 2],
    keys: &'keys [K],
) -> [Way<'keys>; 2] {
    let in_set = |set: &mut IndexSet<K, FxBuildHasher>, key: &K| {
        let found = set.get_index_of::<K>(key);
        found.unwrap_or_else(|| set.insert_full(key.clone()).0) as u32
    };
    [
        each(ours, keys, Interner::<T>::new, |table, key| {
            table.intern(key.borrow()).index()
        }),
        each(theirs, keys, IndexSet::default, in_set),
    ]
}

fn text_ways(names: &[String]) -> Vec<Way<'_>> {
    let (len, new) = (names.len(), Interner::<str>::new);
    let plain = || Interner::<str>::with_locking(false);
    let mut ways = Vec::from(beside_index_set::<str, _>(
        ["`intern`", "`IndexSet<String>`"],
        names,
    ));
    ways.extend([
        each("`intern`, locking off", names, plain, |table, name| {
            table.intern(name).index()
        }),
        each("`intern_mut`", names, new, |table, name| {
            table.intern_mut(name).index()
        }),
        each("`intern`, then `short`", names, new, |table, name| {
            black_box(table.intern(name).short()).index()
        }),
        passes("`extend`, `collect`", len, new, move |table| {
            table.extend(names);
            table.len()
        }),
        each(
            "`intern` in a clone that has them",
            names,
            move || Interner::<str>::from_iter(names).clone(),
            |table, name| table.intern(name).index(),
        ),
        each("`Context::intern_str`", names, Context::new, |cx, name| {
            cx.intern_str(name).index()
        }),
        each(
            "`Context::intern_slice`",
            names,
            Context::new,
            |cx, name| cx.intern_slice(name.as_bytes()).index(),
        ),
        each("Symbols", names, SymbolTable::<Name>::new, |table, name| {
            table.intern(name).index()
        }),
        each(
            "Byte symbols",
            names,
            SymbolTable::<Blob, [u8]>::new,
            |table, name| table.intern(name.as_bytes()).index(),
        ),
        // The process has one such table, so the median round finds every name in both passes.
        each(
            "`parse::<Symbol>`, in a table that has them",
            names,
            || (),
            |(), name| name.parse().map_or(0, Symbol::index),
        ),
    ]);
    ways
}

/// The name and the median times of each way.
fn measure(len: usize) -> Vec<(&'static str, Times)> {
    let names = Vec::from_iter((0..len).map(|n| format!("src/m{}/f{}", n % 97, n / 97)));
    let numbers = Vec::from_iter(0..len as u64);
    let c_names = Vec::from_iter(names.iter().flat_map(|name| CString::new(&**name)));
    #[cfg(feature = "std")]
    let (os_names, paths) = (
        Vec::from_iter(names.iter().map(std::ffi::OsString::from)),
        Vec::from_iter(names.iter().map(std::path::PathBuf::from)),
    );
    let mut ways = text_ways(&names);
    let numbers = &numbers;
    ways.extend([
        each(
            "`intern_owned`, a `u64`",
            numbers,
            Interner::new,
            |table, &n| table.intern_owned(n).id().index(),
        ),
        each(
            "`intern_owned_mut`, a `u64`",
            numbers,
            Interner::new,
            |table, &n| table.intern_owned_mut(n).id().index(),
        ),
    ]);
    ways.extend(beside_index_set::<CStr, _>(
        ["`CStr`", "`IndexSet<CString>`"],
        &c_names,
    ));
    #[cfg(feature = "std")]
    {
        use std::{ffi::OsStr, path::Path};
        ways.extend(beside_index_set::<OsStr, _>(
            ["`OsStr`", "`IndexSet<OsString>`"],
            &os_names,
        ));
        ways.extend(beside_index_set::<Path, _>(
            ["`Path`", "`IndexSet<PathBuf>`"],
            &paths,
        ));
    }

    let rounds = [(); ROUNDS].map(|()| Vec::from_iter(ways.iter().map(|(_, run)| run())));
    let median = |way: usize, pass: usize| {
        let mut times = rounds.each_ref().map(|round| round[way][pass]);
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    };
    let rows = ways.iter().enumerate();
    (rows.map(|(way, (name, _))| (*name, [0, 1].map(|pass| median(way, pass))))).collect()
}

fn main() {
    let [small, large] = SIZES;
    println!("| Way | Fill, {small} | Hit | Fill, {large} | Hit |\n|---|---|---|---|---|");
    let [small, large] = SIZES.map(measure);
    for ((name, [fill, hit]), (_, [large_fill, large_hit])) in small.into_iter().zip(large) {
        println!("| {name} | {fill:.0} | {hit:.0} | {large_fill:.0} | {large_hit:.0} |");
    }
}
