//! This project's side of the benchmark. `peer.cpp` mirrors it.

use std::collections::HashSet;
use std::hint::black_box;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use core_affinity::CoreId;
use uniquer_ir::{IrContext, NamedAttribute, Signedness, Threading};

use crate::load::{Kind, Load, Order, POOL, Sample};

/// The cores that the process may use, read before any thread is pinned to one of them.
static CORES: LazyLock<Vec<CoreId>> =
    LazyLock::new(|| core_affinity::get_core_ids().unwrap_or_default());

pub fn run(load: &Load, order: Order) -> Sample {
    let threading = if order.locking {
        Threading::Enabled
    } else {
        Threading::Disabled
    };
    let cx = &IrContext::with_threading(threading);
    // The timed loops read their keys without checks, as `peer.cpp` does.
    // SAFETY: `sample` passes only keys of `order`, and a load of text has a byte for each number.
    let bytes = |key| unsafe { load.part_of(load.text.as_bytes(), key) };
    // SAFETY: `sample` passes only keys of `order`.
    let numbers = |key| unsafe { load.part_of(&load.numbers, key) };
    let integer = |width, signedness| cx.integer_type(width, signedness).expect("a valid width");

    match load.kind {
        Kind::String => sample(load, order, |key| cx.string_attr(bytes(key)).index()),
        Kind::OperationName => sample(load, order, |key| {
            // SAFETY: the text is ASCII, so any part of it is UTF-8.
            cx.operation_name(unsafe { str::from_utf8_unchecked(bytes(key)) })
                .index()
        }),
        Kind::IntegerType => sample(load, order, |key| {
            use Signedness::{Signed, Signless, Unsigned};
            // SAFETY: such a key is two numbers, of which the second is below 3.
            let (width, signedness) = unsafe {
                let &[width, sign] = numbers(key).first_chunk().unwrap_unchecked();
                (
                    width,
                    *[Signless, Signed, Unsigned].get_unchecked(sign as usize),
                )
            };
            integer(width, signedness).index()
        }),
        Kind::Affine => sample(load, order, |key| {
            // SAFETY: such a key is three numbers.
            let &[d, c, k] = unsafe { numbers(key).first_chunk().unwrap_unchecked() };
            (cx.affine_dim(d) * i64::from(c) + i64::from(k))
                .expr()
                .index()
        }),
        Kind::FunctionType => {
            let ty = |number: &u32| integer(number + 1, Signedness::Signless);
            let types: Vec<_> = load.numbers_for(order).iter().map(ty).collect();
            sample(load, order, |key| {
                // SAFETY: `types` has one for each number of `order`'s keys, and no key is empty.
                let (inputs, results) = unsafe {
                    let all = load.part_of(&types, key);
                    all.split_at_unchecked(all.len() - 1)
                };
                cx.function_type(inputs, results).index()
            })
        }
        Kind::Dictionary => {
            let entries = dictionary_entries(cx, load.numbers_for(order));
            sample(load, order, |key| {
                // SAFETY: `entries` has one for each number of `order`'s keys.
                cx.dictionary_attr(unsafe { load.part_of(&entries, key) })
                    .expect("valid entries")
                    .index()
            })
        }
    }
}

fn dictionary_entries(cx: &IrContext, numbers: &[u32]) -> Vec<NamedAttribute> {
    let letter = |position: u32| char::from(b'a' + position as u8);
    let pool: Vec<_> = (0..POOL)
        .map(|i| NamedAttribute {
            name: cx.string_attr(format!("{}{}_name", letter(i / 26), letter(i % 26))),
            value: cx
                .integer_attr(cx.i64_type(), i.into())
                .expect("a small number"),
        })
        .collect();
    let entry = |number: &u32| NamedAttribute {
        name: pool[(number / POOL) as usize].name,
        value: pool[(number % POOL) as usize].value,
    };
    numbers.iter().map(entry).collect()
}

/// The threads share out the keys to fill, each look every key up once untimed, which warms MLIR's
/// per-thread caches, and then share out the hits. `intern` gives the index of a key's handle.
fn sample(load: &Load, order: Order, intern: impl Fn(usize) -> u32 + Sync) -> Sample {
    // Relaxed: the count only lines the threads up, and publishes nothing.
    let arrived = AtomicUsize::new(0);
    let call_each = |first: usize, keys: Range<usize>| {
        // Like `peer.cpp`, this uses each handle in a register, and clobbers no memory in the loop.
        black_box(keys.fold(0, |all, key| all ^ intern(first + key)));
    };
    let work = |thread: usize| {
        if let Some(&core) = CORES.iter().cycle().nth(thread) {
            core_affinity::set_for_current(core);
        }
        let meet = |round| {
            arrived.fetch_add(1, Relaxed);
            while arrived.load(Relaxed) < round * order.threads {
                thread::yield_now();
            }
            Instant::now()
        };
        let share = |count| count * thread / order.threads..count * (thread + 1) / order.threads;

        let start = meet(1);
        call_each(0, share(load.size));
        let fill = (start, Instant::now());
        meet(2);
        if !order.with_hits {
            return [fill, (start, start)];
        }
        call_each(0, 0..load.size);
        let start = meet(3);
        call_each(load.size, share(load.hits));
        [fill, (start, Instant::now())]
    };
    let times: Vec<_> = thread::scope(|scope| {
        let others: Vec<_> = (1..order.threads)
            .map(|thread| scope.spawn(move || work(thread)))
            .collect();
        let ours = work(0);
        let others = others
            .into_iter()
            .map(|other| other.join().expect("a thread panicked"));
        others.chain([ours]).collect()
    });

    let [fill, hit] = [0, 1].map(|phase| {
        let spans = times.iter().map(|time| time[phase]);
        let (first, last) = spans.fold(times[0][phase], |a, b| (a.0.min(b.0), a.1.max(b.1)));
        (last - first).as_nanos() as f64
    });
    let keys = (0..load.size).filter(|_| order.with_hits);
    Sample {
        fill,
        hit,
        distinct: keys.map(intern).collect::<HashSet<_>>().len(),
    }
}
