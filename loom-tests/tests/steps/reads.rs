//! With locking on, a call that stores nothing takes no lock and writes no shared memory.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Barrier;
use std::thread;

use uniquer::inspect::{Operation, Step, watch};
use uniquer::{Id, Interner};
use uniquer_loom_tests::keys::{Fixed, Key};

use crate::{Context, alone, crowd};

/// The steps of `work` other than loads. It runs on a new thread, so pinning the epoch, which the
/// hook does not see, would show as claiming a seat.
fn steps_besides_loads(work: impl FnOnce() + Send) -> Vec<Step> {
    let record = || {
        let steps = Rc::new(RefCell::new(Vec::new()));
        let log = Rc::clone(&steps);
        watch(move |step| log.borrow_mut().push(step), work);
        steps.take()
    };
    let mut steps = thread::scope(|threads| threads.spawn(record).join().unwrap());
    assert!(!steps.is_empty(), "never reached: the hook");
    steps.retain(|step| step.operation != Operation::Load);
    steps
}

fn assert_only_loads(work: impl FnOnce() + Send) {
    let steps = steps_besides_loads(work);
    assert!(steps.is_empty(), "a read wrote or locked:\n{steps:#?}");
}

/// Every call that finds `$value` under `$id`, on an interner or a context.
macro_rules! read_every_way {
    ($owner:expr, $value:expr, $id:expr) => {{
        let (owner, value, id) = ($owner, $value, $id);
        assert_eq!(owner.get(value), Some(id));
        assert_eq!(owner.intern(value), id);
        assert_eq!(&*owner.intern_ref(value), value);
        assert_eq!(owner.resolve(id), Ok(value));
        assert_eq!(owner.id_at(id.index()), Some(id));
        owner.intern_batch([value], |found| assert_eq!(found, id));
    }};
}

#[test]
fn an_interner_is_only_read() {
    let _alone = alone();
    let (table, keys) = (Interner::<Key, Fixed>::default(), crowd());
    let ids: Vec<_> = keys.iter().map(|key| table.intern(key)).collect();
    assert_only_loads(|| {
        for (key, &id) in keys.iter().zip(&ids) {
            read_every_way!(&table, key, id);
            assert_eq!(table.intern_owned(*key).id(), id);
            assert_eq!(table.get(&key.twin(0)), None);
        }
        assert_eq!((table.len(), table.iter().count()), (ids.len(), ids.len()));
    });
}

fn intern_lists(cx: &Context) -> Vec<([Key; 1], Id<[Key]>)> {
    let lists = crowd().into_iter().map(|key| [key]);
    lists.map(|list| (list, cx.intern(&list[..]))).collect()
}

fn assert_lists_are_only_read(cx: &Context, lists: &[([Key; 1], Id<[Key]>)]) {
    assert_only_loads(|| {
        for &(list, id) in lists {
            read_every_way!(cx, &list[..], id);
            assert_eq!(cx.intern_iter(list).id(), id);
            assert_eq!(cx.get(&[list[0].twin(0)][..]), None);
        }
        assert_eq!(cx.get("a kind that was never used"), None);
        assert_eq!(cx.len::<[Key]>(), cx.iter::<[Key]>().count());
    });
}

#[test]
fn a_context_is_only_read() {
    let _alone = alone();
    let cx = Context::default();
    cx.disable_multithreading();
    let lists = intern_lists(&cx);
    cx.enable_thread_safe_locking();
    assert_lists_are_only_read(&cx, &lists);
}

#[test]
fn a_scope_and_its_base_are_only_read() {
    let _alone = alone();
    let cx = Context::default();
    let mut lists = intern_lists(&cx);
    let scope = cx.freeze().scope();
    let own = [Key::at(0, 0).twin(9)];
    lists.push((own, scope.intern(&own[..])));
    assert_lists_are_only_read(&scope, &lists);
}

/// Counted in steps, since they do not depend on the machine.
#[test]
fn iteration_does_not_visit_the_threads_that_left_gaps() {
    let _alone = alone();
    let table = Interner::<u64>::new();
    let steps_of = |work: &(dyn Fn() + Sync)| {
        let count = Rc::new(Cell::new(0));
        let counter = Rc::clone(&count);
        watch(move |_| counter.update(|steps| steps + 1), work);
        count.get()
    };
    let all_are_alive = Barrier::new(200);
    thread::scope(|threads| {
        for number in 0..200 {
            let (table, all_are_alive) = (&table, &all_are_alive);
            threads.spawn(move || (table.intern(&number), all_are_alive.wait()));
        }
    });
    let per_index = steps_of(&|| assert_eq!(table.iter().count(), 200)) / table.index_bound();
    assert!(per_index < 16, "{per_index} steps for each index");
}

#[test]
fn a_miss_is_seen_to_write_and_takes_no_lock() {
    let _alone = alone();
    let cx = Context::default();
    let steps = steps_besides_loads(|| _ = intern_lists(&cx));
    assert!(steps.iter().any(|step| step.operation.writes()));
    assert!(steps.iter().all(|step| step.operation != Operation::Lock));
}
