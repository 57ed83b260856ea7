//! More than 4 GiB of text in one table. This needs 6 GiB of memory, so it runs only by name:
//! `cargo test --release --test huge`.

use uniquer::Interner;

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
