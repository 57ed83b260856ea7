//! Simplification keeps an expression's value.

use proptest::prelude::*;
use proptest::sample::select;
use uniquer_ir::AffineOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use uniquer_ir::{Affine, AffineKind, BigInt, IrContext};

/// An expression as written, with no simplification.
#[derive(Clone, Debug)]
enum Tree {
    /// `d0`, `d1`, `s0` or `s1`.
    Variable(usize),
    Constant(i64),
    Binary(AffineOp, Box<Tree>, Box<Tree>),
}

fn binary(op: AffineOp, left: Tree, right: Tree) -> Tree {
    Tree::Binary(op, Box::new(left), Box::new(right))
}

impl Tree {
    fn build<'c>(&self, cx: &'c IrContext) -> Affine<'c> {
        match self {
            &Self::Variable(dim @ 0..2) => cx.affine_dim(dim as u32),
            &Self::Variable(symbol) => cx.affine_symbol(symbol as u32 - 2),
            &Self::Constant(value) => cx.affine_constant(value),
            Self::Binary(op, left, right) => match **right {
                Self::Constant(value) if value % 2 == 0 => left.build(cx).apply(*op, value),
                _ => left.build(cx).apply(*op, right.build(cx)),
            },
        }
    }

    fn read(cx: &IrContext, kind: AffineKind) -> Self {
        match kind {
            AffineKind::Dim(dim) => Self::Variable(dim as usize),
            AffineKind::Symbol(symbol) => Self::Variable(symbol as usize + 2),
            AffineKind::Constant(value) => Self::Constant(value),
            AffineKind::Binary(op, left, right) => binary(
                op,
                Self::read(cx, left.kind(cx)),
                Self::read(cx, right.kind(cx)),
            ),
        }
    }

    /// The exact value, or `None` if some part divides by zero.
    fn value(&self, point: &[i64; 4]) -> Option<BigInt> {
        let (op, a, b) = match self {
            &Self::Variable(position) => return Some(point[position].into()),
            &Self::Constant(value) => return Some(value.into()),
            Self::Binary(op, left, right) => (op, left.value(point)?, right.value(point)?),
        };
        let floor = |a: &BigInt| {
            let truncated = a.checked_div(&b)?;
            let was_rounded_up = (a - &truncated * &b) * &b < BigInt::ZERO;
            Some(truncated - u8::from(was_rounded_up))
        };
        Some(match op {
            Add => &a + &b,
            Mul => &a * &b,
            FloorDiv => floor(&a)?,
            CeilDiv => -floor(&-&a)?,
            Mod => &a - floor(&a)? * &b,
        })
    }
}

fn trees() -> impl Strategy<Value = Tree> {
    let extreme = select(&[i64::MIN, i64::MIN + 1, -1 << 62, 1 << 32, 1 << 62, i64::MAX][..]);
    let constant = prop_oneof![6 => -8..=8i64, 1 => extreme].prop_map(Tree::Constant);
    let op = || select(&[Add, Add, Mul, Mul, Mod, FloorDiv, CeilDiv][..]);
    let leaf = prop_oneof![3 => (0..4usize).prop_map(Tree::Variable), 1 => constant.clone()];
    leaf.prop_recursive(5, 40, 2, move |tree| {
        // `y + x - (x floordiv q) * q`, which chance alone would seldom give.
        let remainder = |(y, x, q): (Tree, Tree, Tree)| {
            let rounded = binary(Mul, binary(FloorDiv, x.clone(), q.clone()), q);
            binary(
                Add,
                binary(Add, y, x),
                binary(Mul, rounded, Tree::Constant(-1)),
            )
        };
        let operand = prop_oneof![tree.clone(), constant.clone()];
        prop_oneof![
            8 => (op(), tree.clone(), operand.clone()).prop_map(|(op, a, b)| binary(op, a, b)),
            1 => (operand.clone(), tree, operand).prop_map(remainder),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded(4000))]

    #[test]
    fn a_simplified_expression_has_the_value_of_the_written_one(
        written in trees(),
        points in prop::array::uniform4(prop::array::uniform4(-20..=20i64)),
    ) {
        let cx = IrContext::new();
        let simplified = written.build(&cx);
        prop_assert_eq!(written.build(&cx), simplified);
        let read = Tree::read(&cx, simplified.kind());
        for point in points {
            let Some(expected) = written.value(&point) else { continue };
            prop_assert_eq!(read.value(&point), Some(expected.clone()), "{}", simplified);
            if let Ok(value) = simplified.evaluate(&point[..2], &point[2..]) {
                prop_assert_eq!(&BigInt::from(value), &expected);
            }
            let divisor = BigInt::from(simplified.known_divisor());
            let quotient = expected.checked_div(&divisor).unwrap_or_default();
            prop_assert_eq!(quotient * divisor, expected);
        }
    }
}
