//! Affine simplification, rule by rule.

use uniquer_ir::{AffineConstraint, ErrorKind, IrContext};

use crate::support::{assert_prints, assert_refused, error_kind};

/// Asserts how each expression prints, over `d0`, `d1`, `s0`, `s1` and the constant maker `k`.
macro_rules! rules {
    ($name:ident($($variable:pat_param),*) { $($expr:expr => $text:literal,)* }) => {
        #[test]
        fn $name() {
            let cx = IrContext::new();
            let (dim, symbol) = (|i| cx.affine_dim(i), |i| cx.affine_symbol(i));
            let ($($variable),*) = (dim(0), dim(1), symbol(0), symbol(1), |c: i64| cx.affine_constant(c));
            $(assert_eq!($expr.to_string(), $text, "{}", stringify!($expr));)*
        }
    };
}

rules!(sums(d0, d1, s0, s1, k) {
    k(2) + 3 => "5",
    k(2) + d0 => "d0 + 2",
    s0 * 2 + d0 => "d0 + s0 * 2",
    d1 + d0 => "d0 + d1",
    s1 + s0 => "s0 + s1",
    d0 + 0 => "d0",
    d0 + 2 - 5 => "d0 - 3",
    d0 * 2 + d0 => "d0 * 3",
    d0 - d0 => "0",
    d0 + 2 + d1 => "d0 + d1 + 2",
    d0 - d0.floor_div(s0) * s0 => "d0 mod s0",
    d0 - d0.floor_div(4) * 4 => "d0 mod 4",
    d0 + d0.floor_div(-4) * 4 => "d0 + (d0 floordiv -4) * 4",
    d0 + d1 - d1.floor_div(4) * 4 => "d0 + d1 mod 4",
    d0 + d1 + d0 => "d0 + d1 + d0",
    d0 - (d1 + s0) => "d0 - (d1 + s0)",
    d0 - d1 * 3 => "d0 - d1 * 3",
});

rules!(products(d0, d1, s0, s1, k) {
    k(2) * 3 => "6",
    d1 * d0 => "d0 * d1",
    k(2) * d0 => "d0 * 2",
    s0 * d0 => "d0 * s0",
    s1 * s0 => "s0 * s1",
    d0 * k(1) => "d0",
    d0 * k(0) => "0",
    d0 * 2 * 3 => "d0 * 6",
    d0 * 2 * s0 => "(d0 * s0) * 2",
    -(d0 + d1) => "-(d0 + d1)",
});

rules!(quotients(d0, d1, s0, _, k) {
    k(-7).floor_div(2) => "-4",
    k(-7).ceil_div(2) => "-3",
    k(7).floor_div(-2) => "-4",
    d0.ceil_div(1) => "d0",
    (d0 * 6).ceil_div(-3) => "d0 * -2",
    (d0 * 6).floor_div(4) => "(d0 * 6) floordiv 4",
    (d0 * 4 + d1).floor_div(2) => "d0 * 2 + d1 floordiv 2",
    (d0 * 4 + d1).ceil_div(2) => "(d0 * 4 + d1) ceildiv 2",
    s0.floor_div(s0) => "s0 floordiv s0",
});

rules!(remainders(d0, d1, s0, _, k) {
    k(-7) % 4 => "1",
    (d0 * 4 + d1 * 6) % 2 => "0",
    (d0 * 4 + d1) % 2 => "d1 mod 2",
    (d0 + d1 * 4) % 2 => "d0 mod 2",
    (d0 * 4 + d1 * 8).ceil_div(2) % 2 => "0",
    d0 % 8 % 4 => "d0 mod 4",
    d0 % 6 % 4 => "(d0 mod 6) mod 4",
    s0 % s0 => "s0 mod s0",
});

rules!(edges_stay_as_nodes(d0, d1, _, _, k) {
    k(1).floor_div(0) => "1 floordiv 0",
    k(1) % 0 => "1 mod 0",
    k(7) % -2 => "7 mod -2",
    k(i64::MAX) + 1 => "9223372036854775807 + 1",
    -k(i64::MIN) => "-(-9223372036854775807 - 1)",
    k(i64::MIN).floor_div(-1) => "(-9223372036854775807 - 1) floordiv -1",
    k(i64::MIN).ceil_div(-1) => "(-9223372036854775807 - 1) ceildiv -1",
    d0 * i64::MAX * 2 => "(d0 * 9223372036854775807) * 2",
    d0 * i64::MAX + d0 => "d0 * 9223372036854775807 + d0",
    d0 + i64::MAX + 1 + d1 => "d0 + d1 + 9223372036854775807 + 1",
    (d0 * i64::MIN).floor_div(-1) => "(d0 * (-9223372036854775807 - 1)) floordiv -1",
    d0 * i64::MAX * 3 % 4 => "((d0 * 9223372036854775807) * 3) mod 4",
});

