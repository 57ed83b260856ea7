//! A copy of the workspace with every plant in it, switched off.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::plants::{Fault, PLANTS, Plant};

/// The environment variable that lists the plants that are on.
pub const SWITCH: &str = "PLANTED";

/// Where plants can go.
const LIBRARIES: [&str; 2] = ["src", "ir/src"];

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Brings `scratch` up to date. Files that are the same keep their dates, so Cargo skips them.
pub fn write(workspace: &Path, scratch: &Path) -> Result<()> {
    let mut files = Files::new();
    read_tree(workspace, Path::new(""), &mut files)?;
    plant_all(&mut files)?;

    fs::create_dir_all(scratch)?;
    let mut old = Files::new();
    read_tree(scratch, Path::new(""), &mut old)?;
    for gone in old.keys().filter(|&path| !files.contains_key(path)) {
        fs::remove_file(scratch.join(gone))?;
    }
    for (path, bytes) in files
        .iter()
        .filter(|&(path, new)| old.get(path) != Some(new))
    {
        let path = scratch.join(path);
        fs::create_dir_all(path.parent().expect("it is in the scratch folder"))?;
        fs::write(path, bytes)?;
    }
    Ok(())
}

fn read_tree(root: &Path, folder: &Path, files: &mut Files) -> Result<()> {
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), folder.join(entry.file_name()));
        // Cargo leaves this tag in its target folders.
        let is_output = name == "target" || entry.path().join("CACHEDIR.TAG").exists();
        if is_output || name == ".git" {
            continue;
        }
        if entry.path().is_dir() {
            read_tree(root, &path, files)?;
        } else {
            files.insert(path, fs::read(entry.path())?);
        }
    }
    Ok(())
}

/// The bytes of the expression in `text`'s `point!` of that name.
fn expression_at(point: &str, text: &str) -> Option<Range<usize>> {
    let start = text.split("point!(").skip(1).find_map(|call| {
        let after_name = call.trim_start().strip_prefix(&format!("{point:?},"))?;
        Some(after_name.as_ptr().addr() - text.as_ptr().addr())
    })?;
    let mut depth = 1;
    let len = text[start..].find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0
    })?;
    Some(start..start + text[start..][..len].trim_end().trim_suffix(',').len())
}

/// The one file that has the plant's point, and the bytes of its expression.
fn locate<'files>(plant: &Plant, files: &'files Files) -> Result<(&'files Path, Range<usize>)> {
    let is_library = |path: &Path| LIBRARIES.iter().any(|folder| path.starts_with(folder));
    let place = |(path, bytes): (&'files PathBuf, &Vec<u8>)| {
        let text = str::from_utf8(bytes).ok().filter(|_| is_library(path))?;
        Some((path.as_path(), expression_at(plant.point, text)?))
    };
    let places: Vec<_> = files.iter().filter_map(place).collect();
    let [place] = places.try_into().map_err(|places: Vec<_>| {
        format!(
            "{}: {} files have the point {}",
            plant.name,
            places.len(),
            plant.point
        )
    })?;
    Ok(place)
}

fn plant_all(files: &mut Files) -> Result<()> {
    // Each is a file, an offset, and the text to insert there.
    let mut insertions = Vec::new();
    let mut misfits = Vec::new();
    for plant in PLANTS {
        let (path, expression) = match locate(plant, files) {
            Ok(place) => place,
            Err(misfit) => {
                misfits.push(misfit.to_string());
                continue;
            }
        };
        let is_on = format!("::uniquer::planted({:?})", plant.name);
        let opening = match plant.fault {
            Fault::Instead(code) => format!(" if {is_on} {{ {code} }} else {{"),
            Fault::Before(code) => format!(" {{ if {is_on} {{ _ = {code}; }}"),
        };
        insertions.push((path.to_owned(), expression.start, opening));
        insertions.push((path.to_owned(), expression.end, " }".into()));
    }
    if !misfits.is_empty() {
        return Err(format!("plants no longer apply:\n{}", misfits.join("\n")).into());
    }
    insertions.sort();
    for (path, at, text) in insertions.into_iter().rev() {
        let file = files.get_mut(&path).expect("the plant was found in it");
        file.splice(at..at, text.bytes());
    }

    let switch = format!(
        r#"
extern crate self as uniquer;
pub fn planted(name: &str) -> bool {{
    use std::sync::LazyLock;
    static ON: LazyLock<std::string::String> = LazyLock::new(|| std::env::var("{SWITCH}").unwrap_or_default());
    !ON.is_empty() && ON.split(' ').any(|on| on == name)
}}
"#
    );
    let root = files
        .get_mut(Path::new("src/lib.rs"))
        .ok_or("src/lib.rs is missing")?;
    root.extend(switch.bytes());
    Ok(())
}
