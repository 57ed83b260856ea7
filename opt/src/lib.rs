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
mod flags;
mod ir;
mod lower;
mod op;
mod options;
mod parser;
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
pub use options::Options;
pub use parser::MAX_NESTING;

const SPLIT_MARKER: &str = "// -----";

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
        let mut output = Output::default();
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
            if let Err(diagnostic) = self.compile_part(&source, part, options, &mut output) {
                output.diagnostics += &diagnostic.render(&source);
            }
        }
        output
    }

    fn compile_part(
        &self,
        source: &Source<'_>,
        part: Range<usize>,
        options: &Options,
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
        if options.convert_scf_to_cf {
            phases.time("lower", || lower::convert_scf_to_cf(cx, &mut module))?;
            phases.time("verify", || verifier::verify(cx, &module))?;
        }
        pieces.extend(phases.time("print", || printer::print(cx, &module, source, options)));
        *last = Some(module);
        Ok(())
    }
}

/// The text of a file, or a rendered error.
fn decode<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str, String> {
    if bytes.len() >= ir::NOWHERE as usize {
        let name = printable(name);
        return Err(format!(
            "{name}:1:1: error: the input is larger than the limit of 4 GiB\n"
        ));
    }
    let bytes = bytes.trim_prefix("\u{feff}".as_bytes());
    str::from_utf8(bytes).map_err(|error| {
        let cause =
            "the input is not UTF-8 text; convert it, or write other bytes as `\\FF` in strings";
        let diagnostic = Diagnostic::new(error.valid_up_to() as ir::Offset, cause);
        diagnostic.render(&Source::new(name, &String::from_utf8_lossy(bytes)))
    })
}

/// The whole text, or the parts between its marker lines.
fn parts(text: &str, split: bool) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut position) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n').take_while(|_| split) {
        if line.trim() == SPLIT_MARKER {
            parts.push(start..position);
            start = position + line.len();
        }
        position += line.len();
    }
    parts.push(start..text.len());
    parts
}
