//! Operations, blocks and regions.
//!
//! Each function or module keeps its contents in a few flat vectors, its [`Body`]. Names, types
//! and attributes are handles into the context, so an [`Operation`] is a small `Copy` record, and
//! a thread that holds one body needs nothing else but `&IrContext`.

use std::ops::Range;

use ahash::AHashMap;
use smallvec::SmallVec;
use uniquer_ir::{Attribute, IrContext, NamedAttribute, OperationName, Part, Type};

use crate::definition::Definition;

/// A list that is nearly always short.
pub type List<T> = SmallVec<T, 4>;

/// A position in the source text, in bytes. It stands for a location as well.
pub type Offset = u32;

/// The offset of a module that the source text only implies.
pub const NOWHERE: Offset = Offset::MAX;

/// A parsed input.
pub struct Module {
    /// Holds one block with one `builtin.module` operation.
    pub root: Body,
    /// Empty unless locations are printed.
    pub locations: WrittenLocations,
    /// The number that the source gave each distinct attribute.
    pub distinct_numbers: AHashMap<Attribute, usize>,
    /// The source's aliases, in order.
    pub aliases: Vec<GivenAlias>,
    /// If not, the printer need not search for what gets an alias.
    pub may_print_aliases: bool,
    /// The contents of `{-# ... #-}`.
    pub resources: Vec<ResourceGroup>,
}

/// The `loc(...)` written after the operation or argument at each offset.
pub struct WrittenLocations {
    /// In order, and apart from the locations, so that a search touches little memory.
    owners: Vec<Offset>,
    locations: Vec<Attribute>,
}

impl WrittenLocations {
    pub fn new(mut written: Vec<(Offset, Attribute)>) -> Self {
        written.sort_by_key(|&(owner, _)| owner);
        let (owners, locations) = written.into_iter().unzip();
        Self { owners, locations }
    }

    pub fn get(&self, owner: Offset) -> Option<Attribute> {
        Some(self.locations[self.owners.binary_search(&owner).ok()?])
    }
}

/// An alias that the source defines.
pub struct GivenAlias {
    /// Where its name is, with the sigil.
    pub name: Range<Offset>,
    pub value: Part,
    /// Whether the output can show an alias wherever it has this value.
    pub is_shared: bool,
}

/// The resources of one dialect or external tool.
pub struct ResourceGroup {
    pub is_external: bool,
    pub owner: String,
    pub resources: Vec<Resource>,
}

pub struct Resource {
    pub key: Vec<u8>,
    /// Where the value is in the source. A blob can be most of that, so it is not copied.
    pub value: Range<usize>,
}

/// An SSA value of some body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value(u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A block of some body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BlockId(u32);

