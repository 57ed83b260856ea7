//! The pieces that custom forms are made of. Each returns the printer, so that calls chain.

use uniquer_ir::{Attribute, FunctionType, NamedAttribute, StringAttr, Type};

use super::Printer;
use super::names::Name;
use crate::ir::{BlockId, List, Value};
use crate::op::Op;
use crate::query::{entries, is_named};

impl Printer<'_> {
    /// The printer of types and attributes, writing to the same text.
    pub(super) fn ir(&mut self) -> uniquer_ir::Printer<'_> {
        uniquer_ir::Printer::new(self.shared.cx, &mut self.text).with_aliases(&self.shared.aliases)
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    pub(super) fn indentation(&mut self) -> &mut Self {
        self.text.extend(std::iter::repeat_n(' ', self.indent));
        self
    }

    pub fn newline(&mut self) -> &mut Self {
        self.text("\n").indentation()
    }

    pub fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    pub fn commas<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            print(self, item);
        }
        self
    }

    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.ir().ty(ty);
        self
    }

    pub fn types(&mut self, types: &[Type]) -> &mut Self {
        self.commas(types, |p, &ty| _ = p.ty(ty))
    }

    /// ` -> i32` or ` -> (i32, f32)`, or nothing for no types.
    pub fn arrow_types(&mut self, types: &[Type]) -> &mut Self {
        match *types {
            [] => self,
            [only] if !only.isa::<FunctionType>(self.shared.cx) => self.text(" -> ").ty(only),
            _ => self.text(" -> (").types(types).text(")"),
        }
    }

    /// ` : (operand types) -> result types`
    pub fn operation_type(&mut self, op: Op<'_>) -> &mut Self {
        self.text(" : ")
            .ir()
            .function_signature(&op.operand_types(), op.result_types());
        self
    }

    pub fn attribute(&mut self, attribute: Attribute) -> &mut Self {
        self.ir().attr(attribute);
        self
    }

    /// `@name`, from a string attribute.
    pub fn symbol_name(&mut self, name: Attribute) -> &mut Self {
        let name = name
            .cast::<StringAttr>(self.shared.cx)
            .expect("the name was verified");
        self.ir().symbol_name(name.bytes);
        self
    }

    /// ` {...}` with the attributes, and the properties that are not `written` elsewhere.
    pub fn attributes(&mut self, op: Op<'_>, written: &[&str]) -> &mut Self {
        self.attributes_after("", op, written)
    }

    /// As [`Self::attributes`], after `keyword` unless there are none.
    pub fn attributes_after(&mut self, keyword: &str, op: Op<'_>, written: &[&str]) -> &mut Self {
        let is_left =
            |entry: &&NamedAttribute| !written.iter().any(|name| is_named(op.cx, entry.name, name));
        let mut all: List<_> = entries(op.cx, op.properties)
            .iter()
            .filter(is_left)
            .copied()
            .collect();
        let dictionary = if all.is_empty() {
            op.attributes
        } else {
            all.extend(entries(op.cx, op.attributes));
            Some(
                op.cx
                    .dictionary_attr(&all)
                    .expect("no attribute has the name of a property"),
            )
        };
        match dictionary {
            Some(dictionary) => self.text(keyword).text(" ").attribute(dictionary),
            None => self,
        }
    }

    pub fn value(&mut self, value: Value) -> &mut Self {
        let names = self.names;
        match names.values[value.index()] {
            Name::Number(number) => self.text("%").integer(number),
            Name::Member(number, index) => self.text("%").integer(number).text("#").integer(index),
            Name::Argument(number) => self.text("%arg").integer(number),
            Name::Word(index) => self.text("%").text(&names.words[index as usize]),
        }
    }

    pub fn has_result_number(&self, value: Value) -> bool {
        matches!(self.names.values[value.index()], Name::Member(..))
    }

    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.commas(values, |p, &value| _ = p.value(value))
    }

    /// `%a, %b : i32, f32` between `open` and `close`, or nothing for no values.
    pub fn typed_values(&mut self, open: &str, values: &[Value], close: &str) -> &mut Self {
        if values.is_empty() {
            return self;
        }
        let types = self.body.list_types(values);
        self.text(open)
            .values(values)
            .text(" : ")
            .types(&types)
            .text(close)
    }

    pub fn label(&mut self, block: BlockId) -> &mut Self {
        let label = self.names.labels[block.index()];
        self.text("^bb").integer(label)
    }
}
