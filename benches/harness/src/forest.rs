//! Interning trees bottom-up, so that a child's handle is part of its parent's key, and reading them back.
//!
//! A key of such a load is a program for a stack machine, which builds one tree.

use std::hash::Hash;
use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::key::Stream;
use crate::subject::Table;

/// A type as rustc has them, or a token with those that follow it. `N`, `T` and `L` are the handles of a
/// name, a tree and a list of trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is the syntax of that name")]
pub enum Tree<N, T, L> {
    /// A type without parts, or the end of a run of tokens.
    Atom(u32),
    /// A path's last name, and its arguments.
    Named(N, L),
    /// A reference, a pointer, a slice or an array.
    Around(u32, T),
    Tuple(L),
    Function(L, T),
    /// The number of a token's text, and the rest of its run.
    Token(u32, T),
    /// A delimiter, what it encloses, and the rest of the run.
    Group(u32, T, T),
}

/// One step of a program: a byte for its kind, and then a number.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Atom,
    /// The number counts the arguments. The name follows, after a byte for its length.
    Named,
    Around,
    Tuple,
    Function,
    Token,
    Group,
}

impl Step {
    const ALL: [Self; 7] = [
        Self::Atom,
        Self::Named,
        Self::Around,
        Self::Tuple,
        Self::Function,
        Self::Token,
        Self::Group,
    ];

    pub(crate) fn write(self, number: usize, program: &mut Vec<u8>) {
        let number = u32::try_from(number)
            .ok()
            .filter(|number| number >> 24 == 0);
        program.extend((number.expect("a number has 24 bits") << 8 | self as u32).to_le_bytes());
    }
}

/// A node of `F`.
pub type TreeOf<F> = Tree<<F as Forest>::Name, <F as Forest>::Node, <F as Forest>::List>;

/// Tables for names, trees and lists of trees.
#[expect(
    missing_docs,
    reason = "the handles, and the ways from each to its value"
)]
pub trait Forest: Sync + 'static {
    type Name: Copy;
    type Node: Copy;
    type List: Copy;

    /// The three calls that intern. A guard is taken here, once.
    #[expect(clippy::type_complexity, reason = "closures have no shorter names")]
    fn building(
        &self,
    ) -> Builder<
        impl FnMut(&str) -> Self::Name,
        impl FnMut(TreeOf<Self>) -> Self::Node,
        impl FnMut(&[Self::Node]) -> Self::List,
    >;
    fn name(&self, name: Self::Name) -> &str;
    fn node(&self, node: Self::Node) -> &TreeOf<Self>;
    fn list(&self, list: Self::List) -> &[Self::Node];
    /// The number of entries in all three tables.
    fn entries(&self) -> usize;
    /// A number that identifies the handle.
    fn bits(node: Self::Node) -> u64;
}

/// The calls that intern a name, a tree and a list.
pub struct Builder<N, T, L>(pub N, pub T, pub L);

/// Runs each program, and passes on its root.
#[inline]
fn build<N: Copy, T: Copy, L: Copy>(
    programs: Stream<'_>,
    Builder(mut name, mut node, mut list): Builder<
        impl FnMut(&str) -> N,
        impl FnMut(Tree<N, T, L>) -> T,
        impl FnMut(&[T]) -> L,
    >,
    mut each: impl FnMut(T),
) {
    let mut stack = Vec::new();
    let pop = |stack: &mut Vec<T>| stack.pop().expect("a program is well formed");
    for mut program in programs.slices::<u8>() {
        while let Some((word, rest)) = program.split_first_chunk() {
            let word = u32::from_le_bytes(*word);
            let (step, number) = (Step::ALL[word as usize % 256], word >> 8);
            program = rest;
            let tree = match step {
                Step::Atom => Tree::Atom(number),
                Step::Around => Tree::Around(number, pop(&mut stack)),
                Step::Token => Tree::Token(number, pop(&mut stack)),
                Step::Group => Tree::Group(number, pop(&mut stack), pop(&mut stack)),
                Step::Named | Step::Tuple | Step::Function => {
                    let first = stack.len() - number as usize;
                    let items = list(&stack[first..]);
                    stack.truncate(first);
                    match step {
                        Step::Tuple => Tree::Tuple(items),
                        Step::Function => Tree::Function(items, pop(&mut stack)),
                        _ => {
                            let text;
                            (text, program) = program[1..].split_at(program[0].into());
                            // SAFETY: `load::syntax` writes only names that are ASCII.
                            Tree::Named(name(unsafe { str::from_utf8_unchecked(text) }), items)
                        }
                    }
                }
            };
            stack.push(node(tree));
        }
        each(pop(&mut stack));
    }
}

