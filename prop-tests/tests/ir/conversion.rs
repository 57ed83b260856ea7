//! Threads that convert the same recursive structs get what one thread gets.

use std::sync::Barrier;
use std::thread;

use proptest::collection::vec;
use proptest::prelude::*;
use uniquer_ir::{IdentifiedStruct, IrContext, Type, TypeConverter};

const STRUCTS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
enum Element {
    /// Stays as it is.
    Byte,
    /// Becomes `i64`.
    Index,
    /// Has no conversion.
    Bad,
    Struct(usize),
    Tuple(Vec<Element>),
}

type Bodies = Vec<Vec<Element>>;

fn graphs() -> impl Strategy<Value = Bodies> {
    let leaf = prop_oneof![
        12 => Just(Element::Byte),
        4 => Just(Element::Index),
        1 => Just(Element::Bad),
        20 => (0..STRUCTS).prop_map(Element::Struct),
    ];
    let element = leaf.prop_recursive(2, 4, 2, |inner| vec(inner, 1..3).prop_map(Element::Tuple));
    vec(vec(element, 0..4), STRUCTS)
}

/// Whether the struct `start` contains `wanted`, at any depth.
fn reaches(bodies: &Bodies, start: usize, wanted: &Element) -> bool {
    let mut seen = [false; STRUCTS];
    let mut pending: Vec<_> = bodies[start].iter().collect();
    while let Some(element) = pending.pop() {
        match element {
            _ if element == wanted => return true,
            Element::Tuple(elements) => pending.extend(elements),
            &Element::Struct(i) if !std::mem::replace(&mut seen[i], true) => {
                pending.extend(&bodies[i])
            }
            _ => {}
        }
    }
    false
}

/// The types of `elements`, given those of `Index` and of each struct.
fn types(cx: &IrContext, elements: &[Element], index: Type, structs: &[Type]) -> Vec<Type> {
    let ty = |element: &Element| match element {
        Element::Byte => cx.i8_type(),
        Element::Index => index,
        Element::Bad => cx.none_type(),
        Element::Struct(i) => structs[*i],
        Element::Tuple(elements) => cx.tuple_type(&types(cx, elements, index, structs)),
    };
    elements.iter().map(ty).collect()
}

/// Each thread converts every struct, in its own order, and must get what reachability predicts.
fn check(bodies: &Bodies, orders: &[Vec<usize>]) {
    let cx = &IrContext::new();
    let named = |prefix: &str, i: usize| cx.identified_struct(&format!("{prefix}{i}"));
    let sources: Vec<_> = (0..STRUCTS).map(|i| named("", i)).collect();
    for (body, &source) in bodies.iter().zip(&sources) {
        cx.set_struct_body(source, &types(cx, body, cx.index_type(), &sources), false)
            .unwrap();
    }
    let prefix = |i| {
        if reaches(bodies, i, &Element::Index) {
            "_Converted."
        } else {
            ""
        }
    };
    let targets: Vec<_> = (0..STRUCTS).map(|i| named(prefix(i), i)).collect();

    let mut converter = TypeConverter::new(cx);
    converter.add_container_conversions();
    converter.add_struct_conversion();
    converter.add_conversion(|_, ty| {
        // Lets the other threads in halfway through a struct, on a machine of any size.
        thread::yield_now();
        let lowered = if ty == cx.index_type() {
            cx.i64_type()
        } else {
            ty
        };
        Ok(ty.bit_width(cx).map(|_| vec![lowered]))
    });

    let start = Barrier::new(orders.len());
    let convert_in = |order: &[usize]| {
        start.wait();
        for &i in order {
            let converted = converter.convert_one(sources[i]).ok();
            assert_eq!(
                converted,
                (!reaches(bodies, i, &Element::Bad)).then_some(targets[i])
            );
            if let Some(target) = converted {
                let body = target.cast::<IdentifiedStruct>(cx).unwrap().body().unwrap();
                assert_eq!(
                    body.elements,
                    types(cx, &bodies[i], cx.i64_type(), &targets)
                );
            }
        }
    };
    thread::scope(|scope| {
        orders
            .iter()
            .for_each(|order| drop(scope.spawn(|| convert_in(order))))
    });
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn threads_get_what_one_thread_gets(
        bodies in graphs(),
        orders in vec(Just(Vec::from_iter(0..STRUCTS)).prop_shuffle(), 3),
    ) {
        check(&bodies, &orders[..1]);
        check(&bodies, &orders);
    }
}
