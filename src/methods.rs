//! The calls that `Interner`, `Context` and `FrozenContext` have in common, written once.
//!
//! Each macro takes the generics that a method needs for its value type: none on an interner,
//! whose `impl` names it. The type provides `hasher`, `table`, `lookup`, `view` and `view_mut`.
//! `$Value` is what a caller passes a reference to, for a value of that type.

/// From a value or a key to its handle, without inserting.
macro_rules! lookup_methods {
    ($Value:ty $(, $T:ident: $Bound:ident)?) => {
        /// The handle of `value`, if it was interned. This never inserts.
        #[inline]
        pub fn get<$($T: ?Sized + $Bound)?>(&self, value: &$Value) -> Option<Id<T>> {
            self.lookup(AsKind::<T>::as_kind(value)).map(Entry::id)
        }

        /// The entry that `key` stands for, if there is one. `key` must hash as its value does.
        #[inline]
        pub fn get_by<$($T: ?Sized + $Bound)?>(&self, key: &(impl ?Sized + Hash + Equivalent<T>)) -> Option<Entry<'_, T>> {
            self.lookup(key)
        }
    };
}

/// The ways from a handle or an index to a value, which neither hash nor compare.
macro_rules! reading_methods {
    ($($T:ident)?) => {
        /// The value of `id`. Indexing with `[]` is the form that panics.
        ///
        /// # Errors
        /// If `id` came from elsewhere: another owner, an ended scope, or before a `clear` or a `collect`.
        #[inline(always)]
        pub fn resolve<$($T: ?Sized + Storable + 'static)?>(&self, id: impl AnyId<Value = T>) -> Result<&T, ForeignHandle> {
            let interned = self.table().and_then(|table| id.resolve_in(table));
            interned.map(Interned::get).ok_or(ForeignHandle)
        }

        /// The dereferencing handle for `id`.
        ///
        /// # Panics
        /// Where [`resolve`](Self::resolve) gives an error.
        #[inline(always)]
        #[track_caller]
        pub fn interned<$($T: ?Sized + Storable + 'static)?>(&self, id: impl AnyId<Value = T>) -> Interned<'_, T> {
            crate::error::or_foreign(self.table().and_then(|table| id.resolve_in(table)), id)
        }

        /// The checked handle of the value that `short` names here, if there is one.
        #[inline]
        pub fn widen<$($T: ?Sized + Storable + 'static)?>(&self, short: ShortId<T>) -> Option<Id<T>> {
            self.id_at(short.index())
        }

        /// The handle whose [`index`](Id::index) is `index`, if there is one.
        #[inline]
        pub fn id_at<$($T: ?Sized + Storable + 'static)?>(&self, index: u32) -> Option<Id<T>> {
            Table::<T>::entry_at(self.table()?, index).map(Entry::id)
        }

        /// The value whose handle has `index`, if there is one.
        #[inline]
        pub fn value_at<$($T: ?Sized + Storable + 'static)?>(&self, index: u32) -> Option<&T> {
            Table::<T>::interned_at(self.table()?, index).map(Interned::get)
        }

        /// The number of distinct values. Inserts that are under way may or may not count.
        pub fn len<$($T: ?Sized + Storable + 'static)?>(&self) -> usize {
            self.table().map_or(0, Table::<T>::len)
        }

        /// A number above every index so far: the length for a `Vec` by index.
        pub fn index_bound<$($T: ?Sized + Storable + 'static)?>(&self) -> u32 {
            self.table().map_or(0, Table::<T>::index_end)
        }

        /// Whether [`len`](Self::len) is zero.
        pub fn is_empty<$($T: ?Sized + Storable + 'static)?>(&self) -> bool {
            self.table().is_none_or(|table: &Table<T>| table.len() == 0)
        }

        /// The entries in index order: all that were interned before this call, and perhaps some
        /// that are interned during it.
        pub fn iter<$($T: ?Sized + Storable + 'static)?>(&self) -> Iter<'_, T> {
            Iter::new(self.table())
        }

        /// The present shape of the trie, for the models and step tests.
        #[cfg(any(crossbeam_loom, uniquer_steps))]
        pub fn trie_shape<$($T: ?Sized + Storable + 'static)?>(&self) -> crate::inspect::TrieShape {
            self.table().map(Table::<T>::trie_shape).unwrap_or_default()
        }
    };
}

/// `owner[id]`, for both kinds of id.
macro_rules! index_impl {
    ([$($generics:tt)*] $owner:ty) => {
        impl<$($generics)*, I: AnyId<Value = T>> core::ops::Index<I> for $owner {
            type Output = T;

            #[inline]
            #[track_caller]
            fn index(&self, id: I) -> &T {
                Interned::get(self.interned(id))
            }
        }
    };
}

/// Every way to intern one value or a batch.
macro_rules! interning_methods {
    ($Value:ty, $Item:ty $(, $T:ident: $Bound:ident)?) => {
        /// The handle of `value`, which is copied in if it is new.
        ///
        /// # Panics
        /// If a new value does not fit. So does every call here that returns no `Result`.
        #[inline]
        #[track_caller]
        pub fn intern<$($T)?>(&self, value: &$Value) -> Id<T> where $($T: ?Sized + $Bound,)? T: InternClone {
            self.view().intern_clone(AsKind::<T>::as_kind(value), &self.hasher)
        }

        /// Readies this thread's record, block and pages for an insert like that of `source`, so
        /// that a model need not explore how threads race for those.
        #[cfg(crossbeam_loom)]
        pub fn warm_up<$($T: ?Sized + $Bound)?>(&self, source: impl Source<T>) {
            self.view().warm_up(source);
        }

        /// As [`intern`](Self::intern).
        ///
        /// # Errors
        /// If `value` is new and does not fit. Nothing is stored or lost.
        #[inline(always)]
        pub fn try_intern<$($T)?>(&self, value: &$Value) -> Result<Id<T>, CapacityError> where $($T: ?Sized + $Bound,)? T: InternClone {
            self.view().intern_clone(AsKind::<T>::as_kind(value), &self.hasher)
        }

        /// As [`intern`](Self::intern), but an insert needs no fence and no atomic exchange. With
        /// locking off, the calling thread becomes the owner.
        #[inline]
        #[track_caller]
        pub fn intern_mut<$($T)?>(&mut self, value: &$Value) -> Id<T> where $($T: ?Sized + $Bound,)? T: InternClone {
            let (view, hasher) = self.view_mut();
            view.intern_clone(AsKind::<T>::as_kind(value), hasher)
        }

        /// As [`intern_mut`](Self::intern_mut).
        ///
        /// # Errors
        /// As for [`try_intern`](Self::try_intern).
        #[inline(always)]
        pub fn try_intern_mut<$($T)?>(&mut self, value: &$Value) -> Result<Id<T>, CapacityError> where $($T: ?Sized + $Bound,)? T: InternClone {
            let (view, hasher) = self.view_mut();
            view.intern_clone(AsKind::<T>::as_kind(value), hasher)
        }

        /// As [`intern`](Self::intern), but gives the handle that dereferences.
        #[inline]
        #[track_caller]
        pub fn intern_ref<$($T)?>(&self, value: &$Value) -> Interned<'_, T> where $($T: ?Sized + $Bound,)? T: InternClone {
            self.view().intern_clone(AsKind::<T>::as_kind(value), &self.hasher)
        }

        /// As [`intern_ref`](Self::intern_ref).
        ///
        /// # Errors
        /// As for [`try_intern`](Self::try_intern).
        #[inline(always)]
        pub fn try_intern_ref<$($T)?>(&self, value: &$Value) -> Result<Interned<'_, T>, CapacityError> where $($T: ?Sized + $Bound,)? T: InternClone {
            self.view().intern_clone(AsKind::<T>::as_kind(value), &self.hasher)
        }

        /// Interns `value` by move, so that it needs no `Clone`. If it is not new, it is dropped. For indices
        /// without gaps in a table that moves between threads, see [`intern_owned_mut`](Self::intern_owned_mut).
        #[inline]
        #[track_caller]
        pub fn intern_owned<$($T)?>(&self, value: T) -> Entry<'_, T> where $($T: $Bound,)? T: Sized {
            or_panic(self.try_intern_owned(value))
        }

        /// As [`intern_owned`](Self::intern_owned).
        ///
        /// # Errors
        /// If `value` is new and does not fit. It is dropped, and nothing is stored or lost.
        #[inline(always)]
        pub fn try_intern_owned<$($T)?>(&self, value: T) -> Result<Entry<'_, T>, CapacityError>
        where $($T: $Bound,)? T: Sized {
            self.view().intern_consuming::<T, _, _>(value, &self.hasher, |value| value)
        }

        /// As [`intern_owned`](Self::intern_owned), with the speed and the consecutive indices of
        /// [`intern_mut`](Self::intern_mut).
        #[inline]
        #[track_caller]
        pub fn intern_owned_mut<$($T)?>(&mut self, value: T) -> Entry<'_, T> where $($T: $Bound,)? T: Sized {
            or_panic(self.try_intern_owned_mut(value))
        }

        /// As [`intern_owned_mut`](Self::intern_owned_mut).
        ///
        /// # Errors
        /// As for [`try_intern_owned`](Self::try_intern_owned).
        #[inline(always)]
        pub fn try_intern_owned_mut<$($T)?>(&mut self, value: T) -> Result<Entry<'_, T>, CapacityError>
        where $($T: $Bound,)? T: Sized {
            let (view, hasher) = self.view_mut();
            view.intern_consuming::<T, _, _>(value, hasher, |value| value)
        }

        /// Looks `key` up, and only if it is absent calls `make` and stores the result.
        ///
        /// `key` must be equivalent to that result, and hash as it does. `make` may intern other
        /// values. Threads that race may each call theirs; one result is kept, and the others are
        /// dropped at once.
        #[inline]
        #[track_caller]
        pub fn intern_with<$($T: ?Sized + $Bound,)? V: Source<T>>(
            &self,
            key: &(impl ?Sized + Hash + Equivalent<T>),
            make: impl FnOnce() -> V,
        ) -> Entry<'_, T> {
            or_panic(self.try_intern_with(key, || Ok::<_, CapacityError>(make())))
        }

        /// As [`intern_with`](Self::intern_with), with a constructor that can fail.
        ///
        /// # Errors
        /// What `make` returned, or that its value did not fit. Nothing is stored.
        #[inline(always)]
        pub fn try_intern_with<$($T: ?Sized + $Bound,)? V: Source<T>, E: From<CapacityError>>(
            &self,
            key: &(impl ?Sized + Hash + Equivalent<T>),
            make: impl FnOnce() -> Result<V, E>,
        ) -> Result<Entry<'_, T>, E> {
            self.view().intern_with(key, &self.hasher, make)
        }

        /// Interns `values` in order, and passes each one's handle to `each`. In a table that has
        /// outgrown the caches, this prefetches and is much faster than a loop.
        ///
        /// In a table of any size, it takes up to 64 values before it interns the first of
        /// them, but no more than the iterator's `size_hint` promises. So a worklist that `each` adds
        /// to is read one value at a time, as in a `for` loop. It stops at the first `None`.
        #[inline(always)]
        #[track_caller]
        pub fn intern_batch<'value, $($T)?>(
            &self,
            values: impl IntoIterator<Item = &'value $Item>,
            each: impl FnMut(Id<T>),
        ) where $($T: ?Sized + $Bound,)? T: InternClone + 'value {
            or_panic(self.try_intern_batch(values, each));
        }

        /// As [`intern_batch`](Self::intern_batch).
        ///
        /// # Errors
        /// At the first new value that does not fit. `each` has had the handle of every one before it,
        /// and none after it is interned.
        #[inline(always)]
        pub fn try_intern_batch<'value, $($T)?>(
            &self,
            values: impl IntoIterator<Item = &'value $Item>,
            each: impl FnMut(Id<T>),
        ) -> Result<(), CapacityError> where $($T: ?Sized + $Bound,)? T: InternClone + 'value {
            self.view().intern_batch(values.into_iter().map(AsKind::<T>::as_kind), &self.hasher, each)
        }
    };
}