/// Reads every part of a tree through its handles, once for each call that built it.
fn walk<F: Forest>(forest: &F, mut node: F::Node, mut sum: u64) -> u64 {
    let list = |list, sum| {
        forest
            .list(list)
            .iter()
            .fold(sum, |sum, &item| walk(forest, item, sum))
    };
    let add = |sum: u64, number: u32| sum.rotate_left(5) ^ u64::from(number);
    loop {
        (sum, node) = match *forest.node(node) {
            Tree::Atom(number) => return add(sum, number),
            Tree::Named(name, arguments) => {
                let name = forest.name(name);
                return list(
                    arguments,
                    add(sum, name.len() as u32 + u32::from(name.as_bytes()[0])),
                );
            }
            Tree::Tuple(items) => return list(items, add(sum, 1)),
            Tree::Function(inputs, output) => (list(inputs, sum), output),
            Tree::Around(number, next) | Tree::Token(number, next) => (add(sum, number), next),
            Tree::Group(number, inner, rest) => (walk(forest, inner, add(sum, number)), rest),
        };
    }
}

/// What a program should give, worked out from hashes of the structure and with no interner.
pub(crate) struct Expected {
    pub(crate) calls: usize,
    /// The hash of each root.
    roots: Vec<u64>,
    pub(crate) entries: usize,
}

fn fingerprint(value: impl Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl Expected {
    pub(crate) fn of(programs: Stream<'_>) -> Self {
        let all = std::cell::RefCell::new(Vec::new());
        let note = |hash: u64| (all.borrow_mut().push(hash), hash).1;
        let mut roots = Vec::new();
        let builder = Builder(
            |name: &str| note(fingerprint((0, name))),
            |tree| note(fingerprint((1, tree))),
            |list: &[u64]| note(fingerprint((2, list))),
        );
        build(programs, builder, |root| roots.push(root));
        let mut all = all.into_inner();
        let calls = all.len();
        all.sort_unstable();
        all.dedup();
        Self {
            calls,
            roots,
            entries: all.len(),
        }
    }
}

/// The hash that [`Expected`] has for a stored tree.
fn fingerprint_of<F: Forest>(forest: &F, node: F::Node) -> u64 {
    let tree = |node| fingerprint_of(forest, node);
    let list = |list| {
        fingerprint((
            2,
            Vec::from_iter(forest.list(list).iter().copied().map(tree)),
        ))
    };
    let copy: Tree<u64, u64, u64> = match *forest.node(node) {
        Tree::Atom(number) => Tree::Atom(number),
        Tree::Named(name, arguments) => {
            Tree::Named(fingerprint((0, forest.name(name))), list(arguments))
        }
        Tree::Around(number, inner) => Tree::Around(number, tree(inner)),
        Tree::Tuple(items) => Tree::Tuple(list(items)),
        Tree::Function(inputs, output) => Tree::Function(list(inputs), tree(output)),
        Tree::Token(number, rest) => Tree::Token(number, tree(rest)),
        Tree::Group(number, inner, rest) => Tree::Group(number, tree(inner), tree(rest)),
    };
    fingerprint((1, copy))
}

/// A forest as a table that a sample can measure.
pub(crate) struct Planted<F>(pub(crate) F);

impl<F: Forest> Planted<F> {
    /// The forest's only call site. It returns the sum of the roots' handles.
    #[inline(never)]
    fn pass(&self, programs: Stream<'_>, mut roots: Option<&mut Vec<F::Node>>) -> u64 {
        let mut sum = 0_u64;
        build(programs, self.0.building(), |root| {
            sum = sum.wrapping_add(F::bits(root));
            if let Some(roots) = &mut roots {
                roots.push(root);
            }
        });
        sum
    }

    fn roots(&self, programs: Stream<'_>) -> Vec<F::Node> {
        let mut roots = Vec::new();
        self.pass(programs, Some(&mut roots));
        roots
    }
}

impl<F: Forest> Table for Planted<F> {
    fn intern(&self, programs: Stream<'_>) -> u64 {
        self.pass(programs, None)
    }

    fn resolver<'a>(&'a self, programs: Stream<'_>) -> Box<dyn Fn(usize) -> Duration + 'a> {
        let roots = self.roots(programs);
        Box::new(move |laps| {
            let start = Instant::now();
            for _ in 0..laps {
                black_box(
                    (black_box(&roots).iter()).fold(0, |sum, &root| walk(&self.0, root, sum)),
                );
            }
            start.elapsed()
        })
    }

    fn round_trips(&self, programs: Stream<'_>) -> bool {
        let roots = self.roots(programs).into_iter();
        (roots.map(|root| fingerprint_of(&self.0, root))).eq(Expected::of(programs).roots)
    }

    fn entries(&self) -> usize {
        self.0.entries()
    }
}
