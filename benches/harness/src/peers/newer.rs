//! internity and blazinterner, each through its own calls.

use std::hash::Hash;
use std::sync::Mutex;

use blazinterner::{Arena, ArenaSlice, ArenaStr, Interned, InternedSlice, InternedStr};
use internity::{LocalLexicon, Reader, Sym, ThreadedLexicon, ThreadedReader};

use super::forests::Packs;
use super::slot::Hashing;
use crate::key::Value;
use crate::subject::Subject;

/// internity's shared interner. It gives values back only from a frozen copy, which is kept beside it.
pub(super) struct Internity<S>(ThreadedLexicon<S>, Mutex<Option<ThreadedReader>>);

impl<S: Hashing> Internity<S> {
    pub(super) fn new() -> Self {
        Self(ThreadedLexicon::with_hasher(S::default()), Mutex::default())
    }

    fn read(&self, read: impl FnOnce(&ThreadedReader)) {
        let mut reader = self.1.lock().unwrap();
        reader.take_if(|reader| reader.len() != self.0.len());
        read(reader.get_or_insert_with(|| self.0.clone().freeze()));
    }
}

impl<S: Hashing> Subject<str> for Internity<S> {
    type Handle = Sym;

    fn interning(&self) -> impl FnMut(&str) -> Sym {
        |key| self.0.intern(key)
    }

    fn finding(&self) -> Option<impl Fn(&str) -> bool> {
        Some(|key: &str| self.0.get(key).is_some())
    }

    #[inline]
    fn resolve_all(&self, handles: &[Sym], mut each: impl FnMut(&str)) {
        self.read(|reader| {
            handles
                .iter()
                .for_each(|&handle| each(reader.resolve(handle)))
        });
    }

    #[inline]
    fn visit(&self, mut each: impl FnMut(&str)) {
        self.read(|reader| reader.iter().for_each(|(_, value)| each(value)));
    }

    fn entries(&self) -> usize {
        self.0.len()
    }

    fn bits(handle: Sym) -> u64 {
        handle.as_u32().into()
    }
}

impl<S: Hashing> Subject<str> for Mutex<LocalLexicon<S>> {
    type Handle = Sym;

    fn interning(&self) -> impl FnMut(&str) -> Sym {
        let mut lexicon = self.lock().unwrap();
        move |key| lexicon.intern(key)
    }

    fn finding(&self) -> Option<impl Fn(&str) -> bool> {
        let lexicon = self.lock().unwrap();
        Some(move |key: &str| lexicon.get(key).is_some())
    }

    #[inline]
    fn resolve_all(&self, handles: &[Sym], mut each: impl FnMut(&str)) {
        let lexicon = self.lock().unwrap();
        handles
            .iter()
            .for_each(|&handle| each(lexicon.resolve(handle)));
    }

    #[inline]
    fn visit(&self, mut each: impl FnMut(&str)) {
        self.lock()
            .unwrap()
            .iter()
            .for_each(|(_, value)| each(value));
    }

    fn entries(&self) -> usize {
        self.lock().unwrap().len()
    }

    fn bits(handle: Sym) -> u64 {
        handle.as_u32().into()
    }
}

/// blazinterner's three arenas have the same calls under different names.
macro_rules! blazinterner {
    ([$($generics:tt)*] $arena:ty, $key:ty, $handle:ident, |$value:ident| $intern:ident($argument:expr), $lookup:ident, $len:ident) => {
        impl<S: Hashing, $($generics)*> Subject<$key> for $arena where $key: Value {
            type Handle = u32;

            fn interning(&self) -> impl FnMut(&$key) -> u32 {
                |$value| self.$intern($argument).id()
            }

            fn finding(&self) -> Option<impl Fn(&$key) -> bool> {
                Some(|key: &$key| self.find(key).is_some())
            }

            #[inline]
            fn resolve_all(&self, handles: &[u32], mut each: impl FnMut(&$key)) {
                handles.iter().for_each(|&id| each(self.$lookup($handle::from_id(id))));
            }

            #[inline]
            fn visit(&self, each: impl FnMut(&$key)) {
                self.iter().for_each(each);
            }

            fn entries(&self) -> usize {
                self.$len()
            }

            fn bits(id: u32) -> u64 {
                id.into()
            }
        }

        impl<S: Hashing, $($generics)*> Packs<$key, u32> for $arena where $key: Value {
            #[inline]
            fn pack(id: u32) -> u32 {
                id
            }

            #[inline]
            unsafe fn read(&self, id: u32) -> &$key {
                self.$lookup($handle::from_id(id))
            }
        }
    };
}

blazinterner!([] ArenaStr<S>, str, InternedStr, |key| intern(key), lookup, strings);
blazinterner!([K: Copy] Arena<K, K, S>, K, Interned, |key| intern(*key), lookup_ref, len);
blazinterner!([I: Copy + Default + Hash + Eq + Send + Sync + 'static] ArenaSlice<I, S>, [I], InternedSlice, |key| intern_copy(key), lookup, slices);
