//! What types and attributes have in common: a handle into one table, whose entries are of many kinds.
//!
//! Each kind is a small `Copy` *view* that borrows its lists. The view is both what a cast returns and
//! the key of a lookup, so a hit copies nothing. Only a miss verifies it and stores it. Making a
//! large key canonical, or comparing one, can allocate: `docs/ir.md` lists the cases.

use std::hash::Hash;

use uniquer::Equivalent;

use crate::{IrContext, Result};

/// A kind that the handle `H` can be cast to: a builtin view such as
/// [`FunctionType`](crate::FunctionType), or `&K` for a [`DialectKind`](crate::DialectKind) `K`.
pub trait Cast<'c, H>: Sized {
    /// The handle's parameters, if it is of this kind.
    fn cast(handle: H, cx: &'c IrContext) -> Option<Self>;
}

/// A view that can be looked up among the entries `S`, and become one.
pub(crate) trait Key<S>: Copy + Hash + Equivalent<S> {
    /// Verifies the view, then copies what it borrows.
    fn store(self, cx: &IrContext) -> Result<S>;
}

/// Defines a handle, the public enum of its views, and the private enum that the table stores.
///
/// A `plain` kind is stored as it is. A `borrowed` kind lists its stored fields, each with its value
/// for the view named after `from`, and then the view of those fields.
///
/// The enum of views must have the methods `for_each_child` and `verify`, and the stored one
/// `emptied` and `fill`, which are `Trace`'s two for cells. Each stored field is `Trace` and `Owning`.
macro_rules! kinds {
    (
        $(#[$handle_doc:meta])* handle $Handle:ident;
        $(#[$kind_doc:meta])* views $Kind:ident<$a:lifetime>;
        stored $Stored:ident;
        plain { $( $(#[$plain_doc:meta])* $Plain:ident($PlainView:ty), )* }
        borrowed { $(
            $(#[$doc:meta])* $Variant:ident($View:ty)
            from $key:ident { $( $field:ident: $Field:ty = $value:expr ),* $(,)? }
            => $view:expr,
        )* }
    ) => {
        $(#[$handle_doc])*
        ///
        /// Handles are ordered by [`index`](Self::index). A method panics if its context did not make
        /// the handle, unless it returns a `Result`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, uniquer::Trace)]
        pub struct $Handle(pub(crate) uniquer::Id<$Stored>);

        const _: () = assert!(size_of::<Option<$Handle>>() == 8);

        $(#[$kind_doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $Kind<$a> {
            $( $(#[$plain_doc])* $Plain($PlainView), )*
            $( $(#[$doc])* $Variant($View), )*
        }

        pub(crate) enum $Stored {
            $( $Plain($PlainView), )*
            $( $Variant { $( $field: $Field ),* }, )*
        }

        impl $Stored {
            #[inline]
            fn kind(&self) -> $Kind<'_> {
                match self {
                    $( Self::$Plain(view) => $Kind::$Plain(*view), )*
                    $( Self::$Variant { $( $field ),* } => $Kind::$Variant($view), )*
                }
            }

            /// The bytes that the entry owns on the heap.
            pub(crate) fn owned_bytes(&self) -> usize {
                match self {
                    $( Self::$Plain(_) => 0, )*
                    $( Self::$Variant { $( $field ),* } => {
                        0 $( + $crate::memory::Owning::owned_bytes($field) )*
                    } )*
                }
            }
        }

        impl uniquer::Trace for $Stored {
            fn map_handles(&self, mapper: &impl uniquer::Mapper) -> Self {
                match self {
                    $( Self::$Plain(view) => Self::$Plain(view.map_handles(mapper)), )*
                    $( Self::$Variant { $( $field ),* } => {
                        Self::$Variant { $( $field: $field.map_handles(mapper) ),* }
                    } )*
                }
            }

            fn fmt_resolved(
                &self,
                printer: &uniquer::Printer<'_>,
                f: &mut std::fmt::Formatter<'_>,
            ) -> std::fmt::Result {
                match self {
                    $( Self::$Plain(view) => {
                        f.debug_tuple(stringify!($Plain)).field(&printer.debug(view)).finish()
                    } )*
                    $( Self::$Variant { $( $field ),* } => {
                        f.debug_struct(stringify!($Variant))
                            $( .field(stringify!($field), &printer.debug($field)) )*
                            .finish()
                    } )*
                }
            }

            fn describe(schema: &mut uniquer::Schema) {
                schema.define::<Self>(stringify!($Kind), |schema| {
                    $( <$PlainView>::describe(schema); )*
                    $( $( <$Field>::describe(schema); )* )*
                });
            }

            fn without_cells(&self) -> Option<Self> {
                self.emptied()
            }

            fn fill_cells(&self, complete: Self, is_frozen: bool) -> bool {
                self.fill(&complete, is_frozen)
            }
        }

        // The variant is left out: few kinds can share a hash, and every lookup saves a round.
        impl std::hash::Hash for $Stored {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                match self.kind() {
                    $( $Kind::$Plain(view) => view.hash(state), )*
                    $( $Kind::$Variant(view) => view.hash(state), )*
                }
            }
        }

        impl PartialEq for $Stored {
            fn eq(&self, other: &Self) -> bool {
                self.kind() == other.kind()
            }
        }

        impl Eq for $Stored {}

        $( $crate::kinds::kinds!(
            @kind $Handle, $Kind::$Plain, $Stored, $a, $PlainView,
            $Stored::$Plain(view) => *view, key => $Stored::$Plain(key)
        ); )*
        $( $crate::kinds::kinds!(
            @kind $Handle, $Kind::$Variant, $Stored, $a, $View,
            $Stored::$Variant { $( $field ),* } => $view,
            $key => $Stored::$Variant { $( $field: $value ),* }
        ); )*

        impl $Handle {
            /// The kind and its parameters, to `match` on.
            #[inline]
            pub fn kind(self, cx: &$crate::IrContext) -> $Kind<'_> {
                cx[self.0].kind()
            }

            /// Like [`kind`](Self::kind), with an error for a handle that `cx` did not make.
            #[inline]
            pub fn try_kind(self, cx: &$crate::IrContext) -> $crate::Result<$Kind<'_>> {
                Ok(cx.resolve(self.0)?.kind())
            }

            /// The parameters, if the kind is `K`.
            #[inline]
            pub fn cast<'c, K: $crate::Cast<'c, Self>>(self, cx: &'c $crate::IrContext) -> Option<K> {
                K::cast(self, cx)
            }

            /// Whether the kind is `K`.
            #[inline]
            pub fn isa<'c, K: $crate::Cast<'c, Self>>(self, cx: &'c $crate::IrContext) -> bool {
                K::cast(self, cx).is_some()
            }

            /// A small number that is unique within the context, for side tables. With several
            /// threads it depends on their timing.
            #[inline]
            pub fn index(self) -> u32 {
                self.0.index()
            }

            /// Shows MLIR's syntax.
            pub fn display(self, cx: &$crate::IrContext) -> impl std::fmt::Display {
                $crate::print::display(cx, self.into())
            }

            /// Shows the start of MLIR's syntax in backticks, for messages. The whole repeats each
            /// shared part, and so can be exponentially long.
            pub fn brief(self, cx: &$crate::IrContext) -> String {
                $crate::print::brief(cx, self.into())
            }

            #[inline]
            pub(crate) fn intern(
                cx: &uniquer::Context,
                key: impl $crate::kinds::Key<$Stored>,
                store: impl FnOnce() -> $crate::Result<$Stored>,
            ) -> $crate::Result<Self> {
                Ok(Self(cx.try_intern_with::<$Stored, _, _>(&key, store)?.id()))
            }

            /// For a key that may not be canonical: if it is found, it is, and is valid too.
            #[inline]
            pub(crate) fn find(
                cx: &uniquer::Context,
                key: impl $crate::kinds::Key<$Stored>,
            ) -> Option<Self> {
                Some(Self(cx.get_by::<$Stored>(&key)?.id()))
            }

            #[inline]
            pub(crate) fn get(
                cx: &$crate::IrContext,
                key: impl $crate::kinds::Key<$Stored>,
            ) -> $crate::Result<Self> {
                Self::intern(cx, key, || key.store(cx))
            }
        }
    };

    (
        @kind $Handle:ident, $Kind:ident::$Variant:ident, $Stored:ident, $a:lifetime, $View:ty,
        $pattern:pat => $view:expr, $key:ident => $stored:expr
    ) => {
        impl<$a> $crate::Cast<$a, $Handle> for $View {
            #[inline]
            fn cast(handle: $Handle, cx: &$a $crate::IrContext) -> Option<Self> {
                match &cx[handle.0] {
                    $pattern => Some($view),
                    _ => None,
                }
            }
        }

        impl<$a> uniquer::Equivalent<$Stored> for $View {
            #[inline]
            fn equivalent(&self, stored: &$Stored) -> bool {
                matches!(stored, $pattern if $view == *self)
            }
        }

        impl<$a> $crate::kinds::Key<$Stored> for $View {
            #[inline]
            fn store(self, cx: &$crate::IrContext) -> $crate::Result<$Stored> {
                let kind = $Kind::$Variant(self);
                let mut owned = Ok(());
                kind.for_each_child(#[inline(always)] |child| {
                    if owned.is_ok() {
                        owned = child.check_owner(cx);
                    }
                });
                owned?;
                kind.verify(cx)?;
                let $key = self;
                Ok($stored)
            }
        }
    };
}

/// As deriving `Eq` and `Hash`, for a view whose fields after the `;` are boxed lists.
///
/// `==` would pass even an empty list to `memcmp`, whose masked load of a dangling pointer takes
/// some processors over 100 ns. Every fixed vector has such a list, as has every shape of rank 0.
macro_rules! eq_by_fields {
    ($View:ident { $($field:ident),*; $($list:ident),* }) => {
        impl PartialEq for $View<'_> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&* $(&& $crate::kinds::same_list(self.$list, other.$list))*
            }
        }

        impl Eq for $View<'_> {}

        impl std::hash::Hash for $View<'_> {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                let Self { $($field,)* $($list,)* } = self;
                ($($list,)* $($field,)*).hash(state);
            }
        }
    };
}

#[inline(always)]
pub(crate) fn same_list<'a, T: PartialEq + 'a, L: Into<Option<&'a [T]>>>(
    ours: L,
    theirs: L,
) -> bool {
    match (ours.into(), theirs.into()) {
        (Some([]), Some([])) => true,
        (ours, theirs) => ours == theirs,
    }
}

pub(crate) use {eq_by_fields, kinds};
