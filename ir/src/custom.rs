//! Kinds of type and attribute that a user's dialect adds.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::hash::{Hash, Hasher};

use uniquer::{DynMapper, Equivalent, Mapper, Schema, Trace, TraceError};

use crate::attributes::StoredAttribute;
use crate::dialect::check_namespace;
use crate::kinds::Key;
use crate::memory::Owning;
use crate::tracer::with_dyn_mapper;
use crate::types::StoredType;
use crate::{Attribute, Cast, IrContext, Part, Printer, Result, Tracer, Type};

/// A kind of type or attribute that a dialect adds. It needs no registration.
///
/// The value's fields are the kind's parameters, so a unit struct is a singleton. Override
/// [`verify`](Self::verify) for a checked kind, and see [`MutableKind`](crate::MutableKind) for a
/// mutable one.
///
/// ```
/// use uniquer_ir::{DialectKind, IrContext, Printer, Type};
///
/// #[derive(Clone, Debug, PartialEq, Eq, Hash)]
/// struct Pointer(Type);
///
/// impl DialectKind for Pointer {
///     type Handle = Type;
///     const DIALECT: &'static str = "toy";
///
///     fn print(&self, p: &mut Printer<'_>) {
///         p.text("ptr<").ty(self.0).text(">");
///     }
/// }
///
/// let cx = IrContext::new();
/// let pointer = cx.dialect_type(&Pointer(cx.i8_type()))?;
/// assert_eq!(pointer.cast::<&Pointer>(&cx), Some(&Pointer(cx.i8_type())));
/// assert_eq!(pointer.display(&cx).to_string(), "!toy.ptr<i8>");
/// # Ok::<(), uniquer_ir::Error>(())
/// ```
pub trait DialectKind: Clone + Eq + Hash + fmt::Debug + Send + Sync + 'static {
    /// [`Type`] or [`Attribute`].
    type Handle: Copy + Into<Part>;

    /// The namespace of the dialect.
    const DIALECT: &'static str;

    /// How to find the value's handles. Without one, a collection or an import that reaches the value fails,
    /// unless the kind has no fields.
    const TRACER: Option<Tracer<Self>> = None;

    /// Prints what follows `!dialect.` or `#dialect.`.
    fn print(&self, p: &mut Printer<'_>);

    /// Prints the same where a mutable value is met inside itself.
    fn print_recursive(&self, p: &mut Printer<'_>) {
        p.text("recursive");
    }

    /// Checks the parameters, before a value is interned for the first time.
    fn verify(&self, _cx: &IrContext) -> Result<()> {
        Ok(())
    }

    /// Visits the types and attributes among the parameters. Those visited are checked to belong to
    /// the context, and are seen by [`Part::for_each_child`].
    fn for_each_child(&self, _visit: &mut dyn FnMut(Part)) {}

    /// The bytes that the value owns on the heap, for the context's memory figures and limit. It is asked
    /// when a value is stored or mutated, and never by a lookup. The value's own size is counted already.
    fn owned_bytes(&self) -> usize {
        0
    }
}

