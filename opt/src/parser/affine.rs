//! Affine maps and sets. The operators of `uniquer-ir` simplify each expression as it is built.

use ahash::AHashMap;
use uniquer_ir::{Affine, AffineConstraint, Attribute};

use super::Parser;
use crate::diagnostic::{At, Diagnostic, Result};

type Variables<'a> = AHashMap<&'a str, Affine<'a>>;

impl<'a> Parser<'a> {
    /// `(dimensions)[symbols] -> (results)`
    pub(super) fn affine_map(&mut self) -> Result<Attribute> {
        let (cx, start) = (self.cx, self.offset());
        let (variables, dims, symbols) = self.variables()?;
        self.expect("->")?;
        let results = self.list("(", ")", |p| Ok(p.sum(&variables)?.expr()))?;
        cx.affine_map_attr(dims, symbols, &results).at(start)
    }

    /// `(dimensions)[symbols] : (constraints)`
    pub(super) fn affine_set(&mut self) -> Result<Attribute> {
        let (cx, start) = (self.cx, self.offset());
        let (variables, dims, symbols) = self.variables()?;
        self.expect(":")?;
        let constraints = self.list("(", ")", |p| p.constraint(&variables))?;
        cx.affine_set_attr(dims, symbols, &constraints).at(start)
    }

    fn constraint(&mut self, variables: &Variables<'a>) -> Result<AffineConstraint> {
        let left = self.sum(variables)?;
        let comparison = self.peek();
        if self.eat_one_of(&[">", "<", "="]).is_none() {
            return Err(self.expected("`>=`, `<=` or `==`"));
        }
        let right = self.after("=", |p| p.sum(variables))?;
        let difference = if comparison == b'<' {
            right - left
        } else {
            left - right
        };
        Ok(AffineConstraint {
            expr: difference.expr(),
            is_equality: comparison == b'=',
        })
    }

    /// `(dimensions)[symbols]`, and how many there are of each.
    fn variables(&mut self) -> Result<(Variables<'a>, u32, u32)> {
        let (cx, mut variables) = (self.cx, Variables::new());
        let dims = self.declare("(", ")", &mut variables, |index| cx.affine_dim(index))?;
        let symbols = match self.peek() {
            b'[' => self.declare("[", "]", &mut variables, |index| cx.affine_symbol(index))?,
            _ => 0,
        };
        Ok((variables, dims, symbols))
    }

    fn declare(
        &mut self,
        open: &str,
        close: &str,
        variables: &mut Variables<'a>,
        variable: impl Fn(u32) -> Affine<'a>,
    ) -> Result<u32> {
        let mut count = 0;
        self.list(open, close, |p| {
            let (start, name) = (p.offset(), p.identifier("a variable")?);
            if variables.insert(name, variable(count)).is_some() {
                return Err(Diagnostic::new(
                    start,
                    format_args!("`{name}` is declared twice"),
                ));
            }
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    fn sum(&mut self, variables: &Variables<'a>) -> Result<Affine<'a>> {
        let mut sum = self.product(variables)?;
        loop {
            sum = match self.eat_one_of(&["+", "-"]) {
                Some(0) => sum + self.product(variables)?,
                Some(_) => sum - self.product(variables)?,
                None => return Ok(sum),
            };
        }
    }

    fn product(&mut self, variables: &Variables<'a>) -> Result<Affine<'a>> {
        const OPERATORS: [&str; 4] = ["*", "floordiv", "ceildiv", "mod"];
        let mut left = self.factor(variables)?;
        loop {
            let start = self.offset();
            let Some(index) = self.eat_one_of(&OPERATORS) else {
                return Ok(left);
            };
            let right = self.factor(variables)?;
            left = match OPERATORS[index] {
                "*" if left.is_symbolic() || right.is_symbolic() => left * right,
                operator if !right.is_symbolic() => {
                    let cause = format!("the right side of `{operator}` depends on a dimension");
                    return Err(Diagnostic::new(start, format_args!("not affine: {cause}")));
                }
                "floordiv" => left.floor_div(right),
                "ceildiv" => left.ceil_div(right),
                _ => left % right,
            };
        }
    }

    fn factor(&mut self, variables: &Variables<'a>) -> Result<Affine<'a>> {
        match self.rest() {
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
                Ok(self.cx.affine_constant(self.integer()?))
            }
            [b'-', ..] => Ok(-self.nested(|p| p.after("-", |p| p.factor(variables)))?),
            [b'(', ..] => self.nested(|p| p.between("(", ")", |p| p.sum(variables))),
            _ => {
                let (start, name) = (self.offset(), self.identifier("an affine expression")?);
                let undeclared =
                    || Diagnostic::new(start, format_args!("`{name}` is not declared"));
                variables.get(name).copied().ok_or_else(undeclared)
            }
        }
    }
}
