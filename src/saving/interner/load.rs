//! Reading an interner value by value. Nothing is allocated on the word of a saved number.

use std::fmt;
use std::hash::BuildHasher;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, SeqAccess, Visitor};

use super::{MAX_GAP, VERSION};
use crate::Interner;
use crate::engine::on_one_seat;
use crate::parts::Parts;
use crate::saving::value::Loadable;
use crate::saving::{check_version, required};

/// Loads a new interner, with locking on, in which every value has its saved index.
///
/// `T` is `str`, a `Deserialize` type, or a slice or [`HeaderSlice`](crate::HeaderSlice) of such.
/// Truncated or inconsistent data gives an error.
impl<'de, T, S> Deserialize<'de> for Interner<T, S>
where
    T: ?Sized + Loadable<'de>,
    S: BuildHasher + Default,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut loader = Loader {
            interner: Self::default(),
            next_index: 0,
        };
        on_one_seat(|| Part(Level::Table, &mut loader).deserialize(deserializer))?;
        Ok(loader.interner)
    }
}

struct Loader<T: ?Sized, S> {
    interner: Interner<T, S>,
    next_index: u32,
}

impl<'de, T: ?Sized + Loadable<'de>, S: BuildHasher> Loader<T, S> {
    fn start_run<E: Error>(&mut self, first: u32) -> Result<(), E> {
        let (lowest, highest) = (self.next_index, self.next_index.saturating_add(MAX_GAP));
        if !(lowest..=highest).contains(&first) {
            return Err(E::custom(format_args!(
                "a run starts at index {first}, where only {lowest} to {highest} can follow"
            )));
        }
        self.next_index = first;
        Ok(())
    }

    fn push<E: Error>(&mut self, value: T::Owned) -> Result<(), E> {
        let index = self.next_index;
        self.interner.skip_to(index).map_err(E::custom)?;
        let Interner { engine, hasher } = &self.interner;
        let entry = (T::parts(value).intern(engine.view(), hasher)).map_err(E::custom)?;
        if !entry.inserted() {
            return Err(E::custom(format_args!(
                "the value at index {index} is a duplicate of that at index {}",
                entry.id().index()
            )));
        }
        self.next_index += 1;
        Ok(())
    }
}

/// The format's four nested sequences, from the outside in.
#[derive(Clone, Copy)]
enum Level {
    Table,
    Runs,
    Run,
    Values,
}

/// Reads one sequence into the loader.
struct Part<'a, T: ?Sized, S>(Level, &'a mut Loader<T, S>);

impl<'de, T: ?Sized + Loadable<'de>, S: BuildHasher> DeserializeSeed<'de> for Part<'_, T, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.0 {
            Level::Table => deserializer.deserialize_tuple(3, self),
            Level::Run => deserializer.deserialize_tuple(2, self),
            Level::Runs | Level::Values => deserializer.deserialize_seq(self),
        }
    }
}

impl<'de, T: ?Sized + Loadable<'de>, S: BuildHasher> Visitor<'de> for Part<'_, T, S> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Level::Table => "a saved interner: a version, a length and a list of runs",
            Level::Runs => "a list of runs",
            Level::Run => "a run: its first index and a list of values",
            Level::Values => "a list of values",
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Part(level, loader) = self;
        match level {
            Level::Table => {
                check_version(items.next_element(), VERSION, "interner")?;
                let len: u32 = required(items.next_element(), "length")?;
                required(items.next_element_seed(Part(Level::Runs, loader)), "runs")?;
                let found = loader.interner.len();
                if found != len as usize {
                    return Err(Error::custom(format_args!(
                        "the saved length is {len}, but there are {found} values"
                    )));
                }
            }
            Level::Runs => while items.next_element_seed(Part(Level::Run, loader))?.is_some() {},
            Level::Run => {
                loader.start_run(required(items.next_element(), "first index")?)?;
                required(
                    items.next_element_seed(Part(Level::Values, loader)),
                    "values",
                )?;
            }
            Level::Values => {
                while let Some(value) = items.next_element()? {
                    loader.push(value)?;
                }
            }
        }
        Ok(())
    }
}
