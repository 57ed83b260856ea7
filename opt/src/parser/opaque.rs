//! What starts with `#` or `!`: an alias, or another dialect's attribute or type.

use uniquer_ir::{Attribute, Part, Type};

use super::Parser;
use super::template::Template;
use super::tokens::suffix_length;
use crate::diagnostic::{At, Diagnostic, Result};
use crate::ir::Offset;
use crate::upstream::{alias_for_attribute, is_upstream};

/// Well below the length at which the printer gives a type an alias.
const MAY_BE_HUGE: usize = 1024;

impl<'a> Parser<'a> {
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        match self.dialect_symbol(false)? {
            Part::Type(ty) => Ok(ty),
            Part::Attribute(_) => unreachable!("what starts with `!` is a type"),
        }
    }

    pub(super) fn dialect_attribute(&mut self) -> Result<Attribute> {
        self.attribute_of_dialect(false)
    }

    /// As [`Self::dialect_attribute`], inside another one, where a `:` may be followed by anything.
    pub(super) fn attribute_in_text(&mut self) -> Result<Attribute> {
        self.attribute_of_dialect(true)
    }

    fn attribute_of_dialect(&mut self, is_in_text: bool) -> Result<Attribute> {
        match self.arith_attribute()? {
            Some(flags) => Ok(flags),
            None => self.dialect_symbol(is_in_text).map(expect_attribute),
        }
    }

    fn dialect_symbol(&mut self, is_in_text: bool) -> Result<Part> {
        if let Some(name) = self.peek_alias() {
            return Ok(self.alias(name)?.value);
        }
        let (start, is_type) = (self.offset(), self.peek() == b'!');
        let name = &self.sigil_name()?[1..];
        // A body belongs to the name only if no space comes between them.
        self.position = self.token_end;
        let (dialect, mnemonic) = match name.bytes().position(|byte| byte == b'.') {
            Some(dot) => (&name[..dot], Some(&name[dot + 1..])),
            None => (name, None),
        };
        let is_known = self.require_dialect(dialect, start)?;
        self.may_print_aliases = self.may_print_aliases
            || !is_type && mnemonic.is_none_or(|name| alias_for_attribute(dialect, name).is_some());
        self.opaque(
            Template::new(dialect, mnemonic, is_type, is_known),
            start,
            is_in_text,
        )
    }

    /// Elements of another dialect's shaped type, `ty`, which has just been read. Only that dialect
    /// knows their shape and type, so what stands at `body` after `keyword` is kept as text.
    pub(super) fn opaque_elements(
        &mut self,
        keyword: &'a str,
        body: Offset,
        ty: Type,
    ) -> Result<Attribute> {
        let after = (self.position, self.token_end);
        let mut template = Template::new("builtin", Some(keyword), false, true);
        self.position = body as usize;
        self.template_body(&mut template)?;
        (self.position, self.token_end) = after;
        self.cx
            .opaque_attr_with_parts("builtin", template.data(), &template.parts, Some(ty))
            .at(body)
    }

    /// Reads the body that follows a name, if there is one, and an attribute's type.
    pub(super) fn opaque(
        &mut self,
        mut template: Template<'a>,
        start: Offset,
        is_in_text: bool,
    ) -> Result<Part> {
        if self.peek() == b'<' {
            self.template_body(&mut template)?;
        }
        self.advance(0);
        self.may_print_aliases |= self.token_end - start as usize > MAY_BE_HUGE;
        let (cx, dialect, data, parts) =
            (self.cx, template.dialect, template.data(), &template.parts);
        let written = if template.is_type {
            cx.opaque_type_with_parts(dialect, data, parts)
                .map(Part::Type)
        } else {
            let ty = match is_in_text && self.peek() == b':' {
                true => self.attempt(|p| p.after(":", Self::ty))?,
                false => self.if_after(":", Self::ty)?,
            };
            cx.opaque_attr_with_parts(dialect, data, parts, ty)
                .map(Part::Attribute)
        };
        let written = written.at(start)?;
        // As in MLIR, the text of an unknown dialect is compared byte for byte.
        let has_spellings = template.is_known && data.len() != suffix_length(data.as_bytes());
        Ok(if has_spellings {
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
}

/// The value of something that started with `#`.
pub(super) fn expect_attribute(part: Part) -> Attribute {
    match part {
        Part::Attribute(attribute) => attribute,
        Part::Type(_) => unreachable!("what starts with `#` is an attribute"),
    }
}
