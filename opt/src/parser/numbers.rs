//! Numbers, alone and in dense arrays and dense elements.

use std::str::FromStr;

use uniquer_ir::{Attribute, Type, TypeKind};

use super::Parser;
use super::tokens::run_length;
use crate::diagnostic::{At, Diagnostic, Result};
use crate::ir::Offset;

/// A number whose type is not known yet.
#[derive(Clone, Copy)]
pub struct Literal<'a> {
    pub offset: Offset,
    negative: bool,
    digits: &'a str,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Decimal,
    Hexadecimal,
    Float,
    Bool,
}

impl Literal<'_> {
    fn magnitude(self) -> Option<u128> {
        match self.form {
            Form::Decimal => self.digits.parse().ok(),
            Form::Hexadecimal => u128::from_str_radix(&self.digits[2..], 16).ok(),
            Form::Float | Form::Bool => None,
        }
    }

    /// The value, if it is an integer that `T` can hold.
    pub fn to_integer<T: TryFrom<i128>>(self) -> Result<T> {
        let magnitude = self
            .magnitude()
            .and_then(|magnitude| i128::try_from(magnitude).ok());
        let value = magnitude.map(|magnitude| if self.negative { -magnitude } else { magnitude });
        value
            .and_then(|value| value.try_into().ok())
            .ok_or_else(|| {
                let ty = std::any::type_name::<T>();
                Diagnostic::new(
                    self.offset,
                    format_args!("expected an integer that fits in {ty}"),
                )
            })
    }
}

impl<'a> Parser<'a> {
    /// Decimal digits alone, so that `0xf32` in a shape is 0 times `f32`.
    pub(super) fn decimal<T: FromStr>(&mut self) -> Result<T> {
        let start = self.offset();
        match run_length(self.rest(), |byte| byte.is_ascii_digit()) {
            0 => Err(self.expected("a number")),
            length => self
                .take(length)
                .parse()
                .map_err(|_| "the number is too large")
                .at(start),
        }
    }

    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        self.literal()?.to_integer()
    }

    pub fn literal(&mut self) -> Result<Literal<'a>> {
        let (offset, negative) = (self.offset(), self.eat("-"));
        let rest = self.rest();
        let digits_end = |from| from + run_length(&rest[from..], |byte| byte.is_ascii_digit());
        let (form, length) = match rest {
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => (
                Form::Hexadecimal,
                2 + run_length(&rest[2..], |byte| byte.is_ascii_hexdigit()),
            ),
            [b'0'..=b'9', ..] => match digits_end(0) {
                whole if rest.get(whole) != Some(&b'.') => (Form::Decimal, whole),
                whole => {
                    let fraction = digits_end(whole + 1);
                    let end = match rest[fraction..] {
                        [b'e' | b'E', b'0'..=b'9', ..]
                        | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_end(fraction + 2),
                        _ => fraction,
                    };
                    (Form::Float, end)
                }
            },
            _ => match self.peek_identifier() {
                word @ ("true" | "false") if !negative => (Form::Bool, word.len()),
                _ => return Err(self.expected("a number")),
            },
        };
        Ok(Literal {
            offset,
            negative,
            digits: self.take(length),
            form,
        })
    }

    pub(super) fn number_attribute(&mut self) -> Result<Attribute> {
        let literal = self.literal()?;
        let default = if literal.form == Form::Float {
            self.cx.f64_type()
        } else {
            self.cx.i64_type()
        };
        let ty = self.if_after(":", Self::ty)?.unwrap_or(default);
        self.typed(literal, ty)
    }

    fn typed(&mut self, literal: Literal<'_>, ty: Type) -> Result<Attribute> {
        let Literal {
            offset,
            negative,
            digits,
            form,
        } = literal;
        let (cx, kind) = (self.cx, ty.kind(self.cx));
        if let TypeKind::Integer(integer) = kind {
            self.spend(integer.width as usize / 8, offset)?;
        }
        let attribute = match (form, kind) {
            (Form::Decimal | Form::Hexadecimal, TypeKind::Integer(_) | TypeKind::Index(_)) => {
                match literal.to_integer() {
                    Ok(value) => cx.integer_attr(ty, value),
                    Err(_) if negative => cx.parse_integer_attr(ty, &format!("-{digits}")),
                    Err(_) => cx.parse_integer_attr(ty, digits),
                }
            }
            (Form::Bool, TypeKind::Integer(integer)) if integer.width == 1 => {
                let is_signed = integer.signedness == uniquer_ir::Signedness::Signed;
                cx.integer_attr(
                    ty,
                    i128::from(digits == "true") * if is_signed { -1 } else { 1 },
                )
            }
            (Form::Float, TypeKind::Float(_)) => {
                let value: f64 = digits.parse().at(offset)?;
                cx.float_attr(ty, if negative { -value } else { value })
            }
            (Form::Hexadecimal, TypeKind::Float(_)) if !negative => {
                let bits = literal
                    .magnitude()
                    .ok_or("too many bits for a float")
                    .at(offset)?;
                cx.float_attr_from_bits(ty, bits)
            }
            _ => {
                let is_float = matches!(kind, TypeKind::Float(_));
                let hint = if is_float {
                    "; a float needs a decimal point"
                } else {
                    ""
                };
                let message = format!("this is not a value of type `{}`{hint}", ty.display(cx));
                return Err(Diagnostic::new(offset, message));
            }
        };
        attribute.at(offset)
    }

    /// The bytes of these numbers as elements of type `element`.
    pub fn pack(&mut self, literals: &[Literal<'_>], element: Type) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        for &literal in literals {
            self.cx
                .pack_element(self.typed(literal, element)?, &mut data)
                .at(literal.offset)?;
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
            TypeKind::MemRef(memref) => (memref.shape, memref.element),
            _ => {
                return Err(Diagnostic::new(start, "dense elements need a shaped type"));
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
