//! One value of each shape for every number.

use std::fmt::Debug;

use uniquer::{Context, Entry, Equivalent, HeaderSlice, InternClone, Interner, Kind, Source};
use uniquer_prop_tests::Hashing;

pub trait Sample: Kind + InternClone + Debug {
    type Parts: Source<Self>;

    /// Different keys give different values.
    fn parts(key: usize) -> Self::Parts;

    fn is(&self, key: usize) -> bool;

    /// Interns through the call that only this shape has.
    fn special_in_interner(interner: &Interner<Self, Hashing>, key: usize) -> Entry<'_, Self>;

    fn special_in_context(cx: &Context<Hashing>, key: usize) -> Entry<'_, Self>;
}

macro_rules! special {
    (|$owner:ident, $parts:pat_param| $call:expr) => {
        fn special_in_interner($owner: &Interner<Self, Hashing>, key: usize) -> Entry<'_, Self> {
            let $parts = Self::parts(key);
            $call
        }

        fn special_in_context($owner: &Context<Hashing>, key: usize) -> Entry<'_, Self> {
            let $parts = Self::parts(key);
            $call
        }
    };
}

/// Mostly short, with some on each side of the lengths where the storage changes.
fn length(key: usize) -> usize {
    match key % 23 {
        _ if key == 0 => 0,
        20 => 16 + key % 2,
        21 => 253 + key % 4,
        other => 1 + other % 5,
    }
}

impl Sample for (u16, String) {
    type Parts = Self;

    fn parts(key: usize) -> Self {
        (key as u16, "s".repeat(key % 3))
    }

    fn is(&self, key: usize) -> bool {
        *self == Self::parts(key)
    }

    special!(|owner, value| owner.intern_owned(value));
}

impl Sample for str {
    type Parts = String;

    fn parts(key: usize) -> String {
        match length(key) {
            0 => String::new(),
            len => format!("{key:_>len$}"),
        }
    }

    fn is(&self, key: usize) -> bool {
        *self == Self::parts(key)
    }

    special!(|owner, text| owner.intern_with(text.as_str(), || text.as_str()));
}

impl Sample for [u64] {
    type Parts = Vec<u64>;

    fn parts(key: usize) -> Vec<u64> {
        (key as u64..).take(length(key)).collect()
    }

    fn is(&self, key: usize) -> bool {
        *self == Self::parts(key)
    }

    special!(|owner, items| owner.intern_iter(items));
}

impl Sample for HeaderSlice<u8, u16> {
    type Parts = (u8, Vec<u16>);

    fn parts(key: usize) -> Self::Parts {
        ((key % 3) as u8, vec![(key / 3) as u16; length(key / 3)])
    }

    fn is(&self, key: usize) -> bool {
        (self.header, self.slice.to_vec()) == Self::parts(key)
    }

    special!(|owner, (header, items)| owner.intern_with_header(header, &items));
}

/// The values of the keys below `count`. A `HeaderSlice` can live nowhere but in an interner.
pub fn values<T: ?Sized + Sample>(storage: &Interner<T>, count: usize) -> Vec<&T> {
    #[derive(Hash)]
    struct Unequal(usize);

    impl<T: ?Sized> Equivalent<T> for Unequal {
        fn equivalent(&self, _: &T) -> bool {
            false
        }
    }

    (0..count)
        .map(|key| storage.intern_with(&Unequal(key), || T::parts(key)).value())
        .collect()
}
