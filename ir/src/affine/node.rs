//! The stored form of an affine expression, with the facts that would otherwise need a walk.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};

use num_integer::Integer;

use super::{Affine, AffineExpr, AffineKind, AffineOp};
use crate::IrContext;

pub(super) struct Node {
    pub kind: AffineKind,
    pub divisor: u64,
    pub last_dim: Option<u32>,
    pub last_symbol: Option<u32>,
}

impl Hash for AffineKind {
    /// One word a node. The few kinds that can share a word are told apart by `Eq`.
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(match *self {
            Self::Constant(value) => value as u64,
            Self::Dim(position) => 1 << 63 | u64::from(position),
            Self::Symbol(position) => 1 << 62 | u64::from(position),
            Self::Binary(op, left, right) => {
                let operands = u64::from(left.index()) << 32 | u64::from(right.index());
                operands ^ (op as u64 + 3) << 59
            }
        });
    }
}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl Eq for Node {}

impl Borrow<AffineKind> for Node {
    #[inline]
    fn borrow(&self) -> &AffineKind {
        &self.kind
    }
}

impl Node {
    #[inline]
    pub fn dim(cx: &IrContext, position: u32) -> Affine<'_> {
        intern(cx, AffineKind::Dim(position), || (1, Some(position), None))
    }

    #[inline]
    pub fn symbol(cx: &IrContext, position: u32) -> Affine<'_> {
        intern(cx, AffineKind::Symbol(position), || {
            (1, None, Some(position))
        })
    }

    #[inline]
    pub fn constant(cx: &IrContext, value: i64) -> Affine<'_> {
        intern(cx, AffineKind::Constant(value), || {
            (value.unsigned_abs(), None, None)
        })
    }

    /// Interns `left op right` as it stands.
    #[inline]
    pub fn binary<'c>(op: AffineOp, left: Affine<'c>, right: Affine<'c>) -> Affine<'c> {
        intern(
            left.cx,
            AffineKind::Binary(op, left.expr, right.expr),
            || {
                (
                    known_divisor(op, left, right),
                    left.node.last_dim.max(right.node.last_dim),
                    left.node.last_symbol.max(right.node.last_symbol),
                )
            },
        )
    }
}

/// `facts` gives the divisor, the last dimension and the last symbol, and runs only on a miss.
#[inline]
fn intern(
    cx: &IrContext,
    kind: AffineKind,
    facts: impl FnOnce() -> (u64, Option<u32>, Option<u32>),
) -> Affine<'_> {
    let entry = cx.intern_with::<Node, _>(&kind, || {
        let (divisor, last_dim, last_symbol) = facts();
        Node {
            kind,
            divisor,
            last_dim,
            last_symbol,
        }
    });
    Affine {
        cx,
        expr: AffineExpr(entry.id()),
        node: entry.value(),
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
