//! What starts with `#` or `!`: an alias, or another dialect's attribute or type, kept as text.

use uniquer_ir::{Attribute, Brackets, Part, Printer, Type};

use super::Parser;
use super::tokens::suffix_length;
use crate::diagnostic::{At, Diagnostic, Result};
use crate::dialects;
use crate::ir::Offset;

impl<'a> Parser<'a> {
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        match self.dialect_symbol()? {
            Part::Type(ty) => Ok(ty),
            Part::Attribute(_) => unreachable!("what starts with `!` is a type"),
        }
    }

    pub(super) fn dialect_attribute(&mut self) -> Result<Attribute> {
        match dialects::arith::flags::parse_attribute(self)? {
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
        let mut text = mnemonic.to_owned();
        if self.peek() == b'<' {
            self.opaque_body(&mut text)?;
        }
        self.advance(0);
        let data = if dialect == name {
            &text[1..text.len() - 1]
        } else {
            &text
        };
        let is_known = self.require_dialect(dialect, start)?;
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
        let is_known = dialects::is_upstream(namespace);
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
    fn opaque_body(&mut self, text: &mut String) -> Result<()> {
        let mut brackets = Brackets::default();
        let mut copied = self.position;
        loop {
            let start = self.offset();
            match self.rest() {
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
                [b'\r', ..] => {
                    text.push_str(&self.text[copied..self.position]);
                    self.position += 1;
                    copied = self.position;
                }
                _ => {
                    let end = brackets.step(self.text, self.position);
                    self.position =
                        end.map_err(|(at, cause)| Diagnostic::new(at as Offset, cause))?;
                }
            }
            if brackets.is_balanced() {
                text.push_str(&self.text[copied..self.position]);
                return Ok(());
            }
        }
    }
}

/// The value of something that started with `#`.
pub(super) fn expect_attribute(part: Part) -> Attribute {
    match part {
        Part::Attribute(attribute) => attribute,
        Part::Type(_) => unreachable!("what starts with `#` is an attribute"),
    }
}
