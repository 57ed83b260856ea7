//! The raw data: one row per sample, saved as CSV under comments that describe the run.

use std::fmt::Write;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::subject::Role;

/// What a sample measured. Less is better for all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// Nanoseconds of wall time per call, starting from an empty table.
    Fill,
    /// The same, when every key is present.
    Hit,
    /// The time of a hit over that of plain `intern`, the two taken by turns in one process.
    RelativeHit,
    /// The same as a fill, when every thread interns all the keys in the same order.
    Race,
    /// Nanoseconds per `get` of an absent key.
    Absent,
    /// Nanoseconds per resolve.
    Resolve,
    /// Nanoseconds per entry to visit every value.
    Iterate,
    /// Nanoseconds per entry to drop the table.
    Drop,
    /// Bytes per entry requested from the allocator and not freed.
    Requested,
    /// Bytes per entry by which resident memory grew.
    Resident,
    /// Microseconds taken by the longest single call of a fill.
    Longest,
    /// Nanoseconds for one operation, which the load names.
    Cost,
    /// Atomic writes per call to cache lines that several threads use.
    SharedWrites,
    /// Those of them that fall on the most written line.
    HottestLine,
}

/// One sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The load's name.
    pub load: String,
    /// Its number of distinct keys.
    pub entries: usize,
    /// The number of threads.
    pub threads: usize,
    /// The subject's name.
    pub subject: String,
    /// The subject's part in the comparison.
    pub role: Role,
    /// What was measured, and in which unit.
    pub metric: Metric,
    /// The measurement.
    pub value: f64,
}

impl Row {
    /// A sample of [`Metric::Cost`], on one thread.
    pub fn cost(operation: &str, subject: &str, role: Role, entries: usize, value: f64) -> Self {
        let (load, subject) = (operation.to_owned(), subject.to_owned());
        Self {
            load,
            entries,
            threads: 1,
            subject,
            role,
            metric: Metric::Cost,
            value,
        }
    }
}

/// Everything that a report is made from.
#[derive(Debug, Default, PartialEq)]
pub struct Results {
    /// Lines that describe the run.
    pub setup: Vec<String>,
    /// The samples.
    pub rows: Vec<Row>,
}

impl Results {
    /// The results as CSV.
    pub fn to_csv(&self) -> Result<String> {
        let mut comments = String::new();
        for line in &self.setup {
            writeln!(comments, "# {line}")?;
        }
        let mut writer = csv::Writer::from_writer(comments.into_bytes());
        for row in &self.rows {
            writer.serialize(row)?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }

    /// Reads what [`Results::to_csv`] wrote.
    pub fn from_csv(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let setup = text.lines().map_while(|line| line.strip_prefix("# "));
        let mut reader = csv::ReaderBuilder::new()
            .comment(Some(b'#'))
            .from_reader(text.as_bytes());
        Ok(Self {
            setup: setup.map(str::to_owned).collect(),
            rows: reader.deserialize().collect::<Result<_, _>>()?,
        })
    }
}
