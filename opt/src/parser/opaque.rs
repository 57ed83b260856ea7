//! What starts with `#` or `!`: an alias, or another dialect's attribute or type, kept as text.

use uniquer_ir::{Part, Printer};

use super::Parser;
use super::tokens::suffix_length;
use crate::diagnostic::{At, Diagnostic, Result};
use crate::dialects;
use crate::ir::Offset;

pub(super) enum Symbol<'a> {
    Alias(Part),
    Opaque { dialect: &'a str, data: String },
}

impl<'a> Parser<'a> {
    pub(super) fn dialect_symbol(&mut self) -> Result<Symbol<'a>> {
        let start = self.offset();
        if let Some(name) = self.peek_alias() {
            self.advance(name.len());
            return self.alias(name, start).map(Symbol::Alias);
        }
        let name = &self.sigil_name()?[1..];
        // A body belongs to the name only if no space comes between them.
        self.position = start as usize + 1 + name.len();
        let body = if self.peek() == b'<' {
            self.opaque_body()?
        } else {
            String::new()
        };
        self.advance(0);
        let (dialect, data) = match name.split_once('.') {
            Some((dialect, mnemonic)) => (dialect, format!("{mnemonic}{body}")),
            None => (name, body[1..body.len() - 1].to_owned()),
        };
        self.require_dialect(dialect, start)?;
        Ok(Symbol::Opaque { dialect, data })
    }

    /// Loads a dialect that the input names, or checks that it may stay unknown.
    pub(super) fn require_dialect(&self, namespace: &str, offset: Offset) -> Result<()> {
        if self
            .cx
            .load_dialect_by_name(namespace)
            .at(offset)?
            .is_some()
            || self.options.allow_unregistered_dialect
            || dialects::is_upstream(namespace)
        {
            return Ok(());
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

    /// `<...>` with balanced brackets. Aliases in it are replaced by their values, so that the
    /// text stands alone and equal attributes are interned as one however they were written.
    fn opaque_body(&mut self) -> Result<String> {
        let (mut text, mut open) = (String::new(), Vec::new());
        let mut copied = self.position;
        loop {
            let start = self.offset();
            match self.rest() {
                [b'"', ..] => drop(self.string_alone()?),
                [b'-', b'>', ..] => self.position += 2,
                [b'#' | b'!', ..] if let Some(name) = self.peek_alias() => {
                    text += &self.text[copied..self.position];
                    let value = self.alias(name, start)?;
                    let mut printer = Printer::new(self.cx, &mut text).with_aliases(&*self.globals);
                    match value {
                        Part::Type(ty) => printer.ty(ty),
                        Part::Attribute(attribute) => printer.attr(attribute),
                    };
                    self.position += name.len();
                    copied = self.position;
                }
                [b'\r', ..] => {
                    text += &self.text[copied..self.position];
                    self.position += 1;
                    copied = self.position;
                }
                &[byte, ..] => {
                    match (byte, open.last()) {
                        (b'<' | b'(' | b'[' | b'{', _) => open.push((byte, start)),
                        (b'>', Some((b'<', _)))
                        | (b')', Some((b'(', _)))
                        | (b']', Some((b'[', _)))
                        | (b'}', Some((b'{', _))) => drop(open.pop()),
                        (b'>' | b')' | b']' | b'}', _) => {
                            return Err(self.error(format_args!("unbalanced `{}`", byte as char)));
                        }
                        _ => {}
                    }
                    self.position += 1;
                }
                [] => {
                    let (bracket, offset) = open[open.len() - 1];
                    let message = format!("this `{}` is never closed", bracket as char);
                    return Err(Diagnostic::new(offset, message));
                }
            }
            if open.is_empty() {
                return Ok(text + &self.text[copied..self.position]);
            }
        }
    }
}
