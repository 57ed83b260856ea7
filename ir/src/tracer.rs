//! How the values of a user's kinds and dialects take part in a collection or an import.

use std::fmt;
use std::mem;

use uniquer::{DynMapper, HandleType, Mapper, Printer, Trace};

use crate::affine::Node;
use crate::attributes::StoredAttribute;
use crate::types::StoredType;
use crate::{Attribute, MutableKind, Type};

/// Finds the handles in a [`DialectKind`](crate::DialectKind) or a [`Dialect`](crate::Dialect), so that it
/// can be [collected](crate::IrContext::collect) and [imported](crate::IrContext::import).
///
/// Those may be types, attributes, affine expressions and operation names, and `Id`s of `str`, `[Type]` and
/// `[Attribute]`. Any other `Id` makes the copy fail.
///
/// ```
/// use uniquer::Trace;
/// use uniquer_ir::{DialectKind, IrContext, Printer, Tracer, Type};
///
/// #[derive(Clone, Debug, PartialEq, Eq, Hash, Trace)]
/// struct Pointer(Type);
///
/// impl DialectKind for Pointer {
///     type Handle = Type;
///     const DIALECT: &'static str = "toy";
///     const TRACER: Option<Tracer<Self>> = Some(Tracer::new());
///
///     fn print(&self, p: &mut Printer<'_>) {
///         p.text("ptr<").ty(self.0).text(">");
///     }
/// }
///
/// let mut cx = IrContext::new();
/// let mut pointer = cx.dialect_type(&Pointer(cx.tuple_type(&[])))?;
/// cx.collect(&mut pointer);
/// assert_eq!(pointer.display(&cx).to_string(), "!toy.ptr<tuple<>>");
/// # Ok::<(), uniquer_ir::Error>(())
/// ```
pub struct Tracer<T> {
    pub(crate) map_handles: fn(&T, &DynMapper<'_>) -> T,
    pub(crate) fmt_resolved: fn(&T, &Printer<'_>, &mut fmt::Formatter<'_>) -> fmt::Result,
    pub(crate) without_cells: fn(&T) -> Option<T>,
    pub(crate) fill_cells: fn(&T, &T, bool) -> bool,
}

impl<T: Trace> Tracer<T> {
    /// Copies a value by its `Trace`.
    #[expect(clippy::new_without_default, reason = "it is for constants")]
    pub const fn new() -> Self {
        Self {
            map_handles: |value, mapper| value.map_handles(mapper),
            fmt_resolved: T::fmt_resolved,
            without_cells: |_| None,
            fill_cells: |_, _, _| true,
        }
    }

    /// As [`new`](Self::new), for a mutable kind. Its state may lead back to the value itself.
    ///
    /// The default state counts as not yet set. An import gives its state to a value that the destination
    /// has already, if that has none, and fails if it has another.
    pub const fn with_state() -> Self
    where
        T: MutableKind<State: Default + PartialEq>,
    {
        Self {
            without_cells: |value| {
                let bare = value.clone();
                bare.state().change(mem::take);
                Some(bare)
            },
            fill_cells: |stored, complete, is_frozen| {
                let (theirs, unset) = (complete.state().change(mem::take), T::State::default());
                stored.state().change(|ours| {
                    if *ours == unset && !is_frozen {
                        *ours = theirs;
                        return true;
                    }
                    theirs == unset || theirs == *ours
                })
            },
            ..Self::new()
        }
    }
}

impl<T> fmt::Debug for Tracer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracer").finish_non_exhaustive()
    }
}

/// Runs `map` with `mapper` in the form that a [`Tracer`] takes.
pub(crate) fn with_dyn_mapper<R>(mapper: &impl Mapper, map: impl FnOnce(&DynMapper<'_>) -> R) -> R {
    let types = [
        HandleType::of::<StoredType>(),
        HandleType::of::<StoredAttribute>(),
        HandleType::of::<Node>(),
        HandleType::of::<str>(),
        HandleType::of::<[Type]>(),
        HandleType::of::<[Attribute]>(),
    ];
    DynMapper::over(mapper, &types, map)
}

/// The methods of `Trace` besides `map_handles`, for what is no part of any identity and shows only a name.
macro_rules! shown_as {
    ($name:literal) => {
        fn fmt_resolved(
            &self,
            _: &uniquer::Printer<'_>,
            f: &mut std::fmt::Formatter<'_>,
        ) -> std::fmt::Result {
            f.debug_tuple($name).finish_non_exhaustive()
        }

        fn describe(schema: &mut uniquer::Schema) {
            schema.write($name);
        }
    };
}

pub(crate) use shown_as;
