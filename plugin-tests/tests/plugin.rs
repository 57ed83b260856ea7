//! A host and a shared library that it loads, each with its own statics and thread-locals.

use std::ops::Range;
use std::sync::{Barrier, LazyLock};
use std::{env, ptr, thread};

use libloading::{Library, library_filename};
use uniquer::{Context, Id, Symbol, TableInUse, Threading};
use uniquer_ir::IrContext;
use uniquer_plugin_tests::{Calls, Private, UNIQUER_PLUGIN_CALLS as HOST, text};

const COUNT: u32 = 60_000;

static PLUGIN: LazyLock<&Calls> = LazyLock::new(|| {
    let (test, name) = (env::current_exe().unwrap(), library_filename("plugin"));
    let mut places = test.ancestors().map(|dir| dir.join("examples").join(&name));
    let path =
        (places.find(|path| path.exists())).expect("`cargo test` builds it, unless given `--test`");
    // SAFETY: it is this package's own library, from the same build, and is never unloaded.
    let calls = unsafe {
        let library = Box::leak(Box::new(Library::new(path).unwrap()));
        &**library.get::<*const Calls>("UNIQUER_PLUGIN_CALLS").unwrap()
    };
    assert!(!ptr::eq(calls, &HOST), "there is only one copy");
    calls
});

/// The host fills the first two thirds of the numbers, while the plugin fills the last two.
fn race<R: Send>(count: u32, fill: impl Fn(&Calls, Range<u32>) -> Vec<R> + Sync) -> [Vec<R>; 2] {
    let (start, plugin) = (Barrier::new(2), *PLUGIN);
    let fill = |calls, numbers| (start.wait(), fill(calls, numbers)).1;
    thread::scope(|threads| {
        let plugins = threads.spawn(|| fill(plugin, count / 3..count));
        [fill(&HOST, 0..count / 3 * 2), plugins.join().unwrap()]
    })
}

fn assert_agree<'a>([hosts, plugins]: [Vec<Id<str>>; 2], read: impl Fn(Id<str>) -> &'a str) {
    let third = COUNT as usize / 3;
    assert!(hosts[third..] == plugins[..third]);
    let ids = hosts.iter().chain(&plugins[third..]);
    assert!(ids.map(|&id| read(id)).eq((0..COUNT).map(text)));
}

#[test]
fn both_fill_an_interner_that_either_made() {
    for maker in [&HOST, *PLUGIN] {
        for locking in [true, false] {
            let names = (maker.new_interner)(locking);
            let ids = race(COUNT, |calls, numbers| {
                (calls.fill_interner)(&names, numbers)
            });
            assert_agree(ids, |id| &names[id]);
            assert_eq!(names.len(), COUNT as usize);
        }
    }
}

#[test]
fn both_fill_a_context() {
    for threading in [Threading::Enabled, Threading::Disabled] {
        let cx = Context::with_threading(threading);
        let ids = race(COUNT, |calls, numbers| (calls.fill_context)(&cx, numbers));
        assert_agree(ids, |id| &cx[id]);
        assert_eq!((cx.len::<str>(), cx.usage().len()), (COUNT as usize, 1));
    }
}

#[test]
fn both_load_a_dialect_and_build_types() {
    for threading in [Threading::Enabled, Threading::Disabled] {
        let cx = IrContext::with_threading(threading);
        let [hosts, plugins] = race(9000, |calls, widths| (calls.build_types)(&cx, widths));
        assert!(hosts[3000..] == plugins[..3000]);
        assert!(cx.operation_name("toy.print").is_registered(&cx));
    }
}

#[test]
fn a_thread_is_the_same_thread_in_both() {
    for (maker, other) in [(&HOST, *PLUGIN), (*PLUGIN, &HOST)] {
        let names = (maker.new_interner)(true);
        let mut ids = (maker.fill_interner)(&names, 0..1);
        ids.extend((other.fill_interner)(&names, 1..2));
        (other.disable_locking)(&names);
        ids.extend((maker.fill_interner)(&names, 2..3));
        ids.extend((other.fill_interner)(&names, 3..4));
        assert!(ids.iter().map(|id| id.index()).eq(0..4));
        assert!(!names.is_thread_safe_locking_enabled());
    }
}

#[test]
fn each_refuses_the_others_handles() {
    let [hosts, plugins] = [&HOST, *PLUGIN].map(|calls| {
        let make = |_| {
            let names = (calls.new_interner)(true);
            ((calls.fill_interner)(&names, 0..1)[0], names)
        };
        Vec::from_iter((0..100).map(make))
    });
    for (id, names) in &hosts {
        for (other_id, others) in &plugins {
            assert!(others.resolve(*id).is_err() && names.resolve(*other_id).is_err());
        }
    }
}

#[test]
fn serial_helpers_stay_serial_in_the_plugin() {
    let cx = Context::new();
    thread_local!(static MARK: u8 = const { 0 });
    let this_thread = || MARK.with(|mark| ptr::from_ref(mark).addr());
    let (caller, strays) = (this_thread(), uniquer::Interner::<usize>::new());
    let item = || _ = (this_thread() != caller).then(|| strays.intern(&0));
    cx.with_serial_helpers(|| (PLUGIN.run_two_items)(&cx, &item));
    assert!(strays.is_empty());
}

#[test]
fn the_plugin_adopts_the_hosts_symbols() {
    let hello = Symbol::new("hello");
    for _ in 0..2 {
        assert_eq!((PLUGIN.adopt_symbols)(Symbol::table()), Ok(()));
    }
    let exclaimed = (PLUGIN.exclaim)(hello);
    assert_eq!(
        (exclaimed.as_str(), Symbol::get("hello!")),
        ("hello!", Some(exclaimed))
    );
    assert_eq!((PLUGIN.adopt_too_late)(Private::table()), Err(TableInUse));
}
