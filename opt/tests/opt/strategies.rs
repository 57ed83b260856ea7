//! proptest strategies for the text of valid types, attributes and aliases.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

pub fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn list(item: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    vec(item, 0..4).prop_map(|items| items.join(", "))
}

fn scalar() -> impl Strategy<Value = String> {
    "(i|si|ui)(1|8|32|64|129)|index|f16|bf16|f32|f64|f4E2M1FN|f6E3M2FN|f8E8M0FNU"
}

pub fn ty() -> BoxedStrategy<String> {
    let shaped = |kind: &'static str, shape: &'static str, tail: &'static str| {
        (shape, scalar(), tail)
            .prop_map(move |(shape, element, tail)| format!("{kind}<{shape}{element}{tail}>"))
    };
    let leaf = prop_oneof![
        scalar(),
        "none|complex<f32>|!x\\.t|!x\\.t<[a-z, ]{0,4}>",
        shaped("vector", r"([1-9]x|\[[1-9]\]x){0,3}", ""),
        shaped("tensor", r"([0-9?]x){0,3}", r#"(, "e")?"#),
        shaped("memref", r"\*x|([0-9?]x){0,3}", "(, [0-2])?"),
        shaped(
            "memref",
            "[1-9?]x",
            r", (strided<\[[1-9?]\](, offset: [0-9?])?>|affine_map<\(i\) -> \(i \* [12]\)>)"
        ),
    ];
    let nested = leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            list(inner.clone()).prop_map(|elements| format!("tuple<{elements}>")),
            (list(inner.clone()), list(inner)).prop_map(|(from, to)| format!("({from}) -> ({to})")),
        ]
    });
    nested.boxed()
}

fn string() -> impl Strategy<Value = String> {
    r#""([a-c .<#é∀]|\\[0-9A-F]{2}|\\["\\nt]){1,5}""#
}

fn location() -> impl Strategy<Value = String> {
    let leaf = r#"unknown|"[ab]"(:[0-9]:[0-9]( to [0-9]?:[0-9])?)?"#;
    leaf.prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            ("(<1>)?", list(inner.clone())).prop_map(|(why, parts)| format!("fused{why}[{parts}]")),
            inner.clone().prop_map(|child| format!("\"name\"({child})")),
            (inner.clone(), inner)
                .prop_map(|(callee, caller)| format!("callsite({callee} at {caller})")),
        ]
    })
}

pub fn attribute() -> BoxedStrategy<String> {
    let leaf = prop_oneof![
        r"unit|true|false|@[a-c](::@[a-c])?|#x\.a(<[a-z, ]{0,4}>)?( : i8)?",
        any::<i64>().prop_map(|value| value.to_string()),
        (-128..256).prop_map(|value| format!("{value} : i8")),
        "-?[1-9][0-9]{0,50} : (i|si)200",
        r"-?[0-9]{1,9}\.[0-9]{0,9}(e-?[0-9]{1,2})?( : (f16|bf16|f32|f64))?",
        any::<u32>().prop_map(|bits| format!("0x{bits:X} : f32")),
        any::<u64>().prop_map(|bits| format!("0x{bits:X} : f64")),
        r"array<i16(: [0-9]{1,3}(, -[1-9]){0,3})?>",
        r"dense<\[[01], [01], [01]\]> : (vector|tensor)<3x(i1|i7|ui64|index)>",
        r"dense<\[\[[01]\.5\], \[[01]\.5\]\]> : tensor<2x1x(f16|f32)>",
        r"-?[0-9]{1,3}\.[0-9]{1,3}(e-[1-5])? : (f4E2M1FN|f6E(2M3|3M2)FN|f8E(3M4|4M3|(4M3|4M3B11|5M2)FNUZ))",
        "0x[0-9A-F]{2} : f8E(3M4|4M3|8M0FNU|(4M3|4M3B11|5M2)FNUZ)",
        r"dense<\[\([01], [01]\), \([01], -?1\)\]> : (tensor|memref)<2xcomplex<i8>>",
        r#"dense<(\["[ab]", "[ab]"\]|"0x[01]")> : tensor<2x!x\.t>"#,
        r"sparse<(\[\[[01], [01]\], \[0, 2\]\], \[[01], [01]\]|[01], 7)?> : tensor<2x3xi8>",
        r"dense_resource<__elided__> : (tensor<\*x|vector<2x)f32>",
        affine_set(),
        string(),
        ty(),
        affine_map(),
        location().prop_map(|location| format!("loc({location})")),
    ];
    let nested = leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            list(inner.clone()).prop_map(|elements| format!("[{elements}]")),
            btree_map(
                r#"[a-c_.]?[a-c]|"[0-9 ]""#.prop_filter("a name", |name| !name.starts_with('.')),
                inner,
                0..4
            )
            .prop_map(|entries| {
                let entries: Vec<_> = entries
                    .iter()
                    .map(|(name, value)| format!("{name} = {value}"))
                    .collect();
                format!("{{{}}}", entries.join(", "))
            }),
        ]
    });
    nested.boxed()
}

