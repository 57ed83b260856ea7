//! Number literals.

use std::str::FromStr;

use uniquer_ir::{Attribute, IrContext, Number, Type, TypeKind};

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
        self.with_number(literal, ty, |cx, number| cx.number_attr(ty, number))
    }

    /// Reads a literal as a number of type `ty`, and passes it on.
    pub(super) fn with_number<T>(
        &mut self,
        literal: Literal<'_>,
        ty: Type,
        then: impl FnOnce(&IrContext, Number<'_>) -> uniquer_ir::Result<T>,
    ) -> Result<T> {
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
        let number = match (form, kind) {
            (Form::Decimal | Form::Hexadecimal, TypeKind::Integer(_) | TypeKind::Index(_)) => {
                match literal.to_integer() {
                    Ok(value) => Number::Integer(value),
                    Err(_) if negative => Number::IntegerText(&format!("-{digits}")),
                    Err(_) => Number::IntegerText(digits),
                }
            }
            (Form::Bool, TypeKind::Integer(integer)) if integer.width == 1 => {
                let is_signed = integer.signedness == uniquer_ir::Signedness::Signed;
                Number::Integer(i128::from(digits == "true") * if is_signed { -1 } else { 1 })
            }
            (Form::Float, TypeKind::Float(_)) => {
                let value: f64 = digits.parse().at(offset)?;
                Number::Float(if negative { -value } else { value })
            }
            (Form::Hexadecimal, TypeKind::Float(_)) if !negative => {
                let bits = literal
                    .magnitude()
                    .ok_or("too many bits for a float")
                    .at(offset)?;
                Number::FloatBits(bits)
            }
            _ => {
                let is_float = matches!(kind, TypeKind::Float(_));
                let hint = if is_float {
                    "; a float needs a decimal point"
                } else {
                    ""
                };
                let message = format!("this is not a value of type {}{hint}", ty.brief(cx));
                return Err(Diagnostic::new(offset, message));
            }
        };
        then(cx, number).at(offset)
    }
}
