//! Saving and loading through serde. `docs/saving.md` describes the formats.

mod interner;
mod snapshot;
pub(crate) mod symbols;
mod value;

use serde::de::{Deserialize, Deserializer, Error, Unexpected};

pub use self::snapshot::Snapshot;
use crate::ShortId;

/// Reads an index, which only its table can check.
fn read_index<'de, T: ?Sized, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<ShortId<T>, D::Error> {
    let index = u32::deserialize(deserializer)?;
    let refuse = || Error::invalid_value(Unexpected::Unsigned(index.into()), &"a handle's index");
    ShortId::from_index(index).ok_or_else(refuse)
}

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
