//! The rewrites that MLIR applies while it builds an affine expression.
//!
//! The first rule that matches wins, and its result is built through the same rules. In the comments,
//! `c` and `k` are constants. A rule whose arithmetic would overflow does not match.

use uniquer::CapacityError;

use super::node::{Key, Node};
use crate::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::{Affine, AffineOp, IrContext};

/// Rewrites follow the operands down, so one operator gets this much stack and time. What lies beyond
/// stays unsimplified, which has the same value. A sum of 256 terms is still divided term by term.
const MAX_DEPTH: u32 = 256;
const MAX_STEPS: u32 = 1 << 16;

/// `a op right`, simplified, where `key` is that of the node as it stands.
///
/// A node is interned only if no rule applies to it, so the rules run only when the lookup misses.
/// Those for which it would always miss come first.
#[inline(always)]
pub(super) fn apply<'c>(
    op: AffineOp,
    a: Affine<'c>,
    key: Key,
    right: impl Fn() -> Affine<'c>,
) -> Affine<'c> {
    if let Key::WithConstant(_, _, c) = key
        && let Some(folded) = fold(op, a, c)
    {
        return folded;
    }
    let make = || {
        let (mut simplifier, b) = (Simplifier::default(), right());
        match simplifier.rewrite_or_reorder(op, a, b) {
            Some(rewritten) => Err(NoNode::Rewritten(rewritten)),
            None => Ok(simplifier.node(op, a, b)),
        }
    };
    match a.cx.try_intern_with::<Node, _, _>(&key, make) {
        Ok(entry) if entry.value().value.is_final => Affine::from_entry(a.cx, entry),
        Ok(_) => Simplifier::default().build(op, a, right()),
        Err(NoNode::Rewritten(rewritten)) => rewritten,
        Err(NoNode::Full(error)) => panic!("{error}"),
    }
}

/// `a op c`, if `a` is a constant too or `c` is neutral or absorbs it.
#[inline(always)]
fn fold(op: AffineOp, a: Affine<'_>, c: i64) -> Option<Affine<'_>> {
    match (a.as_constant(), op, c) {
        (None, Add, 0) | (None, Mul | FloorDiv | CeilDiv, 1) => Some(a),
        (None, Mul, 0) => fold_constants(a.cx, op, 0, 0),
        (None, ..) => None,
        (Some(k), ..) => fold_constants(a.cx, op, k, c),
    }
}

fn fold_constants(cx: &IrContext, op: AffineOp, k: i64, c: i64) -> Option<Affine<'_>> {
    let value = op.evaluate(k, c).filter(|_| op != Mod || c >= 1)?;
    Some(cx.affine_constant(value))
}

enum NoNode<'c> {
    Rewritten(Affine<'c>),
    Full(CapacityError),
}

impl From<CapacityError> for NoNode<'_> {
    fn from(error: CapacityError) -> Self {
        Self::Full(error)
    }
}

/// The budget of one operator.
#[derive(Default)]
struct Simplifier {
    depth: u32,
    steps: u32,
    has_given_up: bool,
}

impl Simplifier {
    fn build<'c>(&mut self, op: AffineOp, a: Affine<'c>, b: Affine<'c>) -> Affine<'c> {
        self.rewrite_or_reorder(op, a, b)
            .unwrap_or_else(|| self.intern(op, a, b))
    }

    #[inline]
    fn node(&self, op: AffineOp, a: Affine<'_>, b: Affine<'_>) -> Node {
        Node::binary(op, a, b, !self.has_given_up)
    }

    fn intern<'c>(&self, op: AffineOp, a: Affine<'c>, b: Affine<'c>) -> Affine<'c> {
        let entry =
            a.cx.intern_with::<Node, _>(&Key::binary(op, a, b), || self.node(op, a, b));
        Affine::from_entry(a.cx, entry)
    }

