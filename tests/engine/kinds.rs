//! Paths and other strings, the spellings of one kind, short handles, and reading either kind of context.

use std::borrow::Cow;
use std::ffi::{CStr, OsStr};
use std::path::{Path, PathBuf};

use uniquer::{Context, ContextReader, ForeignHandle, Id, Interner, ShortId};

use crate::support::{context, in_both_modes, panic_message};

#[test]
fn paths_are_equal_by_their_components() {
    in_both_modes(|locking| {
        let mut paths = Interner::<Path>::with_locking(locking);
        let long = "folder/".repeat(100);
        let ids = ["a//b/", "a/./b", "a/b", "", &long].map(|path| paths.intern(path.as_ref()));
        assert_eq!(ids.map(Id::index), [0, 0, 0, 1, 2]);
        paths.extend([PathBuf::from("a/b"), PathBuf::from("/a/b")]);
        paths.shrink_to_fit();
        let spellings = paths.clone().into_values().map(PathBuf::into_os_string);
        assert!(spellings.eq(["a//b/", "", &long, "/a/b"]));
    });
}

#[test]
fn system_and_c_strings_are_equal_by_their_bytes() {
    let cx = Context::new();
    let [slashes, plain] = ["a//b", "a/b"].map(|text| cx.intern(OsStr::new(text)));
    assert_ne!(slashes, plain);
    assert_eq!((&cx[plain], cx.get_str("a/b")), (OsStr::new("a/b"), None));
    #[cfg(unix)]
    {
        let odd: &OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"\xFF/\0");
        assert_eq!(cx[cx.intern(Path::new(odd))].as_os_str(), odd);
    }

    let symbols = Interner::<CStr>::from_iter([c"main", c"", c"main"]);
    let main = symbols.intern_with(c"main", || c"main".to_owned());
    assert_eq!(main.value().to_bytes_with_nul(), b"main\0");
    assert!(symbols.into_values().eq([c"main", c""].map(CStr::to_owned)));
}

#[test]
fn every_spelling_of_text_or_a_slice_leads_to_one_table() {
    let (cx, string) = (Context::new(), String::from("x"));
    let x = cx.intern_str(&string);
    let found: [Option<Id<str>>; 5] = [
        cx.get_str(&string),
        cx.get(&string),
        cx.get(&"x"),
        cx.get(&Cow::from("x")),
        cx.get(&Box::<str>::from("x")),
    ];
    assert_eq!(found, [Some(x); 5]);

    let vector = vec![x, x];
    let list = cx.intern_slice(&[x, x]);
    assert_eq!(
        [
            cx.intern_slice(&vector),
            cx.intern(&vector),
            cx.intern(&[x, x])
        ],
        [list; 3]
    );
    cx.intern_batch::<str>([&string], |id| assert_eq!(id, x));
    assert_eq!((cx.get_slice(&vector), cx.usage().len()), (Some(list), 2));

    // Naming the kind still makes a table of it.
    assert_eq!(cx[cx.intern::<String>(&string)], "x");
    assert_eq!(cx.usage().len(), 3);
}

#[test]
fn a_short_handle_reads_what_its_id_does() {
    let cx = Context::new();
    let inherited = cx.intern_str("base");
    let scope = cx.freeze().scope();
    for id in [inherited, scope.intern_str("scope")] {
        let short = ShortId::from(id);
        assert_eq!((&scope[short], scope.widen(short)), (&scope[id], Some(id)));
        assert_eq!(ShortId::from_index(id.index()), Some(short));
    }

    let unused = ShortId::<str>::from_index(7).unwrap();
    assert_eq!(
        (scope.resolve(unused), scope.widen(unused)),
        (Err(ForeignHandle), None)
    );
    assert!(panic_message(|| scope[unused].len()).contains("Id<str>(7)"));
    assert_eq!(ShortId::<str>::from_index(u32::MAX), None);
}

#[test]
fn one_function_reads_a_context_a_base_and_a_scope() {
    fn read(cx: &ContextReader, id: Id<str>) -> (&str, Option<Id<str>>, Option<Id<u8>>, usize) {
        assert_eq!(cx.get_str("absent"), None);
        (
            &cx[id],
            cx.get_str("main"),
            cx.get(&1),
            cx.iter::<str>().count(),
        )
    }

    in_both_modes(|locking| {
        let cx = context(locking);
        let main = cx.intern_str("main");
        let expected = ("main", Some(main), None, 1);
        assert_eq!(read(&cx, main), expected);
        let base = cx.freeze();
        assert_eq!(read(&base.clone(), main), expected);
        assert_eq!(read(&base.scope(), main), expected);
    });
}
