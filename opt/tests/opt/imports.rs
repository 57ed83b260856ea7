//! The compiler's modules import each other one way.

use std::path::Path;

/// Each module may name only those before it.
const LAYERS: &str = "options stack query upstream pipeline flags definition ir diagnostic input expectations op \
                      parser verifier printer dialects lower";

/// The text of a file, or of all the files in a folder, or nothing if `path` is neither.
fn text_of(path: &Path) -> String {
    match path.read_dir() {
        Ok(folder) => folder
            .map(|entry| text_of(&entry.unwrap().path()))
            .collect(),
        Err(_) => std::fs::read_to_string(path).unwrap_or_default(),
    }
}

#[test]
fn imports_point_one_way() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let layers: Vec<_> = LAYERS.split_whitespace().collect();
    for (index, layer) in layers.iter().enumerate() {
        let text = text_of(&source.join(layer)) + &text_of(&source.join(format!("{layer}.rs")));
        assert!(!text.is_empty(), "there is no module `{layer}`");
        for path in text.split("crate::").skip(1) {
            let name = path
                .split(|c: char| !c.is_alphabetic() && c != '_')
                .next()
                .unwrap();
            assert!(
                layers[..=index].contains(&name),
                "`{layer}` imports `{name}`"
            );
        }
    }
}
