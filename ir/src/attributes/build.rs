//! The constructors of the simpler builtin attributes.

use uniquer::Trace;

use super::StoredAttribute;
use crate::error::or_panic;
use crate::{
    AffineConstraint, AffineExpr, AffineMap, AffineSet, ArrayAttr, Attribute, DistinctAttr,
    IrContext, Result, StridedLayoutAttr, StringAttr, SymbolRefAttr, Type, TypeAttr, UnitAttr,
    UnknownLoc,
};

/// Attributes that are interned with the context, and need no lookup.
#[derive(Clone, Trace)]
pub(crate) struct CommonAttributes {
    unit: Attribute,
    booleans: [Attribute; 2],
    pub(super) empty_dictionary: Attribute,
    pub(super) unknown_loc: Attribute,
}

impl CommonAttributes {
    pub fn new(cx: &uniquer::Context, i1: Type) -> Self {
        let intern = |stored| Attribute(cx.intern_owned(stored).id());
        let boolean = |small| {
            intern(StoredAttribute::Integer {
                ty: i1,
                small,
                big: None,
            })
        };
        let entries = Default::default();
        Self {
            unit: intern(StoredAttribute::Unit(UnitAttr)),
            booleans: [0, -1].map(boolean),
            empty_dictionary: intern(StoredAttribute::Dictionary { entries }),
            unknown_loc: intern(StoredAttribute::UnknownLoc(UnknownLoc)),
        }
    }
}

/// # Builtin attributes
impl IrContext {
    /// `unit`
    #[inline]
    pub fn unit_attr(&self) -> Attribute {
        self.shared.common.attributes.unit
    }

    /// `true` or `false`, which are the integers of type `i1`.
    #[inline]
    pub fn bool_attr(&self, value: bool) -> Attribute {
        self.shared.common.attributes.booleans[usize::from(value)]
    }

    /// A string of type `none`.
    #[inline]
    pub fn string_attr(&self, bytes: impl AsRef<[u8]>) -> Attribute {
        let bytes = bytes.as_ref();
        or_panic(Attribute::get(self, StringAttr { bytes, ty: None }))
    }

    /// A string of any type.
    #[track_caller]
    pub fn typed_string_attr(&self, bytes: impl AsRef<[u8]>, ty: Type) -> Attribute {
        let (bytes, ty) = (bytes.as_ref(), self.unless_none(Some(ty)));
        or_panic(Attribute::get(self, StringAttr { bytes, ty }))
    }

    /// A type as a constant.
    #[inline]
    #[track_caller]
    pub fn type_attr(&self, ty: Type) -> Attribute {
        or_panic(Attribute::get(self, TypeAttr { ty }))
    }

    /// A list of attributes.
    #[inline]
    #[track_caller]
    pub fn array_attr(&self, elements: &[Attribute]) -> Attribute {
        or_panic(Attribute::get(self, ArrayAttr { elements }))
    }

    /// `@root::@nested`. Every name must be a string.
    #[inline]
    pub fn symbol_ref_attr(&self, root: Attribute, nested: &[Attribute]) -> Result<Attribute> {
        Attribute::get(self, SymbolRefAttr { root, nested })
    }

    /// An affine map. The results may use only the dimensions and symbols that it declares.
    #[inline]
    pub fn affine_map_attr(
        &self,
        dims: u32,
        symbols: u32,
        results: &[AffineExpr],
    ) -> Result<Attribute> {
        Attribute::get(
            self,
            AffineMap {
                dims,
                symbols,
                results,
            },
        )
    }

    /// An affine set, with variables as for a map. No constraints are the same as `0 == 0`.
    pub fn affine_set_attr(
        &self,
        dims: u32,
        symbols: u32,
        constraints: &[AffineConstraint],
    ) -> Result<Attribute> {
        let constraints = match constraints {
            [] => &[AffineConstraint {
                expr: self.affine_constant(0).expr(),
                is_equality: true,
            }],
            _ => constraints,
        };
        Attribute::get(
            self,
            AffineSet {
                dims,
                symbols,
                constraints,
            },
        )
    }

    /// A strided memref layout.
    #[inline]
    pub fn strided_layout_attr(&self, offset: i64, strides: &[i64]) -> Attribute {
        or_panic(Attribute::get(self, StridedLayoutAttr { offset, strides }))
    }

    /// A new attribute on every call. Printing numbers them in the order in which they appear.
    #[track_caller]
    pub fn distinct_attr(&self, referenced: Attribute) -> Attribute {
        let identity = self.new_distinct_identity();
        or_panic(Attribute::get(
            self,
            DistinctAttr {
                referenced,
                identity,
            },
        ))
    }

    #[inline]
    pub(crate) fn unless_none(&self, ty: Option<Type>) -> Option<Type> {
        ty.filter(|&ty| ty != self.none_type())
    }
}
