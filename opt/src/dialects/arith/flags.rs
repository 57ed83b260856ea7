//! `#arith.overflow<...>` and `#arith.fastmath<...>`, kept as text in one canonical spelling.

use std::iter::{once, repeat};

use smallvec::SmallVec;
use uniquer_ir::{Attribute, IrContext, OpaqueAttr};

use crate::diagnostic::Result;
use crate::ir::List;
use crate::parser::Parser;

pub struct FlagSet {
    pub keyword: &'static str,
    /// `none`, then one name for each bit, and last the name for all of them, if there is one.
    names: &'static [&'static str],
    bits: usize,
    separator: &'static str,
}

pub static OVERFLOW: FlagSet = FlagSet {
    keyword: "overflow",
    names: &["none", "nsw", "nuw"],
    bits: 2,
    separator: ", ",
};

pub static FAST_MATH: FlagSet = FlagSet {
    keyword: "fastmath",
    names: &[
        "none", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "fast",
    ],
    bits: 7,
    separator: ",",
};

impl FlagSet {
    fn all(&self) -> u8 {
        (1 << self.bits) - 1
    }

    pub fn attribute(&self, cx: &IrContext, set: u8) -> Attribute {
        let names = match self.names.get(self.bits + 1) {
            _ if set == 0 => List::from(&self.names[..1]),
            Some(&all) if set == self.all() => List::from([all]),
            _ => {
                let chosen = (0..self.bits).filter(|bit| set >> bit & 1 == 1);
                chosen.map(|bit| self.names[bit + 1]).collect()
            }
        };
        let mut spelling = SmallVec::<u8, 64>::from(self.keyword.as_bytes());
        for (before, name) in once("<").chain(repeat(self.separator)).zip(names) {
            spelling.extend(before.as_bytes());
            spelling.extend(name.as_bytes());
        }
        spelling.push(b'>');
        let spelling = str::from_utf8(&spelling).expect("the names are text");
        cx.opaque_attr("arith", spelling, None)
            .expect("the brackets are balanced")
    }

    /// Reads `<nsw, nuw>`.
    pub fn parse(&self, p: &mut Parser<'_>) -> Result<Attribute> {
        let indices = p.between("<", ">", |p| p.separated(|p| p.one_of(self.names)))?;
        let bits = |&index: &usize| {
            if index > self.bits {
                self.all()
            } else {
                (1 << index) >> 1
            }
        };
        Ok(self.attribute(
            p.cx,
            indices.iter().map(bits).fold(0, |set, bits| set | bits),
        ))
    }

    /// `overflow<nsw, nuw>`, if `attribute` holds flags of this set.
    pub fn spelling<'a>(&self, cx: &'a IrContext, attribute: Attribute) -> Option<&'a str> {
        let OpaqueAttr { dialect, data, .. } = attribute.cast(cx)?;
        (dialect == "arith" && data.starts_with(self.keyword)).then_some(data)
    }
}

/// Reads an attribute of the `arith` dialect, if one is next. It has no others than these two.
pub fn parse_attribute(p: &mut Parser<'_>) -> Result<Option<Attribute>> {
    let flags = |p: &mut Parser<'_>| {
        [&OVERFLOW, &FAST_MATH][p.one_of(&[OVERFLOW.keyword, FAST_MATH.keyword])?].parse(p)
    };
    match p.eat_one_of(&["#arith.", "#arith<"]) {
        Some(0) => flags(p).map(Some),
        Some(_) => flags(p).and_then(|flags| p.expect(">").map(|()| Some(flags))),
        None => Ok(None),
    }
}
