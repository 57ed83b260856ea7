//! Printing and then parsing changes nothing.

use proptest::prelude::*;

use crate::strategies::{aliased_types, attribute, config, holder, ty};
use crate::{
    GENERIC, LOCAL, LOCATIONS, LOWER, LOWERINGS, Options, PLAIN, assert_same_text, compile,
    generate, input,
};

/// Through any printed form, the module comes back the same. The generic form leaves nothing out.
fn assert_round_trips(source: &str) {
    let exact = compile(source, GENERIC);
    for form in [PLAIN, GENERIC] {
        assert_same_text(&compile(compile(source, form), GENERIC), &exact);
    }
    // A local scope has no aliases or resources.
    let local = Options {
        print_generic: true,
        ..LOCAL
    };
    assert_same_text(
        &compile(compile(source, LOCAL), local),
        &compile(source, local),
    );
    let with_locations = Options {
        print_generic: true,
        ..LOCATIONS
    };
    let located = compile(source, with_locations);
    assert_same_text(&compile(&located, with_locations), &located);
}

/// Affine simplification has no normal form, so a map may simplify further when it is read again.
/// `against_mlir` checks that it does so exactly as in MLIR.
fn settled(mut source: String) -> String {
    for _ in 0..source.matches("<(d0, ").count().min(1) * 8 {
        source = compile(&source, LOCAL);
    }
    source
}

#[test]
fn each_input_file() {
    for name in
        LOWERINGS
            .into_iter()
            .chain(["custom_forms", "generic_forms", "builtins", "debug_info"])
    {
        assert_round_trips(&input(name));
        assert_round_trips(&compile(input(name), LOWER));
    }
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn programs(seed: u64, size in 1..12u32) {
        let source = generate::module(seed, 2, size);
        assert_round_trips(&source);
        assert_round_trips(&compile(source, LOWER));
    }
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn attributes(attribute in attribute()) {
        assert_round_trips(&settled(holder(&attribute)));
    }

    #[test]
    fn aliases_mean_their_values((aliased, written_out) in aliased_types()) {
        assert_round_trips(&aliased);
        assert_same_text(&compile(aliased, LOCAL), &compile(written_out, LOCAL));
    }

    #[test]
    fn wide_floats(bits: u128, shift in 0..128u32) {
        assert_round_trips(&holder(&format!("0x{:X} : f128", bits >> shift << shift)));
    }

    #[test]
    fn types_in_signatures(ty in ty()) {
        assert_round_trips(&format!("func.func @f(%x: {ty}) -> ({ty}) {{ return %x : {ty} }}"));
    }

    #[test]
    fn a_damaged_file_is_refused_or_round_trips(start: prop::sample::Index, length in 1..12usize) {
        let mut damaged = input("custom_forms").into_bytes();
        let start = start.index(damaged.len() - length);
        damaged.drain(start..start + length);
        match crate::try_compile(damaged, LOWER) {
            Ok(output) => assert_round_trips(&output),
            Err(diagnostics) => prop_assert!(diagnostics.starts_with("in.mlir:")),
        }
    }
}

#[test]
fn every_name_that_prints_without_its_dialect() {
    let source = "%0 = builtin.unrealized_conversion_cast to i32
        builtin.module { func.func @f() { func.call @f() : () -> () func.return } }";
    let printed = compile(source, PLAIN);
    for short in [
        "= unrealized_conversion_cast",
        " module",
        " call",
        " return",
    ] {
        assert!(printed.contains(short), "{printed}");
    }
    assert_round_trips(source);
}
