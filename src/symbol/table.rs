//! The strings behind one symbol type.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Index;

use super::support::Texts;
use super::{ExtraKeywords, OwnedSymbolType, SymbolText, SymbolType};
use crate::error::or_panic;
use crate::{CapacityError, ForeignHandle, Id, Interner, TableInUse};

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
pub struct SymbolTable<K, T: ?Sized = str> {
    texts: Interner<T>,
    symbols: PhantomData<K>,
}

impl<K: OwnedSymbolType<T>, T: ?Sized + SymbolText> SymbolTable<K, T> {
    /// A table that holds the keywords, with locking on.
    #[must_use]
    pub fn new() -> Self {
        Self::with_capacity(0)
    }

    /// As [`new`](Self::new), with room for about `capacity` more texts.
    #[must_use]
    pub fn with_capacity(capacity: usize) -> Self {
        Self::prefilled(&[], capacity)
    }

    /// Adds another crate's keywords after the type's own, unless they are there already.
    ///
    /// # Errors
    /// If other texts have taken their indices. Nothing changes, and their constants must not be used.
    ///
    /// # Panics
    /// If they do not fit.
    pub fn add_keywords(&mut self, extra: ExtraKeywords<K>) -> Result<(), TableInUse> {
        if self.len() == K::KEYWORDS.len() {
            self.texts.extend(Self::decode(extra.texts));
        }
        self.check_keywords(extra)
    }
}

impl<K: SymbolType<T>, T: ?Sized + SymbolText> SymbolTable<K, T> {
    #[cold]
    pub(super) fn prefilled(extra: Texts, room: usize) -> Self {
        let mut texts =
            Interner::with_capacity(room.saturating_add(K::KEYWORDS.len() + extra.len()));
        texts.extend(K::KEYWORDS.iter().copied().chain(Self::decode(extra)));
        Self::over(texts)
    }

    fn decode(texts: Texts) -> impl Iterator<Item = &'static T> {
        (texts.iter()).map(|text| T::from_bytes(text).expect("it was checked at compile time"))
    }

    pub(super) fn check_keywords(&self, extra: ExtraKeywords<K>) -> Result<(), TableInUse> {
        let mut expected = (K::KEYWORDS.len() as u32..).zip(Self::decode(extra.texts));
        (expected.all(|(index, text)| self.texts.value_at(index) == Some(text))).ok_or(TableInUse)
    }

    /// `texts` starts with the keywords.
    pub(crate) fn over(texts: Interner<T>) -> Self {
        Self {
            texts,
            symbols: PhantomData,
        }
    }

    #[inline(always)]
    fn symbol(id: Id<T>) -> K {
        K::from_raw(id.short().raw)
    }

    /// The symbol of `text`, which is copied in if it is new.
    ///
    /// # Panics
    /// Where [`try_intern`](Self::try_intern) gives an error.
    #[inline]
    #[track_caller]
    pub fn intern(&self, text: &T) -> K {
        Self::symbol(self.texts.intern(text))
    }

    /// As [`intern`](Self::intern).
    ///
    /// # Errors
    /// If `text` is new and does not fit. Nothing is stored or lost.
    #[inline(always)]
    pub fn try_intern(&self, text: &T) -> Result<K, CapacityError> {
        self.texts.try_intern(text).map(Self::symbol)
    }

    /// As [`Interner::intern_mut`].
    #[inline]
    #[track_caller]
    pub fn intern_mut(&mut self, text: &T) -> K {
        Self::symbol(self.texts.intern_mut(text))
    }

    /// As [`Interner::try_intern_mut`].
    ///
    /// # Errors
    /// As for [`try_intern`](Self::try_intern).
    #[inline]
    pub fn try_intern_mut(&mut self, text: &T) -> Result<K, CapacityError> {
        self.texts.try_intern_mut(text).map(Self::symbol)
    }

    /// As [`Interner::intern_batch`].
    #[inline]
    #[track_caller]
    pub fn intern_batch<'text>(
        &self,
        texts: impl IntoIterator<Item = &'text T>,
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
        texts: impl IntoIterator<Item = &'text T>,
        mut each: impl FnMut(K),
    ) -> Result<(), CapacityError> {
        self.texts
            .try_intern_batch(texts, |id| each(Self::symbol(id)))
    }

    /// The symbol of `text`, if it was interned. This never inserts.
    #[inline]
    pub fn get(&self, text: &T) -> Option<K> {
        self.texts.get(text).map(Self::symbol)
    }

    /// The text of `symbol`. Indexing with `[]` is the form that panics.
    ///
    /// # Errors
    /// If this table has nothing at the symbol's index.
    #[inline]
    pub fn resolve(&self, symbol: K) -> Result<&T, ForeignHandle> {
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
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &T)> {
        self.texts.iter().map(|(id, text)| (Self::symbol(id), text))
    }

    /// The interner underneath, whose indices are the symbols': for its locking mode, its memory
    /// usage and its other ways to intern.
    pub fn interner(&self) -> &Interner<T> {
        &self.texts
    }

    /// As [`Interner::set_memory_limit`].
    pub fn set_memory_limit(&mut self, bytes: Option<usize>) {
        self.texts.set_memory_limit(bytes);
    }
}

/// Every symbol of the original has the same text in the copy.
impl<K: OwnedSymbolType<T>, T: ?Sized + SymbolText> Clone for SymbolTable<K, T> {
    fn clone(&self) -> Self {
        Self::over(self.texts.clone())
    }
}

impl<K: OwnedSymbolType<T>, T: ?Sized + SymbolText> Default for SymbolTable<K, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: SymbolType<T>, T: ?Sized + SymbolText> Index<K> for SymbolTable<K, T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, symbol: K) -> &T {
        or_panic(self.resolve(symbol))
    }
}

impl<K, T: ?Sized + SymbolText + fmt::Debug> fmt::Debug for SymbolTable<K, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SymbolTable").field(&self.texts).finish()
    }
}
