//! Operation names, registered or not.

use std::sync::Arc;

use uniquer::{Id, Mapper, Trace};

use crate::dialect::{Status, namespace_of};
use crate::error::refuse;
use crate::keyed::Keyed;
use crate::sync::point;
use crate::tracer::shown_as;
use crate::{Interfaces, IrContext, LoadedDialect, Result};

/// The name of an operation, such as `scf.for`.
///
/// Any string is a name. The handle stays the same when the name's dialect loads later, and from then
/// on it answers with that dialect and its registration.
///
/// ```
/// use uniquer_ir::IrContext;
///
/// let cx = IrContext::new();
/// assert!(cx.operation_name("builtin.module").is_registered(&cx));
///
/// let unknown = cx.operation_name("toy.print");
/// assert_eq!(unknown.dialect_namespace(&cx), Some("toy"));
/// assert!(unknown.dialect(&cx).is_none());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Trace)]
pub struct OperationName(Id<str>);

/// Kept beside the name rather than in it, so that registering changes no handle.
pub(crate) type Registration = Keyed<OperationName, Registered>;

pub(crate) struct Registered {
    pub interfaces: Interfaces,
    /// The registration counts only for a caller that sees its dialect.
    pub status: Arc<Status>,
}

impl Trace for Registered {
    fn map_handles(&self, _: &impl Mapper) -> Self {
        Self {
            interfaces: self.interfaces.share(),
            status: Arc::clone(&self.status),
        }
    }

    shown_as!("Registered");
}

impl OperationName {
    /// The whole name.
    #[inline]
    pub fn as_str(self, cx: &IrContext) -> &str {
        &cx[self.0]
    }

    /// A small number that is unique within the context, for side tables.
    #[inline]
    pub fn index(self) -> u32 {
        self.0.index()
    }

    /// What precedes the first dot, if there is text on both sides of it.
    pub fn dialect_namespace(self, cx: &IrContext) -> Option<&str> {
        namespace_of(self.as_str(cx).as_bytes())
    }

    /// The dialect of that namespace, if it is loaded. This never loads one.
    pub fn dialect(self, cx: &IrContext) -> Option<LoadedDialect<'_>> {
        cx.loaded_dialect(self.dialect_namespace(cx)?)
    }

    /// Whether a loaded dialect has registered the name.
    #[inline]
    pub fn is_registered(self, cx: &IrContext) -> bool {
        self.interfaces(cx).is_some()
    }

    /// The interface `I`, if the name is registered and has one.
    #[inline]
    pub fn interface<I: ?Sized + 'static>(self, cx: &IrContext) -> Option<&I> {
        self.interfaces(cx)?.get()
    }

    /// Attaches an interface from outside the dialect, unless the name has an `I` already.
    ///
    /// # Errors
    ///
    /// The name is not registered, or `cx` is a scope and the interface is new.
    pub fn attach_interface<I: ?Sized + Send + Sync + 'static>(
        self,
        cx: &IrContext,
        interface: Arc<I>,
    ) -> Result<()> {
        let name = cx.resolve(self.0)?;
        let Some(interfaces) = self.interfaces(cx) else {
            refuse!("the operation `{name}` is not registered")
        };
        interfaces.attach_in(cx, name, interface)
    }

    #[inline]
    fn interfaces(self, cx: &IrContext) -> Option<&Interfaces> {
        let registration = cx.get_by::<Registration>(&self);
        if registration.is_none() {
            // Panics on a foreign handle, which must not pass for an unregistered name.
            self.as_str(cx);
        }
        let registered = &registration?.value().value;
        point!("name-is-visible", cx.sees(&registered.status)).then_some(&registered.interfaces)
    }
}

/// # Operation names
impl IrContext {
    /// The operation name with this text. It never loads a dialect.
    #[inline]
    pub fn operation_name(&self, name: &str) -> OperationName {
        OperationName(self.intern(name))
    }

    pub(crate) fn try_operation_name(&self, name: &str) -> Result<OperationName> {
        Ok(OperationName(self.try_intern(name)?))
    }
}
