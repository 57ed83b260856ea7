//! Programs that must not compile. Each group starts with its nearest relative that does.
//!
//! rustdoc compares the error codes only on nightly or with `RUSTC_BOOTSTRAP=1`.

/// ```
/// let mut names = uniquer::Interner::<str>::new();
/// let (id, name) = (names.intern("main"), names.intern_ref("main"));
/// assert_eq!(&*name, &names[id]);
/// names.clear();
/// assert!(names.resolve(id).is_err());
/// ```
///
/// ```compile_fail,E0597
/// let name = {
///     let names = uniquer::Interner::<str>::new();
///     names.intern_ref("main")
/// };
/// println!("{name}");
/// ```
///
/// ```compile_fail,E0505
/// let names = uniquer::Interner::<str>::new();
/// let text = &names[names.intern("main")];
/// drop(names);
/// println!("{text}");
/// ```
///
/// ```compile_fail,E0502
/// let mut names = uniquer::Interner::<str>::new();
/// let entry = names.intern_with("main", || "main");
/// names.clear();
/// println!("{}", entry.value());
/// ```
struct BorrowsEndWithTheInterner;

/// ```
/// let base = uniquer::Context::new().freeze();
/// let scope = base.scope();
/// let name = scope.intern_ref("main");
/// drop(base);
/// assert_eq!(&*name, "main");
/// ```
///
/// ```compile_fail,E0505
/// let scope = uniquer::Context::new().freeze().scope();
/// let name = scope.intern_ref("main");
/// drop(scope);
/// println!("{name}");
/// ```
///
/// ```compile_fail,E0505
/// let cx = uniquer::Context::new();
/// let name = cx.intern_ref("main");
/// let base = cx.freeze();
/// println!("{name}");
/// ```
///
/// ```compile_fail,E0599
/// uniquer::Context::new().freeze().intern("main");
/// ```
struct BorrowsEndWithTheScope;

/// ```
/// let word = String::from("main");
/// let words = uniquer::Interner::<&str>::new();
/// let id = words.intern(&word.as_str());
/// assert_eq!(words[id], "main");
/// ```
///
/// ```compile_fail,E0597
/// let words = uniquer::Interner::<&str>::new();
/// let id = {
///     let word = String::from("main");
///     words.intern(&word.as_str())
/// };
/// assert_eq!(words[id], "main");
/// ```
///
/// ```compile_fail,E0597
/// let word = String::from("main");
/// uniquer::Context::new().intern::<&str>(&word.as_str());
/// ```
///
/// Variance errors have no code.
///
/// ```compile_fail
/// use uniquer::Interner;
/// fn shorten<'a>(words: &'a Interner<&'static str>) -> &'a Interner<&'a str> { words }
/// ```
///
/// ```compile_fail
/// use uniquer::Id;
/// fn shorten<'a>(id: Id<&'static str>) -> Id<&'a str> { id }
/// ```
struct ValuesOutliveTheirUse;

/// ```
/// use uniquer::{Interned, Interner};
///
/// #[derive(PartialEq, Eq, Hash)]
/// struct Node<'a>(String, Option<Interned<'a, Node<'a>>>);
///
/// let nodes = Interner::new();
/// let leaf = nodes.intern_owned(Node("leaf".into(), None)).interned();
/// nodes.intern_owned(Node("root".into(), Some(leaf)));
/// ```
///
/// This `Drop` would read a node that was dropped before it.
///
/// ```compile_fail,E0597
/// use uniquer::{Interned, Interner};
///
/// #[derive(PartialEq, Eq, Hash)]
/// struct Node<'a>(String, Option<Interned<'a, Node<'a>>>);
///
/// impl Drop for Node<'_> {
///     fn drop(&mut self) { self.1.inspect(|child| println!("{}", child.0)); }
/// }
///
/// let nodes = Interner::new();
/// let leaf = nodes.intern_owned(Node("leaf".into(), None)).interned();
/// nodes.intern_owned(Node("root".into(), Some(leaf)));
/// ```
///
/// So would this one, in a slice.
///
/// ```compile_fail,E0597
/// use uniquer::{Interned, Interner};
///
/// #[derive(PartialEq, Eq, Hash)]
/// struct Item<'a>(Interned<'a, [Item<'a>]>);
///
/// impl Drop for Item<'_> {
///     fn drop(&mut self) { println!("{}", self.0.len()); }
/// }
///
/// let lists = Interner::<[Item<'_>]>::new();
/// let empty = lists.intern_iter([]).interned();
/// lists.intern_iter([Item(empty)]);
/// ```
struct DropCannotSeeItsOwnInterner;

