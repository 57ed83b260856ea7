//! Punctuation, names and strings.

use std::borrow::Cow;

use super::Parser;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{List, Offset};

/// A table is several times as fast as the comparisons, which branch on every byte.
static IS_IDENTIFIER_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
        byte += 1;
    }
    table
};

pub(super) fn is_identifier_byte(byte: u8) -> bool {
    IS_IDENTIFIER_BYTE[usize::from(byte)]
}

/// The length of the longest prefix whose bytes all pass.
pub(super) fn run_length(bytes: &[u8], passes: impl Fn(u8) -> bool) -> usize {
    bytes
        .iter()
        .position(|&byte| !passes(byte))
        .unwrap_or(bytes.len())
}

/// The length of the name that follows a `%`, `^`, `#` or `!`.
pub(super) fn suffix_length(bytes: &[u8]) -> usize {
    match bytes.first() {
        Some(b'0'..=b'9') => run_length(bytes, |byte| byte.is_ascii_digit()),
        _ => run_length(bytes, |byte| is_identifier_byte(byte) || byte == b'-'),
    }
}

impl<'a> Parser<'a> {
    pub fn offset(&self) -> Offset {
        self.position as Offset
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    /// The next byte, or 0 at the end.
    pub fn peek(&self) -> u8 {
        self.text
            .as_bytes()
            .get(self.position)
            .copied()
            .unwrap_or(0)
    }

    /// Steps over `length` bytes, and the white space and comments after them.
    pub(super) fn advance(&mut self, length: usize) {
        self.position += length;
        self.token_end = self.position;
        loop {
            match self.peek() {
                b' ' | b'\n' | b'\t' | b'\r' => self.position += 1,
                b'/' if self.rest().starts_with(b"//") => {
                    let rest = self.rest();
                    self.position += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                }
                _ => return,
            }
        }
    }

    pub(super) fn take(&mut self, length: usize) -> &'a str {
        let token = &self.text[self.position..self.position + length];
        self.advance(length);
        token
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(self.offset(), message)
    }

    #[cold]
    pub fn expected(&self, what: impl std::fmt::Display) -> Diagnostic {
        let found = match (
            self.peek_identifier(),
            self.text[self.position..].chars().next(),
        ) {
            (_, None) => "the end of the input".to_owned(),
            ("", Some(other)) if other.is_ascii_graphic() => format!("`{other}`"),
            ("", Some(other)) => format!("the character U+{:04X}", other as u32),
            (word, _) => format!("`{word}`"),
        };
        self.error(format_args!("expected {what}, found {found}"))
    }

    /// Consumes `token`, punctuation or a whole keyword, if it is next.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let (token, rest) = (token.as_bytes(), self.rest());
        // Most tokens are one byte, which spares a call of `memcmp` where `token` is not a constant.
        let found = rest.first() == Some(&token[0])
            && (token.len() == 1 || rest.starts_with(token))
            && !(token[0].is_ascii_alphabetic()
                && rest
                    .get(token.len())
                    .is_some_and(|&byte| is_identifier_byte(byte)));
        if found {
            self.advance(token.len());
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.expected(format_args!("`{token}`")))
        }
    }

    /// Parses `token` and then what `parse` reads.
    pub fn after<T>(
        &mut self,
        token: &str,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(token)?;
        parse(self)
    }

    /// As [`Self::after`], if `token` is next.
    pub fn if_after<T>(
        &mut self,
        token: &str,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.eat(token).then(|| parse(self)).transpose()
    }

    pub fn between<T>(
        &mut self,
        open: &str,
        close: &str,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let inner = self.after(open, parse)?;
        self.expect(close)?;
        Ok(inner)
    }

    /// One or more items with commas between them.
    pub fn separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<List<T>> {
        let mut items = List::new();
        loop {
            items.push(item(self)?);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    /// Any number of items with commas between them, in brackets.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<List<T>> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(List::new());
        }
        let items = self.separated(item)?;
        self.expect(close)?;
        Ok(items)
    }

    /// The bare identifier that is next, or an empty string.
    pub fn peek_identifier(&self) -> &'a str {
        let starts = self.peek().is_ascii_alphabetic() || self.peek() == b'_';
        let length = if starts {
            run_length(self.rest(), is_identifier_byte)
        } else {
            0
        };
        &self.text[self.position..self.position + length]
    }

    pub fn identifier(&mut self, what: &str) -> Result<&'a str> {
        match self.peek_identifier() {
            "" => Err(self.expected(what)),
            word => Ok(self.take(word.len())),
        }
    }

    /// The index of the next keyword among `keywords`, if it is one of them.
    pub fn eat_one_of(&mut self, keywords: &[&str]) -> Option<usize> {
        keywords.iter().position(|keyword| self.eat(keyword))
    }

    pub fn one_of(&mut self, keywords: &[&str]) -> Result<usize> {
        let index = self.eat_one_of(keywords);
        index.ok_or_else(|| self.expected(format_args!("one of {}", keywords.join(", "))))
    }

    /// A name with the `%`, `^`, `#` or `!` that the parser stands on.
    pub(super) fn sigil_name(&mut self) -> Result<&'a str> {
        match suffix_length(&self.rest()[1..]) {
            0 => Err(self.error(format_args!(
                "expected a name after `{}`",
                self.peek() as char
            ))),
            length => Ok(self.take(length + 1)),
        }
    }

    pub(super) fn identifier_or_string(&mut self, what: &str) -> Result<Cow<'a, [u8]>> {
        match self.rest() {
            [b'"', b'"', ..] => Err(self.error(format_args!("{what} cannot be empty"))),
            [b'"', ..] => self.string(),
            _ => Ok(self.identifier(what)?.as_bytes().into()),
        }
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let bytes = self.string_alone()?;
        self.advance(0);
        Ok(bytes)
    }

    /// Reads a string and stops right after its closing quote.
    pub(super) fn string_alone(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let start = self.offset();
        self.position += 1;
        let mut unescaped = Vec::new();
        loop {
            let rest = self.rest();
            let end = memchr::memchr3(b'"', b'\\', b'\n', rest);
            let (plain, rest) = rest.split_at(end.unwrap_or(rest.len()));
            self.position += plain.len();
            let (byte, length) = match rest {
                [b'"', ..] => {
                    self.position += 1;
                    let is_plain = unescaped.is_empty();
                    return Ok(if is_plain {
                        plain.into()
                    } else {
                        [&unescaped, plain].concat().into()
                    });
                }
                [b'\\', byte @ (b'"' | b'\\'), ..] => (*byte, 2),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', after @ ..] => {
                    let byte = after
                        .get(..2)
                        .and_then(|digits| hex::FromHex::from_hex(digits).ok());
                    let [byte]: [u8; 1] =
                        byte.ok_or_else(|| self.error("unknown escape in string"))?;
                    (byte, 3)
                }
                _ => {
                    return Err(Diagnostic::new(
                        start,
                        "the string does not end on its line",
                    ));
                }
            };
            unescaped.extend_from_slice(plain);
            unescaped.push(byte);
            self.position += length;
        }
    }
}
