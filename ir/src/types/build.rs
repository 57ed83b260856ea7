//! The constructors of builtin types.

use super::StoredType;
use crate::error::or_panic;
use crate::{
    AttrKind, Attribute, ComplexType, FloatType, FunctionType, IndexType, IntegerType,
    IntegerValue, IrContext, MemRefType, NoneType, Result, Signedness, TensorType, TupleType, Type,
    VectorType,
};

/// Interns the listed types with the context, and gives each an accessor that needs no lookup.
macro_rules! common_types {
    ($($field:ident $accessor:ident = $stored:expr,)*) => {
        #[derive(Clone, uniquer::Trace)]
        pub(crate) struct CommonTypes {
            $(pub $field: Type,)*
        }

        impl CommonTypes {
            pub fn new(cx: &uniquer::Context) -> Self {
                Self { $($field: Type(cx.intern_owned($stored).id()),)* }
            }
        }

        /// # Common types
        impl IrContext {$(
            #[doc = concat!("`", stringify!($field), "`")]
            #[inline]
            pub fn $accessor(&self) -> Type {
                self.shared.common.types.$field
            }
        )*}
    };
}

fn signless(width: u32) -> StoredType {
    let signedness = Signedness::Signless;
    StoredType::Integer(IntegerType { width, signedness })
}

common_types! {
    i1 i1_type = signless(1),
    i8 i8_type = signless(8),
    i16 i16_type = signless(16),
    i32 i32_type = signless(32),
    i64 i64_type = signless(64),
    f32 f32_type = StoredType::Float(FloatType::F32),
    f64 f64_type = StoredType::Float(FloatType::F64),
    index index_type = StoredType::Index(IndexType),
    none none_type = StoredType::None(NoneType),
}

/// # Builtin types
impl IrContext {
    /// An integer type, of a width from 0 to [`IntegerType::MAX_WIDTH`].
    #[inline]
    pub fn integer_type(&self, width: u32, signedness: Signedness) -> Result<Type> {
        // One number, so that a mix of signednesses costs no mispredicted branch.
        Ok(
            match u64::from(width) | u64::from(signedness != Signedness::Signless) << 32 {
                1 => self.i1_type(),
                8 => self.i8_type(),
                16 => self.i16_type(),
                32 => self.i32_type(),
                64 => self.i64_type(),
                _ => Type::get(self, IntegerType { width, signedness })?,
            },
        )
    }

    /// A floating-point type.
    #[inline]
    pub fn float_type(&self, format: FloatType) -> Type {
        match format {
            FloatType::F32 => self.f32_type(),
            FloatType::F64 => self.f64_type(),
            _ => or_panic(Type::get(self, format)),
        }
    }

    /// A function's signature.
    #[inline]
    #[track_caller]
    pub fn function_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        or_panic(Type::get(self, FunctionType { inputs, results }))
    }

    /// A tuple.
    #[inline]
    #[track_caller]
    pub fn tuple_type(&self, elements: &[Type]) -> Type {
        or_panic(Type::get(self, TupleType { elements }))
    }

    /// A complex number of an integer or float type.
    #[inline]
    pub fn complex_type(&self, element: Type) -> Result<Type> {
        Type::get(self, ComplexType { element })
    }

    /// A vector with positive sizes, of integers, indices, floats or another dialect's type.
    #[inline]
    pub fn vector_type(&self, shape: &[i64], element: Type) -> Result<Type> {
        self.scalable_vector_type(shape, &[], element)
    }

    /// A vector whose dimensions are each fixed or scalable. An empty `scalable` fixes them all.
    #[inline]
    pub fn scalable_vector_type(
        &self,
        shape: &[i64],
        scalable: &[bool],
        element: Type,
    ) -> Result<Type> {
        let is_fixed = scalable.len() == shape.len() && !scalable.contains(&true);
        let scalable = if is_fixed { &[] } else { scalable };
        Type::get(
            self,
            VectorType {
                shape,
                scalable,
                element,
            },
        )
    }

    /// A tensor, unranked if `shape` is `None`. A size may be 0 or [`DYNAMIC`](crate::DYNAMIC).
    #[inline]
    pub fn tensor_type(
        &self,
        shape: Option<&[i64]>,
        element: Type,
        encoding: Option<Attribute>,
    ) -> Result<Type> {
        Type::get(
            self,
            TensorType {
                shape,
                element,
                encoding,
            },
        )
    }

    /// A memref, unranked if `shape` is `None`.
    ///
    /// The identity map without symbols is the same as no layout, and an integer 0 of any type is
    /// the same as no memory space.
    #[inline]
    pub fn memref_type(
        &self,
        shape: Option<&[i64]>,
        element: Type,
        layout: Option<Attribute>,
        memory_space: Option<Attribute>,
    ) -> Result<Type> {
        let memref = MemRefType {
            shape,
            element,
            layout,
            memory_space,
        };
        if layout.is_none() && memory_space.is_none() {
            return Type::get(self, memref);
        }
        Type::find(self, memref).map_or_else(|| self.canonical_memref(memref), Ok)
    }

    fn canonical_memref(&self, mut memref: MemRefType<'_>) -> Result<Type> {
        if let (Some(shape), Some(attr)) = (memref.shape, memref.layout)
            && let AttrKind::AffineMap(map) = attr.try_kind(self)?
            && map.symbols == 0
            && map.results.len() == shape.len()
            && map.is_identity(self)
        {
            memref.layout = None;
        }
        if let Some(attr) = memref.memory_space
            && let AttrKind::Integer(space) = attr.try_kind(self)?
            && space.value == IntegerValue::Small(0)
        {
            memref.memory_space = None;
        }
        Type::get(self, memref)
    }
}
