//! Every transition of a context against every racing operation.
//!
//! The first thread does the operation, and owns the context if it starts with locking off. The
//! second makes the transition and then interns, so the new mode is used too.

use std::sync::Arc;

use uniquer::Threading;
use uniquer_loom_tests::keys::Key;
use uniquer_loom_tests::{LoomPool, Value, race, sometimes};

use crate::{Context, KindOf, State, context, state, waited};

#[derive(Clone, Copy)]
struct Transition {
    starts_off: bool,
    apply: fn(&Context),
    /// Its second half, which follows the changer's own use of the context.
    finish: fn(&Context),
    /// The states that it can end in, each of which some execution must.
    ends: &'static [State],
}

const ENABLE_LOCKING: Transition = Transition {
    starts_off: true,
    apply: |cx| {
        cx.enable_thread_safe_locking();
        assert!(cx.is_thread_safe_locking_enabled());
    },
    finish: |_| {},
    ends: &[State::Locking],
};

const ENABLE_MULTITHREADING: Transition = Transition {
    starts_off: true,
    apply: |cx| {
        cx.enable_multithreading();
        assert!(cx.is_thread_safe_locking_enabled());
    },
    finish: |_| {},
    ends: &[State::Multithreaded(1)],
};

/// If the operation comes later, it turns locking on again.
const DISABLE: Transition = Transition {
    starts_off: false,
    apply: Context::disable_multithreading,
    finish: |_| {},
    ends: &[State::Off, State::Locking],
};

const DISABLE_THEN_ENABLE: Transition = Transition {
    starts_off: false,
    apply: Context::disable_multithreading,
    finish: Context::enable_multithreading,
    ends: &[State::Multithreaded(1)],
};

const SET_EXTERNAL_POOL: Transition = Transition {
    starts_off: true,
    apply: |cx| {
        let pool = Arc::new(LoomPool {
            first: 2,
            threads: 2,
        });
        cx.set_thread_pool(pool).unwrap();
        assert!(cx.is_thread_safe_locking_enabled());
    },
    finish: |_| {},
    ends: &[State::Multithreaded(2)],
};

/// The second thread's intern is the transition.
const AUTOMATIC_SWITCH: Transition = Transition {
    starts_off: true,
    apply: |_| {},
    finish: |_| {},
    ends: &[State::Locking],
};

impl Transition {
    /// Interns `in_trie` with locking on, and then `newest` in the mode that the race starts in.
    fn prepare<'cx>(self, cx: &'cx Context, in_trie: &[Key], newest: Key) -> KindOf<'cx> {
        let table = KindOf::warm(cx, in_trie);
        if self.starts_off {
            cx.disable_multithreading();
        }
        table.intern(newest);
        table
    }

    fn race<R>(self, cx: &Context, operation: impl FnOnce() -> R, then: impl FnOnce()) -> R {
        let (result, ()) = race(operation, || {
            (self.apply)(cx);
            then();
            (self.finish)(cx);
        });
        let end = state(cx);
        assert!(self.ends.contains(&end), "{end:?} is not a legal end");
        sometimes("the first legal end", Some(&end) == self.ends.first());
        sometimes("the last legal end", Some(&end) == self.ends.last());
        result
    }

    /// Races against an insert, which must sometimes hold the change up.
    fn race_insert(self, cx: &Context, insert: impl FnOnce() -> bool, then: impl FnOnce()) -> bool {
        let inserted = self.race(cx, insert, then);
        sometimes("the change waits for the insert", waited());
        inserted
    }
}

fn same_key(transition: Transition) {
    let (cx, key) = (context(Threading::Enabled), Key::at(8, 1));
    let table = transition.prepare(&cx, &[], Key::at(0, 0));
    let won = transition.race_insert(&cx, || table.intern(key), || _ = table.intern(key));
    sometimes("the changer inserts", !won);
}

fn other_key(transition: Transition) {
    let cx = context(Threading::Enabled);
    let table = transition.prepare(&cx, &[], Key::at(0, 0));
    let [one, other] = [8, 9].map(|prefix| Key::at(prefix, 1));
    assert!(transition.race_insert(&cx, || table.intern(one), || assert!(table.intern(other))));
}

fn lookup(transition: Transition) {
    let cx = context(Threading::Enabled);
    let [old, newest, racing] = [Key::at(0, 0), Key::at(1, 0), Key::at(8, 1)];
    let table = transition.prepare(&cx, &[old], newest);
    let look = || {
        table.expect(newest);
        table.expect(old);
        table
            .get(racing)
            .inspect(|&id| table.expect_resolves(id, racing))
    };
    let found = transition.race(&cx, look, || _ = table.intern(racing));
    sometimes("the changer's key is found", found.is_some());
    sometimes("the changer's key is absent", found.is_none());
}

/// The key splits the leaf when it is inserted, or when the change copies it into the trie.
fn leaf_split(transition: Transition) {
    let cx = context(Threading::Enabled);
    let in_trie = [Key::at(0, 0), Key::at(8, 0), Key::at(1, 1)];
    let (newest, key) = (Key::at(9, 1), Key::at(10, 0));
    let table = transition.prepare(&cx, &in_trie, newest);
    assert_eq!(table.depths(), [0]);
    transition.race_insert(&cx, || table.intern(key), || _ = table.expect(newest));
    cx.enable_thread_safe_locking();
    assert!(table.depths().len() > 1);
}

fn first_use(transition: Transition) {
    let starts_on = if transition.starts_off {
        Threading::Disabled
    } else {
        Threading::Enabled
    };
    let (cx, key) = (context(starts_on), Key::at(0, 0));
    let table = KindOf::<[Value]>::cold(&cx);
    let won = transition.race_insert(&cx, || table.intern(key), || _ = table.intern(key));
    sometimes("the changer inserts", !won);
}

/// A module for each transition, with a test for each operation. The number bounds the search of
/// `same_key` in which any load may be stale.
macro_rules! table {
    ($($row:ident = $transition:ident to $full:literal,)*) => {$(
        mod $row {
            table!(@ $transition same_key: model($full), large_model(3));
            table!(@ $transition other_key: large_model(3));
            table!(@ $transition lookup: large_model(2));
            table!(@ $transition leaf_split: large_model(3));
            table!(@ $transition first_use: large_model(2));
        }
    )*};
    (@ $transition:ident $column:ident: $($model:ident($bound:literal)),*) => {
        #[test]
        fn $column() {
            $(uniquer_loom_tests::$model($bound, || super::$column(super::$transition));)*
        }
    };
}

table! {
    enable_locking = ENABLE_LOCKING to 2,
    enable_multithreading = ENABLE_MULTITHREADING to 2,
    disable = DISABLE to 1,
    disable_then_enable = DISABLE_THEN_ENABLE to 1,
    set_external_pool = SET_EXTERNAL_POOL to 2,
    automatic_switch = AUTOMATIC_SWITCH to 2,
}
