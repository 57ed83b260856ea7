//! Types and attributes of dialects that the program does not know: text with handles in it.

use crate::dialect::{check_namespace, check_opaque_data, is_mnemonic_form};
use crate::error::ensure;
use crate::kinds::eq_by_fields;
use crate::{Attribute, IrContext, Part, Result, Type, TypeKind};

/// Marks the place of a type or attribute in the data of an opaque one.
pub const HOLE: char = '\0';

/// A type of a dialect that the program does not know.
#[derive(Clone, Copy, Debug)]
pub struct OpaqueType<'a> {
    /// The dialect's namespace.
    pub dialect: &'a str,
    /// What follows `!dialect.`, or stands inside `!dialect<>`, with a [`HOLE`] for each part.
    pub data: &'a str,
    /// The types and attributes that fill the holes, in order.
    pub parts: &'a [Part],
}

eq_by_fields!(OpaqueType { dialect, data; parts });

impl OpaqueType<'_> {
    /// Whether this is a struct, array or function type of the `llvm` dialect, in which that
    /// dialect's other types are written without `!llvm.`.
    pub fn is_llvm_aggregate(self) -> bool {
        let mut words = self
            .data
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        self.dialect == "llvm" && matches!(words.next(), Some("struct" | "array" | "func"))
    }
}

/// An attribute of a dialect that the program does not know.
#[derive(Clone, Copy, Debug)]
pub struct OpaqueAttr<'a> {
    /// The dialect's namespace.
    pub dialect: &'a str,
    /// What follows `#dialect.`, or stands inside `#dialect<>`, with a [`HOLE`] for each part.
    pub data: &'a str,
    /// The types and attributes that fill the holes, in order.
    pub parts: &'a [Part],
    /// The type, unless it is the default, `none`.
    pub ty: Option<Type>,
}

eq_by_fields!(OpaqueAttr { dialect, data, ty; parts });

pub(crate) fn check_opaque(dialect: &str, data: &str, parts: &[Part]) -> Result<()> {
    check_namespace(dialect)?;
    ensure!(
        u32::try_from(dialect.len()).is_ok(),
        "a namespace has at most {} bytes",
        u32::MAX
    );
    if parts.is_empty() {
        return check_opaque_data(dialect, data, 0);
    }
    let (holes, parts) = (data.matches(HOLE).count(), parts.len());
    ensure!(
        holes == parts,
        "the data of an opaque `{dialect}` value has {holes} holes for {parts} parts"
    );
    check_opaque_data(dialect, data, holes)
}

/// # Opaque types and attributes
///
/// The brackets and quotes in `data` must balance, so that it cannot end the value when printed.
impl IrContext {
    /// A type of an unknown dialect: `!toy.array<4>` has the data `array<4>`.
    pub fn opaque_type(&self, dialect: &str, data: &str) -> Result<Type> {
        self.opaque_type_with_parts(dialect, data, &[])
    }

    /// A type of an unknown dialect that refers to other types and attributes, and shares them.
    /// `data` has a [`HOLE`] for each, outside its strings.
    ///
    /// ```
    /// let cx = uniquer_ir::IrContext::new();
    /// let row = cx.opaque_type_with_parts("toy", "array<4 x \0>", &[cx.f32_type().into()])?;
    /// let pair = cx.opaque_type_with_parts("toy", "pair<\0, \0>", &[row.into(); 2])?;
    /// let text = "!toy.pair<!toy.array<4 x f32>, !toy.array<4 x f32>>";
    /// assert_eq!(pair.display(&cx).to_string(), text);
    /// # Ok::<(), uniquer_ir::Error>(())
    /// ```
    pub fn opaque_type_with_parts(
        &self,
        dialect: &str,
        data: &str,
        parts: &[Part],
    ) -> Result<Type> {
        ensure!(
            dialect != "builtin",
            "an opaque type cannot belong to the `builtin` dialect"
        );
        Type::get(
            self,
            OpaqueType {
                dialect,
                data,
                parts,
            },
        )
    }

    /// An attribute of an unknown dialect: `#toy.flag<1>` has the data `flag<1>`.
    ///
    /// Only its dialect knows the shape of an opaque type, so elements of one are text too:
    /// `dense<[1, 2]> : !toy.pair` has the dialect `builtin` and the data `dense<[1, 2]>`.
    pub fn opaque_attr(&self, dialect: &str, data: &str, ty: Option<Type>) -> Result<Attribute> {
        self.opaque_attr_with_parts(dialect, data, &[], ty)
    }

    /// As [`opaque_type_with_parts`](Self::opaque_type_with_parts), for an attribute.
    pub fn opaque_attr_with_parts(
        &self,
        dialect: &str,
        data: &str,
        parts: &[Part],
        ty: Option<Type>,
    ) -> Result<Attribute> {
        let ty = self.unless_none(ty);
        if dialect == "builtin" {
            let keyword = data.split_once('<').map(|(keyword, _)| keyword);
            ensure!(
                matches!(keyword, Some("dense" | "dense_resource" | "sparse"))
                    && is_mnemonic_form(data)
                    && matches!(
                        ty.map(|ty| ty.try_kind(self)).transpose()?,
                        Some(TypeKind::Opaque(_))
                    ),
                "an opaque attribute of the `builtin` dialect must be elements of an opaque type"
            );
        }
        Attribute::get(
            self,
            OpaqueAttr {
                dialect,
                data,
                parts,
                ty,
            },
        )
    }
}
