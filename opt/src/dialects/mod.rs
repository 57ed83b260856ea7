//! The dialects whose operations have a custom syntax and are verified.

pub mod arith;
pub mod builtin;
pub mod cf;
pub mod func;
mod memref;
pub mod scf;

use std::sync::Arc;

use uniquer::Threading;
use uniquer_ir::{
    Dialect, DialectBuilder, DialectRegistry, IntegerType, IrContext, Signedness, Type, TypeKind,
};

use crate::definition::Definition;

/// Declares a dialect that attaches each definition to its operation's name when it loads.
macro_rules! dialect {
    ($dialect:ident, $namespace:literal, $operations:expr) => {
        pub struct $dialect;

        impl Dialect for $dialect {
            const NAMESPACE: &'static str = $namespace;

            fn load(builder: &mut DialectBuilder<'_>) -> uniquer_ir::Result<Self> {
                for &definition in $operations {
                    builder
                        .register_operation(definition.name)?
                        .attach(Arc::new(definition));
                }
                Ok(Self)
            }
        }
    };
}

dialect!(Arith, "arith", arith::operations());
dialect!(Cf, "cf", cf::OPERATIONS);
dialect!(Func, "func", func::OPERATIONS);
dialect!(MemRef, "memref", memref::OPERATIONS);
dialect!(Scf, "scf", scf::OPERATIONS);

/// A context that knows these dialects, and has loaded only `builtin`.
pub fn context(threading: Threading) -> uniquer_ir::Result<IrContext> {
    let mut registry = DialectRegistry::new();
    registry.insert::<Arith>()?;
    registry.insert::<Cf>()?;
    registry.insert::<Func>()?;
    registry.insert::<MemRef>()?;
    registry.insert::<Scf>()?;
    let cx = IrContext::with_registry(&registry, threading)?;
    for &definition in builtin::OPERATIONS {
        cx.operation_name(definition.name)
            .attach_interface(&cx, Arc::new(definition))?;
    }
    Ok(cx)
}

/// The name of an operation without its dialect, if it is written so where that dialect is implied.
pub fn short_name(definition: &Definition) -> Option<&'static str> {
    let (_, short) = definition.name.split_once('.')?;
    (!std::ptr::eq(definition, &func::FUNC)).then_some(short)
}

/// The whole name for a [`short_name`] in a module or a function, or else `name` itself.
pub fn whole_name(name: &str) -> &str {
    if name.contains('.') {
        return name;
    }
    let mut implied = func::OPERATIONS.iter().chain(builtin::OPERATIONS);
    let found = implied.find(|definition| short_name(definition) == Some(name));
    found.map_or(name, |definition| definition.name)
}

/// Whether `mlir-opt` knows this dialect, so that its users expect to need no flag for it.
#[rustfmt::skip]
pub fn is_upstream(namespace: &str) -> bool {
    matches!(
        namespace,
        "llvm" | "acc" | "affine" | "amdgpu" | "amx" | "arith" | "arm_neon" | "arm_sme" |
        "arm_sve" | "async" | "bufferization" | "builtin" | "cf" | "complex" | "dlti" | "emitc" |
        "func" | "gpu" | "index" | "irdl" | "linalg" | "math" | "memref" | "ml_program" | "mpi" |
        "nvgpu" | "nvvm" | "omp" | "pdl" | "pdl_interp" | "ptr" | "quant" | "rocdl" | "scf" |
        "shape" | "shard" | "smt" | "sparse_tensor" | "spirv" | "tensor" | "tosa" | "transform" |
        "ub" | "vector" | "wasmssa" | "x86vector" | "xegpu" | "xevm"
    )
}

/// The width of a signless integer type.
pub fn signless(cx: &IrContext, ty: Type) -> Option<u32> {
    match ty.kind(cx) {
        TypeKind::Integer(IntegerType {
            width,
            signedness: Signedness::Signless,
        }) => Some(width),
        _ => None,
    }
}
