//! The input's aliases, and the limit on what they expand to.
//!
//! Most values can keep an alias in the output, so using one costs nothing. The others are written
//! out at each use, and so is everything under `--mlir-print-local-scope`. Their length and depth
//! count against the limits.

use std::mem::replace;

use uniquer_ir::{AttrKind, FunctionType, IrContext, OpaqueAttr, OpaqueType, Part};

use super::Parser;
use super::tokens::suffix_length;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{GivenAlias, Offset};

#[derive(Clone, Copy)]
pub(super) struct Alias {
    pub value: Part,
    start: Offset,
    /// Whether the output can show an alias wherever it has this value.
    is_shared: bool,
    /// These two spare each use a look at the value.
    pub is_location: bool,
    pub is_opaque: bool,
    /// What each use adds to the output.
    pub expansion: Expansion,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Expansion {
    depth: usize,
    pub length: usize,
}

impl<'a> Parser<'a> {
    /// `#name = attribute` or `!name = type`
    pub(super) fn alias_definition(&mut self) -> Result<()> {
        let (start, name) = (self.offset(), self.sigil_name()?);
        if name.bytes().any(|byte| byte == b'.') {
            return Err(Diagnostic::new(
                start,
                "the name of an alias cannot contain `.`",
            ));
        }
        self.expect("=")?;
        self.deepest = 0;
        let value_start = self.position;
        let (value, inner) = self.unpaid(|p| match name.starts_with('!') {
            true => p.ty().map(Part::Type),
            false => p.attribute().map(Part::Attribute),
        })?;
        let is_shared = !self.options.print_local_scope && can_keep_alias(self.cx, value);
        let mut expansion = Expansion::default();
        if is_shared {
            self.expand(inner, start)?;
        } else {
            expansion.depth = inner.depth.max(self.deepest);
            expansion.length = inner.length.saturating_add(self.token_end - value_start);
        }
        let (is_location, is_opaque) = match value {
            Part::Type(ty) => (false, ty.isa::<OpaqueType>(self.cx)),
            Part::Attribute(one) => (one.is_location(self.cx), one.isa::<OpaqueAttr>(self.cx)),
        };
        let alias = Alias {
            value,
            start,
            is_shared,
            is_location,
            is_opaque,
            expansion,
        };
        if self.globals.to_mut().aliases.insert(name, alias).is_some() {
            return Err(Diagnostic::new(
                start,
                format_args!("alias `{name}` is defined twice"),
            ));
        }
        self.may_print_aliases = true;
        self.recall.clear();
        Ok(())
    }

    pub(super) fn given_aliases(&self) -> Vec<GivenAlias> {
        let given = |(name, alias): (&&str, &Alias)| GivenAlias {
            name: alias.start..alias.start + name.len() as Offset,
            value: alias.value,
            is_shared: alias.is_shared,
        };
        self.globals.aliases.iter().map(given).collect()
    }

    /// The name after the sigil that is next, with that sigil, if it has no dot and no body.
    pub(super) fn peek_alias(&self) -> Option<&'a str> {
        let rest = self.rest();
        let length = 1 + suffix_length(&rest[1..]);
        let has_dot = memchr::memchr(b'.', &rest[..length]).is_some();
        let is_alias = length > 1 && !has_dot && rest.get(length) != Some(&b'<');
        is_alias.then(|| &self.text[self.position..self.position + length])
    }

    /// Reads a use of the alias `name`, which is next.
    pub(super) fn alias(&mut self, name: &str) -> Result<Alias> {
        let Some(&alias) = self.globals.aliases.get(name) else {
            return Err(self.error(format_args!("alias `{name}` is not defined")));
        };
        // The use and the outermost level of the value are one level.
        let depth = (self.depth + alias.expansion.depth).saturating_sub(1);
        self.expand(
            Expansion {
                depth,
                ..alias.expansion
            },
            self.offset(),
        )?;
        self.advance(name.len());
        Ok(alias)
    }

    /// Reads something that may never be printed, and returns what its aliases would expand to.
    pub(super) fn unpaid<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Expansion)> {
        let outer = self.unpaid.replace(Expansion::default());
        let parsed = parse(self);
        let expansion = replace(&mut self.unpaid, outer).unwrap_or_default();
        Ok((parsed?, expansion))
    }

    fn expand(&mut self, Expansion { depth, length }: Expansion, offset: Offset) -> Result<()> {
        let Some(unpaid) = &mut self.unpaid else {
            self.reach(depth, offset)?;
            return self.spend(length, offset);
        };
        unpaid.depth = unpaid.depth.max(depth);
        unpaid.length = unpaid.length.saturating_add(length);
        Ok(())
    }
}

/// The syntax of operations takes the others apart, or has no place for their alias.
fn can_keep_alias(cx: &IrContext, value: Part) -> bool {
    use AttrKind::{Array, DenseArray, Dictionary, Float, Integer, String, SymbolRef, Type};
    match value {
        Part::Type(ty) => !ty.isa::<FunctionType>(cx),
        Part::Attribute(attribute) => !matches!(
            attribute.kind(cx),
            Array(_)
                | DenseArray(_)
                | Dictionary(_)
                | Float(_)
                | Integer(_)
                | String(_)
                | SymbolRef(_)
                | Type(_)
        ),
    }
}
