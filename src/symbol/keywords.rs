//! Lists of keywords, which are put together and checked at compile time.

use core::fmt;
use core::marker::PhantomData;

/// The texts of some keywords, in declaration order.
pub type Texts = &'static [&'static [u8]];
/// Those of each module, with its name.
pub type Groups = &'static [(&'static str, Texts)];

/// Keywords that another crate adds to those of the symbol type `K`.
/// [`symbols!`](crate::symbols#constants-of-another-crate) declares them.
#[derive(Clone, Copy)]
pub struct ExtraKeywords<K> {
    pub(super) texts: Texts,
    symbols: PhantomData<K>,
}

impl<K> fmt::Debug for ExtraKeywords<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExtraKeywords")
            .field("len", &self.texts.len())
            .finish()
    }
}

/// `texts` have passed [`join`] with those of `K`.
pub const fn extra_keywords<K>(texts: Texts) -> ExtraKeywords<K> {
    ExtraKeywords {
        texts,
        symbols: PhantomData,
    }
}

/// A string or a byte string.
pub struct Literal<L>(pub L);

impl Literal<&'static str> {
    /// Its bytes.
    pub const fn bytes(self) -> &'static [u8] {
        self.0.as_bytes()
    }
}

impl<const N: usize> Literal<&'static [u8; N]> {
    /// Its bytes.
    pub const fn bytes(self) -> &'static [u8] {
        self.0
    }
}

/// The text of a bare keyword, which may be a raw identifier.
pub const fn name_as_text(name: &'static str) -> &'static [u8] {
    match name.as_bytes() {
        [b'r', b'#', name @ ..] | name => name,
    }
}

/// How many keywords come before those of `module`: all, if there is no such module.
pub const fn start_of(mut groups: Groups, module: &str) -> u32 {
    let mut start = 0;
    while let [(name, texts), rest @ ..] = groups
        && !equal(name.as_bytes(), module.as_bytes())
    {
        start += texts.len() as u32;
        groups = rest;
    }
    start
}

/// The `LEN` texts of `groups` in one list. `SLOTS` exceeds their number.
///
/// # Panics
/// If a text appears twice, or is not UTF-8 where it must be.
pub const fn join<const LEN: usize, const SLOTS: usize>(
    mut groups: Groups,
    is_utf8: bool,
) -> [&'static [u8]; LEN] {
    // Comparing all pairs would pass the compiler's limit on constant evaluation at about a thousand.
    let mut seen: [Option<&[u8]>; SLOTS] = [None; SLOTS];
    let (mut joined, mut len) = ([b"".as_slice(); LEN], 0);
    while let [(_, texts), later_groups @ ..] = groups {
        let mut texts = *texts;
        while let [text, later_texts @ ..] = texts {
            assert!(
                !is_utf8 || text.is_ascii() || str::from_utf8(text).is_ok(),
                "a keyword is not UTF-8: write `[u8]` after `global` or `owned`"
            );
            let mut slot = hash(text) % SLOTS;
            while let Some(earlier) = seen[slot] {
                if equal(earlier, text) {
                    refuse_twice(text);
                }
                slot = (slot + 1) % SLOTS;
            }
            (seen[slot], joined[len]) = (Some(*text), *text);
            (texts, len) = (later_texts, len + 1);
        }
        groups = later_groups;
    }
    joined
}

/// A panic at compile time can show only one string, so this writes the message itself.
const fn refuse_twice(text: &[u8]) -> ! {
    let mut parts: &[&[u8]] = &[b"the keyword \"", text, b"\" is declared twice"];
    let (mut message, mut len) = ([0; 256], 0);
    while let [part, rest @ ..] = parts
        && let Some((place, _)) = message.split_at_mut(len).1.split_at_mut_checked(part.len())
    {
        place.copy_from_slice(part);
        (parts, len) = (rest, len + part.len());
    }
    match str::from_utf8(message.split_at(len).0) {
        Ok(message) if parts.is_empty() => panic!("{}", message),
        _ => panic!("a keyword is declared twice"),
    }
}

/// The keywords of a type whose text is `str`, which [`join`] has checked.
pub const fn text<const LEN: usize>(keywords: [&'static [u8]; LEN]) -> [&'static str; LEN] {
    let (mut texts, mut index) = ([""; LEN], 0);
    while index < LEN {
        if let Ok(text) = str::from_utf8(keywords[index]) {
            texts[index] = text;
        }
        index += 1;
    }
    texts
}

/// The keywords of a type whose text is `[u8]`.
pub const fn bytes<const LEN: usize>(keywords: [&'static [u8]; LEN]) -> [&'static [u8]; LEN] {
    keywords
}

/// FNV-1a, since no library's hasher runs at compile time.
const fn hash(mut bytes: &[u8]) -> usize {
    let mut hash: u32 = 0x811c_9dc5;
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
        bytes = rest;
    }
    hash as usize
}

const fn equal(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right)
        && *a == *b
    {
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}
