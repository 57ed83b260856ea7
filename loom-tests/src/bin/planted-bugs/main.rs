//! Shows that the models and step tests fail when the library is wrong.
//!
//! Every plant goes into one scratch copy of the workspace, behind a switch that is read at run
//! time. So there is one build, and each test then runs with one plant switched on.

mod docs;
mod plants;
mod scratch;
mod suite;

use std::collections::BTreeMap;
use std::env;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use plants::{PLANTS, Plant};
use suite::{Outcome, Test};
use uniquer::Context;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const USAGE: &str = "\
usage: scripts/planted-bugs [--no-control | --update-docs] [PLANT]...

Runs the named plants, or all, after a control run of their tests with no plant.
  --no-control   skip that run, because scripts/model-check has just passed
  --update-docs  run all, and rewrite docs/verification/results.md";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let (flags, names): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|it| it.starts_with('-'));
    let (has_control, updates_docs) = match flags.join(" ").as_str() {
        "" => (true, false),
        "--no-control" => (false, false),
        "--update-docs" if names.is_empty() => (true, true),
        _ => return Err(USAGE.into()),
    };
    let named = |name: &String| {
        let plant = PLANTS.iter().find(|plant| plant.name == name);
        plant.ok_or_else(|| format!("there is no plant called {name}"))
    };
    let plants: Vec<&Plant> = if names.is_empty() {
        PLANTS.iter().collect()
    } else {
        names
            .iter()
            .map(named)
            .collect::<std::result::Result<_, _>>()?
    };

    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let target = env::var_os("CARGO_TARGET_DIR").map_or(workspace.join("target"), Into::into);
    let scratch = std::path::absolute(target.join("planted-bugs"))?;
    scratch::write(&workspace, &scratch)?;
    let tests = suite::build(&scratch)?;

    let trials = pair_up(&plants, &tests)?;
    let (tried, untried): (Vec<_>, Vec<_>) =
        (tests.iter()).partition(|test| trials.iter().any(|(_, tried)| tried.name == test.name));
    let mut faults = Vec::new();
    if names.is_empty() {
        faults.extend(
            untried
                .iter()
                .map(|test| format!("no plant names {}", test.name)),
        );
    }

    let all_cores = Context::new();
    let mut controls = BTreeMap::new();
    if has_control {
        for (test, outcome) in tried
            .iter()
            .zip(all_cores.parallel_map(&tried, |test| test.run(&[])))
        {
            match outcome? {
                Outcome::Passed(output) => _ = controls.insert(test.name.as_str(), output),
                failure => faults.push(format!("with no plant, {} {failure}", test.name)),
            }
        }
    }
    let results = all_cores.parallel_map(&trials, |&(plant, test)| try_plant(plant, test));
    faults.extend(
        results
            .into_iter()
            .filter_map(|result| Some(result.err()?.to_string())),
    );
    if !faults.is_empty() {
        return Err(format!("\n{}", faults.join("\n")).into());
    }

    let (plants, runs) = (plants.len(), trials.len());
    println!(
        "\n{plants} plants were caught, in {runs} runs of {} tests",
        tried.len()
    );
    if updates_docs {
        docs::update(&workspace.join("docs/verification/results.md"), &controls)?;
    }
    Ok(())
}

/// Each plant with each test that it names.
fn pair_up<'a>(plants: &[&'a Plant], tests: &'a [Test]) -> Result<Vec<(&'a Plant, &'a Test)>> {
    let mut trials = Vec::new();
    for &plant in plants {
        for pattern in plant.caught_by {
            let before = trials.len();
            let named = tests.iter().filter(|test| test.matches(pattern));
            trials.extend(named.map(|test| (plant, test)));
            if trials.len() == before {
                return Err(format!("{}: there is no test {pattern}", plant.name).into());
            }
        }
    }
    Ok(trials)
}

fn try_plant(plant: &Plant, test: &Test) -> Result<()> {
    let mut active = Vec::from_iter(plant.hidden_without);
    if let Some(other) = plant.hidden_without
        && !matches!(test.run(&active)?, Outcome::Passed(_))
    {
        return Err(format!("{}: {other} alone fails {}", plant.name, test.name).into());
    }
    active.push(plant.name);
    match test.run(&active)? {
        Outcome::Failed(message) => {
            println!("{:<26} {:<62} {message}", plant.name, test.name);
            Ok(())
        }
        other => Err(format!("{} is not caught: {} {other}", plant.name, test.name).into()),
    }
}
