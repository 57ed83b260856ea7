//! The report: leads, losses, tables and a chart, all computed from the raw data.

mod cells;
mod chart;
mod leads;
mod table;

use self::cells::Cell;
use self::leads::Lead;
use crate::results::Metric::{
    self, Absent, Cost, Drop, Fill, Hit, HottestLine, Iterate, Longest, Race, RelativeHit,
    Requested, Resident, Resolve, SharedWrites,
};
use crate::results::Results;
use crate::subject::Role::{
    self, Baseline, Batch, Concurrent, Floor, Interface, InterfaceOff, LowLatency, Ours, OursOff,
    Single, Substitute,
};

/// A report in Markdown, in two parts, and its chart.
pub struct Report {
    /// Our leads, and the interning that a concurrent peer does faster.
    pub summary: String,
    /// Every loss and every figure.
    pub tables: String,
    /// The headline ratios, as SVG.
    pub chart: String,
}

impl Report {
    /// Reports on whatever was measured.
    pub fn new(results: &Results) -> Self {
        let cells = cells::reduce(&results.rows);
        let leads = leads::over_the_best(&cells);
        let summary = [
            lead_table("Over the best of each cell", "comparison", &leads),
            lead_table("`intern` over each peer", "peer", &leads::over_each(&cells)),
            lost_interning(&cells),
        ];
        Self {
            summary: summary.concat(),
            tables: losses(&cells) + &tables(&cells),
            chart: chart::draw(&leads),
        }
    }
}

fn section(title: &str, note: &str, body: &str) -> String {
    format!("### {title}\n\n{note}\n\n{body}\n")
}

fn lead_table(title: &str, subject: &str, leads: &[Lead]) -> String {
    let mut lines = vec![
        [subject, "mean", "least", "cells"]
            .map(str::to_owned)
            .to_vec(),
    ];
    lines.extend(leads.iter().map(|lead| {
        let [mean, least] = [lead.mean(), lead.least()].map(|ratio| format!("{ratio:.2}"));
        vec![
            lead.name.replace('<', "\\<"),
            mean,
            least,
            lead.ratios.len().to_string(),
        ]
    }));
    let note = "Their figure over ours, so above 1 we are ahead. Means are geometric.";
    section(title, note, &table::render(&lines, 1))
}

/// A line for each load and measure in which a concurrent peer interns faster on some number of threads.
fn lost_interning(cells: &[Cell<'_>]) -> String {
    let mut lines = vec![
        ["load", "measure", "threads: winner, and our lead"]
            .map(str::to_owned)
            .to_vec(),
    ];
    for group in cells.chunk_by(|a, b| (a.load, a.metric) == (b.load, b.metric)) {
        let describe = |cell: &Cell<'_>| {
            let rival = cell.best_of(&[Concurrent])?;
            let lead = rival.value / cell.of("uniquer")?.value;
            (lead < 1.0).then(|| format!("{}: {} {lead:.2}", cell.threads, rival.subject))
        };
        let (first, lost) = (&group[0], Vec::from_iter(group.iter().filter_map(describe)));
        if matches!(first.metric, Fill | Hit | Race) && !lost.is_empty() {
            lines.push(vec![
                first.load.to_owned(),
                cells::label(first.metric).to_owned(),
                lost.join("; "),
            ]);
        }
    }
    section(
        "Where a concurrent peer interns faster",
        "Losses in other measures, and to the baselines, are with the cells.",
        &table::render(&lines, 3),
    )
}

