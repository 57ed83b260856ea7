//! A thread's identity: a small number that is reused after it exits, and a token that never is.

use alloc::rc::Rc;
use alloc::sync::Arc;
use core::cell::{Cell, OnceCell};
use core::ptr::{self, NonNull};

use crossbeam_epoch::{Collector, Guard, LocalHandle};

use crate::engine::memory::{Cells, Heap};
use crate::engine::sync::unmodelled::AtomicUsize;
use crate::engine::sync::{Acquire, AtomicU64, Relaxed, Release, per_process, per_thread, point};

/// Room for four times as many threads as Linux allows, and 2^39 holders of each seat.
const NUMBER_BITS: u32 = 24;
/// No seat has this number.
const NO_NUMBER: u64 = (1 << NUMBER_BITS) - 1;

#[derive(Default)]
struct Registry {
    /// For each seat, how often it was claimed or released: odd while it is held.
    turns: Cells<AtomicU64>,
    /// Where a claim starts to look. `Relaxed`: it is a hint, and at worst hides a free seat until a
    /// lower one is released.
    lowest_free: AtomicUsize,
    /// Ours alone, so that pinning runs no other crate's deferred code.
    collector: Collector,
    heap: Heap,
}

impl Registry {
    fn turn(&self, number: usize) -> &AtomicU64 {
        let add = || {
            self.turns
                .set(number, self.heap.store(AtomicU64::new(0)), &self.heap)
        };
        // SAFETY: it lives in the registry's heap.
        unsafe { self.turns.get(number).unwrap_or_else(add).as_ref() }
    }
}

per_thread!(static FOR_LIFE: OnceCell<Tenancy> = OnceCell::new());
// What a `Tenancy` holds. These need no destructor, so reading one is a single load.
per_thread!(static SEAT: Cell<Option<NonNull<Seat>>> = Cell::new(None));
per_thread!(static TOKEN: Cell<Token> = Cell::new(Token::NOBODY));

/// Names one holder of one seat: its turn, above the seat's number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Token(u64);

impl Token {
    const NOBODY: Self = Self(NO_NUMBER);

    /// The calling thread's, among the seats of this copy of the library.
    #[inline(always)]
    pub(super) fn in_this_copy() -> Self {
        TOKEN.try_with(Cell::get).unwrap_or(Self::NOBODY)
    }

    #[inline(always)]
    pub(super) fn to_bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub(super) fn seat_number(self) -> usize {
        (self.0 & NO_NUMBER) as usize
    }
}

/// One copy of the library's seats. A plugin that is loaded at run time has a copy with statics and
/// thread-locals of its own. So an owner remembers whose seats it uses, and other copies call that one.
pub(in crate::engine) struct Seats {
    token: fn() -> Token,
    occupy: fn(Work<'_>),
}

type Work<'call> = &'call mut dyn FnMut(&Seat);

static THIS_COPY: Seats = Seats {
    token: Token::in_this_copy,
    occupy: occupy_in_this_copy,
};

fn occupy_in_this_copy(work: Work<'_>) {
    if let Ok(Some(seat)) = SEAT.try_with(Cell::get) {
        // SAFETY: the `Tenancy` that set the pointer ends only with its thread or with an outer call.
        return work(unsafe { seat.as_ref() });
    }
    let claim = || Tenancy::begin(Seat::claim());
    match FOR_LIFE.try_with(|tenancy| Rc::clone(&tenancy.get_or_init(claim).0)) {
        Ok(seat) => work(&seat),
        // The thread's thread-locals are being destroyed.
        Err(_) => work(&claim().0),
    }
}

impl Seats {
    pub(in crate::engine) fn of_this_copy() -> &'static Self {
        &THIS_COPY
    }

    #[inline(always)]
    pub(super) fn are_this_copys(&self) -> bool {
        ptr::eq(self, &THIS_COPY)
    }

    /// The calling thread's token. While it holds no seat, that is one which no seat has.
    #[inline(always)]
    pub(super) fn token(&self) -> Token {
        if self.are_this_copys() {
            return Token::in_this_copy();
        }
        core::hint::cold_path();
        (self.token)()
    }

    /// Runs `work` on the thread's seat or, in a thread-local destructor, on one for `work` alone.
    pub(in crate::engine) fn with_current<R>(&self, work: impl FnOnce(&Seat) -> R) -> R {
        let (mut work, mut result) = (Some(work), None);
        (self.occupy)(&mut |seat| result = work.take().map(|work| work(seat)));
        result.expect("`occupy` calls it once")
    }
}

