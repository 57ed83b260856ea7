//! Eight threads intern while they change modes at random: no duplicate, nothing lost, and flat
//! memory once the keys stop growing. `UNIQUER_SOAK_SECONDS` sets how long it runs.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier, OnceLock};
use std::time::{Duration, Instant};
use std::{env, thread};

use fastrand::Rng;
use uniquer::{Context, Id, ThreadPool, Threading};

use crate::allocator::{NOISE, live_bytes};
use crate::{alone, on_threads};

const THREADS: u64 = 8;
/// What each round adds to the lasting context while its keys grow.
const LASTING_KEYS: usize = 64;
/// What each round puts in a new context, so that inserts and splits race changes to the end.
const FRESH_KEYS: usize = 800;

struct Idle;

impl ThreadPool for Idle {
    fn num_threads(&self) -> usize {
        2
    }

    fn run(&self, _: usize, _: &(dyn Fn() + Sync)) {}
}

#[derive(Default)]
struct Counts {
    rounds: u64,
    interns: AtomicU64,
    changes: AtomicU64,
}

/// A context, and the first handles that any thread got for each key as a number and as text.
struct Subject {
    cx: Context,
    ids: Vec<OnceLock<(Id<usize>, Id<str>)>>,
    inserts: AtomicU64,
}

impl Subject {
    fn new(threading: Threading) -> Self {
        Self {
            cx: Context::with_threading(threading),
            ids: Vec::new(),
            inserts: AtomicU64::new(0),
        }
    }

    fn add_keys(&mut self, count: usize) -> Range<usize> {
        let start = self.ids.len();
        self.ids.resize(start + count, OnceLock::new());
        start..start + count
    }

    fn intern(&self, key: usize) {
        let (cx, text) = (&self.cx, key.to_string());
        if let Some(&(number, name)) = self.ids[key].get() {
            let found = (cx.get(&key), cx.get(text.as_str()));
            assert_eq!(found, (Some(number), Some(name)), "{key} was lost");
        }
        let (number, name) = (cx.intern_owned(key), cx.intern(text.as_str()));
        self.inserts.fetch_add(number.inserted().into(), Relaxed);
        let ids = (number.id(), name);
        assert_eq!((cx[ids.0], &cx[ids.1]), (key, text.as_str()));
        assert_eq!(*self.ids[key].get_or_init(|| ids), ids, "two handles");
    }

    fn change_mode(&self, random: &mut Rng) {
        match random.u8(..16) {
            0 => _ = self.cx.set_thread_pool(Arc::new(Idle)),
            1..4 => self.cx.enable_multithreading(),
            4..7 => self.cx.enable_thread_safe_locking(),
            _ => self.cx.disable_multithreading(),
        }
    }

    /// Interns `new` keys in order, as the other threads do, and as many old ones at random.
    fn work(&self, new: Range<usize>, random: &mut Rng, counts: &Counts) {
        let calm = 1 << random.u32(2..10);
        let mut changes = 0;
        for key in new.clone() {
            if random.u32(..calm) == 0 {
                self.change_mode(random);
                changes += 1;
            }
            // With few cores, a thread would otherwise finish within one time slice.
            if random.u8(..64) == 0 {
                thread::yield_now();
            }
            self.intern(key);
            self.intern(random.usize(..=key));
        }
        counts.interns.fetch_add(4 * new.len() as u64, Relaxed);
        counts.changes.fetch_add(changes, Relaxed);
    }

    fn check_totals(&self) {
        let inserts = self.inserts.load(Relaxed) as usize;
        let totals = [self.cx.len::<usize>(), self.cx.len::<str>(), inserts];
        assert_eq!(totals, [self.ids.len(); 3]);
    }
}

/// Each round has new threads, which work on `lasting` and on a new context.
fn round(lasting: &Subject, counts: &mut Counts) {
    counts.rounds += 1;
    let counts = &*counts;
    let mut fresh =
        Subject::new([Threading::Enabled, Threading::Disabled][counts.rounds as usize % 2]);
    let fresh_keys = fresh.add_keys(FRESH_KEYS);
    let latest_keys = lasting.ids.len() - LASTING_KEYS..lasting.ids.len();
    let start = Barrier::new(THREADS as usize);
    let work = |thread| {
        let random = &mut Rng::with_seed(counts.rounds * THREADS + thread);
        start.wait();
        lasting.work(latest_keys.clone(), random, counts);
        fresh.work(fresh_keys.clone(), random, counts);
    };
    on_threads((0..THREADS).map(|thread| move || work(thread)));
    lasting.check_totals();
    fresh.check_totals();
}

/// Repeats `step` for `duration`, and at least a few times on the slowest machine.
fn repeat(duration: Duration, mut step: impl FnMut()) {
    let end = Instant::now() + duration;
    (0..4).for_each(|_| step());
    while Instant::now() < end {
        step();
    }
}

#[test]
fn threads_intern_while_modes_change_at_random() {
    let seconds = env::var("UNIQUER_SOAK_SECONDS").map_or(Ok(2), |text| text.parse());
    let half = Duration::from_secs(seconds.expect("UNIQUER_SOAK_SECONDS is a whole number")) / 2;
    alone(|| {
        let (mut lasting, mut counts) = (Subject::new(Threading::Disabled), Counts::default());
        repeat(half, || {
            lasting.add_keys(LASTING_KEYS);
            round(&lasting, &mut counts);
        });

        lasting.cx.enable_thread_safe_locking();
        let (settled, mut most_growth) = (live_bytes(), 0);
        repeat(half, || {
            round(&lasting, &mut counts);
            most_growth = most_growth.max(live_bytes() - settled);
        });
        (0..lasting.ids.len()).for_each(|key| lasting.intern(key));
        lasting.check_totals();

        println!(
            "{} rounds, {:?} interns, {:?} mode calls, {} lasting keys; \
             live bytes rose by at most {most_growth} from {settled}",
            counts.rounds,
            counts.interns,
            counts.changes,
            lasting.ids.len(),
        );
        // This is the worst of all rounds, each of which leaves the collector eight threads' records.
        assert!(most_growth < 4 * NOISE);
    });
}
