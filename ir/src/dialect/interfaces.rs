//! A set of interfaces that grows while other threads read it.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::refuse_in_scope;
use crate::sync::OnceLock;
use crate::{IrContext, Result};

/// The interfaces of a dialect or an operation: at most one value of each Rust type, which is often a
/// `dyn Trait`. Reading takes no lock.
#[derive(Debug, Default)]
pub struct Interfaces(OnceLock<Arc<Link>>);

#[derive(Debug)]
struct Link {
    /// An `Arc<I>`.
    interface: Box<dyn Any + Send + Sync>,
    rest: Interfaces,
}

impl Interfaces {
    /// Adds `interface`, unless there is an `I` already.
    pub fn attach<I: ?Sized + Send + Sync + 'static>(&self, interface: Arc<I>) -> &Self {
        let mut list = self;
        loop {
            let link = list.0.get_or_init(|| {
                Arc::new(Link {
                    interface: Box::new(Arc::clone(&interface)),
                    rest: Self::default(),
                })
            });
            if link.interface.is::<Arc<I>>() {
                return self;
            }
            list = &link.rest;
        }
    }

    /// A set that starts with the same interfaces.
    pub(crate) fn share(&self) -> Self {
        let shared = Self::default();
        if let Some(first) = self.0.get() {
            shared.0.get_or_init(|| Arc::clone(first));
        }
        shared
    }

    /// The interface `I`, if there is one.
    #[inline]
    pub fn get<I: ?Sized + 'static>(&self) -> Option<&I> {
        let interface = self.iter().find_map(<dyn Any>::downcast_ref::<Arc<I>>)?;
        Some(interface)
    }

    /// Whether there is an `I`, given the `TypeId` of `Arc<I>`.
    pub(super) fn has(&self, interface: TypeId) -> bool {
        self.iter().any(|ours| ours.type_id() == interface)
    }

    #[inline]
    fn iter(&self) -> impl Iterator<Item = &dyn Any> {
        std::iter::successors(self.0.get(), |link| link.rest.0.get())
            .map(|link| &*link.interface as &dyn Any)
    }

    /// As `attach`, for the interfaces of `owner`, to which a scope can add nothing.
    pub(crate) fn attach_in<I: ?Sized + Send + Sync + 'static>(
        &self,
        cx: &IrContext,
        owner: &str,
        interface: Arc<I>,
    ) -> Result<()> {
        if self.get::<I>().is_none() {
            refuse_in_scope(cx, format_args!("attach an interface to `{owner}`"))?;
            self.attach(interface);
        }
        Ok(())
    }
}
