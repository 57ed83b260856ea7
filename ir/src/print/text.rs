//! Printing of words, numbers, strings and lists.

use super::Printer;
use crate::{Attribute, DYNAMIC};

impl<'a> Printer<'a> {
    /// Prints `text` as it is. Text from the user belongs in [`string`](Self::string).
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Prints a primitive integer in decimal.
    #[inline]
    pub fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    /// Prints bytes between quotes, escaping `"`, `\` and all but printable ASCII.
    pub fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.out.reserve(bytes.len() + 2);
        self.out.push('"');
        for &byte in bytes {
            match byte {
                b'\\' => self.out.push_str("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => self.text("\\").hex_byte(byte),
            }
        }
        self.text("\"")
    }

    /// Prints bytes bare if they are an identifier, and as a string if not.
    pub fn keyword_or_string(&mut self, bytes: &[u8]) -> &mut Self {
        let continues =
            |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
        match (bytes.first(), str::from_utf8(bytes)) {
            (Some(b'a'..=b'z' | b'A'..=b'Z' | b'_'), Ok(word)) if bytes.iter().all(continues) => {
                self.text(word)
            }
            _ => self.string(bytes),
        }
    }

    /// Prints `@name`, with quotes if it needs them.
    pub fn symbol_name(&mut self, name: &[u8]) -> &mut Self {
        self.text("@").keyword_or_string(name)
    }

    /// Prints each item, with `, ` between them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.text(", ");
            }
            print(self, item);
        }
        self
    }

    pub(super) fn hex_byte(&mut self, byte: u8) {
        let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
        self.out.extend([digit(byte >> 4), digit(byte & 15)]);
    }

    /// Prints a size, stride or offset.
    pub(super) fn size(&mut self, size: i64) -> &mut Self {
        if size == DYNAMIC {
            self.text("?")
        } else {
            self.integer(size)
        }
    }

    pub(super) fn bytes_of(&self, name: Attribute) -> &'a [u8] {
        name.as_bytes(self.cx)
            .expect("a name is a string attribute")
    }
}