/// Interning a slice from an iterator.
macro_rules! list_methods {
    ([$($generics:tt)*]) => {
        /// Interns the list of `items`. Up to 64 are gathered without a heap allocation, or up to
        /// 16 if an item has more than 16 bytes.
        #[inline]
        #[track_caller]
        pub fn intern_iter<$($generics)*>(&self, items: impl IntoIterator<Item = I>) -> Entry<'_, [I]> {
            let items = items.into_iter().map(Ok::<_, CapacityError>);
            or_panic(crate::engine::intern_items(items, &self.hasher, #[inline(always)] || self.view()))
        }

        /// As [`intern_iter`](Self::intern_iter), for items that can fail.
        ///
        /// # Errors
        /// The first item's that fails, or that the list did not fit. Nothing is stored.
        #[inline]
        pub fn try_intern_iter<$($generics)* E: From<CapacityError>>(
            &self,
            items: impl IntoIterator<Item = Result<I, E>>,
        ) -> Result<Entry<'_, [I]>, E> {
            crate::engine::intern_items(items.into_iter(), &self.hasher, #[inline(always)] || self.view())
        }
    };
}

/// Interning a header and a slice as one value.
macro_rules! header_methods {
    ([$($generics:tt)*]) => {
        /// Interns `header` and `items` as one value. For a header that is computed only on a
        /// miss, return the pair from the constructor of [`intern_with`](Self::intern_with).
        #[inline]
        #[track_caller]
        pub fn intern_with_header<$($generics)*>(&self, header: H, items: &[I]) -> Entry<'_, HeaderSlice<H, I>> {
            or_panic(self.try_intern_with_header(header, items))
        }

        /// As [`intern_with_header`](Self::intern_with_header).
        ///
        /// # Errors
        /// If the value is new and does not fit. `header` is dropped, and nothing is stored or lost.
        #[inline(always)]
        pub fn try_intern_with_header<$($generics)*>(&self, header: H, items: &[I]) -> Result<Entry<'_, HeaderSlice<H, I>>, CapacityError> {
            let key = crate::header_key::HeaderKey { header, slice: items };
            crate::parts::Parts::intern(key, self.view(), &self.hasher)
        }
    };
}

pub(crate) use {
    header_methods, index_impl, interning_methods, list_methods, lookup_methods, reading_methods,
};
