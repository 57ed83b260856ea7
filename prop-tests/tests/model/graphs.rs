//! Random graphs through collecting, importing, saving and loading, against a reference without handles.

use std::collections::{BTreeSet, HashMap};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use uniquer::{Context, Id, IdMap, Threading};
use uniquer_prop_tests::graph::{Node, Roots, load_any, saved};

use crate::check;

/// A node's shape, a small number, and picks among the nodes before it.
type Recipe = (u8, u8, Vec<Index>);

/// A node with its parts named by their [`Reference`] numbers.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Plain {
    Leaf(String),
    Ordered(String, Vec<usize>),
    Unordered(&'static str, BTreeSet<Vec<usize>>),
}

/// Gives equal graphs one number, whichever context they are in.
#[derive(Default)]
struct Reference(HashMap<Plain, usize>);

impl Reference {
    fn number(&mut self, cx: &Context, id: Id<Node>, seen: &mut HashMap<Id<Node>, usize>) -> usize {
        if let Some(&number) = seen.get(&id) {
            return number;
        }
        let mut all =
            |ids: &[Id<Node>]| Vec::from_iter(ids.iter().map(|&id| self.number(cx, id, seen)));
        let plain = match &cx[id] {
            Node::Number(number) => Plain::Leaf(number.to_string()),
            Node::Text(text) => Plain::Leaf(cx[*text].to_owned()),
            Node::Pair { left, right } => Plain::Ordered("pair".into(), all(&[*left, *right])),
            Node::List(list) => Plain::Ordered("list".into(), all(&cx[*list])),
            Node::Tagged(list) => {
                Plain::Ordered(cx[*list].header.to_string(), all(&cx[*list].slice))
            }
            Node::Set(set) => Plain::Unordered("set", set.iter().map(|&id| all(&[id])).collect()),
            Node::Map(map) => Plain::Unordered(
                "map",
                map.iter().map(|(&key, &id)| all(&[key, id])).collect(),
            ),
        };
        let next = self.0.len();
        seen.insert(id, *self.0.entry(plain).or_insert(next));
        seen[&id]
    }

    /// What the roots mean, and the index of each node that they reach, by its number.
    fn read(&mut self, cx: &Context, (list, table): &Roots) -> (Meaning, BTreeSet<(usize, u32)>) {
        let mut seen = HashMap::new();
        let list = list
            .iter()
            .map(|&id| self.number(cx, id, &mut seen))
            .collect();
        let table = (table
            .iter()
            .map(|(id, _)| (self.number(cx, id, &mut seen), table[id])))
        .collect();
        (
            (list, table),
            seen.into_iter()
                .map(|(id, number)| (number, id.index()))
                .collect(),
        )
    }
}

type Meaning = (Vec<usize>, BTreeSet<(usize, u8)>);

fn build(cx: &Context, recipes: &[Recipe], nodes: &mut Vec<Id<Node>>) {
    for (shape, number, picks) in recipes {
        let parts = Vec::from_iter(
            picks
                .iter()
                .filter(|_| !nodes.is_empty())
                .map(|pick| *pick.get(nodes)),
        );
        let node = match (shape, nodes.last()) {
            (0, _) | (_, None) => Node::Number((*number).into()),
            (1, _) => Node::Text(cx.intern(format!("text{number}").as_str())),
            (2, _) => Node::List(cx.intern(&parts[..])),
            (3, _) => Node::Tagged(cx.intern_with_header(*number, &parts).id()),
            (4, _) => Node::Set(parts.into_iter().collect()),
            (5, _) => Node::Map(
                parts
                    .iter()
                    .copied()
                    .zip(parts.iter().rev().copied())
                    .collect(),
            ),
            // Runs of these make graphs that are deeper than the walk recurses.
            (_, Some(&last)) => Node::Pair {
                left: parts.first().copied().unwrap_or(last),
                right: last,
            },
        };
        nodes.push(cx.intern(&node));
    }
}

