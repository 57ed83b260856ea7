//! The aliases of the output: their names, their order and their definitions.

use ahash::{AHashMap, AHashSet};
use uniquer_ir::{Aliases, Attribute, IrContext, Part, Printer, Type};

use super::PARTS;
use super::side_table::SideTable;
use super::uses::{Naming, Use};
use crate::ir::Module;
use crate::upstream::is_upstream;

/// What the printers of all functions must agree on.
pub struct ModuleAliases<'a> {
    module: &'a Module,
    /// All the names end to end, where each ends, and which one each part has.
    names: String,
    name_ends: Vec<usize>,
    places: SideTable,
    /// The names that the text of unknown dialects mentions.
    mentioned: AHashMap<Part, &'a str>,
    /// The locations that are too long to write out after an argument.
    long_locations: AHashSet<Part>,
    /// What is defined above the module, and below it, each after all that it refers to.
    pub above: Vec<Part>,
    pub below: Vec<Part>,
}

impl<'a> ModuleAliases<'a> {
    /// Numbers and orders the aliases as MLIR does.
    pub fn new(module: &'a Module, uses: Vec<Use<'a>>) -> Self {
        let mut aliases = Self {
            module,
            names: String::new(),
            name_ends: vec![0],
            places: SideTable::default(),
            mentioned: AHashMap::new(),
            long_locations: AHashSet::new(),
            above: Vec::new(),
            below: Vec::new(),
        };
        let taken: AHashSet<_> = uses.iter().filter_map(Use::given_name).collect();
        let mut counts = AHashMap::<&str, usize>::new();
        for one in in_order(&uses) {
            if let Some(name) = one.mentioned_as {
                aliases.mentioned.insert(one.part, name);
            }
            if one.is_long_location {
                aliases.long_locations.insert(one.part);
            }
            match one.is_deferred {
                true => aliases.below.push(one.part),
                false => aliases.above.push(one.part),
            }
            match (one.naming, one.given_name()) {
                (Naming::InPlace, _) => continue,
                (_, Some(given)) => aliases.names += given,
                (stem, None) => {
                    let count = counts.entry(stem.text()).or_default();
                    push_numbered(&mut aliases.names, stem.text(), count, &taken);
                }
            }
            aliases.places.insert(one.part, aliases.name_ends.len());
            aliases.name_ends.push(aliases.names.len());
        }
        aliases
    }

    fn name(&self, part: Part) -> Option<&str> {
        let place = self.places.get(part)?;
        Some(&self.names[self.name_ends[place - 1]..self.name_ends[place]])
    }

    /// Whether an argument shows the alias of this location, which MLIR would write out.
    pub fn is_long(&self, location: Attribute) -> bool {
        self.long_locations.contains(&location.into())
    }

    /// A line that defines each of `parts`, in pieces.
    pub fn definitions(&self, cx: &IrContext, parts: &[Part]) -> Vec<String> {
        let chunks: Vec<_> = parts
            .chunks(parts.len().div_ceil(PARTS).max(PARTS))
            .collect();
        cx.parallel_map(&chunks, |chunk| {
            let mut text = String::new();
            let mut p = Printer::new(cx, &mut text).with_aliases(self);
            for &part in *chunk {
                let name = self.name(part);
                p.text(name.unwrap_or_else(|| self.mentioned[&part]))
                    .text(" = ")
                    .definition(part)
                    .text("\n");
            }
            text.shrink_to_fit();
            text
        })
    }
}

/// By depth, then types first, then by name. Few groups hold many uses, so the groups are sorted.
fn in_order<'u, 'a>(uses: &'u [Use<'a>]) -> impl Iterator<Item = &'u Use<'a>> {
    let mut groups = AHashMap::<_, Vec<_>>::new();
    for one in uses {
        let is_attribute = matches!(one.part, Part::Attribute(_));
        groups
            .entry((one.depth, is_attribute, one.naming.text()))
            .or_default()
            .push(one);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_unstable_by_key(|&(key, _)| key);
    groups.into_iter().flat_map(|(_, group)| group)
}

/// Appends the next of `#stem`, `#stem1`, `#stem2`... that is not taken.
fn push_numbered(names: &mut String, stem: &str, count: &mut usize, taken: &AHashSet<&str>) {
    let start = names.len();
    while names.len() == start || taken.contains(&names[start..]) {
        names.truncate(start);
        names.push_str(stem);
        if *count > 0 {
            names.push_str(itoa::Buffer::new().format(*count));
        }
        *count += 1;
    }
}

impl Aliases for ModuleAliases<'_> {
    fn attr_alias(&self, attribute: Attribute) -> Option<&str> {
        self.name(attribute.into())
    }

    fn type_alias(&self, ty: Type) -> Option<&str> {
        self.name(ty.into())
    }

    fn alias_in_text(&self, dialect: &str, part: Part) -> Option<&str> {
        self.mentioned
            .get(&part)
            .copied()
            .filter(|_| !is_upstream(dialect))
    }

    /// The numbers are those of the source, since an unknown dialect's text may mention them too.
    fn distinct_number(&self, attribute: Attribute) -> Option<usize> {
        self.module.distinct_numbers.get(&attribute).copied()
    }
}
