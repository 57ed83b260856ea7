//! Values of awkward sizes and alignments.

use std::fmt::Debug;
use std::hash::Hash;

use uniquer::{CapacityError, HeaderSlice, Interned, Interner};
use uniquer_prop_tests::Hashing;

use crate::support::{context, in_both_modes, interner};

#[test]
fn the_empty_string_works_first_and_at_every_fill_of_a_block() {
    in_both_modes(|locking| {
        for filler in 0..200 {
            let names = Interner::<str>::with_locking(locking);
            let mut texts: Vec<_> = (0..filler).map(|n| n.to_string()).collect();
            texts.extend([String::new(), "after".into()]);
            for text in texts.iter().chain(&texts) {
                names.intern(text);
            }
            assert!(names.iter().map(|(_, name)| name).eq(&texts));
        }
    });
}

#[test]
fn strings_of_every_length_stay_intact() {
    in_both_modes(|locking| {
        let names = Interner::<str>::with_locking(locking);
        let around_powers = (10..21).flat_map(|bit| (0..14).map(move |less| (1 << bit) + 1 - less));
        let lengths = around_powers.filter(|len| len % 3 == 0 || *len < 1 << 15);
        // Long ones alternate with short ones, which go on using the space before them.
        let lengths = lengths.flat_map(|len| [len, len % 1000]).chain(0..1000);
        let text = |len: usize| char::from(b'a' + (len % 26) as u8).to_string().repeat(len);
        let ids: Vec<_> = lengths.map(|len| (len, names.intern(&text(len)))).collect();
        for (len, id) in ids {
            assert!(names[id] == text(len) && names.get(&text(len)) == Some(id));
        }
    });
}

/// Interns values of `T` alone, in lists and as headers. `make` gives `distinct` different ones.
fn check_layout<T>(distinct: u8, make: fn(u8) -> T)
where
    T: Clone + Debug + Eq + Hash + Send + Sync + 'static,
{
    in_both_modes(move |locking| {
        let cx = context(locking);
        let is_aligned = |value: *const T| std::hint::black_box(value).is_aligned();
        for _ in 0..2 {
            for key in 0..distinct {
                let value = make(key);
                let stored = &cx[cx.intern(&value)];
                assert!(is_aligned(stored) && *stored == value);

                let headed = cx.intern_with_header(value.clone(), &[key; 3]).value();
                assert!(is_aligned(&headed.header));
                assert_eq!((&headed.header, &headed.slice), (&value, &[key; 3][..]));

                for len in [1, 2, 255] {
                    let items = vec![value.clone(); len];
                    let list = &cx[cx.intern(&items[..])];
                    let headed = cx.intern_with_header(key, &items).value();
                    assert!(is_aligned(list.as_ptr()) && is_aligned(headed.slice.as_ptr()));
                    assert!(*list == items && headed.slice == items && headed.header == key);
                }
            }
        }
        assert!(is_aligned(cx.intern_iter::<T>([]).value().as_ptr()));
        assert_eq!(cx.len::<T>(), usize::from(distinct));
        assert_eq!(cx.len::<[T]>(), usize::from(distinct) * 3 + 1);
    });
}

#[test]
fn over_aligned_values_are_aligned() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    #[repr(align(64))]
    struct Line(u8);
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    #[repr(align(4096))]
    struct Page(u8);

    check_layout(40, u128::from);
    check_layout(40, Line);
    check_layout(10, Page);
}

#[test]
fn values_of_odd_sizes_stay_intact() {
    check_layout(255, |key| key as i8);
    check_layout(100, |key| [key; 3]);
    check_layout(20, |key| [key; 1001]);
}

#[test]
fn zero_sized_values_work() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    #[repr(align(256))]
    struct Aligned;

    check_layout(1, |_| ());
    check_layout(1, |_| Aligned);
}

#[test]
fn empty_values_have_an_identity_of_their_own() {
    let [first, second] = [(); 2].map(|()| Interner::<()>::new());
    assert_eq!(first.intern_ref(&()), first.intern_ref(&()));
    assert_ne!(first.intern_ref(&()), second.intern_ref(&()));
    let lists = Interner::<[()]>::new();
    assert_ne!(lists.intern_ref(&[(); 1]), lists.intern_ref(&[(); 2]));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_list_of_more_items_than_a_length_holds_is_refused() {
    struct Absent;
    impl Hash for Absent {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }
    impl uniquer::Equivalent<[()]> for Absent {
        fn equivalent(&self, _: &[()]) -> bool {
            false
        }
    }

    in_both_modes(|locking| {
        let lists = Interner::<[()]>::with_locking(locking);
        let too_long = lists.try_intern_with(&Absent, || Ok([(); 1 << 32]));
        assert_eq!(too_long.err(), Some(CapacityError::Storage));
        let longest = lists.intern_with(&Absent, || [(); (1 << 32) - 1]);
        assert_eq!(longest.value().len(), (1 << 32) - 1);
        assert_eq!((longest.id().index(), lists.len()), (0, 1));
    });
}

#[test]
fn values_may_borrow_from_the_interners_that_hold_them() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    enum Ty<'tcx> {
        Named(String),
        Tuple(Interned<'tcx, [Interned<'tcx, Ty<'tcx>>]>),
    }

    in_both_modes(|locking| {
        let (types, lists) = (
            Interner::with_locking(locking),
            Interner::with_locking(locking),
        );
        let int = types.intern_ref(&Ty::Named("int".into()));
        let pair = || types.intern_ref(&Ty::Tuple(lists.intern_iter([int, int]).interned()));
        assert_eq!(pair(), pair());
        assert_eq!(
            format!("{:?}", pair()),
            r#"Tuple([Named("int"), Named("int")])"#
        );
    });
}

/// Only the first word with a hash is compared in line, so each pair needs a table of its own.
#[test]
fn values_with_one_hash_differ_by_any_one_item() {
    in_both_modes(|locking| {
        for len in (0..=40).chain(253..=257).chain([511]) {
            let changed = (0..len).map(|at| (0..len).map(|n| b'a' + u8::from(n == at)).collect());
            let resized = [len + 1, len + 256, len / 2].map(|len| vec![b'a'; len]);
            let first = vec![b'a'; len];
            for second in changed.chain(resized) {
                let texts = interner::<str>(Hashing::Constant, locking);
                let lists = interner::<[u32]>(Hashing::Constant, locking);
                let headed = interner::<HeaderSlice<(), u8>>(Hashing::Constant, locking);
                let intern = |bytes: &[u8]| {
                    assert_eq!(&headed.intern_with_header((), bytes).value().slice, bytes);
                    let items: Vec<_> = bytes.iter().map(|&byte| u32::from(byte) << 24).collect();
                    let gathered = lists.intern_iter(items.iter().copied()).id();
                    assert_eq!(gathered, lists.intern(&items));
                    (texts.intern(str::from_utf8(bytes).unwrap()), gathered)
                };
                let (one, other) = (intern(&first), intern(&second));
                assert_eq!([one.0 == other.0, one.1 == other.1], [first == second; 2]);
                assert_eq!((intern(&first), intern(&second)), (one, other));
            }
        }
    });
}
