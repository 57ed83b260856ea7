//! Locations, as attributes and after operations and arguments.

use ahash::AHashMap;
use uniquer_ir::Attribute;

use super::Parser;
use crate::diagnostic::{At, Diagnostic, Result};
use crate::ir::{List, Offset};

/// The `loc(...)` after an operation or argument.
pub(super) enum Trailing {
    Known(Attribute),
    /// The offset of an alias, which in this place may be defined further down.
    Alias(Offset),
}

impl Parser<'_> {
    /// Records the location, if one follows, of the operation or argument at `owner`.
    pub fn trailing_location(&mut self, owner: Offset) -> Result<()> {
        if self.eat("loc") {
            let location = self.between("(", ")", |p| match (p.offset(), p.peek()) {
                (offset, b'#') => p.sigil_name().map(|_| Trailing::Alias(offset)),
                _ => p.location().map(Trailing::Known),
            })?;
            self.locations.push((owner, location));
        }
        Ok(())
    }

    /// Looks up the aliases among the trailing locations, once the whole input has been read.
    pub(super) fn resolve_locations(&mut self) -> Result<AHashMap<Offset, Attribute>> {
        let locations = std::mem::take(&mut self.locations).into_iter();
        let resolved = locations.map(|(owner, location)| match location {
            Trailing::Known(location) => Ok((owner, location)),
            Trailing::Alias(offset) => {
                self.position = offset as usize;
                Ok((owner, self.location()?))
            }
        });
        resolved.collect()
    }

    /// What stands inside `loc(...)`.
    pub(super) fn location(&mut self) -> Result<Attribute> {
        let (cx, start) = (self.cx, self.offset());
        self.nested(|p| {
            if p.peek() == b'#' {
                let location = Some(p.dialect_attribute()?).filter(|alias| alias.is_location(cx));
                location.ok_or_else(|| Diagnostic::new(start, "this attribute is not a location"))
            } else if p.peek() == b'"' {
                p.file_or_name_location()
            } else if p.eat("unknown") {
                Ok(cx.unknown_loc())
            } else if p.eat("callsite") {
                let callee = p.after("(", Self::location)?;
                cx.call_site_loc(callee, p.between("at", ")", Self::location)?)
                    .at(start)
            } else if p.eat("fused") {
                let metadata = (p.peek() == b'<').then(|| p.between("<", ">", Self::attribute));
                let metadata = metadata.transpose()?;
                cx.fused_loc(&p.list("[", "]", Self::location)?, metadata)
                    .at(start)
            } else {
                Err(p.expected("a location"))
            }
        })
    }

    /// `"file":1:2 to 3:4` and its shorter forms, or `"name"(child)`.
    fn file_or_name_location(&mut self) -> Result<Attribute> {
        let (cx, start) = (self.cx, self.offset());
        let name = cx.string_attr(self.string()?);
        let mut coordinates = List::from_iter(self.if_after(":", Self::decimal)?);
        if coordinates.is_empty() {
            let child = match self.peek() {
                b'(' => self.between("(", ")", Self::location)?,
                _ => cx.unknown_loc(),
            };
            return cx.name_loc(name, child).at(start);
        }
        coordinates.extend(self.if_after(":", Self::decimal)?);
        if coordinates.len() == 2 && self.eat("to") {
            if self.peek() != b':' {
                coordinates.push(self.decimal()?);
            }
            coordinates.push(self.after(":", Self::decimal)?);
        }
        cx.file_loc(name, &coordinates).at(start)
    }
}
