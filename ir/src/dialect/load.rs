//! Loading dialects beside other threads.
//!
//! 1. Loads and appends take *turns*, which form a stack. The turn at each depth has one holder.
//! 2. Constructors and extensions load other dialects, so a call from within a turn takes the next
//!    deeper one. A call is *within* a turn if it is on the holder's thread, or is made through the
//!    context that the turn hands to the user's code, which knows its depth. So the threads that an
//!    extension starts take turns among themselves, and never wait for the extension.
//! 3. A load constructs the dialect, interns its record, registers its operations, marks the record
//!    *complete*, and runs the extensions that are then due. A complete record becomes *ready* when the
//!    outermost turn ends, so its extensions have run and its whole cycle of dependencies has loaded.
//! 4. A lookup never waits for a turn. It sees ready records, without a lock, and from within a turn
//!    it sees complete ones too. Records become ready together, under the state's lock, so a lookup
//!    that finds one unready asks again under that lock.
//! 5. A record cannot be taken back. If the context fills up during its load, or a dependency in its
//!    cycle fails afterwards, it is left incomplete, which hides it and its operations. The next load
//!    resumes it: that loads its dependencies again in place of running its constructor.
//! 6. A parallel helper that is called within a turn stays on its caller's thread. The pool's threads
//!    may all be waiting for the turn, and one that waits for a helper takes on unrelated items.
//!
//! So whoever sees a registered operation gets its dialect, and whoever gets a dialect sees its
//! operations and interfaces. Names and strings hold no link that a load would have to fill in: they
//! look their prefix up when they are asked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError};

use uniquer::{Mapper, Trace};

use super::instance::Instance;
use super::refuse_in_scope;
use super::registry::Constructor;
use crate::error::refuse;
use crate::keyed::Keyed;
use crate::operation_name::{Registered, Registration};
use crate::sync::point;
use crate::sync::{AtomicBool, Condvar, Mutex, MutexGuard, current_thread, lock};
use crate::tracer::shown_as;
use crate::{
    Dialect, DialectBuilder, DialectRegistry, Extension, Interfaces, IrContext, LoadedDialect,
    Result,
};

pub(crate) type Record = Keyed<&'static str, Loaded>;

pub(crate) struct Loaded {
    pub(super) instance: Instance,
    pub(super) interfaces: Interfaces,
    status: Arc<Status>,
}

impl Trace for Loaded {
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        Self {
            instance: self.instance.map_handles(mapper),
            interfaces: self.interfaces.share(),
            status: Arc::clone(&self.status),
        }
    }

    shown_as!("Loaded");
}

/// How far a dialect has come. Its record and its registrations share one.
#[derive(Default)]
pub(crate) struct Status {
    is_complete: AtomicBool,
    is_ready: AtomicBool,
}

impl Status {
    fn is_complete(&self) -> bool {
        // Acquire: pairs with `set_complete`, so that whoever sees a dialect finds its operations.
        self.is_complete.load(Ordering::Acquire)
    }

    fn set_complete(&self, is_complete: bool) {
        // Release: pairs with `is_complete`.
        self.is_complete.store(is_complete, Ordering::Release);
    }

    #[inline]
    fn is_ready(&self) -> bool {
        // Acquire: pairs with the store in `Turn::drop`, and so sees all that the load did.
        self.is_ready
            .load(point!("dialect-acquire", Ordering::Acquire))
    }
}

/// What it takes to complete a dialect that has a record.
struct Unready {
    status: Arc<Status>,
    operations: BTreeMap<String, Interfaces>,
    dependencies: Vec<Constructor>,
}

#[derive(Default)]
pub(crate) struct Loader {
    /// Never held while the user's code runs.
    state: Mutex<State>,
    turn_ended: Condvar,
    /// Whether any turn is held, so that a helper need not lock the state to learn that none is.
    /// Relaxed: it is written under that lock, and only has to be right for a thread that holds a
    /// turn, which set it itself.
    is_busy: AtomicBool,
}

