//! A mapper of one concrete type, for values behind trait objects.

use core::any::{TypeId, type_name};
use core::num::NonZeroU64;

use super::mapper::{Copying, MapHandles};
use super::{Mapper, TraceKind};
use crate::{Id, TraceError};

/// A [`Mapper`] that a method of a trait object can take, since its type is always the same.
///
/// In return it follows only the types of handle that it was made for. Any other ends the copy with
/// [`TraceError::Untraceable`].
///
/// ```
/// use uniquer::{DynMapper, HandleType, Id, Mapper, Trace};
///
/// trait Node {
///     fn mapped(&self, mapper: &DynMapper<'_>) -> Box<dyn Node>;
/// }
///
/// impl<T: Trace + 'static> Node for T {
///     fn mapped(&self, mapper: &DynMapper<'_>) -> Box<dyn Node> {
///         Box::new(self.map_handles(mapper))
///     }
/// }
///
/// // The body of `map_handles`, for a type that holds a `Box<dyn Node>`.
/// fn map_node(node: &dyn Node, mapper: &impl Mapper) -> Box<dyn Node> {
///     let types = [HandleType::of::<str>(), HandleType::of::<[Id<str>]>()];
///     DynMapper::over(mapper, &types, |mapper| node.mapped(mapper))
/// }
/// ```
pub struct DynMapper<'a> {
    copying: &'a dyn Copying,
    map: &'a dyn Fn(TypeId, NonZeroU64) -> Option<NonZeroU64>,
}

/// A type of handle that a [`DynMapper`] passes on to a mapper `M`.
pub struct HandleType<M> {
    kind: TypeId,
    map: fn(&M, NonZeroU64) -> NonZeroU64,
}

impl<M: Mapper> HandleType<M> {
    /// That of `Id<T>`.
    #[must_use]
    pub fn of<T: ?Sized + TraceKind>() -> Self {
        Self {
            kind: TypeId::of::<T>(),
            map: |mapper, bits| mapper.map_id(Id::<T>::from_bits(bits)).bits(),
        }
    }
}

impl DynMapper<'_> {
    /// Runs `work` with a mapper that stands for `mapper`, for the handles of `types`.
    pub fn over<M: Mapper, R>(
        mapper: &M,
        types: &[HandleType<M>],
        work: impl FnOnce(&DynMapper<'_>) -> R,
    ) -> R {
        let map = &|kind, bits| {
            let known = types.iter().find(|known| known.kind == kind)?;
            Some((known.map)(mapper, bits))
        };
        let copying = mapper.copying();
        work(&DynMapper { copying, map })
    }
}

impl MapHandles for DynMapper<'_> {
    fn map_id<T: ?Sized + TraceKind>(&self, id: Id<T>) -> Id<T> {
        let Some(bits) = (self.map)(TypeId::of::<T>(), id.bits()) else {
            let type_name = type_name::<Id<T>>();
            self.fail(TraceError::Untraceable { type_name });
            return id;
        };
        Id::from_bits(bits)
    }

    fn copying(&self) -> &dyn Copying {
        self.copying
    }
}

impl Mapper for DynMapper<'_> {}
