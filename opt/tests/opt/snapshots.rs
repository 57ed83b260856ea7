//! The output for each file of `tests/inputs`. Accept a change with `INSTA_UPDATE=always`.

use insta::assert_snapshot;

use crate::{LOCATIONS, LOWER, LOWERINGS, Options, PLAIN, compile, input};

#[test]
fn each_lowering() {
    for name in LOWERINGS {
        assert_snapshot!(name, compile(input(name), LOWER));
    }
}

#[test]
fn custom_forms() {
    assert_snapshot!(compile(input("custom_forms"), PLAIN));
}

#[test]
fn generic_forms() {
    assert_snapshot!(compile(input("generic_forms"), LOCATIONS));
}

#[test]
fn lowered_operations_keep_the_location_of_their_origin() {
    let source = "func.func @f(%n: index loc(\"n\")) {\n  scf.for %i = %n to %n step %n {\n  } loc(#loop)\n  return\n}\n#loop = loc(\"a.c\":7:3)";
    assert_snapshot!(compile(
        source,
        Options {
            convert_scf_to_cf: true,
            ..LOCATIONS
        }
    ));
}

/// MLIR reads no result number among the operands of a switch's default.
#[test]
fn a_switch_that_mlir_could_not_read_back_is_printed_in_the_generic_form() {
    let source = r#"func.func @f() {
        %r:2 = "x.two"() : () -> (i8, i8)
        cf.switch %r#0 : i8, [default: ^end(%r#1 : i8)]
    ^end(%x: i8):
        return
    }"#;
    assert!(compile(source, PLAIN).contains(r#""cf.switch"(%0#0, %0#1)[^bb1]"#));
}
