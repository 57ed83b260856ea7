//! Writing a snapshot.

use alloc::boxed::Box;
use alloc::vec;

use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};

use super::session::{Codec, Mentioned, Session, skipped_by_trace};
use super::{Snapshot, VERSION};
use crate::engine::{Kinds, Table};
use crate::{Iter, Kind, Schema, Trace};

/// Gives the number of values of one type, and those values to be written as a list.
pub(super) type WriteTable = fn(&Kinds) -> (usize, Box<dyn erased_serde::Serialize + '_>);

pub(super) fn write_table<T: ?Sized + Kind + Serialize>(
    tables: &Kinds,
) -> (usize, Box<dyn erased_serde::Serialize + '_>) {
    let table = tables.table::<T>();
    (table.map_or(0, Table::len), Box::new(Values(table)))
}

impl<R: Trace + Serialize> Serialize for Snapshot<R> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let schema = Schema::of::<R>();
        let tables = Tables(&self.tables, schema.kinds().len());
        Session::run(self.tables.reader().lineage(), &schema, || {
            (VERSION, schema.as_str(), &self.roots, tables).serialize(serializer)
        })
    }
}

/// The tables, and how many kinds the schema has.
struct Tables<'a>(&'a Kinds, usize);

impl Serialize for Tables<'_> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let Self(tables, count) = *self;
        let mut list = serializer.serialize_seq(Some(count))?;
        let mut lens = vec![None; count];
        // Writing one table can add to the queue.
        let next = |session: &mut Session| {
            let number = session.queue.pop_front()?;
            Some((number, session.kinds[number]?))
        };
        while let Some((number, Mentioned { codec, .. })) =
            Session::with(next).map_err(Error::custom)?
        {
            let Codec::Write(write) = codec else {
                return Err(Error::custom("a handle was read during a save"));
            };
            let (len, values) = write(tables);
            list.serialize_element(&(number as u32, values))?;
            lens[number] = Some(len as u32);
        }
        for number in (0..count).filter(|&number| lens[number].is_none()) {
            list.serialize_element(&(number as u32, &[(); 0][..]))?;
        }
        let dangling = Session::with(|session| session.dangling(&lens)).map_err(Error::custom)?;
        if let Some((name, _)) = dangling {
            return Err(Error::custom(skipped_by_trace(name)));
        }
        list.end()
    }
}

struct Values<'a, T: ?Sized>(Option<&'a Table<T>>);

impl<T: ?Sized + Kind + Serialize> Serialize for Values<'_, T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let values = Iter::new(self.0).map(|(_, value)| value);
        serialize_items(self.0.map_or(0, Table::len), values, serializer)
    }
}

/// Some formats need the length first, which these iterators do not promise.
pub(super) fn serialize_items<W: Serializer>(
    len: usize,
    mut items: impl Iterator<Item: Serialize>,
    serializer: W,
) -> Result<W::Ok, W::Error> {
    let mut list = serializer.serialize_seq(Some(len))?;
    items.try_for_each(|item| list.serialize_element(&item))?;
    list.end()
}
