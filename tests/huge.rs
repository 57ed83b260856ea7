//! Tables of several gibibytes. These need 10 GiB of memory, so they run only by name:
//! `cargo test --release --test huge -- --test-threads 1`.

#![cfg(target_pointer_width = "64")]

use uniquer::{CapacityError, Interner};

#[test]
fn text_over_four_gibibytes_in_all_stays_intact() {
    const MEBIBYTE: usize = 1 << 20;
    const TEXTS: usize = 4500;
    let padding = "x".repeat(MEBIBYTE);
    let text = |number: usize| format!("{number}{padding}{number}");
    for locking in [true, false] {
        let names = Interner::<str>::with_locking(locking);
        let intern =
            |number: usize| [text(number), number.to_string()].map(|one| names.intern(&one));
        let ids: Vec<_> = (0..TEXTS).map(intern).collect();
        assert!(names.memory_usage() as u64 > 1 << 32);
        names.enable_thread_safe_locking();
        for (number, [long, short]) in ids.into_iter().enumerate() {
            assert!(names[long] == text(number) && names[short] == number.to_string());
            assert_eq!(intern(number), [long, short]);
        }
    }
}

#[test]
fn one_text_may_have_nearly_four_gibibytes() {
    let text = "\0".repeat(4 << 30);
    let names = Interner::<str>::new();
    assert_eq!(names.try_intern(&text), Err(CapacityError::Storage));
    assert!(names[names.intern(&text[1..])] == text[1..]);
}

#[test]
fn an_absurd_capacity_reserves_a_bounded_amount() {
    let numbers = Interner::<u32>::with_capacity(usize::MAX);
    assert!(numbers.memory_usage() < 2 << 30);
    assert_eq!(numbers.intern(&7).index(), 0);
}
