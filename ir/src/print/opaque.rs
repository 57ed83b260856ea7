//! Printing of opaque types and attributes.

use super::{Job, Printer};
use crate::dialect::is_mnemonic_form;
use crate::{HOLE, OpaqueAttr, OpaqueType, Part};

impl Printer<'_> {
    pub(super) fn opaque_type(&mut self, opaque: OpaqueType<'_>) -> &mut Self {
        let (open, close) = delimiters(opaque.data);
        self.text("!").text(opaque.dialect).text(open);
        self.opaque_type_data(opaque).text(close)
    }

    pub(super) fn opaque_type_data(&mut self, opaque: OpaqueType<'_>) -> &mut Self {
        self.fill_holes(
            opaque.dialect,
            opaque.data,
            opaque.parts,
            |p, part| match part {
                Part::Type(ty) if opaque.is_llvm_aggregate() => p.request(Job::StructElement(ty)),
                _ => p.part(part),
            },
        )
    }

    pub(super) fn opaque_attribute(&mut self, opaque: OpaqueAttr<'_>) -> &mut Self {
        if opaque.dialect == "builtin" {
            return self.fill_holes(opaque.dialect, opaque.data, opaque.parts, Self::part);
        }
        let (open, close) = delimiters(opaque.data);
        self.text("#").text(opaque.dialect).text(open);
        self.fill_holes(opaque.dialect, opaque.data, opaque.parts, Self::part)
            .text(close)
    }

    fn fill_holes(
        &mut self,
        dialect: &str,
        mut data: &str,
        parts: &[Part],
        print: impl Fn(&mut Self, Part) -> &mut Self,
    ) -> &mut Self {
        for &part in parts {
            let before;
            (before, data) = data.split_once(HOLE).expect("each part has a hole");
            self.text(before);
            match self
                .aliases
                .and_then(|aliases| aliases.alias_in_text(dialect, part))
            {
                Some(alias) => self.text(alias),
                None => print(self, part),
            };
        }
        self.text(data)
    }
}

/// What stands between the dialect and `data`, and after it.
fn delimiters(data: &str) -> (&'static str, &'static str) {
    if is_mnemonic_form(data) {
        (".", "")
    } else {
        ("<", ">")
    }
}
