//! Printing of affine expressions, maps and sets.

use super::{Job, Printer};
use crate::{AffineExpr, AffineKind, AffineMap, AffineOp, AffineSet};

/// The least constant whose magnitude MLIR reads as a literal.
const LEAST_LITERAL: i64 = -i64::MAX;

impl Printer<'_> {
    pub(super) fn affine_map(&mut self, map: AffineMap<'_>) -> &mut Self {
        self.text("affine_map<")
            .variables(map.dims, map.symbols)
            .text(" -> (")
            .list(map.results, |p, &result| p.affine_expr(result))
            .text(")>")
    }

    pub(super) fn affine_set(&mut self, set: AffineSet<'_>) -> &mut Self {
        self.text("affine_set<")
            .variables(set.dims, set.symbols)
            .text(" : (")
            .list(set.constraints, |p, constraint| {
                let comparison = if constraint.is_equality {
                    " == 0"
                } else {
                    " >= 0"
                };
                p.affine_expr(constraint.expr).text(comparison)
            })
            .text(")>")
    }

    fn variables(&mut self, dims: u32, symbols: u32) -> &mut Self {
        self.text("(")
            .list(0..dims, |p, dim| p.text("d").integer(dim))
            .text(")");
        if symbols > 0 {
            self.text("[")
                .list(0..symbols, |p, symbol| p.text("s").integer(symbol))
                .text("]");
        }
        self
    }

    pub(super) fn print_expr(&mut self, expr: AffineExpr, is_operand: bool) {
        match expr.kind(self.cx) {
            AffineKind::Dim(position) => self.text("d").integer(position),
            AffineKind::Symbol(position) => self.text("s").integer(position),
            AffineKind::Constant(i64::MIN) => self.text("(").integer(LEAST_LITERAL).text(" - 1)"),
            AffineKind::Constant(value) => self.integer(value),
            AffineKind::Binary(op, left, right) if is_operand => {
                self.text("(").binary(op, left, right).text(")")
            }
            AffineKind::Binary(op, left, right) => self.binary(op, left, right),
        };
    }

    fn binary(&mut self, op: AffineOp, left: AffineExpr, right: AffineExpr) -> &mut Self {
        match (op, right.kind(self.cx)) {
            (AffineOp::Add, _) => self.affine_expr(left).further_term(right),
            (AffineOp::Mul, AffineKind::Constant(-1)) => self.text("-").operand(left),
            _ => self
                .operand(left)
                .text(" ")
                .text(op.spelling())
                .text(" ")
                .operand(right),
        }
    }

    /// Prints ` + term`, as a subtraction if the term has a negative constant or coefficient.
    fn further_term(&mut self, term: AffineExpr) -> &mut Self {
        let term = self.cx.affine(term);
        match (term.as_constant(), term.constant_operand_of(AffineOp::Mul)) {
            (Some(value @ LEAST_LITERAL..0), _) => self.text(" - ").integer(value.unsigned_abs()),
            (_, Some((x, -1))) if x.operands_of(AffineOp::Add).is_none() => {
                self.text(" - ").affine_expr(x.expr())
            }
            (_, Some((x, -1))) => self.text(" - ").operand(x.expr()),
            (_, Some((x, factor @ LEAST_LITERAL..0))) => self
                .text(" - ")
                .operand(x.expr())
                .text(" * ")
                .integer(factor.unsigned_abs()),
            _ => self.text(" + ").affine_expr(term.expr()),
        }
    }

    fn operand(&mut self, expr: AffineExpr) -> &mut Self {
        self.request(Job::Operand(expr))
    }
}
