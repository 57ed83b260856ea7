//! The body of another dialect's type or attribute, as text with a hole for each part.
//!
//! In a dialect that MLIR has, a type or attribute that can be told by its first word is a part,
//! whether it is written out or has an alias. So both spellings give one value. Numbers, strings,
//! lists and scalar types could be the dialect's own syntax, so they are text in both spellings.
//! In any other dialect only the aliases that are defined are parts, and every other byte is kept.

use std::borrow::Cow;
use std::cell::RefCell;

use smallvec::SmallVec;
use uniquer_ir::{
    Aliases, AttrKind, Attribute, Brackets, HOLE, IrContext, OpaqueType, Part, Printer, Type,
    TypeKind,
};

use super::tokens::{is_identifier_byte, run_length, suffix_length};
use super::{MAX_NESTING, Parser};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Offset;

/// An alias for more than this is a part, whatever its value.
const MAX_INLINED: usize = 256;

type Parts = SmallVec<Part, 8>;

pub(super) struct Template<'a> {
    pub dialect: &'a str,
    pub is_type: bool,
    /// Whether MLIR has the dialect.
    pub is_known: bool,
    /// If not, the data stands inside the brackets of `dialect<>`.
    has_mnemonic: bool,
    text: Cow<'a, str>,
    pub parts: Parts,
}

impl<'a> Template<'a> {
    pub fn new(dialect: &'a str, mnemonic: Option<&'a str>, is_type: bool, is_known: bool) -> Self {
        Self {
            dialect,
            is_type,
            is_known,
            has_mnemonic: mnemonic.is_some(),
            text: mnemonic.unwrap_or_default().into(),
            parts: Parts::new(),
        }
    }

    pub fn data(&self) -> &str {
        match (self.has_mnemonic, self.is_known) {
            (true, _) => &self.text,
            (false, is_known) => {
                let data = &self.text[1..self.text.len() - 1];
                // A final `-` must not make an arrow of the closing bracket.
                let trimmed =
                    Some(data.trim_ascii()).filter(|data| is_known && !data.ends_with('-'));
                trimmed.unwrap_or(data)
            }
        }
    }

    fn push(&mut self, text: &str) {
        self.text.to_mut().push_str(text);
    }

    fn push_part(&mut self, part: Part) {
        self.text.to_mut().push(HOLE);
        self.parts.push(part);
    }

    /// Appends the text of `value`, with holes for what would be parts if it stood here.
    fn push_value(&mut self, cx: &IrContext, value: Part) {
        let holes = Holes {
            cx,
            parts: RefCell::new(&mut self.parts),
        };
        Printer::new(cx, self.text.to_mut())
            .with_aliases(&holes)
            .part(value);
    }

    fn is_llvm_aggregate(&self, mnemonic: &str) -> bool {
        self.is_type
            && OpaqueType {
                dialect: self.dialect,
                data: mnemonic,
                parts: &[],
            }
            .is_llvm_aggregate()
    }
}

/// Makes a printer leave holes, and collects their parts.
struct Holes<'a> {
    cx: &'a IrContext,
    parts: RefCell<&'a mut Parts>,
}

impl Holes<'_> {
    fn hole(&self, part: Part) -> &str {
        self.parts.borrow_mut().push(part);
        "\0"
    }
}

impl Aliases for Holes<'_> {
    fn attr_alias(&self, attribute: Attribute) -> Option<&str> {
        use AttrKind::{Array, Dictionary, Float, Integer, String, SymbolRef, Type, Unit};
        match attribute.kind(self.cx) {
            Array(_) | Dictionary(_) | Float(_) | Integer(_) | String(_) | SymbolRef(_)
            | Type(_) | Unit(_) => None,
            _ => Some(self.hole(attribute.into())),
        }
    }

    fn type_alias(&self, ty: Type) -> Option<&str> {
        use TypeKind::{Float, Function, Index, Integer};
        match ty.kind(self.cx) {
            Float(_) | Function(_) | Index(_) | Integer(_) | TypeKind::None(_) => None,
            _ => Some(self.hole(ty.into())),
        }
    }
}

