//! What a dialect's constructor returned, without its Rust type.

use std::any::Any;
use std::sync::Arc;

use uniquer::{DynMapper, Mapper, Trace};

use crate::Dialect;
use crate::tracer::{shown_as, with_dyn_mapper};

#[derive(Clone)]
pub(super) struct Instance {
    dialect: Arc<dyn Any + Send + Sync>,
    map_handles: fn(&Self, &DynMapper<'_>) -> Self,
}

impl Instance {
    pub fn new<D: Dialect>(dialect: D) -> Self {
        Self {
            dialect: Arc::new(dialect),
            map_handles: |instance, mapper| match D::TRACER.zip(instance.downcast()) {
                Some((tracer, dialect)) => Self::new((tracer.map_handles)(dialect, mapper)),
                None => instance.clone(),
            },
        }
    }

    pub fn downcast<D: Dialect>(&self) -> Option<&D> {
        self.dialect.downcast_ref()
    }
}

impl Trace for Instance {
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        with_dyn_mapper(mapper, |mapper| (self.map_handles)(self, mapper))
    }

    shown_as!("Dialect");
}