#[derive(Default)]
struct State {
    /// The thread that holds each turn, outermost first.
    turn_holders: Vec<usize>,
    registry: DialectRegistry,
    /// The dialects whose constructors are running, outermost first.
    constructing: Vec<&'static str>,
    unready: BTreeMap<&'static str, Arc<Unready>>,
    /// The extensions that have run: each one's position, and the first dialect that it was given.
    applied: BTreeSet<(usize, &'static str)>,
}

impl State {
    /// How many turns a call through `cx` on this thread is within.
    fn depth_of(&self, cx: &IrContext) -> usize {
        let us = current_thread();
        let held = self.turn_holders.iter().rposition(|&holder| holder == us);
        cx.turn_depth
            .max(held.map_or_default(|position| position + 1))
    }
}

/// The right to load. Dropping it restores the state, also after a panic in the user's code.
struct Turn {
    /// The context as constructors and extensions get it.
    cx: IrContext,
    constructing: usize,
}

impl Drop for Turn {
    fn drop(&mut self) {
        let loader = &self.cx.shared.loader;
        let mut state = self.cx.state();
        state.constructing.truncate(self.constructing);
        let has_failed = |dependency: &Constructor| {
            let namespace = dependency.namespace;
            !state.constructing.contains(&namespace)
                && self.cx.complete_dialect(namespace).is_none()
        };
        while let Some(orphan) = state.unready.values().find(|dialect| {
            dialect.dependencies.iter().any(has_failed) && dialect.status.is_complete()
        }) {
            orphan.status.set_complete(false);
        }
        state.turn_holders.pop();
        if state.turn_holders.is_empty() {
            loader.is_busy.store(false, Ordering::Relaxed);
            for (_, dialect) in state
                .unready
                .extract_if(.., |_, dialect| dialect.status.is_complete())
            {
                // Release: pairs with `Status::is_ready`.
                dialect
                    .status
                    .is_ready
                    .store(true, point!("dialect-release", Ordering::Release));
            }
        }
        point!("turn-ended", loader.turn_ended.notify_all());
    }
}

/// # Dialects
impl IrContext {
    /// Loads `D` and its dependencies, unless it is loaded. `D` need not be in the registry.
    ///
    /// # Errors
    ///
    /// Another dialect has its namespace, this is a scope, `D`'s own constructor is asking, the
    /// context is full, or a constructor failed. Then no dialect that depends on `D` is loaded
    /// either, and the call can be repeated. An extension's error is returned too, but the dialect
    /// is then loaded.
    pub fn load_dialect<D: Dialect>(&self) -> Result<LoadedDialect<'_>> {
        match self.ready_dialect(D::NAMESPACE) {
            Some(dialect) if dialect.downcast::<D>().is_some() => Ok(dialect),
            _ => self.load_in_turn(self.admit::<D>()?),
        }
    }

