//! A copy of the workspace with every plant in it, switched off.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::plants::{PLANTS, Plant};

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

/// Source without the blanks and commas that rustfmt may move, and the offset of each byte left.
fn squeeze(text: &[u8]) -> (Vec<usize>, Vec<u8>) {
    let bytes = text.iter().copied().enumerate();
    bytes
        .filter(|(_, byte)| !byte.is_ascii_whitespace() && *byte != b',')
        .unzip()
}

/// The one file that has the plant's site, and the bytes of its marked part.
fn locate<'files>(plant: &Plant, files: &'files Files) -> Result<(&'files Path, usize, usize)> {
    let parts: Vec<_> = (plant.site.split(['«', '»']))
        .map(|part| squeeze(part.as_bytes()).1)
        .collect();
    let (site, lead, marked) = (parts.concat(), parts[0].len(), parts[1].len());
    let mut places = Vec::new();
    for (path, text) in files {
        if !LIBRARIES.iter().any(|folder| path.starts_with(folder)) {
            continue;
        }
        let (offsets, text) = squeeze(text);
        for (at, _) in text
            .windows(site.len())
            .enumerate()
            .filter(|(_, it)| *it == site)
        {
            let start = offsets[at + lead];
            let end = if marked == 0 {
                start
            } else {
                offsets[at + lead + marked - 1] + 1
            };
            places.push((path.as_path(), start, end));
        }
    }
    match places[..] {
        [place] => Ok(place),
        _ => Err(format!(
            "{} fits {} places: {}",
            plant.name,
            places.len(),
            plant.site
        )
        .into()),
    }
}

fn plant_all(files: &mut Files) -> Result<()> {
    // Each is a file, an offset, a rank among those at that offset, and the text to insert there.
    let mut insertions = Vec::new();
    let mut misfits = Vec::new();
    for plant in PLANTS {
        let (path, start, end) = match locate(plant, files) {
            Ok(place) => place,
            Err(misfit) => {
                misfits.push(misfit.to_string());
                continue;
            }
        };
        let (is_on, fault) = (format!("::uniquer::planted({:?})", plant.name), plant.fault);
        let mut insert = |at, rank, text| insertions.push((path.to_owned(), at, rank, text));
        if start == end {
            insert(
                start,
                0,
                format!("let _planted = {is_on}.then(|| {fault}); "),
            );
        } else {
            // Of two plants that start together, the longer encloses the other.
            insert(
                start,
                usize::MAX - end,
                format!("(if {is_on} {{ {fault} }} else {{ "),
            );
            insert(end, 0, " })".into());
        }
    }
    if !misfits.is_empty() {
        return Err(format!("plants no longer apply:\n{}", misfits.join("\n")).into());
    }
    insertions.sort();
    for (path, at, _, text) in insertions.into_iter().rev() {
        let file = files.get_mut(&path).expect("the plant was found in it");
        file.splice(at..at, text.bytes());
    }

    let switch = format!(
        r#"
extern crate self as uniquer;
pub fn planted(name: &str) -> bool {{
    use std::sync::LazyLock;
    static ON: LazyLock<String> = LazyLock::new(|| std::env::var("{SWITCH}").unwrap_or_default());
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
