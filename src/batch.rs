//! Interning many values at once, with their cache misses overlapped.

use smallvec::SmallVec;

use crate::engine::{Family, Hash32, View};
use crate::error::or_panic;
use crate::{CapacityError, Id, InternClone};

/// Enough loads in flight to hide the memory's latency, and few enough to stay in the cache.
const WINDOW: usize = 32;

#[inline]
#[track_caller]
pub(crate) fn intern_batch<'value, T: ?Sized + InternClone + 'value>(
    view: View<'_, T, impl Family>,
    hash_of: impl Fn(&T) -> Hash32,
    values: impl IntoIterator<Item = &'value T>,
    mut each: impl FnMut(Id<T>),
) {
    let mut values = values.into_iter().map(|value| (hash_of(value), value));
    let intern = |hash, value: &T| {
        or_panic(view.intern(hash, value, || Ok::<_, CapacityError>(value.source()))).id()
    };
    while !view.wants_prefetch() {
        for _ in 0..WINDOW * WINDOW {
            let Some((hash, value)) = values.next() else {
                return;
            };
            each(intern(hash, value));
        }
    }
    let mut window = SmallVec::<[_; WINDOW]>::new();
    loop {
        window.clear();
        for (hash, value) in values.by_ref().take(WINDOW) {
            view.prefetch_bucket(hash);
            window.push((hash, value));
        }
        window
            .iter()
            .for_each(|&(hash, _)| view.prefetch_value(hash));
        window
            .iter()
            .for_each(|&(hash, value)| each(intern(hash, value)));
        if window.len() < WINDOW {
            return;
        }
    }
}
