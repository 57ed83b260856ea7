//! Properties of `uniquer-ir`.

mod affine;
mod conversion;
mod dictionary;

use proptest::test_runner::{Config, RngSeed};

/// The same `cases` inputs in every run, unless `PROPTEST_RNG_SEED` gives another seed.
fn seeded(cases: u32) -> Config {
    let defaults = Config::with_cases(cases);
    let is_given = defaults.rng_seed != RngSeed::Random;
    Config {
        rng_seed: if is_given {
            defaults.rng_seed
        } else {
            RngSeed::Fixed(1)
        },
        failure_persistence: None,
        ..defaults
    }
}