impl BlockId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A run of elements in one of a body's vectors.
#[derive(Clone, Copy, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = narrow(pool.len());
        pool.extend(items);
        Self {
            start,
            end: narrow(pool.len()),
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

fn narrow(index: usize) -> u32 {
    u32::try_from(index).expect("one function has fewer than 2^32 parts")
}

/// Consecutive values: the results of an operation or the arguments of a block.
#[derive(Clone, Copy, Default)]
pub struct Values(Span);

impl Values {
    pub fn iter(self) -> impl ExactSizeIterator<Item = Value> + Clone {
        (self.0.start..self.0.end).map(Value)
    }

    pub fn len(self) -> usize {
        self.0.range().len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn contains(self, value: Value) -> bool {
        self.0.range().contains(&value.index())
    }

    /// The first `count` values, and the others.
    pub fn split_at(self, count: usize) -> (Self, Self) {
        assert!(count <= self.len());
        let middle = self.0.start + narrow(count);
        (
            Self(Span {
                end: middle,
                ..self.0
            }),
            Self(Span {
                start: middle,
                ..self.0
            }),
        )
    }

    pub fn at(self, index: usize) -> Value {
        assert!(index < self.len());
        Value(self.0.start + narrow(index))
    }
}

/// Blocks in order, the entry first.
pub type Region = List<BlockId>;

#[derive(Default)]
pub struct Block {
    pub arguments: Values,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Copy)]
pub struct Operation {
    pub name: OperationName,
    /// `None` for an operation that this compiler only passes through.
    pub definition: Option<&'static Definition>,
    pub operands: Span,
    pub results: Values,
    pub successors: Span,
    pub regions: Span,
    /// For a function or module: its region, as an index into [`Body::nested`].
    pub nested: Option<u32>,
    /// A dictionary, if there is a definition.
    pub properties: Option<Attribute>,
    /// A dictionary that is not empty.
    pub attributes: Option<Attribute>,
    pub offset: Offset,
}

impl Operation {
    pub fn is(&self, definition: &Definition) -> bool {
        self.definition
            .is_some_and(|own| std::ptr::eq(own, definition))
    }

    pub fn is_module(&self) -> bool {
        self.definition
            .is_some_and(|definition| definition.is_module)
    }

    pub fn is_terminator(&self) -> bool {
        self.definition
            .is_some_and(|definition| definition.terminator)
    }
}

/// The region of a function or module, which sees no value from outside, and all that is in it.
#[derive(Default)]
pub struct Body {
    pub region: Region,
    pub blocks: Vec<Block>,
    pub regions: Vec<Region>,
    /// The bodies of the functions and modules in this one.
    pub nested: Vec<Body>,
    pub operands: Vec<Value>,
    pub successors: Vec<BlockId>,
    /// The type of each value, and where it was defined.
    types: Vec<Type>,
    origins: Vec<Offset>,
}

impl Body {
    pub fn value_count(&self) -> usize {
        self.types.len()
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.types[value.index()]
    }

    pub fn origin_of(&self, value: Value) -> Offset {
        self.origins[value.index()]
    }

    pub fn types_of(&self, values: Values) -> &[Type] {
        &self.types[values.0.range()]
    }

    pub fn list_types(&self, values: &[Value]) -> List<Type> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }

    pub fn add_values(&mut self, values: impl IntoIterator<Item = (Type, Offset)>) -> Values {
        let types = values.into_iter().map(|(ty, origin)| {
            self.origins.push(origin);
            ty
        });
        Values(Span::append(&mut self.types, types))
    }

    pub fn add_block(&mut self, arguments: Values) -> BlockId {
        self.blocks.push(Block {
            arguments,
            operations: Vec::new(),
        });
        BlockId(narrow(self.blocks.len() - 1))
    }

    /// Takes in the body of a function or module, and returns its [`Operation::nested`].
    pub fn add_nested(&mut self, mut body: Body) -> u32 {
        body.shrink_to_fit();
        self.nested.push(body);
        narrow(self.nested.len() - 1)
    }

    pub fn shrink_to_fit(&mut self) {
        self.blocks.shrink_to_fit();
        self.regions.shrink_to_fit();
        self.operands.shrink_to_fit();
        self.types.shrink_to_fit();
        self.origins.shrink_to_fit();
    }

    /// Turns a draft into an operation of this body, not yet in any block.
    pub fn create(&mut self, cx: &IrContext, draft: Draft) -> Operation {
        let properties = (!draft.properties.is_empty()).then(|| {
            cx.dictionary_attr(&draft.properties)
                .expect("a draft's names differ")
        });
        Operation {
            name: draft.name,
            definition: draft.definition,
            operands: Span::append(&mut self.operands, draft.operands),
            results: self.add_values(draft.results.iter().map(|&ty| (ty, draft.offset))),
            successors: Span::append(&mut self.successors, draft.successors),
            regions: Span::append(&mut self.regions, draft.regions),
            nested: draft.nested,
            properties,
            attributes: draft
                .attributes
                .filter(|&given| given != cx.empty_dictionary_attr()),
            offset: draft.offset,
        }
    }
}

/// An operation under construction.
pub struct Draft {
    pub name: OperationName,
    pub definition: Option<&'static Definition>,
    pub operands: List<Value>,
    pub results: List<Type>,
    pub successors: List<BlockId>,
    pub regions: Vec<Region>,
    pub nested: Option<u32>,
    pub properties: List<NamedAttribute>,
    pub attributes: Option<Attribute>,
    pub offset: Offset,
}

impl Draft {
    pub fn new(cx: &IrContext, name: OperationName, offset: Offset) -> Self {
        Self::empty(name, name.interface(cx).copied(), offset)
    }

    fn empty(name: OperationName, definition: Option<&'static Definition>, offset: Offset) -> Self {
        Self {
            name,
            definition,
            operands: List::new(),
            results: List::new(),
            successors: List::new(),
            regions: Vec::new(),
            nested: None,
            properties: List::new(),
            attributes: None,
            offset,
        }
    }

    /// Starts an operation whose dialect is loaded.
    pub fn of(cx: &IrContext, definition: &'static Definition, offset: Offset) -> Self {
        Self::empty(cx.operation_name(definition.name), Some(definition), offset)
    }

    /// Adds a property that the draft does not have yet.
    pub fn set(&mut self, cx: &IrContext, name: &str, value: Attribute) {
        self.properties.push(NamedAttribute {
            name: cx.string_attr(name),
            value,
        });
    }
}
