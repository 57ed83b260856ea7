//! The locking mode of one owner, and the changer's half of the handshake (M1 and M3).

use super::permit::{TRIE_UPKEEP, TrieUpkeep};
use super::seat::{Seat, Seats, Token};
use super::{Caller, Index};
use crate::engine::sync::{
    Acquire, AtomicU64, Mutex, Relaxed, Release, SeqCst, fence, knows_threads, lock, point,
};

/// A state in the low two bits, under a generation that every change increments.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::engine) struct ModeWord(u64);

impl ModeWord {
    const ON: u64 = 0;
    const OFF: u64 = 1;
    const CHANGING: u64 = 2;
    const STATE: u64 = 3;
    /// No mode ever has this word.
    pub(super) const NEVER: Self = Self(Self::STATE);

    #[inline(always)]
    pub(super) fn is_on(self) -> bool {
        self.0 & Self::STATE == Self::ON
    }

    #[inline(always)]
    fn is_off(self) -> bool {
        self.0 & Self::OFF != 0
    }

    fn next(self, state: u64) -> Self {
        Self(point!("generation", (self.0 | Self::STATE) + 1) + state)
    }
}

/// What a thread asks of the mode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Request {
    On,
    /// Off, for this thread.
    Off,
    /// Either of those. It turns locking on if neither holds.
    Usable,
}

pub(crate) struct Mode {
    word: AtomicU64,
    /// The token of the latest changer, which may use plain maps if it turned locking off.
    named: AtomicU64,
    seats: &'static Seats,
    trie_upkeep: TrieUpkeep,
    /// Held for the length of a change. Threads that meet one sleep on it.
    changing: Mutex<()>,
}

impl Mode {
    pub(in crate::engine) fn new(locking: bool) -> Self {
        let seats = Seats::of_this_copy();
        let (word, named) = if locking {
            (ModeWord::ON, 0)
        } else {
            (ModeWord::OFF, seats.with_current(Seat::token).to_bits())
        };
        Self {
            word: AtomicU64::new(word),
            named: AtomicU64::new(named),
            seats,
            trie_upkeep: TRIE_UPKEEP,
            changing: Mutex::new(()),
        }
    }

    #[inline(always)]
    pub(super) fn seats(&self) -> &'static Seats {
        self.seats
    }

    pub(super) fn trie_upkeep(&self) -> TrieUpkeep {
        self.trie_upkeep
    }

    /// Acquire: pairs with the store that ends a change, and brings along what it copied.
    #[inline(always)]
    pub(super) fn load(&self) -> ModeWord {
        ModeWord(self.word.load(point!("mode-acquire", Acquire)))
    }

    /// Whether the holder of `token` made the latest change. Acquire pairs with `change`: a thread that
    /// learns here that it has lost its plain map goes on to look for those words in the trie.
    #[inline(always)]
    pub(super) fn names(&self, token: Token) -> bool {
        point!(
            "named",
            self.named.load(point!("named-acquire", Acquire)) == token.to_bits()
        )
    }

    /// The mode word, if the caller may search and insert under it.
    #[inline(always)]
    pub(super) fn usable(&self, caller: Caller) -> Option<ModeWord> {
        let word = self.load();
        (word.is_on() || word.is_off() && caller.is_named(self)).then_some(word)
    }

    #[inline(always)]
    pub(in crate::engine) fn is_usable(&self, caller: Caller) -> bool {
        self.usable(caller).is_some()
    }

    /// Waits out a change that is under way.
    pub(in crate::engine) fn is_locking(&self) -> bool {
        let word = self.load();
        if word.is_on() || word.is_off() {
            return word.is_on();
        }
        let _settled = lock(&self.changing);
        self.load().is_on()
    }

    /// Writes "changing", and waits for the inserts under way. The caller holds `changing`.
    fn stop_inserts<'a, I: Iterator<Item = &'a Index>>(
        &self,
        old: ModeWord,
        indexes: impl Fn() -> I,
    ) {
        // Relaxed: the fence orders it.
        self.word.store(old.next(ModeWord::CHANGING).0, Relaxed);
        // Pairs with the fence in `Index::publish`.
        point!("changer-fence", fence(SeqCst));
        point!("flags-wait", indexes().for_each(Index::wait_until_idle));
    }

    /// # Safety
    /// `indexes` gives every index that this mode governs, and no other.
    #[cold]
    pub(in crate::engine) unsafe fn change<'a, I: Iterator<Item = &'a Index>>(
        &self,
        request: Request,
        indexes: impl Fn() -> I,
    ) {
        let locking = request != Request::Off;
        if locking && self.load().is_on() {
            return;
        }
        self.seats.with_current(|seat| {
            let _changing = point!("change-lock", lock(&self.changing));
            let old = self.load();
            let is_ours = old.is_off()
                && if knows_threads() {
                    self.names(seat.token())
                } else {
                    !locking
                };
            if (locking && old.is_on()) || (point!("keeps-off", request != Request::On) && is_ours)
            {
                return;
            }
            self.stop_inserts(old, &indexes);
            for index in indexes() {
                // SAFETY: the mode is "changing", and no flag is up under the old word.
                unsafe {
                    if old.is_off() {
                        index.absorb_any_plain_map(self);
                    }
                    index.free_abandoned_maps(seat);
                }
                index.hits_need_mode.store(!locking, Relaxed);
            }
            // Release: pairs with `names`.
            self.named
                .store(seat.token().to_bits(), point!("named-release", Release));
            let state = if locking { ModeWord::ON } else { ModeWord::OFF };
            // Release: pairs with `load`.
            self.word
                .store(old.next(state).0, point!("mode-release", Release));
        });
    }

    /// Runs `read`, which runs no user code, while no insert into `indexes` is under way. The mode
    /// stays as it is.
    pub(in crate::engine) fn while_paused<'a, I: Iterator<Item = &'a Index>, R>(
        &self,
        indexes: impl Fn() -> I,
        read: impl FnOnce() -> R,
    ) -> R {
        let _changing = lock(&self.changing);
        let old = self.load();
        point!("pause", self.stop_inserts(old, indexes));
        // Release: pairs with `load`, and passes on what the last change brought along.
        let _resume = core::mem::DropGuard::new(old, |old| self.word.store(old.0, Release));
        read()
    }
}
