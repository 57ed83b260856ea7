//! One sample: a fresh process that measures one subject on one load, and checks its answers.

use std::fs::File;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, io, mem};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::key::{KeyKind, Stream};
use crate::load::{LONGEST_STREAM, Load};
use crate::memory::Meter;
use crate::results::Metric;
use crate::subject::{Entrant, Lifetime, Role, Table};
use crate::team::Team;
use crate::workspace;

/// The number of keys that are resolved and compared after a timed sample.
const SPOT_CHECKS: usize = 2_000;
/// The most handles in a timed resolve.
const RESOLVES: usize = 1 << 18;
/// The fewest hits in one turn of two subjects that take turns, if the stream has that many.
const TURN: usize = 200_000;
/// How often each of them goes first, and then last.
const BOUTS: usize = 5;

/// What a sample does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Fill, then hit.
    Intern,
    /// The same, then absent keys, resolve, iteration and drop.
    InternAndRead,
    /// Fill, with every thread interning every key.
    Race,
    /// Fill, with the allocator counting and each call timed.
    Growth,
}

/// The orders for a sample's process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub(crate) subject: String,
    pub(crate) task: Task,
    pub(crate) threads: usize,
    /// How long a repeatable measurement should last.
    pub(crate) duration: Duration,
}

type Measurements = Vec<(Metric, f64)>;

impl Sample {
    /// Runs the sample in a new process, whose standard input is the load's file.
    pub(crate) fn spawn(&self, load: &File) -> Result<Measurements> {
        let mut command = Command::new(env::current_exe()?);
        command
            .args(["--sample", &serde_json::to_string(self)?])
            .stdin(load.try_clone()?);
        Ok(serde_json::from_str(&workspace::output(&mut command)?)?)
    }

    fn measure(
        &self,
        entrant: &Entrant,
        plain: Option<&Entrant>,
        load: &Load<'_>,
    ) -> Result<Measurements> {
        if entrant.role == Role::Floor {
            return Ok(vec![(
                Metric::Hit,
                self.hit(&*(entrant.make)(load.entries), load).0,
            )]);
        }
        if self.task == Task::Growth {
            return grow(entrant, load);
        }
        let count = match entrant.lifetime {
            Lifetime::Global => 1,
            // A small fill is repeated on new tables, until it is as long as the stream of hits.
            _ => load.copies.max(1),
        };
        let mut tables: Vec<_> = (0..count).map(|_| (entrant.make)(load.entries)).collect();
        let mut measurements = match self.task {
            Task::Race => self.race(&tables, load)?,
            _ => self.fill_and_hit(&mut tables, load)?,
        };
        check(&*tables[count - 1], load, load.hits.take(SPOT_CHECKS))?;
        if let Some(plain) = plain {
            let ratio = relative_hit(&*tables[count - 1], plain, load);
            measurements.push((Metric::RelativeHit, ratio));
        }
        if self.task == Task::InternAndRead {
            return Ok([measurements, self.read(tables, entrant.lifetime, load)?].concat());
        }
        // Exiting frees them sooner.
        mem::forget(tables);
        Ok(measurements)
    }

    /// Fills each table in turn. Returns the time, and each thread's sum of handles in the last.
    fn fill<'a>(
        &self,
        tables: &[Box<dyn Table>],
        keys: impl Fn(usize) -> Stream<'a> + Sync,
    ) -> (Duration, Vec<u64>) {
        let team = Team::new(self.threads);
        team.run(&|thread| {
            let (keys, mut sum) = (keys(thread), 0);
            for (index, table) in tables.iter().enumerate() {
                team.keep_step(index);
                sum = table.intern(keys);
            }
            sum
        })
    }

    fn fill_and_hit(&self, tables: &mut [Box<dyn Table>], load: &Load<'_>) -> Result<Measurements> {
        let (time, sums) = self.fill(tables, |thread| load.fill.part(thread, self.threads));
        let fill = nanoseconds(time, tables.len() * load.fill.len());
        let table = tables.last_mut().expect("there is at least one table");
        table.after_fill();
        let (hit, hit_sum) = self.hit(&**table, load);
        ensure!(
            load.copies == 0 || hit_sum == total(&sums).wrapping_mul(load.copies as u64),
            "the hits returned other handles than the fill"
        );
        Ok(vec![(Metric::Fill, fill), (Metric::Hit, hit)])
    }

    /// The time per hit, and the sum of the handles.
    fn hit(&self, table: &dyn Table, load: &Load<'_>) -> (f64, u64) {
        let mut sum = 0;
        let time = per_call(self.duration, load.hits.len(), |laps| {
            let (time, sums) = Team::new(self.threads).run(&|thread| {
                // The parts go round, since a branch predictor could learn a single one.
                let part = |lap| load.hits.part((thread + lap) % self.threads, self.threads);
                (0..laps).fold(0, |_, lap| table.intern(part(lap)))
            });
            sum = total(&sums);
            time
        });
        (time, sum)
    }

    fn race(&self, tables: &[Box<dyn Table>], load: &Load<'_>) -> Result<Measurements> {
        let (time, sums) = self.fill(tables, |_| load.fill);
        ensure!(
            sums.iter().all(|&sum| sum == sums[0]),
            "racing threads got different handles"
        );
        let calls = tables.len() * load.fill.len() * self.threads;
        Ok(vec![(Metric::Race, nanoseconds(time, calls))])
    }

    fn read(
        &self,
        tables: Vec<Box<dyn Table>>,
        lifetime: Lifetime,
        load: &Load<'_>,
    ) -> Result<Measurements> {
        let table = tables.last().expect("there is at least one table");
        let (present, handles) = (load.hits.take(SPOT_CHECKS), load.hits.take(RESOLVES));
        let duration = self.duration / 4;
        if load.fill.kind == KeyKind::Programs {
            let walk = per_call(self.duration, load.hits.len(), table.resolver(load.hits));
            return Ok(vec![(Metric::Resolve, walk)]);
        }
        let mut visited = 0;
        let mut measurements = vec![
            (
                Metric::Resolve,
                per_call(duration, handles.len(), table.resolver(handles)),
            ),
            (
                Metric::Iterate,
                time_calls(duration, load.entries, || {
                    visited = table.iterate().unwrap_or(0)
                }),
            ),
        ];
        if let mut found @ Some(_) = table.find(present) {
            ensure!(found == Some(present.len()), "a present key was not found");
            let time = time_calls(duration, load.absent.len(), || {
                found = table.find(load.absent)
            });
            ensure!(found == Some(0), "an absent key was found");
            measurements.push((Metric::Absent, time));
        }
        ensure!(
            visited == load.entries,
            "iteration met {visited} of {} entries",
            load.entries
        );
        if lifetime == Lifetime::Owned {
            let (entries, start) = (tables.len() * load.entries, Instant::now());
            drop(tables);
            measurements.push((Metric::Drop, nanoseconds(start.elapsed(), entries)));
        }
        Ok(measurements)
    }
}

