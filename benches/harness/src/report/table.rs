//! Markdown tables, padded so that they also read well in a terminal.

use super::cells::{Cell, label, rank};
use crate::subject::Role;

/// Renders a table whose first line is the header. Columns from `text_columns` on are numbers.
pub(super) fn render(lines: &[Vec<String>], text_columns: usize) -> String {
    let width = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].chars().count())
            .fold(3, usize::max)
    };
    let widths: Vec<_> = (0..lines[0].len()).map(width).collect();
    let rule = widths.iter().enumerate().map(|(column, &width)| {
        "-".repeat(width - 1) + if column < text_columns { "-" } else { ":" }
    });
    let rule: Vec<_> = rule.collect();
    let mut table = String::new();
    for line in [&lines[0], &rule].into_iter().chain(&lines[1..]) {
        for (column, (text, &width)) in line.iter().zip(&widths).enumerate() {
            table += &if column < text_columns {
                format!("| {text:width$} ")
            } else {
                format!("| {text:>width$} ")
            };
        }
        table += "|\n";
    }
    table
}

/// About three significant digits.
pub(super) fn number(value: f64) -> String {
    let decimals = match value {
        0.0 | 100.0.. => 0,
        10.0.. => 1,
        0.1.. => 2,
        _ => 4,
    };
    format!("{value:.decimals$}")
}

/// The subjects of the given roles that have a figure, ordered by role.
fn subjects<'a>(cells: &[&Cell<'a>], roles: &[Role]) -> Vec<&'a str> {
    let mut subjects = Vec::new();
    for role in roles {
        for figure in cells
            .iter()
            .flat_map(|cell| &cell.figures)
            .filter(|figure| figure.role == *role)
        {
            rank(&mut subjects, figure.subject);
        }
    }
    subjects
}

/// A line per cell and a column per subject. `lead` is the best rival's figure over ours, if
/// there are rivals.
pub(super) fn by_cell(cells: &[&Cell<'_>], ours: Role, rivals: &[Role], others: &[Role]) -> String {
    let subjects = subjects(cells, &[&[ours], others, rivals].concat());
    let header = ["load", "measure", "threads", "lead"]
        .iter()
        .chain(&subjects);
    let mut lines = vec![header.map(ToString::to_string).collect::<Vec<_>>()];
    for cell in cells {
        let lead = cell
            .best_of(&[ours])
            .zip(cell.best_of(rivals))
            .map(|(ours, rival)| rival.value / ours.value);
        let lead = lead
            .filter(|lead| lead.is_finite())
            .map_or_else(String::new, |lead| format!("{lead:.2}×"));
        let place = [
            cell.load.to_owned(),
            label(cell.metric).to_owned(),
            cell.threads.to_string(),
            lead,
        ];
        let figures = subjects.iter().map(|subject| {
            cell.of(subject)
                .map_or_else(String::new, |figure| number(figure.value))
        });
        lines.push(place.into_iter().chain(figures).collect());
    }
    if rivals.is_empty() {
        lines.iter_mut().for_each(|line| drop(line.remove(3)));
    }
    render(&lines, 2)
}

/// A line per subject and a column per cell.
pub(super) fn by_subject(cells: &[&Cell<'_>], roles: &[Role]) -> String {
    let header = cells
        .iter()
        .map(|cell| format!("{} {}", cell.load, label(cell.metric)));
    let mut lines = vec![
        ["call".to_owned()]
            .into_iter()
            .chain(header)
            .collect::<Vec<_>>(),
    ];
    for subject in subjects(cells, roles) {
        let figures = cells.iter().map(|cell| {
            cell.of(subject)
                .map_or_else(String::new, |figure| number(figure.value))
        });
        lines.push([subject.to_owned()].into_iter().chain(figures).collect());
    }
    render(&lines, 1)
}

/// A line per figure.
pub(super) fn by_figure(cells: &[&Cell<'_>]) -> String {
    let mut lines = vec![["operation", "case", "ns"].map(str::to_owned).to_vec()];
    for cell in cells {
        lines.extend(cell.figures.iter().map(|figure| {
            vec![
                cell.load.to_owned(),
                figure.subject.to_owned(),
                number(figure.value),
            ]
        }));
    }
    render(&lines, 2)
}