/// The right to use, in every index, the worker with this seat's number.
pub(in crate::engine) struct Seat {
    registry: Arc<Registry>,
    token: Token,
    /// Registered at the first pin. Each pin's work grows with the threads that are.
    epoch: OnceCell<LocalHandle>,
}

impl Seat {
    /// Takes the lowest free seat.
    #[cold]
    pub(in crate::engine) fn claim() -> Rc<Self> {
        let registry = Arc::clone(per_process!(Arc<Registry>));
        let start = registry.lowest_free.load(Relaxed);
        let seat =
            (start..NO_NUMBER as usize).find_map(|number| Self::try_claim(&registry, number));
        let seat = seat.expect("over 2^24 threads are interning at once");
        _ = (registry.lowest_free).compare_exchange(
            start,
            seat.token.seat_number() + 1,
            Relaxed,
            Relaxed,
        );
        Rc::new(seat)
    }

    fn try_claim(registry: &Arc<Registry>, number: usize) -> Option<Self> {
        let claim = |turn: u64| turn.is_multiple_of(2).then_some(turn + 1);
        // Acquire: pairs with the release in `drop`, and takes over that thread's workers.
        let turn = registry
            .turn(number)
            .try_update(point!("seat-acquire", Acquire), Relaxed, claim)
            .ok()?;
        Some(Self {
            registry: Arc::clone(registry),
            token: Token(point!("token-turn", turn + 1) << NUMBER_BITS | number as u64),
            epoch: OnceCell::new(),
        })
    }

    /// Takes another seat too, if no thread holds it.
    pub(super) fn claim_another(&self, number: usize) -> Option<Self> {
        Self::try_claim(&self.registry, number)
    }

    pub(super) fn token(&self) -> Token {
        self.token
    }

    #[cfg(crossbeam_loom)]
    pub(in crate::engine) fn number(&self) -> usize {
        self.token.seat_number()
    }

    pub(in crate::engine) fn pin(&self) -> Guard {
        self.epoch
            .get_or_init(|| self.registry.collector.register())
            .pin()
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let number = self.token.seat_number();
        // Release: pairs with the next holder's claim.
        self.registry
            .turn(number)
            .fetch_add(1, point!("seat-release", Release));
        _ = (self.registry.lowest_free)
            .try_update(Relaxed, Relaxed, |lowest| Some(lowest.min(number)));
    }
}

/// Runs `work` on one seat even in a thread-local destructor, where each call would otherwise take
/// a seat of its own.
pub(crate) fn on_one_seat<R>(work: impl FnOnce() -> R) -> R {
    THIS_COPY.with_current(|_| work())
}

/// Makes a seat the calling thread's until it is dropped. A thread has at most one.
pub(in crate::engine) struct Tenancy(Rc<Seat>);

impl Tenancy {
    pub(in crate::engine) fn begin(seat: Rc<Seat>) -> Self {
        Self::announce(Some(NonNull::from(&*seat)), seat.token);
        Self(seat)
    }

    fn announce(seat: Option<NonNull<Seat>>, token: Token) {
        // Under loom, even these are destroyed with their thread.
        let _ = SEAT.try_with(|current| current.set(seat));
        let _ = TOKEN.try_with(|current| current.set(token));
    }
}

impl Drop for Tenancy {
    fn drop(&mut self) {
        Self::announce(None, Token::NOBODY);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Sender, channel};

    use super::*;

    #[test]
    fn a_destructor_keeps_a_seat_only_on_request() {
        struct Report(Sender<[bool; 3]>);

        impl Drop for Report {
            fn drop(&mut self) {
                let token = || THIS_COPY.with_current(Seat::token);
                let keeps_seat = || token() == token();
                self.0
                    .send([keeps_seat(), on_one_seat(keeps_seat), keeps_seat()])
                    .unwrap();
            }
        }

        thread_local!(static REPORT: OnceCell<Report> = const { OnceCell::new() });
        let (sender, receiver) = channel();
        std::thread::spawn(|| {
            // Thread-locals end in the reverse order of their first use.
            REPORT.with(|report| drop(report.set(Report(sender))));
            on_one_seat(|| ());
        });
        assert_eq!(receiver.recv(), Ok([false, true, false]));
    }
}
