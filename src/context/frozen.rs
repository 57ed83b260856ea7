//! A frozen base, and the scopes that are layered over it.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::hash::BuildHasher;
use core::ops::Deref;

#[cfg(feature = "std")]
use super::threading::Threads;
use super::{Context, ContextReader};
use crate::engine::{FrozenKinds, Kinds, Owner};
use crate::{DefaultHashBuilder, Id, Kind, KindUsage};

/// A context that can no longer intern, and so can be the base of many scopes at once.
///
/// A scope is an ordinary [`Context`] in which the base's values keep their handles. Dropping it
/// frees everything else that it interned. Cloning a base is cheap, and its values live until its
/// last clone and scope are gone.
///
/// ```
/// use uniquer::Context;
///
/// let cx = Context::new();
/// let keyword = cx.intern_str("fn");
/// let base = cx.freeze();
///
/// let scope = base.scope();
/// assert_eq!(scope.intern_str("fn"), keyword);
/// let name = scope.intern_str("main");
/// drop(scope);
///
/// assert_eq!(base.get_str("main"), None);
/// assert!(base.scope().resolve(name).is_err());
/// ```
#[derive(Clone)]
pub struct FrozenContext<S = DefaultHashBuilder> {
    pub(crate) kinds: FrozenKinds,
    values: Arc<ContextReader<S>>,
    #[cfg(feature = "std")]
    threads: Threads,
    locking: bool,
}

impl<S: BuildHasher> Context<S> {
    /// Turns this context into a base for scopes. Its handles stay valid.
    pub fn freeze(self) -> FrozenContext<S> {
        let ContextReader { kinds, hasher } = self.values;
        let (locking, frozen) = (kinds.is_locking(), kinds.freeze());
        let kinds = frozen.window();
        FrozenContext {
            locking,
            kinds: frozen,
            values: Arc::new(ContextReader { kinds, hasher }),
            #[cfg(feature = "std")]
            threads: self.threads,
        }
    }

    /// Whether this context is layered over a base.
    pub fn is_scope(&self) -> bool {
        self.kinds.has_base()
    }

    /// Whether `id` belongs to this scope's base, and so outlives the scope.
    pub fn is_inherited<T: ?Sized + Kind>(&self, id: Id<T>) -> bool {
        self.kinds.is_inherited(id)
    }
}

impl<S: BuildHasher> FrozenContext<S> {
    /// Opens a scope, at a cost that does not depend on the base's size. It starts in the threading
    /// state that the base was frozen in, and shares its pool.
    pub fn scope(&self) -> Context<S>
    where
        S: Clone,
    {
        Context {
            values: ContextReader {
                kinds: Kinds::new(self.locking, Some(self.kinds.clone())),
                hasher: self.hasher.clone(),
            },
            #[cfg(feature = "std")]
            threads: self.threads.clone(),
        }
    }

    /// As [`Context::usage`].
    pub fn usage(&self) -> Vec<KindUsage> {
        self.kinds.usage()
    }

    /// As [`Context::memory_usage`].
    pub fn memory_usage(&self) -> usize {
        self.kinds.arena().used()
    }
}

impl<S> Deref for FrozenContext<S> {
    type Target = ContextReader<S>;

    #[inline(always)]
    fn deref(&self) -> &ContextReader<S> {
        &self.values
    }
}

impl<S> fmt::Debug for FrozenContext<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FrozenContext")
            .field("usage", &self.kinds.usage())
            .finish_non_exhaustive()
    }
}
