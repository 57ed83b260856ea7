//! Parsing functions in parallel, ahead of the main parser.
//!
//! A line that starts with `func.func` probably starts a function, and a function depends on
//! nothing but the aliases above it. So when the main parser reaches such a line, the next batch
//! of them is parsed in parallel, and it then collects each result as it arrives at its place.
//! A wrong guess is never arrived at. A failure is dropped, as is a function that spells a type
//! unlike the text above it, and the main parser reads that text itself. So the module, or the
//! first error, is the same on any number of threads.

use std::borrow::Cow;
use std::ops::Range;

use ahash::AHashMap;
use uniquer_ir::IrContext;

use super::Parser;
use super::locations::Trailing;
use super::spellings::Spellings;
use crate::ir::{Body, Offset, Operation};

/// Bounds the work that is wasted when the input has an error.
const BATCH: usize = 2048;

pub(super) struct Ahead {
    /// From each guessed start to the next, for those not tried yet, last first.
    guesses: Vec<Range<usize>>,
    ready: AHashMap<usize, Function>,
}

struct Function {
    operation: Operation,
    body: Body,
    locations: Vec<(Offset, Trailing)>,
    spellings: Spellings,
    may_print_aliases: bool,
    end: usize,
    /// What it took of the limits on nesting and expansion.
    depth: usize,
    spent: usize,
}

impl Ahead {
    pub fn new(cx: &IrContext, text: &str, range: Range<usize>) -> Self {
        let mut guesses = Vec::new();
        if cx.num_threads() > 1 {
            let (bytes, mut end) = (&text.as_bytes()[range.clone()], range.end);
            let found: Vec<_> = memchr::memmem::find_iter(bytes, "func.func").collect();
            for &at in found.iter().rev() {
                let before = bytes[..at].trim_suffix(b"\"");
                if matches!(
                    before.iter().rfind(|byte| !b" \t".contains(byte)),
                    None | Some(b'\n')
                ) {
                    let start = range.start + before.len();
                    guesses.push(start..std::mem::replace(&mut end, start));
                }
            }
        }
        Self {
            guesses,
            ready: AHashMap::new(),
        }
    }
}

impl Parser<'_> {
    /// The function that starts here, if it could be parsed ahead.
    pub(super) fn take_parsed_ahead(&mut self) -> Option<Operation> {
        let guesses = &mut self.ahead.as_mut()?.guesses;
        while guesses
            .pop_if(|guess| guess.start < self.position)
            .is_some()
        {}
        if guesses
            .last()
            .is_some_and(|guess| guess.start == self.position)
        {
            let batch = guesses.split_off(guesses.len().saturating_sub(BATCH));
            let parsed = self.cx.parallel_map(&batch, |guess| {
                Some((guess.start, self.parse_ahead(guess.clone())?))
            });
            self.ahead.as_mut()?.ready = parsed.into_iter().flatten().collect();
        }
        let function = self.ahead.as_mut()?.ready.remove(&self.position)?;
        if !self.spellings.agrees_with(&function.spellings) {
            return None;
        }
        self.reach(self.depth + function.depth, self.offset())
            .ok()?;
        self.spend(function.spent, self.offset()).ok()?;
        self.position = function.end;
        self.locations.extend(function.locations);
        self.spellings.append(function.spellings);
        self.may_print_aliases |= function.may_print_aliases;
        let nested = Some(self.scope.body.add_nested(function.body));
        Some(Operation {
            nested,
            ..function.operation
        })
    }

    fn parse_ahead(&self, range: Range<usize>) -> Option<Function> {
        let globals = Cow::Borrowed(&*self.globals);
        let mut parser = Parser::new(self.cx, self.text, range, self.options, globals);
        parser.depth = self.depth;
        let budget = parser.budget;
        let operation = parser.operation().ok()?;
        let outside = &mut parser.scope.body;
        // Operands, results or successors would tie the operation to this parser's scope.
        if outside.value_count() > 0 || !outside.successors.is_empty() {
            return None;
        }
        Some(Function {
            operation,
            body: outside
                .nested
                .pop()
                .filter(|_| operation.nested.is_some())?,
            locations: parser.locations,
            spellings: parser.spellings,
            may_print_aliases: parser.may_print_aliases,
            end: parser.position,
            depth: parser.deepest.saturating_sub(self.depth),
            spent: budget - parser.budget,
        })
    }
}
