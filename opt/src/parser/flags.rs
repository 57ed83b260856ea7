//! The flags of the `arith` dialect, in custom forms and as attributes.

use uniquer_ir::Attribute;

use super::Parser;
use crate::diagnostic::Result;
use crate::flags::{FAST_MATH, FlagSet, OVERFLOW};

impl Parser<'_> {
    /// `<nsw, nuw>`
    pub fn flags(&mut self, set: &FlagSet) -> Result<Attribute> {
        let indices = self.between("<", ">", |p| p.separated(|p| p.one_of(set.names)))?;
        let bits = indices
            .iter()
            .fold(0, |bits, &index| bits | set.bits_of(index));
        Ok(set.attribute(self.cx, bits))
    }

    /// An attribute of the `arith` dialect, if one is next. It has no others than these two.
    pub(super) fn arith_attribute(&mut self) -> Result<Option<Attribute>> {
        let flags = |p: &mut Self| {
            let index = p.one_of(&[OVERFLOW.keyword, FAST_MATH.keyword])?;
            p.flags([&OVERFLOW, &FAST_MATH][index])
        };
        match self.eat_one_of(&["#arith.", "#arith<"]) {
            Some(0) => flags(self).map(Some),
            Some(_) => flags(self).and_then(|flags| self.expect(">").map(|()| Some(flags))),
            None => Ok(None),
        }
    }
}
