//! What the loom models and the step tests share. `scripts/model-check` runs both, each with the
//! `--cfg` that it needs; `docs/verification.md` says what they cover.

#[cfg(crossbeam_loom)]
mod checked;
#[cfg(any(crossbeam_loom, uniquer_steps))]
pub mod keys;
#[cfg(crossbeam_loom)]
mod model;
#[cfg(crossbeam_loom)]
mod threads;
#[cfg(crossbeam_loom)]
mod value;

#[cfg(crossbeam_loom)]
pub use {
    checked::{Checked, Owner},
    model::{Model, happened, large_model, model, observe, sometimes},
    threads::{LoomPool, in_every_seat, race, race_all, take_seat},
    value::{Form, Value},
};
