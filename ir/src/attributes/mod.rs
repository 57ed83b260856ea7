//! Attributes: the handle, its kinds, and how each kind is stored.

mod build;
mod dense;
mod dictionary;
mod elements;
mod float;
mod integer;
mod location;
mod number;
mod small_float;
mod views;

use smallvec::SmallVec;

pub(crate) use self::build::CommonAttributes;
pub(crate) use self::dense::Packing;
pub use self::dense::{DenseArrayAttr, DenseElementsAttr};
pub use self::dictionary::{DictionaryAttr, NamedAttribute};
pub(crate) use self::elements::static_layout;
pub use self::elements::{DenseResourceAttr, DenseStringsAttr, SparseElementsAttr};
pub use self::float::FloatAttr;
use self::integer::Big;
pub use self::integer::{IntegerAttr, IntegerValue};
pub use self::location::{CallSiteLoc, FileLoc, FusedLoc, NameLoc, UnknownLoc};
pub use self::number::Number;
pub use self::views::*;
use crate::custom::Erased;
use crate::dialect::namespace_of;
use crate::error::ensure;
use crate::kinds::kinds;
use crate::opaque::check_opaque;
use crate::part::parts;
use crate::{
    AffineExpr, DialectValue, Error, IrContext, LoadedDialect, OpaqueAttr, Part, Result, Type,
};

// The inline capacities are the greatest that keep an entry at 48 bytes.
#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<StoredAttribute>() == 48);

kinds! {
    /// An interned constant. Locations are attributes too.
    ///
    /// ```
    /// use uniquer_ir::{IntegerAttr, IrContext};
    ///
    /// let cx = IrContext::new();
    /// let all_ones = cx.integer_attr(cx.i8_type(), 255)?;
    /// assert_eq!(all_ones, cx.integer_attr(cx.i8_type(), -1)?);
    /// assert_eq!(all_ones.cast::<IntegerAttr>(&cx).unwrap().value.to_i64(), Some(-1));
    /// assert_eq!(all_ones.display(&cx).to_string(), "-1 : i8");
    /// # Ok::<(), uniquer_ir::Error>(())
    /// ```
    handle Attribute;
    /// The kind of an [`Attribute`], with its parameters.
    views AttrKind<'a>;
    stored StoredAttribute;
    plain {
        /// `unit`
        Unit(UnitAttr),
        /// `1.5 : f32`
        Float(FloatAttr),
        /// `i32`
        Type(TypeAttr),
        /// `distinct[0]<1>`
        Distinct(DistinctAttr),
        /// `sparse<[[0, 1]], [7]> : tensor<2x2xi32>`
        SparseElements(SparseElementsAttr),
        /// `dense_resource<weights> : tensor<2xf32>`
        DenseResource(DenseResourceAttr),
        /// `loc(unknown)`
        UnknownLoc(UnknownLoc),
        /// `loc("x"("a.c":1:2))`
        NameLoc(NameLoc),
        /// `loc(callsite("f" at "g"))`
        CallSiteLoc(CallSiteLoc),
    }
    borrowed {
        /// `1 : i32`, `true`
        Integer(IntegerAttr<'a>) from key {
            ty: Type = key.ty,
            small: i64 = key.value.to_i64().unwrap_or(0),
            big: Option<Box<Big>> = key.value.as_big().map(|big| Box::new(Big(big.clone()))),
        } => IntegerAttr {
            ty: *ty,
            value: big.as_ref().map_or(IntegerValue::Small(*small), |big| IntegerValue::Big(&big.0)),
        },
        /// `"text"`
        String(StringAttr<'a>) from key {
            bytes: SmallVec<u8, 24> = SmallVec::from(key.bytes),
            ty: Option<Type> = key.ty,
        } => StringAttr { bytes, ty: *ty },
        /// `[1, "a"]`
        Array(ArrayAttr<'a>) from key {
            elements: SmallVec<Attribute, 4> = SmallVec::from(key.elements),
        } => ArrayAttr { elements },
        /// `array<i32: 1, 2>`
        DenseArray(DenseArrayAttr<'a>) from key {
            element: Type = key.element,
            data: SmallVec<u8, 24> = SmallVec::from(key.data),
        } => DenseArrayAttr { element: *element, data },
        /// `dense<[1, 2]> : tensor<2xi32>`
        DenseElements(DenseElementsAttr<'a>) from key {
            ty: Type = key.ty,
            data: SmallVec<u8, 24> = SmallVec::from(key.data),
        } => DenseElementsAttr { ty: *ty, data },
        /// `dense<["a", "b"]> : tensor<2x!toy.string>`
        DenseStrings(DenseStringsAttr<'a>) from key {
            ty: Type = key.ty,
            strings: Box<[Attribute]> = key.strings.into(),
        } => DenseStringsAttr { ty: *ty, strings },
        /// `{a = 1, b}`
        Dictionary(DictionaryAttr<'a>) from key {
            entries: SmallVec<NamedAttribute, 2> = SmallVec::from(key.entries),
        } => DictionaryAttr { entries },
        /// `@outer::@inner`
        SymbolRef(SymbolRefAttr<'a>) from key {
            root: Attribute = key.root,
            nested: Box<[Attribute]> = key.nested.into(),
        } => SymbolRefAttr { root: *root, nested },
        /// `affine_map<(d0)[s0] -> (d0 + s0)>`
        AffineMap(AffineMap<'a>) from key {
            dims: u32 = key.dims,
            symbols: u32 = key.symbols,
            results: SmallVec<AffineExpr, 3> = SmallVec::from(key.results),
        } => AffineMap { dims: *dims, symbols: *symbols, results },
        /// `affine_set<(d0)[s0] : (d0 - s0 >= 0)>`
        AffineSet(AffineSet<'a>) from key {
            dims: u32 = key.dims,
            symbols: u32 = key.symbols,
            constraints: Box<[AffineConstraint]> = key.constraints.into(),
        } => AffineSet { dims: *dims, symbols: *symbols, constraints },
        /// `strided<[4, 1], offset: ?>`
        StridedLayout(StridedLayoutAttr<'a>) from key {
            offset: i64 = key.offset,
            strides: SmallVec<i64, 3> = SmallVec::from(key.strides),
        } => StridedLayoutAttr { offset: *offset, strides },
        /// `#unknown.flag<1>`
        Opaque(OpaqueAttr<'a>) from key {
            text: Box<str> = [key.dialect, key.data].concat().into(),
            dialect_length: u32 = key.dialect.len() as u32,
            parts: Box<[Part]> = key.parts.into(),
            ty: Option<Type> = key.ty,
        } => {
            let (dialect, data) = text.split_at(*dialect_length as usize);
            OpaqueAttr { dialect, data, parts, ty: *ty }
        },
        /// `loc("a.c":1:2)`
        FileLoc(FileLoc<'a>) from key {
            file: Attribute = key.file,
            coordinates: SmallVec<u32, 4> = SmallVec::from(key.coordinates),
        } => FileLoc { file: *file, coordinates },
        /// `loc(fused["a.c":1:2, "b.c":3:4])`
        FusedLoc(FusedLoc<'a>) from key {
            locations: SmallVec<Attribute, 3> = SmallVec::from(key.locations),
            metadata: Option<Attribute> = key.metadata,
        } => FusedLoc { locations, metadata: *metadata },
        /// A kind that a dialect added.
        Dialect(DialectValue<'a>) from key {
            value: Box<dyn Erased> = key.0.boxed(),
        } => DialectValue(&**value),
    }
}

