//! Literal structs, and identified structs whose body is set once.

use std::hash::{Hash, Hasher};
use std::mem::DropGuard;
use std::sync::atomic::Ordering;

use uniquer::{Mapper, Trace};

use super::StoredType;
use crate::error::{ensure, or_panic, refuse};
use crate::memory::Owning;
use crate::part::parts;
use crate::sync::point;
use crate::sync::{AtomicBool, AtomicU64, OnceLock};
use crate::tracer::shown_as;
use crate::{IrContext, Part, Result, Type, TypeKind};

/// A struct's elements and packedness. A literal struct is nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructBody<'a> {
    /// The type of each field.
    pub elements: &'a [Type],
    /// Whether the fields have no padding between them.
    pub packed: bool,
}

/// A struct that is known by its name alone, so that it can contain itself.
#[derive(Clone, Copy, Debug)]
pub struct IdentifiedStruct<'a> {
    /// The name.
    pub name: &'a str,
    /// `None` in the key of a lookup.
    pub(super) slot: Option<&'a Slot>,
}

/// The place for an identified struct's definition.
#[derive(Debug, Default)]
pub(crate) struct Slot {
    definition: OnceLock<Definition>,
    /// Whether something was concluded from there being no definition.
    ///
    /// A watcher changes this and then reads the definition; a definer sets the definition and then
    /// changes this. Both use an `AcqRel` read-modify-write, so the later sees what the earlier did:
    /// the watcher sees the definition, or the definer sees the watcher.
    is_watched: AtomicBool,
}

impl Slot {
    fn defined(body: Option<StructBody<'_>>) -> Self {
        let slot = Self::default();
        slot.definition.get_or_init(|| Definition::new(body));
        slot
    }

    /// As [`Trace::fill_cells`]. The importer starts the new [`StructEpoch`].
    pub(super) fn fill(&self, complete: &Self, is_frozen: bool) -> bool {
        let Some(body) = complete.definition.get().map(Definition::body) else {
            return true;
        };
        (!is_frozen || self.definition.get().is_some())
            && self.definition.get_or_init(|| Definition::new(body)).body() == body
    }
}

impl Owning for Slot {
    fn owned_bytes(&self) -> usize {
        bytes_of(self.definition.get().and_then(Definition::body))
    }
}

impl Trace for Slot {
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        let slot = Self::default();
        if let Some(Definition(body)) = self.definition.get() {
            (slot.definition).get_or_init(|| Definition(body.map_handles(mapper)));
        }
        slot
    }

    shown_as!("Body");
}

fn bytes_of(body: Option<StructBody<'_>>) -> usize {
    body.map_or(0, |body| size_of_val(body.elements))
}

/// A number that grows whenever a [watched](IdentifiedStruct::watch) struct is defined.
#[derive(Default)]
pub(crate) struct StructEpoch(AtomicU64);

impl StructEpoch {
    #[inline]
    pub fn get(&self) -> u64 {
        // Acquire: pairs with `advance`, so that an epoch comes with its definitions.
        self.0.load(Ordering::Acquire)
    }

    pub fn advance(&self) {
        // Release: pairs with `get`.
        self.0.fetch_add(1, Ordering::Release);
    }

    fn note_definition(&self, slot: &Slot) {
        if slot.is_watched.fetch_or(false, Ordering::AcqRel) {
            self.advance();
            // Only now, so that a racing definer cannot return before the epoch has grown.
            slot.is_watched.swap(false, Ordering::AcqRel);
        }
    }
}

/// A body, or `None` for a struct that is declared never to have one.
#[derive(Debug)]
pub(crate) struct Definition(Option<(Box<[Type]>, bool)>);

impl Definition {
    fn new(body: Option<StructBody<'_>>) -> Self {
        Self(body.map(|body| (body.elements.into(), body.packed)))
    }

    #[inline]
    fn body(&self) -> Option<StructBody<'_>> {
        let (elements, packed) = self.0.as_ref()?;
        Some(StructBody {
            elements,
            packed: *packed,
        })
    }
}

impl<'a> IdentifiedStruct<'a> {
    #[inline]
    pub(crate) fn key(name: &'a str) -> Self {
        Self { name, slot: None }
    }

    /// The body, once it has been set.
    #[inline]
    pub fn body(self) -> Option<StructBody<'a>> {
        self.defined_as().flatten()
    }

    /// Whether the struct was declared never to have a body.
    #[inline]
    pub fn is_opaque(self) -> bool {
        self.defined_as() == Some(None)
    }

    /// In one read: `None` while undefined, then the body, or `Some(None)` if opaque.
    #[inline]
    pub(crate) fn defined_as(self) -> Option<Option<StructBody<'a>>> {
        self.slot?.definition.get().map(Definition::body)
    }

    /// As `defined_as`. If that is `None`, the definition will start a new [`StructEpoch`].
    pub(crate) fn watch(self) -> Option<Option<StructBody<'a>>> {
        self.defined_as().or_else(|| {
            self.slot?
                .is_watched
                .swap(true, point!("watch-acquire", Ordering::AcqRel));
            point!("body-again", self.defined_as())
        })
    }
}

