//! Locations, as attributes and after operations and arguments.

use uniquer_ir::{Attribute, FusedLoc, OpaqueAttr};

use super::Parser;
use super::opaque::expect_attribute;
use crate::diagnostic::{At, Diagnostic, Result};
use crate::ir::{List, Offset, WrittenLocations};
use crate::upstream::is_upstream;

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
            let location = self.between("(", ")", |p| {
                if p.peek() == b'#'
                    && let Some(name) = p.peek_alias()
                {
                    let offset = p.offset();
                    p.advance(name.len());
                    return Ok(Trailing::Alias(offset));
                }
                p.owned_location().map(Trailing::Known)
            })?;
            self.locations.push((owner, location));
        }
        Ok(())
    }

    /// Looks up the aliases among the trailing locations, once the whole input has been read.
    pub(super) fn resolve_locations(&mut self) -> Result<WrittenLocations> {
        let mut resolved = Vec::new();
        for (owner, location) in std::mem::take(&mut self.locations) {
            let location = match location {
                Trailing::Known(location) => location,
                Trailing::Alias(offset) => {
                    self.position = offset as usize;
                    self.owned_location()?
                }
            };
            if self.options.print_locations {
                resolved.push((owner, location));
            }
        }
        Ok(WrittenLocations::new(resolved))
    }

    /// The location of an operation or argument. Its aliases count against the limits only if it is printed.
    fn owned_location(&mut self) -> Result<Attribute> {
        match self.options.print_locations {
            true => self.location(),
            false => Ok(self.unpaid(Self::location)?.0),
        }
    }

    /// What stands inside `loc(...)`.
    pub(super) fn location(&mut self) -> Result<Attribute> {
        let (cx, start) = (self.cx, self.offset());
        self.nested(|p| {
            if p.peek() == b'#' {
                p.dialect_location()
            } else if p.peek() == b'"' {
                p.file_or_name_location()
            } else if p.eat("unknown") {
                Ok(cx.unknown_loc())
            } else if p.eat("callsite") {
                let callee = p.after("(", Self::location)?;
                let caller = p.between("at", ")", Self::location)?;
                cx.call_site_loc(callee, caller).at(start)
            } else if p.eat("fused") {
                p.fused_location(start)
            } else {
                Err(p.expected("a location"))
            }
        })
    }

    /// An alias, or an attribute of an unknown dialect, which may have locations of its own.
    fn dialect_location(&mut self) -> Result<Attribute> {
        let (cx, start) = (self.cx, self.offset());
        let (attribute, is_location) = match self.peek_alias() {
            Some(name) => {
                let alias = self.alias(name)?;
                (expect_attribute(alias.value), alias.is_location)
            }
            None => (self.dialect_attribute()?, false),
        };
        let is_unknown = |one: OpaqueAttr| !is_upstream(one.dialect);
        match is_location || attribute.cast(cx).is_some_and(is_unknown) {
            true => Ok(attribute),
            false => Err(Diagnostic::new(start, "this attribute is not a location")),
        }
    }

    /// `<metadata>[children]`
    fn fused_location(&mut self, start: Offset) -> Result<Attribute> {
        let metadata = (self.peek() == b'<')
            .then(|| self.between("<", ">", Self::attribute))
            .transpose()?;
        let children = self.list("[", "]", Self::location)?;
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
