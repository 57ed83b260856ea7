//! The rules for namespaces, and for the text that opaque types and attributes keep.

use crate::Result;
use crate::error::{ensure, refuse};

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

/// Checks that `data`, printed between angle brackets, would be read back whole and alone.
pub(crate) fn check_opaque(dialect: &str, data: &str) -> Result<()> {
    check_namespace(dialect)?;
    // A final `-` would make an arrow of the closing bracket.
    ensure!(
        balanced_length(data, false) == Some(data.len()) && !data.ends_with('-'),
        "the data of an opaque `{dialect}` value has an unbalanced bracket or quote, a NUL or a final `-`"
    );
    if dialect == "builtin" {
        refuse!("an opaque value cannot belong to the `builtin` dialect");
    }
    Ok(())
}

/// Whether `data` is a name with at most one `<...>` after it, and so can follow `dialect.`.
pub(crate) fn is_mnemonic_form(data: &str) -> bool {
    let rest = data.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
    data.starts_with(|c: char| c.is_ascii_alphabetic())
        && (rest.is_empty()
            || rest.starts_with('<') && balanced_length(rest, true) == Some(rest.len()))
}

/// The length of `text`, or of its first bracketed group, if that much is balanced.
fn balanced_length(text: &str, first_group_only: bool) -> Option<usize> {
    let mut closers = smallvec::SmallVec::<[u8; 32]>::new();
    let mut bytes = text.bytes();
    let mut previous = 0;
    while let Some(byte) = bytes.next() {
        match byte {
            b'\0' => return None,
            b'>' if previous == b'-' => {}
            b'<' => closers.push(b'>'),
            b'(' => closers.push(b')'),
            b'[' => closers.push(b']'),
            b'{' => closers.push(b'}'),
            b'>' | b')' | b']' | b'}' => {
                closers.pop().filter(|&closer| closer == byte)?;
                if first_group_only && closers.is_empty() {
                    break;
                }
            }
            b'"' => loop {
                match bytes.next()? {
                    b'"' => break,
                    b'\n' => return None,
                    b'\\' => drop(bytes.next()?),
                    _ => {}
                }
            },
            _ => {}
        }
        previous = byte;
    }
    closers.is_empty().then(|| text.len() - bytes.len())
}
