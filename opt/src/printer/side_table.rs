//! A map from types and attributes to numbers, by their index.

use uniquer_ir::Part;

const PAGE: usize = 512;
const ABSENT: u32 = u32::MAX;

/// Values that are made together are used together, so this misses the cache far less than a hash
/// table. It has pages, since one part of a split file uses few of the context's indices.
#[derive(Default)]
pub struct SideTable {
    types: Pages,
    attributes: Pages,
}

type Pages = Vec<Option<Box<[u32; PAGE]>>>;

impl SideTable {
    #[inline]
    pub fn get(&self, part: Part) -> Option<usize> {
        let (pages, index) = match part {
            Part::Type(ty) => (&self.types, ty.index() as usize),
            Part::Attribute(attribute) => (&self.attributes, attribute.index() as usize),
        };
        let number = pages.get(index / PAGE)?.as_ref()?[index % PAGE];
        (number != ABSENT).then_some(number as usize)
    }

    pub fn insert(&mut self, part: Part, number: usize) {
        let (pages, index) = match part {
            Part::Type(ty) => (&mut self.types, ty.index() as usize),
            Part::Attribute(attribute) => (&mut self.attributes, attribute.index() as usize),
        };
        if pages.len() <= index / PAGE {
            pages.resize(index / PAGE + 1, None);
        }
        let page = pages[index / PAGE].get_or_insert_with(|| Box::new([ABSENT; PAGE]));
        page[index % PAGE] = number
            .try_into()
            .expect("an input has fewer than 2^32 parts");
    }
}

impl FromIterator<(Part, usize)> for SideTable {
    fn from_iter<I: IntoIterator<Item = (Part, usize)>>(entries: I) -> Self {
        let mut table = Self::default();
        entries
            .into_iter()
            .for_each(|(part, number)| table.insert(part, number));
        table
    }
}