impl PartialEq for IdentifiedStruct<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for IdentifiedStruct<'_> {}

impl Hash for IdentifiedStruct<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// # Structs
impl IrContext {
    /// The struct with these elements and no name.
    #[inline]
    #[track_caller]
    pub fn literal_struct(&self, elements: &[Type], packed: bool) -> Type {
        or_panic(Type::get(self, StructBody { elements, packed }))
    }

    /// The struct with this name, which has no body when it is new.
    ///
    /// ```
    /// use uniquer_ir::IrContext;
    ///
    /// let cx = IrContext::new();
    /// let list = cx.identified_struct("list");
    /// cx.set_struct_body(list, &[cx.i32_type(), list], false)?;
    /// assert_eq!(list.display(&cx).to_string(), r#"!llvm.struct<"list", (i32, struct<"list">)>"#);
    /// assert!(cx.set_struct_body(list, &[], false).is_err());
    /// # Ok::<(), uniquer_ir::Error>(())
    /// ```
    #[inline]
    pub fn identified_struct(&self, name: &str) -> Type {
        or_panic(Type::get(self, IdentifiedStruct::key(name)))
    }

    /// The struct with this name, declared never to have a body. It is an error if it has one.
    pub fn opaque_struct(&self, name: &str) -> Result<Type> {
        let ty = Type::get(self, IdentifiedStruct::key(name))?;
        self.define_struct(ty, None)?;
        Ok(ty)
    }

    /// Gives an identified struct its body. Of threads that race, those with the first body succeed.
    ///
    /// # Errors
    ///
    /// `ty` is no identified struct, is opaque, has a different body, or lacks one and belongs to
    /// the base of this scope, or the context is full.
    pub fn set_struct_body(&self, ty: Type, elements: &[Type], packed: bool) -> Result<()> {
        parts(elements).try_for_each(|element| element.check_owner(self))?;
        self.define_struct(ty, Some(StructBody { elements, packed }))
    }

    /// A new identified struct with this body. If `name` is taken it gets a suffix: `.1`, `.2`...
    pub fn fresh_struct(&self, name: &str, elements: &[Type], packed: bool) -> Result<Type> {
        parts(elements).try_for_each(|element| element.check_owner(self))?;
        loop {
            let name = self.unused_struct_name(name);
            let entry = self.try_intern_with::<StoredType, _, crate::Error>(
                &IdentifiedStruct::key(&name),
                || {
                    let slot = Box::new(Slot::defined(Some(StructBody { elements, packed })));
                    let name = name.as_str().into();
                    Ok(StoredType::IdentifiedStruct { name, slot })
                },
            )?;
            if entry.inserted() {
                return Ok(Type(entry.id()));
            }
        }
    }

    /// Doubles the suffix and then bisects, so that many structs of one name are not quadratic.
    fn unused_struct_name(&self, stem: &str) -> String {
        let name = |suffix: u64| match suffix {
            0 => stem.to_owned(),
            _ => format!("{stem}.{suffix}"),
        };
        let is_taken = |suffix| {
            self.get_by::<StoredType>(&IdentifiedStruct::key(&name(suffix)))
                .is_some()
        };
        let (mut taken, mut free) = (0, 0);
        while is_taken(free) {
            (taken, free) = (free, 2 * free + 1);
        }
        while free - taken > 1 {
            match u64::midpoint(taken, free) {
                middle if is_taken(middle) => taken = middle,
                middle => free = middle,
            }
        }
        name(free)
    }

    fn define_struct(&self, ty: Type, body: Option<StructBody<'_>>) -> Result<()> {
        let TypeKind::IdentifiedStruct(IdentifiedStruct {
            name,
            slot: Some(slot @ Slot { definition, .. }),
        }) = ty.try_kind(self)?
        else {
            refuse!("{} is not an identified struct", ty.brief(self))
        };
        ensure!(
            point!(
                "body-may-be-set",
                !self.is_inherited(ty.0) || definition.get().is_some()
            ),
            Frozen,
            "a scope cannot define the struct {name:?}, which belongs to its base"
        );
        // A body cannot be taken back, so it is counted first, and given back unless it is stored.
        let bytes = bytes_of(body.filter(|_| definition.get().is_none()));
        let recount = |old, new| Part::Type(ty).recount(self, old, new);
        let refund = DropGuard::new(bytes, |bytes| _ = recount(bytes, 0));
        recount(0, bytes)?;
        let define = || {
            DropGuard::dismiss(refund);
            Definition::new(body)
        };
        let first = point!("body-set", definition.get_or_init(define));
        self.struct_epoch.note_definition(slot);
        match first.body() {
            first if first == body => Ok(()),
            Some(_) => refuse!(Conflict, "the struct {name:?} already has a different body"),
            None => refuse!(
                Conflict,
                "the struct {name:?} is opaque, and cannot have a body"
            ),
        }
    }
}
