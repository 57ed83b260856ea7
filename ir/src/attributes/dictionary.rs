//! Dictionaries, which are found without sorting their entries or reading their names.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;
use uniquer::Trace;

use super::StoredAttribute;
use crate::error::{ensure, refuse};
use crate::{Attribute, IrContext, Part, Result};

/// Up to this many entries, searching for each one is quicker than hashing them.
const FEW: usize = 16;

/// One entry of a dictionary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Trace)]
pub struct NamedAttribute {
    /// A string that is not empty.
    pub name: Attribute,
    /// Any attribute.
    pub value: Attribute,
}

/// A map from names to attributes. `Eq` and `Hash` ignore the order of the entries.
#[derive(Clone, Copy, Debug)]
pub struct DictionaryAttr<'a> {
    /// The entries, sorted bytewise by name.
    pub entries: &'a [NamedAttribute],
}

impl DictionaryAttr<'_> {
    /// The value of the entry called `name`, by comparing handles one by one.
    #[inline]
    pub fn get(self, name: Attribute) -> Option<Attribute> {
        let entry = self.entries.iter().find(|entry| entry.name == name)?;
        Some(entry.value)
    }

    /// The value of the entry called `name`, by a binary search that interns nothing.
    pub fn find(self, cx: &IrContext, name: impl AsRef<[u8]>) -> Option<Attribute> {
        let name = Some(name.as_ref());
        let position = self
            .entries
            .binary_search_by_key(&name, |entry| entry.name.as_bytes(cx));
        Some(self.entries[position.ok()?].value)
    }
}

impl Hash for DictionaryAttr<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        // A sum has no order. Each term is a folded multiply, which is not linear, so that exchanging
        // the values of two names changes the sum. The constants are digits of pi and of e.
        let term = |entry: &NamedAttribute| {
            let name = u64::from(entry.name.index()) ^ 0x243f_6a88_85a3_08d3;
            let value = u64::from(entry.value.index()) ^ 0xb7e1_5162_8aed_2a6b;
            let product = u128::from(name) * u128::from(value);
            product as u64 ^ (product >> 64) as u64
        };
        state.write_u64(self.entries.iter().map(term).fold(0, u64::wrapping_add));
    }
}

impl PartialEq for DictionaryAttr<'_> {
    /// `self` must not repeat an entry, which a stored dictionary never does. Then a list of the same
    /// length that has all of its entries is a permutation of it.
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.entries, other.entries);
        ours.len() == theirs.len() && (ours == theirs || has_all(theirs, ours))
    }
}

impl Eq for DictionaryAttr<'_> {}

fn has_all(entries: &[NamedAttribute], wanted: &[NamedAttribute]) -> bool {
    if entries.len() <= FEW {
        return wanted.iter().all(|entry| entries.contains(entry));
    }
    let entries: HashSet<_> = entries.iter().collect();
    wanted.iter().all(|entry| entries.contains(entry))
}

/// # Dictionaries
impl IrContext {
    /// `{}`
    #[inline]
    pub fn empty_dictionary_attr(&self) -> Attribute {
        self.shared.common.attributes.empty_dictionary
    }

    /// The dictionary with these entries, given in any order.
    ///
    /// # Errors
    ///
    /// A name is not a string, is empty, or appears twice.
    ///
    /// ```
    /// use uniquer_ir::{IrContext, NamedAttribute};
    ///
    /// let cx = IrContext::new();
    /// let [a, b] = ["a", "b"].map(|name| NamedAttribute {
    ///     name: cx.string_attr(name),
    ///     value: cx.bool_attr(true),
    /// });
    /// let dictionary = cx.dictionary_attr(&[b, a])?;
    /// assert_eq!(dictionary, cx.dictionary_attr(&[a, b])?);
    /// assert_eq!(dictionary.display(&cx).to_string(), "{a = true, b = true}");
    /// # Ok::<(), uniquer_ir::Error>(())
    /// ```
    #[inline]
    pub fn dictionary_attr(&self, entries: &[NamedAttribute]) -> Result<Attribute> {
        if entries.is_empty() {
            return Ok(self.empty_dictionary_attr());
        }
        Attribute::intern(self, DictionaryAttr { entries }, || {
            self.store_dictionary(entries)
        })
    }

    fn store_dictionary(&self, entries: &[NamedAttribute]) -> Result<StoredAttribute> {
        let mut previous: &[u8] = &[];
        let mut is_sorted = true;
        for entry in entries {
            let name = entry
                .name
                .expect_string(self, "a dictionary entry's name")?;
            ensure!(
                !name.is_empty(),
                "a dictionary entry's name cannot be empty"
            );
            Part::from(entry.value).check_owner(self)?;
            // Most names differ in their first byte, and comparing that needs no call to `memcmp`.
            is_sorted &= previous.first() < name.first() || previous < name;
            previous = name;
        }
        let mut entries = SmallVec::from(entries);
        if !is_sorted {
            let name = |entry: &NamedAttribute| entry.name.as_bytes(self);
            entries.sort_unstable_by_key(name);
            if let Some(pair) = entries
                .windows(2)
                .find(|pair| name(&pair[0]) == name(&pair[1]))
            {
                refuse!(
                    "a dictionary has the name {} twice",
                    pair[0].name.brief(self)
                );
            }
        }
        Ok(StoredAttribute::Dictionary { entries })
    }
}
