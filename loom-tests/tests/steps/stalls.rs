//! A thread that is stopped at any step of an insert stops nobody else.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::Location;
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{slice, thread};

use uniquer::inspect::{Operation, Step, watch};
use uniquer::{Id, InternClone, Kind};
use uniquer_loom_tests::keys::Key;

use crate::{Context, alone, crowd};

/// Many times what the other thread needs, so that spinning fails without a clock.
const STEP_BUDGET: usize = 400_000;
/// Only turns a hang that takes no steps into a failure.
const PATIENCE: Duration = Duration::from_secs(30);

/// A key as a sized value or as a list.
trait Form: Kind + InternClone + Debug {
    fn of(key: &Key) -> &Self;
}

impl Form for Key {
    fn of(key: &Key) -> &Self {
        key
    }
}

impl Form for [Key] {
    fn of(key: &Key) -> &Self {
        slice::from_ref(key)
    }
}

/// What a thread has been told, which must be all that the context holds.
struct Known<T: ?Sized>(BTreeMap<Key, Id<T>>);

impl<T: ?Sized + Form> Known<T> {
    /// Says whether this call inserted.
    fn intern(&mut self, cx: &Context, key: Key) -> bool {
        let entry = cx.intern_with(T::of(&key), || T::of(&key).source());
        assert_eq!(*self.0.entry(key).or_insert(entry.id()), entry.id());
        entry.inserted()
    }

    fn check(&self, cx: &Context) {
        let mut entries: Vec<_> = self.0.iter().map(|(key, &id)| (id, T::of(key))).collect();
        entries.sort_by_key(|&(id, _)| id);
        for &(id, value) in &entries {
            assert_eq!(cx.get(value), Some(id));
            assert_eq!(cx.resolve(id), Ok(value));
            assert_eq!(cx.id_at(id.index()), Some(id));
        }
        assert_eq!(cx.iter::<T>().collect::<Vec<_>>(), entries);
        assert_eq!(cx.len::<T>(), entries.len());
    }
}

fn is_at(step: Step, operation: Operation, point: &str) -> bool {
    step.operation == operation && step.point == Some(point)
}

/// Where the victim stood, and whether the others found its key there.
struct Stall {
    /// The steps before.
    path: Vec<&'static Location<'static>>,
    step: Step,
    was_visible: bool,
}

/// Stops an insert of `key` before its step `number`, while another thread uses the context and
/// perhaps interns that key too. Returns nothing if the insert has fewer steps.
fn stall<T: ?Sized + Form>(before: &[Key], key: Key, number: usize, rival: bool) -> Option<Stall> {
    let cx = Arc::new(Context::default());
    let mut known = Known::<T>(BTreeMap::new());
    before.iter().for_each(|&key| _ = known.intern(&cx, key));

    let (report_stop, stopped) = mpsc::channel();
    let (resume, resumed) = mpsc::channel();
    let victims_cx = Arc::clone(&cx);
    let victim = thread::spawn(move || {
        let mut path = Vec::new();
        let stop_once = move |step: Step| {
            // A pin also sets the tickets that earlier runs left, and their number varies.
            if is_at(step, Operation::Store, "ticket-release") {
                return;
            }
            if path.len() == number {
                report_stop.send((path.clone(), step)).unwrap();
                resumed.recv().unwrap()
            }
            path.push(step.location);
        };
        let mut told = Known::<T>(BTreeMap::new());
        let inserted = watch(stop_once, || told.intern(&victims_cx, key));
        (told.0[&key], inserted)
    });
    let Ok((path, step)) = stopped.recv() else {
        victim.join().unwrap();
        return None;
    };

    let (report_end, ended) = mpsc::channel();
    let others_cx = Arc::clone(&cx);
    let others_work = move || {
        let cx = &*others_cx;
        let found = cx.get(T::of(&key));
        known.0.extend(found.map(|id| (key, id)));
        known.check(cx);
        let won = rival && known.intern(cx, key);
        assert!(crowd().into_iter().all(|key| known.intern(cx, key)));
        known.check(cx);
        report_end.send(()).unwrap();
        (known, found.is_some(), won)
    };
    let mut budget = 0..STEP_BUDGET;
    let spend = move |_| assert!(budget.next().is_some(), "waiting for a stopped thread");
    let other = thread::spawn(|| watch(spend, others_work));
    let outcome = ended.recv_timeout(PATIENCE);
    assert_ne!(outcome, Err(mpsc::RecvTimeoutError::Timeout), "{step:?}");
    let (mut known, was_visible, rival_won) = other.join().unwrap();

    resume.send(()).unwrap();
    let (id, inserted) = victim.join().unwrap();
    assert_eq!(inserted, !rival_won, "{step:?}");
    assert_eq!(*known.0.entry(key).or_insert(id), id, "{step:?}");
    known.check(&cx);
    Some(Stall {
        path,
        step,
        was_visible,
    })
}

/// Stops the insert at each of its steps, which must include an exchange at each of `points`.
fn stall_everywhere<T: ?Sized + Form>(before: &[Key], key: Key, points: &[&str]) {
    for rival in [false, true] {
        let stalls = (0..).map_while(|number| stall::<T>(before, key, number, rival));
        let stalls: Vec<_> = stalls.collect();
        let path: Vec<_> = stalls.iter().map(|stall| stall.step.location).collect();
        let is_on_path = |stall: &Stall| path.starts_with(&stall.path);
        assert!(
            stalls.iter().all(is_on_path),
            "never reached: every step, since runs differ"
        );
        for point in points {
            let exchanges = |stall: &Stall| is_at(stall.step, Operation::Exchange, point);
            assert!(stalls.iter().any(exchanges), "never reached: {point}");
        }
        let is_unmarked_winner = |stall: &Stall| {
            stall.was_visible && is_at(stall.step, Operation::Store, "mark-release")
        };
        assert!(
            stalls.iter().any(is_unmarked_winner),
            "never reached: a winner that has not set its mark"
        );
        println!("stopped at each of {} steps", stalls.len());
    }
}

fn in_both_forms(before: &[Key], key: Key, points: &[&str]) {
    let _alone = alone();
    stall_everywhere::<Key>(before, key, points);
    stall_everywhere::<[Key]>(before, key, points);
}

#[test]
fn in_an_insert() {
    in_both_forms(
        &[Key::at(0, 0)],
        Key::at(8, 0),
        &["seat-acquire", "slot-release"],
    );
}

#[test]
fn in_the_first_use_of_a_kind() {
    in_both_forms(&[], Key::at(0, 0), &["chain-release", "cell-release"]);
}

#[test]
fn in_the_growth_of_a_full_leaf() {
    let before = [Key::at(0, 0), Key::at(8, 1)];
    in_both_forms(
        &before,
        Key::at(4, 0),
        &["branch-release", "directory-release"],
    );
}

#[test]
fn in_a_split() {
    let before = [Key::at(0, 0), Key::at(1, 1), Key::at(8, 0)];
    in_both_forms(
        &before,
        Key::at(9, 0),
        &["branch-release", "directory-release"],
    );
}

#[test]
fn in_a_split_that_freezes_a_slot() {
    let before = [Key::at(0, 0), Key::at(8, 0)];
    in_both_forms(
        &before,
        Key::at(9, 0),
        &["branch-release", "directory-release"],
    );
}
