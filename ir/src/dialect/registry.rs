//! The dialects and extensions that a context may load.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;
use std::sync::Arc;

use super::check_namespace;
use super::instance::Instance;
use crate::error::ensure;
use crate::{Dialect, DialectBuilder, Extension, Result};

/// Dialects by namespace, and extensions to run when they load.
///
/// A registry is plain data that knows of no context, so one can serve any number of them.
///
/// ```
/// use std::sync::Arc;
/// use uniquer_ir::{Dialect, DialectBuilder, DialectRegistry, IrContext, Result, Threading};
///
/// struct Toy;
///
/// impl Dialect for Toy {
///     const NAMESPACE: &'static str = "toy";
///
///     fn load(_: &mut DialectBuilder<'_>) -> Result<Self> {
///         Ok(Toy)
///     }
/// }
///
/// struct InlineLimit(u32);
///
/// let mut registry = DialectRegistry::new();
/// registry.insert::<Toy>()?;
/// registry.add_interface::<Toy, _>(Arc::new(InlineLimit(40)));
///
/// let cx = IrContext::with_registry(&registry, Threading::Enabled)?;
/// assert!(cx.loaded_dialect("toy").is_none());
/// let toy = cx.load_dialect_by_name("toy")?.unwrap();
/// assert_eq!(toy.interface::<InlineLimit>().unwrap().0, 40);
/// # Ok::<(), uniquer_ir::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct DialectRegistry {
    pub(super) dialects: BTreeMap<&'static str, Constructor>,
    pub(super) extensions: Vec<Extension>,
}

/// A dialect's identity, and the way to make it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Constructor {
    pub namespace: &'static str,
    identity: TypeId,
    type_name: &'static str,
    pub construct: fn(&mut DialectBuilder<'_>) -> Result<Instance>,
}

impl Constructor {
    fn of<D: Dialect>() -> Self {
        Self {
            namespace: D::NAMESPACE,
            identity: TypeId::of::<D>(),
            type_name: type_name::<D>(),
            construct: |builder| {
                // As in `Extension::new`.
                let dialect = builder.cx.with_serial_helpers(|| D::load(builder))?;
                Ok(Instance::new(dialect))
            },
        }
    }
}

impl DialectRegistry {
    /// Makes an empty registry.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the dialect `D`. Adding it again does nothing.
    ///
    /// # Errors
    ///
    /// Its namespace is invalid, or belongs to another dialect.
    pub fn insert<D: Dialect>(&mut self) -> Result<()> {
        let constructor = Constructor::of::<D>();
        check_namespace(D::NAMESPACE)?;
        self.check_conflict(&constructor)?;
        self.dialects.insert(D::NAMESPACE, constructor);
        Ok(())
    }

    /// Adds an extension. Adding [the same](Extension#identity) again does nothing.
    pub fn add_extension(&mut self, extension: Extension) {
        if !self.extensions.contains(&extension) {
            self.extensions.push(extension);
        }
    }

    /// Attaches an interface to `D` in every context that has or later loads it, unless it has an `I` already.
    pub fn add_interface<D: Dialect, I: ?Sized + Send + Sync + 'static>(
        &mut self,
        interface: Arc<I>,
    ) {
        self.add_extension(Extension::attaching(D::NAMESPACE, interface));
    }

    /// Adds every dialect and extension of `other` that this registry lacks.
    ///
    /// # Errors
    ///
    /// The two have different dialects under one namespace. Then nothing is added.
    pub fn append(&mut self, other: &Self) -> Result<()> {
        for constructor in other.dialects.values() {
            self.check_conflict(constructor)?;
        }
        self.dialects.extend(&other.dialects);
        for extension in &other.extensions {
            self.add_extension(extension.clone());
        }
        Ok(())
    }

    /// Whether `other` has every dialect and extension of this registry.
    pub fn is_subset_of(&self, other: &Self) -> bool {
        self.is_subset_except(other, |_| false)
    }

    /// As `is_subset_of`, without the extensions that are `needless`.
    pub(super) fn is_subset_except(
        &self,
        other: &Self,
        needless: impl Fn(&Extension) -> bool,
    ) -> bool {
        let has = |ours: &Constructor| {
            let theirs = other.dialects.get(ours.namespace);
            theirs.is_some_and(|theirs| theirs.identity == ours.identity)
        };
        self.dialects.values().all(has)
            && self
                .extensions
                .iter()
                .all(|extension| other.extensions.contains(extension) || needless(extension))
    }

    /// The dialects' namespaces, sorted.
    pub fn namespaces(&self) -> impl Iterator<Item = &'static str> {
        self.dialects.keys().copied()
    }

    fn check_conflict(&self, new: &Constructor) -> Result<()> {
        let old = self.dialects.get(new.namespace).unwrap_or(new);
        ensure!(
            old.identity == new.identity,
            Conflict,
            "the dialects `{}` and `{}` both claim the namespace `{}`",
            old.type_name,
            new.type_name,
            new.namespace
        );
        Ok(())
    }
}
