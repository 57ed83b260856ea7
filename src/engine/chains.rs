//! A lock-free, insert-only map with a fixed number of chains, for a few long-lived items.

use std::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher};
use std::marker::PhantomData;
use std::{iter, ptr};

use super::sync::{AcqRel, Acquire, AtomicPtr, Relaxed};

pub(super) struct Chains<K, T, const HEADS: usize> {
    /// Every load is `Acquire`, and pairs with the CAS in `insert`.
    heads: [AtomicPtr<Link<K, T>>; HEADS],
    /// Items are made, shared and dropped on any thread, which asks of `T` what `Arc` asks.
    items: PhantomData<std::sync::Arc<T>>,
}

#[repr(C)]
struct Link<K, T> {
    key: K,
    next: *mut Link<K, T>,
    item: T,
}

impl<K: Copy + Eq + Hash, T, const HEADS: usize> Chains<K, T, HEADS> {
    #[inline(always)]
    fn head(&self, key: K) -> &AtomicPtr<Link<K, T>> {
        &self.heads[BuildHasherDefault::<Unmixed>::new().hash_one(key) as usize % HEADS]
    }

    #[inline(always)]
    fn follow(&self, link: *mut Link<K, T>) -> Option<&Link<K, T>> {
        // SAFETY: a link is complete before it is published, and lives as long as `self`.
        unsafe { link.as_ref() }
    }

    #[inline(always)]
    fn search(&self, first: *mut Link<K, T>, key: K) -> Option<&T> {
        let mut link = self.follow(first)?;
        while link.key != key {
            std::hint::cold_path();
            link = self.follow(link.next)?;
        }
        Some(&link.item)
    }

    #[inline(always)]
    pub(super) fn get(&self, key: K) -> Option<&T> {
        self.search(self.head(key).load(Acquire), key)
    }

    /// Adds `item` unless `key` has one already, and returns the one that stays.
    pub(super) fn insert(&self, key: K, item: T) -> &T {
        let head = self.head(key);
        let next = ptr::null_mut();
        let link = Box::into_raw(Box::new(Link { key, next, item }));
        let mut first = head.load(Acquire);
        // SAFETY: `link` is this thread's alone until the CAS succeeds, and is `self`'s after.
        unsafe {
            loop {
                if let Some(winner) = self.search(first, key) {
                    drop(Box::from_raw(link));
                    return winner;
                }
                (*link).next = first;
                match head.compare_exchange(first, link, AcqRel, Acquire) {
                    Ok(_) => return &(*link).item,
                    Err(newer) => first = newer,
                }
            }
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.heads
            .iter()
            .filter_map(|head| self.follow(head.load(Acquire)))
            .flat_map(|first| iter::successors(Some(first), |link| self.follow(link.next)))
            .map(|link| &link.item)
    }
}

impl<K, T, const HEADS: usize> Default for Chains<K, T, HEADS> {
    fn default() -> Self {
        Self {
            heads: std::array::from_fn(|_| AtomicPtr::default()),
            items: PhantomData,
        }
    }
}

impl<K, T, const HEADS: usize> Drop for Chains<K, T, HEADS> {
    fn drop(&mut self) {
        // A vector goes on dropping its items after one of them panics.
        let mut links = Vec::new();
        for head in &self.heads {
            // Relaxed: `&mut self` orders this after every insert.
            let mut next = head.load(Relaxed);
            while !next.is_null() {
                // SAFETY: `insert` boxed the link and put it on exactly one chain.
                let link = unsafe { Box::from_raw(next) };
                next = link.next;
                links.push(link);
            }
        }
    }
}

/// Keys are seat numbers or `TypeId`s, which need no mixing. For a `TypeId` this folds to a constant.
#[derive(Default)]
struct Unmixed(u64);

impl Hasher for Unmixed {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    #[inline(always)]
    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    #[inline(always)]
    fn write_u64(&mut self, number: u64) {
        self.0 ^= number;
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}
