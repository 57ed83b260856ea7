//! The project's speed and memory targets, as ratios within one run.

use self::Goal::{EachAtLeast, EachAtMost, MeanAtLeast};
use super::cells::{Cell, Figure};
use crate::plan::{HELD_OUT, HUGE, LARGE};
use crate::results::Metric::{
    self, Cost, Fill, Hit, Longest, Race, RelativeHit, Requested, Resident, Resolve, SharedWrites,
};
use crate::subject::Role::{
    self, Baseline, Concurrent, Interface, InterfaceOff, LowLatency, Single,
};

/// One cached and one large load each, of names and of structs.
const CORE_LOADS: [&str; 4] = [
    "rust-idents",
    "names-1.5m",
    "structs-skewed",
    "structs-1.5m",
];
/// The most entries in a table that counts as fitting the cache.
const CACHED: usize = 10_000;
/// The most by which two times may differ and count as the same.
const SAME: f64 = 1.25;

/// What a target asks of its ratios.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    MeanAtLeast(f64),
    EachAtLeast(f64),
    EachAtMost(f64),
}

/// A figure of ours against another in one cell.
pub(super) struct Ratio {
    /// The cell, and the two figures.
    pub(super) description: String,
    pub(super) value: f64,
}

pub(super) struct Target {
    pub(super) name: String,
    pub(super) goal: Goal,
    /// The label in the chart, for a headline figure.
    pub(super) headline: Option<&'static str>,
    pub(super) ratios: Vec<Ratio>,
}

impl Target {
    pub(super) fn mean(&self) -> f64 {
        let logarithms = self.ratios.iter().map(|ratio| ratio.value.ln());
        (logarithms.sum::<f64>() / self.ratios.len() as f64).exp()
    }

    pub(super) fn worst(&self) -> f64 {
        let values = self.ratios.iter().map(|ratio| ratio.value);
        match self.goal {
            Goal::EachAtMost(_) => values.fold(0.0, f64::max),
            Goal::MeanAtLeast(_) | Goal::EachAtLeast(_) => values.fold(f64::INFINITY, f64::min),
        }
    }

    /// The cells that break the bound or, under a goal for the mean, in which we are slower.
    pub(super) fn misses(&self) -> impl Iterator<Item = &Ratio> {
        self.ratios.iter().filter(|ratio| match self.goal {
            Goal::MeanAtLeast(_) => ratio.value < 1.0,
            Goal::EachAtLeast(bound) => ratio.value < bound,
            Goal::EachAtMost(bound) => ratio.value > bound,
        })
    }

    pub(super) fn is_reached(&self) -> bool {
        match self.goal {
            Goal::MeanAtLeast(bound) => self.mean() >= bound,
            Goal::EachAtLeast(_) | Goal::EachAtMost(_) => self.misses().next().is_none(),
        }
    }

    fn charted(self, label: &'static str) -> Self {
        Self {
            headline: Some(label),
            ..self
        }
    }
}

/// A cell, a figure of ours, and the figure that it is held against.
type Pair<'a> = (&'a Cell<'a>, &'a Figure<'a>, &'a Figure<'a>);

/// A goal of "at least" divides the other figure by ours; one of "at most", ours by the other.
fn target<'a>(name: &str, goal: Goal, pairs: impl IntoIterator<Item = Pair<'a>>) -> Target {
    let ratios = pairs.into_iter().map(|(cell, ours, other)| Ratio {
        description: format!(
            "{cell}: {} {:.1}, {} {:.1}",
            ours.subject, ours.value, other.subject, other.value
        ),
        value: match goal {
            Goal::EachAtMost(_) => ours.value / other.value,
            Goal::MeanAtLeast(_) | Goal::EachAtLeast(_) => other.value / ours.value,
        },
    });
    Target {
        name: name.to_owned(),
        goal,
        headline: None,
        ratios: ratios.collect(),
    }
}

/// A selection of cells.
#[derive(Clone)]
struct Cells<'a>(Vec<&'a Cell<'a>>);

impl<'a> Cells<'a> {
    fn only(&self, wanted: impl Fn(&Cell<'_>) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|cell| wanted(cell)).collect())
    }

    fn of(&self, metrics: &[Metric]) -> Self {
        self.only(|cell| metrics.contains(&cell.metric))
    }

    fn core(&self) -> Self {
        self.only(|cell| CORE_LOADS.contains(&cell.load))
    }

    /// Two cases of each operation whose name starts with `operation`.
    fn cost(&self, operation: &str, ours: &str, other: &str) -> Vec<Pair<'a>> {
        self.of(&[Cost])
            .only(|cell| cell.load.starts_with(operation))
            .against_named(ours, &[other])
    }

