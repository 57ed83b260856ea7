//! Scopes against their base.

use uniquer::{FrozenContext, Id, Threading};
use uniquer_loom_tests::keys::{Fixed, Key};
use uniquer_loom_tests::{Form, Value, large_model, model, race, sometimes};

use crate::{Context, KindOf, Prize, context, lost, waited};

fn base(threading: Threading, key: Key) -> (FrozenContext<Fixed>, Id<Value>) {
    let cx = context(threading);
    let id = cx.intern_owned(Value::new(key)).id();
    (cx.freeze(), id)
}

/// Two threads intern a key of the base and a new one, in one scope. The second starts with `prepare`.
fn share_a_scope(threading: Threading, prepare: fn(&Context)) {
    let [old, new] = [Key::at(0, 0), Key::at(8, 0)];
    let (base, old_id) = base(threading, old);
    let scope = base.scope();
    let table: KindOf<'_> = KindOf::warm(&scope, &[]);
    let work = || (table.intern(new), table.intern(old));
    race(work, || (prepare(&scope), work()));
    assert_eq!(table.expect(old), old_id);
    assert!(!scope.is_inherited(table.expect(new)));
    assert!(base.get_by::<Value>(&new).is_none());
}

#[test]
fn two_threads_share_a_scope() {
    model(3, || {
        share_a_scope(Threading::Enabled, |_| {});
        sometimes("both want one slot", lost(Prize::Slot));
    });
}

#[test]
fn a_second_thread_enters_a_scope_with_locking_off() {
    model(2, || {
        share_a_scope(Threading::Disabled, |_| {});
        sometimes("the switch waits for the owner", waited());
    });
}

/// Over a base, even the owner of a scope with locking off inserts into the trie.
#[test]
fn a_scope_changes_owner_during_an_insert() {
    large_model(2, || {
        share_a_scope(Threading::Disabled, Context::disable_multithreading);
        sometimes("the change waits for the insert", waited());
    });
}

/// Until then, both threads work on the base's table.
#[test]
fn two_threads_store_a_scopes_first_value_of_a_kind() {
    large_model(2, || {
        let [old, new] = [Key::at(0, 0), Key::at(8, 0)];
        let (base, old_id) = base(Threading::Enabled, old);
        let scope = base.scope();
        let table: KindOf<'_> = KindOf::cold(&scope);
        race(|| table.intern(new), || table.intern(new));
        assert_eq!((table.expect(old), base.len::<Value>()), (old_id, 1));
        sometimes("both make a table", lost(Prize::Link));
    });
}

#[test]
fn scopes_open_and_end_side_by_side() {
    model(3, || {
        let [old, new] = [Key::at(0, 0), Key::at(8, 0)];
        let (base, old_id) = base(Threading::Enabled, old);
        let request = || {
            let scope = base.scope();
            let table: KindOf<'_> = KindOf::cold(&scope);
            assert!(table.intern(new) && !table.intern(old));
            assert_eq!(base[old_id].key(), old);
            table.expect(new)
        };
        let (one, other) = race(request, request);
        assert_ne!(one, other);
        assert!(base.resolve(one).is_err() && base.scope().resolve(other).is_err());
        assert_eq!(base.len::<Value>(), 1);
    });
}
