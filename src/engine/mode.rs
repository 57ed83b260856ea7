//! The locking mode and the handshake that changes it: rules M1 to M4 of `docs/architecture.md`.

use super::index::Index;
use super::seat::{Seat, Seats, Token};
use super::shape::Shape;
use super::sync::{Acquire, AtomicU64, Mutex, Relaxed, Release, SeqCst, fence, lock};
use super::table::Table;

/// A state in the low two bits, under a generation that every change increments.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct ModeWord(u64);

impl ModeWord {
    const ON: u64 = 0;
    const OFF: u64 = 1;
    const CHANGING: u64 = 2;
    const STATE: u64 = 3;

    #[inline(always)]
    pub(super) fn is_on(self) -> bool {
        self.0 & Self::STATE == Self::ON
    }

    #[inline(always)]
    fn is_off(self) -> bool {
        self.0 & Self::OFF != 0
    }

    fn next(self, state: u64) -> Self {
        Self((self.0 | Self::STATE) + 1 + state)
    }
}

pub(crate) struct Mode {
    word: AtomicU64,
    /// The token of the latest changer, which may use plain maps if it turned locking off.
    owner: AtomicU64,
    /// Held for the length of a change. Threads that meet one sleep on it.
    changing: Mutex<()>,
    pub(super) seats: &'static Seats,
}

impl Mode {
    pub(super) fn new(locking: bool) -> Self {
        let seats = Seats::of_this_copy();
        let (word, owner) = if locking {
            (ModeWord::ON, 0)
        } else {
            (ModeWord::OFF, seats.with_current(Seat::token).0)
        };
        Self {
            word: AtomicU64::new(word),
            owner: AtomicU64::new(owner),
            changing: Mutex::new(()),
            seats,
        }
    }

    /// Acquire: pairs with the store that ends a change, and brings along what it copied.
    #[inline(always)]
    pub(super) fn load(&self) -> ModeWord {
        ModeWord(self.word.load(Acquire))
    }

    /// The mode word, if this thread may look up and insert under it.
    #[inline(always)]
    pub(super) fn usable(&self) -> Option<ModeWord> {
        let word = self.load();
        (word.is_on() || self.is_owned_by(word, self.seats.token())).then_some(word)
    }

    /// Whether `word`, just loaded, lets the holder of `token` use its plain maps.
    #[inline(always)]
    pub(super) fn is_owned_by(&self, word: ModeWord, token: Token) -> bool {
        word.is_off() && self.is_owner(token)
    }

    /// Whether the holder of `token` made the latest change. Acquire pairs with `change`: a former
    /// owner that learns of it here goes on to look for its words in the trie.
    #[inline(always)]
    pub(super) fn is_owner(&self, token: Token) -> bool {
        self.owner.load(Acquire) == token.0
    }
}

/// The tables that share one [`Mode`].
pub(crate) trait Family: Sized {
    const MAY_HAVE_BASE: bool;

    fn mode(&self) -> &Mode;

    fn indexes(&self) -> impl Iterator<Item = &Index>;

    /// Whether `table` is one of these, rather than a frozen base's.
    #[inline(always)]
    fn owns<T: ?Sized>(&self, _table: &Table<T>) -> bool {
        true
    }

    /// `table`, or if that is a base's, this family's own of the same type, made if need be.
    ///
    /// # Safety
    /// `table` is that of a view of this family.
    #[inline(always)]
    unsafe fn own_table_over<'a, T: ?Sized + Shape>(&'a self, table: &'a Table<T>) -> &'a Table<T> {
        table
    }

    /// Returns a word under which this thread may look up and insert, turning locking on if it
    /// is off for another thread (M1).
    #[inline(always)]
    fn enter(&self) -> ModeWord {
        #[cold]
        fn enter_after_change(family: &impl Family) -> ModeWord {
            loop {
                (family.mode().seats).with_current(|seat| change(family, Request::Usable, seat));
                if let Some(word) = family.mode().usable() {
                    return word;
                }
            }
        }
        self.mode()
            .usable()
            .unwrap_or_else(|| enter_after_change(self))
    }

    /// Makes this thread the owner if locking is off: with `&mut`, there is no second thread.
    #[inline(always)]
    fn take_over(&self) {
        let word = self.mode().load();
        if word.is_off() && !self.mode().is_owned_by(word, self.mode().seats.token()) {
            self.set_locking(false);
        }
    }

    /// Waits out a change that is under way.
    fn is_locking(&self) -> bool {
        let mode = self.mode();
        let word = mode.load();
        if word.is_on() || word.is_off() {
            return word.is_on();
        }
        let _settled = lock(&mode.changing);
        mode.load().is_on()
    }

    /// Turns locking on, or off with the calling thread as the owner.
    #[cold]
    fn set_locking(&self, locking: bool) {
        if !(locking && self.mode().load().is_on()) {
            let request = if locking { Request::On } else { Request::Off };
            (self.mode().seats).with_current(|seat| change(self, request, seat));
        }
    }

    /// Runs `read`, which runs no user code, while no insert is under way. The mode stays as it is.
    #[cfg(any(feature = "serde", crossbeam_loom))]
    fn while_paused<R>(&self, read: impl FnOnce() -> R) -> R {
        let mode = self.mode();
        let _changing = lock(&mode.changing);
        let old = mode.load();
        stop_inserts(self, old);
        // Release: pairs with `load`, and passes on what the last change brought along.
        let _resume = std::mem::DropGuard::new(old, |old| mode.word.store(old.0, Release));
        read()
    }
}

/// What a thread asks of the mode.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Request {
    On,
    /// Off, with this thread as the owner.
    Off,
    /// Either of those. It turns locking on if neither holds.
    Usable,
}

/// The changer's half of the handshake (M3). The caller holds `changing`.
fn stop_inserts(family: &impl Family, old: ModeWord) {
    // Relaxed: the fence orders it.
    (family.mode().word).store(old.next(ModeWord::CHANGING).0, Relaxed);
    // Pairs with the fence in `Index::publish`.
    fence(SeqCst);
    for index in family.indexes() {
        index.wait_until_idle();
    }
}

fn change(family: &impl Family, request: Request, seat: &Seat) {
    let mode = family.mode();
    let _changing = lock(&mode.changing);
    let old = mode.load();
    let locking = request != Request::Off;
    if (locking && old.is_on()) || (request != Request::On && mode.is_owned_by(old, seat.token())) {
        return;
    }
    stop_inserts(family, old);
    if old.is_off() {
        for index in family.indexes() {
            // SAFETY: the mode is "changing", and no flag is up under the old one.
            unsafe { index.absorb_plain(old, seat) };
        }
    }
    // Release: pairs with `is_owner`.
    mode.owner.store(seat.token().0, Release);
    let state = if locking { ModeWord::ON } else { ModeWord::OFF };
    // Release: pairs with `load`.
    mode.word.store(old.next(state).0, Release);
}
