//! Dialects: how one is defined, and what a loaded one offers.

mod extension;
mod instance;
mod interfaces;
mod load;
mod registry;
mod syntax;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::sync::Arc;

pub use self::extension::Extension;
pub use self::interfaces::Interfaces;
pub(crate) use self::load::{Loader, Record, Status};
use self::registry::Constructor;
pub use self::registry::DialectRegistry;
pub use self::syntax::Brackets;
pub(crate) use self::syntax::{check_namespace, check_opaque_data, is_mnemonic_form, namespace_of};
use crate::error::{ensure, refuse};
use crate::{IrContext, Result, Tracer};

/// A namespace of operations, with whatever state it needs. Each context loads it at most once.
///
/// ```
/// use uniquer_ir::{Dialect, DialectBuilder, IrContext, Result};
///
/// struct Toy;
///
/// impl Dialect for Toy {
///     const NAMESPACE: &'static str = "toy";
///
///     fn load(builder: &mut DialectBuilder<'_>) -> Result<Self> {
///         builder.register_operation("toy.print")?;
///         Ok(Toy)
///     }
/// }
///
/// let cx = IrContext::new();
/// let print = cx.operation_name("toy.print");
/// assert!(!print.is_registered(&cx));
///
/// cx.load_dialect::<Toy>()?;
/// assert!(print.is_registered(&cx));
/// assert_eq!(print.dialect(&cx).unwrap().namespace(), "toy");
/// # Ok::<(), uniquer_ir::Error>(())
/// ```
pub trait Dialect: Send + Sync + Sized + 'static {
    /// An ASCII letter or `_`, then any of those, digits and `$`.
    const NAMESPACE: &'static str;

    /// How to find the handles that the dialect keeps, so that a [collection](IrContext::collect) keeps and
    /// rewrites them. Without one the dialect stays as it is, and any handle in it is refused afterwards.
    const TRACER: Option<Tracer<Self>> = None;

    /// Constructs the dialect. If it fails or panics, nothing is registered and it can be tried again.
    ///
    /// It may look up and load other dialects through [`DialectBuilder::context`], and so may the
    /// threads that it hands that context to. Its parallel helpers run on the thread that calls them.
    /// Every other load waits meanwhile, so a thread that it waits for must use that context, and no
    /// other reference to the same one.
    fn load(builder: &mut DialectBuilder<'_>) -> Result<Self>;
}

/// The dialect that every context starts with.
#[derive(Debug)]
pub struct BuiltinDialect;

impl Dialect for BuiltinDialect {
    const NAMESPACE: &'static str = "builtin";

    fn load(builder: &mut DialectBuilder<'_>) -> Result<Self> {
        builder.register_operation("builtin.module")?;
        builder.register_operation("builtin.unrealized_conversion_cast")?;
        Ok(Self)
    }
}

/// Collects a dialect's operations and interfaces while it loads.
#[derive(Debug)]
pub struct DialectBuilder<'c> {
    cx: &'c IrContext,
    namespace: &'static str,
    operations: BTreeMap<String, Interfaces>,
    interfaces: Interfaces,
    dependencies: Vec<Constructor>,
}

impl<'c> DialectBuilder<'c> {
    /// The context that is loading the dialect. Calls through it, on any thread, are part of the load.
    pub fn context(&self) -> &'c IrContext {
        self.cx
    }

    /// Loads `D` first. One that is already loading is skipped, so dependencies may form a cycle.
    /// If that one then fails, this dialect does not count as loaded until a later load of it succeeds.
    pub fn depend_on<D: Dialect>(&mut self) -> Result<()> {
        let dependency = self.cx.admit::<D>()?;
        self.cx.load_dependency(dependency)?;
        self.dependencies.push(dependency);
        Ok(())
    }

    /// Registers an operation by its whole name, and returns the place for its interfaces.
    ///
    /// # Errors
    ///
    /// The name is outside the dialect's namespace, or is registered already.
    pub fn register_operation(&mut self, name: &str) -> Result<&Interfaces> {
        let namespace = self.namespace;
        ensure!(
            namespace_of(name.as_bytes()) == Some(namespace),
            "the operation `{name}` is not in the namespace `{namespace}`"
        );
        match self.operations.entry(name.to_owned()) {
            Entry::Vacant(entry) => Ok(entry.insert(Interfaces::default())),
            Entry::Occupied(_) => refuse!(Conflict, "the operation `{name}` is registered twice"),
        }
    }

    /// Attaches an interface to the dialect itself, unless it has an `I` already.
    pub fn attach_interface<I: ?Sized + Send + Sync + 'static>(&mut self, interface: Arc<I>) {
        self.interfaces.attach(interface);
    }
}

/// A dialect as loaded into one context.
#[derive(Clone, Copy)]
pub struct LoadedDialect<'c> {
    cx: &'c IrContext,
    record: &'c Record,
}

impl<'c> LoadedDialect<'c> {
    /// The namespace.
    pub fn namespace(self) -> &'static str {
        self.record.key
    }

    /// What [`Dialect::load`] returned, if the dialect is `D`.
    pub fn downcast<D: Dialect>(self) -> Option<&'c D> {
        self.record.value.instance.downcast()
    }

    /// The interface `I`, if the dialect has one.
    pub fn interface<I: ?Sized + 'static>(self) -> Option<&'c I> {
        self.record.value.interfaces.get()
    }

    /// Attaches an interface, unless the dialect has an `I` already. In a scope a new one is an error.
    pub fn attach_interface<I: ?Sized + Send + Sync + 'static>(
        self,
        interface: Arc<I>,
    ) -> Result<()> {
        let interfaces = &self.record.value.interfaces;
        interfaces.attach_in(self.cx, self.namespace(), interface)
    }
}

impl PartialEq for LoadedDialect<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.record, other.record)
    }
}

impl Eq for LoadedDialect<'_> {}

impl fmt::Debug for LoadedDialect<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LoadedDialect")
            .field(&self.namespace())
            .finish()
    }
}

/// Dialects belong to the base, which other scopes share and which outlives this one.
fn refuse_in_scope(cx: &IrContext, action: fmt::Arguments<'_>) -> Result<()> {
    ensure!(
        !cx.is_scope(),
        Frozen,
        "a scope cannot {action}: do so before freezing its base"
    );
    Ok(())
}
