//! What the loom models and the step tests share. `scripts/model-check` runs both, each with the
//! `--cfg` that it needs; `docs/verification.md` says what they cover.

#[cfg(any(crossbeam_loom, uniquer_steps))]
pub mod keys;
#[cfg(crossbeam_loom)]
mod model;
#[cfg(crossbeam_loom)]
mod threads;

#[cfg(crossbeam_loom)]
pub use model::{Model, happened, model, sometimes};
#[cfg(crossbeam_loom)]
pub use threads::{LoomPool, as_thread, race, race_all, race3};
