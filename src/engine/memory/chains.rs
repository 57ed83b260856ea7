//! A lock-free, insert-only map with a fixed number of chains, for a few long-lived items.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher};
use core::marker::PhantomData;
use core::{hint, iter, ptr};

use crate::engine::sync::{AcqRel, Acquire, AtomicPtr, Relaxed, point};

/// A map may be layered over another, whose chains are then the tails of its own.
pub(in crate::engine) struct Chains<K, T, const HEADS: usize> {
    /// Every load is `Acquire`, and pairs with the CAS in `insert`.
    heads: [AtomicPtr<Link<K, T>>; HEADS],
    /// How many maps lie below. It marks this map's own links.
    layer: usize,
    /// Items are made, shared and dropped on any thread, which asks of `T` what `Arc` asks.
    items: PhantomData<alloc::sync::Arc<T>>,
}

/// The key and the start of the item share a cache line.
#[repr(C, align(64))]
struct Link<K, T> {
    key: K,
    next: *mut Link<K, T>,
    layer: usize,
    item: T,
}

impl<K, T, const HEADS: usize> Chains<K, T, HEADS> {
    /// A map in which `get` also finds the items of `below`, until they are inserted here.
    ///
    /// # Safety
    /// `below` is never inserted into again, and outlives the new map.
    pub(in crate::engine) unsafe fn over(below: &Self) -> Self {
        Self {
            heads: core::array::from_fn(|at| AtomicPtr::new(below.heads[at].load(Acquire))),
            layer: below.layer + 1,
            items: PhantomData,
        }
    }

    #[inline(always)]
    fn follow(&self, link: *mut Link<K, T>) -> Option<&Link<K, T>> {
        // SAFETY: a link is complete before it is published, and lives as long as `self`.
        unsafe { link.as_ref() }
    }

    #[inline(always)]
    fn links(&self, first: *mut Link<K, T>) -> impl Iterator<Item = &Link<K, T>> {
        iter::successors(self.follow(first), |link| self.follow(link.next))
    }

    fn own_links(&self, first: *mut Link<K, T>) -> impl Iterator<Item = &Link<K, T>> {
        (self.links(first)).take_while(|link| link.layer == self.layer)
    }

    /// This layer's items.
    pub(in crate::engine) fn iter(&self) -> impl Iterator<Item = &T> {
        // Not `flat_map`, whose unset inner iterator valgrind sees a release build branch on.
        let (mut heads, mut next) = (self.heads.iter(), None::<&Link<K, T>>);
        iter::from_fn(move || {
            loop {
                if let Some(link) = next.filter(|link| link.layer == self.layer) {
                    next = self.follow(link.next);
                    return Some(&link.item);
                }
                next = self.follow(heads.next()?.load(Acquire));
            }
        })
    }
}

impl<K: Copy + Eq + Hash, T, const HEADS: usize> Chains<K, T, HEADS> {
    #[inline(always)]
    fn head(&self, key: impl Hash) -> &AtomicPtr<Link<K, T>> {
        &self.heads[BuildHasherDefault::<Unmixed>::new().hash_one(key) as usize % HEADS]
    }

    /// The item of `key` in the topmost layer that has one.
    #[inline(always)]
    pub(in crate::engine) fn get(&self, key: K) -> Option<&T> {
        let Some(mut link) = self.follow(self.head(key).load(point!("chain-acquire", Acquire)))
        else {
            hint::cold_path();
            return None;
        };
        if link.key != key {
            hint::cold_path();
            link = self.links(link.next).find(|link| link.key == key)?;
        }
        Some(&link.item)
    }

    /// As `get`, with the stored key, for something that equals it and hashes as it does.
    pub(in crate::engine) fn entry_like<Q: Hash>(&self, like: &Q) -> Option<(K, &T)>
    where
        K: PartialEq<Q>,
    {
        let mut links = self.links(self.head(like).load(Acquire));
        links
            .find(|link| link.key == *like)
            .map(|link| (link.key, &link.item))
    }

    /// Adds `item` unless `key` has one in this layer already, and returns the one that stays.
    pub(in crate::engine) fn insert(&self, key: K, item: T) -> &T {
        let head = self.head(key);
        let (next, layer) = (ptr::null_mut(), self.layer);
        let link = Box::into_raw(Box::new(Link {
            key,
            next,
            layer,
            item,
        }));
        let mut first = head.load(Acquire);
        // SAFETY: `link` is this thread's alone until the CAS succeeds, and is `self`'s after.
        unsafe {
            loop {
                if let Some(winner) = point!(
                    "chain-rival",
                    self.own_links(first).find(|link| link.key == key)
                ) {
                    drop(Box::from_raw(link));
                    return &winner.item;
                }
                (*link).next = first;
                match head.compare_exchange(first, link, point!("chain-release", AcqRel), Acquire) {
                    Ok(_) => return &(*link).item,
                    Err(newer) => first = point!("chain-retry", newer),
                }
            }
        }
    }
}

impl<K, T, const HEADS: usize> Default for Chains<K, T, HEADS> {
    fn default() -> Self {
        Self {
            heads: core::array::from_fn(|_| AtomicPtr::default()),
            layer: 0,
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
            while self.own_links(next).next().is_some() {
                // SAFETY: `insert` boxed the link and put it on exactly one chain.
                let link = unsafe { Box::from_raw(next) };
                next = link.next;
                links.push(link);
            }
        }
    }
}

/// Keys are `TypeId`s, which need no mixing. For one of them this folds to a constant.
#[derive(Default)]
struct Unmixed(u64);

impl Hasher for Unmixed {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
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
