//! The search for the types and attributes that are printed, and that get an alias.
//!
//! What MLIR gives an alias gets the same one here. Any other value keeps the alias that it has in
//! the input if it is long, so the output is about as long as the input. What the input writes out inside
//! another dialect's text stays there, since a part of a recursive type may not stand alone.

use uniquer_ir::{
    Aliases, AttrKind, Attribute, DictionaryAttr, IrContext, Part, Printer, Type, TypeKind,
};

use super::Locations;
use super::side_table::SideTable;
use crate::ir::{BlockId, Body, GivenAlias, List, Offset};
use crate::op::Op;
use crate::query::entries;
use crate::stack::with_stack;
use crate::upstream::{LONGEST_PLAIN_TUPLE, alias_for_attribute, is_upstream};

/// The most bytes that are written out in place of an alias, for another dialect's value and for a
/// builtin one.
const SHORT_OPAQUE: usize = 80;
const SHORT_BUILTIN: usize = 1024;

/// Another dialect's type that is longer than this gets an alias even if it has none in the input.
/// An LLVM constant repeats its struct type for each field, which can take gigabytes.
const HUGE_TYPE: usize = 4096;

/// A type or attribute that is printed.
pub struct Use<'a> {
    pub part: Part,
    pub naming: Naming<'a>,
    /// Its alias in the input, if the text of an unknown dialect mentions that.
    pub mentioned_as: Option<&'a str>,
    /// More than that of any alias in it, or 0 if it neither has nor holds one.
    pub depth: u32,
    /// Whether only the locations of operations use it, so that it can be defined last.
    pub is_deferred: bool,
    /// Whether it is the location of an argument, and not short.
    pub is_long_location: bool,
    is_measured: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Naming<'a> {
    InPlace,
    /// MLIR's name for its kind, with the sigil.
    Numbered(&'static str),
    /// Its alias in the input.
    Given(&'a str),
}

impl<'a> Naming<'a> {
    pub fn text(self) -> &'a str {
        match self {
            Self::InPlace => "",
            Self::Numbered(stem) => stem,
            Self::Given(name) => name,
        }
    }
}

impl<'a> Use<'a> {
    /// The name from the input that it must keep.
    pub fn given_name(&self) -> Option<&'a str> {
        match self.naming {
            Naming::Given(name) => Some(name),
            _ => self.mentioned_as,
        }
    }
}

/// What needs a definition, in the order in which MLIR meets it.
pub(super) fn find<'a>(locations: Locations<'a>) -> Vec<Use<'a>> {
    let Locations {
        cx,
        module,
        options,
        ..
    } = locations;
    if options.print_local_scope || !(module.may_print_aliases || options.print_locations) {
        return Vec::new();
    }
    let mut search = Search {
        cx,
        locations,
        given: module
            .aliases
            .iter()
            .map(|alias| alias.value)
            .zip(0..module.aliases.len())
            .rev()
            .collect(),
        uses: Vec::new(),
        places: SideTable::default(),
        steps: Vec::new(),
        open: Vec::new(),
        open_opaque: 0,
    };
    search.region(&module.root, &module.root.region, true);
    search
        .uses
        .retain(|one| one.naming != Naming::InPlace || one.mentioned_as.is_some());
    search.uses
}

struct Search<'a> {
    cx: &'a IrContext,
    locations: Locations<'a>,
    /// Which of the input's aliases is the first for each value.
    given: SideTable,
    uses: Vec<Use<'a>>,
    /// Where each part is in `uses`. A type that occurs a million times is searched once.
    places: SideTable,
    /// What is left of the present search, last first. Aliases can nest to any depth.
    steps: Vec<Step>,
    /// The places of the parts whose children are being searched.
    open: Vec<usize>,
    /// How many of those are opaque.
    open_opaque: usize,
}

enum Step {
    Enter(Part),
    /// Follows the search of a part that an unknown dialect's text mentions.
    Mention(Part),
    Leave {
        is_opaque: bool,
    },
}

impl<'a> Search<'a> {
    fn region(&mut self, body: &Body, region: &[BlockId], shows_entry: bool) {
        for (index, block) in region.iter().map(|&block| body.block(block)).enumerate() {
            for argument in block.arguments.iter() {
                self.part(body.type_of(argument).into(), false);
                if shows_entry || index > 0 {
                    self.argument_location(body.origin_of(argument));
                }
            }
            for operation in &block.operations {
                self.operation(body, Op::new(self.cx, body, operation));
            }
        }
    }

