//! The one place that names synchronisation primitives, so that loom runs the shipped code.
//!
//! | Build | Primitives |
//! |---|---|
//! | ordinary | `std`'s |
//! | without the feature `std` | `core`'s, a spin lock, and thread-locals that are never there |
//! | `--cfg crossbeam_loom` | loom's, through `watched` |
//! | `--cfg uniquer_steps` | `std`'s, through `watched` |
//!
//! A *point* is a named expression of the engine. Tests use the name to recognise an atomic step, and
//! planted bugs to replace the expression, so neither depends on where the code is.

#[cfg(crossbeam_loom)]
pub(super) mod readers;
#[cfg(any(crossbeam_loom, uniquer_steps))]
pub(crate) mod watched;

pub(crate) use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

pub(crate) use primitives::*;

cfg_select! {
    any(crossbeam_loom, uniquer_steps) => {
        pub(crate) use watched::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, AtomicU64, fence};
    }
    _ => {
        pub(crate) use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, AtomicU64, fence};
    }
}

/// For counters and lists that publish nothing. Modelling them would multiply executions and
/// check nothing.
pub(crate) mod unmodelled {
    #[cfg(not(uniquer_steps))]
    pub(crate) use core::sync::atomic::{AtomicPtr, AtomicUsize};

    #[cfg(uniquer_steps)]
    pub(crate) use super::watched::{AtomicPtr, AtomicUsize};
}

/// For the arena. Every cold insert allocates, so modelling that everywhere would multiply
/// executions by thousands. Its own models ask for it.
pub(crate) mod modelled_on_request {
    #[cfg(crossbeam_loom)]
    pub(crate) use super::on_request::{AtomicPtr, AtomicUsize};
    #[cfg(not(crossbeam_loom))]
    pub(crate) use super::unmodelled::{AtomicPtr, AtomicUsize};
}

#[cfg(crossbeam_loom)]
pub(super) mod on_request;

/// Names an expression. In an ordinary build it is just that expression.
macro_rules! point {
    ($name:literal, $expression:expr $(,)?) => {{
        #[cfg(any(crossbeam_loom, uniquer_steps))]
        $crate::engine::sync::watched::name_next_step($name);
        $expression
    }};
}

pub(crate) use point;

/// Shrinks leaves so that a handful of inserts reaches every rare path.
pub(crate) const TINY: bool = cfg!(any(crossbeam_loom, uniquer_steps)) && !cfg!(uniquer_full_size);

/// Shrinks fixed arrays of atomics, each of which loom tracks in every execution.
pub(crate) const MODELLED: bool = cfg!(crossbeam_loom);

/// Whether a call can tell which thread makes it. That takes thread-locals.
#[inline(always)]
pub(crate) fn knows_threads() -> bool {
    cfg_select! {
        crossbeam_loom => on_request::knows_threads(),
        _ => cfg!(feature = "std"),
    }
}

/// Locks `mutex`. No user code runs under ours, so poison carries no meaning.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    #[cfg(any(crossbeam_loom, uniquer_steps))]
    watched::report(watched::Operation::Lock, mutex);
    cfg_select! {
        feature = "std" => mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner),
        _ => mutex.lock(),
    }
}

#[cfg(not(crossbeam_loom))]
mod primitives {
    cfg_select! {
        feature = "std" => {
            pub(crate) use std::sync::{Mutex, MutexGuard};
            pub(crate) use std::thread::LocalKey;
        }
        _ => {
            pub(crate) use spin::mutex::{SpinMutex as Mutex, SpinMutexGuard as MutexGuard};

            /// A thread-local that acts as `std`'s do after their thread has destroyed them.
            pub(crate) struct LocalKey<T>(pub(crate) core::marker::PhantomData<fn() -> T>);

            impl<T> LocalKey<T> {
                pub(crate) fn try_with<R>(&self, _: impl FnOnce(&T) -> R) -> Result<R, ()> {
                    Err(())
                }
            }
        }
    }

    /// `std`'s cell behind loom's closure interface.
    #[derive(Default)]
    #[repr(transparent)]
    pub(crate) struct UnsafeCell<T>(core::cell::UnsafeCell<T>);

    impl<T> UnsafeCell<T> {
        pub(crate) fn new(value: T) -> Self {
            Self(value.into())
        }

        #[inline(always)]
        pub(crate) fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
            read(self.0.get())
        }

        #[inline(always)]
        pub(crate) fn get_mut(&self) -> MutPtr<T> {
            MutPtr(self.0.get())
        }

        #[inline(always)]
        pub(crate) fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
            write(self.0.get())
        }
    }

    /// Access to a cell, which loom takes to last until this is dropped.
    pub(crate) struct MutPtr<T>(*mut T);

    impl<T> MutPtr<T> {
        /// # Safety
        /// Nothing else uses the cell while the result does.
        #[inline(always)]
        #[expect(clippy::mut_from_ref, reason = "it is loom's signature")]
        pub(crate) unsafe fn deref(&self) -> &mut T {
            // SAFETY: the caller's promise.
            unsafe { &mut *self.0 }
        }
    }

    /// Waits for another thread to make `done` true.
    pub(crate) fn spin_until(done: impl Fn() -> bool) {
        let backoff = crossbeam_utils::Backoff::new();
        while !done() {
            backoff.snooze();
        }
    }

    /// Declares a thread-local with a constant initial value.
    macro_rules! per_thread {
        (static $name:ident: $type:ty = $value:expr) => {
            #[cfg(feature = "std")]
            std::thread_local!(static $name: $type = const { $value });
            #[cfg(not(feature = "std"))]
            static $name: $crate::engine::sync::LocalKey<$type> =
                $crate::engine::sync::LocalKey(core::marker::PhantomData);
        };
    }

    /// The process's one value of a type, made on first use without a lock.
    macro_rules! per_process {
        ($type:ty) => {{
            static VALUE: once_cell::race::OnceBox<$type> = once_cell::race::OnceBox::new();
            VALUE.get_or_init(alloc::boxed::Box::default)
        }};
    }

    pub(crate) use {per_process, per_thread};
}

#[cfg(crossbeam_loom)]
mod primitives {
    pub(crate) use loom::cell::{MutPtr, UnsafeCell};
    pub(crate) use loom::sync::{Mutex, MutexGuard};
    pub(crate) use loom::thread::LocalKey;

    pub(crate) fn spin_until(done: impl Fn() -> bool) {
        while !done() {
            super::watched::name_next_step("wait");
            super::watched::report(super::watched::Operation::Wait, core::ptr::null::<()>());
            loom::thread::yield_now();
        }
    }

    macro_rules! per_thread {
        (static $name:ident: $type:ty = $value:expr) => {
            loom::thread_local!(static $name: $type = $value);
        };
    }

    macro_rules! per_process {
        ($type:ty) => {{
            loom::lazy_static! {
                static ref VALUE: $type = Default::default();
            }
            &*VALUE
        }};
    }

    pub(crate) use {per_process, per_thread};
}
