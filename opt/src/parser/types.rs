//! Builtin types.

use uniquer_ir::{AffineMap, DYNAMIC, FloatType, Signedness, StridedLayoutAttr, Type};

use super::Parser;
use crate::diagnostic::{At, Diagnostic, Result};
use crate::ir::List;
use crate::upstream::LONGEST_PLAIN_TUPLE;

impl Parser<'_> {
    pub fn ty(&mut self) -> Result<Type> {
        self.nested(|p| match p.peek() {
            b'(' => {
                let (inputs, results) = p.signature()?;
                Ok(p.cx.function_type(&inputs, &results))
            }
            b'!' => p.dialect_type(),
            _ => p.keyword_type(),
        })
    }

    /// `(inputs) -> results`
    pub fn signature(&mut self) -> Result<(List<Type>, List<Type>)> {
        Ok((
            self.list("(", ")", Self::ty)?,
            self.after("->", Self::result_types)?,
        ))
    }

    /// One type, or a list in parentheses.
    pub fn result_types(&mut self) -> Result<List<Type>> {
        match self.peek() {
            b'(' => self.list("(", ")", Self::ty),
            _ => Ok(List::from([self.ty()?])),
        }
    }

    fn keyword_type(&mut self) -> Result<Type> {
        let (cx, start) = (self.cx, self.offset());
        let word = self.identifier("a type")?;
        match word {
            "index" => Ok(cx.index_type()),
            "none" => Ok(cx.none_type()),
            "tuple" => {
                let elements = self.list("<", ">", Self::ty)?;
                self.may_print_aliases |= elements.len() > LONGEST_PLAIN_TUPLE;
                Ok(cx.tuple_type(&elements))
            }
            "complex" => cx.complex_type(self.between("<", ">", Self::ty)?).at(start),
            "vector" => self.between("<", ">", Self::vector_type)?.at(start),
            "tensor" => self.between("<", ">", Self::tensor_type)?.at(start),
            "memref" => self.between("<", ">", Self::memref_type)?.at(start),
            _ => match (integer_keyword(word), FloatType::from_name(word)) {
                (Some((width, signedness)), _) => cx.integer_type(width, signedness).at(start),
                (_, Some(float)) => Ok(cx.float_type(float)),
                _ => Err(Diagnostic::new(
                    start,
                    format_args!("`{word}` is not a known type"),
                )),
            },
        }
    }

    fn vector_type(&mut self) -> Result<uniquer_ir::Result<Type>> {
        let (mut shape, mut scalable) = (List::new(), List::new());
        while matches!(self.peek(), b'0'..=b'9' | b'[') {
            let is_scalable = self.eat("[");
            shape.push(self.decimal()?);
            scalable.push(is_scalable);
            if is_scalable {
                self.expect("]")?;
            }
            self.times()?;
        }
        Ok(self.cx.scalable_vector_type(&shape, &scalable, self.ty()?))
    }

    fn tensor_type(&mut self) -> Result<uniquer_ir::Result<Type>> {
        let (shape, element) = (self.shape()?, self.ty()?);
        let encoding = self.if_after(",", Self::attribute)?;
        Ok(self.cx.tensor_type(shape.as_deref(), element, encoding))
    }

    fn memref_type(&mut self) -> Result<uniquer_ir::Result<Type>> {
        let cx = self.cx;
        let (shape, element) = (self.shape()?, self.ty()?);
        let (layout, space) = match self.if_after(",", Self::attribute)? {
            Some(first)
                if self.peek() == b','
                    || first.isa::<AffineMap>(cx)
                    || first.isa::<StridedLayoutAttr>(cx) =>
            {
                (Some(first), self.if_after(",", Self::attribute)?)
            }
            space => (None, space),
        };
        Ok(cx.memref_type(shape.as_deref(), element, layout, space))
    }

    /// `4x?x`, or `*x` for no rank.
    fn shape(&mut self) -> Result<Option<List<i64>>> {
        if self.eat("*") {
            return self.times().map(|()| None);
        }
        let mut shape = List::new();
        while matches!(self.peek(), b'0'..=b'9' | b'?') {
            shape.push(if self.eat("?") {
                DYNAMIC
            } else {
                self.decimal()?
            });
            self.times()?;
        }
        Ok(Some(shape))
    }

    /// The `x` of a shape, which unlike a keyword may run into what follows.
    fn times(&mut self) -> Result<()> {
        if self.peek() != b'x' {
            return Err(self.expected("`x` after a size"));
        }
        self.advance(1);
        Ok(())
    }
}

fn integer_keyword(word: &str) -> Option<(u32, Signedness)> {
    let (signedness, digits) = match word.as_bytes() {
        [b'i', ..] => (Signedness::Signless, &word[1..]),
        [b's', b'i', ..] => (Signedness::Signed, &word[2..]),
        [b'u', b'i', ..] => (Signedness::Unsigned, &word[2..]),
        _ => return None,
    };
    Some((digits.parse().ok()?, signedness))
}
