//! The project's speed and memory targets, as ratios within one run.

use super::cells::{Cell, Figure};
use crate::plan::{HELD_OUT, HUGE, LARGE};
use crate::results::Metric::{
    self, Cost, Fill, Hit, Longest, Race, Requested, Resident, Resolve, SharedWrites,
};
use crate::subject::Role::{self, Concurrent, Interface, InterfaceOff, LowLatency, Single};

/// The loads of the first, narrower targets.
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
    pub(super) name: &'static str,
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
fn target<'a>(name: &'static str, goal: Goal, pairs: impl IntoIterator<Item = Pair<'a>>) -> Target {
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
        name,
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

    /// Every subject of a role against one subject.
    fn each_against(&self, role: Role, other: &str) -> Vec<Pair<'a>> {
        let figures = self
            .0
            .iter()
            .flat_map(|&cell| cell.figures.iter().map(move |figure| (cell, figure)));
        let ours = figures.filter(|(_, figure)| figure.role == role);
        ours.filter_map(|(cell, figure)| Some((cell, figure, cell.of(other)?)))
            .collect()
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
    use Goal::{EachAtLeast, EachAtMost, MeanAtLeast};
    let cells = Cells(cells.iter().collect());
    let (calls, hits) = (cells.of(&[Fill, Hit, Race]), cells.of(&[Hit]));
    let core = cells
        .of(&[Fill, Hit])
        .only(|cell| CORE_LOADS.contains(&cell.load));
    let large = cells.only(|cell| cell.entries >= LARGE);
    let over_peers = |cells: &Cells<'a>| cells.against("uniquer", &[Concurrent]);
    let over_mutex = |cells: &Cells<'a>| {
        cells
            .only(|cell| cell.threads == 2)
            .against_named("uniquer", &["mutex"])
    };
    let leanest = |cells: Cells<'a>| cells.against("uniquer", &[Concurrent, LowLatency]);
    let resolves = |peers| cells.of(&[Resolve]).against_named("uniquer", peers);
    let cost = |load: &str, ours, other| {
        cells
            .of(&[Cost])
            .only(|cell| cell.load.starts_with(load))
            .against_named(ours, &[other])
    };
    let hit_writes = cells.of(&[SharedWrites]).only(|cell| cell.load == "hit");
    vec![
        target(
            "`intern` over the fastest concurrent peer of each cell",
            MeanAtLeast(2.0),
            over_peers(&calls),
        )
        .charted("intern, over the fastest concurrent peer"),
        target(
            "The same, in every cell",
            EachAtLeast(1.1),
            over_peers(&calls),
        ),
        target(
            "The same, on the four core loads",
            MeanAtLeast(1.5),
            over_peers(&core),
        ),
        target(
            "The same, on the held-out corpus",
            MeanAtLeast(2.0),
            over_peers(&calls.only(|cell| cell.load == HELD_OUT)),
        ),
        target(
            "`intern` over the mutex, on two threads",
            MeanAtLeast(6.0),
            over_mutex(&calls),
        )
        .charted("intern on two threads, over Mutex<HashSet>"),
        target(
            "The same, on the four core loads",
            MeanAtLeast(4.0),
            over_mutex(&core),
        ),
        target(
            "`intern` over parking_lot's mutex, on two threads",
            MeanAtLeast(6.0),
            calls
                .only(|cell| cell.threads == 2)
                .against_named("uniquer", &["mutex-parking"]),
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
            "A fill with locking off, over locking on",
            EachAtLeast(1.0),
            cells.of(&[Fill]).against_named("uniquer-off", &["uniquer"]),
        ),
        target(
            "The batch call over the best peer, from a million entries",
            MeanAtLeast(4.0),
            large.of(&[Fill, Hit]).against("batch", &[Concurrent]),
        )
        .charted("batch call on large tables, over the fastest peer"),
        target(
            "The same, on the core loads of 1.5 million",
            MeanAtLeast(3.0),
            core.only(|cell| cell.entries >= LARGE)
                .against("batch", &[Concurrent]),
        ),
        target(
            "The batch call over our own loop, on smaller tables",
            MeanAtLeast(1.0),
            calls
                .only(|cell| cell.entries < LARGE)
                .against_named("batch", &["uniquer"]),
        ),
        target(
            "Two threads over one, on hits",
            MeanAtLeast(1.9),
            hits.two_threads_against_one(),
        )
        .charted("hits on two threads, over one thread"),
        target(
            "A hit against the floor, up to 10,000 entries, on one thread",
            EachAtMost(1.7),
            hits.only(|cell| cell.entries <= CACHED && cell.threads == 1)
                .against_named("uniquer", &["floor"]),
        ),
        target(
            "A resolve against the fastest concurrent peer with integer handles",
            EachAtMost(1.2),
            resolves(&["lasso", "inturn"]),
        ),
        target(
            "The same, against single-threaded peers",
            EachAtMost(1.2),
            resolves(&["rodeo", "string-interner", "inturn-unsync"]),
        ),
        target(
            "Bytes requested against the leanest concurrent peer, from a million entries",
            EachAtMost(1.0),
            leanest(large.of(&[Requested])),
        ),
        target(
            "The same, for bytes resident",
            EachAtMost(1.0),
            leanest(large.of(&[Resident])),
        ),
        target(
            "Both, on the core loads of 1.5 million",
            EachAtMost(1.1),
            leanest(
                large
                    .of(&[Requested, Resident])
                    .only(|cell| CORE_LOADS.contains(&cell.load)),
            ),
        ),
        target(
            "The best peer's longest insert over ours, growing to 15 million",
            EachAtLeast(10.0),
            leanest(cells.of(&[Longest]).only(|cell| cell.entries >= HUGE)),
        ),
        target(
            "A hit through any other call against `intern`",
            EachAtMost(1.25),
            hits.each_against(Interface, "uniquer"),
        ),
        target(
            "The same, with locking off",
            EachAtMost(1.25),
            hits.each_against(InterfaceOff, "uniquer-off"),
        ),
        target(
            "A hit in a context with 200 kinds against `Interner`",
            EachAtMost(1.25),
            cost("200 kinds", "context", "interner"),
        ),
        target(
            "An empty context against ten empty `DashMap`s",
            EachAtMost(1.0),
            cost("make and drop", "context", "ten dashmaps"),
        ),
        target(
            "A mode change at a million entries against a thousand",
            EachAtMost(SAME),
            cost("mode change", "a million", "a thousand"),
        ),
        target(
            "Opening a scope over a million entries against none",
            EachAtMost(SAME),
            cost("scope", "a million", "empty"),
        ),
        target(
            "A hit's writes to shared cache lines against the mutex's",
            EachAtMost(0.0),
            hit_writes.against_named("uniquer", &["mutex"]),
        ),
    ]
}
