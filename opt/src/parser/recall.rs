//! Recalling the types and properties of generic operations by their text.
//!
//! Compilers repeat the same few, and an LLVM struct that is spelled out on every line can be most
//! of a file. The end of the text is guessed, and a guess is kept once the parser has ended there too.

use ahash::AHashMap;
use uniquer_ir::{Attribute, Type};

use super::{MAX_NESTING, Parser};
use crate::diagnostic::Result;

/// It must be cleared when an alias is defined, which an unknown dialect's text may have mentioned.
#[derive(Default)]
pub(super) struct Recall<'a> {
    types: AHashMap<&'a [u8], Known<Type>>,
    properties: AHashMap<&'a [u8], Known<Attribute>>,
    /// The end of the last wrong guess. No other is made before it, which keeps the time linear.
    wrong_until: usize,
}

impl Recall<'_> {
    pub fn clear(&mut self) {
        if !self.types.is_empty() || !self.properties.is_empty() {
            (self.types, self.properties) = Default::default();
        }
    }
}

#[derive(Clone, Copy)]
struct Known<T> {
    value: T,
    /// What it took of the limits on nesting and expansion.
    depth: usize,
    spent: usize,
}

impl<'a> Parser<'a> {
    /// A type that probably ends its line, apart from a location.
    pub(super) fn recalled_type(&mut self) -> Result<Type> {
        let guess = |rest: &[u8]| {
            let line = rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())].trim_ascii_end();
            let last_blank = line.iter().rposition(|&byte| byte == b' ');
            last_blank
                .filter(|&at| line[at..].starts_with(b" loc("))
                .unwrap_or(line.len())
        };
        self.recalled(guess, |recall| &mut recall.types, Self::ty)
    }

    /// An attribute that is probably a dictionary before a `>`.
    pub(super) fn recalled_properties(&mut self) -> Result<Attribute> {
        let guess = |rest: &[u8]| {
            let mut ends = memchr::memchr_iter(b'}', rest).map(|at| at + 1);
            ends.find(|&end| rest.get(end) == Some(&b'>'))
                .unwrap_or(rest.len())
        };
        self.recalled(guess, |recall| &mut recall.properties, Self::attribute)
    }

    fn recalled<T: Copy>(
        &mut self,
        guess_length: impl FnOnce(&[u8]) -> usize,
        table: impl for<'r> Fn(&'r mut Recall<'a>) -> &'r mut AHashMap<&'a [u8], Known<T>>,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.position < self.recall.wrong_until {
            return parse(self);
        }
        let text = &self.rest()[..guess_length(self.rest())];
        // Past a limit the text is read again, to find the place of the error.
        if let Some(&Known {
            value,
            depth,
            spent,
        }) = table(&mut self.recall).get(text)
            && self.depth + depth <= MAX_NESTING
            && spent < self.budget
        {
            self.deepest = self.deepest.max(self.depth + depth);
            self.budget -= spent;
            self.advance(text.len());
            return Ok(value);
        }
        let (end, budget) = (self.position + text.len(), self.budget);
        let deepest = std::mem::replace(&mut self.deepest, self.depth);
        let value = parse(self)?;
        let (depth, spent) = (self.deepest - self.depth, budget - self.budget);
        self.deepest = self.deepest.max(deepest);
        if self.token_end == end {
            table(&mut self.recall).insert(
                text,
                Known {
                    value,
                    depth,
                    spent,
                },
            );
        } else {
            self.recall.wrong_until = end;
        }
        Ok(value)
    }
}
