//! From a verified [`Module`] to MLIR text. This file has operations, regions and blocks.

mod aliases;
mod custom;
mod metadata;
mod names;
mod side_table;
mod syntax;
mod uses;

use std::mem::take;

use uniquer_ir::{Attribute, IrContext, NamedAttribute};

use crate::diagnostic::Source;
use crate::ir::{BlockId, Body, List, Module, NOWHERE, Offset, Operation, Value};
use crate::op::Op;
use crate::options::Options;
use crate::query::entries;
use crate::stack::with_stack;
use aliases::ModuleAliases;
pub use custom::CustomPrinter;
use names::{Name, Names, Tally};

/// The operations of a module are printed in at most this many parallel parts.
const PARTS: usize = 256;

/// The text of the module, in pieces.
pub fn print(
    cx: &IrContext,
    module: &Module,
    source: &Source<'_>,
    options: &Options,
) -> Vec<String> {
    let locations = Locations {
        cx,
        module,
        source,
        options,
    };
    let aliases = ModuleAliases::new(module, uses::find(locations));
    let shared = Shared {
        cx,
        options,
        locations,
        aliases,
    };
    let body = &module.root;
    let tally = options.print_generic.then(|| Tally::of(cx, body));
    let names = Names::of_root(cx, body, tally.as_ref());
    let mut p = Printer {
        shared: &shared,
        body,
        names: &names,
        indent: 0,
        pieces: shared.aliases.definitions(cx, &shared.aliases.above),
        text: String::new(),
    };
    p.operations(&body.blocks[0].operations, Some("builtin."));
    if !options.print_local_scope {
        p.pieces.push(take(&mut p.text));
        p.pieces
            .extend(shared.aliases.definitions(cx, &shared.aliases.below));
        metadata::print(&mut p.ir(), &module.resources, source.text);
        p.text("\n");
    }
    p.finish()
}

struct Shared<'a> {
    cx: &'a IrContext,
    options: &'a Options,
    locations: Locations<'a>,
    aliases: ModuleAliases<'a>,
}

/// Where the operations and arguments of a module come from.
#[derive(Clone, Copy)]
struct Locations<'a> {
    cx: &'a IrContext,
    module: &'a Module,
    source: &'a Source<'a>,
    options: &'a Options,
}

impl Locations<'_> {
    /// The location to print, if any. One that the source only implies is interned only here.
    fn at(&self, offset: Offset) -> Option<Attribute> {
        let Self {
            cx,
            module,
            source,
            options,
        } = self;
        let implied = || {
            let (line, column) = match offset {
                NOWHERE => (0, 0),
                _ => source.line_and_column(offset),
            };
            cx.file_loc(cx.string_attr(source.name), &[line, column])
                .expect("a line and a column")
        };
        let written = || module.locations.get(offset);
        options
            .print_locations
            .then(|| written().unwrap_or_else(implied))
    }
}

/// Writes part of one body. Printers on other threads write the other parts.
pub struct Printer<'a> {
    shared: &'a Shared<'a>,
    body: &'a Body,
    names: &'a Names<'a>,
    indent: usize,
    /// The output so far is `pieces` and then `text`.
    pieces: Vec<String>,
    text: String,
}

/// What the syntax around a region lets it leave out.
#[derive(Clone, Copy)]
pub struct RegionStyle {
    entry_header: bool,
    bare_terminator: bool,
}

impl RegionStyle {
    pub const FULL: Self = Self {
        entry_header: true,
        bare_terminator: true,
    };
    pub const NO_ENTRY_HEADER: Self = Self {
        entry_header: false,
        bare_terminator: true,
    };
    pub const IMPLIED_TERMINATOR: Self = Self {
        entry_header: false,
        bare_terminator: false,
    };
}

impl<'a> Printer<'a> {
    fn finish(mut self) -> Vec<String> {
        self.text.shrink_to_fit();
        self.pieces.push(self.text);
        self.pieces
    }

