//! Types: the handle, its kinds, and how each kind is stored.

mod build;
mod structs;
mod verify;
mod views;

use smallvec::SmallVec;

pub(crate) use self::build::CommonTypes;
use self::structs::Slot;
pub(crate) use self::structs::StructEpoch;
pub use self::structs::{IdentifiedStruct, StructBody};
pub use self::views::*;
use crate::custom::Erased;
use crate::error::refuse;
use crate::kinds::kinds;
use crate::part::parts;
use crate::{Attribute, DialectValue, IrContext, OpaqueType, Part, Result};

/// Six elements fill an entry to one cache line, and hold most signatures without a second miss.
type TypeList = SmallVec<Type, 6>;

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<StoredType>() == 64);

kinds! {
    /// An interned type.
    ///
    /// ```
    /// use uniquer_ir::{IndexType, IntegerType, IrContext, TypeKind};
    ///
    /// let cx = IrContext::new();
    /// let ty = cx.i32_type();
    /// assert!(!ty.isa::<IndexType>(&cx));
    /// assert_eq!(ty.cast::<IntegerType>(&cx).unwrap().width, 32);
    /// std::assert_matches!(ty.kind(&cx), TypeKind::Integer(IntegerType { width: 32, .. }));
    /// ```
    handle Type;
    /// The kind of a [`Type`], with its parameters.
    views TypeKind<'a>;
    stored StoredType;
    plain {
        /// `i32`, `si8`, `ui1`
        Integer(IntegerType),
        /// `index`
        Index(IndexType),
        /// `f32`, `bf16`
        Float(FloatType),
        /// `none`
        None(NoneType),
        /// `complex<f32>`
        Complex(ComplexType),
    }
    borrowed {
        /// `(i32, i32) -> i1`
        Function(FunctionType<'a>) from key {
            types: TypeList = concatenate(key.inputs, key.results),
            inputs: u32 = key.inputs.len() as u32,
        } => {
            let (inputs, results) = types.split_at(*inputs as usize);
            FunctionType { inputs, results }
        },
        /// `tuple<i32, f32>`
        Tuple(TupleType<'a>) from key {
            elements: TypeList = TypeList::from(key.elements),
        } => TupleType { elements },
        /// `vector<2x[4]xf32>`
        Vector(VectorType<'a>) from key {
            shape: SmallVec<i64, 3> = SmallVec::from(key.shape),
            scalable: Box<[bool]> = key.scalable.into(),
            element: Type = key.element,
        } => VectorType { shape, scalable, element: *element },
        /// `tensor<?x4xf32>`
        Tensor(TensorType<'a>) from key {
            shape: SmallVec<i64, 4> = SmallVec::from(key.shape.unwrap_or_default()),
            is_ranked: bool = key.shape.is_some(),
            element: Type = key.element,
            encoding: Option<Attribute> = key.encoding,
        } => TensorType {
            shape: is_ranked.then_some(shape),
            element: *element,
            encoding: *encoding,
        },
        /// `memref<?x4xf32, strided<[4, 1]>, 1>`
        MemRef(MemRefType<'a>) from key {
            shape: SmallVec<i64, 3> = SmallVec::from(key.shape.unwrap_or_default()),
            is_ranked: bool = key.shape.is_some(),
            element: Type = key.element,
            layout: Option<Attribute> = key.layout,
            space: Option<Attribute> = key.memory_space,
        } => MemRefType {
            shape: is_ranked.then_some(shape),
            element: *element,
            layout: *layout,
            memory_space: *space,
        },
        /// `!unknown.handle<1>`
        Opaque(OpaqueType<'a>) from key {
            dialect: Box<str> = key.dialect.into(),
            data: Box<str> = key.data.into(),
            parts: Box<[Part]> = key.parts.into(),
        } => OpaqueType { dialect, data, parts },
        /// `!llvm.struct<(i32, f32)>`
        LiteralStruct(StructBody<'a>) from key {
            elements: TypeList = TypeList::from(key.elements),
            packed: bool = key.packed,
        } => StructBody { elements, packed: *packed },
        /// `!llvm.struct<"pair", (i32, f32)>`
        IdentifiedStruct(IdentifiedStruct<'a>) from key {
            name: Box<str> = key.name.into(),
            slot: Box<Slot> = Box::default(),
        } => IdentifiedStruct { name, slot: Some(slot) },
        /// A kind that a dialect added.
        Dialect(DialectValue<'a>) from key {
            value: Box<dyn Erased> = key.0.boxed(),
        } => DialectValue(&**value),
    }
}

