//! Values of every kind of type and attribute.

use std::collections::BTreeSet;

use uniquer::{Id, Trace};
use uniquer_ir::{
    AffineConstraint, AffineExpr, Attribute, BigInt, DialectKind, FloatType, IrContext, Mutable,
    OperationName, Part, Printer, Result, Tracer, Type,
};

use crate::custom::{Bag, Singleton};
use crate::support::{named, number, signless};

/// Holds every sort of handle that a kind may.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Trace)]
struct Note {
    text: String,
    author: Id<str>,
    about: OperationName,
    expr: AffineExpr,
    types: Id<[Type]>,
    tags: BTreeSet<Attribute>,
}

impl DialectKind for Note {
    type Handle = Attribute;
    const DIALECT: &'static str = "toy";
    const TRACER: Option<Tracer<Self>> = Some(Tracer::new());

    fn print(&self, p: &mut Printer<'_>) {
        let cx = p.context();
        p.text("note<")
            .text(&self.text)
            .text(&cx[self.author])
            .text(self.about.as_str(cx));
        p.affine_expr(self.expr).types(&cx[self.types]);
        self.tags.iter().for_each(|&tag| _ = p.attr(tag));
        p.text(">");
    }

    fn owned_bytes(&self) -> usize {
        // A set this small is one node, with room for 11.
        self.text.capacity() + 13 * size_of::<Attribute>()
    }
}

/// Chooses one value of a kind: the one with this number, whose lists have this length.
#[derive(Clone, Copy)]
pub struct Sample<'c> {
    pub cx: &'c IrContext,
    pub number: usize,
    pub len: usize,
}

impl Sample<'_> {
    fn ty(self) -> Type {
        signless(self.cx, self.number as u32 + 1)
    }

    fn attr(self) -> Attribute {
        number(self.cx, self.number as i128)
    }

    fn text(self) -> String {
        format!("x{}{}", self.number, "y".repeat(self.len))
    }

    fn name(self) -> Attribute {
        self.cx.string_attr(format!("x{}", self.number))
    }

    fn expr(self) -> AffineExpr {
        (self.cx.affine_dim(0) * 3 + self.cx.affine_symbol(9) + self.number as i64).expr()
    }

    fn location(self, line: usize) -> Attribute {
        self.cx
            .file_loc(self.cx.string_attr("a.c"), &[line as u32, 1])
            .unwrap()
    }

    fn list<T: Clone>(self, item: T) -> Vec<T> {
        vec![item; self.len]
    }

    /// A list that is no splat, unless it has one item.
    fn uneven<T: Clone>(self, first: T, other: T) -> Vec<T> {
        [vec![first], vec![other; self.len - 1]].concat()
    }

    fn shape(self) -> Vec<i64> {
        self.uneven(self.number as i64 + 1, 1)
    }

    fn tensor(self, element: Type) -> Result<Type> {
        self.cx.tensor_type(Some(&[self.len as i64]), element, None)
    }

    fn dense(self, first: i64) -> Result<Attribute> {
        let data = self.uneven(first.to_le_bytes(), [0; 8]);
        (self.cx).dense_elements_attr(self.tensor(self.cx.i64_type())?, data.as_flattened())
    }
}

