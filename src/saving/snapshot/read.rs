//! Reading a snapshot. Nothing is allocated on the word of a saved number.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, DeserializeSeed, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::session::{Codec, Session};
use super::{Snapshot, VERSION};
use crate::engine::Kinds;
use crate::parts::Parts;
use crate::saving::value::Loadable;
use crate::saving::{check_version, required};
use crate::{DefaultHashBuilder, HandleName, Kind, Schema, Trace};

/// Reads a list of one type's values into its table, and gives their number.
pub(super) type ReadTable =
    fn(&mut Kinds, &mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<u32>;

pub(super) fn read_table<T: ?Sized + Kind + for<'any> Loadable<'any>>(
    tables: &mut Kinds,
    deserializer: &mut dyn erased_serde::Deserializer<'_>,
) -> erased_serde::Result<u32> {
    deserializer.deserialize_seq(Values::<T>(tables, PhantomData))
}

/// Gives an error for another version, other types, data that ends early, and a handle without a value.
impl<'de, R: Trace + DeserializeOwned> Deserialize<'de> for Snapshot<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(4, Top(PhantomData))
    }
}

struct Top<R>(PhantomData<R>);

impl<'de, R: Trace + DeserializeOwned> Visitor<'de> for Top<R> {
    type Value = Snapshot<R>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("saved values: a version, a schema, the roots and a list of tables")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Snapshot<R>, A::Error> {
        check_version(items.next_element(), VERSION, "snapshot")?;
        let schema = Schema::of::<R>();
        let saved: String = required(items.next_element(), "schema")?;
        check_schema(&saved, schema.as_str())?;

        let mut loader = Loader {
            tables: Kinds::new(true, None),
            lens: vec![None; schema.kinds().len()],
        };
        Session::run(loader.tables.reader().lineage(), &schema, || {
            let roots = required(items.next_element(), "roots")?;
            required(
                items.next_element_seed(Part(Level::Tables, &mut loader)),
                "tables",
            )?;
            loader.check_handles()?;
            let tables = loader.tables;
            Ok(Snapshot { roots, tables })
        })
    }
}

fn check_schema<E: Error>(saved: &str, expected: &str) -> Result<(), E> {
    /// How many characters the message shows on each side of the first difference.
    const CONTEXT: usize = 40;
    if saved == expected {
        return Ok(());
    }
    let common = (saved.chars().zip(expected.chars())).take_while(|(left, right)| left == right);
    let start = common.count().saturating_sub(CONTEXT);
    let [saved, expected] =
        [saved, expected].map(|text| String::from_iter(text.chars().skip(start).take(2 * CONTEXT)));
    Err(E::custom(format_args!(
        "the data was saved for other types: it has {saved:?} where this program has {expected:?}"
    )))
}

struct Loader {
    tables: Kinds,
    /// The length of each kind's table, once that is read.
    lens: Vec<Option<u32>>,
}

impl Loader {
    fn check_handles<E: Error>(&self) -> Result<(), E> {
        if self.lens.contains(&None) {
            return Err(E::custom("a table is missing"));
        }
        match Session::with(|session| session.dangling(&self.lens)).map_err(E::custom)? {
            Some((highest, len)) => Err(E::custom(format_args!(
                "{highest} refers to nothing: its table has {len} values"
            ))),
            None => Ok(()),
        }
    }
}

/// The format's nested sequences after the roots, from the outside in.
#[derive(Clone, Copy)]
enum Level {
    Tables,
    Table,
    /// Those of the kind with this number.
    Values(usize),
}

/// Reads one sequence into the loader.
struct Part<'a>(Level, &'a mut Loader);

impl<'de> DeserializeSeed<'de> for Part<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let number = match self.0 {
            Level::Tables => return deserializer.deserialize_seq(self),
            Level::Table => return deserializer.deserialize_tuple(2, self),
            Level::Values(number) => number,
        };
        let kind = Session::with(|session| session.kinds[number]).map_err(Error::custom)?;
        self.1.lens[number] = Some(match kind.map(|kind| kind.codec) {
            Some(Codec::Read(read)) => {
                let mut erased = <dyn erased_serde::Deserializer>::erase(deserializer);
                read(&mut self.1.tables, &mut erased).map_err(Error::custom)?
            }
            _ => Vec::<Unmentioned>::deserialize(deserializer).map(|_| 0)?,
        });
        Ok(())
    }
}

impl<'de> Visitor<'de> for Part<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Level::Tables => "a list of tables",
            _ => "a table: its kind's number and a list of values",
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Part(level, loader) = self;
        if let Level::Tables = level {
            while items
                .next_element_seed(Part(Level::Table, loader))?
                .is_some()
            {}
            return Ok(());
        }
        let number = required::<u32, _>(items.next_element(), "kind")? as usize;
        if loader.lens.get(number) != Some(&None) {
            return Err(Error::custom(format_args!(
                "table {number} comes twice, or is not in the schema"
            )));
        }
        required(
            items.next_element_seed(Part(Level::Values(number), loader)),
            "values",
        )
    }
}

/// A value in a table that no handle has led to, and whose type is therefore unknown.
enum Unmentioned {}

impl<'de> Deserialize<'de> for Unmentioned {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(Error::custom(
            "a table has values, and no handle into it comes before it",
        ))
    }
}

struct Values<'a, T: ?Sized>(&'a mut Kinds, PhantomData<T>);

impl<'de, T: ?Sized + Kind + Loadable<'de>> Visitor<'de> for Values<'_, T> {
    type Value = u32;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of values")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<u32, A::Error> {
        let (hasher, mut len) = (DefaultHashBuilder::default(), 0);
        while let Some(value) = items.next_element()? {
            let entry = T::parts(value).intern(self.0.view_mut(), &hasher);
            let entry = entry.map_err(Error::custom)?;
            if !entry.inserted() {
                return Err(Error::custom(format_args!(
                    "the value at index {len} is a duplicate of {}",
                    HandleName::of(entry.id())
                )));
            }
            len += 1;
        }
        Ok(len)
    }
}
