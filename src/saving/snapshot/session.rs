//! What the handles of the snapshot that this thread is writing or reading have told about their types.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use std::any::TypeId;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem::DropGuard;
use std::thread_local;

use super::read::ReadTable;
use super::write::WriteTable;
use crate::engine::Lineage;
use crate::{HandleName, Id, Kind, Schema};

thread_local! {
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

/// How to write or read the table of one type.
#[derive(Clone, Copy)]
pub(super) enum Codec {
    Write(WriteTable),
    Read(ReadTable),
}

/// A type whose handles have been met.
#[derive(Clone, Copy)]
pub(super) struct Mentioned {
    pub(super) codec: Codec,
    /// The handle with the highest index.
    pub(super) highest: HandleName,
}

pub(super) struct Session {
    /// That of the snapshot's tables.
    pub(super) owner: Lineage,
    /// The schema's kinds. A kind's position is its saved number.
    types: Vec<TypeId>,
    pub(super) kinds: Vec<Option<Mentioned>>,
    /// The numbers of the kinds, in the order of their first mention.
    pub(super) queue: VecDeque<usize>,
}

impl Session {
    /// Runs `work` in a new session. One that is under way goes on afterwards.
    pub(super) fn run<R>(owner: Lineage, schema: &Schema, work: impl FnOnce() -> R) -> R {
        let session = Self {
            owner,
            types: schema.kinds().to_vec(),
            kinds: vec![None; schema.kinds().len()],
            queue: VecDeque::new(),
        };
        let _restore = DropGuard::new(SESSION.replace(Some(session)), |outer| SESSION.set(outer));
        work()
    }

    /// Runs `work`, which runs no user code, on the session under way.
    pub(super) fn with<R>(work: impl FnOnce(&mut Self) -> R) -> Result<R, &'static str> {
        let result = SESSION.with_borrow_mut(|session| session.as_mut().map(work));
        result.ok_or(
            "a handle is saved and loaded only by `Context::save`, `Context::load` or `Snapshot`",
        )
    }

    /// A handle that is beyond its table, and that table's length. `lens` are by kind.
    pub(super) fn dangling(&self, lens: &[Option<u32>]) -> Option<(HandleName, u32)> {
        let mut kinds = self.kinds.iter().zip(lens);
        kinds.find_map(|(kind, len)| {
            Some((kind.as_ref()?.highest, (*len)?)).filter(|(id, len)| id.index >= *len)
        })
    }

    /// Notes a handle that is being written or read.
    pub(super) fn mention<T: ?Sized + Kind>(
        &mut self,
        id: Id<T>,
        codec: Codec,
    ) -> Result<(), String> {
        let name = HandleName::of(id);
        let number = self
            .types
            .iter()
            .position(|&kind| kind == TypeId::of::<T>());
        let Some(number) = number.filter(|_| self.owner.issued(id)) else {
            return Err(skipped_by_trace(name));
        };
        let kind = self.kinds[number].get_or_insert_with(|| {
            self.queue.push_back(number);
            Mentioned {
                codec,
                highest: name,
            }
        });
        if name.index > kind.highest.index {
            kind.highest = name;
        }
        Ok(())
    }
}

pub(super) fn skipped_by_trace(name: HandleName) -> String {
    format!("{name} is in a field that serde has and `Trace` skips")
}