    fn pairs(&self, ours: &str, other: impl Fn(&Figure<'_>) -> bool) -> Vec<Pair<'a>> {
        (self.0.iter())
            .filter_map(|&cell| Some((cell, cell.of(ours)?, cell.best(&other)?)))
            .collect()
    }

    fn against(&self, ours: &str, roles: &[Role]) -> Vec<Pair<'a>> {
        self.pairs(ours, |figure| roles.contains(&figure.role))
    }

    fn against_named(&self, ours: &str, names: &[&str]) -> Vec<Pair<'a>> {
        self.pairs(ours, |figure| names.contains(&figure.subject))
    }

    /// A target for every figure of `role` that is a ratio to plain `intern` already.
    fn relative_hits(&self, name: &str, goal: Goal, role: Role) -> Target {
        let mut ratios = Vec::new();
        for cell in self.of(&[RelativeHit]).0 {
            let figures = cell.figures.iter().filter(|figure| figure.role == role);
            ratios.extend(figures.map(|figure| Ratio {
                description: format!("{}: {}", cell.load, figure.subject),
                value: figure.value,
            }));
        }
        Target {
            name: name.to_owned(),
            goal,
            headline: None,
            ratios,
        }
    }

    /// `uniquer` on two threads against itself on one.
    fn two_threads_against_one(&self) -> Vec<Pair<'a>> {
        let alone = |load| {
            self.0
                .iter()
                .find(|cell| cell.load == load && cell.threads == 1)?
                .of("uniquer")
        };
        let shared = self.0.iter().filter(|cell| cell.threads == 2);
        shared
            .filter_map(|&cell| Some((cell, cell.of("uniquer")?, alone(cell.load)?)))
            .collect()
    }
}

/// Every target. One whose cells were not measured has no ratios.
pub(super) fn all<'a>(cells: &'a [Cell<'a>]) -> Vec<Target> {
    let cells = Cells(cells.iter().collect());
    let groups = [
        against_peers(&cells),
        against_others(&cells),
        against_ourselves(&cells),
    ];
    groups.into_iter().flatten().collect()
}

/// Targets against the best concurrent peer of each cell, each followed by its stricter form, in
/// which the locked baselines compete too.
fn against_peers(cells: &Cells<'_>) -> Vec<Target> {
    let calls = cells.of(&[Fill, Hit, Race]);
    let large = cells.only(|cell| cell.entries >= LARGE);
    let both = |name: &str, goal, cells: Cells<'_>, ours| {
        let strict = cells.against(ours, &[Concurrent, LowLatency, Baseline]);
        [
            target(name, goal, cells.against(ours, &[Concurrent, LowLatency])),
            target(&format!("{name}, baselines included"), goal, strict),
        ]
    };
    let charted = |[plain, strict]: [Target; 2], labels: [_; 2]| {
        [plain.charted(labels[0]), strict.charted(labels[1])]
    };
    let targets = [
        charted(
            both(
                "`intern` over the fastest concurrent peer",
                MeanAtLeast(2.0),
                calls.clone(),
                "uniquer",
            ),
            [
                "intern, over the fastest concurrent peer",
                "the same, with the locked baselines as peers",
            ],
        ),
        both(
            "`intern` over the fastest peer, in every cell",
            EachAtLeast(1.1),
            calls.clone(),
            "uniquer",
        ),
        both(
            "`intern` over the fastest peer, on the core loads",
            MeanAtLeast(1.5),
            cells.core().of(&[Fill, Hit]),
            "uniquer",
        ),
        both(
            "`intern` over the fastest peer, on the held-out corpus",
            MeanAtLeast(2.0),
            calls.only(|cell| cell.load == HELD_OUT),
            "uniquer",
        ),
        charted(
            both(
                "The batch call over the fastest peer, from a million entries",
                MeanAtLeast(4.0),
                large.of(&[Fill, Hit]),
                "batch",
            ),
            [
                "batch call on large tables, over the fastest peer",
                "the same, with the locked baselines as peers",
            ],
        ),
        both(
            "The batch call over the fastest peer, on the large core loads",
            MeanAtLeast(3.0),
            large.core().of(&[Fill, Hit]),
            "batch",
        ),
        both(
            "Bytes requested against the leanest peer, from a million entries",
            EachAtMost(1.0),
            large.of(&[Requested]),
            "uniquer",
        ),
        both(
            "Bytes resident against the leanest peer, from a million entries",
            EachAtMost(1.0),
            large.of(&[Resident]),
            "uniquer",
        ),
        both(
            "Bytes against the leanest peer, on the large core loads",
            EachAtMost(1.1),
            large.core().of(&[Requested, Resident]),
            "uniquer",
        ),
        both(
            "The best peer's longest insert over ours, growing to 15 million",
            EachAtLeast(10.0),
            cells.of(&[Longest]).only(|cell| cell.entries >= HUGE),
            "uniquer",
        ),
    ];
    targets.into_iter().flatten().collect()
}

