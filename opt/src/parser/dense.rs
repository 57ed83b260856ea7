//! Dense arrays and dense elements.

use uniquer_ir::{Attribute, Type, TypeKind};

use super::Parser;
use super::numbers::Literal;
use crate::diagnostic::{At, Diagnostic, Result};

impl<'a> Parser<'a> {
    /// The bytes of these numbers as elements of type `element`.
    pub fn pack(&mut self, literals: &[Literal<'_>], element: Type) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        for &literal in literals {
            self.with_number(literal, element, |cx, number| {
                cx.pack_number(element, number, &mut data)
            })?;
        }
        Ok(data)
    }

    /// `i32: 1, 2`
    pub(super) fn dense_array(&mut self) -> Result<Attribute> {
        let (start, element) = (self.offset(), self.ty()?);
        let literals = self
            .if_after(":", |p| p.separated(Self::literal))?
            .unwrap_or_default();
        self.cx
            .dense_array_attr(element, &self.pack(&literals, element)?)
            .at(start)
    }

    /// `<[1, 2]> : vector<2xi32>`. One number is a splat, and a string holds the bytes in hex.
    pub(super) fn dense_elements(&mut self) -> Result<Attribute> {
        let start = self.offset();
        let (mut literals, mut written_shape, mut hex) = (Vec::new(), Vec::new(), None);
        self.expect("<")?;
        match self.peek() {
            b'>' => {}
            b'"' => hex = Some(self.string()?),
            _ => written_shape = self.nested_literals(&mut literals)?,
        }
        self.expect(">")?;
        let ty = self.after(":", Self::ty)?;
        let (shape, element) = match ty.kind(self.cx) {
            TypeKind::Vector(vector) => (Some(vector.shape), vector.element),
            TypeKind::Tensor(tensor) => (tensor.shape, tensor.element),
            _ => {
                return Err(Diagnostic::new(
                    start,
                    "dense elements need a tensor or vector type",
                ));
            }
        };
        if !written_shape.is_empty() && shape != Some(&written_shape) {
            let message = format!("the elements have shape {written_shape:?}, unlike their type");
            return Err(Diagnostic::new(start, message));
        }
        let data = match hex {
            Some(text) => {
                let digits = text
                    .strip_prefix(b"0x")
                    .ok_or("dense strings are not supported");
                let data = hex::decode(digits.at(start)?).at(start)?;
                self.unpack_bits(data, shape.unwrap_or_default(), element)
                    .at(start)?
            }
            None => self.pack(&literals, element)?,
        };
        self.cx.dense_elements_attr(ty, &data).at(start)
    }

    /// In hex, one-bit elements come eight to a byte, and a splat of them is `00` or `FF`.
    fn unpack_bits(&self, data: Vec<u8>, shape: &[i64], element: Type) -> Result<Vec<u8>, &str> {
        if !matches!(element.kind(self.cx), TypeKind::Integer(integer) if integer.width == 1) {
            return Ok(data);
        }
        let count = shape
            .iter()
            .fold(1usize, |count, &size| count.saturating_mul(size as usize));
        match data[..] {
            [byte @ (0 | 0xFF)] => Ok(vec![byte & 1]),
            _ if data.len() != count.div_ceil(8) => Err("the hex data does not fit the type"),
            _ => Ok((0..count)
                .map(|bit| data[bit / 8] >> (bit % 8) & 1)
                .collect()),
        }
    }

    /// Appends a number, or the numbers of nested lists, and returns their shape.
    fn nested_literals(&mut self, literals: &mut Vec<Literal<'a>>) -> Result<Vec<i64>> {
        match self.peek() {
            b'[' => {}
            b'(' | b'"' => return Err(self.error("only integer and float elements are supported")),
            _ => {
                literals.push(self.literal()?);
                return Ok(Vec::new());
            }
        }
        let mut inner = None;
        let rows = self.list("[", "]", |p| {
            let (start, shape) = (p.offset(), p.nested(|p| p.nested_literals(literals))?);
            if *inner.get_or_insert_with(|| shape.clone()) != shape {
                return Err(Diagnostic::new(
                    start,
                    "the rows of dense elements differ in shape",
                ));
            }
            Ok(())
        })?;
        Ok(std::iter::once(rows.len() as i64)
            .chain(inner.into_iter().flatten())
            .collect())
    }
}
