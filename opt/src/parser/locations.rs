//! Locations, as attributes and after operations and arguments.
//!
//! Debug information shares much through aliases, and is seldom printed. So the length of an alias
//! in a location is added up as *unpaid*, and is spent only if that location will be written out.

use ahash::AHashMap;
use uniquer_ir::{Attribute, FusedLoc};

use super::Parser;
use super::opaque::expect_attribute;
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
                _ => p
                    .paid_location(p.options.print_locations)
                    .map(Trailing::Known),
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
                Ok((owner, self.paid_location(self.options.print_locations)?))
            }
        });
        resolved.collect()
    }

    /// A whole location, whose aliases count against the limit if it `is_printed`.
    pub(super) fn paid_location(&mut self, is_printed: bool) -> Result<Attribute> {
        let (start, mut unpaid) = (self.offset(), 0);
        let location = self.location(&mut unpaid)?;
        if is_printed {
            self.spend(unpaid, start)?;
        }
        Ok(location)
    }

    /// What stands inside `loc(...)`.
    pub(super) fn location(&mut self, unpaid: &mut usize) -> Result<Attribute> {
        let (cx, start) = (self.cx, self.offset());
        self.nested(|p| {
            if p.peek() == b'#' {
                let location =
                    Some(p.unpaid_attribute(unpaid)?).filter(|alias| alias.is_location(cx));
                location.ok_or_else(|| Diagnostic::new(start, "this attribute is not a location"))
            } else if p.peek() == b'"' {
                p.file_or_name_location(unpaid)
            } else if p.eat("unknown") {
                Ok(cx.unknown_loc())
            } else if p.eat("callsite") {
                let callee = p.after("(", |p| p.location(unpaid))?;
                let caller = p.between("at", ")", |p| p.location(unpaid))?;
                cx.call_site_loc(callee, caller).at(start)
            } else if p.eat("fused") {
                p.fused_location(start, unpaid)
            } else {
                Err(p.expected("a location"))
            }
        })
    }

    /// An attribute. If it is an alias and no more, its length is added to `unpaid`.
    fn unpaid_attribute(&mut self, unpaid: &mut usize) -> Result<Attribute> {
        let Some(name) = (self.peek() == b'#').then(|| self.peek_alias()).flatten() else {
            return self.attribute();
        };
        let alias = self.unpaid_alias(name, self.offset())?;
        self.advance(name.len());
        *unpaid = unpaid.saturating_add(alias.length);
        Ok(expect_attribute(alias.value))
    }

    /// `<metadata>[children]`
    fn fused_location(&mut self, start: Offset, unpaid: &mut usize) -> Result<Attribute> {
        let metadata = (self.peek() == b'<')
            .then(|| self.between("<", ">", |p| p.nested(|p| p.unpaid_attribute(unpaid))))
            .transpose()?;
        let children = self.list("[", "]", |p| p.location(unpaid))?;
        for child in &children {
            // Splicing copies a child's list, whether or not it is ever printed.
            if let Some(fused) = child.cast::<FusedLoc>(self.cx)
                && fused.metadata == metadata
            {
                self.spend(size_of_val(fused.locations), start)?;
            }
        }
        self.cx.fused_loc(&children, metadata).at(start)
    }

    /// `"file":1:2 to 3:4` and its shorter forms, or `"name"(child)`.
    fn file_or_name_location(&mut self, unpaid: &mut usize) -> Result<Attribute> {
        let (cx, start) = (self.cx, self.offset());
        let name = cx.string_attr(self.string()?);
        let mut coordinates = List::from_iter(self.if_after(":", Self::decimal)?);
        if coordinates.is_empty() {
            let child = match self.peek() {
                b'(' => self.between("(", ")", |p| p.location(unpaid))?,
                _ => cx.unknown_loc(),
            };
            return cx.name_loc(name, child).at(start);
        }
        coordinates.extend(self.if_after(":", Self::decimal::<u32>)?);
        if coordinates.len() == 2 && self.eat("to") {
            if self.peek() != b':' {
                coordinates.push(self.decimal()?);
            }
            coordinates.push(self.after(":", Self::decimal)?);
        }
        cx.file_loc(name, &coordinates).at(start)
    }
}
