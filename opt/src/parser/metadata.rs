//! The `{-# ... #-}` of a file, which holds resources.

use super::Parser;
use crate::diagnostic::{At, Result};
use crate::ir::{Resource, ResourceGroup};

impl Parser<'_> {
    pub(super) fn file_metadata(&mut self) -> Result<()> {
        let section = |p: &mut Self| {
            let is_external = p.one_of(&["dialect_resources", "external_resources"])? == 1;
            p.expect(":")?;
            p.list("{", "}", |p| p.resource_group(is_external))
        };
        let sections = self.list("{-#", "#-}", section)?;
        let groups = sections.into_iter().flatten();
        self.resources
            .extend(groups.filter(|group| !group.resources.is_empty()));
        Ok(())
    }

    /// `owner: { key: value }`
    fn resource_group(&mut self, is_external: bool) -> Result<ResourceGroup> {
        let (start, owner) = (
            self.offset(),
            self.identifier("the owner of some resources")?,
        );
        if !is_external {
            self.require_dialect(owner, start)?;
        }
        self.expect(":")?;
        let resources = self.list("{", "}", |p| p.resource(!is_external && owner == "builtin"))?;
        Ok(ResourceGroup {
            is_external,
            owner: owner.to_owned(),
            resources: resources.into_vec(),
        })
    }

    fn resource(&mut self, is_blob: bool) -> Result<Resource> {
        let key = self.resource_key()?.into_owned();
        self.expect(":")?;
        let start = self.offset();
        if is_blob {
            check_blob(&self.string()?).at(start)?;
        } else if self.peek() == b'"' {
            self.string()?;
        } else {
            self.literal()?;
        }
        Ok(Resource {
            key,
            value: start as usize..self.token_end,
        })
    }
}

/// A blob is in hexadecimal, and its first four bytes give its alignment.
fn check_blob(text: &[u8]) -> Result<(), &'static str> {
    let digits = text
        .strip_prefix(b"0x")
        .filter(|digits| digits.len() % 2 == 0 && digits.iter().all(u8::is_ascii_hexdigit))
        .ok_or("a blob needs `0x` and two hexadecimal digits for each byte")?;
    let alignment = digits
        .get(..8)
        .and_then(|digits| hex::FromHex::from_hex(digits).ok());
    match alignment.map(u32::from_le_bytes) {
        Some(alignment) if alignment == 0 || alignment.is_power_of_two() => Ok(()),
        _ => Err("the first four bytes of a blob must be its alignment, a power of two"),
    }
}
