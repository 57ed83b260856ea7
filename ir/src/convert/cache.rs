//! The answers that outlast a call, read without a lock.
//!
//! An answer that rests on a struct's having no body is *provisional*: it holds only in the
//! [epoch](crate::types::StructEpoch) in which its call began. Finding it again in a later epoch
//! renews it, so the cache grows only when an answer changes.

use std::sync::atomic::Ordering;

use uniquer::Interner;

use super::Answer;
use crate::Type;
use crate::keyed::Keyed;
use crate::sync::{AtomicU64, OnceLock};

/// The last epoch of an answer that is not provisional.
pub(super) const FOREVER: u64 = u64::MAX;

#[derive(Default)]
pub(super) struct Cache(Interner<Keyed<Type, Version>>);

/// One of the different answers that a type has had.
struct Version {
    answer: Answer,
    /// Relaxed: it publishes nothing, and an old value only costs a conversion.
    last_epoch: AtomicU64,
    next: OnceLock<Box<Version>>,
}

impl Cache {
    /// The answer for `ty` that holds in `epoch`, and the last epoch in which it is known to.
    #[inline]
    pub fn get(&self, ty: Type, epoch: u64) -> Option<(&Answer, u64)> {
        let mut version = &self.0.get_by(&ty)?.value().value;
        loop {
            let last_epoch = version.last_epoch.load(Ordering::Relaxed);
            if last_epoch >= epoch {
                return Some((&version.answer, last_epoch));
            }
            version = version.next.get()?;
        }
    }

    pub fn insert(&self, key: Type, answer: Answer, last_epoch: u64) {
        let new = || Version {
            answer: answer.clone(),
            last_epoch: last_epoch.into(),
            next: OnceLock::default(),
        };
        let entry = self.0.intern_with(&key, || Keyed { key, value: new() });
        let mut version = &entry.value().value;
        while version.answer != answer {
            version = version.next.get_or_init(|| Box::new(new()));
        }
        version.last_epoch.fetch_max(last_epoch, Ordering::Relaxed);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
