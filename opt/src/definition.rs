//! The shape of an operation: how many parts it has, and which properties.

use std::ops::RangeInclusive;

use uniquer_ir::{
    ArrayAttr, AttrKind, Attribute, DictionaryAttr, FunctionType, IrContext, StringAttr,
};

use crate::flags::FlagSet;
use crate::query::{is_named, signless};

/// Attached to an operation's name, as an interface, when its dialect loads.
pub struct Definition {
    pub name: &'static str,
    pub operands: RangeInclusive<usize>,
    pub results: RangeInclusive<usize>,
    pub successors: RangeInclusive<usize>,
    pub regions: RangeInclusive<usize>,
    pub properties: &'static [Property],
    pub terminator: bool,
    /// The operations that may hold this one directly. Empty means any.
    pub parents: &'static [&'static str],
    /// Whether the operation has one region that is a body of its own.
    pub isolated: bool,
    /// Whether that body is a table of symbols.
    pub is_module: bool,
    /// Whether its one block needs no terminator, and may use values before their definitions.
    pub is_graph: bool,
    /// Whether it frees what `memref.alloca` allocates inside it.
    pub is_allocation_scope: bool,
    /// What the custom forms directly in this operation leave out of their names, such as `func.`.
    pub implied_prefix: Option<&'static str>,
}

/// Any number of operands, results, successors or regions.
pub const ANY: RangeInclusive<usize> = at_least(0);

pub const fn at_least(count: usize) -> RangeInclusive<usize> {
    count..=usize::MAX
}

impl Definition {
    /// An operation without operands, results or anything else, for the rest to be filled in.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            operands: 0..=0,
            results: 0..=0,
            successors: 0..=0,
            regions: 0..=0,
            properties: &[],
            terminator: false,
            parents: &[],
            isolated: false,
            is_module: false,
            is_graph: false,
            is_allocation_scope: false,
            implied_prefix: None,
        }
    }

    pub fn property(&self, cx: &IrContext, name: Attribute) -> Option<&'static Property> {
        self.properties
            .iter()
            .find(|property| is_named(cx, name, property.name))
    }
}

/// An attribute that is part of an operation's meaning.
pub struct Property {
    pub name: &'static str,
    pub kind: Kind,
    pub required: bool,
}

pub const fn required(name: &'static str, kind: Kind) -> Property {
    Property {
        name,
        kind,
        required: true,
    }
}

pub const fn optional(name: &'static str, kind: Kind) -> Property {
    Property {
        name,
        kind,
        required: false,
    }
}

/// The values that a property may have.
pub enum Kind {
    Any,
    Unit,
    Bool,
    Alignment,
    String,
    Name,
    Symbol,
    FunctionType,
    Dictionaries,
    I32Array,
    I64Array,
    /// The sizes of this many groups of operands. By default all are empty.
    Segments(usize),
    /// An integer of the given width that selects one of these keywords.
    Choice(u32, &'static [&'static str]),
    Flags(&'static FlagSet),
    /// As `Flags`, where `none` is the default and is not stored.
    FlagsOrNone(&'static FlagSet),
}

impl Kind {
    /// The value that an absent property stands for.
    pub fn default_value(&self, cx: &IrContext) -> Option<Attribute> {
        match self {
            Self::FlagsOrNone(set) => Some(set.attribute(cx, 0)),
            Self::Segments(count) => Some(cx.dense_i32_array_attr(&vec![0; *count])),
            _ => None,
        }
    }

    /// Says what was expected, if `value` is not of this kind.
    pub fn check(&self, cx: &IrContext, value: Attribute) -> Result<(), &'static str> {
        use AttrKind as A;
        let kind = value.kind(cx);
        let integer = |width| match kind {
            A::Integer(integer) if signless(cx, integer.ty) == Some(width) => {
                integer.value.to_i64()
            }
            _ => None,
        };
        let is_array_of = |ty| matches!(kind, A::DenseArray(array) if array.element == ty);
        let (fits, expected) = match *self {
            Self::Any => (true, "an attribute"),
            Self::Unit => (matches!(kind, A::Unit(_)), "a unit attribute"),
            Self::Bool => (integer(1).is_some(), "`true` or `false`"),
            Self::Alignment => (
                integer(64).is_some_and(|n| n > 0 && n.count_ones() == 1),
                "an i64 power of two",
            ),
            Self::String => (matches!(kind, A::String(_)), "a string"),
            Self::Name => (
                matches!(
                    kind,
                    A::String(StringAttr {
                        bytes: [_, ..],
                        ty: None
                    })
                ),
                "a string that is not empty",
            ),
            Self::Symbol => (
                matches!(kind, A::SymbolRef(symbol) if symbol.nested.is_empty()),
                "a plain symbol",
            ),
            Self::FunctionType => (
                matches!(kind, A::Type(of) if of.ty.isa::<FunctionType>(cx)),
                "a function type",
            ),
            Self::Dictionaries => (
                value.cast::<ArrayAttr>(cx).is_some_and(|array| {
                    array
                        .elements
                        .iter()
                        .all(|element| element.isa::<DictionaryAttr>(cx))
                }),
                "an array of dictionaries",
            ),
            Self::I32Array | Self::Segments(_) => (is_array_of(cx.i32_type()), "an `array<i32>`"),
            Self::I64Array => (is_array_of(cx.i64_type()), "an `array<i64>`"),
            Self::Choice(width, keywords) => (
                integer(width).is_some_and(|n| (0..keywords.len() as i64).contains(&n)),
                "the number of one of its cases",
            ),
            Self::Flags(set) | Self::FlagsOrNone(set) => (
                set.spelling(cx, value).is_some(),
                "a set of its `#arith` flags",
            ),
        };
        if fits { Ok(()) } else { Err(expected) }
    }
}
