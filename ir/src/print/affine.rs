//! Printing of affine expressions.

use super::{Job, Printer};
use crate::{AffineExpr, AffineKind, AffineOp};

impl Printer<'_> {
    pub(super) fn print_expr(&mut self, expr: AffineExpr, is_operand: bool) {
        match expr.kind(self.cx) {
            AffineKind::Dim(position) => self.text("d").integer(position),
            AffineKind::Symbol(position) => self.text("s").integer(position),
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
            (Some(value @ ..0), _) => self.text(" - ").integer(value.unsigned_abs()),
            (_, Some((x, -1))) if x.operands_of(AffineOp::Add).is_none() => {
                self.text(" - ").affine_expr(x.expr())
            }
            (_, Some((x, -1))) => self.text(" - ").operand(x.expr()),
            (_, Some((x, factor @ ..0))) => self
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
