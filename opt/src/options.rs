//! The choices that the phases share.

/// What to do with an input. Each field is also a flag of the command.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Options {
    /// Lower scf.for, forall, if, while, parallel, execute_region and index_switch to branches
    #[arg(long)]
    pub convert_scf_to_cf: bool,
    /// Accept operations, types and attributes of dialects that MLIR does not have
    #[arg(long)]
    pub allow_unregistered_dialect: bool,
    /// Treat the parts between `// -----` comments as separate inputs
    #[arg(long)]
    pub split_input_file: bool,
    /// Print every operation in the generic form
    #[arg(long = "mlir-print-op-generic")]
    pub print_generic: bool,
    /// Print affine maps in place, without aliases
    #[arg(long = "mlir-print-local-scope")]
    pub print_local_scope: bool,
    /// Print the location of each operation and block argument
    #[arg(long = "mlir-print-debuginfo")]
    pub print_locations: bool,
    /// Check the errors against the input's `expected-error` comments, and report the differences
    #[arg(long, value_name = "LEVEL", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub verify_diagnostics: Option<Verification>,
}

/// How strictly errors are checked against those that the input expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Verification {
    /// Each expected error must occur, and no other
    All,
    /// Each expected error must occur
    OnlyExpected,
}
