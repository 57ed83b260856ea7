//! Atomics that tell a hook of each operation before they carry it out.

use alloc::boxed::Box;
use std::cell::Cell;
use std::panic::Location;
use std::ptr;
use std::sync::atomic::Ordering::{self, Relaxed};

cfg_select! {
    crossbeam_loom => {
        use loom::sync::atomic as base;

        use super::readers::Readers;
    }
    _ => {
        use std::sync::atomic as base;

        /// Only loom needs to know who has read an atomic.
        #[derive(Default)]
        struct Readers {}

        impl Readers {
            fn note_value(&self, _: u64) {}

            fn load<V>(
                &self,
                order: Ordering,
                load: impl Fn(Ordering) -> V,
                _: impl Fn(V) -> u64,
                _: impl FnOnce(V),
            ) -> V {
                load(order)
            }

            fn write<R>(&self, write: impl FnOnce() -> R) -> R {
                write()
            }
        }
    }
}

/// What a thread is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// An atomic load.
    Load,
    /// An atomic store.
    Store,
    /// A read-modify-write, such as a compare-and-swap.
    Exchange,
    /// Go on after a compare-and-swap that failed.
    Lose,
    /// A fence.
    Fence,
    /// Lock a mutex.
    Lock,
    /// Yield to a thread that it waits for. Reported under loom only.
    Wait,
}

impl Operation {
    /// Whether it takes its address's cache line for writing.
    #[must_use]
    pub fn writes(self) -> bool {
        matches!(self, Self::Store | Self::Exchange | Self::Lock)
    }
}

/// One operation of the library on memory that threads can share.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// Its kind.
    pub operation: Operation,
    /// That of the atomic or mutex, or else zero.
    pub address: usize,
    /// Where the library does it.
    pub location: &'static Location<'static>,
    /// The name of the last point that the thread passed since its previous step.
    pub point: Option<&'static str>,
}

type Hook = Box<dyn FnMut(Step)>;

std::thread_local!(static HOOK: Cell<Option<Hook>> = const { Cell::new(None) });
std::thread_local!(static POINT: Cell<Option<&'static str>> = const { Cell::new(None) });

pub(crate) fn name_next_step(point: &'static str) {
    POINT.set(Some(point));
}

/// Runs `work`, and calls `hook` before each step that this thread takes in it. The hook's own
/// steps are not reported. All of a loom model's threads count as the one that runs the model.
pub fn watch<R>(hook: impl FnMut(Step) + 'static, work: impl FnOnce() -> R) -> R {
    let outer = HOOK.replace(Some(Box::new(hook)));
    let result = work();
    HOOK.set(outer);
    result
}

#[track_caller]
pub(super) fn report<T>(operation: Operation, address: *const T) {
    let point = POINT.take();
    if let Ok(Some(mut hook)) = HOOK.try_with(Cell::take) {
        hook(Step {
            operation,
            address: address.addr(),
            location: Location::caller(),
            point,
        });
        HOOK.set(Some(hook));
    }
}

#[track_caller]
pub(crate) fn fence(order: Ordering) {
    report(Operation::Fence, ptr::null::<()>());
    base::fence(order);
}

/// Wraps one of `base`'s atomics, with the given read-modify-write methods and what each leaves.
macro_rules! watched {
    ($name:ident $(<$T:ident>)?: $value:ty, $($exchange:ident: $result:expr),*) => {
        #[cfg_attr(not(crossbeam_loom), repr(transparent))]
        pub(crate) struct $name$(<$T>)?(base::$name$(<$T>)?, Readers);

        impl$(<$T>)? Default for $name$(<$T>)? {
            fn default() -> Self {
                Self::new(Default::default())
            }
        }

        #[allow(dead_code, reason = "no type needs every method")]
        impl$(<$T>)? $name$(<$T>)? {
            pub(crate) fn new(value: $value) -> Self {
                let atomic = Self(base::$name::new(value), Readers::default());
                atomic.1.note_value(value as u64);
                atomic
            }

            #[track_caller]
            pub(crate) fn load(&self, order: Ordering) -> $value {
                report(Operation::Load, self);
                let catch_up = |old| _ = self.0.compare_exchange(old, old, Relaxed, Relaxed);
                self.1.load(order, |order| self.0.load(order), |value| value as u64, catch_up)
            }

            #[track_caller]
            pub(crate) fn store(&self, value: $value, order: Ordering) {
                report(Operation::Store, self);
                self.1.write(|| self.0.store(value, order));
                self.1.note_value(value as u64);
            }

            #[track_caller]
            pub(crate) fn compare_exchange(
                &self,
                old: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                let point = POINT.get();
                report(Operation::Exchange, self);
                let result = self.1.write(|| self.0.compare_exchange(old, new, success, failure));
                match result {
                    Ok(_) => self.1.note_value(new as u64),
                    Err(_) => {
                        POINT.set(point);
                        report(Operation::Lose, self);
                    }
                }
                result
            }

            #[track_caller]
            pub(crate) fn try_update(
                &self,
                success: Ordering,
                failure: Ordering,
                mut update: impl FnMut($value) -> Option<$value>,
            ) -> Result<$value, $value> {
                let point = POINT.get();
                let mut old = self.load(failure);
                loop {
                    POINT.set(point);
                    match self.compare_exchange(old, update(old).ok_or(old)?, success, failure) {
                        Ok(old) => return Ok(old),
                        Err(newer) => old = newer,
                    }
                }
            }

            $(
                #[track_caller]
                pub(crate) fn $exchange(&self, operand: $value, order: Ordering) -> $value {
                    report(Operation::Exchange, self);
                    let old = self.1.write(|| self.0.$exchange(operand, order));
                    let result: fn($value, $value) -> $value = $result;
                    self.1.note_value(result(old, operand) as u64);
                    old
                }
            )*
        }
    };
}

watched!(AtomicBool: bool,);
watched!(AtomicPtr<T>: *mut T, swap: |_, new| new);
watched!(AtomicU32: u32, fetch_add: u32::wrapping_add);
watched!(AtomicU64: u64, fetch_add: u64::wrapping_add);
watched!(AtomicU8: u8,);
watched!(AtomicUsize: usize, fetch_add: usize::wrapping_add);
