//! From MLIR text to a [`Module`].
//!
//! There is no token stream: the parser always stands on the first byte of a token, and each
//! method consumes what it recognises. This file has the top level and the limits.

mod affine;
mod ahead;
mod aliases;
mod attributes;
mod dense;
mod flags;
mod locations;
mod metadata;
mod numbers;
mod opaque;
mod operations;
mod recall;
mod regions;
mod spellings;
mod template;
mod tokens;
mod types;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use ahash::AHashMap;
use indexmap::IndexMap;
use uniquer_ir::{Attribute, IrContext};

pub use operations::CustomParser;
pub use values::{Argument, Use};

use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Body, Draft, Module, NOWHERE, Offset, Operation, ResourceGroup};
use crate::options::Options;

/// How deeply regions, types, attributes and affine expressions may nest, all counted together.
pub const MAX_NESTING: usize = 1000;

/// Aliases and wide integers may expand to this many times the input's size, plus the allowance.
const EXPANSION_FACTOR: usize = 100;
const EXPANSION_ALLOWANCE: usize = 16 << 20;

/// Parses `text[range]`. Offsets count from the start of `text`.
pub fn parse(cx: &IrContext, text: &str, range: Range<usize>, options: &Options) -> Result<Module> {
    let globals = Cow::Owned(Globals {
        dialects: cx.available_dialects(),
        ..Globals::default()
    });
    let mut parser = Parser::new(cx, text, range.clone(), options, globals);
    parser.budget += EXPANSION_ALLOWANCE;
    parser.ahead = Some(ahead::Ahead::new(cx, text, range));
    parser.module()
}

pub struct Parser<'a> {
    pub cx: &'a IrContext,
    options: &'a Options,
    /// The source, up to the end of what this parser may read.
    text: &'a str,
    position: usize,
    /// Where the last token ended, before the blanks and comments after it.
    token_end: usize,
    depth: usize,
    /// The greatest depth since the current alias definition began.
    deepest: usize,
    /// Bytes left for expansion.
    budget: usize,
    /// While reading what may never be printed: what its aliases would expand to.
    unpaid: Option<aliases::Expansion>,
    /// Whether a builtin is being tried in another dialect's text, and where the last try failed.
    is_attempting: bool,
    attempted_until: usize,
    /// Owned by the main parser, and lent to those that work ahead of it.
    globals: Cow<'a, Globals<'a>>,
    scope: regions::Scope<'a>,
    locations: Vec<(Offset, locations::Trailing)>,
    spellings: spellings::Spellings,
    recall: recall::Recall<'a>,
    may_print_aliases: bool,
    resources: Vec<ResourceGroup>,
    /// `None` in a parser that is itself working ahead.
    ahead: Option<ahead::Ahead>,
}

/// What one part of a file can define for another.
#[derive(Clone, Default)]
struct Globals<'a> {
    /// Those that the context can load. Asking it for any other would take a lock.
    dialects: Vec<&'static str>,
    /// By name, with its `#` or `!`.
    aliases: IndexMap<&'a str, aliases::Alias, ahash::RandomState>,
    distinct_by_number: AHashMap<usize, Attribute>,
    distinct_numbers: AHashMap<Attribute, usize>,
}

impl<'a> Parser<'a> {
    fn new(
        cx: &'a IrContext,
        text: &'a str,
        range: Range<usize>,
        options: &'a Options,
        globals: Cow<'a, Globals<'a>>,
    ) -> Self {
        let mut parser = Self {
            cx,
            options,
            text: &text[..range.end],
            position: range.start,
            token_end: range.start,
            unpaid: None,
            is_attempting: false,
            attempted_until: 0,
            depth: 0,
            deepest: 0,
            budget: range.len().saturating_mul(EXPANSION_FACTOR),
            globals,
            scope: Default::default(),
            locations: Vec::new(),
            spellings: Default::default(),
            recall: Default::default(),
            may_print_aliases: false,
            resources: Vec::new(),
            ahead: None,
        };
        parser.advance(0);
        parser
    }

    fn module(mut self) -> Result<Module> {
        let mut operations = Vec::new();
        while self.position < self.text.len() {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.rest().starts_with(b"{-#") => self.file_metadata()?,
                _ => operations.push(self.operation()?),
            }
        }
        let is_wrapped = matches!(&operations[..], [only] if only.is_module());
        let mut root = self.finish_top_level(operations)?;
        if !is_wrapped {
            let name = self.cx.operation_name("builtin.module");
            let mut draft = Draft::new(self.cx, name, NOWHERE);
            draft.nested = Some(self.scope.body.add_nested(root));
            let module = self.scope.body.create(self.cx, draft);
            root = self.finish_top_level(vec![module])?;
        }
        let locations = self.resolve_locations()?;
        let aliases = self.given_aliases();
        let distinct_numbers = self.globals.into_owned().distinct_numbers;
        Ok(Module {
            root,
            locations,
            distinct_numbers,
            aliases,
            may_print_aliases: self.may_print_aliases,
            resources: self.resources,
        })
    }

    fn finish_top_level(&mut self, operations: Vec<Operation>) -> Result<Body> {
        self.close_labels()?;
        let region = self.region_of(operations);
        std::mem::take(&mut self.scope).finish(region)
    }

    /// Once this has failed, the budget is 0.
    fn spend(&mut self, bytes: usize, offset: Offset) -> Result<()> {
        self.budget = self.budget.saturating_sub(bytes);
        if self.budget > 0 {
            return Ok(());
        }
        let limit = format!("{EXPANSION_FACTOR} times its size plus {EXPANSION_ALLOWANCE} bytes");
        let cause = "aliases or wide integers expand the input past the limit";
        Err(Diagnostic::new(offset, format_args!("{cause} of {limit}")))
    }

    fn reach(&mut self, depth: usize, offset: Offset) -> Result<()> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_NESTING {
            let message = format!("nesting is deeper than the limit of {MAX_NESTING}");
            return Err(Diagnostic::new(offset, message));
        }
        Ok(())
    }

    /// Runs `parse` one level deeper. Every recursion of the parser passes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach(self.depth + 1, self.offset())?;
        self.depth += 1;
        let result = crate::stack::with_stack(|| parse(self));
        self.depth -= 1;
        result
    }
}
