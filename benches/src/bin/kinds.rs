//! Hits in a context with 200 kinds, beside one `Interner` per kind. Prints rows of raw data.
//!
//! It is a program of its own because 200 kinds take a while to compile.

use std::hint::black_box;
use std::time::Duration;

use uniquer::{Context, Interner};
use uniquer_harness::results::{Results, Row};
use uniquer_harness::sample::time_calls;
use uniquer_harness::subject::Role;

/// The entries of each kind.
const ENTRIES: u32 = 100;
const ROUNDS: usize = 9;
const DURATION: Duration = Duration::from_millis(10);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Kind<const TENS: u8, const UNITS: u8>(u32);

/// Interns each number as one kind, and sums the indices.
type Call<'a> = Box<dyn Fn(&[u32]) -> u64 + 'a>;

/// One kind's calls: through the context, and through an interner of its own.
fn calls<const TENS: u8, const UNITS: u8>(cx: &Context) -> [Call<'_>; 2] {
    let interner = Interner::new();
    let key = |&number: &u32| Kind::<TENS, UNITS>(number);
    [
        Box::new(move |numbers| {
            numbers
                .iter()
                .map(|number| u64::from(cx.intern(&key(number)).index()))
                .sum()
        }),
        Box::new(move |numbers| {
            numbers
                .iter()
                .map(|number| u64::from(interner.intern(&key(number)).index()))
                .sum()
        }),
    ]
}

macro_rules! kinds {
    ($cx:expr; $($tens:literal)*) => { [$(kinds!($cx, $tens; 0 1 2 3 4 5 6 7 8 9)),*] };
    ($cx:expr, $tens:literal; $($units:literal)*) => { [$(calls::<$tens, $units>($cx)),*] };
}

fn main() -> anyhow::Result<()> {
    let cx = Context::new();
    let kinds = kinds!(&cx; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    let kinds = kinds.as_flattened();
    let numbers: Vec<_> = (0..ENTRIES).collect();
    for call in kinds.as_flattened() {
        anyhow::ensure!(
            call(&numbers) == numbers.iter().copied().map(u64::from).sum::<u64>(),
            "a kind has wrong handles"
        );
    }

    let mut results = Results::default();
    for _ in 0..ROUNDS {
        for (operation, run) in [
            ("200 kinds, 100 hits on each in turn", numbers.len()),
            ("200 kinds, one hit on each in turn", 1),
        ] {
            for (side, subject) in ["context", "interner"].into_iter().enumerate() {
                let time = time_calls(DURATION, kinds.len() * numbers.len(), || {
                    for numbers in numbers.chunks(run) {
                        black_box(kinds.iter().map(|calls| calls[side](numbers)).sum::<u64>());
                    }
                });
                results.rows.push(Row::cost(
                    operation,
                    subject,
                    Role::Ours,
                    kinds.len() * numbers.len(),
                    time,
                ));
            }
        }
    }
    print!("{}", results.to_csv()?);
    Ok(())
}
