//! Dense arrays, and dense, sparse and resource elements.

use std::borrow::Cow;

use uniquer_ir::{Attribute, ComplexType, OpaqueType, Type};

use super::Parser;
use super::numbers::Literal;
use crate::diagnostic::{At, Diagnostic, Result};
use crate::ir::Offset;

/// Elements whose type is not known yet.
#[derive(Default)]
struct Elements<'a> {
    offset: Offset,
    /// That of the nested lists, or none for one element that stands for all.
    shape: Vec<i64>,
    /// With two for each complex element.
    numbers: Vec<Literal<'a>>,
    complex_count: usize,
    strings: Vec<Cow<'a, [u8]>>,
}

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

    /// `<[1, 2]> : vector<2xi32>`
    pub(super) fn dense_elements(&mut self) -> Result<Attribute> {
        let offset = self.offset();
        let elements = self.between("<", ">", |p| match p.peek() {
            b'>' => Ok(Elements::default()),
            _ => p.elements(),
        })?;
        let ty = self.after(":", Self::ty)?;
        match ty.isa::<OpaqueType>(self.cx) {
            true => self.opaque_elements("dense", offset, ty),
            false => self.typed_elements(Elements { offset, ..elements }, ty),
        }
    }

    /// `<indices, values> : tensor<2x2xi32>`
    pub(super) fn sparse_elements(&mut self) -> Result<Attribute> {
        let (cx, start) = (self.cx, self.offset());
        let written = self.between("<", ">", |p| match p.peek() {
            b'>' => Ok(None),
            _ => Ok(Some((p.elements()?, p.after(",", Self::elements)?))),
        })?;
        let ty = self.after(":", Self::ty)?;
        if ty.isa::<OpaqueType>(cx) {
            return self.opaque_elements("sparse", start, ty);
        }
        let (shape, element) = self.ranked(ty, start)?;
        let one_row = [written.is_some().into(), shape.len() as i64];
        let (indices, values) = written.unwrap_or_default();
        let mut tensor = |elements: Elements<'a>, implied: &[i64], element| {
            let shape = if elements.shape.is_empty() {
                implied
            } else {
                &elements.shape
            };
            let ty = cx.tensor_type(Some(shape), element, None).at(start)?;
            self.typed_elements(elements, ty)
        };
        let count = *indices.shape.first().unwrap_or(&one_row[0]);
        let indices = tensor(indices, &one_row, cx.i64_type())?;
        let values = tensor(values, &[count], element)?;
        cx.sparse_elements_attr(ty, indices, values).at(start)
    }

    /// `<key> : tensor<2xi32>`
    pub(super) fn dense_resource(&mut self) -> Result<Attribute> {
        let start = self.offset();
        let key = self.between("<", ">", Self::resource_key)?;
        let (cx, ty) = (self.cx, self.after(":", Self::ty)?);
        match ty.isa::<OpaqueType>(cx) {
            true => self.opaque_elements("dense_resource", start, ty),
            false => cx.dense_resource_attr(ty, cx.string_attr(key)).at(start),
        }
    }

    pub(super) fn resource_key(&mut self) -> Result<Cow<'a, [u8]>> {
        match self.peek() {
            b'"' => self.string(),
            _ => self.identifier_or_string("the key of a resource"),
        }
    }

    /// The shape and the element type.
    fn ranked(&self, ty: Type, offset: Offset) -> Result<(&'a [i64], Type)> {
        match ty.kind(self.cx).shape_and_element() {
            Some((Some(shape), element)) => Ok((shape, element)),
            _ => Err(Diagnostic::new(
                offset,
                "elements need a tensor, vector or memref of static shape",
            )),
        }
    }

    /// One string alone holds the bytes of numbers in hexadecimal.
    fn typed_elements(&mut self, elements: Elements<'a>, ty: Type) -> Result<Attribute> {
        let Elements {
            offset,
            shape: written,
            numbers,
            complex_count,
            strings,
        } = elements;
        let (cx, (shape, element)) = (self.cx, self.ranked(ty, offset)?);
        if !written.is_empty() && shape != written {
            let message = format!("the elements have shape {written:?}, unlike their type");
            return Err(Diagnostic::new(offset, message));
        }
        let complex = element.cast::<ComplexType>(cx);
        let scalar = complex.map_or(element, |complex| complex.element);
        let is_numeric = scalar.bit_width(cx).is_some();
        let needed_in_pairs = if complex.is_some() { numbers.len() } else { 0 };
        let data = match &strings[..] {
            _ if !is_numeric && numbers.is_empty() => {
                let strings = Vec::from_iter(strings.iter().map(|string| cx.string_attr(string)));
                return cx.dense_strings_attr(ty, &strings).at(offset);
            }
            [text] if written.is_empty() => {
                let digits = text
                    .strip_prefix(b"0x")
                    .ok_or("a string of numbers starts with `0x`");
                let data = hex::decode(digits.at(offset)?).at(offset)?;
                unpack_bits(data, shape, element.bit_width(cx)).at(offset)?
            }
            [] if complex_count * 2 == needed_in_pairs => self.pack(&numbers, scalar)?,
            _ => {
                let message = format!("these are not elements of type {}", element.brief(cx));
                return Err(Diagnostic::new(offset, message));
            }
        };
        cx.dense_elements_attr(ty, &data).at(offset)
    }

    fn elements(&mut self) -> Result<Elements<'a>> {
        let mut elements = Elements {
            offset: self.offset(),
            ..Elements::default()
        };
        elements.shape = self.nested_elements(&mut elements)?;
        Ok(elements)
    }

    /// Appends an element, or those of nested lists, and returns their shape.
    fn nested_elements(&mut self, elements: &mut Elements<'a>) -> Result<Vec<i64>> {
        match self.peek() {
            b'[' => return self.rows(elements),
            b'"' => elements.strings.push(self.string()?),
            b'(' => {
                let real = self.after("(", Self::literal)?;
                elements
                    .numbers
                    .extend([real, self.between(",", ")", Self::literal)?]);
                elements.complex_count += 1;
            }
            _ => elements.numbers.push(self.literal()?),
        }
        Ok(Vec::new())
    }

    fn rows(&mut self, elements: &mut Elements<'a>) -> Result<Vec<i64>> {
        let mut inner = None;
        let rows = self.list("[", "]", |p| {
            let (start, shape) = (p.offset(), p.nested(|p| p.nested_elements(elements))?);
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

/// In hexadecimal, one-bit elements come eight to a byte, and a splat of them is `00` or `FF`.
fn unpack_bits(data: Vec<u8>, shape: &[i64], width: Option<u32>) -> Result<Vec<u8>, &'static str> {
    let count = shape
        .iter()
        .fold(1usize, |count, &size| count.saturating_mul(size as usize));
    match (width, &data[..]) {
        (Some(0), []) => Ok(vec![0]),
        (Some(1), [byte @ (0 | 0xFF)]) => Ok(vec![byte & 1]),
        (Some(1), _) if data.len() != count.div_ceil(8) => {
            Err("the hex data does not fit the type")
        }
        (Some(1), _) => Ok((0..count)
            .map(|bit| data[bit / 8] >> (bit % 8) & 1)
            .collect()),
        _ => Ok(data),
    }
}
