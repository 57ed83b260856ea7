//! The contents of tensors, vectors and memrefs, other than packed numbers.

use uniquer::Trace;

use crate::error::{ensure, refuse};
use crate::{
    AttrKind, Attribute, ComplexType, DYNAMIC, DenseElementsAttr, IrContext, Result, Type,
};

/// Contents whose element type is not a number's, as one string for each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DenseStringsAttr<'a> {
    /// The tensor, vector or memref type.
    pub ty: Type,
    /// The strings in row-major order. If they are all the same, there is only one.
    pub strings: &'a [Attribute],
}

/// Contents that are zero except at the listed places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct SparseElementsAttr {
    /// The tensor, vector or memref type.
    pub ty: Type,
    /// Dense elements of `i64`, with a row of coordinates for each value. For a type of rank 1 they
    /// may be one list.
    pub indices: Attribute,
    /// Dense elements or dense strings of rank 1.
    pub values: Attribute,
}

/// Contents that are kept outside the context, under a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct DenseResourceAttr {
    /// The tensor, vector or memref type, of any shape.
    pub ty: Type,
    /// The key, a string.
    pub key: Attribute,
}

/// The shape and the element type of a type that can have its contents listed.
pub(crate) fn static_layout(cx: &IrContext, ty: Type) -> Result<(&[i64], Type)> {
    match ty.try_kind(cx)?.shape_and_element() {
        Some((Some(shape), element)) if !shape.contains(&DYNAMIC) => Ok((shape, element)),
        _ => refuse!(
            "elements need a tensor, vector or memref of static shape, not {}",
            ty.brief(cx)
        ),
    }
}

pub(super) fn element_count(shape: &[i64]) -> u64 {
    let sizes = shape.iter().map(|&size| size as u64);
    sizes.fold(1, u64::saturating_mul)
}

/// Checks that `data` has every element of `ty` or one, each of `size` items, and returns the first
/// alone if they are all the same.
pub(super) fn collapse<'a, T: PartialEq>(
    cx: &IrContext,
    ty: Type,
    data: &'a [T],
    size: usize,
) -> Result<&'a [T]> {
    let (given, needed) = (data.len() / size, element_count(static_layout(cx, ty)?.0));
    ensure!(
        given == 1 || given as u64 == needed,
        "{} has {needed} elements, not {given}",
        ty.brief(cx)
    );
    let is_splat = given > 1 && data[size..] == data[..data.len() - size];
    Ok(if is_splat { &data[..size] } else { data })
}

impl DenseStringsAttr<'_> {
    pub(super) fn verify(self, cx: &IrContext) -> Result<()> {
        let (_, element) = static_layout(cx, self.ty)?;
        ensure!(
            element.bit_width(cx).is_none() && !element.isa::<ComplexType>(cx),
            "elements of the type {} are numbers, not strings",
            element.brief(cx)
        );
        for string in self.strings {
            string.expect_string(cx, "an element")?;
        }
        Ok(())
    }
}

impl SparseElementsAttr {
    pub(super) fn verify(self, cx: &IrContext) -> Result<()> {
        let (shape, element) = static_layout(cx, self.ty)?;
        let count = match self.values.kind(cx) {
            AttrKind::DenseElements(DenseElementsAttr { ty, .. })
            | AttrKind::DenseStrings(DenseStringsAttr { ty, .. })
                if let (&[count], theirs) = static_layout(cx, ty)?
                    && theirs == element =>
            {
                count
            }
            _ => refuse!("sparse values must be one list of {}", element.brief(cx)),
        };
        let rank = shape.len() as i64;
        let indices = match self.indices.kind(cx) {
            AttrKind::DenseElements(indices)
                if let (rows, index) = static_layout(cx, indices.ty)?
                    && index == cx.i64_type()
                    && (rows == [count, rank] || rank == 1 && rows == [count]) =>
            {
                indices
            }
            _ => refuse!("sparse indices must be {count} rows of {rank} coordinates of type `i64`"),
        };
        // One row stands for all the rows of a splat.
        let enough = shape.len().max(indices.data.len() / size_of::<i64>());
        let coordinates = indices.integers(cx).flatten().take(enough);
        for (coordinate, &size) in coordinates.zip(shape.iter().cycle()) {
            ensure!(
                (0..size.into()).contains(&coordinate),
                "the sparse coordinate {coordinate} is outside {}",
                self.ty.brief(cx)
            );
        }
        Ok(())
    }
}

impl DenseResourceAttr {
    pub(super) fn verify(self, cx: &IrContext) -> Result<()> {
        ensure!(
            self.ty.kind(cx).shape_and_element().is_some(),
            "a resource needs a tensor, vector or memref, not {}",
            self.ty.brief(cx)
        );
        self.key.expect_string(cx, "a resource's key").map(drop)
    }
}

/// # Other elements
impl IrContext {
    /// `dense<["a", "b"]> : ty`, from a string for every element or from one that stands for all.
    pub fn dense_strings_attr(&self, ty: Type, strings: &[Attribute]) -> Result<Attribute> {
        let strings = collapse(self, ty, strings, 1)?;
        Attribute::get(self, DenseStringsAttr { ty, strings })
    }

    /// `sparse<indices, values> : ty`; see [`SparseElementsAttr`].
    pub fn sparse_elements_attr(
        &self,
        ty: Type,
        indices: Attribute,
        values: Attribute,
    ) -> Result<Attribute> {
        Attribute::get(
            self,
            SparseElementsAttr {
                ty,
                indices,
                values,
            },
        )
    }

    /// `dense_resource<key> : ty`, where `key` is a string.
    pub fn dense_resource_attr(&self, ty: Type, key: Attribute) -> Result<Attribute> {
        Attribute::get(self, DenseResourceAttr { ty, key })
    }
}
