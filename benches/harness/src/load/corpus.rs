//! Streams of identifiers from real source files.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::{Built, Keys, LONGEST_STREAM};
use crate::key::KeyKind;

/// The ASCII identifiers of a file, those in comments included.
fn split(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
        .filter(|word| word.first().is_some_and(|first| !first.is_ascii_digit()))
}

pub(super) fn shuffled_files(folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folders
        .iter()
        .flat_map(|folder| WalkDir::new(folder).sort_by_file_name())
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            paths.push(entry.into_path());
        }
    }
    // A large corpus is cut short, and should not be all from the front of the alphabet.
    fastrand::Rng::with_seed(1).shuffle(&mut paths);
    Ok(paths)
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Text files under `folders`, until they have enough identifiers.
fn texts(folders: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
    let (mut texts, mut count) = (Vec::new(), 0);
    for path in shuffled_files(folders)? {
        let text = read(&path)?;
        if !text.contains(&0) {
            count += split(&text).count();
            texts.push(text);
        }
        if count >= LONGEST_STREAM {
            break;
        }
    }
    ensure!(count > 0, "no identifiers under {folders:?}");
    Ok(texts)
}

/// The text files under `folders`, a line to a key.
pub(crate) fn source(folders: &[PathBuf]) -> Result<Built> {
    let text = texts(folders)?.join(&b'\n');
    let lines = Keys::collect(text.split_inclusive(|&byte| byte == b'\n'), |line, out| {
        out.extend(line)
    })?;
    let entries = split(&text).collect::<HashSet<_>>().len();
    Built::repeating(KeyKind::Source, lines, split(&text).count(), entries)
}

/// The identifiers of the text files under `folders`, in source order within each file, with
/// at most `calls` absent keys.
pub(crate) fn identifiers(folders: &[PathBuf], calls: usize) -> Result<Built> {
    let texts = texts(folders)?;
    let words = || {
        texts
            .iter()
            .flat_map(|text| split(text))
            .take(LONGEST_STREAM)
    };
    let fill = Keys::collect(words(), |word, out| out.extend(word))?;
    // No identifier holds a dollar sign.
    let absent = Keys::collect(words().take(calls), |word, out| {
        out.extend(word.iter().chain(b"$"))
    })?;
    Ok(Built {
        kind: KeyKind::Text,
        entries: words().collect::<HashSet<_>>().len(),
        copies: 1,
        calls: fill.bounds.len() - 1,
        streams: [fill.clone(), fill, absent],
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn splits_identifiers_from_numbers_and_punctuation() {
        let words: Vec<_> = super::split("\u{feff}let _x1 = 0xff + y;\r\nz".as_bytes()).collect();
        assert_eq!(words, [&b"let"[..], b"_x1", b"y", b"z"]);
    }
}
