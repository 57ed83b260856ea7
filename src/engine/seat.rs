//! A thread's identity: a small number that is reused after it exits, and a token that never is.

use std::cell::{Cell, OnceCell};
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;

use crossbeam_epoch::{Collector, Guard, LocalHandle};

use super::chains::Chains;
use super::sync::{Acquire, AtomicU64, MODELLED, Relaxed, Release, per_process, per_thread};

/// How many chains a map by seat number has.
pub(super) const SEAT_CHAINS: usize = if MODELLED { 1 } else { 32 };

/// Room for four times as many threads as Linux allows, and 2^39 holders of each seat.
const NUMBER_BITS: u32 = 24;

#[derive(Default)]
struct Registry {
    /// For each seat, how often it was claimed or released: odd while it is held.
    turns: Chains<u32, AtomicU64, SEAT_CHAINS>,
    /// Ours alone, so that pinning runs no other crate's deferred code.
    collector: Collector,
}

per_thread!(static SEAT: OnceCell<ThreadSeat> = OnceCell::new());
// A copy of the seat's token that needs no destructor, so that reading it is one load.
per_thread!(static TOKEN: Cell<Token> = Cell::new(Token::NOBODY));

// The seat that `on_one_seat` holds. It has no destructor, so it outlasts `SEAT`.
per_thread!(static HELD: ManuallyDrop<Cell<Option<Rc<Seat>>>> = ManuallyDrop::new(Cell::new(None)));

/// Names one holder of one seat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Token(pub(super) u64);

impl Token {
    const NOBODY: Self = Self(0);

    /// The calling thread's token. Before it takes a seat, and once its thread-locals are being
    /// destroyed, that is one which no seat has.
    #[inline(always)]
    pub(super) fn current() -> Self {
        TOKEN.try_with(Cell::get).unwrap_or(Self::NOBODY)
    }

    #[inline(always)]
    pub(super) fn seat_number(self) -> u32 {
        self.0 as u32 & ((1 << NUMBER_BITS) - 1)
    }
}

/// The right to use, in every table, the per-thread record with this seat's number.
pub(super) struct Seat {
    registry: Arc<Registry>,
    token: Token,
    epoch: LocalHandle,
}

impl Seat {
    /// The thread's seat or, from a thread-local destructor, one for the caller alone.
    #[inline(always)]
    pub(super) fn current() -> Rc<Self> {
        #[cfg(crossbeam_loom)]
        if let Some(seat) = super::inspect::PreparedSeat::taken() {
            return seat;
        }
        let seat = SEAT
            .try_with(|seat| Rc::clone(&seat.get_or_init(|| ThreadSeat(Self::claim().adopt())).0));
        seat.unwrap_or_else(|_| Self::held_or_claimed())
    }

    #[cold]
    fn held_or_claimed() -> Rc<Self> {
        let held = HELD.try_with(|held| {
            let seat = held.take();
            held.set(seat.clone());
            seat
        });
        held.ok().flatten().unwrap_or_else(Self::claim)
    }

    /// Takes the lowest free seat.
    #[cold]
    pub(super) fn claim() -> Rc<Self> {
        let registry = Arc::clone(per_process!(Arc<Registry>));
        let turns = &registry.turns;
        let token = (0..1_u32 << NUMBER_BITS)
            .find_map(|number| {
                let seat = turns.get(number);
                let seat = seat.unwrap_or_else(|| turns.insert(number, AtomicU64::new(0)));
                // Acquire: pairs with the release in `drop`, and takes over that thread's records.
                let claim = |turn: u64| turn.is_multiple_of(2).then_some(turn + 1);
                let turn = seat.fetch_update(Acquire, Relaxed, claim).ok()?;
                Some(Token((turn + 1) << NUMBER_BITS | u64::from(number)))
            })
            .expect("over 2^24 threads are interning at once");
        let epoch = registry.collector.register();
        Rc::new(Self {
            registry,
            token,
            epoch,
        })
    }

    /// Makes the seat's token the calling thread's.
    pub(super) fn adopt(self: Rc<Self>) -> Rc<Self> {
        TOKEN.with(|token| token.set(self.token));
        self
    }

    #[inline(always)]
    pub(super) fn token(&self) -> Token {
        self.token
    }

    /// Pins the epoch, which is also a `SeqCst` fence: crossbeam issues one (on x86, a locked
    /// instruction) in every outermost pin, and the engine never nests pins.
    #[inline(always)]
    pub(super) fn pin_and_fence(&self) -> Guard {
        debug_assert!(MODELLED || !self.epoch.is_pinned());
        self.epoch.pin()
    }
}

/// Runs `work` so that the values it interns get consecutive indices even in a thread-local
/// destructor, where each call would otherwise take a seat of its own.
pub(crate) fn on_one_seat<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Rc<Seat>>);

    impl Drop for Restore {
        fn drop(&mut self) {
            HELD.with(|held| held.set(self.0.take()));
        }
    }

    let seat = Seat::current();
    let _restore = Restore(HELD.with(|held| held.replace(Some(seat))));
    work()
}

/// Gives up the thread's token together with its thread-local, even if a call that was cut short by
/// `process::exit` still holds the seat.
struct ThreadSeat(Rc<Seat>);

impl Drop for ThreadSeat {
    fn drop(&mut self) {
        // Under loom the token may be gone already.
        let _ = TOKEN.try_with(|token| token.set(Token::NOBODY));
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let turns = self.registry.turns.get(self.token.seat_number());
        // Release: pairs with the next holder's claim.
        turns.expect("a held seat is listed").fetch_add(1, Release);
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
                let keeps_seat = || Seat::current().token() == Seat::current().token();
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
            Seat::current();
        });
        assert_eq!(receiver.recv(), Ok([false, true, false]));
    }
}
