//! Loading dialects beside other threads.
//!
//! 1. Loads and appends take the context's *turn*, one thread at a time. The turn is re-entrant,
//!    because constructors and extensions load other dialects.
//! 2. A load constructs the dialect, interns its record, registers its operations, marks the record
//!    *complete*, and runs the extensions that are then due.
//! 3. A complete record becomes *ready* when the outermost turn ends, so its extensions have run and
//!    its whole cycle of dependencies has loaded.
//! 4. A lookup that finds a ready record takes no lock. One that finds an unready record waits for
//!    the turn, which the loading thread itself gets at once.
//! 5. A record cannot be taken back. If the context fills up during its load, or a dependency in its
//!    cycle fails afterwards, it is left incomplete, which hides it and its operations. The next load
//!    resumes it: that loads its dependencies again in place of running its constructor.
//!
//! So whoever sees a registered operation gets its dialect, and whoever gets a dialect sees its
//! operations and interfaces. Names and strings hold no link that a load would have to fill in: they
//! look their prefix up when they are asked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::refuse_in_scope;
use super::registry::{Constructor, Instance};
use crate::error::refuse;
use crate::keyed::Keyed;
use crate::operation_name::{Registered, Registration};
use crate::sync::{AtomicBool, Mutex, MutexGuard, lock, thread};
use crate::{
    Dialect, DialectBuilder, DialectRegistry, Interfaces, IrContext, LoadedDialect, Result,
};

pub(super) type Record = Keyed<&'static str, Loaded>;

pub(super) struct Loaded {
    pub instance: Instance,
    pub interfaces: Interfaces,
    completion: Completion,
    is_ready: AtomicBool,
}

/// Whether a dialect is complete. Its record and its registrations share one.
#[derive(Clone)]
pub(crate) struct Completion(Arc<AtomicBool>);

impl Completion {
    #[inline]
    pub fn get(&self) -> bool {
        // Acquire: pairs with `set`, so that whoever sees a registered operation finds its record.
        self.0.load(Ordering::Acquire)
    }

    fn set(&self, is_complete: bool) {
        // Release: pairs with `get`.
        self.0.store(is_complete, Ordering::Release);
    }
}

/// What it takes to complete a dialect that has a record.
struct Unready {
    completion: Completion,
    operations: BTreeMap<String, Interfaces>,
    dependencies: Vec<Constructor>,
}

#[derive(Default)]
pub(crate) struct Loader {
    turn: Mutex<()>,
    /// Never held while the user's code runs.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    turn_holder: Option<thread::ThreadId>,
    registry: DialectRegistry,
    /// The dialects whose constructors are running, outermost first.
    constructing: Vec<&'static str>,
    unready: BTreeMap<&'static str, Arc<Unready>>,
    /// The extensions that have run: each one's position, and the first dialect that it was given.
    applied: BTreeSet<(usize, &'static str)>,
}

/// The right to load. Dropping it restores the state, also after a panic in the user's code.
struct Turn<'c> {
    cx: &'c IrContext,
    /// `None` in a nested turn.
    guard: Option<MutexGuard<'c, ()>>,
    constructing: usize,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = self.cx.state();
        state.constructing.truncate(self.constructing);
        let has_failed = |dependency: &Constructor| {
            let namespace = dependency.namespace;
            !state.constructing.contains(&namespace)
                && self.cx.complete_dialect(namespace).is_none()
        };
        while let Some(orphan) = state
            .unready
            .values()
            .find(|dialect| dialect.dependencies.iter().any(has_failed) && dialect.completion.get())
        {
            orphan.completion.set(false);
        }
        if self.guard.is_some() {
            state.turn_holder = None;
            for dialect in state
                .unready
                .extract_if(.., |_, dialect| dialect.completion.get())
                .filter_map(|(name, _)| self.cx.record(name))
            {
                // Release: pairs with the load in `ready_dialect`.
                dialect.record.value.is_ready.store(true, Ordering::Release);
            }
        }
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
            _ => {
                let _turn = self.take_turn();
                self.load(self.admit::<D>()?)
            }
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
        let _turn = self.take_turn();
        self.load(constructor).map(Some)
    }

    /// The dialect of this namespace, if it is loaded. It waits only for a load of that dialect which
    /// is nearly done, and otherwise takes no lock.
    pub fn loaded_dialect(&self, namespace: &str) -> Option<LoadedDialect<'_>> {
        self.ready_dialect(namespace).or_else(|| {
            let dialect = self.record(namespace)?;
            drop(self.take_turn());
            dialect.record.value.completion.get().then_some(dialect)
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
        if self.is_scope() && registry.is_subset_of(&self.state().registry) {
            return Ok(());
        }
        refuse_in_scope(self, format_args!("add dialects or extensions"))?;
        let _turn = self.take_turn();
        self.state().registry.append(registry)?;
        self.run_due_extensions()
    }

    pub(super) fn load_dependency(&self, constructor: Constructor) -> Result<()> {
        let _turn = self.take_turn();
        if self.state().constructing.contains(&constructor.namespace) {
            return Ok(());
        }
        self.load(constructor).map(drop)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.shared.loader.state)
    }

    fn take_turn(&self) -> Turn<'_> {
        let us = Some(thread::current().id());
        let is_nested = self.state().turn_holder == us;
        let guard = (!is_nested).then(|| lock(&self.shared.loader.turn));
        let mut state = self.state();
        state.turn_holder = us;
        Turn {
            cx: self,
            guard,
            constructing: state.constructing.len(),
        }
    }

    fn record(&self, namespace: &str) -> Option<LoadedDialect<'_>> {
        let record = self.get_by::<Record>(namespace)?.value();
        Some(LoadedDialect { cx: self, record })
    }

    fn complete_dialect(&self, namespace: &str) -> Option<LoadedDialect<'_>> {
        self.record(namespace)
            .filter(|dialect| dialect.record.value.completion.get())
    }

    fn ready_dialect(&self, namespace: &str) -> Option<LoadedDialect<'_>> {
        // Acquire: pairs with the store in `Turn::drop`, and so sees all that the load did.
        self.record(namespace)
            .filter(|dialect| dialect.record.value.is_ready.load(Ordering::Acquire))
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

    /// The caller holds a turn, which unmarks the dialect if its constructor fails.
    fn load(&self, constructor: Constructor) -> Result<LoadedDialect<'_>> {
        let namespace = constructor.namespace;
        if let Some(dialect) = self.complete_dialect(namespace) {
            return Ok(dialect);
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
                key: self.try_operation_name(name)?,
                value: Registered {
                    interfaces: interfaces.share(),
                    completion: dialect.completion.clone(),
                },
            })?;
        }
        dialect.completion.set(true);
        self.run_due_extensions()?;
        Ok(self.record(namespace).expect("`construct` has interned it"))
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
        let completion = Completion(Arc::new(AtomicBool::new(false)));
        self.try_intern_owned(Record {
            key: namespace,
            value: Loaded {
                instance,
                interfaces: builder.interfaces,
                completion: completion.clone(),
                is_ready: AtomicBool::new(false),
            },
        })?;
        let dialect = Arc::new(Unready {
            completion,
            operations: builder.operations,
            dependencies: builder.dependencies,
        });
        self.state().unready.insert(namespace, Arc::clone(&dialect));
        Ok(dialect)
    }

    /// Runs, in order, each extension that has its dialects and has not run. The caller holds a turn.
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