impl StoredAttribute {
    fn emptied(&self) -> Option<Self> {
        let Self::Dialect { value } = self else {
            return None;
        };
        value.emptied().map(|value| Self::Dialect { value })
    }

    fn fill(&self, complete: &Self, is_frozen: bool) -> bool {
        matches!((self, complete), (Self::Dialect { value }, Self::Dialect { value: complete })
            if value.fill(&**complete, is_frozen))
    }
}

impl Attribute {
    /// The type of a number, of elements, or of a string or opaque attribute that has one.
    #[inline]
    pub fn ty(self, cx: &IrContext) -> Option<Type> {
        self.kind(cx).ty()
    }

    /// The bytes of a string.
    #[inline]
    pub fn as_bytes(self, cx: &IrContext) -> Option<&[u8]> {
        self.cast::<StringAttr<'_>>(cx).map(|string| string.bytes)
    }

    /// The text of a string that is UTF-8.
    #[inline]
    pub fn as_str(self, cx: &IrContext) -> Option<&str> {
        str::from_utf8(self.as_bytes(cx)?).ok()
    }

    /// Whether this is a location of any kind.
    pub fn is_location(self, cx: &IrContext) -> bool {
        self.kind(cx).is_location()
    }

    /// The namespace of the dialect that the attribute belongs to: `builtin`, or what an opaque
    /// attribute or a dialect's kind names.
    pub fn dialect_namespace(self, cx: &IrContext) -> &str {
        match self.kind(cx) {
            AttrKind::Opaque(opaque) => opaque.dialect,
            AttrKind::Dialect(value) => value.dialect(),
            _ => "builtin",
        }
    }

    /// For a string such as `"llvm.noalias"`, the dialect that its prefix names, once that is loaded.
    pub fn referenced_dialect(self, cx: &IrContext) -> Option<LoadedDialect<'_>> {
        cx.loaded_dialect(namespace_of(self.as_bytes(cx)?)?)
    }

    /// The bytes of an attribute that must be a string, because it is the given `role` of another.
    #[inline]
    fn expect_string<'c>(self, cx: &'c IrContext, role: &str) -> Result<&'c [u8]> {
        match cx.resolve(self.0)? {
            StoredAttribute::String { bytes, .. } => Ok(bytes),
            _ => Err(self.not_a_string(cx, role)),
        }
    }

    #[cold]
    fn not_a_string(self, cx: &IrContext, role: &str) -> Error {
        Error::invalid(format_args!(
            "{role} must be a string, not {}",
            self.brief(cx)
        ))
    }
}

