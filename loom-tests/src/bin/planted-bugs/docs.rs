//! The generated page of models and plants.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::Result;
use crate::plants::PLANTS;

/// Writes the page from what each test printed in the control run.
pub fn update(page: &Path, outputs: &BTreeMap<&str, String>) -> Result<()> {
    let mut transitions = BTreeMap::<_, BTreeMap<_, _>>::new();
    let mut models = vec![row(["Model", "Executions (bound)"])];
    for (name, output) in outputs {
        let searches = output.lines().filter_map(|line| {
            let (_, figures) = line.split_once("explored: bound ")?;
            let (bound, executions) = figures.split_once(", executions ")?;
            Some(format!("{executions} ({bound})"))
        });
        let searches = searches.collect::<Vec<_>>().join(", ");
        let cell = name.strip_prefix("transitions::");
        if let Some((transition, operation)) = cell.and_then(|cell| cell.split_once("::")) {
            let cells = transitions.entry(transition).or_default();
            cells.insert(operation, searches);
        } else if !searches.is_empty() {
            models.push(row([format!("`{name}`"), searches]));
        }
    }

    let operations = transitions
        .values()
        .next()
        .ok_or("no transition was modelled")?;
    let mut grid = vec![row([&"Transition"].into_iter().chain(operations.keys()))];
    grid.extend(transitions.iter().map(|(&transition, cells)| {
        row([transition]
            .into_iter()
            .chain(cells.values().map(String::as_str)))
    }));
    grid.iter_mut()
        .flatten()
        .for_each(|cell| *cell = cell.replace('_', " "));

    let mut plants = vec![row(["Plant", "Caught by"])];
    plants.extend(PLANTS.iter().map(|plant| {
        let with = plant.hidden_without.map(|other| format!(" with `{other}`"));
        let name = format!("`{}`{}", plant.name, with.unwrap_or_default());
        row([name, format!("`{}`", plant.caught_by.join("`, `"))])
    }));

    let [grid, models, plants] = [grid, models, plants].map(markdown);
    let text = format!(
        "# Models and plants\n\n\
         `scripts/planted-bugs --update-docs` writes this page. [Verification](../verification.md) explains it.\n\
         A figure is the executions of one search, with its bound in brackets.\n\n\
         ## Transitions\n\n{grid}\n## Other models\n\n{models}\n## Plants\n\n{plants}"
    );
    Ok(fs::write(page, text)?)
}

fn row(cells: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.to_string()).collect()
}

fn markdown(mut rows: Vec<Vec<String>>) -> String {
    rows.insert(1, vec!["---".into(); rows[0].len()]);
    let lines = rows
        .iter()
        .map(|cells| format!("| {} |\n", cells.join(" | ")));
    lines.collect()
}
