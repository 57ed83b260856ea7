//! The table, its summary, and the raw data.

use std::fmt::Write;

/// Nanoseconds per call in each round, for one phase of one load in one mode.
#[derive(Default)]
pub struct Cell {
    pub load: String,
    pub size: usize,
    pub mode: &'static str,
    pub phase: &'static str,
    pub ours: Vec<f64>,
    /// Empty without MLIR.
    pub mlir: Vec<f64>,
}

fn median(samples: &[f64]) -> Option<f64> {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let upper = *sorted.get(sorted.len() / 2)?;
    Some(upper.midpoint(sorted[(sorted.len() - 1) / 2]))
}

impl Cell {
    fn speedup(&self) -> Option<f64> {
        Some(median(&self.mlir)? / median(&self.ours)?)
    }

    fn column(&self) -> String {
        format!("{}, {}", self.phase, self.mode)
    }

    fn text(&self) -> String {
        let ours = median(&self.ours).unwrap_or(f64::NAN);
        match median(&self.mlir) {
            Some(mlir) => format!("{ours:.1} / {mlir:.1} = **{:.1}**", mlir / ours),
            None => format!("{ours:.1}"),
        }
    }
}

/// A Markdown table with a row for each load and size.
pub fn table(cells: &[Cell]) -> String {
    let mut lines = Vec::new();
    for row in cells.chunk_by(|a, b| (&a.load, a.size) == (&b.load, b.size)) {
        let join = |text: fn(&Cell) -> String| row.iter().map(text).collect::<Vec<_>>().join(" | ");
        if lines.is_empty() {
            lines.push(format!("| load | keys | {} |", join(Cell::column)));
            lines.push(format!("|---|{}", "--:|".repeat(row.len() + 1)));
        }
        lines.push(format!(
            "| {} | {} | {} |",
            row[0].load,
            row[0].size,
            join(Cell::text)
        ));
    }
    lines.join("\n")
}

/// `None` without MLIR.
pub fn summary(cells: &[Cell]) -> Option<String> {
    let speedups: Vec<f64> = cells.iter().map(Cell::speedup).collect::<Option<_>>()?;
    let mean =
        (speedups.iter().map(|speedup| speedup.ln()).sum::<f64>() / cells.len() as f64).exp();
    let (least, cell) = speedups
        .iter()
        .zip(cells)
        .min_by(|a, b| a.0.total_cmp(b.0))?;
    let slower = speedups.iter().filter(|&&speedup| speedup < 1.0).count();
    Some(format!(
        "Geometric mean: {mean:.2} times as fast as MLIR. Slower in {slower} of {} cells. \
         Least: {least:.2} ({}, {} keys, {}).",
        cells.len(),
        cell.load,
        cell.size,
        cell.column()
    ))
}

pub fn csv(cells: &[Cell]) -> String {
    let mut text = "load,keys,mode,phase,subject,round,nanoseconds\n".to_owned();
    for Cell {
        load,
        size,
        mode,
        phase,
        ours,
        mlir,
    } in cells
    {
        for (subject, samples) in [("uniquer-ir", ours), ("mlir", mlir)] {
            for (round, time) in samples.iter().enumerate() {
                writeln!(
                    text,
                    "{load},{size},{mode},{phase},{subject},{round},{time:.2}"
                )
                .expect("a string takes any text");
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summary_takes_medians_and_counts_losses() {
        let cell = |ours: &[f64], mlir: &[f64]| Cell {
            ours: ours.to_vec(),
            mlir: mlir.to_vec(),
            ..Cell::default()
        };
        let text = summary(&[cell(&[1.0, 90.0, 1.0], &[7.0, 9.0]), cell(&[2.0], &[1.0])]).unwrap();
        assert!(text.starts_with("Geometric mean: 2.00 times as fast as MLIR. Slower in 1 of 2"));
        assert_eq!(summary(&[cell(&[1.0], &[])]), None);
    }
}
