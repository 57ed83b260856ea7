//! Code that waits for dialects, and when two pieces of it are the same.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

use crate::sync::point;
use crate::{IrContext, LoadedDialect, Result};

type Apply = dyn Fn(&IrContext, &[LoadedDialect<'_>]) -> Result<()> + Send + Sync;
type Pointer = fn(&IrContext, &[LoadedDialect<'_>]) -> Result<()>;

/// Code that runs once in each context, as soon as the dialects that it needs are loaded.
///
/// # Identity
///
/// Extensions are the same if they need the same dialects and were made from the same function, or the
/// same closure that captures nothing. Captured values cannot be compared, so an extension that has
/// some is the same only as its clones.
#[derive(Clone)]
pub struct Extension {
    pub(super) required: Arc<[&'static str]>,
    pub(super) apply: Arc<Apply>,
    identity: Identity,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Identity {
    /// The type of a function, or of a closure that captures nothing.
    Code(TypeId),
    /// The address in a function pointer.
    Pointer(usize),
    /// The address of a closure's captures, which the extension and its clones keep alive.
    Captures(usize),
    /// The type of the interface that is attached. Only the first of a type has any effect.
    Interface(TypeId),
}

impl Extension {
    /// Makes an extension that is given the dialects of the `required` namespaces, in that order.
    /// If it requires none, it runs once for every dialect and is given that one.
    ///
    /// It may do what [`Dialect::load`](crate::Dialect::load) may, through the context that it is given.
    pub fn new(
        required: &[&'static str],
        apply: impl Fn(&IrContext, &[LoadedDialect<'_>]) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let identity = match <dyn Any>::downcast_ref::<Pointer>(&apply) {
            Some(&pointer) => Some(Identity::Pointer(pointer as usize)),
            None => (size_of_val(&apply) == 0).then(|| Identity::Code(Any::type_id(&apply))),
        };
        // Here and not in the loader, so that the mark is set in the copy of the library that
        // `apply` calls, which may be a plugin's.
        let apply: Arc<Apply> = Arc::new(move |cx, dialects| {
            point!("extension", cx.with_serial_helpers(|| apply(cx, dialects)))
        });
        Self {
            required: required.into(),
            identity: identity.unwrap_or(Identity::Captures(Arc::as_ptr(&apply).addr())),
            apply,
        }
    }

    pub(super) fn attaching<I: ?Sized + Send + Sync + 'static>(
        namespace: &'static str,
        interface: Arc<I>,
    ) -> Self {
        Self {
            identity: Identity::Interface(TypeId::of::<Arc<I>>()),
            ..Self::new(&[namespace], move |_, dialects| {
                dialects[0].attach_interface(Arc::clone(&interface))
            })
        }
    }

    /// Whether all that it does is to attach an interface that the dialect has in `cx`.
    pub(super) fn is_needless_in(&self, cx: &IrContext) -> bool {
        let Identity::Interface(interface) = self.identity else {
            return false;
        };
        cx.ready_dialect(self.required[0])
            .is_some_and(|dialect| dialect.record.value.interfaces.has(interface))
    }
}

impl PartialEq for Extension {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity && self.required == other.required
    }
}

impl Eq for Extension {}

impl fmt::Debug for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extension")
            .field("required", &self.required)
            .finish_non_exhaustive()
    }
}
