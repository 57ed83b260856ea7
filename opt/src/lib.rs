//! A small parallel compiler on `uniquer` and `uniquer-ir`. It reads MLIR text, verifies it,
//! lowers structured control flow to branches, and prints it.
//!
//! ```
//! use uniquer::Threading;
//! use uniquer_opt::{Compiler, Options};
//!
//! let compiler = Compiler::new(Threading::Enabled);
//! let source = "func.func @f(%c: i1) { scf.if %c { } return }";
//! let options = Options { convert_scf_to_cf: true, ..Options::default() };
//! let output = compiler.compile("f.mlir", source.as_bytes(), &options);
//! assert_eq!(output.diagnostics, "");
//! assert!(output.pieces.concat().contains("cf.cond_br %arg0, ^bb1, ^bb2"));
//! ```

#![forbid(unsafe_code)]

mod definition;
mod diagnostic;
mod dialects;
mod expectations;
mod flags;
mod input;
mod ir;
mod lower;
mod op;
mod options;
mod parser;
mod pipeline;
mod printer;
mod query;
mod stack;
mod upstream;
mod verifier;

use std::fmt;
use std::ops::Range;
use std::time::{Duration, Instant};

use uniquer::Threading;
use uniquer_ir::IrContext;

pub use diagnostic::printable;
use diagnostic::{Diagnostic, Source};
use input::{SPLIT_MARKER, decode, parts};
pub use options::{Options, Verification};
pub use parser::MAX_NESTING;
pub use pipeline::Pipeline;
use pipeline::Reach;

/// The outcome of compiling one input.
#[derive(Default)]
pub struct Output {
    /// The text, in the pieces that were printed in parallel. A part with an error adds none.
    pub pieces: Vec<String>,
    /// The errors, ready to show. Empty on success.
    pub diagnostics: String,
    /// Where the time went.
    pub phases: Phases,
    /// The last module, which lives as long as this. So a process that is about to exit can leak
    /// its output, and spend no time on freeing.
    module: Option<ir::Module>,
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output")
            .field("pieces", &self.pieces)
            .field("diagnostics", &self.diagnostics)
            .field("phases", &self.phases)
            .finish_non_exhaustive()
    }
}

/// The wall time of each phase, in the order in which they first ran.
#[derive(Debug, Default)]
pub struct Phases(pub Vec<(&'static str, Duration)>);

impl Phases {
    /// Runs `work`, and adds its time to that of `phase`.
    pub fn time<T>(&mut self, phase: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        match self.0.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, total)) => *total += start.elapsed(),
            None => self.0.push((phase, start.elapsed())),
        }
        result
    }
}

/// A context with this compiler's dialects, which can serve many inputs.
pub struct Compiler {
    cx: IrContext,
}

impl Compiler {
    /// Makes a context. No dialect loads and no thread starts until an input needs it.
    pub fn new(threading: Threading) -> Self {
        Self {
            cx: dialects::context(threading).expect("the dialects have different names"),
        }
    }

    /// The context, for its usage figures or to give it a thread pool.
    pub fn context(&self) -> &IrContext {
        &self.cx
    }

    /// Compiles the contents of a file. `name` is for diagnostics and locations.
    pub fn compile(&self, name: &str, bytes: &[u8], options: &Options) -> Output {
        self.compile_with(name, bytes, options, &Pipeline::default())
    }

    /// As [`Self::compile`], and runs the passes of a pipeline as well.
    pub fn compile_with(
        &self,
        name: &str,
        bytes: &[u8],
        options: &Options,
        pipeline: &Pipeline,
    ) -> Output {
        let reach = match options.convert_scf_to_cf {
            true => Reach::Everything,
            false => pipeline.reach(),
        };
        let (mut output, mut errors) = (Output::default(), Vec::new());
        let text = match decode(name, bytes) {
            Ok(text) => text,
            Err(diagnostics) => {
                return Output {
                    diagnostics,
                    ..output
                };
            }
        };
        let source = Source::new(name, text);
        for (index, part) in parts(text, options.split_input_file)
            .into_iter()
            .enumerate()
        {
            if index > 0 {
                output.pieces.push(format!("{SPLIT_MARKER}\n"));
            }
            errors.extend(
                self.compile_part(&source, part, options, &reach, &mut output)
                    .err(),
            );
        }
        if let Some(level) = options.verify_diagnostics {
            errors = expectations::check(&source, errors, level);
        }
        output.diagnostics = errors.iter().map(|error| error.render(&source)).collect();
        output
    }

    fn compile_part(
        &self,
        source: &Source<'_>,
        part: Range<usize>,
        options: &Options,
        reach: &Reach<'_>,
        Output {
            pieces,
            phases,
            module: last,
            ..
        }: &mut Output,
    ) -> Result<(), Diagnostic> {
        let cx = &self.cx;
        if let Some(previous) = last.take() {
            phases.time("free", || drop(previous));
        }
        let mut module = phases.time("parse", || parser::parse(cx, source.text, part, options))?;
        phases.time("verify", || verifier::verify(cx, &module))?;
        if !reach.is_nothing() {
            phases.time("lower", || {
                lower::convert_scf_to_cf(cx, &mut module, reach.clone())
            })?;
            phases.time("verify", || verifier::verify(cx, &module))?;
        }
        pieces.extend(phases.time("print", || printer::print(cx, &module, source, options)));
        *last = Some(module);
        Ok(())
    }
}
