//! The `#map` aliases at the top of the output.

use ahash::{AHashMap, AHashSet};
use uniquer_ir::{AffineMap, Aliases, Attribute, IrContext, Part};

use crate::ir::{BlockId, Body, Module};
use crate::op::Op;
use crate::stack::with_stack;

/// What the printers of all functions must agree on.
pub struct ModuleAliases<'a> {
    module: &'a Module,
    /// The affine maps in order of first use.
    pub maps: Vec<Attribute>,
    names: AHashMap<Attribute, String>,
}

impl<'a> ModuleAliases<'a> {
    /// Every attribute is written out where it is used.
    pub fn none(module: &'a Module) -> Self {
        Self {
            module,
            maps: Vec::new(),
            names: AHashMap::new(),
        }
    }

    pub fn collect(cx: &IrContext, module: &'a Module) -> Self {
        let mut aliases = Self::none(module);
        if module.has_affine_maps {
            let mut search = Search {
                cx,
                seen: AHashSet::new(),
                maps: Vec::new(),
            };
            search.region(&module.root, &module.root.region);
            aliases.maps = search.maps;
        }
        for (index, &map) in aliases.maps.iter().enumerate() {
            aliases.names.insert(
                map,
                if index == 0 {
                    "#map".into()
                } else {
                    format!("#map{index}")
                },
            );
        }
        aliases
    }
}

impl Aliases for ModuleAliases<'_> {
    fn attr_alias(&self, attribute: Attribute) -> Option<&str> {
        self.names.get(&attribute).map(String::as_str)
    }

    /// The numbers are those of the source, since opaque text may mention them too.
    fn distinct_number(&self, attribute: Attribute) -> Option<usize> {
        self.module.distinct_numbers.get(&attribute).copied()
    }
}

struct Search<'a> {
    cx: &'a IrContext,
    /// Interning makes this cheap: a type that occurs a million times is searched once.
    seen: AHashSet<Part>,
    maps: Vec<Attribute>,
}

impl Search<'_> {
    fn region(&mut self, body: &Body, region: &[BlockId]) {
        for block in region.iter().map(|&block| body.block(block)) {
            for &ty in body.types_of(block.arguments) {
                self.part(Part::Type(ty));
            }
            for operation in &block.operations {
                let op = Op::new(self.cx, body, operation);
                op.properties
                    .iter()
                    .chain(&op.attributes)
                    .for_each(|&one| self.part(Part::Attribute(one)));
                for &ty in op.result_types() {
                    self.part(Part::Type(ty));
                }
                with_stack(|| {
                    for region in op.regions() {
                        self.region(body, region);
                    }
                    if let Some(nested) = op.nested() {
                        self.region(nested, &nested.region);
                    }
                });
            }
        }
    }

    fn part(&mut self, part: Part) {
        match part {
            _ if !self.seen.insert(part) => {}
            Part::Attribute(map) if map.isa::<AffineMap>(self.cx) => self.maps.push(map),
            _ => part.for_each_child(self.cx, |child| with_stack(|| self.part(child))),
        }
    }
}