    /// Runs `print` on the region of a function or module, with the names of its body.
    pub fn enter(&mut self, op: Op<'_>, print: impl FnOnce(&mut Printer<'_>, &[BlockId])) {
        let index = op.nested.expect("the operation is isolated") as usize;
        let (body, names) = (&self.body.nested[index], self.names.of_nested(index));
        let (pieces, text) = (take(&mut self.pieces), take(&mut self.text));
        let mut inner = Printer {
            shared: self.shared,
            body,
            names: &names,
            indent: self.indent,
            pieces,
            text,
        };
        print(&mut inner, &body.region);
        (self.pieces, self.text) = (inner.pieces, inner.text);
    }

    pub fn region(&mut self, owner: Op<'_>, region: &[BlockId], style: RegionStyle) {
        let implied_prefix = owner
            .definition
            .and_then(|definition| definition.implied_prefix);
        let (body, edges) = (self.body, self.edges(region));
        let mut edges = &edges[..];
        self.text("{\n");
        for (label, &id) in (0..).zip(region) {
            let block = body.block(id);
            if label > 0
                || style.entry_header
                    && (!block.arguments.is_empty() || block.operations.is_empty())
            {
                let incoming;
                (incoming, edges) = edges.split_at(edges.partition_point(|&(to, _)| to == label));
                self.block_header(id, (label > 0).then_some(incoming));
            }
            let operations = match block.operations.split_last() {
                Some((last, others)) if !style.bare_terminator && self.is_bare(last, owner) => {
                    others
                }
                _ => &block.operations,
            };
            self.indent += 2;
            with_stack(|| match owner.is_module() {
                true => self.operations_in_parallel(operations, implied_prefix),
                false => self.operations(operations, implied_prefix),
            });
            self.indent -= 2;
        }
        self.indentation().text("}");
    }

    /// Whether the parser would put back exactly this terminator if it were left out.
    fn is_bare(&self, terminator: &Operation, owner: Op<'_>) -> bool {
        let mut blocks = owner.sibling(terminator).regions().iter().flatten();
        terminator.operands.range().is_empty()
            && blocks.all(|&block| self.body.block(block).operations.is_empty())
            && terminator.attributes.is_none()
            && self.location_at(terminator.offset) == self.location_at(owner.offset)
    }

    /// The branches of a region as sorted pairs of labels, the target first.
    fn edges(&self, region: &[BlockId]) -> Vec<(u32, u32)> {
        let mut edges = Vec::new();
        for (from, &block) in (0..).zip(region) {
            let last = self.body.block(block).operations.last();
            let targets =
                last.map_or_default(|last| &self.body.successors[last.successors.range()]);
            edges.extend(
                targets
                    .iter()
                    .map(|to| (self.names.labels[to.index()], from)),
            );
        }
        edges.sort_unstable();
        edges
    }

    fn block_header(&mut self, block: BlockId, incoming: Option<&[(u32, u32)]>) {
        let (body, arguments) = (self.body, self.body.block(block).arguments);
        self.indentation().label(block);
        if !arguments.is_empty() {
            self.text("(").commas(arguments.iter(), |p, argument| {
                p.value(argument)
                    .text(": ")
                    .ty(body.type_of(argument))
                    .argument_location(argument);
            });
            self.text(")");
        }
        match incoming {
            None => self.text(":"),
            Some([]) => self.text(":  // no predecessors"),
            Some([_]) => self.text(":  // pred: "),
            Some(many) => self.text(":  // ").integer(many.len()).text(" preds: "),
        };
        self.commas(incoming.unwrap_or_default(), |p, &(_, from)| {
            _ = p.text("^bb").integer(from)
        });
        self.text("\n");
    }

    fn operations_in_parallel(&mut self, operations: &[Operation], implied_prefix: Option<&str>) {
        let parts: Vec<_> = operations
            .chunks(operations.len().div_ceil(PARTS).max(1))
            .collect();
        let printed = self.shared.cx.parallel_map(&parts, |part| {
            let mut p = Printer {
                pieces: Vec::new(),
                text: String::new(),
                ..*self
            };
            p.operations(part, implied_prefix);
            p.finish()
        });
        self.pieces.push(take(&mut self.text));
        self.pieces.extend(printed.into_iter().flatten());
    }

    fn operations(&mut self, operations: &[Operation], implied_prefix: Option<&str>) {
        for operation in operations {
            let op = Op::new(self.shared.cx, self.body, operation);
            self.indentation().results(op);
            match op.definition.zip(CustomPrinter::of(op)) {
                Some((definition, custom))
                    if !self.shared.options.print_generic && (custom.can_print)(self, op) =>
                {
                    self.text(
                        definition
                            .name
                            .trim_prefix(implied_prefix.unwrap_or_default()),
                    );
                    (custom.print)(self, op);
                }
                _ => self.generic_form(op),
            }
            self.location(op.offset);
            self.text("\n");
        }
    }

    fn results(&mut self, op: Op<'_>) {
        match op
            .results
            .iter()
            .next()
            .map(|first| self.names.values[first.index()])
        {
            None => return,
            Some(Name::Member(number, _)) => self
                .text("%")
                .integer(number)
                .text(":")
                .integer(op.results.len()),
            Some(_) => self.commas(op.results.iter(), |p, result| _ = p.value(result)),
        };
        self.text(" = ");
    }

    fn generic_form(&mut self, op: Op<'_>) {
        self.ir().string(op.name.as_str(op.cx).as_bytes());
        self.text("(").values(op.operands()).text(")");
        if !op.successors().is_empty() {
            self.text("[")
                .commas(op.successors(), |p, &block| _ = p.label(block))
                .text("]");
        }
        if let Some(properties) = properties_with_defaults(op) {
            self.text(" <").attribute(properties).text(">");
        }
        if op.nested.is_some() {
            self.text(" (")
                .enter(op, |p, region| p.region(op, region, RegionStyle::FULL));
            self.text(")");
        } else if !op.regions().is_empty() {
            self.text(" (").commas(op.regions(), |p, region| {
                p.region(op, region, RegionStyle::FULL)
            });
            self.text(")");
        }
        if let Some(attributes) = op.attributes {
            self.text(" ").attribute(attributes);
        }
        self.operation_type(op);
    }

    /// As in MLIR, an argument's location is written out although it has an alias.
    pub fn argument_location(&mut self, argument: Value) {
        let offset = self.body.origin_of(argument);
        match self.location_at(offset) {
            Some(location)
                if location.is_location(self.shared.cx)
                    && !self.shared.aliases.is_long(location) =>
            {
                self.text(" ").ir().attr_definition(location);
            }
            _ => self.location(offset),
        }
    }

    fn location(&mut self, offset: Offset) {
        if let Some(location) = self.location_at(offset) {
            self.text(" ").ir().location(location);
        }
    }

    fn location_at(&self, offset: Offset) -> Option<Attribute> {
        self.shared.locations.at(offset)
    }
}

fn properties_with_defaults(op: Op<'_>) -> Option<Attribute> {
    let declared = op
        .definition
        .map_or_default(|definition| definition.properties);
    let absent = declared
        .iter()
        .filter(|property| op.property(property.name).is_none());
    let defaults = absent.filter_map(|property| {
        Some(NamedAttribute {
            value: property.kind.default_value(op.cx)?,
            name: op.cx.string_attr(property.name),
        })
    });
    let mut all: List<_> = defaults.collect();
    if all.is_empty() {
        return op.properties;
    }
    all.extend(entries(op.cx, op.properties));
    Some(
        op.cx
            .dictionary_attr(&all)
            .expect("a default is added only where its name is absent"),
    )
}