    fn operation(&mut self, body: &Body, op: Op<'_>) {
        if let Some(location) = self.locations.at(op.offset) {
            self.part(location.into(), true);
        }
        let is_custom = op.definition.is_some() && !self.locations.options.print_generic;
        if is_custom {
            self.attributes(op);
            self.types(op.result_types());
        }
        if op.nested.is_some() || !op.regions().is_empty() {
            // A loop's custom form names the arguments of its first region, without their locations.
            let is_loop = is_custom && op.name.as_str(self.cx) != "scf.reduce";
            with_stack(|| {
                for (index, region) in op.regions().iter().enumerate() {
                    self.region(body, region, !is_loop || index > 0);
                }
                if let Some(nested) = op.nested() {
                    self.region(nested, &nested.region, true);
                }
            });
        }
        if !is_custom {
            self.types(&op.operand_types());
            self.types(op.result_types());
            self.attributes(op);
        }
    }

    fn types(&mut self, types: &[Type]) {
        types.iter().for_each(|&ty| self.part(ty.into(), false));
    }

    /// MLIR goes through properties and attributes together, by name.
    fn attributes(&mut self, op: Op<'_>) {
        let cx = self.cx;
        match (op.properties, op.attributes) {
            (Some(properties), Some(_)) if properties.isa::<DictionaryAttr>(cx) => {
                let mut all = List::from(entries(cx, op.properties));
                all.extend(entries(cx, op.attributes));
                all.sort_by_key(|entry| entry.name.as_bytes(cx));
                all.iter()
                    .for_each(|entry| self.part(entry.value.into(), false));
            }
            (first, second) => first
                .into_iter()
                .chain(second)
                .for_each(|one| self.part(one.into(), false)),
        }
    }

    fn argument_location(&mut self, offset: Offset) {
        if let Some(location) = self.locations.at(offset).map(Part::from) {
            self.part(location, false);
            let place = self.place_of(location);
            if !std::mem::replace(&mut self.uses[place].is_measured, true) {
                self.uses[place].is_long_location = self.length(location) > SHORT_BUILTIN;
            }
        }
    }

