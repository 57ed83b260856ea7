//! The context that owns every type, attribute, expression, name and dialect.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use uniquer::{Context, FrozenContext, Threading, Trace};

use crate::affine::CommonVariables;
use crate::attributes::CommonAttributes;
use crate::dialect::Loader;
use crate::error::or_panic;
use crate::memory::count_what_entries_own;
use crate::types::{CommonTypes, StructEpoch};
use crate::{BuiltinDialect, DialectRegistry, Result};

/// Owns types, attributes, affine expressions, operation names and dialects.
///
/// It derefs to [`uniquer::Context`], which has the threading switches, the parallel helpers and the
/// memory figures, and which interns any Rust value of your own.
///
/// A constructor that returns a `Result` interns nothing when it fails. One that does not can only
/// fail on a handle from another context or in a full context, and then it panics.
///
/// ```
/// use uniquer_ir::{IrContext, Threading};
///
/// let cx = IrContext::with_threading(Threading::Disabled);
/// cx.enable_thread_safe_locking();
/// let there = std::thread::scope(|s| s.spawn(|| cx.string_attr("main")).join().unwrap());
/// assert_eq!(there, cx.string_attr("main"));
/// ```
pub struct IrContext {
    /// Shared only with the contexts of turns, which end before the call that made them returns.
    uniquer: Arc<Context>,
    pub(crate) shared: Shared,
    pub(crate) struct_epoch: Arc<StructEpoch>,
    /// How many of the loader's turns a call through this value is within. It is 0 except in the
    /// context that a dialect's constructor or an extension is given.
    pub(crate) turn_depth: usize,
}

/// What a scope takes over from its base.
#[derive(Clone)]
pub(crate) struct Shared {
    pub common: Common,
    pub loader: Arc<Loader>,
    /// It starts at random, so that an imported distinct attribute differs from those made here.
    next_distinct: Arc<AtomicU64>,
}

/// The handles that need no lookup.
#[derive(Clone, Trace)]
pub(crate) struct Common {
    pub types: CommonTypes,
    pub attributes: CommonAttributes,
    pub variables: CommonVariables,
}

impl IrContext {
    /// Makes a context with multithreading on and only the `builtin` dialect.
    pub fn new() -> Self {
        Self::with_threading(Threading::Enabled)
    }

    /// Makes a context with only the `builtin` dialect.
    pub fn with_threading(threading: Threading) -> Self {
        let mut uniquer = Context::with_threading(threading);
        count_what_entries_own(&mut uniquer);
        let types = CommonTypes::new(&uniquer);
        let common = Common {
            attributes: CommonAttributes::new(&uniquer, types.i1),
            types,
            variables: CommonVariables::new(&uniquer),
        };
        let shared = Shared {
            common,
            loader: Arc::default(),
            next_distinct: Arc::new(RandomState::new().hash_one(()).into()),
        };
        let cx = Self::from_parts(uniquer, shared);
        or_panic(cx.load_dialect::<BuiltinDialect>());
        cx
    }

    /// Makes a context that can load the dialects of `registry`.
    ///
    /// # Errors
    ///
    /// As [`append_registry`](Self::append_registry).
    pub fn with_registry(registry: &DialectRegistry, threading: Threading) -> Result<Self> {
        let cx = Self::with_threading(threading);
        cx.append_registry(registry)?;
        Ok(cx)
    }

    /// Ends interning, so that the context can be the base of any number of scopes.
    ///
    /// ```
    /// use uniquer_ir::IrContext;
    ///
    /// let cx = IrContext::new();
    /// let main = cx.string_attr("main");
    /// let base = cx.freeze();
    ///
    /// let first = base.scope();
    /// assert_eq!(first.string_attr("main"), main);
    /// let local = first.string_attr("local");
    /// drop(first); // frees what the scope interned
    ///
    /// assert!(local.try_kind(&base.scope()).is_err());
    /// ```
    pub fn freeze(self) -> FrozenIrContext {
        let uniquer = Arc::into_inner(self.uniquer).expect("no load is under way");
        FrozenIrContext {
            uniquer: uniquer.freeze(),
            shared: self.shared,
        }
    }

    /// The tables, and the handles into them that the context keeps.
    pub(crate) fn exclusive(&mut self) -> (&mut Context, &mut Common) {
        let uniquer = Arc::get_mut(&mut self.uniquer).expect("no load is under way");
        (uniquer, &mut self.shared.common)
    }

    fn from_parts(uniquer: Context, shared: Shared) -> Self {
        Self {
            uniquer: Arc::new(uniquer),
            shared,
            struct_epoch: Arc::default(),
            turn_depth: 0,
        }
    }

    /// The same context, for the code that runs within the loader's turn of this depth.
    pub(crate) fn at_turn_depth(&self, turn_depth: usize) -> Self {
        Self {
            uniquer: Arc::clone(&self.uniquer),
            shared: self.shared.clone(),
            struct_epoch: Arc::clone(&self.struct_epoch),
            turn_depth,
        }
    }

    pub(crate) fn new_distinct_identity(&self) -> u64 {
        // Relaxed: the number only has to be unique, and publishes nothing.
        self.shared.next_distinct.fetch_add(1, Ordering::Relaxed)
    }
}

impl Default for IrContext {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for IrContext {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.uniquer
    }
}

impl fmt::Debug for IrContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IrContext")
            .field("is_scope", &self.is_scope())
            .finish_non_exhaustive()
    }
}

/// A context that interns no more, and is the base of scopes. Cloning it is cheap.
#[derive(Clone)]
pub struct FrozenIrContext {
    uniquer: FrozenContext,
    shared: Shared,
}

impl FrozenIrContext {
    /// Makes a context that has everything in this one, under the same handles, and frees what it
    /// adds when it is dropped.
    ///
    /// A scope cannot change its base: loading a new dialect, appending new registry content,
    /// attaching an interface and mutating an inherited type or attribute are errors.
    pub fn scope(&self) -> IrContext {
        IrContext::from_parts(self.uniquer.scope(), self.shared.clone())
    }
}

impl fmt::Debug for FrozenIrContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FrozenIrContext").finish_non_exhaustive()
    }
}
