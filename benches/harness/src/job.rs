//! A sample to be taken, perhaps several times, and the rows that it has given.

use std::fs::File;

use anyhow::{Context, Result};

use crate::results::{Metric, Row};
use crate::sample::{Sample, Task};
use crate::subject::Role;

/// The further chances at the longest insert for us, and as many for the leading peer.
const SECOND_CHANCES: usize = 2;

pub(crate) struct Job {
    pub(crate) sample: Sample,
    pub(crate) role: Role,
    pub(crate) rows: Vec<Row>,
}

impl Job {
    pub(crate) fn take_sample(&mut self, load: &str, entries: usize, keys: &File) -> Result<()> {
        let Self { sample, role, rows } = self;
        let measured = sample
            .spawn(keys)
            .with_context(|| format!("{} failed on {load}", sample.subject))?;
        rows.extend(measured.into_iter().map(|(metric, value)| Row {
            load: load.to_owned(),
            entries,
            threads: sample.threads,
            subject: sample.subject.clone(),
            role: *role,
            metric,
            value: (value * 1e3).round() / 1e3,
        }));
        Ok(())
    }

    fn longest_insert(&self) -> f64 {
        let samples = self.rows.iter().filter(|row| row.metric == Metric::Longest);
        samples.map(|row| row.value).fold(f64::INFINITY, f64::min)
    }
}

/// Takes each growth sample once, since memory is the same every time. One pause of the system
/// spoils a longest insert, so the two subjects that decide that comparison run again.
pub(crate) fn measure_growth(
    jobs: &mut [Job],
    take: impl Fn(&mut Job) -> Result<()>,
) -> Result<()> {
    let mut jobs: Vec<_> = jobs
        .iter_mut()
        .filter(|job| job.sample.task == Task::Growth)
        .collect();
    jobs.iter_mut().try_for_each(|job| take(job))?;
    for ours in [true, false].repeat(SECOND_CHANCES) {
        let side = jobs
            .iter_mut()
            .filter(|job| (job.role == Role::Ours) == ours);
        if let Some(leader) = side.min_by(|a, b| a.longest_insert().total_cmp(&b.longest_insert()))
        {
            take(leader)?;
        }
    }
    Ok(())
}