impl StoredType {
    fn emptied(&self) -> Option<Self> {
        match self {
            Self::IdentifiedStruct { name, .. } => Some(Self::IdentifiedStruct {
                name: name.clone(),
                slot: Box::default(),
            }),
            Self::Dialect { value } => value.emptied().map(|value| Self::Dialect { value }),
            _ => None,
        }
    }

    fn fill(&self, complete: &Self, is_frozen: bool) -> bool {
        match (self, complete) {
            (
                Self::IdentifiedStruct { slot, .. },
                Self::IdentifiedStruct { slot: complete, .. },
            ) => slot.fill(complete, is_frozen),
            (Self::Dialect { value }, Self::Dialect { value: complete }) => {
                value.fill(&**complete, is_frozen)
            }
            _ => false,
        }
    }
}

#[inline]
fn concatenate(first: &[Type], second: &[Type]) -> TypeList {
    let mut types = TypeList::from(first);
    types.reserve_exact(second.len());
    second.iter().for_each(|&ty| types.push(ty));
    types
}

impl Type {
    /// The namespace of the dialect that the type belongs to: `builtin`, `llvm` for structs, or what
    /// an opaque type or a dialect's kind names.
    pub fn dialect_namespace(self, cx: &IrContext) -> &str {
        match self.kind(cx) {
            TypeKind::Opaque(opaque) => opaque.dialect,
            TypeKind::Dialect(value) => value.dialect(),
            TypeKind::LiteralStruct(_) | TypeKind::IdentifiedStruct(_) => "llvm",
            _ => "builtin",
        }
    }

    /// The element type of a complex, vector, tensor or memref type.
    #[inline]
    pub fn element_type(self, cx: &IrContext) -> Option<Type> {
        match self.kind(cx) {
            TypeKind::Complex(ComplexType { element })
            | TypeKind::Vector(VectorType { element, .. })
            | TypeKind::Tensor(TensorType { element, .. })
            | TypeKind::MemRef(MemRefType { element, .. }) => Some(element),
            _ => None,
        }
    }

    /// The same complex, vector, tensor or memref type with another element type.
    pub fn with_element_type(self, cx: &IrContext, element: Type) -> Result<Type> {
        match self.try_kind(cx)? {
            TypeKind::Complex(_) => Type::get(cx, ComplexType { element }),
            TypeKind::Vector(vector) => Type::get(cx, VectorType { element, ..vector }),
            TypeKind::Tensor(tensor) => Type::get(cx, TensorType { element, ..tensor }),
            TypeKind::MemRef(memref) => Type::get(cx, MemRefType { element, ..memref }),
            _ => refuse!("{} has no element type", self.brief(cx)),
        }
    }

    /// The width in bits of an integer or a float, and 64 for `index`.
    #[inline]
    pub fn bit_width(self, cx: &IrContext) -> Option<u32> {
        match self.kind(cx) {
            TypeKind::Integer(integer) => Some(integer.width),
            TypeKind::Index(_) => Some(i64::BITS),
            TypeKind::Float(float) => Some(float.width()),
            _ => None,
        }
    }
}

impl<'a> TypeKind<'a> {
    /// The shape, if it has a rank, and the element type of a vector, tensor or memref.
    #[inline]
    pub fn shape_and_element(self) -> Option<(Option<&'a [i64]>, Type)> {
        match self {
            Self::Vector(VectorType { shape, element, .. }) => Some((Some(shape), element)),
            Self::Tensor(TensorType { shape, element, .. })
            | Self::MemRef(MemRefType { shape, element, .. }) => Some((shape, element)),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn for_each_child(self, mut visit: impl FnMut(Part)) {
        match self {
            Self::Integer(_) | Self::Index(_) | Self::Float(_) | Self::None(_) => {}
            Self::Opaque(opaque) => opaque.parts.iter().copied().for_each(visit),
            Self::Complex(ComplexType { element }) | Self::Vector(VectorType { element, .. }) => {
                visit(element.into());
            }
            Self::Function(function) => {
                for types in [function.inputs, function.results] {
                    for &ty in types {
                        visit(ty.into());
                    }
                }
            }
            Self::Tuple(TupleType { elements })
            | Self::LiteralStruct(StructBody { elements, .. }) => parts(elements).for_each(visit),
            Self::Tensor(tensor) => {
                visit(tensor.element.into());
                parts(&tensor.encoding).for_each(visit);
            }
            Self::MemRef(memref) => {
                visit(memref.element.into());
                parts(&memref.layout)
                    .chain(parts(&memref.memory_space))
                    .for_each(visit);
            }
            Self::IdentifiedStruct(identified) => {
                if let Some(body) = identified.body() {
                    parts(body.elements).for_each(visit);
                }
            }
            Self::Dialect(value) => value.0.for_each_child(&mut visit),
        }
    }
}
