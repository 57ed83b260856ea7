//! A language server. Every keystroke interns a name that is dead by the next one, so now and
//! then it copies the live names into a fresh table and remaps its handles.

#![forbid(unsafe_code)]

use std::collections::BTreeMap;

use uniquer::{Id, Interner};

#[derive(Default)]
struct Workspace {
    names: Interner<str>,
    documents: BTreeMap<&'static str, Vec<Id<str>>>,
    names_after_rebuild: usize,
    rebuilds: usize,
}

impl Workspace {
    fn edit(&mut self, path: &'static str, text: &str) {
        let words = text.split_whitespace();
        let words = words.map(|word| self.names.intern_mut(word)).collect();
        self.documents.insert(path, words);
        // Waiting for the table to double spreads a rebuild's cost over many edits.
        if self.names.len() > 2 * self.names_after_rebuild.max(100) {
            self.rebuild();
        }
    }

    fn rebuild(&mut self) {
        let old = std::mem::take(&mut self.names);
        // Indices are compact, so a vector maps old handles to new ones.
        let end = old.index_bound();
        let mut remapped = vec![None; end as usize];
        for id in self.documents.values_mut().flatten() {
            let new = &mut remapped[id.index() as usize];
            *id = *new.get_or_insert_with(|| self.names.intern_mut(&old[*id]));
        }
        self.names_after_rebuild = self.names.len();
        self.rebuilds += 1;
    }

    fn words(&self, path: &str) -> Vec<&str> {
        let ids = self.documents[path].iter();
        ids.map(|&id| &self.names[id]).collect()
    }
}

fn main() {
    let mut workspace = Workspace::default();
    workspace.edit("lib", "fn helper value");
    let forgotten = workspace.documents["lib"][1];

    for keystroke in 0..10_000 {
        workspace.edit("main", &format!("fn main helper draft{keystroke}"));
        assert!(workspace.names.len() <= 200);
    }

    assert_eq!(workspace.words("lib"), ["fn", "helper", "value"]);
    assert_eq!(workspace.words("main")[3], "draft9999");
    assert_eq!(
        workspace.documents["lib"][1],
        workspace.documents["main"][2]
    );
    // A handle that missed the remapping is refused, and never names the wrong text.
    assert!(workspace.names.resolve(forgotten).is_err());
    println!(
        "10000 edits, {} rebuilds, {} names left",
        workspace.rebuilds,
        workspace.names.len()
    );
}

#[test]
fn runs() {
    main();
}