/// [`DialectKind`] without its Rust type.
pub(crate) trait Erased: Any + fmt::Debug + Send + Sync {
    fn dialect(&self) -> &'static str;
    fn print(&self, p: &mut Printer<'_>, recursive: bool);
    fn verify(&self, cx: &IrContext) -> Result<()>;
    fn for_each_child(&self, visit: &mut dyn FnMut(Part));
    fn hash(&self, state: &mut dyn Hasher);
    fn equals(&self, other: &dyn Any) -> bool;
    fn boxed(&self) -> Box<dyn Erased>;
    fn owned_bytes(&self) -> usize;
    fn mapped(&self, mapper: &DynMapper<'_>) -> Box<dyn Erased>;
    fn show(&self, printer: &uniquer::Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result;
    fn emptied(&self) -> Option<Box<dyn Erased>>;
    fn fill(&self, complete: &dyn Any, is_frozen: bool) -> bool;
}

impl<K: DialectKind> Erased for K {
    fn dialect(&self) -> &'static str {
        K::DIALECT
    }

    fn print(&self, p: &mut Printer<'_>, recursive: bool) {
        if recursive {
            self.print_recursive(p);
        } else {
            DialectKind::print(self, p);
        }
    }

    fn verify(&self, cx: &IrContext) -> Result<()> {
        check_namespace(K::DIALECT)?;
        DialectKind::verify(self, cx)
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Part)) {
        DialectKind::for_each_child(self, visit);
    }

    fn hash(&self, mut state: &mut dyn Hasher) {
        Typed(self).hash(&mut state);
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn boxed(&self) -> Box<dyn Erased> {
        Box::new(self.clone())
    }

    fn owned_bytes(&self) -> usize {
        DialectKind::owned_bytes(self)
    }

    fn mapped(&self, mapper: &DynMapper<'_>) -> Box<dyn Erased> {
        if let Some(tracer) = K::TRACER {
            return Box::new((tracer.map_handles)(self, mapper));
        }
        if size_of::<K>() > 0 {
            let type_name = type_name::<K>();
            mapper.fail(TraceError::Untraceable { type_name });
        }
        self.boxed()
    }

    fn show(&self, printer: &uniquer::Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match K::TRACER {
            Some(tracer) => (tracer.fmt_resolved)(self, printer, f),
            None => self.fmt(f),
        }
    }

    fn emptied(&self) -> Option<Box<dyn Erased>> {
        Some(Box::new((K::TRACER?.without_cells)(self)?))
    }

    fn fill(&self, complete: &dyn Any, is_frozen: bool) -> bool {
        (K::TRACER.zip(complete.downcast_ref()))
            .is_some_and(|(tracer, complete)| (tracer.fill_cells)(self, complete, is_frozen))
    }
}

impl Owning for dyn Erased {
    fn owned_bytes(&self) -> usize {
        Erased::owned_bytes(self)
    }
}

impl Trace for Box<dyn Erased> {
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        with_dyn_mapper(mapper, |mapper| self.mapped(mapper))
    }

    fn fmt_resolved(
        &self,
        printer: &uniquer::Printer<'_>,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        self.show(printer, f)
    }

    fn describe(schema: &mut Schema) {
        schema.write("DialectKind");
    }
}

/// The key of a lookup, which knows its kind and so hashes and compares without virtual calls to it.
struct Typed<'a, K>(&'a K);

impl<K> Clone for Typed<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Typed<'_, K> {}

impl<K: DialectKind> Hash for Typed<'_, K> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        (TypeId::of::<K>(), self.0).hash(state);
    }
}

macro_rules! typed_keys {
    ($($Stored:ident),*) => {$(
        impl<K: DialectKind> Equivalent<$Stored> for Typed<'_, K> {
            #[inline]
            fn equivalent(&self, stored: &$Stored) -> bool {
                matches!(stored, $Stored::Dialect { value } if self.0.equals(&**value))
            }
        }

        impl<K: DialectKind> Key<$Stored> for Typed<'_, K> {
            fn store(self, cx: &IrContext) -> Result<$Stored> {
                DialectValue(self.0).store(cx)
            }
        }
    )*};
}

typed_keys!(StoredType, StoredAttribute);

/// A value of some [`DialectKind`].
#[derive(Clone, Copy, Debug)]
pub struct DialectValue<'a>(pub(crate) &'a dyn Erased);

impl<'a> DialectValue<'a> {
    /// The namespace of the kind's dialect.
    pub fn dialect(self) -> &'static str {
        self.0.dialect()
    }

    /// The value, if its kind is `K`.
    pub fn downcast<K: DialectKind>(self) -> Option<&'a K> {
        (self.0 as &dyn Any).downcast_ref()
    }
}

impl PartialEq for DialectValue<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other.0)
    }
}

impl Eq for DialectValue<'_> {}

impl Hash for DialectValue<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Erased::hash(self.0, state);
    }
}

impl<'c, K: DialectKind> Cast<'c, K::Handle> for &'c K {
    fn cast(handle: K::Handle, cx: &'c IrContext) -> Option<Self> {
        let value: DialectValue<'c> = match handle.into() {
            Part::Type(ty) => ty.cast(cx)?,
            Part::Attribute(attr) => attr.cast(cx)?,
        };
        value.downcast()
    }
}

/// # Kinds that dialects add
impl IrContext {
    /// The type with these parameters, or the error of [`DialectKind::verify`].
    #[inline]
    pub fn dialect_type<K: DialectKind<Handle = Type>>(&self, value: &K) -> Result<Type> {
        Type::get(self, Typed(value))
    }

    /// The attribute with these parameters, or the error of [`DialectKind::verify`].
    #[inline]
    pub fn dialect_attr<K: DialectKind<Handle = Attribute>>(&self, value: &K) -> Result<Attribute> {
        Attribute::get(self, Typed(value))
    }
}
