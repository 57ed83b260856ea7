//! Printing of dense arrays and dense elements.

use super::Printer;
use crate::attributes::Packing;
use crate::error::or_panic;
use crate::{DenseArrayAttr, DenseElementsAttr, FloatType};

/// MLIR prints more elements than this as one hexadecimal string.
const MAX_LISTED: usize = 100;

impl Printer<'_> {
    pub(super) fn dense_array(&mut self, array: DenseArrayAttr<'_>) -> &mut Self {
        let packing = or_panic(Packing::of(self.cx, array.element));
        self.text("array<").ty(array.element);
        if !array.data.is_empty() {
            let elements = array.data.chunks(packing.element_size());
            self.text(": ")
                .list(elements, |p, bytes| p.element(packing, bytes));
        }
        self.text(">")
    }

    pub(super) fn dense_elements(&mut self, dense: DenseElementsAttr<'_>) -> &mut Self {
        let (shape, packing) = or_panic(dense.layout(self.cx));
        self.text("dense<");
        match dense.data.len() / packing.element_size() {
            0 => self,
            1 => self.element(packing, dense.data),
            2..=MAX_LISTED => self.nested_lists(shape, packing, dense.data),
            _ => self.hexadecimal(packing, dense.data),
        }
        .text(">")
    }

    fn nested_lists(&mut self, shape: &[i64], packing: Packing, data: &[u8]) -> &mut Self {
        // The number of lists that end, and begin, just before the element at `position`.
        let boundaries = |position: usize| {
            let spans = shape.iter().rev().scan(1, |span, &size| {
                *span *= size as usize;
                Some(*span)
            });
            spans
                .take_while(|&span| position.is_multiple_of(span))
                .count()
        };
        let elements = data.chunks(packing.element_size()).enumerate();
        self.list(elements, |p, (position, bytes)| {
            p.text(&"[".repeat(boundaries(position)))
                .element(packing, bytes)
                .text(&"]".repeat(boundaries(position + 1)))
        })
    }

    fn hexadecimal(&mut self, packing: Packing, data: &[u8]) -> &mut Self {
        self.text("\"0x");
        // MLIR keeps booleans eight to a byte.
        let per_byte = if packing.width == 1 && !packing.is_complex {
            8
        } else {
            1
        };
        for group in data.chunks(per_byte) {
            self.hex_byte(group.iter().rfold(0, |byte, bits| byte << 1 | bits));
        }
        self.text("\"")
    }

    fn element(&mut self, packing: Packing, bytes: &[u8]) -> &mut Self {
        if !packing.is_complex {
            return self.scalar(packing, bytes);
        }
        let (real, imaginary) = bytes.split_at(packing.scalar_size());
        self.text("(")
            .scalar(packing, real)
            .text(",")
            .scalar(packing, imaginary)
            .text(")")
    }

    fn scalar(&mut self, packing: Packing, bytes: &[u8]) -> &mut Self {
        if packing.scalar.isa::<FloatType>(self.cx) {
            self.float(packing.scalar, Packing::float_bits(bytes));
            self
        } else if packing.width == 1 {
            self.boolean(bytes != [0])
        } else {
            packing.with_integer(self.cx, bytes, |value| self.integer_value(value))
        }
    }
}
