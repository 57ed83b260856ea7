//! Making blanks not matter in the text of other dialects.
//!
//! Each dialect has its own habits with blanks, so there is no normal form to print. Instead, the
//! first spelling in the input stands for all that differ from it only in blanks.

use std::sync::LazyLock;

use ahash::{AHashMap, AHashSet, RandomState};
use uniquer_ir::{Brackets, IrContext, OpaqueAttr, OpaqueType, Part, Type};

use super::tokens::is_identifier_byte;

/// The parsers that work ahead must hash as the main one does.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// The first spelling of each opaque type and attribute.
#[derive(Default)]
pub(super) struct Spellings {
    /// By the hash of its essence, which spares keeping a second copy of the text.
    firsts: AHashMap<u64, Part>,
    /// The types among them. They recur, and this spares working out their essence again.
    types: AHashSet<Type>,
}

/// What is left of an opaque type or attribute without the blanks that do not matter.
#[derive(PartialEq, Hash)]
struct Essence<'a> {
    dialect: &'a str,
    text: Vec<u8>,
    parts: &'a [Part],
    /// `None` for a type, and else the attribute's type.
    ty: Option<Option<Type>>,
}

impl Spellings {
    /// The spelling that stands for `written`, which is opaque.
    pub fn first_like(&mut self, cx: &IrContext, written: Part) -> Part {
        if matches!(written, Part::Type(ty) if self.types.contains(&ty)) {
            return written;
        }
        let essence = Essence::of(cx, written);
        let first = *self
            .firsts
            .entry(HASHER.hash_one(&essence))
            .or_insert(written);
        if first != written && Essence::of(cx, first) == essence {
            return first;
        }
        if let Part::Type(ty) = written {
            self.types.insert(ty);
        }
        written
    }

    /// Whether text that was read with `later` alone would have been read alike after this.
    pub fn agrees_with(&self, later: &Self) -> bool {
        let agrees = |(hash, theirs)| self.firsts.get(hash).is_none_or(|ours| ours == theirs);
        later.firsts.iter().all(agrees)
    }

    /// Takes in the spellings of later text, which agree with these.
    pub fn append(&mut self, later: Self) {
        self.firsts.extend(later.firsts);
    }
}

impl<'a> Essence<'a> {
    fn of(cx: &'a IrContext, opaque: Part) -> Self {
        let parameters = match opaque {
            Part::Type(ty) => ty.cast(cx).map(
                |OpaqueType {
                     dialect,
                     data,
                     parts,
                 }| (dialect, data, parts, None),
            ),
            Part::Attribute(attribute) => attribute.cast(cx).map(
                |OpaqueAttr {
                     dialect,
                     data,
                     parts,
                     ty,
                 }| (dialect, data, parts, Some(ty)),
            ),
        };
        let (dialect, data, parts, ty) = parameters.expect("only opaque text has spellings");
        Self {
            dialect,
            text: without_blanks(data),
            parts,
            ty,
        }
    }
}

/// Keeps the blanks in strings, and one between two words.
fn without_blanks(text: &str) -> Vec<u8> {
    let (bytes, mut kept, mut start) = (text.as_bytes(), Vec::with_capacity(text.len()), 0);
    while let Some(&byte) = bytes.get(start) {
        if byte == b'"' {
            let end = Brackets::default()
                .step(text, start)
                .expect("opaque text is balanced");
            kept.extend_from_slice(&bytes[start..end]);
            start = end;
            continue;
        }
        start += 1;
        let is_word = |byte: Option<&u8>| byte.is_some_and(|&byte| is_identifier_byte(byte));
        if !byte.is_ascii_whitespace() {
            kept.push(byte);
        } else if is_word(kept.last()) && is_word(bytes.get(start)) {
            kept.push(b' ');
        }
    }
    kept
}