fn roots(cx: &Context, nodes: &[Id<Node>], picks: &[Index]) -> Roots {
    let (listed, keys) = picks.split_at(picks.len() / 2);
    let mut table = IdMap::new(cx);
    table.extend(
        (0..)
            .zip(keys)
            .map(|(number, pick)| (*pick.get(nodes), number)),
    );
    (listed.iter().map(|pick| *pick.get(nodes)).collect(), table)
}

fn graphs() -> impl Strategy<Value = (Vec<Recipe>, Vec<Index>, bool)> {
    let recipe = (0..14_u8, 0..6_u8, vec(any::<Index>(), 0..4));
    (
        vec(recipe, 1..150),
        vec(any::<Index>(), 0..8),
        any::<bool>(),
    )
}

fn context(locking: bool) -> Context {
    Context::with_threading(if locking {
        Threading::Enabled
    } else {
        Threading::Disabled
    })
}

#[test]
fn every_operation_keeps_the_graph_and_numbers_it_alike() {
    check(150, graphs(), |(recipes, picks, locking)| {
        let mut reference = Reference::default();
        let mut results = Vec::new();
        for is_shuffled in [false, true] {
            let (mut cx, mut nodes) = (context(locking), Vec::new());
            if is_shuffled {
                // The same nodes arrive first, in another order.
                let first = Context::new();
                build(&first, &recipes, &mut nodes);
                nodes.reverse();
                cx.import(&first, &std::mem::take(&mut nodes));
            }
            build(&cx, &recipes, &mut nodes);
            let mut roots = roots(&cx, &nodes, &picks);
            let (meaning, live) = reference.read(&cx, &roots);

            let (bytes, other, third) = (saved(&cx, &roots), context(locking), context(!locking));
            let imported = other.import(&cx, &roots);
            let loaded = third
                .load(&mut postcard::Deserializer::from_bytes(&bytes))
                .unwrap();
            let merged = cx.load(&mut postcard::Deserializer::from_bytes(&bytes));
            assert_eq!(merged.as_ref(), Ok(&roots));
            cx.collect(&mut roots);
            assert!(nodes.iter().all(|&old| cx.resolve(old).is_err()));

            for (cx, roots) in [(&cx, &roots), (&other, &imported), (&third, &loaded)] {
                let (new_meaning, indices) = reference.read(cx, roots);
                assert_eq!((&new_meaning, cx.len::<Node>()), (&meaning, live.len()));
                assert!(
                    indices
                        .iter()
                        .all(|&(_, index)| (index as usize) < live.len())
                );
                for (whole, node) in cx.iter::<Node>() {
                    assert!(
                        !matches!(node, Node::Pair { left, right } if *left.max(right) >= whole)
                    );
                }
                results.push((indices, bytes.clone()));
            }
        }
        assert!(results.iter().all(|result| *result == results[0]));
    });
}

#[test]
fn collecting_a_scope_keeps_the_graph_and_the_bases_handles() {
    check(100, graphs(), |(recipes, picks, locking)| {
        let (base, mut nodes, mut reference) = (context(locking), Vec::new(), Reference::default());
        let (early, late) = recipes.split_at(recipes.len() / 2);
        build(&base, early, &mut nodes);
        let mut scope = base.freeze().scope();
        build(&scope, late, &mut nodes);
        let mut roots = roots(&scope, &nodes, &picks);
        let (old, meaning) = (roots.0.clone(), reference.read(&scope, &roots).0);

        scope.collect(&mut roots);
        assert_eq!(reference.read(&scope, &roots).0, meaning);
        for (old, new) in old.into_iter().zip(roots.0) {
            assert_eq!(old == new, scope.is_inherited(old));
        }
    });
}

#[test]
fn damaged_data_loads_whole_or_not_at_all() {
    let damage = vec((any::<Index>(), 0..12_u8), 0..3);
    check(150, (graphs(), damage), |((recipes, picks, _), damage)| {
        let (cx, mut nodes) = (Context::new(), Vec::new());
        build(&cx, &recipes, &mut nodes);
        let mut bytes = saved(&cx, &roots(&cx, &nodes, &picks));
        assert!(load_any(&bytes) >= 1);
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        load_any(&bytes);
    });
}
