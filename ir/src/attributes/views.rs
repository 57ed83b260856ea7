//! The parameters of the simpler builtin kinds of attribute.

use std::fmt;
use std::hash::{Hash, Hasher};

use uniquer::{Mapper, Printer, Schema, Trace};

use crate::kinds::eq_by_fields;
use crate::{AffineExpr, AffineKind, Attribute, IrContext, Type};

/// An attribute whose presence is all that it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct UnitAttr;

/// A string of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StringAttr<'a> {
    /// The bytes, which need not be UTF-8.
    pub bytes: &'a [u8],
    /// The type, unless it is the default, `none`.
    pub ty: Option<Type>,
}

impl Hash for StringAttr<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        // A whole key needs no length prefix, and the usual untyped string is hashed in one call.
        state.write(self.bytes);
        if let Some(ty) = self.ty {
            ty.hash(state);
        }
    }
}

/// A type, as a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct TypeAttr {
    /// The type.
    pub ty: Type,
}

/// A list of attributes of any kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayAttr<'a> {
    /// The attributes.
    pub elements: &'a [Attribute],
}

/// A reference to a symbol, perhaps inside other symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolRefAttr<'a> {
    /// The outermost name, a string.
    pub root: Attribute,
    /// The names inside it, outermost first, each a string.
    pub nested: &'a [Attribute],
}

/// A function from dimensions and symbols to a list of affine expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap<'a> {
    /// The number of dimensions.
    pub dims: u32,
    /// The number of symbols.
    pub symbols: u32,
    /// The results.
    pub results: &'a [AffineExpr],
}

impl AffineMap<'_> {
    /// Whether the results are the dimensions, in order.
    pub fn is_identity(self, cx: &IrContext) -> bool {
        let dims = (0..self.dims).map(AffineKind::Dim);
        dims.eq(self.results.iter().map(|&result| cx.affine(result).kind()))
    }
}

/// The points that meet every one of some affine constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AffineSet<'a> {
    /// The number of dimensions.
    pub dims: u32,
    /// The number of symbols.
    pub symbols: u32,
    /// At least one constraint.
    pub constraints: &'a [AffineConstraint],
}

/// `expr >= 0` or `expr == 0`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct AffineConstraint {
    /// What is compared with 0.
    pub expr: AffineExpr,
    /// Whether it must be 0, rather than at least 0.
    pub is_equality: bool,
}

/// A memref's layout as an offset and a stride for each dimension, in elements.
#[derive(Clone, Copy, Debug)]
pub struct StridedLayoutAttr<'a> {
    /// The offset, or [`DYNAMIC`](crate::DYNAMIC).
    pub offset: i64,
    /// The strides, each perhaps [`DYNAMIC`](crate::DYNAMIC).
    pub strides: &'a [i64],
}

eq_by_fields!(StridedLayoutAttr { offset; strides });

/// An attribute that equals no other, whatever it refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DistinctAttr {
    /// The payload.
    pub referenced: Attribute,
    /// Depends on thread timing, so it is never shown.
    pub(super) identity: u64,
}

impl Trace for DistinctAttr {
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        let referenced = self.referenced.map_handles(mapper);
        Self {
            referenced,
            ..*self
        }
    }

    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.referenced.fmt_resolved(printer, f)
    }

    fn describe(schema: &mut Schema) {
        schema.define::<Self>("DistinctAttr", <(Attribute, u64)>::describe);
    }
}
