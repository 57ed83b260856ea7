//! What this compiler knows of the dialects of MLIR 22 that it only passes through.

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

/// Whether the operation `name` is a table of symbols. `None` if MLIR does not know its dialect.
#[rustfmt::skip]
pub fn is_symbol_table(name: &str) -> Option<bool> {
    let (dialect, _) = name.split_once('.')?;
    is_upstream(dialect).then_some(matches!(
        name,
        "builtin.module" | "emitc.class" | "emitc.file" | "gpu.module" | "irdl.dialect" |
        "llvm.comdat" | "shape.function_library" | "spirv.module" |
        "transform.irdl.collect_matching" | "transform.with_pdl_patterns"
    ))
}

/// Whether the operation `name` sees no value from outside, so that a pass can run on it alone.
#[rustfmt::skip]
pub fn is_isolated(name: &str) -> bool {
    matches!(
        name,
        "acc.firstprivate.recipe" | "acc.global_ctor" | "acc.global_dtor" | "acc.private.recipe" |
        "acc.reduction.recipe" | "async.func" | "builtin.module" | "emitc.class" |
        "emitc.expression" | "emitc.file" | "emitc.func" | "func.func" | "gpu.all_reduce" |
        "gpu.func" | "gpu.module" | "irdl.dialect" | "llvm.func" | "llvm.mlir.alias" |
        "llvm.mlir.global" | "ml_program.func" | "ml_program.subgraph" | "omp.declare_mapper" |
        "omp.declare_reduction" | "omp.private" | "omp.target" | "pdl.pattern" |
        "pdl_interp.func" | "shape.func" | "shape.function_library" | "smt.solver" |
        "spirv.ARM.Graph" | "spirv.func" | "spirv.module" | "transform.alternatives" |
        "transform.named_sequence" | "transform.structured.replace" | "wasmssa.func" |
        "wasmssa.global"
    )
}

/// MLIR gives an alias to a tuple with more elements than this.
pub const LONGEST_PLAIN_TUPLE: usize = 16;

/// The attributes of the `llvm` dialect that MLIR names after their mnemonic.
#[rustfmt::skip]
const LLVM_ALIASES: [&str; 36] = [
    "#access_group", "#alias_scope", "#alias_scope_domain", "#di_basic_type", "#di_common_block",
    "#di_compile_unit", "#di_composite_type", "#di_derived_type", "#di_file", "#di_global_variable",
    "#di_global_variable_expression", "#di_imported_entity", "#di_label", "#di_lexical_block",
    "#di_lexical_block_file", "#di_local_variable", "#di_module", "#di_namespace", "#di_null_type",
    "#di_string_type", "#di_subprogram", "#di_subroutine_type", "#loop_annotation",
    "#loop_distribute", "#loop_interleave", "#loop_licm", "#loop_peeled", "#loop_pipeline",
    "#loop_unroll", "#loop_unroll_and_jam", "#loop_unswitch", "#loop_vectorize", "#mmra_tag",
    "#tbaa_root", "#tbaa_tag", "#tbaa_type_desc",
];

/// The alias, without its number, that MLIR gives the attribute `#dialect.data`.
pub fn alias_for_attribute(dialect: &str, data: &str) -> Option<&'static str> {
    let end = data.bytes().position(|byte| byte == b'<');
    match (dialect, &data[..end.unwrap_or(data.len())]) {
        ("llvm", mnemonic) => {
            let is_it =
                |alias: &&str| alias.len() == mnemonic.len() + 1 && alias.ends_with(mnemonic);
            LLVM_ALIASES.iter().copied().find(is_it)
        }
        ("ml_program", "extern") => Some("#extern"),
        ("sparse_tensor", "encoding") => Some("#sparse"),
        _ => None,
    }
}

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
