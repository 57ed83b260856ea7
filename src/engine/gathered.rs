//! A short list that was just gathered from an iterator, as a key.
//!
//! A read that spans two recent writes waits until every earlier instruction has finished, the last
//! call's cache misses included. So 32-bit items, which a slice reads in pairs, are read singly.

use std::hash::{Hash, Hasher};
use std::ptr;

use arrayvec::ArrayVec;
use equivalent::Equivalent;

use super::bytes::{Cover, are_equal, bytes_of};
use super::replay::hash_in_line;
use super::shape::Emplace;

/// Stands for the slice of its items, and hashes as that.
pub(crate) struct Gathered<'list, I>(pub(crate) &'list mut ArrayVec<I, 16>);

/// The bytes of `items`, if they are 32-bit integers.
#[inline(always)]
fn narrow_bytes<I>(items: &[I]) -> Option<&[u8]> {
    bytes_of::<[I], [I]>(items).filter(|_| size_of::<I>() == 4)
}

#[inline(always)]
fn narrow_cover(bytes: &[u8]) -> Option<Cover> {
    Cover::reading(bytes, |word| {
        // SAFETY: these are four of the word's bytes, in a type with no alignment. The reads are
        // volatile only so that the compiler does not join them.
        let half = |at: usize| unsafe { word.as_ptr().add(at).cast::<Half>().read_volatile() }.0;
        u64::from(u32::from_le(half(0))) | u64::from(u32::from_le(half(4))) << 32
    })
}

#[repr(C, packed)]
struct Half(u32);

impl<I: Hash> Hash for Gathered<'_, I> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        if size_of::<I>() == 4 {
            hash_in_line(self.0.as_slice(), state, narrow_cover);
        } else {
            hash_in_line(self.0.as_slice(), state, Cover::of);
        }
    }
}

impl<I: Eq> Equivalent<[I]> for Gathered<'_, I> {
    #[inline(always)]
    fn equivalent(&self, stored: &[I]) -> bool {
        let items = self.0.as_slice();
        let (Some(key), Some(value)) = (narrow_bytes(items), narrow_bytes(stored)) else {
            return items.len() == stored.len() && items.iter().zip(stored).all(|(a, b)| a == b);
        };
        key.len() == value.len() && are_equal(key, narrow_cover(key), &value[..key.len()])
    }
}

// SAFETY: it moves the items, which their container then forgets.
unsafe impl<I> Emplace<[I]> for Gathered<'_, I> {
    #[inline(always)]
    fn item_count(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    unsafe fn write(self, address: *mut u8) {
        // SAFETY: the caller provides the memory for that many.
        unsafe {
            ptr::copy_nonoverlapping(self.0.as_ptr(), address.cast(), self.0.len());
            self.0.set_len(0);
        }
    }
}
