//! The search for the types and attributes that are printed, and that get an alias.
//!
//! What MLIR gives an alias gets the same one here. Any other value keeps the alias that it has in
//! the input if it is long, so the output is about as long as the input. What the input writes out inside
//! another dialect's text stays there, since a part of a recursive type may not stand alone.

use std::collections::hash_map::Entry;

use ahash::AHashMap;
use uniquer_ir::{
    Aliases, AttrKind, Attribute, DictionaryAttr, IrContext, OpaqueAttr, OpaqueType, Part, Printer,
    Type, TypeKind,
};

use super::Locations;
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
            .rev()
            .map(|alias| (alias.value, alias))
            .collect(),
        uses: Vec::new(),
        places: AHashMap::new(),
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
    /// The first alias that the input has for each value.
    given: AHashMap<Part, &'a GivenAlias>,
    uses: Vec<Use<'a>>,
    /// Where each part is in `uses`. A type that occurs a million times is searched once.
    places: AHashMap<Part, u32>,
    /// What is left of the present search, last first. Aliases can nest to any depth.
    steps: Vec<Step>,
    /// The places of the parts whose children are being searched.
    open: Vec<u32>,
    /// How many of those are opaque.
    open_opaque: usize,
}

enum Step {
    Enter(Part),
    /// Follows the search of a part that an unknown dialect's text mentions.
    Mention(Part),
    Leave,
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
            let place = self.places[&location] as usize;
            if !std::mem::replace(&mut self.uses[place].is_measured, true) {
                self.uses[place].is_long_location = self.length(location) > SHORT_BUILTIN;
            }
        }
    }

    fn part(&mut self, root: Part, is_deferred: bool) {
        if !self.is_plain(root) {
            self.enter(root, is_deferred);
        }
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Enter(part) => self.enter(part, is_deferred),
                Step::Mention(part) => {
                    let name = self.given.get(&part).map(|alias| self.name_of(alias));
                    self.uses[self.places[&part] as usize].mentioned_as = name;
                    self.deepen(1);
                }
                Step::Leave => self.leave(),
            }
        }
    }

    /// Whether a part is of the commonest kinds that neither get nor hold an alias.
    fn is_plain(&self, part: Part) -> bool {
        match part {
            Part::Type(ty) => ty.bit_width(self.cx).is_some(),
            Part::Attribute(attribute) => match attribute.kind(self.cx) {
                AttrKind::String(string) => string.ty.is_none(),
                kind => matches!(
                    kind,
                    AttrKind::Integer(_) | AttrKind::Unit(_) | AttrKind::DenseArray(_)
                ),
            },
        }
    }

    fn enter(&mut self, part: Part, is_deferred: bool) {
        let place = self.uses.len() as u32;
        match self.places.entry(part) {
            Entry::Vacant(vacant) => _ = vacant.insert(place),
            Entry::Occupied(known) => {
                let known = &self.uses[*known.get() as usize];
                let (depth, was_deferred) = (known.depth, known.is_deferred);
                if was_deferred && !is_deferred {
                    self.define_early(part);
                }
                return self.deepen(depth);
            }
        }
        self.uses.push(Use {
            part,
            naming: Naming::InPlace,
            mentioned_as: None,
            depth: 0,
            is_deferred,
            is_long_location: false,
            is_measured: false,
        });
        self.open.push(place);
        self.steps.push(Step::Leave);
        let first = self.steps.len();
        let opaque = opaque(self.cx, part);
        self.open_opaque += usize::from(opaque.is_some());
        if let Some((dialect, parts)) = opaque
            && !is_upstream(dialect)
        {
            let steps = parts
                .iter()
                .flat_map(|&part| [Step::Enter(part), Step::Mention(part)]);
            self.steps.extend(steps);
        }
        // The unknown location in a name's is not printed.
        let hidden = matches!(part, Part::Attribute(one) if matches!(one.kind(self.cx), AttrKind::NameLoc(_)))
            .then(|| self.cx.unknown_loc().into());
        part.for_each_child(self.cx, |child| {
            if !self.is_plain(child) && Some(child) != hidden {
                self.steps.push(Step::Enter(child));
            }
        });
        self.steps[first..].reverse();
    }

    fn leave(&mut self) {
        let place = self.open.pop().expect("the part was entered") as usize;
        let part = self.uses[place].part;
        let is_opaque = opaque(self.cx, part).is_some();
        self.open_opaque -= usize::from(is_opaque);
        let naming = self.naming(part, is_opaque);
        let one = &mut self.uses[place];
        one.naming = naming;
        one.depth = one.depth.max((naming != Naming::InPlace).into());
        let depth = one.depth;
        self.deepen(depth);
    }

    /// Notes that the innermost open part has a child of this depth.
    fn deepen(&mut self, depth: u32) {
        if let Some(&parent) = self.open.last().filter(|_| depth > 0) {
            let parent = &mut self.uses[parent as usize];
            parent.depth = parent.depth.max(depth + 1);
        }
    }

    fn define_early(&mut self, part: Part) {
        let mut parts = vec![part];
        while let Some(part) = parts.pop() {
            if let Some(&place) = self.places.get(&part)
                && std::mem::take(&mut self.uses[place as usize].is_deferred)
            {
                part.for_each_child(self.cx, |child| parts.push(child));
            }
        }
    }

    /// The children of `part` must have their naming.
    fn naming(&self, part: Part, is_opaque: bool) -> Naming<'a> {
        if let Some(stem) = stem(self.cx, part) {
            return Naming::Numbered(stem);
        }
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
        match self.given.get(&part) {
            Some(alias) if alias.is_shared && self.length(part) > short => {
                Naming::Given(self.name_of(alias))
            }
            _ => Naming::InPlace,
        }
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
        let one = &self.uses[*self.places.get(&part)? as usize];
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

/// The dialect and the parts of an opaque value.
fn opaque(cx: &IrContext, part: Part) -> Option<(&str, &[Part])> {
    match part {
        Part::Type(ty) => ty.cast(cx).map(|one: OpaqueType| (one.dialect, one.parts)),
        Part::Attribute(attribute) => attribute
            .cast(cx)
            .map(|one: OpaqueAttr| (one.dialect, one.parts)),
    }
}

/// The alias that MLIR gives `part`, without its number.
fn stem(cx: &IrContext, part: Part) -> Option<&'static str> {
    match part {
        Part::Type(ty) => {
            matches!(ty.kind(cx), TypeKind::Tuple(tuple) if tuple.elements.len() > LONGEST_PLAIN_TUPLE).then_some("!tuple")
        }
        Part::Attribute(attribute) => match attribute.kind(cx) {
            AttrKind::AffineMap(_) => Some("#map"),
            AttrKind::AffineSet(_) => Some("#set"),
            AttrKind::Distinct(distinct) if distinct.referenced != cx.unit_attr() => Some("#distinct"),
            AttrKind::Opaque(opaque) => alias_for_attribute(opaque.dialect, opaque.data),
            _ => attribute.is_location(cx).then_some("#loc"),
        },
    }
}