/// Targets against the mutex, the single-threaded peers and the floor.
fn against_others(cells: &Cells<'_>) -> Vec<Target> {
    let calls = cells.of(&[Fill, Hit, Race]);
    let on_two = calls.only(|cell| cell.threads == 2);
    let cached_hits = cells
        .of(&[Hit])
        .only(|cell| cell.entries <= CACHED && cell.threads == 1);
    let resolves = |peers| cells.of(&[Resolve]).against_named("uniquer", peers);
    let hit_writes = cells.of(&[SharedWrites]).only(|cell| cell.load == "hit");
    vec![
        target(
            "`intern` over the mutex, on two threads",
            MeanAtLeast(6.0),
            on_two.against_named("uniquer", &["mutex"]),
        )
        .charted("intern on two threads, over Mutex<HashSet>"),
        target(
            "`intern` over the mutex, on two threads and the core loads",
            MeanAtLeast(4.0),
            on_two
                .core()
                .of(&[Fill, Hit])
                .against_named("uniquer", &["mutex"]),
        ),
        target(
            "`intern` over parking_lot's mutex, on two threads",
            MeanAtLeast(6.0),
            on_two.against_named("uniquer", &["mutex-parking"]),
        ),
        target(
            "Locking off, over the fastest single-threaded peer",
            MeanAtLeast(1.3),
            calls.against("uniquer-off", &[Single]),
        )
        .charted("locking off, over the fastest single-threaded peer"),
        target(
            "Locking off, over the faster of `Rodeo` and string-interner",
            MeanAtLeast(1.0),
            calls.against_named("uniquer-off", &["rodeo", "string-interner"]),
        ),
        target(
            "Locking off, over those two, on fills",
            MeanAtLeast(1.0),
            (cells.of(&[Fill])).against_named("uniquer-off", &["rodeo", "string-interner"]),
        ),
        target(
            "Locking off, over those two, on hits",
            MeanAtLeast(1.0),
            (cells.of(&[Hit])).against_named("uniquer-off", &["rodeo", "string-interner"]),
        ),
        target(
            "A hit against the floor, up to 10,000 entries, on one thread",
            EachAtMost(1.7),
            cached_hits.against_named("uniquer", &["floor"]),
        ),
        target(
            "A resolve against the fastest concurrent peer with integer handles",
            EachAtMost(1.2),
            resolves(&["lasso", "inturn"]),
        ),
        target(
            "A resolve against the fastest single-threaded peer with integer handles",
            EachAtMost(1.2),
            resolves(&["rodeo", "string-interner", "inturn-unsync"]),
        ),
        target(
            "An empty context against ten empty `DashMap`s",
            EachAtMost(1.0),
            cells.cost("make and drop", "context", "ten dashmaps"),
        ),
        target(
            "A hit's writes to shared cache lines against the mutex's",
            EachAtMost(0.0),
            hit_writes.against_named("uniquer", &["mutex"]),
        ),
    ]
}

/// Targets that compare one use of uniquer with another.
fn against_ourselves(cells: &Cells<'_>) -> Vec<Target> {
    let hits = cells.of(&[Hit]);
    let small = cells.of(&[Fill, Hit]).only(|cell| cell.entries < LARGE);
    vec![
        target(
            "Two threads over one, on hits",
            MeanAtLeast(1.9),
            hits.two_threads_against_one(),
        )
        .charted("hits on two threads, over one thread"),
        target(
            "A fill with locking off, over locking on",
            MeanAtLeast(1.0),
            cells.of(&[Fill]).against_named("uniquer-off", &["uniquer"]),
        ),
        target(
            "A fill with locking off, over locking on, in every cell",
            EachAtLeast(1.0),
            cells.of(&[Fill]).against_named("uniquer-off", &["uniquer"]),
        ),
        target(
            "The batch call over our own loop, below a million entries",
            MeanAtLeast(1.0),
            small.against_named("batch", &["uniquer"]),
        ),
        cells.relative_hits(
            "A hit through any other call against `intern`, with locking on",
            EachAtMost(1.25),
            Interface,
        ),
        cells.relative_hits(
            "A hit through any other call against `intern`, with locking off",
            EachAtMost(1.25),
            InterfaceOff,
        ),
        target(
            "A hit in a context with 200 kinds against `Interner`",
            EachAtMost(1.25),
            cells.cost("200 kinds", "context", "interner"),
        ),
        target(
            "A mode change at a million entries against a thousand",
            EachAtMost(SAME),
            cells.cost("mode change", "a million", "a thousand"),
        ),
        target(
            "Opening a scope over a million entries against none",
            EachAtMost(SAME),
            cells.cost("scope", "a million", "empty"),
        ),
    ]
}
