//! `IdMap` and `IdSet`.

use uniquer::{Context, ForeignHandle, IdMap, IdSet, Interner};

use crate::support::{panic_message, text};

#[test]
fn entries_come_and_go() {
    let names = Interner::<str>::new();
    let [a, b, c] = ["a", "b", "c"].map(|name| names.intern(name));
    let mut map = IdMap::new(&names);
    assert_eq!(
        [map.insert(c, 1), map.insert(a, 2), map.insert(c, 3)],
        [None, None, Some(1)]
    );
    map[a] += *map.get_or_insert_with(c, || unreachable!());
    map.iter_mut().for_each(|(_, value)| *value *= 2);
    assert_eq!(
        (format!("{map:?}").as_str(), map.len(), map.get(b)),
        ("{Id(0): 10, Id(2): 6}", 2, None)
    );
    assert_eq!([map.remove(b), map.remove(a)], [None, Some(10)]);
    assert_eq!(
        panic_message(|| _ = map[a]),
        "the side table has no entry for Id<str>(0)"
    );

    let mut set = IdSet::new(&names);
    set.extend([c, b, a, b]);
    set.retain(|id| id != b);
    assert_eq!(
        (Vec::from_iter(set.iter().rev()), set.len()),
        (vec![c, a], 2)
    );
    assert!(set.remove(a) && !set.remove(a));
    set.clear();
    assert!(set.is_empty() && !set.contains(c));
}

#[test]
fn two_scopes_never_share_a_slot() {
    let base = Context::new();
    let inherited = base.intern("base");
    let base = base.freeze();
    let (scope, sibling) = (base.scope(), base.scope());
    let (own, foreign) = (scope.intern("x"), sibling.intern("y"));
    let mut map = IdMap::new(&scope);
    assert_eq!(map.try_insert(foreign, 0), Err(ForeignHandle));
    map.extend([(inherited, 1), (own, 2)]);
    assert_eq!(
        (
            map.remove(foreign),
            map.get_mut(foreign).is_none(),
            map.len()
        ),
        (None, true, 2)
    );
    assert!(panic_message(|| _ = map.insert(foreign, 0)).starts_with("the handle Id<str>("));
    assert_eq!(IdSet::new(&base).try_insert(own), Err(ForeignHandle));
}

#[test]
fn a_table_moves_with_its_owners_values_and_no_others() {
    let (mut cx, names, other) = (Context::new(), Interner::<str>::new(), Context::new());
    let stale = cx.intern("x");
    let mut tables = [IdSet::new(&cx), IdSet::new(&cx), IdSet::new(&names)];
    tables[0].insert(stale);
    cx.collect(&mut tables);
    assert_eq!(tables[0].try_insert(stale), Err(ForeignHandle));
    assert!(!tables[0].insert(cx.intern("x")) && tables[1].insert(cx.intern("y")));
    assert!(tables[2].insert(names.intern("z")));

    let mut imported = other.import(&cx, &tables[0]);
    assert!(imported.insert(other.intern("new")));
    assert_eq!(text(&other, &imported), r#"{"x", "new"}"#);
}

#[test]
fn a_table_of_any_density_agrees_with_a_plain_map() {
    let numbers = Interner::<u32>::new();
    let ids = Vec::from_iter((0..5000).map(|number| numbers.intern(&number)));
    let (mut map, mut reference) = (IdMap::new(&numbers), std::collections::BTreeMap::new());
    let mut random = fastrand::Rng::with_seed(1);
    for step in 0..3000 {
        let id = ids[random.usize(..ids.len()) / 8 * 8];
        match random.u8(..) {
            0 => {
                map.retain(|_, value| *value % 3 == 0);
                reference.retain(|_, value| *value % 3 == 0);
            }
            1..80 => assert_eq!(map.remove(id), reference.remove(&id)),
            _ => assert_eq!(map.insert(id, step), reference.insert(id, step)),
        }
        assert_eq!(
            (map.get(id), map.len()),
            (reference.get(&id), reference.len())
        );
        assert!(
            step % 50 != 0
                || map
                    .iter()
                    .eq(reference.iter().map(|(&id, value)| (id, value)))
        );
    }
}

#[test]
fn a_bases_table_that_is_imported_takes_the_scopes_handles() {
    let base = Context::new().freeze();
    let scope = base.scope();
    assert!(
        scope
            .import(&base, &IdSet::new(&base))
            .insert(scope.intern("new"))
    );
}
