//! A dictionary's identity is its set of entries.

use proptest::collection::btree_map;
use proptest::prelude::*;
use uniquer_ir::{Attribute, DictionaryAttr, IrContext, NamedAttribute};

type Entries = Vec<(Vec<u8>, bool)>;

fn named(cx: &IrContext, entries: &Entries) -> Vec<NamedAttribute> {
    let name = |(name, value): &(Vec<u8>, bool)| NamedAttribute {
        name: cx.string_attr(name),
        value: cx.bool_attr(*value),
    };
    entries.iter().map(name).collect()
}

fn dictionary(cx: &IrContext, entries: &Entries) -> Option<Attribute> {
    cx.dictionary_attr(&named(cx, entries)).ok()
}

/// Sorted entries, and two shuffles of them.
fn orders() -> impl Strategy<Value = [Entries; 3]> {
    let name = prop::collection::vec(prop::sample::select(&[0, b'a', b'b', 0xFF][..]), 1..4);
    btree_map(name, any::<bool>(), 1..40).prop_flat_map(|entries| {
        let sorted: Entries = entries.into_iter().collect();
        let shuffle = Just(sorted.clone()).prop_shuffle();
        (shuffle.clone(), shuffle).prop_map(move |(a, b)| [sorted.clone(), a, b])
    })
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn order_makes_no_difference_and_anything_else_does([sorted, first, mut second] in orders()) {
        let cx = &IrContext::new();
        let attr = dictionary(cx, &first).unwrap();
        prop_assert_eq!(attr.cast::<DictionaryAttr>(cx).unwrap().entries, named(cx, &sorted));
        prop_assert_eq!(dictionary(cx, &second), Some(attr));
        prop_assert_eq!(dictionary(cx, &sorted), Some(attr));

        second[0].1 ^= true;
        prop_assert_ne!(dictionary(cx, &second).unwrap(), attr);
        second.push(first[0].clone());
        prop_assert_eq!(dictionary(cx, &second), None);
    }
}
