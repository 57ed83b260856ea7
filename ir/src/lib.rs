#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod affine;
mod attributes;
mod collect;
mod context;
mod convert;
mod custom;
mod dialect;
mod error;
mod keyed;
mod kinds;
mod memory;
mod mutable;
mod opaque;
mod operation_name;
mod parallel;
mod part;
mod print;
mod sync;
mod tracer;
mod types;

pub use affine::{Affine, AffineExpr, AffineKind, AffineOp, AffineOperand};
pub use attributes::{
    AffineConstraint, AffineMap, AffineSet, ArrayAttr, AttrKind, Attribute, CallSiteLoc,
    DenseArrayAttr, DenseElementsAttr, DenseResourceAttr, DenseStringsAttr, DictionaryAttr,
    DistinctAttr, FileLoc, FloatAttr, FusedLoc, IntegerAttr, IntegerValue, NameLoc, NamedAttribute,
    Number, SparseElementsAttr, StridedLayoutAttr, StringAttr, SymbolRefAttr, TypeAttr, UnitAttr,
    UnknownLoc,
};
pub use context::{FrozenIrContext, IrContext};
pub use convert::{Conversion, Converted, MAX_CONVERSION_DEPTH, TypeConverter};
pub use custom::{DialectKind, DialectValue};
pub use dialect::{
    Brackets, BuiltinDialect, Dialect, DialectBuilder, DialectRegistry, Extension, Interfaces,
    LoadedDialect,
};
pub use error::{Error, ErrorKind, Result};
pub use kinds::Cast;
pub use mutable::{Mutable, MutableKind};
pub use num_bigint::BigInt;
pub use opaque::{HOLE, OpaqueAttr, OpaqueType};
pub use operation_name::OperationName;
pub use part::Part;
pub use print::{Aliases, Printer};
pub use tracer::Tracer;
pub use types::{
    ComplexType, DYNAMIC, FloatType, FunctionType, IdentifiedStruct, IndexType, IntegerType,
    MemRefType, NoneType, Signedness, StructBody, TensorType, TupleType, Type, TypeKind,
    VectorType,
};
pub use uniquer::Threading;

/// The manual's pages about this crate, whose examples run as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../docs/ir.md")]
    struct Reference;

    #[doc = include_str!("../../docs/walkthrough.md")]
    struct Walkthrough;
}
