//! A thread's identity: a small number that is reused after it exits, and a token that never is.

use std::cell::{Cell, OnceCell};
use std::ptr::NonNull;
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

per_thread!(static FOR_LIFE: OnceCell<Tenancy> = OnceCell::new());
// What a `Tenancy` holds. These need no destructor, so reading one is a single load.
per_thread!(static SEAT: Cell<Option<NonNull<Seat>>> = Cell::new(None));
per_thread!(static TOKEN: Cell<Token> = Cell::new(Token::NOBODY));

/// Names one holder of one seat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Token(pub(super) u64);

impl Token {
    const NOBODY: Self = Self(0);
}

/// One copy of the library's seats. A plugin that is loaded at run time has a copy with statics and
/// thread-locals of its own. So an owner remembers whose seats it uses, and other copies call that one.
pub(super) struct Seats {
    held: fn() -> Option<NonNull<Seat>>,
    occupy: fn(Work<'_>),
}

type Work<'call> = &'call mut dyn FnMut(&Seat);

static THIS_COPY: Seats = Seats {
    held: held_in_this_copy,
    occupy: occupy_in_this_copy,
};

#[inline(always)]
fn held_in_this_copy() -> Option<NonNull<Seat>> {
    SEAT.try_with(Cell::get).ok()?
}

#[cold]
fn occupy_in_this_copy(work: Work<'_>) {
    let claim = || Tenancy::begin(Seat::claim());
    let for_life = FOR_LIFE.try_with(|tenancy| Rc::clone(&tenancy.get_or_init(claim).0));
    match for_life {
        Ok(seat) => work(&seat),
        // The thread's thread-locals are being destroyed.
        Err(_) => work(&claim().0),
    }
}

impl Seats {
    pub(super) fn of_this_copy() -> &'static Self {
        &THIS_COPY
    }

    /// The calling thread's token. While it holds no seat, that is one which no seat has.
    #[inline(always)]
    pub(super) fn token(&self) -> Token {
        if std::ptr::eq(self, &THIS_COPY) {
            return TOKEN.try_with(Cell::get).unwrap_or(Token::NOBODY);
        }
        std::hint::cold_path();
        // SAFETY: the seat is used only here.
        unsafe { self.held() }.map_or(Token::NOBODY, Seat::token)
    }

    /// The calling thread's seat, if it holds one.
    ///
    /// # Safety
    /// The result does not outlive the calling function. A `Tenancy` ends only with its thread or
    /// with an outer call.
    #[inline(always)]
    pub(super) unsafe fn held<'call>(&self) -> Option<&'call Seat> {
        let seat = if std::ptr::eq(self, &THIS_COPY) {
            held_in_this_copy()
        } else {
            std::hint::cold_path();
            (self.held)()
        };
        // SAFETY: the `Tenancy` that set the pointer keeps the seat alive; see above.
        Some(unsafe { seat?.as_ref() })
    }

    /// Runs `work` on the thread's seat or, in a thread-local destructor, on one for `work` alone.
    pub(super) fn with_current<R>(&self, work: impl FnOnce(&Seat) -> R) -> R {
        // SAFETY: `work` cannot keep the reference.
        if let Some(seat) = unsafe { self.held() } {
            return work(seat);
        }
        let (mut work, mut result) = (Some(work), None);
        (self.occupy)(&mut |seat| result = work.take().map(|work| work(seat)));
        result.expect("`occupy` calls it once")
    }
}

/// The right to use, in every table, the per-thread record with this seat's number.
pub(super) struct Seat {
    registry: Arc<Registry>,
    token: Token,
    number: u32,
    epoch: LocalHandle,
}

impl Seat {
    /// Takes the lowest free seat.
    #[cold]
    pub(super) fn claim() -> Rc<Self> {
        let registry = Arc::clone(per_process!(Arc<Registry>));
        let turns = &registry.turns;
        let (token, number) = (0..1_u32 << NUMBER_BITS)
            .find_map(|number| {
                let seat = turns.get(number);
                let seat = seat.unwrap_or_else(|| turns.insert(number, AtomicU64::new(0)));
                // Acquire: pairs with the release in `drop`, and takes over that thread's records.
                let claim = |turn: u64| turn.is_multiple_of(2).then_some(turn + 1);
                let turn = seat.try_update(Acquire, Relaxed, claim).ok()?;
                Some((Token((turn + 1) << NUMBER_BITS | u64::from(number)), number))
            })
            .expect("over 2^24 threads are interning at once");
        let epoch = registry.collector.register();
        Rc::new(Self {
            registry,
            token,
            number,
            epoch,
        })
    }

    #[inline(always)]
    pub(super) fn token(&self) -> Token {
        self.token
    }

    #[inline(always)]
    pub(super) fn number(&self) -> u32 {
        self.number
    }

    #[inline(always)]
    pub(super) fn pin(&self) -> Guard {
        self.epoch.pin()
    }
}

/// Runs `work` so that the values it interns get consecutive indices even in a thread-local
/// destructor, where each call would otherwise take a seat of its own.
#[cfg(any(test, feature = "serde"))]
pub(crate) fn on_one_seat<R>(work: impl FnOnce() -> R) -> R {
    THIS_COPY.with_current(|_| work())
}

/// Makes a seat the calling thread's until it is dropped. A thread has at most one.
pub(super) struct Tenancy(Rc<Seat>);

impl Tenancy {
    pub(super) fn begin(seat: Rc<Seat>) -> Self {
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

impl Drop for Seat {
    fn drop(&mut self) {
        let turns = self.registry.turns.get(self.number());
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