impl<'a> Parser<'a> {
    /// Appends `<...>` with balanced brackets, and stops right after it.
    pub(super) fn template_body(&mut self, template: &mut Template<'a>) -> Result<()> {
        let mut text = String::with_capacity(256);
        text.push_str(&template.text);
        template.text = text.into();
        let mut is_aggregate = template.is_llvm_aggregate(&template.text);
        let mut awaits_mnemonic = !template.has_mnemonic;
        let mut brackets = Brackets::default();
        // What lies between `copied` and the position is yet to be appended, as it is.
        let mut copied = self.position;
        loop {
            let start = self.position;
            let pending = || &self.text[copied..start];
            match self.rest() {
                rest @ &[first, ..] if is_identifier_byte(first) || first == b'@' => {
                    let (pending, length) =
                        (pending(), 1 + run_length(&rest[1..], is_identifier_byte));
                    let may_open =
                        is_aggregate || matches!(rest.get(length), Some(b'<' | b'(' | b'['));
                    let word = || &self.text[start..start + length];
                    if std::mem::take(&mut awaits_mnemonic) {
                        is_aggregate = template.is_llvm_aggregate(word());
                        self.position += length;
                    } else if template.is_known
                        && may_open
                        && let Some(part) = self.keyword_part(word(), is_aggregate)?
                    {
                        template.push(pending);
                        template.push_part(part);
                        self.end_part(template);
                        copied = self.position;
                    } else {
                        self.position = start + length;
                    }
                }
                &[b'#' | b'!', next, ..] if suffix_length(&[next]) > 0 => {
                    template.push(pending());
                    // The part may be printed without its sigil, and must not join what precedes it.
                    let joins = |last| {
                        [b'#', b'!', HOLE as u8].contains(&last)
                            || is_aggregate && is_identifier_byte(last)
                    };
                    if template.is_known && template.text.bytes().last().is_some_and(joins) {
                        template.push(" ");
                    }
                    self.sigil_part(template)?;
                    copied = self.position;
                }
                [b'/', b'/', ..] if template.is_known => {
                    template.push(pending());
                    self.drop_comment(&mut brackets, template.text.to_mut())?;
                    copied = self.position;
                }
                [b'"', ..] => {
                    let pending = pending();
                    if self.string_alone()?.contains(&(HOLE as u8)) {
                        template.push(pending);
                        template.push(&self.text[start..self.position].replace(HOLE, "\\00"));
                        copied = self.position;
                    }
                }
                [b'\r', b'\n', ..] => {
                    template.push(pending());
                    self.position += 1;
                    copied = self.position;
                }
                &[byte, ..] if Brackets::ignores(byte) => self.position += 1,
                _ => {
                    self.step(&mut brackets)?;
                    if brackets.is_balanced() {
                        template.push(&self.text[copied..self.position]);
                        return Ok(());
                    }
                }
            }
        }
    }

    /// Appends what starts with `#` or `!`, and stops right after it.
    fn sigil_part(&mut self, template: &mut Template<'a>) -> Result<()> {
        match self.peek_alias() {
            Some(name) if template.is_known || self.globals.aliases.contains_key(name) => {
                let alias = self.nested(|p| p.alias(name))?;
                match template.is_known && !alias.is_opaque && alias.expansion.length <= MAX_INLINED
                {
                    true => template.push_value(self.cx, alias.value),
                    false => template.push_part(alias.value),
                }
            }
            _ if !template.is_known => {
                template.push(self.take(1 + suffix_length(&self.rest()[1..])))
            }
            _ if self.peek() == b'!' => template.push_part(self.ty()?.into()),
            _ => template.push_part(self.nested(Self::attribute_in_text)?.into()),
        }
        self.end_part(template);
        Ok(())
    }

