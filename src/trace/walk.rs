//! Visiting each value that a handle reaches once, parts first, on a stack of bounded depth.
//!
//! A value is computed by user code, which asks for the results of its handles in turn. That recurses up
//! to [`MAX_DEPTH`]. There the walk is *suspended*: it answers "not yet" and notes each handle that is
//! asked for, and then each value that was left unfinished. That list is in the order in which deeper
//! recursion would have finished them, and the outermost call works it off. So a value is computed at
//! most twice, and the order does not depend on the depth.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::num::NonZeroU64;

use super::TraceKind;
use super::memo::Memo;
use crate::Id;

const MAX_DEPTH: u32 = 16;

const UNSEEN: u64 = 0;
const STARTED: u64 = 1;

/// What a walk computes for each value.
pub(super) trait Pass: Sized {
    /// A number above one, or `None` once `walk` is not running.
    fn compute<T: ?Sized + TraceKind>(&self, walk: &Walk<Self>, id: Id<T>) -> Option<NonZeroU64>;

    /// Called when the value of `id` turns out to be a part of itself.
    fn meet_cycle<T: ?Sized>(&self, walk: &Walk<Self>, id: Id<T>);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    Suspended,
    Abandoned,
}

/// A handle, and the function that knows its type.
struct Task<P>(NonZeroU64, fn(&Walk<P>, &P, NonZeroU64));

pub(super) struct Walk<P> {
    memo: RefCell<Memo>,
    deferred: RefCell<Vec<Task<P>>>,
    depth: Cell<u32>,
    state: Cell<State>,
}

impl<P: Pass> Walk<P> {
    pub(super) fn new() -> Self {
        Self {
            memo: RefCell::default(),
            deferred: RefCell::default(),
            depth: Cell::new(0),
            state: Cell::new(State::Running),
        }
    }

    /// Whether every answer so far, for the value under way, was final.
    #[inline]
    pub(super) fn is_running(&self) -> bool {
        self.state.get() == State::Running
    }

    /// Computes nothing more.
    pub(super) fn abandon(&self) {
        self.state.set(State::Abandoned);
    }

    /// The result for `id`. The outermost call has one unless the walk is abandoned.
    #[inline]
    pub(super) fn result<T: ?Sized + TraceKind>(&self, pass: &P, id: Id<T>) -> Option<NonZeroU64> {
        let position = self.memo.borrow_mut().position(id);
        match self.number(position) {
            UNSEEN => self.start(pass, id, position),
            // While suspended, it may be an unfinished sibling. A real cycle is met again later.
            STARTED if self.is_running() => pass.meet_cycle(self, id),
            _ => {}
        }
        NonZeroU64::new(self.number(position)).filter(|number| number.get() != STARTED)
    }

    #[inline]
    fn number(&self, position: usize) -> u64 {
        self.memo.borrow().numbers[position]
    }

    fn start<T: ?Sized + TraceKind>(&self, pass: &P, id: Id<T>, position: usize) {
        if !self.is_running() || self.depth.get() == MAX_DEPTH {
            return self.defer(id);
        }
        self.compute(pass, id, position);
        if !self.is_running() && self.depth.get() == 0 {
            self.finish_deferred(pass);
        }
    }

    #[inline]
    fn compute<T: ?Sized + TraceKind>(&self, pass: &P, id: Id<T>, position: usize) {
        self.memo.borrow_mut().numbers[position] = STARTED;
        self.depth.update(|depth| depth + 1);
        let result = pass.compute(self, id);
        self.depth.update(|depth| depth - 1);
        match result {
            Some(result) => self.memo.borrow_mut().numbers[position] = result.get(),
            None => self.defer(id),
        }
    }

    fn defer<T: ?Sized + TraceKind>(&self, id: Id<T>) {
        if self.state.get() != State::Abandoned {
            self.state.set(State::Suspended);
            (self.deferred.borrow_mut()).push(Task(id.bits(), Self::resume::<T>));
        }
    }

    fn resume<T: ?Sized + TraceKind>(&self, pass: &P, bits: NonZeroU64) {
        let id = Id::<T>::from_bits(bits);
        let position = self.memo.borrow_mut().position(id);
        if matches!(self.number(position), UNSEEN | STARTED) {
            self.compute(pass, id, position);
        }
    }

    fn finish_deferred(&self, pass: &P) {
        let mut stack = Vec::new();
        while self.state.get() != State::Abandoned {
            stack.extend(self.deferred.borrow_mut().drain(..).rev());
            self.state.set(State::Running);
            let Some(Task(bits, resume)) = stack.pop() else {
                return;
            };
            resume(self, pass, bits);
        }
    }
}
