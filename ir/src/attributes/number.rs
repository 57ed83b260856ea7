//! Numbers as a parser has them, on their way to an attribute or into a dense one.

use crate::{Attribute, FloatAttr, IntegerAttr, IntegerValue, IrContext, Result, Type};

/// A number that has no type yet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number<'a> {
    /// As for [`IrContext::integer_attr`].
    Integer(i128),
    /// As for [`IrContext::parse_integer_attr`].
    IntegerText(&'a str),
    /// As for [`IrContext::float_attr`].
    Float(f64),
    /// As for [`IrContext::float_attr_from_bits`].
    FloatBits(u128),
}

/// # Numbers of either kind
impl IrContext {
    /// The integer or float attribute for `number`.
    pub fn number_attr(&self, ty: Type, number: Number<'_>) -> Result<Attribute> {
        let intern = |value: IntegerValue<'_>| Attribute::get(self, IntegerAttr { ty, value });
        match number {
            Number::Integer(value) => self.with_integer(ty, value, intern),
            Number::IntegerText(text) => self.with_parsed_integer(ty, text, intern),
            Number::Float(value) => self.float_attr(ty, value),
            Number::FloatBits(bits) => self.float_attr_from_bits(ty, bits),
        }
    }

    /// Appends what [`pack_element`](Self::pack_element) would for that attribute, and interns nothing.
    pub fn pack_number(&self, ty: Type, number: Number<'_>, data: &mut Vec<u8>) -> Result<()> {
        let pack = |value: IntegerValue<'_>| IntegerAttr { ty, value }.pack(self, data);
        let bits = match number {
            Number::Integer(value) => return self.with_integer(ty, value, pack),
            Number::IntegerText(text) => return self.with_parsed_integer(ty, text, pack),
            Number::Float(value) => self.float_format(ty)?.round(value)?,
            Number::FloatBits(bits) => bits,
        };
        let float = FloatAttr { ty, bits };
        float.verify(self)?;
        float.pack(self, data)
    }
}