    #[inline]
    fn rewrite_or_reorder<'c>(
        &mut self,
        op: AffineOp,
        a: Affine<'c>,
        b: Affine<'c>,
    ) -> Option<Affine<'c>> {
        self.rewrite(op, a, b).or_else(|| {
            (matches!(op, Add | Mul) && variables_out_of_order(a, b)).then(|| self.intern(op, b, a))
        })
    }

    fn with_constant<'c>(&mut self, op: AffineOp, a: Affine<'c>, c: i64) -> Affine<'c> {
        self.build(op, a, a.cx.affine_constant(c))
    }

    #[inline]
    fn rewrite<'c>(&mut self, op: AffineOp, a: Affine<'c>, b: Affine<'c>) -> Option<Affine<'c>> {
        if let Some(c) = b.as_constant() {
            let folded = fold(op, a, c);
            if folded.is_some() || a.as_constant().is_some() {
                return folded;
            }
        }
        if self.depth == MAX_DEPTH || self.steps == MAX_STEPS {
            self.has_given_up = true;
            return None;
        }
        self.depth += 1;
        self.steps += 1;
        let rewritten = match op {
            Add => self.sum(a, b),
            Mul => self.product(a, b),
            FloorDiv | CeilDiv => self.quotient(op, a, b),
            Mod => self.remainder(a, b),
        };
        self.depth -= 1;
        rewritten
    }

    fn sum<'c>(&mut self, a: Affine<'c>, b: Affine<'c>) -> Option<Affine<'c>> {
        if a.as_constant().is_some() || (a.is_symbolic() && !b.is_symbolic()) {
            return Some(self.build(Add, b, a));
        }
        let offset = a.constant_operand_of(Add);
        if let Some(k) = b.as_constant() {
            // (x + c) + k = x + (c + k)
            let (x, c) = offset?;
            return Some(self.with_constant(Add, x, c.checked_add(k)?));
        }
        // x * c + x * k = x * (c + k)
        let (x, c) = a.constant_operand_of(Mul).unwrap_or((a, 1));
        let (y, k) = b.constant_operand_of(Mul).unwrap_or((b, 1));
        if x == y
            && let Some(factor) = c.checked_add(k)
        {
            return Some(self.with_constant(Mul, x, factor));
        }
        // (x + c) + y = (x + y) + c
        if let Some((x, c)) = offset {
            let sum = self.build(Add, x, b);
            return Some(self.with_constant(Add, sum, c));
        }
        self.sum_with_quotient(a, b)
    }

    /// Finds the sums that spell out a remainder.
    fn sum_with_quotient<'c>(&mut self, a: Affine<'c>, b: Affine<'c>) -> Option<Affine<'c>> {
        let (left, factor) = b.operands_of(Mul)?;
        // x + ((x floordiv q) * q) * -1 = x mod q
        if factor.as_constant() == Some(-1)
            && let Some((quotient, q)) = left.operands_of(Mul)
            && quotient.operands_of(FloorDiv) == Some((a, q))
        {
            return Some(self.build(Mod, a, q));
        }
        // x + (x floordiv c) * -c = x mod c
        let (x, divisor) = left.operands_of(FloorDiv)?;
        if let Some(c @ 1..) = divisor.as_constant()
            && x == a
            && factor.as_constant() == Some(-c)
        {
            return Some(self.build(Mod, a, divisor));
        }
        // (u + v) + b = u + w, where v + b rewrites to w
        let (u, v) = a.operands_of(Add)?;
        let w = self.rewrite(Add, v, b)?;
        Some(self.build(Add, u, w))
    }

    fn product<'c>(&mut self, a: Affine<'c>, b: Affine<'c>) -> Option<Affine<'c>> {
        if !a.is_symbolic() && !b.is_symbolic() {
            return None;
        }
        if a.as_constant().is_some() || !b.is_symbolic() {
            return Some(self.build(Mul, b, a));
        }
        let (x, c) = a.constant_operand_of(Mul)?;
        Some(match b.as_constant() {
            // (x * c) * k = x * (c * k)
            Some(k) => self.with_constant(Mul, x, c.checked_mul(k)?),
            // (x * c) * y = (x * y) * c
            None => {
                let product = self.build(Mul, x, b);
                self.with_constant(Mul, product, c)
            }
        })
    }

    fn quotient<'c>(&mut self, op: AffineOp, a: Affine<'c>, b: Affine<'c>) -> Option<Affine<'c>> {
        let c = b.as_constant().filter(|&c| c != 0)?;
        // (x * k) / c = x * (k / c)
        if let Some((x, k)) = a.constant_operand_of(Mul)
            && k.checked_rem(c) == Some(0)
        {
            return Some(self.with_constant(Mul, x, k / c));
        }
        // (u + v) floordiv c = u floordiv c + v floordiv c, where c divides either
        let (u, v) = a.operands_of(Add)?;
        (op == FloorDiv && (divides(c, u) || divides(c, v))).then(|| {
            let (u, v) = (self.build(op, u, b), self.build(op, v, b));
            self.build(Add, u, v)
        })
    }

    fn remainder<'c>(&mut self, a: Affine<'c>, b: Affine<'c>) -> Option<Affine<'c>> {
        let c = b.as_constant().filter(|&c| c >= 1)?;
        if divides(c, a) {
            return Some(a.cx.affine_constant(0));
        }
        let kept = match (a.operands_of(Add), a.constant_operand_of(Mod)) {
            (Some((u, v)), _) if divides(c, u) => v,
            (Some((u, v)), _) if divides(c, v) => u,
            // (x mod k) mod c = x mod c
            (_, Some((x, k))) if k >= 1 && k % c == 0 => x,
            _ => return None,
        };
        Some(self.build(Mod, kept, b))
    }
}

fn divides(c: i64, expr: Affine<'_>) -> bool {
    expr.known_divisor().is_multiple_of(c.unsigned_abs())
}

/// Two bare variables go dimensions first, then by position.
#[inline]
fn variables_out_of_order(a: Affine<'_>, b: Affine<'_>) -> bool {
    use Key::{Dim, Symbol};
    match (a.node.key, b.node.key) {
        (Dim(a), Dim(b)) | (Symbol(a), Symbol(b)) => a > b,
        (Symbol(_), Dim(_)) => true,
        _ => false,
    }
}
