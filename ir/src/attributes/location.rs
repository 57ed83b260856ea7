//! Source locations.

use std::collections::HashSet;

use smallvec::SmallVec;
use uniquer::Trace;

use crate::error::ensure;
use crate::{AttrKind, Attribute, IrContext, Result};

/// A location that is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct UnknownLoc;

/// A place or a range in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileLoc<'a> {
    /// The file's name, a string.
    pub file: Attribute,
    /// `[]`, `[line]`, `[line, column]`, `[line, column, end_column]` or
    /// `[line, column, end_line, end_column]`. Their number is part of the identity.
    pub coordinates: &'a [u32],
}

/// Several locations as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FusedLoc<'a> {
    /// The locations, each once.
    pub locations: &'a [Attribute],
    /// Why they were fused.
    pub metadata: Option<Attribute>,
}

/// A location with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct NameLoc {
    /// The name, a string.
    pub name: Attribute,
    /// The location, which may be unknown.
    pub child: Attribute,
}

/// A location inside a function, with that of the call that reached it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct CallSiteLoc {
    /// The location inside the function.
    pub callee: Attribute,
    /// The location of the call.
    pub caller: Attribute,
}

pub(super) fn expect_location(cx: &IrContext, attr: Attribute) -> Result<AttrKind<'_>> {
    let kind = attr.try_kind(cx)?;
    // A dialect that the program does not know may have locations of its own.
    let may_be_location = kind.is_location() || matches!(kind, AttrKind::Opaque(_));
    ensure!(may_be_location, "{} is not a location", attr.brief(cx));
    Ok(kind)
}

/// # Locations
impl IrContext {
    /// `loc(unknown)`
    #[inline]
    pub fn unknown_loc(&self) -> Attribute {
        self.shared.common.attributes.unknown_loc
    }

    /// A place in the file that the string `file` names; see [`FileLoc::coordinates`].
    #[inline]
    pub fn file_loc(&self, file: Attribute, coordinates: &[u32]) -> Result<Attribute> {
        Attribute::get(self, FileLoc { file, coordinates })
    }

    /// The location `child`, under the string `name`.
    #[inline]
    pub fn name_loc(&self, name: Attribute, child: Attribute) -> Result<Attribute> {
        Attribute::get(self, NameLoc { name, child })
    }

    /// The location `callee`, as called from `caller`.
    #[inline]
    pub fn call_site_loc(&self, callee: Attribute, caller: Attribute) -> Result<Attribute> {
        Attribute::get(self, CallSiteLoc { callee, caller })
    }

    /// Several locations as one.
    ///
    /// Children that are fused with the same metadata are spliced in, and unknown and repeated ones
    /// are dropped. Without metadata, one that remains is the result, and none gives unknown.
    pub fn fused_loc(
        &self,
        locations: &[Attribute],
        metadata: Option<Attribute>,
    ) -> Result<Attribute> {
        let mut flat = SmallVec::<Attribute, 8>::new();
        for &location in locations {
            match expect_location(self, location)? {
                AttrKind::FusedLoc(fused) if fused.metadata == metadata => {
                    flat.extend(fused.locations);
                }
                AttrKind::UnknownLoc(_) => {}
                _ => flat.push(location),
            }
        }
        // Hashing allocates, and pays only once the list has outgrown its inline space.
        let mut unique = SmallVec::<Attribute, 8>::new();
        let mut seen = HashSet::new();
        for &location in &flat {
            if if flat.spilled() {
                seen.insert(location)
            } else {
                !unique.contains(&location)
            } {
                unique.push(location);
            }
        }
        if unique.is_empty() {
            unique.push(self.unknown_loc());
        }
        match (&unique[..], metadata) {
            (&[only], None) => Ok(only),
            (locations, _) => Attribute::get(
                self,
                FusedLoc {
                    locations,
                    metadata,
                },
            ),
        }
    }
}
