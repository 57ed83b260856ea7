//! Runs a string of bytes as calls on a context whose values panic, lie, intern and change the mode.
//!
//! The same bytes choose each call and what user code does inside it, so every string is a valid
//! script. The fuzz target feeds it, and so does a property test.

mod ledger;
mod value;

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::{mem, thread, vec};

use uniquer::{CapacityError, Context, FrozenContext, Id, Threading};

use self::ledger::Ledger;
use self::value::{Rogue, Shape};
use crate::Hashing;

type Cx = Context<Hashing>;

/// How deep user code may nest calls, and scopes may nest.
const MAX_DEPTH: u32 = 4;
/// Scripted keys are few, so that they meet again. Filler keys come after them.
const SCRIPTED_KEYS: u8 = 32;

/// The payload of a panic that the script asked for. Any other panic is a finding.
struct Scripted;

struct Stage {
    script: RefCell<vec::IntoIter<u8>>,
    hashing: Hashing,
    cx: RefCell<Cx>,
    ledger: RefCell<Ledger>,
    base: RefCell<(Option<FrozenContext<Hashing>>, Ledger)>,
    layers: Cell<u32>,
    depth: Cell<u32>,
    next_filler: Cell<u16>,
    is_limited: Cell<bool>,
}

thread_local! {
    /// Empty where values are to behave.
    static STAGE: RefCell<Option<Rc<Stage>>> = const { RefCell::new(None) };
}

/// Runs `script`.
///
/// # Panics
/// If the context breaks a promise.
pub fn run(script: &[u8]) {
    let Some((&setup, script)) = script.split_first() else {
        return;
    };
    let hashing = Hashing::ALL[usize::from(setup % 4)];
    let threading = [Threading::Enabled, Threading::Disabled][usize::from(setup / 4 % 2)];
    let stage = Rc::new(Stage {
        script: RefCell::new(Vec::from(script).into_iter()),
        hashing,
        cx: RefCell::new(Context::with_threading_and_hasher(threading, hashing)),
        ledger: RefCell::default(),
        base: RefCell::default(),
        layers: Cell::new(0),
        depth: Cell::new(0),
        next_filler: Cell::new(SCRIPTED_KEYS.into()),
        is_limited: Cell::new(false),
    });
    STAGE.set(Some(Rc::clone(&stage)));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        while stage.script.borrow().len() > 0 {
            stage.step();
        }
        stage.ledger.borrow().audit(&stage.cx.borrow());
    }));
    STAGE.take();
    drop(stage);
    outcome.unwrap_or_else(|finding| panic::resume_unwind(finding));
    value::assert_all_dropped();
}

/// Does what the script says user code does next, and returns whether that is to lie.
fn misbehave(can_lie: bool) -> bool {
    let Some(stage) = STAGE.with_borrow(Clone::clone) else {
        return false;
    };
    match stage.byte() {
        // `resume_unwind` skips the panic hook, which libFuzzer takes for a crash.
        200..208 if !thread::panicking() => panic::resume_unwind(Box::new(Scripted)),
        208 if can_lie => {
            stage.ledger.borrow_mut().was_lied_to = true;
            return true;
        }
        209.. if stage.depth.get() < MAX_DEPTH => {
            // During a call that takes `&mut`, user code cannot reach the context.
            if let Ok(cx) = stage.cx.try_borrow() {
                stage.depth.update(|depth| depth + 1);
                survive(|| stage.shared_call(&cx));
                stage.depth.update(|depth| depth - 1);
            }
        }
        _ => {}
    }
    false
}

/// Runs `call`, and catches a scripted panic.
fn survive(call: impl FnOnce()) {
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(call))
        && !payload.is::<Scripted>()
    {
        panic::resume_unwind(payload);
    }
}

impl Stage {
    /// Once the script has run out, values behave.
    fn byte(&self) -> u8 {
        self.script.borrow_mut().next().unwrap_or(0)
    }

    fn key(&self) -> u16 {
        (self.byte() % SCRIPTED_KEYS).into()
    }

    fn list_keys(&self) -> Vec<u16> {
        let len = [0, 1, 1, 2, 2, 3, 3, 17][usize::from(self.byte() % 8)];
        vec![self.key() % 4; len]
    }

    fn record<T: ?Sized + Shape>(&self, cx: &Cx, keys: &[u16], id: Id<T>) {
        self.ledger.borrow_mut().record(cx, keys, id);
    }

    fn record_attempt<T: ?Sized + Shape>(
        &self,
        cx: &Cx,
        keys: &[u16],
        attempt: Result<Id<T>, CapacityError>,
    ) {
        match attempt {
            Ok(id) => self.record(cx, keys, id),
            Err(error) => assert!(self.is_limited.get(), "{error}"),
        }
    }

