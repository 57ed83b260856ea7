//! The value of an affine expression at a point.

use std::collections::HashMap;

use num_integer::Integer;

use crate::error::{ensure, refuse};
use crate::{Affine, AffineKind, AffineOp, Result};

impl AffineOp {
    /// `a op b`, or `None` if it divides by zero or leaves the range of `i64`.
    ///
    /// `a mod b` is `a - (a floordiv b) * b`, so it has the sign of `b`.
    #[inline]
    pub fn evaluate(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Mul => a.checked_mul(b),
            Self::FloorDiv => a.checked_div(b).map(|_| Integer::div_floor(&a, &b)),
            Self::CeilDiv => a.checked_div(b).map(|_| Integer::div_ceil(&a, &b)),
            Self::Mod if b == -1 => Some(0),
            Self::Mod => (b != 0).then(|| a.mod_floor(&b)),
        }
    }

    /// The operator in MLIR's syntax.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::Mod => "mod",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
        }
    }
}

impl Affine<'_> {
    /// The value for these dimensions and symbols, at any depth and visiting each part once.
    ///
    /// # Errors
    ///
    /// A variable has no value, or some part divides by zero or leaves the range of `i64`.
    pub fn evaluate(self, dims: &[i64], symbols: &[i64]) -> Result<i64> {
        let variable =
            |values: &[i64], prefix: char, position: u32| match values.get(position as usize) {
                Some(&value) => Ok(value),
                None => refuse!("no value was given for {prefix}{position}"),
            };
        let mut values = HashMap::new();
        let mut pending = vec![self.expr];
        while let Some(expr) = pending.pop() {
            let value = match expr.kind(self.cx) {
                AffineKind::Constant(value) => value,
                AffineKind::Dim(position) => variable(dims, 'd', position)?,
                AffineKind::Symbol(position) => variable(symbols, 's', position)?,
                AffineKind::Binary(op, left, right) => {
                    match (values.get(&left), values.get(&right)) {
                        (Some(&a), Some(&b)) => checked(op, a, b)?,
                        (known, _) => {
                            pending.extend([expr, if known.is_none() { left } else { right }]);
                            continue;
                        }
                    }
                }
            };
            values.insert(expr, value);
        }
        Ok(values[&self.expr])
    }
}

fn checked(op: AffineOp, a: i64, b: i64) -> Result<i64> {
    if let Some(value) = op.evaluate(a, b) {
        return Ok(value);
    }
    ensure!(
        b != 0,
        Arithmetic,
        "{a} {} 0 divides by zero",
        op.spelling()
    );
    refuse!(Arithmetic, "{a} {} {b} overflows", op.spelling())
}
