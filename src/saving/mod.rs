//! Saving and loading through serde. `docs/saving.md` describes the formats.

mod interner;
mod snapshot;
pub(crate) mod symbols;
mod value;

use serde::de::Error;

pub use self::snapshot::Snapshot;

fn required<T, E: Error>(element: Result<Option<T>, E>, name: &'static str) -> Result<T, E> {
    element?.ok_or_else(|| E::missing_field(name))
}

fn check_version<E: Error>(
    element: Result<Option<u32>, E>,
    known: u32,
    what: &str,
) -> Result<(), E> {
    match required(element, "version")? {
        version if version == known => Ok(()),
        version => Err(E::custom(format_args!(
            "the {what} was saved in format version {version}, and this build reads version {known}"
        ))),
    }
}
