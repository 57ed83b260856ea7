//! Tables of symbols, in which calls find their functions.

use ahash::AHashMap;
use uniquer_ir::{Attribute, StringAttr};

use crate::diagnostic::Result;
use crate::op::Op;
use crate::query::entries;
use crate::upstream::is_symbol_table;

/// The symbols that can be named at some place.
#[derive(Default)]
pub struct Symbols<'a> {
    by_name: AHashMap<Attribute, Op<'a>>,
    /// Searched too, inside an unknown operation that may or may not be a table.
    outer: Option<&'a Symbols<'a>>,
}

impl<'a> Symbols<'a> {
    /// The symbols inside `op`, if they are not just those `outside` it.
    pub(super) fn inside(op: Op<'a>, outside: &'a Self) -> Result<Option<Self>> {
        let (cx, (body, regions)) = (op.cx, op.contents());
        if op.definition.is_some() && !op.is_module() {
            return Ok(None);
        }
        let is_table = is_symbol_table(op.name.as_str(cx));
        let ([region], None | Some(true)) = (regions, is_table) else {
            return Ok(None);
        };
        let (key, mut by_name) = (cx.string_attr("sym_name"), AHashMap::new());
        for operation in region.iter().flat_map(|&id| &body.block(id).operations) {
            let op = Op::new(cx, body, operation);
            let all = [op.properties, op.attributes].map(|dictionary| entries(cx, dictionary));
            let entry = all.into_iter().flatten().find(|entry| entry.name == key);
            if let Some(name) = entry.map(|entry| entry.value)
                && name.isa::<StringAttr>(cx)
                && by_name.insert(name, op).is_some()
                && is_table.is_some()
            {
                let name = name.display(cx);
                return Err(op.error(format_args!("defines symbol {name} again")));
            }
        }
        let outer = is_table.is_none().then_some(outside);
        Ok((outer.is_none() || !by_name.is_empty()).then_some(Self { by_name, outer }))
    }

    pub fn get(&self, name: Attribute) -> Option<Op<'a>> {
        std::iter::successors(Some(self), |table| table.outer)
            .find_map(|table| table.by_name.get(&name).copied())
    }
}