#[test]
fn equal_text_is_not_equal_structure() {
    let cx = IrContext::new();
    let (d0, d1) = (cx.affine_dim(0), cx.affine_dim(1));
    assert_ne!(d0 + (d1 + 2), d0 + d1 + 2);
}

#[test]
fn evaluation_reports_what_has_no_value() {
    let cx = IrContext::new();
    let (d0, s0) = (cx.affine_dim(0), cx.affine_symbol(0));
    assert_eq!(
        (d0.ceil_div(s0) * 10 + d0 % s0).evaluate(&[7], &[2]),
        Ok(41)
    );
    assert_eq!(
        error_kind(d0.floor_div(s0).evaluate(&[1], &[0])),
        ErrorKind::Arithmetic
    );
    assert_eq!(
        error_kind((d0 + 1).evaluate(&[i64::MAX], &[])),
        ErrorKind::Arithmetic
    );
    assert_refused(&cx, "s0", || s0.evaluate(&[1], &[]));
}

#[test]
fn a_map_declares_its_variables() {
    let cx = &IrContext::new();
    let sum = (cx.affine_dim(1) + cx.affine_symbol(0)).expr();
    assert_refused(cx, "cannot use d1", || cx.affine_map_attr(1, 1, &[sum]));
    assert_refused(cx, "cannot use s0", || cx.affine_map_attr(2, 0, &[sum]));
}

#[test]
fn a_constant_operand_gives_the_same_as_its_expression() {
    use uniquer_ir::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};

    let cx = &IrContext::new();
    let constants = [i64::MIN, -4, -1, 0, 1, 4, i64::MAX];
    let variables = [
        cx.affine_dim(0),
        cx.affine_dim(100),
        cx.affine_symbol(7) + 4,
    ];
    for left in variables
        .into_iter()
        .chain(constants.map(|c| cx.affine_constant(c)))
    {
        for c in constants {
            let right = cx.affine_constant(c);
            assert_eq!(left - c, left + right * -1);
            for op in [Add, Mul, Mod, FloorDiv, CeilDiv] {
                assert_eq!(left.apply(op, c), left.apply(op, right));
            }
        }
    }
}

#[test]
fn variables_have_their_positions_on_both_sides_of_the_common_ones() {
    let cx = &IrContext::new();
    for position in 0..40 {
        assert_eq!(cx.affine_dim(position).to_string(), format!("d{position}"));
        assert_eq!(
            cx.affine_symbol(position).to_string(),
            format!("s{position}")
        );
    }
}

#[test]
fn a_set_has_at_least_one_constraint_on_its_own_variables() -> uniquer_ir::Result<()> {
    let cx = &IrContext::new();
    let (d0, s0) = (cx.affine_dim(0), cx.affine_symbol(0));
    let constraints =
        [(d0 - s0, false), (d0 % 2, true)].map(|(affine, is_equality)| AffineConstraint {
            expr: affine.expr(),
            is_equality,
        });
    assert_prints!(cx,
        cx.affine_set_attr(1, 1, &constraints)? => "affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>",
        cx.affine_set_attr(1, 0, &[])? => "affine_set<(d0) : (0 == 0)>",
    );
    assert_refused(cx, "cannot use s0", || {
        cx.affine_set_attr(1, 0, &constraints)
    });
    Ok(())
}

#[test]
fn the_least_constant_is_printed_with_literals_that_can_be_read() {
    let cx = &IrContext::new();
    let (d0, d1) = (cx.affine_dim(0), cx.affine_dim(1));
    assert_prints!(cx,
        (d0 + i64::MIN).expr() => "d0 + (-9223372036854775807 - 1)",
        (d0 + d1 * i64::MIN).expr() => "d0 + d1 * (-9223372036854775807 - 1)",
    );
}
