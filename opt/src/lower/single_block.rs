//! The operations of MLIR 22 whose regions cannot hold branches.

/// Whether this region of the operation `name` must stay one block.
///
/// MLIR says so with the trait `SingleBlock`, with a region's size, or in a verifier. `scf` is left
/// out, since its operations are lowered or refused.
pub fn is_single_block(name: &str, region: usize) -> bool {
    let (dialect, operation) = name.split_once('.').unwrap_or_default();
    match dialect {
        "affine" | "builtin" | "irdl" | "linalg" | "memref" | "pdl" | "smt" | "sparse_tensor"
        | "tensor" | "tosa" | "transform" | "vector" => true,
        "emitc" | "shape" => operation != "func",
        "acc" => matches!(
            operation,
            "atomic.capture" | "atomic.update" | "kernel_environment"
        ),
        "async" => operation == "execute",
        "gpu" => matches!(operation, "module" | "warp_execute_on_lane_0"),
        "llvm" => matches!(operation, "comdat" | "mlir.alias" | "mlir.global"),
        "ml_program" => operation == "subgraph",
        "omp" => match operation {
            "atomic.capture"
            | "atomic.update"
            | "declare_mapper"
            | "distribute"
            | "loop"
            | "sections"
            | "simd"
            | "taskloop"
            | "workshare.loop_wrapper"
            | "wsloop" => true,
            // Its first region allocates, and its last finds the data.
            "declare_reduction" => matches!(region, 0 | 5),
            _ => false,
        },
        "spirv" => matches!(operation, "SpecConstantOperation" | "module"),
        _ => false,
    }
}
