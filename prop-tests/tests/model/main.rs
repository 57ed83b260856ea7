//! Random sequences of calls, held against plain reference models.

mod graphs;
mod reference;
mod sample;
mod sequences;
mod subject;
mod transitions;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

/// Checks `property` on `cases` inputs. They are the same in every run, unless `PROPTEST_RNG_SEED`
/// gives another seed.
fn check<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value)) {
    let mut config = ProptestConfig::with_cases(cases);
    config.failure_persistence = None;
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let outcome = TestRunner::new(config).run(&inputs, |input| {
        property(input);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn misbehaving_values_break_no_promise() {
    check(300, vec(any::<u8>(), 0..1500), |script| {
        uniquer_prop_tests::rogue::run(&script);
    });
}
