//! The stored form of an affine expression, with the facts that would otherwise need a walk.

use std::hash::{Hash, Hasher};

use num_integer::Integer;
use uniquer::{Entry, Trace};

use super::{Affine, AffineExpr, AffineKind, AffineOp};
use crate::IrContext;
use crate::keyed::Keyed;

pub(crate) type Node = Keyed<Key, Facts>;

/// A node's identity. A constant right operand stands in it by value, so that `x + 4` is found
/// without looking 4 up first.
#[derive(Clone, Copy, PartialEq, Eq, Trace)]
pub(crate) enum Key {
    Dim(u32),
    Symbol(u32),
    Constant(i64),
    Binary(AffineOp, AffineExpr, AffineExpr),
    WithConstant(AffineOp, AffineExpr, i64),
}

#[derive(Trace)]
pub(crate) struct Facts {
    /// The handle of the constant in [`Key::WithConstant`].
    constant: Option<AffineExpr>,
    pub divisor: u64,
    pub last_dim: Option<u32>,
    pub last_symbol: Option<u32>,
    /// Whether it is known that no rule rewrites the node, so that finding it is all there is to do.
    pub is_final: bool,
}

impl Hash for Key {
    /// Two words a node. The few keys that can share them are told apart by `Eq`.
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let head = |op: AffineOp, left: AffineExpr| (op as u64 + 1) << 32 | u64::from(left.index());
        let words = match *self {
            Self::Constant(value) => (0, value as u64),
            Self::Dim(position) => (1, position.into()),
            Self::Symbol(position) => (2, position.into()),
            Self::Binary(op, left, right) => (head(op, left), right.index().into()),
            Self::WithConstant(op, left, value) => (!head(op, left), value as u64),
        };
        words.hash(state);
    }
}

impl Key {
    #[inline]
    pub fn binary(op: AffineOp, left: Affine<'_>, right: Affine<'_>) -> Self {
        match right.as_constant() {
            Some(value) => Self::WithConstant(op, left.expr, value),
            None => Self::Binary(op, left.expr, right.expr),
        }
    }
}

impl Node {
    #[inline]
    pub(super) fn kind(&self) -> AffineKind {
        match self.key {
            Key::Dim(position) => AffineKind::Dim(position),
            Key::Symbol(position) => AffineKind::Symbol(position),
            Key::Constant(value) => AffineKind::Constant(value),
            Key::Binary(op, left, right) => AffineKind::Binary(op, left, right),
            Key::WithConstant(op, left, _) => {
                AffineKind::Binary(op, left, self.value.constant.expect("`binary` sets it"))
            }
        }
    }

    #[inline]
    pub(super) fn leaf(key: Key) -> Self {
        let (divisor, last_dim, last_symbol) = match key {
            Key::Dim(position) => (1, Some(position), None),
            Key::Symbol(position) => (1, None, Some(position)),
            Key::Constant(value) => (value.unsigned_abs(), None, None),
            Key::Binary(..) | Key::WithConstant(..) => unreachable!("not a leaf"),
        };
        let value = Facts {
            constant: None,
            divisor,
            last_dim,
            last_symbol,
            is_final: true,
        };
        Self { key, value }
    }

    #[inline]
    pub(super) fn binary(
        op: AffineOp,
        left: Affine<'_>,
        right: Affine<'_>,
        is_final: bool,
    ) -> Self {
        let (a, b) = (&left.node.value, &right.node.value);
        let value = Facts {
            constant: right.as_constant().map(|_| right.expr),
            divisor: known_divisor(op, left, right),
            last_dim: a.last_dim.max(b.last_dim),
            last_symbol: a.last_symbol.max(b.last_symbol),
            is_final,
        };
        Self {
            key: Key::binary(op, left, right),
            value,
        }
    }
}

impl<'c> Affine<'c> {
    #[inline]
    pub(super) fn from_entry(cx: &'c IrContext, entry: Entry<'c, Node>) -> Self {
        Self {
            cx,
            expr: AffineExpr(entry.id()),
            node: entry.value(),
        }
    }

    /// Interns a dimension, a symbol or a constant.
    #[inline(always)]
    pub(super) fn leaf(cx: &'c IrContext, key: Key) -> Self {
        let entry = cx.intern_with::<Node, _>(&key, || Node::leaf(key));
        Self::from_entry(cx, entry)
    }
}

fn known_divisor(op: AffineOp, left: Affine<'_>, right: Affine<'_>) -> u64 {
    let (a, b) = (left.known_divisor(), right.known_divisor());
    match op {
        // Where the product overflows, either factor still divides it.
        AffineOp::Mul => a.checked_mul(b).unwrap_or(a.max(b)),
        AffineOp::Add | AffineOp::Mod if a == 1 || b == 1 => 1,
        AffineOp::Add | AffineOp::Mod => a.gcd(&b),
        AffineOp::FloorDiv | AffineOp::CeilDiv => match right.as_constant() {
            Some(c) if c != 0 && a.is_multiple_of(b) => a / b,
            _ => 1,
        },
    }
}
