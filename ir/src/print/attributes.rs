//! Printing of attributes and locations.

use super::{Job, Printer};
use crate::error::or_panic;
use crate::{AttrKind, Attribute, FileLoc, FloatType, IntegerValue, Type};

/// When an attribute's trailing type is left out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Elision {
    Never,
    /// If it is the one that a parser assumes.
    Default,
    Always,
}

impl Printer<'_> {
    pub(super) fn print_attribute(&mut self, attr: Attribute, elision: Elision) {
        let cx = self.cx;
        let kind = attr.kind(cx);
        let mut has_default_type = false;
        match kind {
            AttrKind::Unit(_) => self.text("unit"),
            AttrKind::Integer(integer) if integer.ty == cx.i1_type() => {
                self.boolean(integer.value != IntegerValue::Small(0));
                return;
            }
            AttrKind::Integer(integer) => {
                has_default_type = integer.ty == cx.i64_type();
                self.integer_value(integer.value)
            }
            AttrKind::Float(float) => {
                let is_decimal = self.float(float.ty, float.bits);
                has_default_type = is_decimal && float.ty == cx.f64_type();
                &mut *self
            }
            AttrKind::String(string) => self.string(string.bytes),
            AttrKind::Type(attr) => self.ty(attr.ty),
            AttrKind::Array(array) => self
                .text("[")
                .list(array.elements, |p, &element| p.attr_eliding_type(element))
                .text("]"),
            AttrKind::DenseArray(array) => self.dense_array(array),
            AttrKind::DenseElements(_) | AttrKind::DenseStrings(_) => {
                self.text("dense<").dense_contents(attr).text(">")
            }
            AttrKind::SparseElements(sparse) => {
                self.text("sparse<").sparse_contents(sparse).text(">")
            }
            AttrKind::DenseResource(resource) => {
                let key = self.bytes_of(resource.key);
                self.text("dense_resource<")
                    .keyword_or_string(key)
                    .text(">")
            }
            AttrKind::Dictionary(dictionary) => self
                .text("{")
                .list(dictionary.entries, |p, &entry| p.named_attr(entry))
                .text("}"),
            AttrKind::SymbolRef(symbol) => {
                self.symbol_name(self.bytes_of(symbol.root));
                symbol.nested.iter().fold(&mut *self, |p, &name| {
                    let name = p.bytes_of(name);
                    p.text("::").symbol_name(name)
                })
            }
            AttrKind::AffineMap(map) => self.affine_map(map),
            AttrKind::AffineSet(set) => self.affine_set(set),
            AttrKind::StridedLayout(layout) => {
                self.text("strided<[")
                    .list(layout.strides, |p, &stride| p.size(stride))
                    .text("]");
                if layout.offset != 0 {
                    self.text(", offset: ").size(layout.offset);
                }
                self.text(">")
            }
            AttrKind::Distinct(distinct) => {
                let number = self.distinct_number(attr);
                self.text("distinct[").integer(number).text("]<");
                if distinct.referenced != cx.unit_attr() {
                    self.attr(distinct.referenced);
                }
                self.text(">")
            }
            AttrKind::Opaque(opaque) => self.opaque_attribute(opaque),
            AttrKind::Dialect(value) => self.dialect_value("#", attr.into(), value),
            AttrKind::UnknownLoc(_)
            | AttrKind::FileLoc(_)
            | AttrKind::FusedLoc(_)
            | AttrKind::NameLoc(_)
            | AttrKind::CallSiteLoc(_) => {
                self.text("loc(").print_location(attr);
                self.text(")")
            }
        };
        let is_elided =
            elision == Elision::Always || elision == Elision::Default && has_default_type;
        if let Some(ty) = kind.ty().filter(|_| !is_elided) {
            self.text(" : ").ty(ty);
        }
    }

    pub(super) fn print_location(&mut self, location: Attribute) {
        match location.kind(self.cx) {
            AttrKind::FileLoc(location) => self.file_location(location),
            AttrKind::FusedLoc(fused) => {
                self.text("fused");
                if let Some(metadata) = fused.metadata {
                    self.text("<").attr(metadata).text(">");
                }
                self.text("[")
                    .list(fused.locations, |p, &child| p.request(Job::Location(child)))
                    .text("]")
            }
            AttrKind::NameLoc(named) => {
                self.string(self.bytes_of(named.name));
                if named.child == self.cx.unknown_loc() {
                    return;
                }
                self.text("(").request(Job::Location(named.child)).text(")")
            }
            AttrKind::CallSiteLoc(call) => self
                .text("callsite(")
                .request(Job::Location(call.callee))
                .text(" at ")
                .request(Job::Location(call.caller))
                .text(")"),
            AttrKind::UnknownLoc(_) => self.text("unknown"),
            _ => self.attr(location),
        };
    }

    fn file_location(&mut self, location: FileLoc<'_>) -> &mut Self {
        let (start, end) = match *location.coordinates {
            [] => ((0, 0), (0, 0)),
            [line] => ((line, 0), (line, 0)),
            [line, column] => ((line, column), (line, column)),
            [line, column, end_column] => ((line, column), (line, end_column)),
            [line, column, end_line, end_column, ..] => ((line, column), (end_line, end_column)),
        };
        self.string(self.bytes_of(location.file));
        self.text(":").integer(start.0).text(":").integer(start.1);
        if end == start {
            return self;
        }
        self.text(" to ");
        if end.0 != start.0 {
            self.integer(end.0);
        }
        self.text(":").integer(end.1)
    }

    fn distinct_number(&mut self, attr: Attribute) -> usize {
        let given = self
            .aliases
            .and_then(|aliases| aliases.distinct_number(attr));
        given.unwrap_or_else(|| {
            let numbers = &mut self.memory().distinct_numbers;
            let next = numbers.len();
            *numbers.entry(attr).or_insert(next)
        })
    }

    pub(super) fn boolean(&mut self, value: bool) -> &mut Self {
        self.text(if value { "true" } else { "false" })
    }

    pub(super) fn integer_value(&mut self, value: IntegerValue<'_>) -> &mut Self {
        match value {
            IntegerValue::Small(value) => self.integer(value),
            IntegerValue::Big(value) => self.text(&value.to_string()),
        }
    }

    /// Returns whether the number had a decimal form.
    pub(super) fn float(&mut self, ty: Type, bits: u128) -> bool {
        let format: FloatType = or_panic(self.cx.float_format(ty));
        let decimal = format.decimal(bits);
        let is_decimal = decimal.is_some();
        self.text(&decimal.unwrap_or_else(|| format!("{bits:#X}")));
        is_decimal
    }
}
