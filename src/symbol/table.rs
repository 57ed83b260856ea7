//! The strings behind one symbol type.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Index;

use super::support::RawSymbol;
use super::{OwnedSymbolType, SymbolType};
use crate::error::or_panic;
use crate::{CapacityError, ForeignHandle, Id, Interner};

/// The strings of a type that [`symbols!`](crate::symbols) declared, starting with its keywords.
///
/// A symbol has no room to say which table it came from. Keywords mean the same in all of them;
/// any other symbol, taken to another table of its type, is refused or names another whole string.
///
/// ```
/// use uniquer::{SymbolTable, symbols};
///
/// symbols! {
///     struct Name: owned { SELF = "self" }
/// }
///
/// let names = SymbolTable::<Name>::new();
/// assert_eq!(names.intern("self"), Name::SELF);
/// let main = names.intern("main");
/// assert_eq!((&names[main], main.index(), names.len()), ("main", 1, 2));
/// ```
pub struct SymbolTable<K> {
    texts: Interner<str>,
    symbols: PhantomData<K>,
}

impl<K: OwnedSymbolType> SymbolTable<K> {
    /// A table that holds the keywords, with locking on.
    #[must_use]
    pub fn new() -> Self {
        Self::prefilled()
    }
}

impl<K: SymbolType> SymbolTable<K> {
    #[cold]
    pub(super) fn prefilled() -> Self {
        let mut texts = Interner::with_capacity(K::KEYWORDS.len());
        for keyword in K::KEYWORDS {
            texts.intern_mut(*keyword);
        }
        Self::over(texts)
    }

    /// `texts` starts with the keywords.
    pub(crate) fn over(texts: Interner<str>) -> Self {
        Self {
            texts,
            symbols: PhantomData,
        }
    }

    #[inline(always)]
    fn symbol(id: Id<str>) -> K {
        K::from_raw(RawSymbol::new(id.index()))
    }

    /// The symbol of `text`, which is copied in if it is new.
    ///
    /// # Panics
    /// Where [`try_intern`](Self::try_intern) gives an error.
    #[inline]
    #[track_caller]
    pub fn intern(&self, text: &str) -> K {
        Self::symbol(self.texts.intern(text))
    }

    /// As [`intern`](Self::intern).
    ///
    /// # Errors
    /// If `text` is new and does not fit. Nothing is stored or lost.
    #[inline(always)]
    pub fn try_intern(&self, text: &str) -> Result<K, CapacityError> {
        self.texts.try_intern(text).map(Self::symbol)
    }

    /// As [`Interner::intern_mut`].
    #[inline]
    #[track_caller]
    pub fn intern_mut(&mut self, text: &str) -> K {
        Self::symbol(self.texts.intern_mut(text))
    }

    /// As [`Interner::try_intern_mut`].
    ///
    /// # Errors
    /// As for [`try_intern`](Self::try_intern).
    #[inline]
    pub fn try_intern_mut(&mut self, text: &str) -> Result<K, CapacityError> {
        self.texts.try_intern_mut(text).map(Self::symbol)
    }

    /// As [`Interner::intern_batch`].
    #[inline]
    #[track_caller]
    pub fn intern_batch<'text>(
        &self,
        texts: impl IntoIterator<Item = &'text str>,
        mut each: impl FnMut(K),
    ) {
        self.texts.intern_batch(texts, |id| each(Self::symbol(id)));
    }

    /// As [`Interner::try_intern_batch`].
    ///
    /// # Errors
    /// At the first new text that does not fit.
    #[inline]
    pub fn try_intern_batch<'text>(
        &self,
        texts: impl IntoIterator<Item = &'text str>,
        mut each: impl FnMut(K),
    ) -> Result<(), CapacityError> {
        self.texts
            .try_intern_batch(texts, |id| each(Self::symbol(id)))
    }

    /// The symbol of `text`, if it was interned. This never inserts.
    #[inline]
    pub fn get(&self, text: &str) -> Option<K> {
        self.texts.get(text).map(Self::symbol)
    }

    /// The text of `symbol`. Indexing with `[]` is the form that panics.
    ///
    /// # Errors
    /// If this table has nothing at the symbol's index.
    #[inline]
    pub fn resolve(&self, symbol: K) -> Result<&str, ForeignHandle> {
        let text = self.texts.value_at(symbol.raw().index());
        text.ok_or(ForeignHandle)
    }

    /// The symbol whose `index()` is `index`, if there is one.
    #[inline]
    pub fn symbol_at(&self, index: u32) -> Option<K> {
        self.texts.id_at(index).map(Self::symbol)
    }

    /// The number of distinct strings, keywords included.
    pub fn len(&self) -> usize {
        self.texts.len()
    }

    /// Whether [`len`](Self::len) is zero.
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// The symbols and their texts in index order, as [`Interner::iter`] gives them.
    pub fn iter(&self) -> impl Iterator<Item = (K, &str)> {
        self.texts.iter().map(|(id, text)| (Self::symbol(id), text))
    }

    /// The interner underneath, whose indices are the symbols': for its locking mode, its memory
    /// usage and its other ways to intern.
    pub fn interner(&self) -> &Interner<str> {
        &self.texts
    }

    /// As [`Interner::set_memory_limit`].
    pub fn set_memory_limit(&mut self, bytes: Option<usize>) {
        self.texts.set_memory_limit(bytes);
    }
}

impl<K: OwnedSymbolType> Default for SymbolTable<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: SymbolType> Index<K> for SymbolTable<K> {
    type Output = str;

    #[inline]
    #[track_caller]
    fn index(&self, symbol: K) -> &str {
        or_panic(self.resolve(symbol))
    }
}

impl<K> fmt::Debug for SymbolTable<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SymbolTable").field(&self.texts).finish()
    }
}
