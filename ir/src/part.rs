//! A type or an attribute, for code that walks through both.

use uniquer::Trace;

use crate::{Attribute, IrContext, Result, Type};

/// A type or an attribute. Either can be a parameter of the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Trace)]
pub enum Part {
    /// A type.
    Type(Type),
    /// An attribute.
    Attribute(Attribute),
}

impl Part {
    /// Visits the types and attributes that are this one's own parameters, in printing order.
    ///
    /// An identified struct's elements count, so a recursive walk must remember where it has been.
    pub fn for_each_child(self, cx: &IrContext, visit: impl FnMut(Part)) {
        match self {
            Self::Type(ty) => ty.kind(cx).for_each_child(visit),
            Self::Attribute(attr) => attr.kind(cx).for_each_child(visit),
        }
    }

    #[inline(always)]
    pub(crate) fn check_owner(self, cx: &IrContext) -> Result<()> {
        match self {
            Self::Type(ty) => cx.resolve(ty.0).map(drop)?,
            Self::Attribute(attr) => cx.resolve(attr.0).map(drop)?,
        }
        Ok(())
    }

    pub(crate) fn is_inherited(self, cx: &IrContext) -> bool {
        match self {
            Self::Type(ty) => cx.is_inherited(ty.0),
            Self::Attribute(attr) => cx.is_inherited(attr.0),
        }
    }
}

impl From<Type> for Part {
    #[inline]
    fn from(ty: Type) -> Self {
        Self::Type(ty)
    }
}

impl From<Attribute> for Part {
    #[inline]
    fn from(attr: Attribute) -> Self {
        Self::Attribute(attr)
    }
}

/// The handles of a slice or an `Option`, as parts.
#[inline]
pub(crate) fn parts<'a, H: Copy + Into<Part> + 'a>(
    handles: impl IntoIterator<Item = &'a H>,
) -> impl Iterator<Item = Part> {
    handles.into_iter().map(|&handle| handle.into())
}
