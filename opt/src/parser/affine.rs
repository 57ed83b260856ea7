//! Affine maps. The operators of `uniquer-ir` simplify each expression as it is built.

use ahash::AHashMap;
use uniquer_ir::{Affine, Attribute};

use super::Parser;
use crate::diagnostic::{At, Diagnostic, Result};

type Variables<'a> = AHashMap<&'a str, Affine<'a>>;

impl<'a> Parser<'a> {
    /// `(dimensions)[symbols] -> (results)`
    pub(super) fn affine_map(&mut self) -> Result<Attribute> {
        let (cx, start) = (self.cx, self.offset());
        self.has_affine_maps = true;
        let mut variables = Variables::new();
        let dims = self.declare("(", ")", &mut variables, |index| cx.affine_dim(index))?;
        let symbols = match self.peek() {
            b'[' => self.declare("[", "]", &mut variables, |index| cx.affine_symbol(index))?,
            _ => 0,
        };
        self.expect("->")?;
        let results = self.list("(", ")", |p| Ok(p.sum(&variables)?.expr()))?;
        cx.affine_map_attr(dims, symbols, &results).at(start)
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