    fn part(&mut self, root: Part, is_deferred: bool) {
        self.enter(root, is_deferred);
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Enter(part) => self.enter(part, is_deferred),
                Step::Mention(part) => {
                    let name = self.given(part).map(|alias| self.name_of(alias));
                    let place = self.place_of(part);
                    self.uses[place].mentioned_as = name;
                    self.deepen(1);
                }
                Step::Leave { is_opaque } => self.leave(is_opaque),
            }
        }
    }

    fn enter(&mut self, part: Part, is_deferred: bool) {
        if let Some(place) = self.places.get(part) {
            if self.uses[place].is_deferred && !is_deferred {
                self.define_early(part);
            }
            return self.deepen(self.uses[place].depth);
        }
        let Traits {
            stem,
            opaque,
            hidden,
        } = Traits::of(self.cx, part);
        self.places.insert(part, self.uses.len());
        self.open.push(self.uses.len());
        self.uses.push(Use {
            part,
            naming: stem.map_or(Naming::InPlace, Naming::Numbered),
            mentioned_as: None,
            depth: 0,
            is_deferred,
            is_long_location: false,
            is_measured: false,
        });
        self.open_opaque += usize::from(opaque.is_some());
        self.steps.push(Step::Leave {
            is_opaque: opaque.is_some(),
        });
        let first = self.steps.len();
        if let Some((dialect, parts)) = opaque
            && !is_upstream(dialect)
        {
            let steps = parts
                .iter()
                .flat_map(|&part| [Step::Enter(part), Step::Mention(part)]);
            self.steps.extend(steps);
        }
        part.for_each_child(self.cx, |child| {
            if Some(child) != hidden {
                self.steps.push(Step::Enter(child));
            }
        });
        self.steps[first..].reverse();
    }

    fn leave(&mut self, is_opaque: bool) {
        let place = self.open.pop().expect("the part was entered");
        self.open_opaque -= usize::from(is_opaque);
        if self.uses[place].naming == Naming::InPlace {
            self.uses[place].naming = self.naming_by_length(self.uses[place].part, is_opaque);
        }
        let one = &mut self.uses[place];
        one.depth = one.depth.max((one.naming != Naming::InPlace).into());
        self.deepen(self.uses[place].depth);
    }

    /// Notes that the innermost open part has a child of this depth.
    fn deepen(&mut self, depth: u32) {
        if let Some(&parent) = self.open.last().filter(|_| depth > 0) {
            let parent = &mut self.uses[parent];
            parent.depth = parent.depth.max(depth + 1);
        }
    }

    fn define_early(&mut self, part: Part) {
        let mut parts = vec![part];
        while let Some(part) = parts.pop() {
            if let Some(place) = self.places.get(part)
                && std::mem::take(&mut self.uses[place].is_deferred)
            {
                part.for_each_child(self.cx, |child| parts.push(child));
            }
        }
    }

    /// The children of `part` must have their naming.
    fn naming_by_length(&self, part: Part, is_opaque: bool) -> Naming<'a> {
        if matches!(part, Part::Type(_))
            && self.open_opaque == 0
            && is_opaque
            && self.length(part) > HUGE_TYPE
        {
            return Naming::Numbered("!type");
        }
        let short = if is_opaque {
            SHORT_OPAQUE
        } else {
            SHORT_BUILTIN
        };
        match self.given(part) {
            Some(alias) if alias.is_shared && self.length(part) > short => {
                Naming::Given(self.name_of(alias))
            }
            _ => Naming::InPlace,
        }
    }

    fn place_of(&self, part: Part) -> usize {
        self.places.get(part).expect("the part was searched")
    }

    fn given(&self, part: Part) -> Option<&'a GivenAlias> {
        Some(&self.locations.module.aliases[self.given.get(part)?])
    }

    fn name_of(&self, alias: &GivenAlias) -> &'a str {
        &self.locations.source.text[alias.name.start as usize..alias.name.end as usize]
    }

    /// About how long the definition of `part` is.
    fn length(&self, part: Part) -> usize {
        let mut text = String::new();
        Printer::new(self.cx, &mut text)
            .with_aliases(self)
            .definition(part);
        text.len()
    }

    fn stand_in(&self, part: Part) -> Option<&str> {
        let one = &self.uses[self.places.get(part)?];
        (one.naming != Naming::InPlace).then_some("#alias")
    }
}

/// The names are not chosen yet, so one stands in for all.
impl Aliases for Search<'_> {
    fn attr_alias(&self, attribute: Attribute) -> Option<&str> {
        self.stand_in(attribute.into())
    }

    fn type_alias(&self, ty: Type) -> Option<&str> {
        self.stand_in(ty.into())
    }
}

/// What the search needs to know of a part's kind.
#[derive(Default)]
struct Traits<'a> {
    /// The alias that MLIR gives it, without its number.
    stem: Option<&'static str>,
    /// The dialect and the parts of an opaque value.
    opaque: Option<(&'a str, &'a [Part])>,
    /// A child that is not printed.
    hidden: Option<Part>,
}

impl<'a> Traits<'a> {
    fn of(cx: &'a IrContext, part: Part) -> Self {
        let mut traits = Self::default();
        match part {
            Part::Type(ty) => match ty.kind(cx) {
                TypeKind::Opaque(opaque) => traits.opaque = Some((opaque.dialect, opaque.parts)),
                TypeKind::Tuple(tuple) if tuple.elements.len() > LONGEST_PLAIN_TUPLE => {
                    traits.stem = Some("!tuple")
                }
                _ => {}
            },
            Part::Attribute(attribute) => {
                traits.stem = match attribute.kind(cx) {
                    AttrKind::AffineMap(_) => Some("#map"),
                    AttrKind::AffineSet(_) => Some("#set"),
                    AttrKind::Distinct(one) if one.referenced != cx.unit_attr() => {
                        Some("#distinct")
                    }
                    AttrKind::Opaque(opaque) => {
                        traits.opaque = Some((opaque.dialect, opaque.parts));
                        alias_for_attribute(opaque.dialect, opaque.data)
                    }
                    AttrKind::NameLoc(_) => {
                        traits.hidden = Some(cx.unknown_loc().into());
                        Some("#loc")
                    }
                    kind => kind.is_location().then_some("#loc"),
                }
            }
        }
        traits
    }
}