    /// Goes back to the end of the part that was just read. It may be printed as an alias, which
    /// must not join what follows.
    fn end_part(&mut self, template: &mut Template<'a>) {
        self.position = self.token_end;
        if template.is_known && (self.peek() == b'<' || suffix_length(&[self.peek()]) > 0) {
            template.push(" ");
        }
    }

    /// The type or attribute that `word` starts, if it does.
    fn keyword_part(&mut self, word: &'a str, is_llvm_aggregate: bool) -> Result<Option<Part>> {
        let parse: fn(&mut Self) -> Result<Part> = match word {
            "array" | "func" | "label" | "metadata" | "ppc_fp128" | "ptr" | "struct" | "target"
            | "token" | "void" | "x86_amx"
                if is_llvm_aggregate =>
            {
                return self.nested(|p| p.short_llvm_type(word)).map(Some);
            }
            "distinct" if self.rest().get(word.len()) == Some(&b'[') => {
                return Ok(Some(self.attribute()?.into()));
            }
            "complex" | "memref" | "tensor" | "tuple" | "vector" => |p| p.ty().map(Part::Type),
            "affine_map" | "affine_set" | "array" | "dense" | "dense_resource" | "loc"
            | "sparse" | "strided" => |p| p.attribute().map(Part::Attribute),
            _ => return Ok(None),
        };
        self.attempt(parse)
    }

    /// Reads builtin syntax, or gives `None` if the dialect has a syntax of its own here.
    ///
    /// Only the outermost attempt is taken back, and none starts in the text that it read. So no
    /// byte is read more than twice.
    pub(super) fn attempt<T>(&mut self, parse: fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.position < self.attempted_until {
            return Ok(None);
        } else if self.is_attempting {
            return parse(self).map(Some);
        }
        let start = (self.position, self.token_end);
        self.is_attempting = true;
        let parsed = parse(self);
        self.is_attempting = false;
        if parsed.is_ok() || self.budget == 0 || self.deepest > MAX_NESTING {
            return parsed.map(Some);
        }
        self.attempted_until = self.position;
        (self.position, self.token_end) = start;
        Ok(None)
    }

    /// A type of the `llvm` dialect that is written without `!llvm.`.
    fn short_llvm_type(&mut self, mnemonic: &'a str) -> Result<Part> {
        let start = self.offset();
        self.advance(mnemonic.len());
        if self.peek() != b'<' {
            self.position = self.token_end;
        }
        self.opaque(
            Template::new("llvm", Some(mnemonic), true, true),
            start,
            false,
        )
    }

    /// Steps over a comment and the blanks around it, and leaves one blank in `text` if it may matter.
    ///
    /// MLIR finds the end of a body before it looks for comments, so their brackets and quotes count.
    fn drop_comment(&mut self, brackets: &mut Brackets, text: &mut String) -> Result<()> {
        let start = self.offset();
        while !matches!(self.rest(), [] | [b'\n' | b'\r', ..]) {
            self.step(brackets)?;
            if brackets.is_balanced() {
                let cause = "a `>` in this comment ends the type or attribute around it";
                return Err(Diagnostic::new(start, cause));
            }
        }
        self.position += run_length(self.rest(), |byte| byte.is_ascii_whitespace());
        text.truncate(text.trim_ascii_end().len());
        let follows_opener = text.ends_with(['<', '(', '[', '{']);
        // A `-` must not make an arrow of a `>`.
        let precedes_closer = b">)]},".contains(&self.peek()) && !text.ends_with('-');
        if !follows_opener && !precedes_closer {
            text.push(' ');
        }
        Ok(())
    }

    fn step(&mut self, brackets: &mut Brackets) -> Result<()> {
        let end = brackets.step(self.text, self.position);
        self.position = end.map_err(|(at, cause)| Diagnostic::new(at as Offset, cause))?;
        Ok(())
    }
}
