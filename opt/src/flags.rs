//! `#arith.overflow<...>` and `#arith.fastmath<...>`, kept as text in one canonical spelling.

use std::iter::{once, repeat};

use smallvec::SmallVec;
use uniquer_ir::{Attribute, IrContext, OpaqueAttr};

pub struct FlagSet {
    pub keyword: &'static str,
    /// `none`, then one name for each bit, and last the name for all of them, if there is one.
    pub names: &'static [&'static str],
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

    /// The flags that the name at `index` stands for.
    pub fn bits_of(&self, index: usize) -> u8 {
        if index > self.bits {
            self.all()
        } else {
            (1 << index) >> 1
        }
    }

    pub fn attribute(&self, cx: &IrContext, set: u8) -> Attribute {
        let names = match self.names.get(self.bits + 1) {
            _ if set == 0 => SmallVec::<_, 4>::from(&self.names[..1]),
            Some(&all) if set == self.all() => SmallVec::from([all]),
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

    /// `overflow<nsw, nuw>`, if `attribute` holds flags of this set.
    pub fn spelling<'a>(&self, cx: &'a IrContext, attribute: Attribute) -> Option<&'a str> {
        let OpaqueAttr { dialect, data, .. } = attribute.cast(cx)?;
        (dialect == "arith" && data.starts_with(self.keyword)).then_some(data)
    }
}
