//! Our lead over other subjects, as ratios within one run.

use super::cells::{Cell, Figure, rank};
use crate::plan::{HELD_OUT, HUGE, LARGE, is_real};
use crate::results::Metric::{self, Fill, Hit, Longest, Race, Requested, Resident, Resolve};
use crate::subject::Role::{self, Baseline, Concurrent, LowLatency, Single};

/// The peers whose handles are integers, and that can resolve one while they still intern.
const INTEGER_HANDLES: [&str; 7] = [
    "lasso",
    "inturn",
    "blazinterner",
    "rodeo",
    "string-interner",
    "inturn-unsync",
    "internity-local",
];

/// A rival's figure over ours, in each of some cells. Above 1, we are ahead.
pub(super) struct Lead {
    pub(super) name: String,
    /// Whether the chart shows it.
    pub(super) is_headline: bool,
    pub(super) ratios: Vec<f64>,
}

impl Lead {
    pub(super) fn mean(&self) -> f64 {
        let logarithms = self.ratios.iter().map(|ratio| ratio.ln());
        (logarithms.sum::<f64>() / self.ratios.len() as f64).exp()
    }

    pub(super) fn least(&self) -> f64 {
        self.ratios.iter().copied().fold(f64::INFINITY, f64::min)
    }

    fn headline(self) -> Self {
        Self {
            is_headline: true,
            ..self
        }
    }
}

/// A selection of cells.
struct Cells<'a>(Vec<&'a Cell<'a>>);

impl Cells<'_> {
    fn only(&self, wanted: impl Fn(&Cell<'_>) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|cell| wanted(cell)).collect())
    }

    fn of(&self, metrics: &[Metric]) -> Self {
        self.only(|cell| metrics.contains(&cell.metric))
    }

    /// The lead of the subject `ours` over the best rival of each cell.
    fn lead(&self, name: &str, ours: &str, is_rival: impl Fn(&Figure<'_>) -> bool) -> Lead {
        let ratio = |cell: &&Cell<'_>| Some(cell.best(&is_rival)?.value / cell.of(ours)?.value);
        Lead {
            name: name.to_owned(),
            is_headline: false,
            ratios: self.0.iter().filter_map(ratio).collect(),
        }
    }

    fn over(&self, name: &str, ours: &str, roles: &[Role]) -> Lead {
        self.lead(name, ours, |figure| roles.contains(&figure.role))
    }
}

/// The leads over the best of each cell. Those whose cells were not measured are left out.
pub(super) fn over_the_best<'a>(cells: &'a [Cell<'a>]) -> Vec<Lead> {
    const PEERS: &[Role] = &[Concurrent, LowLatency];
    const ALL: &[Role] = &[Concurrent, LowLatency, Baseline];
    let cells = Cells(cells.iter().collect());
    let calls = cells.of(&[Fill, Hit, Race]);
    let (real, large) = (
        calls.only(|cell| is_real(cell.load)),
        cells.only(|cell| cell.entries >= LARGE),
    );
    let on_two = calls.only(|cell| cell.threads == 2);
    let trees = cells.only(|cell| cell.of("uniquer-ref").is_some());
    let has_integers = |figure: &Figure<'_>| INTEGER_HANDLES.contains(&figure.subject);
    let mut leads = vec![
        calls
            .over("intern, over the fastest concurrent peer", "uniquer", PEERS)
            .headline(),
        calls
            .over(
                "the same, with the locked baselines as peers",
                "uniquer",
                ALL,
            )
            .headline(),
        real.over(
            "on real sources, over the fastest concurrent peer",
            "uniquer",
            PEERS,
        )
        .headline(),
        (real.only(|cell| cell.load.starts_with(HELD_OUT))).over(
            "on the held-out sources alone",
            "uniquer",
            PEERS,
        ),
        (calls.only(|cell| !is_real(cell.load))).over("on generated keys alone", "uniquer", PEERS),
        (trees.of(&[Fill, Hit])).over(
            "types and trees with Id, over the fastest concurrent peer",
            "uniquer",
            PEERS,
        ),
        (trees.of(&[Fill, Hit])).over("the same with Interned", "uniquer-ref", PEERS),
        (large.of(&[Fill, Hit]))
            .over(
                "intern_batch from a million entries, over the fastest",
                "batch",
                PEERS,
            )
            .headline(),
        on_two
            .lead(
                "on two threads, over std's Mutex<HashSet>",
                "uniquer",
                |figure| figure.subject == "mutex",
            )
            .headline(),
        on_two
            .lead("on two threads, over parking_lot's", "uniquer", |figure| {
                figure.subject == "mutex-parking"
            })
            .headline(),
        calls
            .over(
                "locking off, over the fastest single-threaded peer",
                "uniquer-off",
                &[Single],
            )
            .headline(),
        calls.lead("locking off, over locking on", "uniquer-off", |figure| {
            figure.subject == "uniquer"
        }),
        (cells.of(&[Resolve])).lead(
            "a resolve, over the fastest peer with integer handles",
            "uniquer",
            has_integers,
        ),
        (trees.of(&[Resolve])).over(
            "walking trees with Interned, over the fastest peer",
            "uniquer-ref",
            PEERS,
        ),
        (large.of(&[Requested])).over(
            "bytes requested from a million entries: the leanest peer's over ours",
            "uniquer",
            PEERS,
        ),
        (large.of(&[Resident])).over("bytes resident, likewise", "uniquer", PEERS),
        (cells.of(&[Longest]).only(|cell| cell.entries >= HUGE)).over(
            "the longest insert up to 15 million: the best peer's over ours",
            "uniquer",
            PEERS,
        ),
    ];
    leads.retain(|lead| !lead.ratios.is_empty());
    leads
}

/// The lead of `intern` over each concurrent peer and baseline, the closest first.
pub(super) fn over_each<'a>(cells: &'a [Cell<'a>]) -> Vec<Lead> {
    let calls = Cells(cells.iter().collect()).of(&[Fill, Hit, Race]);
    let mut names = Vec::new();
    for figure in calls.0.iter().flat_map(|cell| &cell.figures) {
        if matches!(figure.role, Concurrent | Baseline) {
            rank(&mut names, figure.subject);
        }
    }
    let lead = |name: &str| calls.lead(name, "uniquer", |figure| figure.subject == name);
    let mut leads: Vec<_> = names
        .into_iter()
        .map(lead)
        .filter(|lead| !lead.ratios.is_empty())
        .collect();
    leads.sort_by(|a, b| a.mean().total_cmp(&b.mean()));
    leads
}
