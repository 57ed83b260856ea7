//! Saving and loading roots with the values that they reach, as
//! `(version, schema, roots, [(kind, [value])])`.
//!
//! Both ways lead through a [`Snapshot`]: tables of its own, in which a handle's index is its saved number.
//! Copying into one gives the numbering that depends only on the roots. Copying out of one merges.
//!
//! Only the serde impls of `Id<T>` know how to write or read a `T`. So the roots come first, and a table
//! comes after the first handle into it, which leaves that knowledge in the thread's [`session`].

mod handles;
mod read;
mod session;
mod write;

use std::fmt;
use std::hash::BuildHasher;

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::engine::Kinds;
use crate::trace::{Foreign, Fresh, copy};
use crate::{Context, DefaultHashBuilder, FrozenContext, HandleOwner, Trace, TraceError};

const VERSION: u32 = 1;

/// Some roots with a copy of the values that they reach, apart from any context.
///
/// It is what [`Context::save`] writes and [`Context::load`] reads, as a plain serde type. Use it with a
/// format that has no public serializer, or as a field of a larger file.
///
/// ```
/// use uniquer::{Context, Id, Snapshot};
///
/// let cx = Context::new();
/// let path = cx.intern_slice(&[cx.intern_str("std"), cx.intern_str("mem")]);
/// let bytes = postcard::to_allocvec(&Snapshot::new(&cx, &path)?)?;
///
/// let other = Context::new();
/// let snapshot: Snapshot<Id<[Id<str>]>> = postcard::from_bytes(&bytes)?;
/// let path = snapshot.load_into(&other)?;
/// assert_eq!(&other[other[path][1]], "mem");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Snapshot<R> {
    roots: R,
    /// Each table's indices are 0, 1, 2…, and values are only ever read by those.
    tables: Kinds,
}

impl<R: Trace> Snapshot<R> {
    /// Copies `roots`, and the values that they reach in `owner`.
    ///
    /// # Errors
    /// If a handle is not one of `owner`, or a value is a part of itself.
    pub fn new(owner: &impl HandleOwner, roots: &R) -> Result<Self, TraceError> {
        let mut tables = Fresh::<_, DefaultHashBuilder>::new(Kinds::new(true, None));
        let roots = copy(roots, owner.reader(), &mut tables, Foreign::Refuse)?;
        let tables = tables.into_unindexed();
        Ok(Self { roots, tables })
    }

    /// Interns the values in `context`, and returns the roots with its handles.
    ///
    /// # Errors
    /// As for [`Context::try_import`].
    pub fn load_into<S: BuildHasher>(&self, context: &Context<S>) -> Result<R, TraceError> {
        copy(
            &self.roots,
            self.tables.reader(),
            &mut { context },
            Foreign::Refuse,
        )
    }
}

impl<R> fmt::Debug for Snapshot<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("usage", &self.tables.usage())
            .finish_non_exhaustive()
    }
}

macro_rules! save_method {
    ($($owner:ident),*) => {$(
        impl<S> $owner<S> {
            /// Writes `roots` and, once each, the values that they reach. [`Context::load`] has an example.
            ///
            /// What is written does not depend on indices, and so not on thread timing.
            ///
            /// # Errors
            /// Those of `serializer`, and of [`Snapshot::new`].
            pub fn save<R: Trace + Serialize, W: Serializer>(
                &self,
                roots: &R,
                serializer: W,
            ) -> Result<W::Ok, W::Error> {
                let snapshot = Snapshot::new(self, roots).map_err(ser::Error::custom)?;
                snapshot.serialize(serializer)
            }
        }
    )*};
}

save_method!(Context, FrozenContext);

impl<S: BuildHasher> Context<S> {
    /// Reads what [`save`](Self::save) wrote, interns its values beside those that are here already,
    /// and returns its roots.
    ///
    /// ```
    /// use uniquer::{Context, Id};
    ///
    /// let cx = Context::new();
    /// let roots = vec![cx.intern_str("main"), cx.intern_str("exit")];
    /// let mut saved = Vec::new();
    /// cx.save(&roots, &mut serde_json::Serializer::new(&mut saved))?;
    ///
    /// let other = Context::new();
    /// let exit = other.intern_str("exit");
    /// let roots: Vec<Id<str>> = other.load(&mut serde_json::Deserializer::from_slice(&saved))?;
    /// assert_eq!((&other[roots[0]], roots[1]), ("main", exit));
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the data is damaged, or was saved for other types or in another version. All of it is read
    /// before anything is interned. Then as for [`try_import`](Self::try_import).
    pub fn load<'de, R: Trace + DeserializeOwned, D: Deserializer<'de>>(
        &self,
        deserializer: D,
    ) -> Result<R, D::Error> {
        let snapshot = Snapshot::<R>::deserialize(deserializer)?;
        snapshot.load_into(self).map_err(de::Error::custom)
    }
}
