//! Printing of dense arrays, and of dense and sparse elements.

use super::Printer;
use crate::attributes::{Packing, static_layout};
use crate::error::or_panic;
use crate::{
    AttrKind, Attribute, DenseArrayAttr, DenseElementsAttr, FloatType, SparseElementsAttr,
};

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

    /// Prints what stands between the angle brackets of dense elements or dense strings.
    pub(super) fn dense_contents(&mut self, dense: Attribute) -> &mut Self {
        match dense.kind(self.cx) {
            AttrKind::DenseElements(dense) => {
                let (shape, packing) = or_panic(dense.layout(self.cx));
                let elements = dense.data.chunks(packing.element_size());
                if elements.len() > MAX_LISTED {
                    return self.hexadecimal(packing, dense.data);
                }
                self.splat_or_lists(shape, elements, |p, bytes| p.element(packing, bytes))
            }
            AttrKind::DenseStrings(dense) => {
                let (shape, _) = or_panic(static_layout(self.cx, dense.ty));
                self.splat_or_lists(shape, dense.strings.iter(), |p, &string| {
                    p.string(p.bytes_of(string))
                })
            }
            _ => unreachable!("the attribute is dense"),
        }
    }

    pub(super) fn sparse_contents(&mut self, sparse: SparseElementsAttr) -> &mut Self {
        let cx = self.cx;
        let indices: DenseElementsAttr<'_> =
            sparse.indices.cast(cx).expect("the indices are dense");
        let (shape, _) = or_panic(indices.layout(cx));
        let mut coordinates = indices.integers(cx).flatten();
        // One number is read as one row, so MLIR's splat of several rows would not be read back.
        match *shape {
            [0, ..] => return self,
            [rows, 0] => self.text("[").list(0..rows, |p, _| p.text("[]")).text("]"),
            [1, ..] if indices.is_splat(cx) => self.list(coordinates.next(), Self::integer),
            _ => self.nested_lists(shape, coordinates, Self::integer),
        };
        self.text(", ").dense_contents(sparse.values)
    }

    fn splat_or_lists<T>(
        &mut self,
        shape: &[i64],
        elements: impl ExactSizeIterator<Item = T>,
        print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        let shape = if elements.len() == 1 { &[] } else { shape };
        self.nested_lists(shape, elements, print)
    }

    fn nested_lists<T>(
        &mut self,
        shape: &[i64],
        elements: impl Iterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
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
        self.list(elements.enumerate(), |p, (position, element)| {
            p.text(&"[".repeat(boundaries(position)));
            print(p, element).text(&"]".repeat(boundaries(position + 1)))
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
