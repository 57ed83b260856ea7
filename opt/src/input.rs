//! From the bytes of a file to the texts that are compiled.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Source, printable};
use crate::ir::{NOWHERE, Offset};

pub const SPLIT_MARKER: &str = "// -----";
const BYTECODE_MAGIC: &[u8] = b"ML\xEFR";

/// The text of a file, or a rendered error.
pub fn decode<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str, String> {
    let refuse = |cause| Err(format!("{}:1:1: error: {cause}\n", printable(name)));
    if bytes.len() >= NOWHERE as usize {
        return refuse("the input is larger than the limit of 4 GiB");
    }
    if bytes.starts_with(BYTECODE_MAGIC) {
        return refuse("the input is MLIR bytecode, and only text is read; `mlir-opt` converts it");
    }
    let bytes = bytes.trim_prefix("\u{feff}".as_bytes());
    str::from_utf8(bytes).map_err(|error| {
        let cause =
            "the input is not UTF-8 text; convert it, or write other bytes as `\\FF` in strings";
        let diagnostic = Diagnostic::new(error.valid_up_to() as Offset, cause);
        diagnostic.render(&Source::new(name, &String::from_utf8_lossy(bytes)))
    })
}

/// The whole text, or the parts between its markers. A marker may follow code, and is followed by
/// nothing or by another comment.
pub fn parts(text: &str, split: bool) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    let markers = split.then(|| text.match_indices(SPLIT_MARKER));
    for (position, _) in markers.into_iter().flatten() {
        let end = position + SPLIT_MARKER.len();
        let after = text[end..].trim_start_matches([' ', '\t']);
        if matches!(
            after.as_bytes(),
            [] | [b'\r' | b'\n', ..] | [b'/', b'/', ..]
        ) {
            parts.push(start..position);
            start = end;
        }
    }
    parts.push(start..text.len());
    parts
}