    /// Makes one call, with all that user code does inside it.
    fn step(&self) {
        match self.byte() % 64 {
            0 => {
                survive(|| self.cx.borrow_mut().clear());
                self.rewind();
            }
            1 => self.reopen(),
            2 if self.layers.get() < MAX_DEPTH => {
                self.layers.update(|layers| layers + 1);
                let frozen = self.cx.replace(self.empty_context()).freeze();
                let ledger = self.ledger.borrow().clone();
                self.base.replace((Some(frozen), ledger));
                self.reopen();
            }
            3 => {
                let mut cx = self.cx.borrow_mut();
                let room = usize::from(self.byte());
                let limit = (room < 128).then(|| cx.memory_usage() + room * 32);
                cx.set_memory_limit(limit);
                self.is_limited.set(limit.is_some());
            }
            4..8 if !self.is_limited.get() => survive(|| {
                let value = Rogue::new(self.key());
                let id = self.cx.borrow_mut().intern_mut(&value);
                self.record(&self.cx.borrow(), &value.keys(), id);
            }),
            _ => survive(|| self.shared_call(&self.cx.borrow())),
        }
    }

    fn empty_context(&self) -> Cx {
        Context::with_threading_and_hasher(Threading::Disabled, self.hashing)
    }

    /// Ends the current scope or context, and starts another.
    fn reopen(&self) {
        let scope = self.base.borrow().0.as_ref().map(FrozenContext::scope);
        let mut cx = self.cx.borrow_mut();
        let ended = mem::replace(&mut *cx, scope.unwrap_or_else(|| self.empty_context()));
        survive(|| drop(ended));
        drop(cx);
        self.is_limited.set(false);
        self.rewind();
    }

    fn rewind(&self) {
        let (cx, base) = (self.cx.borrow(), self.base.borrow());
        self.ledger.borrow_mut().rewind(&base.1, &cx);
    }

    /// Makes one of the calls that take `&self`.
    fn shared_call(&self, cx: &Cx) {
        let rogues = |keys: &[u16]| keys.iter().copied().map(Rogue::new).collect::<Vec<_>>();
        // The calls from 40 on panic at the memory limit.
        match self.byte() % if self.is_limited.get() { 40 } else { 64 } {
            0..3 => cx.enable_thread_safe_locking(),
            3..6 => cx.disable_multithreading(),
            6 => thread::scope(|threads| {
                // Only `join` waits for the thread's locals, which look like a leak until then.
                let second = threads.spawn(|| cx.get("a second thread"));
                assert_eq!(second.join().ok(), Some(None));
            }),
            7 => self.ledger.borrow().audit(cx),
            8 => self.fill(cx),
            9..13 => self.look_up(cx, &Rogue::new(self.key())),
            13..16 => self.look_up(cx, &rogues(&self.list_keys())[..]),
            16..24 => {
                let value = Rogue::new(self.key());
                self.record_attempt(cx, &value.keys(), cx.try_intern(&value));
            }
            24..30 => {
                let list = &rogues(&self.list_keys())[..];
                self.record_attempt(cx, &list.keys(), cx.try_intern(list));
            }
            30..36 => {
                let key = Rogue::new(self.key());
                let attempt = cx.try_intern_with::<Rogue, _, _>(&key, || Ok(key.clone()));
                self.record_attempt(cx, &key.keys(), attempt.map(|entry| entry.id()));
            }
            36..40 => {
                let keys = self.list_keys();
                let attempt = cx.try_intern_iter(keys.iter().map(|&key| Ok(Rogue::new(key))));
                self.record_attempt(cx, &keys, attempt.map(|entry| entry.id()));
            }
            40..48 => {
                let key = self.key();
                self.record(cx, &[key], cx.intern_owned(Rogue::new(key)).id());
            }
            48..58 => {
                let keys = [vec![self.key() % 4], self.list_keys()].concat();
                let items = rogues(&keys[1..]);
                let entry = cx.intern_with_header(Rogue::new(keys[0]), &items);
                self.record(cx, &keys, entry.id());
            }
            _ => {
                let keys = [self.key(), self.key(), self.key()];
                let mut expected = keys.into_iter();
                cx.intern_batch(&rogues(&keys), |id| {
                    self.record(cx, expected.next().as_slice(), id);
                    misbehave(false);
                });
            }
        }
    }

    fn look_up<T: ?Sized + Shape>(&self, cx: &Cx, value: &T) {
        let was_known = self.ledger.borrow().knows::<T>(&value.keys());
        match cx.get(value) {
            Some(id) => self.record(cx, &value.keys(), id),
            None => assert!(!was_known || self.ledger.borrow().was_lied_to, "lost"),
        }
    }

    /// Adds values that behave, so that leaves grow, split and are reused under a call.
    fn fill(&self, cx: &Cx) {
        let most = match self.hashing {
            Hashing::Good | Hashing::Identity => 3000,
            Hashing::Weak | Hashing::Constant => 100,
        };
        let start = self.next_filler.get();
        let end = (start + u16::from(self.byte()) * 4).min(most);
        self.next_filler.set(end);
        let stage = STAGE.take();
        for key in start..end {
            self.record_attempt(cx, &[key], cx.try_intern(&Rogue::new(key)));
        }
        STAGE.set(stage);
    }
}
