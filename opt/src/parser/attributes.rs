//! Builtin attributes, other than numbers, elements, affine maps and sets, and locations.

use uniquer_ir::{Attribute, DYNAMIC, DistinctAttr, NamedAttribute};

use super::Parser;
use crate::diagnostic::{At, Diagnostic, Result};
use crate::ir::List;

impl Parser<'_> {
    pub fn attribute(&mut self) -> Result<Attribute> {
        self.nested(|p| match p.peek() {
            b'[' => Ok(p.cx.array_attr(&p.list("[", "]", Self::attribute)?)),
            b'{' => p.dictionary(),
            b'"' => p.string_attribute(),
            b'@' => p.symbol_reference(),
            b'#' => p.dialect_attribute(),
            b'-' | b'0'..=b'9' => p.number_attribute(),
            b'(' | b'!' => Ok(p.cx.type_attr(p.ty()?)),
            _ => p.keyword_attribute(),
        })
    }

    fn keyword_attribute(&mut self) -> Result<Attribute> {
        let word = self.peek_identifier();
        let parse: fn(&mut Self) -> Result<Attribute> = match word {
            "true" => |p| Ok(p.cx.bool_attr(true)),
            "false" => |p| Ok(p.cx.bool_attr(false)),
            "unit" => |p| Ok(p.cx.unit_attr()),
            "affine_map" => |p| p.between("<", ">", Self::affine_map),
            "array" => |p| p.between("<", ">", Self::dense_array),
            "dense" => Self::dense_elements,
            "distinct" => Self::distinct,
            "loc" => |p| p.between("(", ")", Self::location),
            "strided" => |p| p.between("<", ">", Self::strided_layout),
            "affine_set" => |p| p.between("<", ">", Self::affine_set),
            "dense_resource" => Self::dense_resource,
            "sparse" => Self::sparse_elements,
            "" => return Err(self.expected("an attribute")),
            _ => return Ok(self.cx.type_attr(self.ty()?)),
        };
        self.may_print_aliases |= matches!(word, "affine_map" | "affine_set" | "distinct" | "loc");
        self.advance(word.len());
        parse(self)
    }

    pub(super) fn dictionary(&mut self) -> Result<Attribute> {
        let start = self.offset();
        let entries = self.list("{", "}", |p| {
            let name =
                p.cx.string_attr(p.identifier_or_string("an attribute name")?);
            let value = p
                .if_after("=", Self::attribute)?
                .unwrap_or_else(|| p.cx.unit_attr());
            Ok(NamedAttribute { name, value })
        })?;
        self.cx.dictionary_attr(&entries).at(start)
    }

    pub fn optional_dictionary(&mut self) -> Result<Option<Attribute>> {
        (self.peek() == b'{').then(|| self.dictionary()).transpose()
    }

    /// `attributes {...}`, if it is there.
    pub fn keyword_dictionary(&mut self) -> Result<Option<Attribute>> {
        self.if_after("attributes", Self::dictionary)
    }

    fn string_attribute(&mut self) -> Result<Attribute> {
        let bytes = self.string()?;
        Ok(match self.if_after(":", Self::ty)? {
            Some(ty) => self.cx.typed_string_attr(bytes, ty),
            None => self.cx.string_attr(bytes),
        })
    }

    /// `@name`, as a string attribute.
    pub fn symbol_name(&mut self) -> Result<Attribute> {
        let name = self.after("@", |p| p.identifier_or_string("a symbol name"))?;
        Ok(self.cx.string_attr(name))
    }

    pub fn symbol_reference(&mut self) -> Result<Attribute> {
        let (start, root) = (self.offset(), self.symbol_name()?);
        let mut nested = List::new();
        while self.eat("::") {
            nested.push(self.symbol_name()?);
        }
        self.cx.symbol_ref_attr(root, &nested).at(start)
    }

    fn strided_layout(&mut self) -> Result<Attribute> {
        let extent = |p: &mut Self| if p.eat("?") { Ok(DYNAMIC) } else { p.integer() };
        let strides = self.list("[", "]", extent)?;
        let offset = self.if_after(",", |p| p.after("offset", |p| p.after(":", extent)))?;
        Ok(self.cx.strided_layout_attr(offset.unwrap_or(0), &strides))
    }

    /// `[number]<payload>`. One number is one attribute throughout the input.
    fn distinct(&mut self) -> Result<Attribute> {
        let (cx, start) = (self.cx, self.offset());
        if self.ahead.is_none() {
            return Err(self.error("only the main parser may define a distinct attribute"));
        }
        let number = self.between("[", "]", Self::decimal)?;
        let payload = self.between("<", ">", |p| match p.peek() {
            b'>' => Ok(cx.unit_attr()),
            _ => p.attribute(),
        })?;
        let globals = self.globals.to_mut();
        let attribute = *globals
            .distinct_by_number
            .entry(number)
            .or_insert_with(|| cx.distinct_attr(payload));
        globals.distinct_numbers.insert(attribute, number);
        if attribute
            .cast::<DistinctAttr>(cx)
            .is_some_and(|first| first.referenced != payload)
        {
            let message = format!("`distinct[{number}]` had a different payload before");
            return Err(Diagnostic::new(start, message));
        }
        Ok(attribute)
    }
}