/// The body of a sample's process: follows the `orders` and prints the measurements.
pub fn run(orders: &str, entrants: &[Entrant]) -> Result<()> {
    let sample: Sample = serde_json::from_str(orders)?;
    // SAFETY: the file has no name, and the parent never writes to it after `Load::write`.
    let file = unsafe { memmap2::MmapOptions::new().populate().map(&io::stdin()) }?;
    let load = Load::read(&file);
    let mut entrants =
        (entrants.iter()).filter(|entrant| entrant.kind == load.fill.kind.of_entrants());
    let ordered = entrants
        .clone()
        .find(|entrant| entrant.name == sample.subject);
    let entrant = ordered.context("no such subject")?;
    let plain = entrants.find(|other| Some(other.role) == entrant.role.plain());
    let mut measurements = sample.measure(entrant, plain, &load)?;
    // They are per key so far. A load in which a key makes several calls measures only times.
    (measurements.iter_mut()).for_each(|(_, value)| *value /= load.calls_per_key);
    println!("{}", serde_json::to_string(&measurements)?);
    Ok(())
}

/// The time of `table`'s hits over those of `plain`. They take short turns on the same keys, so that
/// whatever else loads the machine slows both alike.
fn relative_hit(table: &dyn Table, plain: &Entrant, load: &Load<'_>) -> f64 {
    let plain = (plain.make)(load.entries);
    let parts = (load.hits.len() / TURN).max(1);
    plain.intern(load.fill);
    let mut ratios: [_; BOUTS] = std::array::from_fn(|bout| {
        let keys = load.hits.part(bout % parts, parts);
        let [first, second, third, last] = [table, &*plain, &*plain, table].map(|table| {
            let start = Instant::now();
            black_box(table.intern(keys));
            start.elapsed()
        });
        (first + last).div_duration_f64(second + third)
    });
    ratios.sort_by(f64::total_cmp);
    ratios[BOUTS / 2]
}

fn grow(entrant: &Entrant, load: &Load<'_>) -> Result<Measurements> {
    let meter = Meter::start();
    let table = (entrant.make)(load.entries);
    let (mut longest, mut last) = (Duration::ZERO, Instant::now());
    for key in load.fill.singly() {
        black_box(table.intern(key));
        let now = Instant::now();
        longest = longest.max(now - mem::replace(&mut last, now));
    }
    let (requested, resident) = meter.stop();
    check(&*table, load, load.fill.take(LONGEST_STREAM))?;
    mem::forget(table);
    let entries = load.entries as f64;
    let mut measurements = vec![(Metric::Longest, longest.as_secs_f64() * 1e6)];
    if entrant.uses_global_allocator {
        measurements.push((Metric::Requested, requested / entries));
    }
    measurements.extend(resident.map(|bytes| (Metric::Resident, bytes / entries)));
    Ok(measurements)
}

/// Checks that the table has one entry per distinct key, and that `keys` come back unchanged.
fn check(table: &dyn Table, load: &Load<'_>, keys: Stream<'_>) -> Result<()> {
    ensure!(table.round_trips(keys), "a handle resolved to another key");
    let entries = table.entries();
    ensure!(
        entries == load.entries,
        "{entries} entries for {} distinct keys",
        load.entries
    );
    Ok(())
}

fn total(sums: &[u64]) -> u64 {
    sums.iter().copied().fold(0, u64::wrapping_add)
}

fn nanoseconds(time: Duration, calls: usize) -> f64 {
    time.as_secs_f64() * 1e9 / calls as f64
}

/// Nanoseconds per call, from as many laps of `calls` calls as last about `duration`.
fn per_call(duration: Duration, calls: usize, mut time_laps: impl FnMut(usize) -> Duration) -> f64 {
    let mut laps = 1;
    loop {
        let time = time_laps(laps);
        if time >= duration / 2 {
            return nanoseconds(time, laps * calls);
        }
        laps *= duration.div_duration_f64(time).min(1000.0) as usize;
    }
}

/// Nanoseconds per call, when `lap` makes `calls` calls and is repeated for about `duration`.
pub fn time_calls(duration: Duration, calls: usize, mut lap: impl FnMut()) -> f64 {
    per_call(duration, calls, |laps| {
        let start = Instant::now();
        (0..laps).for_each(|_| lap());
        start.elapsed()
    })
}

#[cfg(test)]
mod tests;