    /// Like [`load_dialect`](Self::load_dialect), for a namespace. `None` if the registry lacks it.
    pub fn load_dialect_by_name(&self, namespace: &str) -> Result<Option<LoadedDialect<'_>>> {
        if let Some(dialect) = self.ready_dialect(namespace) {
            return Ok(Some(dialect));
        }
        let Some(constructor) = self.state().registry.dialects.get(namespace).copied() else {
            return Ok(None);
        };
        self.load_in_turn(constructor).map(Some)
    }

    /// The dialect of this namespace, if it is loaded. It never waits for a load: one that is under way
    /// shows only to its own constructors and extensions. Finding a loaded dialect takes no lock.
    pub fn loaded_dialect(&self, namespace: &str) -> Option<LoadedDialect<'_>> {
        self.record(namespace).filter(|dialect| {
            point!(
                "dialect-is-visible",
                self.sees(&dialect.record.value.status)
            )
        })
    }

    /// The loaded dialects, sorted by namespace.
    pub fn loaded_dialects(&self) -> Vec<LoadedDialect<'_>> {
        let namespaces = self.available_dialects().into_iter();
        namespaces
            .filter_map(|name| self.loaded_dialect(name))
            .collect()
    }

    /// The namespaces that are loaded or can be, sorted.
    pub fn available_dialects(&self) -> Vec<&'static str> {
        self.state().registry.namespaces().collect()
    }

    /// Adds what `registry` has to this context's own, and runs the new extensions whose dialects are
    /// loaded.
    ///
    /// # Errors
    ///
    /// Two dialects claim one namespace, or this is a scope and something is new; then nothing is
    /// added. An extension's error is returned after the others have run.
    pub fn append_registry(&self, registry: &DialectRegistry) -> Result<()> {
        let needless = |extension: &Extension| extension.is_needless_in(self);
        if self.is_scope() && registry.is_subset_except(&self.state().registry, needless) {
            return Ok(());
        }
        refuse_in_scope(self, format_args!("add dialects or extensions"))?;
        let turn = self.take_turn();
        self.state().registry.append(registry)?;
        point!("extensions-after-append", turn.cx.run_due_extensions())
    }

    pub(super) fn load_dependency(&self, constructor: Constructor) -> Result<()> {
        let turn = self.take_turn();
        if self.state().constructing.contains(&constructor.namespace) {
            return Ok(());
        }
        turn.cx.load(constructor)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.shared.loader.state)
    }

    /// Whether a lookup through this context, on this thread, finds the dialect loaded.
    #[inline]
    pub(crate) fn sees(&self, status: &Status) -> bool {
        status.is_ready() || point!("sees-under-lock", self.sees_under_lock(status))
    }

    #[cold]
    fn sees_under_lock(&self, status: &Status) -> bool {
        let state = self.state();
        match state.depth_of(self) {
            0 => point!("outsider-sees", status.is_ready()),
            _ => status.is_complete(),
        }
    }

    pub(crate) fn is_within_a_turn(&self) -> bool {
        let is_busy = self.shared.loader.is_busy.load(Ordering::Relaxed);
        point!(
            "is-within-a-turn",
            self.turn_depth > 0 || is_busy && self.state().depth_of(self) > 0
        )
    }

    fn take_turn(&self) -> Turn {
        let loader = &self.shared.loader;
        let mut state = self.state();
        let depth = state.depth_of(self);
        while point!("turn-is-held", state.turn_holders.len() > depth) {
            let woken = loader.turn_ended.wait(state);
            state = woken.unwrap_or_else(PoisonError::into_inner);
        }
        state.turn_holders.push(current_thread());
        loader.is_busy.store(true, Ordering::Relaxed);
        Turn {
            cx: self.at_turn_depth(point!("inner-turn", depth + 1)),
            constructing: state.constructing.len(),
        }
    }

    fn load_in_turn(&self, constructor: Constructor) -> Result<LoadedDialect<'_>> {
        self.take_turn().cx.load(constructor)?;
        let dialect = self.record(constructor.namespace);
        Ok(dialect.expect("`construct` has interned it"))
    }

    fn record(&self, namespace: &str) -> Option<LoadedDialect<'_>> {
        let record = self.get_by::<Record>(namespace)?.value();
        Some(LoadedDialect { cx: self, record })
    }

    fn complete_dialect(&self, namespace: &str) -> Option<LoadedDialect<'_>> {
        self.record(namespace)
            .filter(|dialect| dialect.record.value.status.is_complete())
    }

    pub(super) fn ready_dialect(&self, namespace: &str) -> Option<LoadedDialect<'_>> {
        self.record(namespace)
            .filter(|dialect| dialect.record.value.status.is_ready())
    }

    /// Puts `D` in the registry, which is where a clash of namespaces shows.
    pub(super) fn admit<D: Dialect>(&self) -> Result<Constructor> {
        let registry = &mut self.state().registry;
        if !registry.dialects.contains_key(D::NAMESPACE) {
            refuse_in_scope(self, format_args!("load the dialect `{}`", D::NAMESPACE))?;
        }
        registry.insert::<D>()?;
        Ok(registry.dialects[D::NAMESPACE])
    }

    /// `self` is the context of a turn, which unmarks the dialect if its constructor fails.
    fn load(&self, constructor: Constructor) -> Result<()> {
        let namespace = constructor.namespace;
        if self.complete_dialect(namespace).is_some() {
            return Ok(());
        }
        refuse_in_scope(self, format_args!("load the dialect `{namespace}`"))?;
        if self.state().constructing.contains(&namespace) {
            refuse!(DialectLoading, "the dialect `{namespace}` is still loading");
        }

        self.state().constructing.push(namespace);
        let resumed = self.state().unready.get(namespace).cloned();
        let dialect = match resumed {
            Some(dialect) => {
                for &dependency in &dialect.dependencies {
                    self.load_dependency(dependency)?;
                }
                dialect
            }
            None => self.construct(constructor)?,
        };
        self.state().constructing.pop();

        for (name, interfaces) in &dialect.operations {
            self.try_intern_owned(Registration {
                key: point!("registered-name", self.try_operation_name(name)?),
                value: Registered {
                    interfaces: interfaces.share(),
                    status: Arc::clone(&dialect.status),
                },
            })?;
        }
        dialect.status.set_complete(true);
        point!("extensions-after-load", self.run_due_extensions())
    }

    /// Runs the constructor, and interns an incomplete record.
    fn construct(&self, constructor: Constructor) -> Result<Arc<Unready>> {
        let namespace = constructor.namespace;
        let mut builder = DialectBuilder {
            cx: self,
            namespace,
            operations: BTreeMap::new(),
            interfaces: Interfaces::default(),
            dependencies: Vec::new(),
        };
        let instance = (constructor.construct)(&mut builder)?;
        let status = Arc::<Status>::default();
        self.try_intern_owned(Record {
            key: namespace,
            value: Loaded {
                instance,
                interfaces: builder.interfaces,
                status: Arc::clone(&status),
            },
        })?;
        let dialect = Arc::new(Unready {
            status,
            operations: builder.operations,
            dependencies: builder.dependencies,
        });
        self.state().unready.insert(namespace, Arc::clone(&dialect));
        Ok(dialect)
    }

    /// Runs, in order, each extension that has its dialects and has not run. `self` is a turn's context.
    fn run_due_extensions(&self) -> Result<()> {
        let extensions = self.state().registry.extensions.clone();
        let mut outcome = Ok(());
        for (position, extension) in extensions.iter().enumerate() {
            let mut apply = |required: &[&'static str]| {
                let dialects: Option<Vec<_>> = required
                    .iter()
                    .map(|name| self.complete_dialect(name))
                    .collect();
                if let Some(dialects) = dialects
                    && { self.state().applied.insert((position, required[0])) }
                    && let Err(error) = (extension.apply)(self, &dialects)
                    && outcome.is_ok()
                {
                    outcome = Err(error);
                }
            };
            if extension.required.is_empty() {
                self.available_dialects().chunks(1).for_each(apply);
            } else {
                apply(&extension.required);
            }
        }
        outcome
    }
}
