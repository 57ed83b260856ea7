//! The rules for namespaces, and for the text that opaque types and attributes keep.

use std::fmt;

use crate::error::ensure;
use crate::{Error, HOLE, Result};

/// What precedes the first dot, if there is text on both sides of it.
pub(crate) fn namespace_of(name: &[u8]) -> Option<&str> {
    let dot = name.iter().position(|&byte| byte == b'.')?;
    str::from_utf8(&name[..dot])
        .ok()
        .filter(|_| dot > 0 && dot + 1 < name.len())
}

pub(crate) fn check_namespace(namespace: &str) -> Result<()> {
    ensure!(
        namespace.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && namespace
                .bytes()
                .all(|c| c.is_ascii_alphanumeric() || c == b'_' || c == b'$'),
        "{namespace:?} is not a valid dialect namespace"
    );
    Ok(())
}

/// Checks that `data`, printed between angle brackets, would be read back whole and alone, and that
/// it has so many `holes` outside its strings.
pub(crate) fn check_opaque_data(dialect: &str, data: &str, holes: usize) -> Result<()> {
    // A final `-` would make an arrow of the closing bracket.
    ensure!(
        scan(data, false) == Some((data.len(), holes)) && !data.ends_with('-'),
        "the data of an opaque `{dialect}` value has an unbalanced bracket or quote, a stray NUL or a final `-`"
    );
    Ok(())
}

/// Whether `data`, which is balanced, is a name with at most one `<...>` after it, and so can follow
/// `dialect.`.
pub(crate) fn is_mnemonic_form(data: &str) -> bool {
    let rest = data.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
    // The first test is much the faster, and settles most data.
    let is_one_group = || {
        rest.strip_suffix('>')
            .is_some_and(|inner| !inner.contains('>'))
            || scan(rest, true).is_some_and(|(end, _)| end == rest.len())
    };
    data.starts_with(|c: char| c.is_ascii_alphabetic())
        && (rest.is_empty() || rest.starts_with('<') && is_one_group())
}

/// The length of `text`, or of its first bracketed group, and the holes in that much, if it is balanced.
fn scan(text: &str, first_group_only: bool) -> Option<(usize, usize)> {
    let (mut brackets, mut end, mut holes) = (Brackets::default(), 0, 0);
    while end < text.len() || !brackets.is_balanced() {
        match text.as_bytes().get(end) {
            Some(&byte) if byte == HOLE as u8 => (end, holes) = (end + 1, holes + 1),
            Some(&byte) if Brackets::ignores(byte) => {
                let rest = &text.as_bytes()[end..];
                end += rest
                    .iter()
                    .position(|&byte| !Brackets::ignores(byte))
                    .unwrap_or(rest.len());
            }
            _ => {
                end = brackets.step(text, end).ok()?;
                if first_group_only && brackets.is_balanced() {
                    break;
                }
            }
        }
    }
    Some((end, holes))
}

/// Follows the brackets in the text of an opaque type or attribute, as MLIR does to find its end.
///
/// ```
/// let (text, mut end) = (r#"<(">") -> i1>, more"#, 0);
/// let mut brackets = uniquer_ir::Brackets::default();
/// while end == 0 || !brackets.is_balanced() {
///     end = brackets.step(text, end).unwrap();
/// }
/// assert_eq!(&text[end..], ", more");
/// ```
#[derive(Debug, Default)]
pub struct Brackets {
    /// Where each open bracket is.
    open: smallvec::SmallVec<usize, 16>,
}

impl Brackets {
    /// Whether every bracket so far is closed.
    #[inline]
    pub fn is_balanced(&self) -> bool {
        self.open.is_empty()
    }

    /// Whether a step over `byte` would change nothing, so that a caller may spare it.
    #[inline]
    pub fn ignores(byte: u8) -> bool {
        const IGNORED: [bool; 256] = {
            let (mut table, mut others) = ([true; 256], b"<>()[]{}-\"\0".as_slice());
            while let [byte, rest @ ..] = others {
                (table[*byte as usize], others) = (false, rest);
            }
            table
        };
        IGNORED[usize::from(byte)]
    }

    /// Steps over the string, the arrow or the one byte at `start`, and returns where it ends.
    /// Every step must be given the same `text`.
    ///
    /// # Errors
    ///
    /// The place and cause of a wrong bracket, a string that does not end, a NUL or the text's end.
    #[inline]
    pub fn step(&mut self, text: &str, start: usize) -> Result<usize, (usize, Error)> {
        let bytes = text.as_bytes();
        let refusal = |at, cause: fmt::Arguments<'_>| Err((at, Error::invalid(cause)));
        match bytes[start..] {
            [b'-', b'>', ..] => return Ok(start + 2),
            [b'<' | b'(' | b'[' | b'{', ..] => self.open.push(start),
            [closer @ (b'>' | b')' | b']' | b'}'), ..] => {
                let pair = self.open.pop().map(|at| [bytes[at], closer]);
                if !matches!(pair.as_ref(), Some(b"<>" | b"()" | b"[]" | b"{}")) {
                    return refusal(start, format_args!("unbalanced `{}`", closer as char));
                }
            }
            [b'"', ..] => {
                let mut at = start + 1;
                loop {
                    at += match bytes.get(at) {
                        Some(b'"') => return Ok(at + 1),
                        Some(b'\\') => 2,
                        Some(b'\n') | None => {
                            return refusal(
                                start,
                                format_args!("the string does not end on its line"),
                            );
                        }
                        Some(_) => 1,
                    };
                }
            }
            [0, ..] => {
                return refusal(
                    start,
                    format_args!("a NUL must be written as `\\00` in a string"),
                );
            }
            [_, ..] => {}
            [] => {
                return match self.open.last() {
                    Some(&at) => refusal(
                        at,
                        format_args!("this `{}` is never closed", bytes[at] as char),
                    ),
                    None => refusal(start, format_args!("the text has ended")),
                };
            }
        }
        Ok(start + 1)
    }
}
