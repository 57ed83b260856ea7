//! The parameters of each builtin kind of type.

use std::hash::{Hash, Hasher};

use uniquer::Trace;

use crate::kinds::eq_by_fields;
use crate::{Attribute, Type};

/// A size, stride or offset that is not known until run time, printed as `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// How an integer type's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub enum Signedness {
    /// `i32`: each operation decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// An integer of any width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Trace)]
pub struct IntegerType {
    /// The width in bits.
    pub width: u32,
    /// How the bits are read.
    pub signedness: Signedness,
}

impl IntegerType {
    /// The greatest width, as in MLIR.
    pub const MAX_WIDTH: u32 = (1 << 24) - 1;
}

impl Hash for IntegerType {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        // The upper half is never 0, or a narrow integer would share its hash with a float format.
        state.write_u64(u64::from(self.width) | (self.signedness as u64 + 1) << 32);
    }
}

/// The target's integer for sizes and subscripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct IndexType;

/// The type with no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct NoneType;

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
#[non_exhaustive]
pub enum FloatType {
    /// 8 bits, 5 of them exponent.
    F8E5M2,
    /// 8 bits, 4 of them exponent, with no infinities.
    F8E4M3FN,
    /// IEEE half precision.
    F16,
    /// The top 16 bits of single precision.
    BF16,
    /// The top 19 bits of single precision.
    TF32,
    /// IEEE single precision.
    F32,
    /// IEEE double precision.
    F64,
    /// x87 extended precision.
    F80,
    /// IEEE quadruple precision.
    F128,
    /// 4 bits, 2 of them exponent, with no infinities or NaN.
    F4E2M1FN,
    /// 6 bits, 2 of them exponent, with no infinities or NaN.
    F6E2M3FN,
    /// 6 bits, 3 of them exponent, with no infinities or NaN.
    F6E3M2FN,
    /// 8 bits, 3 of them exponent.
    F8E3M4,
    /// 8 bits, 4 of them exponent.
    F8E4M3,
    /// 8 bits, 4 of them exponent, with no infinities or negative zero.
    F8E4M3FNUZ,
    /// As [`F8E4M3FNUZ`](Self::F8E4M3FNUZ), with an exponent bias of 11.
    F8E4M3B11FNUZ,
    /// 8 bits, 5 of them exponent, with no infinities or negative zero.
    F8E5M2FNUZ,
    /// 8 bits of exponent: a positive power of two, or NaN.
    F8E8M0FNU,
}

impl FloatType {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::F32,
        Self::F64,
        Self::F16,
        Self::BF16,
        Self::TF32,
        Self::F80,
        Self::F128,
        Self::F8E5M2,
        Self::F8E4M3FN,
        Self::F4E2M1FN,
        Self::F6E2M3FN,
        Self::F6E3M2FN,
        Self::F8E3M4,
        Self::F8E4M3,
        Self::F8E4M3FNUZ,
        Self::F8E4M3B11FNUZ,
        Self::F8E5M2FNUZ,
        Self::F8E8M0FNU,
    ];

    /// The format with this keyword, such as `bf16`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|ty| ty.name() == name)
    }

    /// The keyword in MLIR's syntax.
    pub fn name(self) -> &'static str {
        self.name_and_width().0
    }

    /// The width in bits.
    #[inline]
    pub fn width(self) -> u32 {
        self.name_and_width().1
    }

    #[inline]
    fn name_and_width(self) -> (&'static str, u32) {
        match self {
            Self::F8E5M2 => ("f8E5M2", 8),
            Self::F8E4M3FN => ("f8E4M3FN", 8),
            Self::F16 => ("f16", 16),
            Self::BF16 => ("bf16", 16),
            Self::TF32 => ("tf32", 19),
            Self::F32 => ("f32", 32),
            Self::F64 => ("f64", 64),
            Self::F80 => ("f80", 80),
            Self::F128 => ("f128", 128),
            Self::F4E2M1FN => ("f4E2M1FN", 4),
            Self::F6E2M3FN => ("f6E2M3FN", 6),
            Self::F6E3M2FN => ("f6E3M2FN", 6),
            Self::F8E3M4 => ("f8E3M4", 8),
            Self::F8E4M3 => ("f8E4M3", 8),
            Self::F8E4M3FNUZ => ("f8E4M3FNUZ", 8),
            Self::F8E4M3B11FNUZ => ("f8E4M3B11FNUZ", 8),
            Self::F8E5M2FNUZ => ("f8E5M2FNUZ", 8),
            Self::F8E8M0FNU => ("f8E8M0FNU", 8),
        }
    }
}

/// A complex number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct ComplexType {
    /// The integer or float type of both parts.
    pub element: Type,
}

/// A function's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionType<'a> {
    /// The types of the arguments.
    pub inputs: &'a [Type],
    /// The types of the results.
    pub results: &'a [Type],
}

impl Hash for FunctionType<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Whole blocks, so that the hasher does not have to work out where each handle goes.
        state.write_u128((self.inputs.len() as u128) << 64 | self.results.len() as u128);
        for ty in self.inputs {
            state.write_u128(ty.index().into());
        }
        for ty in self.results {
            state.write_u128(ty.index().into());
        }
    }
}

/// A fixed list of values of any types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TupleType<'a> {
    /// The type of each value.
    pub elements: &'a [Type],
}

/// A SIMD vector of any rank.
#[derive(Clone, Copy, Debug)]
pub struct VectorType<'a> {
    /// The size of each dimension, all positive.
    pub shape: &'a [i64],
    /// Whether each dimension is scaled at run time. Empty if none is.
    pub scalable: &'a [bool],
    /// The type of the elements.
    pub element: Type,
}

eq_by_fields!(VectorType { element; shape, scalable });

/// A multi-dimensional array value.
#[derive(Clone, Copy, Debug)]
pub struct TensorType<'a> {
    /// The size of each dimension, or [`DYNAMIC`]. `None` if the rank is unknown.
    pub shape: Option<&'a [i64]>,
    /// The type of the elements.
    pub element: Type,
    /// Further information about the data, such as sparsity.
    pub encoding: Option<Attribute>,
}

eq_by_fields!(TensorType { element, encoding; shape });

/// A reference to a multi-dimensional array in memory.
#[derive(Clone, Copy, Debug)]
pub struct MemRefType<'a> {
    /// The size of each dimension, or [`DYNAMIC`]. `None` if the rank is unknown.
    pub shape: Option<&'a [i64]>,
    /// The type of the elements.
    pub element: Type,
    /// An affine map, a strided layout or another dialect's attribute. `None` is the identity map.
    pub layout: Option<Attribute>,
    /// Where the memory is. `None` is the default space, 0.
    pub memory_space: Option<Attribute>,
}

eq_by_fields!(MemRefType { element, layout, memory_space; shape });
