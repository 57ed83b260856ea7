//! Types and attributes whose state can change after interning.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::DropGuard;
use std::sync::atomic::Ordering;

use uniquer::{Mapper, Trace};

use crate::error::{ensure, refuse};
use crate::sync::{AtomicUsize, Mutex, MutexGuard, current_thread, lock};
use crate::tracer::shown_as;
use crate::{Cast, DialectKind, IrContext, Result};

/// A kind with state that can change after interning, and is no part of its identity.
///
/// ```
/// use uniquer_ir::{DialectKind, IrContext, Mutable, MutableKind, Printer, Type};
///
/// #[derive(Clone, Debug, PartialEq, Eq, Hash)]
/// struct Variable(u32, Mutable<Option<Type>>);
///
/// impl DialectKind for Variable {
///     type Handle = Type;
///     const DIALECT: &'static str = "infer";
///
///     fn print(&self, p: &mut Printer<'_>) {
///         p.text("var<").integer(self.0).text(">");
///     }
/// }
///
/// impl MutableKind for Variable {
///     type State = Option<Type>;
///
///     fn state(&self) -> &Mutable<Option<Type>> {
///         &self.1
///     }
/// }
///
/// let cx = IrContext::new();
/// let variable = cx.dialect_type(&Variable(0, Mutable::default()))?;
/// cx.mutate::<Variable, _>(variable, |bound| *bound = Some(cx.i32_type()))?;
///
/// assert_eq!(cx.dialect_type(&Variable(0, Mutable::default()))?, variable);
/// assert_eq!(variable.cast::<&Variable>(&cx).unwrap().1.get(), Some(cx.i32_type()));
/// # Ok::<(), uniquer_ir::Error>(())
/// ```
pub trait MutableKind: DialectKind {
    /// What can change.
    type State;

    /// The field that holds the state.
    fn state(&self) -> &Mutable<Self::State>;
}

/// A field that `Hash` and `Eq` ignore, and that only [`IrContext::mutate`] changes.
#[derive(Default)]
pub struct Mutable<T> {
    state: Mutex<T>,
    /// Held through a mutation and the two measurements around it, which read the state.
    turn: Mutex<()>,
    /// The thread whose change is running, or 0. Relaxed: a thread only asks whether it finds its own
    /// number, which no other thread writes.
    changer: AtomicUsize,
}

impl<T> Mutable<T> {
    /// Holds `state`, which is the initial one if the value is interned for the first time.
    pub fn new(state: T) -> Self {
        Self {
            state: Mutex::new(state),
            turn: Mutex::new(()),
            changer: AtomicUsize::new(0),
        }
    }

    /// A copy of the state. It waits for another thread's mutation under way.
    ///
    /// # Panics
    ///
    /// If it is called from a change of this same state.
    #[track_caller]
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.read(T::clone)
    }

    /// As [`get`](Self::get), without a copy. `read` runs under the state's lock, so it must not reach the
    /// same object.
    #[track_caller]
    pub fn read<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        read(&self.lock())
    }

    #[track_caller]
    fn lock(&self) -> MutexGuard<'_, T> {
        assert!(
            !self.is_changing_on_this_thread(),
            "a mutable state was read from within its own change"
        );
        lock(&self.state)
    }

    fn is_changing_on_this_thread(&self) -> bool {
        self.changer.load(Ordering::Relaxed) == current_thread()
    }

    pub(crate) fn change<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let mut state = self.lock();
        self.changer.store(current_thread(), Ordering::Relaxed);
        let _unmark = DropGuard::new(&self.changer, |changer| changer.store(0, Ordering::Relaxed));
        change(&mut state)
    }
}

impl<T: fmt::Debug> fmt::Debug for Mutable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mutable").field(&self.state).finish()
    }
}

impl<T: Clone> Clone for Mutable<T> {
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}

impl<T: Clone + Trace> Trace for Mutable<T> {
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        // Mapping reads other objects, so it runs on a copy and holds no lock.
        Self::new(self.get().map_handles(mapper))
    }

    shown_as!("Mutable");
}

impl<T> PartialEq for Mutable<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Mutable<T> {}

impl<T> Hash for Mutable<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// # Mutable kinds
impl IrContext {
    /// Changes the state of a mutable type or attribute.
    ///
    /// Mutations of one object run one at a time, under its lock. `change` may intern anything, and
    /// its parallel helpers run on its own thread. To read or mutate a second object from it is to
    /// hold two locks, so all threads must do that in one order.
    ///
    /// # Errors
    ///
    /// The kind is not `K`, this is a scope and the object belongs to its base, or the call comes from
    /// a change of the same object. If the state's [growth](DialectKind::owned_bytes) passes the memory
    /// limit, the error is [`Capacity`](crate::ErrorKind::Capacity), and the change stays.
    pub fn mutate<K: MutableKind, R>(
        &self,
        handle: K::Handle,
        change: impl FnOnce(&mut K::State) -> R,
    ) -> Result<R> {
        let part = handle.into();
        part.check_owner(self)?;
        let name = std::any::type_name::<K>();
        let Some(value) = <&K>::cast(handle, self) else {
            refuse!("{} is not a `{name}`", crate::print::brief(self, part))
        };
        ensure!(
            !part.is_inherited(self),
            Frozen,
            "a scope cannot mutate a `{name}` that belongs to its base"
        );
        ensure!(
            !value.state().is_changing_on_this_thread(),
            Conflict,
            "a `{name}` cannot be mutated from within its own change"
        );
        let _turn = lock(&value.state().turn);
        let (before, mut counted) = (value.owned_bytes(), Ok(()));
        let result = {
            let _count = DropGuard::new(&mut counted, |counted| {
                *counted = part.recount(self, before, value.owned_bytes());
            });
            // The pool's threads may all be waiting for this object.
            self.with_serial_helpers(|| value.state().change(change))
        };
        counted?;
        Ok(result)
    }
}