/// ```
/// use std::{cell::Cell, rc::Rc, sync::MutexGuard};
/// use uniquer::{Context, Entry, FrozenContext, Id, Interned, Interner, Iter};
///
/// fn send<T: Send>() {}
/// fn both<T: Send + Sync>() {}
/// both::<(Interner<str>, Context, FrozenContext, Id<Rc<u8>>)>();
/// both::<(Interned<'_, str>, Entry<'_, str>, Iter<'_, str>)>();
/// send::<(Interner<Cell<u8>>, Interned<'_, MutexGuard<'_, u8>>)>();
/// Interner::new().intern(&Rc::new(1));
/// Context::new().intern(&std::sync::Arc::new(1));
/// ```
///
/// ```compile_fail,E0277
/// fn send<T: Send>() {}
/// send::<uniquer::Interner<std::rc::Rc<u8>>>();
/// ```
///
/// ```compile_fail,E0277
/// fn sync<T: Sync>() {}
/// sync::<uniquer::Interner<[std::cell::Cell<u8>]>>();
/// ```
///
/// Another thread could leave its value to be dropped here, so `Sync` values are not enough.
///
/// ```compile_fail,E0277
/// fn sync<T: Sync>() {}
/// sync::<uniquer::Interner<std::sync::MutexGuard<'static, u8>>>();
/// ```
///
/// ```compile_fail,E0277
/// fn send<T: Send>() {}
/// send::<uniquer::Interned<'static, std::cell::Cell<u8>>>();
/// ```
///
/// ```compile_fail,E0277
/// fn send<T: Send>() {}
/// send::<uniquer::Entry<'static, std::cell::Cell<u8>>>();
/// ```
///
/// ```compile_fail,E0277
/// fn send<T: Send>() {}
/// send::<uniquer::Iter<'static, std::cell::Cell<u8>>>();
/// ```
///
/// ```compile_fail,E0277
/// fn sync<T: Sync>() {}
/// sync::<uniquer::Context<std::cell::Cell<u8>>>();
/// ```
///
/// ```compile_fail,E0277
/// uniquer::Context::new().intern(&std::rc::Rc::new(1));
/// ```
///
/// ```compile_fail,E0277
/// let count = std::cell::Cell::new(0);
/// uniquer::Context::new().parallel_for(0..2, |_| count.set(1));
/// ```
struct ThreadsNeedSendAndSync;

/// ```
/// let cx = uniquer::Context::new();
/// cx.get_str(&"x");
/// cx.intern_slice(&[1, 2]);
/// cx.intern_slice(&vec![1, 2]);
/// cx.intern_batch(["x"], drop);
/// ```
///
/// ```compile_fail,E0283
/// uniquer::Context::new().get(&"x");
/// ```
///
/// ```compile_fail,E0283
/// uniquer::Context::new().intern(&[1, 2]);
/// ```
///
/// ```compile_fail,E0283
/// uniquer::Context::new().intern(&vec![1, 2]);
/// ```
///
/// ```compile_fail,E0283
/// uniquer::Context::new().intern_batch(&["x"], drop);
/// ```
struct AHolderOfTextOrItemsNamesNoKind;

/// ```
/// uniquer::symbols! { pub struct Word: global { FN = b"fn" } }
/// uniquer::symbols! { mod lint extends Word { r#let } }
/// fn main() {}
/// ```
///
/// ```compile_fail,E0080
/// uniquer::symbols! { pub struct Word: global { FN = b"fn" } }
/// uniquer::symbols! { mod lint extends Word { r#fn } }
/// fn main() {}
/// ```
///
/// ```compile_fail,E0080
/// uniquer::symbols! { pub struct Word: global { FN = b"\xFF" } }
/// ```
struct KeywordsAreDistinctText;
