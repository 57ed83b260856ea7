//! Calls that need no heap, and values that need no more alignment than they ask for.

use uniquer::{CapacityError, Context};

use crate::allocator::tally;
use crate::in_both_modes;

#[test]
fn hits_lookups_and_resolves_allocate_nothing() {
    in_both_modes(|threading| {
        let cx = Context::with_threading(threading);
        let calls = || {
            for len in 0..=64_u64 {
                let list = cx.intern_iter(0..len);
                let fallible = cx.try_intern_iter((0..len).map(Ok::<_, CapacityError>));
                assert_eq!(fallible.unwrap().id(), cx.intern(list.value()));
                cx.intern_with_header(len, &cx[list.id()]);
                cx.intern_owned(len);
                cx.intern_iter((0..len.min(16)).map(|item| [item; 3]));
            }
            cx.intern_with::<str, _>("text", || "text".to_owned());
            assert_eq!((cx.get("absent"), cx.get(&'k')), (None, None));
            assert_eq!(cx.iter::<[u64]>().count(), cx.len::<[u64]>());
        };
        calls();
        assert_eq!(tally(calls).1.calls, 0);
        assert!(tally(|| cx.intern_iter(0..65_u64)).1.calls > 0);
    });
}

#[test]
fn new_short_lists_allocate_only_as_the_table_grows() {
    const LISTS: u32 = 20_000;
    in_both_modes(|threading| {
        let cx = Context::with_threading(threading);
        let fill = || (0..LISTS).for_each(|n| _ = cx.intern_iter(n..=n + n % 16));
        let calls = tally(fill).1.calls;
        assert!(calls < LISTS as usize / 20, "{calls} allocations");
    });
}

#[test]
fn a_batch_of_hits_allocates_nothing_in_a_small_table_or_a_large_one() {
    in_both_modes(|threading| {
        let cx = Context::with_threading(threading);
        let numbers: Vec<u32> = (0..540_000).collect();
        for len in [100, numbers.len()] {
            cx.intern_batch(&numbers[..len], drop);
            let mut sum = 0;
            let hits = || cx.intern_batch(&numbers[..100], |id| sum += id.index());
            assert_eq!((tally(hits).1.calls, sum), (0, 4950));
        }
    });
}

#[test]
fn an_allocator_that_gives_only_the_alignment_asked_for_is_enough() {
    #[derive(Clone, PartialEq, Eq, Hash)]
    #[repr(align(128))]
    struct Wide(u8);

    assert_eq!((&raw const *Box::new(0_u64)).addr() % 16, 8);
    in_both_modes(|threading| {
        let cx = Context::with_threading(threading);
        for byte in (0..=u8::MAX).chain(0..=u8::MAX) {
            let wide = cx.intern_with_header(Wide(byte), &[byte; 3]).value();
            assert!((&raw const wide.header).is_aligned() && wide.slice == [byte; 3]);
            assert!(std::ptr::from_ref(&cx[cx.intern(&Wide(byte))]).is_aligned());
            assert_eq!(cx[cx.intern(&byte)], byte);
            assert_eq!(cx[cx.intern::<[u8; 3]>(&[byte; 3])], [byte; 3]);
            assert_eq!(cx[cx.intern(&[byte; 300][..])], [byte; 300]);
        }
        assert!(cx.usage().iter().all(|kind| kind.entries == 256));
    });
}
