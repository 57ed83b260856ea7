//! Samples reduced to one figure per subject and cell.

use std::collections::BTreeMap;
use std::fmt;

use crate::results::{Metric, Row};
use crate::subject::Role;

/// One subject's result in a cell.
pub(super) struct Figure<'a> {
    pub(super) subject: &'a str,
    pub(super) role: Role,
    pub(super) value: f64,
}

/// One metric of one load at one thread count.
pub(super) struct Cell<'a> {
    pub(super) load: &'a str,
    pub(super) entries: usize,
    pub(super) metric: Metric,
    pub(super) threads: usize,
    pub(super) figures: Vec<Figure<'a>>,
}

impl<'a> Cell<'a> {
    pub(super) fn of(&self, subject: &str) -> Option<&Figure<'a>> {
        self.figures.iter().find(|figure| figure.subject == subject)
    }

    /// The lowest figure among those that `wanted` accepts.
    pub(super) fn best(&self, wanted: impl Fn(&Figure<'_>) -> bool) -> Option<&Figure<'a>> {
        let figures = self.figures.iter().filter(|figure| wanted(figure));
        figures.min_by(|a, b| a.value.total_cmp(&b.value))
    }

    pub(super) fn best_of(&self, roles: &[Role]) -> Option<&Figure<'a>> {
        self.best(|figure| roles.contains(&figure.role))
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.threads == 1 { "" } else { "s" };
        write!(
            f,
            "{}, {}, {} thread{plural}",
            self.load,
            label(self.metric),
            self.threads
        )
    }
}

pub(super) fn label(metric: Metric) -> &'static str {
    match metric {
        Metric::Fill => "fill",
        Metric::Hit => "hit",
        Metric::RelativeHit => "relative hit",
        Metric::Race => "race",
        Metric::Absent => "absent",
        Metric::Resolve => "resolve",
        Metric::Iterate => "iterate",
        Metric::Drop => "drop",
        Metric::Requested => "bytes requested",
        Metric::Resident => "bytes resident",
        Metric::Longest => "longest insert",
        Metric::Cost => "time",
        Metric::SharedWrites => "all shared lines",
        Metric::HottestLine => "hottest line",
    }
}

/// The position of `item` in `seen`, to which it is added if it is new.
pub(super) fn rank<T: PartialEq>(seen: &mut Vec<T>, item: T) -> usize {
    seen.iter()
        .position(|known| *known == item)
        .unwrap_or_else(|| {
            seen.push(item);
            seen.len() - 1
        })
}

/// Takes each median, but the least of the longest inserts, since noise only adds to a maximum.
pub(super) fn reduce(rows: &[Row]) -> Vec<Cell<'_>> {
    let (mut loads, mut subjects) = (Vec::new(), Vec::new());
    let mut groups = BTreeMap::<_, BTreeMap<_, Vec<&Row>>>::new();
    for row in rows {
        let cell = groups
            .entry((rank(&mut loads, &row.load), row.metric, row.threads))
            .or_default();
        cell.entry(rank(&mut subjects, &row.subject))
            .or_default()
            .push(row);
    }
    let cells = groups.into_values().map(|cell| {
        let first = cell.values().next().expect("a group has a row")[0];
        let figures = cell.into_values().map(|mut samples| {
            samples.sort_by(|a, b| a.value.total_cmp(&b.value));
            let (low, high) = (samples[(samples.len() - 1) / 2], samples[samples.len() / 2]);
            let value = if first.metric == Metric::Longest {
                samples[0].value
            } else {
                low.value.midpoint(high.value)
            };
            Figure {
                subject: &low.subject,
                role: low.role,
                value,
            }
        });
        Cell {
            load: &first.load,
            entries: first.entries,
            metric: first.metric,
            threads: first.threads,
            figures: figures.collect(),
        }
    });
    cells.collect()
}
