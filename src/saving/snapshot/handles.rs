//! serde's traits for handles and side tables, which tell a snapshot of their types.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::read::read_table;
use super::session::{Codec, Session};
use super::write::{serialize_items, write_table};
use crate::saving::read_index;
use crate::saving::value::Loadable;
use crate::{Id, IdMap, IdSet, Kind, ShortId};

/// Saves a number, as a part of [`Context::save`](crate::Context::save). Elsewhere it gives an error.
impl<T: ?Sized + Kind + Serialize> Serialize for Id<T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        Session::with(|session| session.mention(*self, Codec::Write(write_table::<T>)))
            .map_err(ser::Error::custom)?
            .map_err(ser::Error::custom)?;
        self.index().serialize(serializer)
    }
}

/// Loads as a part of [`Context::load`](crate::Context::load). Elsewhere it gives an error. `T` is `str`, a
/// `DeserializeOwned` type, or a slice or [`HeaderSlice`](crate::HeaderSlice) of such.
impl<'de, T: ?Sized + Kind + for<'any> Loadable<'any>> Deserialize<'de> for Id<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let index = u32::deserialize(deserializer)?;
        let mention = |session: &mut Session| {
            let id = session.owner.id_at(index);
            (session.mention(id, Codec::Read(read_table::<T>))).map(|()| id)
        };
        Session::with(mention)
            .map_err(de::Error::custom)?
            .map_err(de::Error::custom)
    }
}

/// Notes `short` in the snapshot that is under way, if one is.
fn mention_short<T: ?Sized + Kind>(short: ShortId<T>, codec: Codec) -> Result<(), String> {
    let mention =
        |session: &mut Session| session.mention(session.owner.id_at::<T>(short.index()), codec);
    Session::with(mention).unwrap_or(Ok(()))
}

/// Saves the index, which is valid in a saved [`Interner`](crate::Interner) and as a part of
/// [`Context::save`](crate::Context::save).
impl<T: ?Sized + Kind + Serialize> Serialize for ShortId<T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        mention_short(*self, Codec::Write(write_table::<T>)).map_err(ser::Error::custom)?;
        self.index().serialize(serializer)
    }
}

impl<'de, T: ?Sized + Kind + for<'any> Loadable<'any>> Deserialize<'de> for ShortId<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let short = read_index(deserializer)?;
        mention_short(short, Codec::Read(read_table::<T>)).map_err(de::Error::custom)?;
        Ok(short)
    }
}

fn loaded_map<T: ?Sized, V, E: de::Error>(
    entries: impl IntoIterator<Item = (Id<T>, V)>,
) -> Result<IdMap<T, V>, E> {
    let owner = Session::with(|session| session.owner.clone()).map_err(E::custom)?;
    let mut map = IdMap::of_lineage(owner);
    map.extend(entries);
    Ok(map)
}

/// Saves a list of pairs.
impl<T: ?Sized + Kind + Serialize, V: Serialize> Serialize for IdMap<T, V> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        serialize_items(self.len(), self.iter(), serializer)
    }
}

impl<'de, T, V> Deserialize<'de> for IdMap<T, V>
where
    T: ?Sized + Kind + for<'any> Loadable<'any>,
    V: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        loaded_map(Vec::deserialize(deserializer)?)
    }
}

/// Saves a list of handles.
impl<T: ?Sized + Kind + Serialize> Serialize for IdSet<T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        serialize_items(self.len(), self.iter(), serializer)
    }
}

impl<'de, T: ?Sized + Kind + for<'any> Loadable<'any>> Deserialize<'de> for IdSet<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let ids = Vec::deserialize(deserializer)?;
        loaded_map(ids.into_iter().map(|id| (id, ()))).map(Self)
    }
}