fn losses(cells: &[Cell<'_>]) -> String {
    let contests: [(Role, &[Role]); 3] = [
        (Ours, &[Concurrent, Baseline, LowLatency]),
        (Batch, &[Concurrent, Baseline]),
        (OursOff, &[Single]),
    ];
    let mut lines = vec![
        ["cell", "ours", "winner", "our figure", "theirs", "lead"]
            .map(str::to_owned)
            .to_vec(),
    ];
    for (role, rivals) in contests {
        for cell in cells {
            if let Some((ours, rival)) = cell.best_of(&[role]).zip(cell.best_of(rivals))
                && rival.value < ours.value
            {
                let names = [
                    cell.to_string(),
                    ours.subject.to_owned(),
                    rival.subject.to_owned(),
                ];
                let figures = [
                    table::number(ours.value),
                    table::number(rival.value),
                    format!("{:.2}×", rival.value / ours.value),
                ];
                lines.push([names, figures].concat());
            }
        }
    }
    if lines.len() == 1 {
        return String::new();
    }
    section(
        "Cells that we lose",
        "Every cell, of any measure, in which a peer or baseline of the same class does better.",
        &table::render(&lines, 3),
    )
}

fn tables(cells: &[Cell<'_>]) -> String {
    let mut text = String::new();
    // Adds a table of the cells of these metrics in which one of these roles has a figure.
    let mut add = |title,
                   note,
                   metrics: &[Metric],
                   roles: &[Role],
                   render: &dyn Fn(&[&Cell<'_>]) -> String| {
        let is_wanted =
            |cell: &&Cell<'_>| metrics.contains(&cell.metric) && cell.best_of(roles).is_some();
        let cells: Vec<_> = cells.iter().filter(is_wanted).collect();
        if !cells.is_empty() {
            text += &section(title, note, &render(&cells));
        }
    };
    add(
        "Interning with locking on",
        "Nanoseconds of wall time per call. The lead is the figure of the best peer or baseline over ours.",
        &[Fill, Hit, Race],
        &[Ours, Batch, Concurrent, Baseline, Floor],
        &|cells| table::by_cell(cells, Ours, &[Concurrent, Baseline], &[Batch, Floor]),
    );
    add(
        "Interning with locking off",
        "Nanoseconds per call.",
        &[Fill, Hit],
        &[OursOff, Single],
        &|cells| table::by_cell(cells, OursOff, &[Single], &[Ours]),
    );
    add(
        "Memory and pauses",
        "Bytes per entry, and the longest single insert in microseconds.",
        &[Requested, Resident, Longest],
        &[Ours, Concurrent, Baseline, LowLatency],
        &|cells| table::by_cell(cells, Ours, &[Concurrent, Baseline, LowLatency], &[]),
    );
    let reads = [Absent, Resolve, Iterate, Drop];
    add(
        "Reading and dropping, with locking on",
        "Nanoseconds per call or entry. Where a peer's handle is a pointer, its resolve is a plain read.",
        &reads,
        &[Ours, Concurrent, Baseline],
        &|cells| table::by_cell(cells, Ours, &[Concurrent, Baseline], &[]),
    );
    add(
        "Reading and dropping, with locking off",
        "Nanoseconds per call or entry.",
        &reads,
        &[OursOff, Single],
        &|cells| table::by_cell(cells, OursOff, &[Single], &[]),
    );
    add(
        "Every call's hit against plain `intern`",
        "Its time over that of `intern` in the same mode.",
        &[RelativeHit],
        &[Interface, InterfaceOff, Substitute],
        &|cells| table::by_subject(cells, &[Interface, Substitute, InterfaceOff]),
    );
    for (title, plain, role) in [
        ("Every call, with locking on", Ours, Interface),
        ("Every call, with locking off", OursOff, InterfaceOff),
    ] {
        add(
            title,
            "Nanoseconds per call, on one thread.",
            &[Fill, Hit],
            &[role],
            &|cells| table::by_subject(cells, &[plain, role]),
        );
    }
    add(
        "Reading through every interface",
        "Nanoseconds per call or entry.",
        &reads,
        &[Interface, InterfaceOff],
        &|cells| table::by_subject(cells, &[Ours, Interface, OursOff, InterfaceOff]),
    );
    add(
        "Contexts",
        "Nanoseconds per operation, on one thread.",
        &[Cost],
        &[Ours],
        &table::by_figure,
    );
    add(
        "Atomic writes to shared cache lines",
        "Our writes per call, as a hook on each atomic operation counts them.",
        &[SharedWrites, HottestLine],
        &[Ours],
        &|cells| table::by_cell(cells, Ours, &[], &[]),
    );
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On two threads we lead the best peer by 8 in the fill, at the median, and by 0.5 in the hit.
    const DATA: &str = "# Machine: none
load,entries,threads,subject,role,metric,value
a,9,2,uniquer,ours,fill,1.0
a,9,2,uniquer,ours,fill,2.0
a,9,2,uniquer,ours,fill,90.0
a,9,2,mutex,baseline,fill,5.0
a,9,2,papaya,concurrent,fill,16.0
a,9,2,uniquer,ours,hit,10.0
a,9,2,mutex,baseline,hit,25.0
a,9,2,papaya,concurrent,hit,5.0
";

    fn has_line(text: &str, columns: &[&str]) -> bool {
        text.lines().any(|line| {
            line.trim_matches('|')
                .split('|')
                .map(str::trim)
                .eq(columns.iter().copied())
        })
    }

    #[test]
    fn gives_leads_and_lists_losses() {
        let Report {
            summary,
            tables,
            chart,
        } = Report::new(&Results::from_csv(DATA).unwrap());
        assert!(
            has_line(&summary, &["mutex", "2.50", "2.50", "2"]),
            "{summary}"
        );
        assert!(
            has_line(&summary, &["papaya", "2.00", "0.50", "2"]),
            "{summary}"
        );
        assert!(
            has_line(&summary, &["a", "hit", "2: papaya 0.50"]),
            "{summary}"
        );
        assert!(!summary.contains("| fill"), "{summary}");
        let loss = [
            "a, hit, 2 threads",
            "uniquer",
            "papaya",
            "10.0",
            "5.00",
            "0.50×",
        ];
        assert!(has_line(&tables, &loss), "{tables}");
        assert!(
            has_line(
                &tables,
                &["a", "fill", "2", "2.50×", "2.00", "16.0", "5.00"]
            ),
            "{tables}"
        );
        assert!(
            chart.contains(">2.00×<") && chart.contains(">1.12×<") && chart.contains(">2.50×<"),
            "{chart}"
        );
    }

    #[test]
    fn data_survives_saving_and_an_editor() {
        let edited = format!("\u{feff}{}", DATA.trim_end().replace('\n', "\r\n"));
        assert_eq!(Results::from_csv(&edited).unwrap().to_csv().unwrap(), DATA);
    }
}