impl AttrKind<'_> {
    #[inline]
    pub(crate) fn ty(self) -> Option<Type> {
        match self {
            Self::Integer(IntegerAttr { ty, .. })
            | Self::Float(FloatAttr { ty, .. })
            | Self::DenseElements(DenseElementsAttr { ty, .. })
            | Self::DenseStrings(DenseStringsAttr { ty, .. })
            | Self::SparseElements(SparseElementsAttr { ty, .. })
            | Self::DenseResource(DenseResourceAttr { ty, .. }) => Some(ty),
            Self::String(StringAttr { ty, .. }) | Self::Opaque(OpaqueAttr { ty, .. }) => ty,
            _ => None,
        }
    }

    /// Whether this is a location of any kind.
    pub fn is_location(self) -> bool {
        use AttrKind::{CallSiteLoc, FileLoc, FusedLoc, NameLoc, UnknownLoc};
        matches!(
            self,
            UnknownLoc(_) | FileLoc(_) | FusedLoc(_) | NameLoc(_) | CallSiteLoc(_)
        )
    }

    #[inline(always)]
    pub(crate) fn for_each_child(self, mut visit: impl FnMut(Part)) {
        match self {
            Self::Unit(_) | Self::UnknownLoc(_) | Self::StridedLayout(_) => {}
            Self::AffineMap(_) | Self::AffineSet(_) => {}
            Self::Integer(IntegerAttr { ty, .. })
            | Self::Float(FloatAttr { ty, .. })
            | Self::Type(TypeAttr { ty })
            | Self::DenseArray(DenseArrayAttr { element: ty, .. })
            | Self::DenseElements(DenseElementsAttr { ty, .. }) => visit(ty.into()),
            Self::String(StringAttr { ty, .. }) => parts(&ty).for_each(visit),
            Self::Opaque(opaque) => parts(opaque.parts).chain(parts(&opaque.ty)).for_each(visit),
            Self::DenseStrings(dense) => parts(dense.strings)
                .chain([dense.ty.into()])
                .for_each(visit),
            Self::SparseElements(sparse) => {
                parts(&[sparse.indices, sparse.values])
                    .chain([sparse.ty.into()])
                    .for_each(visit);
            }
            Self::DenseResource(resource) => {
                visit(resource.key.into());
                visit(resource.ty.into());
            }
            Self::Distinct(DistinctAttr {
                referenced: child, ..
            })
            | Self::FileLoc(FileLoc { file: child, .. }) => visit(child.into()),
            Self::NameLoc(NameLoc {
                name: first,
                child: second,
            })
            | Self::CallSiteLoc(CallSiteLoc {
                callee: first,
                caller: second,
            }) => {
                parts(&[first, second]).for_each(visit);
            }
            Self::Array(array) => parts(array.elements).for_each(visit),
            Self::Dictionary(dictionary) => {
                for entry in dictionary.entries {
                    visit(entry.name.into());
                    visit(entry.value.into());
                }
            }
            Self::SymbolRef(symbol) => {
                visit(symbol.root.into());
                parts(symbol.nested).for_each(visit);
            }
            Self::FusedLoc(fused) => parts(&fused.metadata)
                .chain(parts(fused.locations))
                .for_each(visit),
            Self::Dialect(value) => value.0.for_each_child(&mut visit),
        }
    }

    /// Runs after the children are known to belong to `cx`. Kinds that are brought to a canonical
    /// form before their lookup are checked there.
    #[inline(always)]
    fn verify(self, cx: &IrContext) -> Result<()> {
        match self {
            Self::SymbolRef(symbol) => {
                for name in std::iter::once(&symbol.root).chain(symbol.nested) {
                    name.expect_string(cx, "a symbol's name")?;
                }
            }
            Self::AffineMap(map) => {
                for &result in map.results {
                    result.check_variables(cx, map.dims, map.symbols)?;
                }
            }
            Self::AffineSet(set) => {
                for constraint in set.constraints {
                    constraint.expr.check_variables(cx, set.dims, set.symbols)?;
                }
            }
            Self::FileLoc(location) => {
                location.file.expect_string(cx, "a location's file")?;
                let count = location.coordinates.len();
                ensure!(
                    count <= 4,
                    "a file location has at most 4 coordinates, not {count}"
                );
            }
            Self::NameLoc(location) => {
                location.name.expect_string(cx, "a location's name")?;
                location::expect_location(cx, location.child)?;
            }
            Self::CallSiteLoc(location) => {
                location::expect_location(cx, location.callee)?;
                location::expect_location(cx, location.caller)?;
            }
            Self::Float(float) => float.verify(cx)?,
            Self::DenseArray(array) => array.verify(cx)?,
            Self::DenseStrings(dense) => dense.verify(cx)?,
            Self::SparseElements(sparse) => sparse.verify(cx)?,
            Self::DenseResource(resource) => resource.verify(cx)?,
            Self::Opaque(opaque) => check_opaque(opaque.dialect, opaque.data, opaque.parts)?,
            Self::Dialect(value) => value.0.verify(cx)?,
            _ => {}
        }
        Ok(())
    }
}
