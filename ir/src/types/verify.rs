//! The rules that a builtin type must meet to be interned.

use crate::error::{ensure, refuse};
use crate::opaque::check_opaque;
use crate::{
    AttrKind, DYNAMIC, IntegerType, IrContext, MemRefType, Result, TensorType, Type, TypeKind,
    VectorType,
};

impl TypeKind<'_> {
    /// Runs after the children are known to belong to `cx`.
    #[inline(always)]
    pub(super) fn verify(self, cx: &IrContext) -> Result<()> {
        match self {
            Self::Integer(IntegerType { width, .. }) => ensure!(
                width <= IntegerType::MAX_WIDTH,
                "an integer type has at most {} bits, not {width}",
                IntegerType::MAX_WIDTH
            ),
            Self::Function(function) => ensure!(
                u32::try_from(function.inputs.len()).is_ok(),
                "a function type has at most {} inputs",
                u32::MAX
            ),
            Self::Complex(complex) => check_element(cx, "complex", complex.element, |kind| {
                matches!(kind, TypeKind::Integer(_) | TypeKind::Float(_))
            })?,
            Self::Vector(vector) => verify_vector(cx, vector)?,
            Self::Tensor(tensor) => verify_tensor(cx, tensor)?,
            Self::MemRef(memref) => verify_memref(cx, memref)?,
            Self::Opaque(opaque) => check_opaque(opaque.dialect, opaque.data, opaque.parts)?,
            Self::Dialect(value) => value.0.verify(cx)?,
            Self::Index(_) | Self::Float(_) | Self::None(_) | Self::Tuple(_) => {}
            Self::LiteralStruct(_) | Self::IdentifiedStruct(_) => {}
        }
        Ok(())
    }

    /// MLIR asks another dialect's type whether it can be an element. We take it that it can.
    fn is_vector_element(self) -> bool {
        use TypeKind::{Dialect, Float, Index, Integer, Opaque};
        matches!(
            self,
            Integer(_) | Index(_) | Float(_) | Opaque(_) | Dialect(_)
        )
    }

    fn is_array_element(self) -> bool {
        self.is_vector_element() || matches!(self, Self::Complex(_) | Self::Vector(_))
    }
}

fn check_element(
    cx: &IrContext,
    container: &str,
    element: Type,
    is_allowed: impl FnOnce(TypeKind<'_>) -> bool,
) -> Result<()> {
    ensure!(
        is_allowed(element.kind(cx)),
        "{} is not a valid {container} element type",
        element.brief(cx)
    );
    Ok(())
}

fn check_sizes(container: &str, shape: Option<&[i64]>) -> Result<()> {
    for &size in shape.unwrap_or_default() {
        ensure!(
            size >= 0 || size == DYNAMIC,
            "a {container} cannot have the negative size {size}"
        );
    }
    Ok(())
}

fn verify_vector(cx: &IrContext, vector: VectorType<'_>) -> Result<()> {
    for &size in vector.shape {
        ensure!(size != DYNAMIC, "a vector cannot have a dynamic size");
        ensure!(size > 0, "a vector's sizes must be positive, not {size}");
    }
    let (rank, flags) = (vector.shape.len(), vector.scalable.len());
    ensure!(
        flags == 0 || flags == rank,
        "a vector of rank {rank} cannot have {flags} scalable flags"
    );
    check_element(cx, "vector", vector.element, |kind| {
        kind.is_vector_element()
    })
}

fn verify_tensor(cx: &IrContext, tensor: TensorType<'_>) -> Result<()> {
    check_sizes("tensor", tensor.shape)?;
    ensure!(
        tensor.shape.is_some() || tensor.encoding.is_none(),
        "an unranked tensor cannot have an encoding"
    );
    check_element(cx, "tensor", tensor.element, |kind| {
        kind.is_array_element()
            || matches!(
                kind,
                TypeKind::LiteralStruct(_) | TypeKind::IdentifiedStruct(_)
            )
    })
}

fn verify_memref(cx: &IrContext, memref: MemRefType<'_>) -> Result<()> {
    check_sizes("memref", memref.shape)?;
    check_element(cx, "memref", memref.element, |kind| {
        kind.is_array_element() || matches!(kind, TypeKind::MemRef(_))
    })?;
    if let Some(layout) = memref.layout {
        let Some(rank) = memref.shape.map(<[i64]>::len) else {
            refuse!("an unranked memref cannot have a layout")
        };
        let dims = match layout.kind(cx) {
            AttrKind::AffineMap(map) => map.dims as usize,
            AttrKind::StridedLayout(strided) => strided.strides.len(),
            AttrKind::Opaque(_) | AttrKind::Dialect(_) => rank,
            _ => refuse!("{} is not a memref layout", layout.brief(cx)),
        };
        ensure!(
            dims == rank,
            "a memref of rank {rank} cannot have a layout of {dims} dimensions"
        );
    }
    if let Some(space) = memref.memory_space {
        use AttrKind::{Dialect, Dictionary, Integer, Opaque, String};
        ensure!(
            matches!(
                space.kind(cx),
                Integer(_) | String(_) | Dictionary(_) | Opaque(_) | Dialect(_)
            ),
            "{} is not a memory space",
            space.brief(cx)
        );
    }
    Ok(())
}
