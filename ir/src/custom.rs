//! Kinds of type and attribute that a user's dialect adds.

use std::any::{Any, TypeId};
use std::fmt;
use std::hash::{Hash, Hasher};

use uniquer::Equivalent;

use crate::attributes::StoredAttribute;
use crate::dialect::check_namespace;
use crate::kinds::Key;
use crate::types::StoredType;
use crate::{Attribute, Cast, IrContext, Part, Printer, Result, Type};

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
