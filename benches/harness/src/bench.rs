//! One load, the samples to be taken on it, and the rows that they have given.

use std::fs::File;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::load::{Built, Load};
use crate::memory::{WarmPages, warm_huge_pages};
use crate::results::{Metric, Row};
use crate::sample::{Sample, Task};
use crate::subject::Role;

/// The further chances at the longest insert for us, and as many for the leading rival.
const SECOND_CHANCES: usize = 2;

/// A sample that may be taken several times.
pub(crate) struct Job {
    sample: Sample,
    role: Role,
    rows: Vec<Row>,
}

impl Job {
    pub(crate) fn new(sample: Sample, role: Role) -> Self {
        Self {
            sample,
            role,
            rows: Vec::new(),
        }
    }

    fn longest_insert(&self) -> f64 {
        let samples = self.rows.iter().filter(|row| row.metric == Metric::Longest);
        samples.map(|row| row.value).fold(f64::INFINITY, f64::min)
    }
}

pub(crate) struct Bench<'a> {
    load: &'a str,
    pub(crate) entries: usize,
    keys: File,
    jobs: Vec<Job>,
    /// Whether free pages are warmed before a round.
    warms: bool,
    rounds: usize,
    /// How long the timed samples of the last round took.
    pub(crate) round_time: Duration,
}

impl<'a> Bench<'a> {
    pub(crate) fn new(load: &'a str, built: &Built, jobs: Vec<Job>, warms: bool) -> Result<Self> {
        let keys = Load::write(built).context("cannot store the keys in a temporary file")?;
        Ok(Self {
            load,
            entries: built.entries,
            keys,
            jobs,
            warms,
            rounds: 0,
            round_time: Duration::ZERO,
        })
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.jobs.iter().flat_map(|job| &job.rows)
    }

    /// Takes each timed sample once, in a new order. The first round also measures growth.
    pub(crate) fn take_round(&mut self) -> Result<()> {
        let began = Instant::now();
        // Room for the hungriest subject, at its peak.
        let room = (128 << 20) + 140 * self.entries + self.keys.metadata()?.len() as usize;
        let _warm = self.warms.then(|| WarmPages::new(room)).transpose()?;

        let (growth, mut timed): (Vec<_>, Vec<_>) =
            (0..self.jobs.len()).partition(|&job| self.jobs[job].sample.task == Task::Growth);
        fastrand::shuffle(&mut timed);
        timed.iter().try_for_each(|&job| self.take_sample(job))?;
        self.round_time = began.elapsed();
        if self.rounds == 0 {
            self.measure_growth(&growth)?;
        }
        self.rounds += 1;
        eprintln!(
            "{}, {} entries: round {} took {:.1?}",
            self.load,
            self.entries,
            self.rounds,
            began.elapsed()
        );
        Ok(())
    }

    /// Takes each growth sample once, since memory is the same every time. One pause of the system
    /// spoils a longest insert, so ours and the leading rival run again.
    fn measure_growth(&mut self, jobs: &[usize]) -> Result<()> {
        jobs.iter().try_for_each(|&job| self.take_sample(job))?;
        for ours in [true, false].repeat(SECOND_CHANCES) {
            let side = jobs
                .iter()
                .filter(|&&job| (self.jobs[job].role == Role::Ours) == ours);
            let longest = |job: usize| self.jobs[job].longest_insert();
            if let Some(&leader) = side.min_by(|&&a, &&b| longest(a).total_cmp(&longest(b))) {
                self.take_sample(leader)?;
            }
        }
        Ok(())
    }

    fn take_sample(&mut self, job: usize) -> Result<()> {
        if self.warms {
            // Room for a table that holds each key once. The file has most of them twice.
            warm_huge_pages(
                (8 << 20) + 24 * self.entries + self.keys.metadata()?.len() as usize / 2,
            )?;
        }
        let Job { sample, role, rows } = &mut self.jobs[job];
        let measured = sample
            .spawn(&self.keys)
            .with_context(|| format!("{} failed on {}", sample.subject, self.load))?;
        rows.extend(measured.into_iter().map(|(metric, value)| Row {
            load: self.load.to_owned(),
            entries: self.entries,
            threads: sample.threads,
            subject: sample.subject.clone(),
            role: *role,
            metric,
            value: (value * 1e3).round() / 1e3,
        }));
        Ok(())
    }
}
