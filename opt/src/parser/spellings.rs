//! Making blanks not matter in the text of other dialects.
//!
//! Each dialect has its own habits with blanks, so there is no normal form to print. Instead, the
//! first spelling in the input stands for all that differ from it only in blanks.

use ahash::AHashMap;
use uniquer_ir::{Brackets, IrContext, OpaqueAttr, OpaqueType, Part, Type};

use super::tokens::{is_identifier_byte, suffix_length};
use crate::upstream::is_upstream;

/// The first spelling of each opaque type and attribute.
#[derive(Default)]
pub(super) struct Spellings {
    by_essence: AHashMap<Essence, Part>,
    /// For each spelling that was met, which spares working out its essence again.
    by_spelling: AHashMap<Part, Part>,
}

/// What is left of an opaque type or attribute without the blanks that do not matter.
#[derive(PartialEq, Eq, Hash)]
struct Essence {
    /// With its sigil and dialect.
    text: Vec<u8>,
    ty: Option<Type>,
}

impl Spellings {
    /// The spelling that stands for `written`, which is opaque.
    pub fn first_like(&mut self, cx: &IrContext, written: Part) -> Part {
        *self.by_spelling.entry(written).or_insert_with(|| {
            let essence = Essence::of(cx, written);
            *self.by_essence.entry(essence).or_insert(written)
        })
    }

    /// Whether text that was read with `later` alone would have been read alike after this.
    pub fn agrees_with(&self, later: &Self) -> bool {
        later.by_essence.iter().all(|(essence, theirs)| {
            let ours = self.by_spelling.get(theirs);
            let ours = ours.or_else(|| self.by_essence.get(essence));
            ours.is_none_or(|ours| ours == theirs)
        })
    }

    /// Takes in the spellings of later text, which agree with these.
    pub fn append(&mut self, later: Self) {
        for (essence, first) in later.by_essence {
            if self.by_spelling.insert(first, first).is_none() {
                self.by_essence.insert(essence, first);
            }
        }
    }
}

impl Essence {
    fn of(cx: &IrContext, opaque: Part) -> Self {
        let parameters = match opaque {
            Part::Type(ty) => ty
                .cast(cx)
                .map(|OpaqueType { dialect, data, .. }| ("!", dialect, data, None)),
            Part::Attribute(attribute) => attribute.cast(cx).map(
                |OpaqueAttr {
                     dialect, data, ty, ..
                 }| ("#", dialect, data, ty),
            ),
        };
        let (sigil, dialect, data, ty) = parameters.expect("only opaque text has spellings");
        let text = without_blanks(&[sigil, dialect, "<", data, ">"].concat());
        Self { text, ty }
    }
}

/// Where the type or attribute at `start` ends, if it has a body and its dialect is unknown to MLIR.
/// Every byte of such a body counts, also inside another dialect's. One that is not balanced takes
/// the rest of the text.
pub(super) fn unknown_symbol_end(text: &str, start: usize) -> Option<usize> {
    let [b'#' | b'!', rest @ ..] = &text.as_bytes()[start..] else {
        return None;
    };
    let mut end = start + 1 + suffix_length(rest);
    let dialect = text[start + 1..end].split('.').next()?;
    if !text[end..].starts_with('<') || is_upstream(dialect) {
        return None;
    }
    let mut brackets = Brackets::default();
    while let Ok(next) = brackets.step(text, end) {
        if brackets.is_balanced() {
            return Some(next);
        }
        end = next;
    }
    Some(text.len())
}

/// Keeps the blanks in strings and in unknown dialects' text, and one between two words.
fn without_blanks(text: &str) -> Vec<u8> {
    let mut kept = Vec::with_capacity(text.len());
    let (mut brackets, mut start, mut follows_blank) = (Brackets::default(), 0, false);
    while start < text.len() {
        let end = unknown_symbol_end(text, start)
            .unwrap_or_else(|| brackets.step(text, start).expect("opaque text is balanced"));
        let token = &text.as_bytes()[start..end];
        let is_blank = token[0].is_ascii_whitespace();
        if follows_blank
            && is_identifier_byte(token[0])
            && kept.last().is_some_and(|&last| is_identifier_byte(last))
        {
            kept.push(b' ');
        }
        if !is_blank {
            kept.extend_from_slice(token);
        }
        (start, follows_blank) = (end, is_blank);
    }
    kept
}
