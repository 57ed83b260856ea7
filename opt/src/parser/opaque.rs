//! What starts with `#` or `!`: an alias, or another dialect's attribute or type, kept as text.

use uniquer_ir::{Attribute, Brackets, Part, Printer, Type};

use super::Parser;
use super::spellings::unknown_symbol_end;
use super::tokens::{run_length, suffix_length};
use crate::diagnostic::{At, Diagnostic, Result};
use crate::ir::Offset;
use crate::upstream::is_upstream;

impl<'a> Parser<'a> {
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        match self.dialect_symbol()? {
            Part::Type(ty) => Ok(ty),
            Part::Attribute(_) => unreachable!("what starts with `!` is a type"),
        }
    }

    pub(super) fn dialect_attribute(&mut self) -> Result<Attribute> {
        match self.arith_attribute()? {
            Some(flags) => Ok(flags),
            None => self.dialect_symbol().map(expect_attribute),
        }
    }

    fn dialect_symbol(&mut self) -> Result<Part> {
        let (cx, start) = (self.cx, self.offset());
        if let Some(name) = self.peek_alias() {
            self.advance(name.len());
            return self.alias(name, start);
        }
        let (sigil, name) = self.sigil_name()?.split_at(1);
        // A body belongs to the name only if no space comes between them.
        self.position = start as usize + 1 + name.len();
        let (dialect, mnemonic) = name.split_once('.').unwrap_or((name, ""));
        let is_known = self.require_dialect(dialect, start)?;
        let mut text = mnemonic.to_owned();
        if self.peek() == b'<' {
            self.opaque_body(&mut text, is_known)?;
        }
        self.advance(0);
        let data = if dialect == name {
            &text[1..text.len() - 1]
        } else {
            &text
        };
        let written = match sigil {
            "!" => cx.opaque_type(dialect, data).map(Part::Type),
            _ => cx
                .opaque_attr(dialect, data, self.if_after(":", Self::ty)?)
                .map(Part::Attribute),
        };
        let written = written.at(start)?;
        // As in MLIR, the text of an unknown dialect is compared byte for byte.
        Ok(if is_known {
            self.spellings.first_like(cx, written)
        } else {
            written
        })
    }

    /// Loads a dialect that the input names, or checks that it may stay unloaded. Returns whether
    /// MLIR knows it.
    pub(super) fn require_dialect(&self, namespace: &str, offset: Offset) -> Result<bool> {
        if self.globals.dialects.contains(&namespace) {
            self.cx.load_dialect_by_name(namespace).at(offset)?;
            return Ok(true);
        }
        let is_known = is_upstream(namespace);
        if is_known || self.options.allow_unregistered_dialect {
            return Ok(is_known);
        }
        let advice = "pass --allow-unregistered-dialect to accept it";
        Err(Diagnostic::new(
            offset,
            format_args!("dialect `{namespace}` is unknown; {advice}"),
        ))
    }

    /// The name after the sigil that is next, with that sigil, if it has no dot and no body.
    pub(super) fn peek_alias(&self) -> Option<&'a str> {
        let length = 1 + suffix_length(&self.rest()[1..]);
        let name = &self.text[self.position..self.position + length];
        (length > 1 && !name.contains('.') && self.rest().get(length) != Some(&b'<'))
            .then_some(name)
    }

    /// Appends `<...>` with balanced brackets. Aliases in it are replaced by their values, so that the
    /// text stands alone and equal attributes are interned as one however they were written.
    ///
    /// Comments are dropped, except from an unknown dialect's text, in which `//` means nothing.
    fn opaque_body(&mut self, text: &mut String, is_known: bool) -> Result<()> {
        let mut brackets = Brackets::default();
        let mut copied = self.position;
        let mut unknown_until = if is_known { 0 } else { usize::MAX };
        loop {
            let start = self.offset();
            if self.position >= unknown_until {
                unknown_until = unknown_symbol_end(self.text, self.position).unwrap_or(0);
            }
            match self.rest() {
                [b'/', b'/', ..] if self.position >= unknown_until => {
                    text.push_str(&self.text[copied..self.position]);
                    self.drop_comment(&mut brackets, text)?;
                    copied = self.position;
                }
                [b'"', ..] => drop(self.string_alone()?),
                [b'#' | b'!', ..] if let Some(name) = self.peek_alias() => {
                    text.push_str(&self.text[copied..self.position]);
                    let value = self.alias(name, start)?;
                    let mut printer = Printer::new(self.cx, text).with_aliases(&*self.globals);
                    match value {
                        Part::Type(ty) => printer.ty(ty),
                        Part::Attribute(attribute) => printer.attr(attribute),
                    };
                    self.position += name.len();
                    copied = self.position;
                }
                [b'\r', b'\n', ..] => {
                    text.push_str(&self.text[copied..self.position]);
                    self.position += 1;
                    copied = self.position;
                }
                _ => self.step(&mut brackets)?,
            }
            if brackets.is_balanced() {
                text.push_str(&self.text[copied..self.position]);
                return Ok(());
            }
        }
    }

    /// Steps over a comment and the blanks around it, and leaves one blank in `text` if it may matter.
    ///
    /// MLIR finds the end of a body before it looks for comments, so their brackets and quotes count.
    fn drop_comment(&mut self, brackets: &mut Brackets, text: &mut String) -> Result<()> {
        let start = self.offset();
        while !matches!(self.rest(), [] | [b'\n' | b'\r', ..]) {
            self.step(brackets)?;
            if brackets.is_balanced() {
                let cause = "a `>` in this comment ends the type or attribute around it";
                return Err(Diagnostic::new(start, cause));
            }
        }
        self.position += run_length(self.rest(), |byte| byte.is_ascii_whitespace());
        text.truncate(text.trim_ascii_end().len());
        let follows_opener = text.ends_with(['<', '(', '[', '{']);
        // A `-` must not make an arrow of a `>`.
        let precedes_closer = b">)]},".contains(&self.peek()) && !text.ends_with('-');
        if !follows_opener && !precedes_closer {
            text.push(' ');
        }
        Ok(())
    }

    fn step(&mut self, brackets: &mut Brackets) -> Result<()> {
        let end = brackets.step(self.text, self.position);
        self.position = end.map_err(|(at, cause)| Diagnostic::new(at as Offset, cause))?;
        Ok(())
    }
}

/// The value of something that started with `#`.
pub(super) fn expect_attribute(part: Part) -> Attribute {
    match part {
        Part::Attribute(attribute) => attribute,
        Part::Type(_) => unreachable!("what starts with `#` is an attribute"),
    }
}