/// Sums of `leaf`, and their products and quotients with `factor`. Nothing can overflow.
fn expression(
    leaf: BoxedStrategy<String>,
    factor: BoxedStrategy<String>,
    depth: u32,
) -> BoxedStrategy<String> {
    let nested = leaf.prop_recursive(depth, 24, 2, move |inner| {
        let operator = select(&["*", "*", "floordiv", "ceildiv", "mod"][..]);
        prop_oneof![
            3 => (inner.clone(), select(&["+", "-"][..]), inner.clone())
                .prop_map(|(a, sign, b)| format!("{a} {sign} {b}")),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("{a} + ({b})")),
            4 => (inner.clone(), operator, factor.clone()).prop_map(|(a, op, b)| format!("({a}) {op} ({b})")),
            1 => (factor.clone(), inner.clone()).prop_map(|(a, b)| format!("({a}) * ({b})")),
            1 => inner.clone().prop_map(|a| format!("-({a})")),
            1 => (inner, factor.clone()).prop_map(|(a, b)| format!("{a} - (({a}) floordiv ({b})) * ({b})")),
        ]
    });
    nested.boxed()
}

fn affine_expression() -> BoxedStrategy<String> {
    let constant = || (-4..=8).prop_map(|value: i32| value.to_string()).boxed();
    let symbolic = expression(
        prop_oneof![1 => "s[01]", 2 => constant()].boxed(),
        constant(),
        1,
    );
    expression(
        prop_oneof![3 => "d[0-2]|s[01]", 1 => constant()].boxed(),
        symbolic,
        4,
    )
}

pub fn affine_map() -> BoxedStrategy<String> {
    let map = |results: Vec<String>| {
        format!(
            "affine_map<(d0, d1, d2)[s0, s1] -> ({})>",
            results.join(", ")
        )
    };
    vec(affine_expression(), 1..3).prop_map(map).boxed()
}

fn affine_set() -> impl Strategy<Value = String> {
    let constraint = (affine_expression(), "[<>=]= (0|-3|d0|s1)")
        .prop_map(|(left, rest)| format!("{left} {rest}"));
    list(constraint).prop_map(|all| format!("affine_set<(d0, d1, d2)[s0, s1] : ({all})>"))
}

/// A file whose types refer to those before them by their aliases, and the same without aliases.
pub fn aliased_types() -> impl Strategy<Value = (String, String)> {
    let forms = select(
        &[
            "!llvm.struct<(@, @)>",
            "!llvm.array<2 x @>",
            "!llvm.func<void (@, ...)>",
            "!async.value<@>",
            "tuple<@, !llvm.ptr>",
        ][..],
    );
    (
        r"i8|!llvm\.ptr(<1>)?|!x\.t<a  b>|vector<4 ?xf32>|\(i1\) -> i1",
        vec(forms, 1..5),
    )
        .prop_map(|(first, forms)| {
            let (mut aliased, mut last) = (format!("!t0 = {first}\n"), first);
            for (k, form) in forms.iter().enumerate() {
                aliased += &format!("!t{} = {}\n", k + 1, form.replace('@', &format!("!t{k}")));
                last = form.replace('@', &last);
            }
            (
                aliased + &holder(&format!("!t{}", forms.len())),
                holder(&last),
            )
        })
}

/// An operation that holds `attribute`.
pub fn holder(attribute: &str) -> String {
    format!("\"x.hold\"() {{a = {attribute}}} : () -> ()\n")
}