pub type Make = fn(&IrContext, Sample<'_>) -> Result<Part>;

macro_rules! kinds {
    (|$cx:ident, $s:ident| $($name:literal => $value:expr,)*) => {
        &[$(($name, |$cx, $s| {
            let _ = ($cx, $s);
            Ok($value.into())
        })),*]
    };
}

pub const KINDS: &[(&str, Make)] = kinds! { |cx, s|
    "integer type" => s.ty(),
    "index" => cx.index_type(),
    "float type" => cx.float_type(FloatType::ALL[s.number % FloatType::ALL.len()]),
    "none" => cx.none_type(),
    "complex" => cx.complex_type(s.ty())?,
    "function" => cx.function_type(&s.list(s.ty()), &[cx.i1_type()]),
    "tuple" => cx.tuple_type(&s.list(s.ty())),
    "vector" => cx.scalable_vector_type(&s.shape(), &s.list(true), s.ty())?,
    "tensor" => cx.tensor_type(Some(&s.shape()), s.ty(), Some(s.attr()))?,
    "unranked tensor" => cx.tensor_type(None, s.ty(), None)?,
    "memref" => {
        let layout = cx.strided_layout_attr(0, &s.shape());
        cx.memref_type(Some(&s.shape()), s.ty(), Some(layout), Some(s.name()))?
    },
    "opaque type" => {
        let data = format!("{}<{}>", s.text(), "\0,".repeat(s.len));
        cx.opaque_type_with_parts("toy", &data, &s.list(s.attr().into()))?
    },
    "literal struct" => cx.literal_struct(&s.list(s.ty()), true),
    "identified struct" => {
        let ty = cx.identified_struct(&s.text());
        cx.set_struct_body(ty, &s.uneven(ty, s.ty()), true)?;
        ty
    },
    "opaque struct" => cx.opaque_struct(&format!("opaque {}", s.text()))?,
    "fresh struct" => cx.fresh_struct(&format!("fresh {}", s.text()), &s.list(s.ty()), false)?,
    "mutable type" => {
        let bag = cx.dialect_type(&Bag(s.number << 16 | s.len, Mutable::default()))?;
        cx.mutate::<Bag, _>(bag, |types| *types = s.uneven(bag, s.ty()))?;
        bag
    },
    "unit" => cx.unit_attr(),
    "integer" => s.attr(),
    "big integer" => {
        let value = BigInt::from(s.number + 1) << (64 * s.len - 1);
        cx.big_integer_attr(signless(cx, 1 << 20), &value)?
    },
    "float" => cx.float_attr(cx.float_type(FloatType::F128), s.number as f64)?,
    "string" => cx.typed_string_attr(s.text(), s.ty()),
    "type" => cx.type_attr(s.ty()),
    "array" => cx.array_attr(&s.list(s.attr())),
    "dense array" => cx.dense_i64_array_attr(&s.shape()),
    "dense elements" => s.dense(s.number as i64 + 1)?,
    "dense strings" => {
        let ty = s.tensor(cx.opaque_type("toy", "string")?)?;
        cx.dense_strings_attr(ty, &s.uneven(s.name(), cx.string_attr("")))?
    },
    "sparse" => {
        let values = s.dense(s.number as i64 + 1)?;
        cx.sparse_elements_attr(s.tensor(cx.i64_type())?, s.dense(0)?, values)?
    },
    "resource" => cx.dense_resource_attr(s.tensor(s.ty())?, s.name())?,
    "dictionary" => {
        let entries = (0..s.len).map(|at| named(cx, &at.to_string(), s.attr()));
        cx.dictionary_attr(&Vec::from_iter(entries))?
    },
    "symbol" => cx.symbol_ref_attr(s.name(), &s.list(s.name()))?,
    "affine map" => cx.affine_map_attr(1, 10, &s.list(s.expr()))?,
    "affine set" => {
        let constraint = AffineConstraint { expr: s.expr(), is_equality: true };
        cx.affine_set_attr(1, 10, &s.list(constraint))?
    },
    "strided layout" => cx.strided_layout_attr(1, &s.shape()),
    "distinct" => cx.distinct_attr(s.attr()),
    "opaque attribute" => {
        let data = format!("{}<{}>", s.text(), "\0,".repeat(s.len));
        cx.opaque_attr_with_parts("toy", &data, &s.list(s.ty().into()), Some(s.ty()))?
    },
    "unknown location" => cx.unknown_loc(),
    "file location" => s.location(s.number),
    "name location" => cx.name_loc(s.name(), s.location(0))?,
    "call site" => cx.call_site_loc(s.location(s.number), s.location(0))?,
    "fused location" => {
        let locations = Vec::from_iter((0..s.len).map(|line| s.location(line)));
        cx.fused_loc(&locations, Some(s.attr()))?
    },
    "singleton" => cx.dialect_attr(&Singleton::<1>)?,
    "own attribute" => cx.dialect_attr(&Note {
        text: s.text(),
        author: cx.intern("me"),
        about: cx.operation_name("toy.op"),
        expr: s.expr(),
        types: cx.intern(&[s.ty()][..]),
        tags: [s.attr()].into(),
    })?,
};

/// A short and a long value of each kind, in the order of [`KINDS`].
pub fn of_every_kind(cx: &IrContext, number: usize) -> Vec<Part> {
    let pair =
        |&(_, make): &(_, Make)| [1, 9].map(|len| make(cx, Sample { cx, number, len }).unwrap());
    KINDS.iter().flat_map(pair).collect()
}

/// Checks that `parts` are what [`of_every_kind`] gives, and print as `texts`.
#[track_caller]
pub fn assert_every_kind(cx: &IrContext, number: usize, parts: &[Part], texts: &[String]) {
    assert_eq!(texts_of(cx, parts), texts);
    for (at, again) in of_every_kind(cx, number).into_iter().enumerate() {
        let name = KINDS[at / 2].0;
        let is_always_new = matches!(name, "fresh struct" | "distinct");
        assert_eq!(parts[at] != again, is_always_new, "{name}");
    }
}

pub fn texts_of(cx: &IrContext, parts: &[Part]) -> Vec<String> {
    let text = |&part| match part {
        Part::Type(ty) => ty.display(cx).to_string(),
        Part::Attribute(attr) => attr.display(cx).to_string(),
    };
    parts.iter().map(text).collect()
}
