//! Values that hold handles: the trait that finds them, and the walks that rest on it.
//!
//! A [`walk`] computes one number for each value that the roots reach, parts first. Collecting,
//! importing, saving and loading are all one [`copy`], whose number is the value's new handle. The
//! [`printer`] has the other walk, whose number is a digest that puts a map's keys in a fixed order.

mod copy;
mod dynamic;
mod impls;
mod kind;
mod mapper;
mod memo;
mod owners;
mod printer;
mod schema;
mod target;
mod walk;

use core::fmt;

#[cfg(feature = "serde")]
pub(crate) use self::copy::{Foreign, copy};
pub use self::dynamic::{DynMapper, HandleType};
pub use self::kind::TraceKind;
pub use self::mapper::Mapper;
pub use self::owners::HandleOwner;
pub use self::printer::Printer;
pub use self::schema::Schema;
#[cfg(feature = "serde")]
pub(crate) use self::target::Fresh;

/// A value whose handles the library can find, and so [collect](crate::Context::collect),
/// [import](crate::Context::import), [print](crate::Context::debug) and save.
///
/// Derive it, with the feature `derive`. It is implemented for handles, symbols, primitives, text, tuples
/// and the standard containers. Maps and sets are rebuilt, so their keys may be handles.
///
/// ```
/// use uniquer::{Context, Id, Trace};
///
/// #[derive(Clone, PartialEq, Eq, Hash, Trace)]
/// enum Ty { Int(u32), Named(Id<str>), Fn(Id<[Id<Ty>]>, Id<Ty>) }
///
/// let mut cx = Context::new();
/// let (int, named) = (cx.intern(&Ty::Int(32)), cx.intern(&Ty::Named(cx.intern_str("x"))));
/// let mut roots = vec![cx.intern(&Ty::Fn(cx.intern_slice(&[int, named]), int))];
/// cx.intern(&Ty::Int(64));
///
/// cx.collect(&mut roots);
/// assert_eq!(cx.len::<Ty>(), 3);
/// assert_eq!(format!("{:?}", cx.debug(&roots[0])), r#"Fn([Int(32), Named("x")], Int(32))"#);
/// ```
///
/// The trait is safe. A handle that an implementation misses is not rewritten, and is refused afterwards.
///
/// # By hand
///
/// Pass each call on to the fields:
///
/// ```
/// use std::fmt;
/// use uniquer::{Id, Mapper, Printer, Schema, Trace};
///
/// struct Name(Id<str>);
///
/// impl Trace for Name {
///     fn map_handles(&self, mapper: &impl Mapper) -> Self {
///         Self(self.0.map_handles(mapper))
///     }
///
///     fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
///         f.debug_tuple("Name").field(&printer.debug(&self.0)).finish()
///     }
///
///     fn describe(schema: &mut Schema) {
///         schema.define::<Self>("Name", Id::<str>::describe);
///     }
/// }
///
/// let mut cx = uniquer::Context::new();
/// let mut name = Name(cx.intern_str("x"));
/// cx.collect(&mut name);
/// assert_eq!(format!("{:?}", cx.debug(&name)), r#"Name("x")"#);
/// ```
///
/// # Cycles
///
/// An interned value can be a part of itself through a *cell*: a field that is set after interning, and
/// that `Hash` and `Eq` ignore. Such a type implements the trait by hand, with
/// [`without_cells`](Self::without_cells) and [`fill_cells`](Self::fill_cells). Its copy is then stored
/// with empty cells, and these are filled once all that they reach has a handle.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say where its handles are",
    note = "derive `Trace` for it, or if it holds no handle, mark the field `#[trace(skip)]`"
)]
pub trait Trace {
    /// A copy in which `mapper` has replaced every handle. It may be called twice on one value, and the
    /// first result dropped.
    #[must_use]
    fn map_handles(&self, mapper: &impl Mapper) -> Self
    where
        Self: Sized;

    /// As `Debug::fmt`, with each field passed through `printer`. What it writes also orders the keys of
    /// a map, so it should tell unequal values apart.
    ///
    /// # Errors
    /// Those of `f`.
    fn fmt_resolved(&self, printer: &Printer<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result;

    /// Writes the type's layout. Saved data loads only into a type that writes the same.
    fn describe(schema: &mut Schema);

    /// An equal value with empty [cells](Self#cycles), if this one has cells. Only an interned value is
    /// asked, and not its fields.
    #[inline]
    fn without_cells(&self) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }

    /// Moves what is in the cells of `complete` to those of `self`, which is the equal value that the
    /// destination stores. It gives false, and so [`TraceError::Conflict`](crate::TraceError::Conflict),
    /// if the two disagree.
    ///
    /// In an import `self` may have been there before, and other threads may be using it. If it
    /// `is_frozen`, it belongs to a scope's base and must not change, since that outlives the scope.
    #[expect(unused_variables, reason = "the names are for the reader")]
    fn fill_cells(&self, complete: Self, is_frozen: bool) -> bool
    where
        Self: Sized,
    {
        true
    }
}
