//! The self-check refuses interners that are wrong.

use std::sync::Mutex;
use std::time::Duration;

use super::{Sample, Task};
use crate::load::{self, Load};
use crate::subject::{Entrant, Role, Subject};

#[derive(Clone, Copy)]
enum Fault {
    None,
    /// Stores a key again when it should have found it.
    Duplicates,
    /// Gives every key the first key's handle.
    Merges,
    /// Returns a neighbour's value.
    Misresolves,
}

struct List(Mutex<Vec<u64>>, Fault);

impl Subject<u64> for List {
    type Handle = usize;

    fn interning(&self) -> impl FnMut(&u64) -> usize {
        |key| {
            let mut values = self.0.lock().unwrap();
            let found = values.iter().position(|value| match self.1 {
                Fault::Duplicates => false,
                Fault::Merges => true,
                Fault::None | Fault::Misresolves => value == key,
            });
            found.unwrap_or_else(|| {
                values.push(*key);
                values.len() - 1
            })
        }
    }

    fn resolve_all(&self, handles: &[usize], mut each: impl FnMut(&u64)) {
        let values = self.0.lock().unwrap();
        let skew = usize::from(matches!(self.1, Fault::Misresolves));
        handles
            .iter()
            .for_each(|handle| each(&values[handle ^ skew]));
    }

    fn visit(&self, each: impl FnMut(&u64)) {
        self.0.lock().unwrap().iter().for_each(each);
    }

    fn entries(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    fn bits(handle: usize) -> u64 {
        handle as u64
    }
}

#[test]
fn every_task_refuses_every_fault() {
    let file = Load::write(&load::generate(&"ints-4".parse().unwrap(), 100).unwrap()).unwrap();
    // SAFETY: the file has no name, and nothing writes to it any more.
    let map = unsafe { memmap2::Mmap::map(&file) }.unwrap();
    let load = Load::read(&map);
    for (task, threads) in [
        (Task::Intern, 2),
        (Task::InternAndRead, 1),
        (Task::Race, 2),
        (Task::Growth, 1),
    ] {
        let passes = |fault| {
            let entrant = Entrant::new("list", Role::Concurrent, move || {
                List(Mutex::default(), fault)
            });
            let sample = Sample {
                subject: "list".to_owned(),
                task,
                threads,
                duration: Duration::ZERO,
            };
            sample.measure(&entrant, None, &load).is_ok()
        };
        let outcomes = [
            Fault::None,
            Fault::Duplicates,
            Fault::Merges,
            Fault::Misresolves,
        ]
        .map(passes);
        assert_eq!(outcomes, [true, false, false, false], "{task:?}");
    }
}
