//! Atomic writes to shared cache lines, per hit and per insert. Prints rows of raw data.
//!
//! The benchmark builds this with `--cfg uniquer_steps --cfg uniquer_full_size`, which makes the
//! engine report each of its atomic operations.

#[cfg(uniquer_steps)]
mod count;

#[cfg(uniquer_steps)]
fn main() -> anyhow::Result<()> {
    use uniquer_harness::results::{Metric, Results, Row};
    use uniquer_harness::subject::Role;

    let mut results = Results::default();
    for threads in [2, 4, 8, 16, 32, 64] {
        for (call, [all, hottest]) in ["hit", "insert"].into_iter().zip(count::count(threads)) {
            let metrics = [(Metric::SharedWrites, all), (Metric::HottestLine, hottest)];
            results.rows.extend(metrics.map(|(metric, value)| Row {
                load: call.to_owned(),
                entries: count::ENTRIES,
                threads,
                subject: "uniquer".to_owned(),
                role: Role::Ours,
                metric,
                value,
            }));
        }
    }
    print!("{}", results.to_csv()?);
    Ok(())
}

#[cfg(not(uniquer_steps))]
fn main() -> anyhow::Result<()> {
    anyhow::bail!("this needs an instrumented build: run the benchmark with `--suite writes`")
}
