//! From MLIR text to a [`Module`].
//!
//! There is no token stream: the parser always stands on the first byte of a token, and each
//! method consumes what it recognises. This file has the top level and the aliases.

mod affine;
mod ahead;
mod attributes;
mod dense;
mod flags;
mod locations;
mod numbers;
mod opaque;
mod operations;
mod regions;
mod spellings;
mod tokens;
mod types;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use ahash::AHashMap;
use uniquer_ir::{Aliases, Attribute, IrContext, Part};

pub use operations::CustomParser;
pub use values::{Argument, Use};

use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Body, Draft, Module, NOWHERE, Offset, Operation};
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
    depth: usize,
    /// The greatest depth since the current alias definition began.
    deepest: usize,
    /// Bytes left for expansion.
    budget: usize,
    /// Owned by the main parser, and lent to those that work ahead of it.
    globals: Cow<'a, Globals<'a>>,
    scope: regions::Scope<'a>,
    locations: Vec<(Offset, locations::Trailing)>,
    spellings: spellings::Spellings,
    has_affine_maps: bool,
    /// `None` in a parser that is itself working ahead.
    ahead: Option<ahead::Ahead>,
}

/// What one part of a file can define for another.
#[derive(Clone, Default)]
struct Globals<'a> {
    /// Those that the context can load. Asking it for any other would take a lock.
    dialects: Vec<&'static str>,
    /// By name, with its `#` or `!`.
    aliases: AHashMap<&'a str, Alias>,
    distinct_by_number: AHashMap<usize, Attribute>,
    distinct_numbers: AHashMap<Attribute, usize>,
}

impl Aliases for Globals<'_> {
    fn distinct_number(&self, attribute: Attribute) -> Option<usize> {
        self.distinct_numbers.get(&attribute).copied()
    }
}

#[derive(Clone, Copy)]
struct Alias {
    value: Part,
    /// The nesting and the length of the value when written out in full.
    depth: usize,
    length: usize,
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
            depth: 0,
            deepest: 0,
            budget: range.len().saturating_mul(EXPANSION_FACTOR),
            globals,
            scope: Default::default(),
            locations: Vec::new(),
            spellings: Default::default(),
            has_affine_maps: false,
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
        let distinct_numbers = self.globals.into_owned().distinct_numbers;
        Ok(Module {
            root,
            locations,
            distinct_numbers,
            has_affine_maps: self.has_affine_maps,
        })
    }

    fn finish_top_level(&mut self, operations: Vec<Operation>) -> Result<Body> {
        self.close_labels()?;
        let region = self.region_of(operations);
        std::mem::take(&mut self.scope).finish(region)
    }

    fn alias_definition(&mut self) -> Result<()> {
        let start = self.offset();
        let name = self.sigil_name()?;
        if name.contains('.') {
            return Err(Diagnostic::new(
                start,
                "the name of an alias cannot contain `.`",
            ));
        }
        if self.globals.aliases.contains_key(name) {
            return Err(Diagnostic::new(
                start,
                format_args!("alias `{name}` is defined twice"),
            ));
        }
        self.expect("=")?;
        let budget = self.budget;
        self.deepest = 0;
        let mut unpaid = 0;
        let value = if name.starts_with('!') {
            Part::Type(self.ty()?)
        } else if self.eat("loc") {
            Part::Attribute(self.between("(", ")", |p| p.location(&mut unpaid))?)
        } else {
            Part::Attribute(self.attribute()?)
        };
        let written = (self.offset() - start) as usize;
        let length = unpaid.saturating_add(written + (budget - self.budget));
        self.globals.to_mut().aliases.insert(
            name,
            Alias {
                value,
                depth: self.deepest,
                length,
            },
        );
        Ok(())
    }

    /// The value of an alias that is used at `offset`, and will be written out there.
    fn alias(&mut self, name: &str, offset: Offset) -> Result<Part> {
        let alias = self.unpaid_alias(name, offset)?;
        self.spend(alias.length, offset).map(|()| alias.value)
    }

    /// An alias that is used at `offset`. If it is written out, the caller spends its length.
    fn unpaid_alias(&mut self, name: &str, offset: Offset) -> Result<Alias> {
        let Some(&alias) = self.globals.aliases.get(name) else {
            return Err(Diagnostic::new(
                offset,
                format_args!("alias `{name}` is not defined"),
            ));
        };
        // The use and the outermost level of the value are one level.
        self.reach((self.depth + alias.depth).saturating_sub(1), offset)?;
        Ok(alias)
    }

    fn spend(&mut self, bytes: usize, offset: Offset) -> Result<()> {
        self.budget = self.budget.checked_sub(bytes).ok_or_else(|| {
            let limit =
                format!("{EXPANSION_FACTOR} times its size plus {EXPANSION_ALLOWANCE} bytes");
            let cause = "aliases or wide integers expand the input past the limit";
            Diagnostic::new(offset, format_args!("{cause} of {limit}"))
        })?;
        Ok(())
    }

    fn reach(&mut self, depth: usize, offset: Offset) -> Result<()> {
        if depth > MAX_NESTING {
            let message = format!("nesting is deeper than the limit of {MAX_NESTING}");
            return Err(Diagnostic::new(offset, message));
        }
        self.deepest = self.deepest.max(depth);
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
