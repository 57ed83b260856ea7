//! One operation: its results, then its generic or custom form, then its location.

use uniquer_ir::{Attribute, DictionaryAttr, NamedAttribute};

use super::{Parser, Use};
use crate::definition::Definition;
use crate::diagnostic::{At, Diagnostic, Result};
use crate::ir::{Draft, List, Operation};
use crate::query::entries;

/// The interface of an operation's name that reads its custom form, after the name.
pub type CustomParser = fn(&mut Parser<'_>, &mut Draft) -> Result<()>;

impl<'a> Parser<'a> {
    pub(super) fn operation(&mut self) -> Result<Operation> {
        if let Some(function) = self.take_parsed_ahead() {
            return Ok(function);
        }
        let names = self.result_names()?;
        let is_generic = self.peek() == b'"';
        let mut draft = if is_generic {
            self.generic_name()
        } else {
            self.custom_name()
        }?;
        let mut properties = None;
        if !is_generic && let Some(parse) = draft.name.interface::<CustomParser>(self.cx) {
            parse(self, &mut draft)?;
        } else {
            properties = self.generic_form(&mut draft)?;
        }
        self.finish_operation(draft, properties, &names)
    }

    /// `%a, %b:2 =`, as names with the number of results that each covers.
    fn result_names(&mut self) -> Result<List<(Use<'a>, u32)>> {
        if self.peek() != b'%' {
            return Ok(List::new());
        }
        let names = self.separated(|p| {
            let (name, count) = (p.value_name()?, p.if_after(":", Self::decimal)?);
            Ok((name, count.map_or(1, std::num::NonZeroU32::get)))
        })?;
        self.expect("=").map(|()| names)
    }

    fn custom_name(&mut self) -> Result<Draft> {
        let start = self.offset();
        let name = whole_name(self.identifier("an operation")?);
        let draft = Draft::new(self.cx, self.cx.operation_name(name), start);
        if draft.definition.is_some() {
            return Ok(draft);
        }
        // The name keeps its handle when its dialect loads, and gains its definition.
        self.cx.load_dialect_by_name(namespace(name)).at(start)?;
        Some(Draft::new(self.cx, draft.name, start))
            .filter(|draft| draft.definition.is_some())
            .ok_or_else(|| {
                let advice = "other operations are read in the generic form only";
                Diagnostic::new(start, format_args!("`{name}` is not supported; {advice}"))
            })
    }

    fn generic_name(&mut self) -> Result<Draft> {
        let (start, bytes) = (
            self.offset(),
            self.identifier_or_string("an operation name")?,
        );
        let text = str::from_utf8(&bytes)
            .ok()
            .filter(|text| !text.contains('\0'));
        let text = text
            .ok_or("an operation name must be UTF-8 without NUL")
            .at(start)?;
        let name = self.cx.operation_name(text);
        if !name.is_registered(self.cx) {
            self.require_dialect(namespace(text), start)?;
        }
        Ok(Draft::new(self.cx, name, start))
    }

    /// `(operands)[successors] <properties> (regions) {attributes} : type`. Returns the properties.
    fn generic_form(&mut self, draft: &mut Draft) -> Result<Option<Attribute>> {
        let operands = self.list("(", ")", Self::operand)?;
        if self.peek() == b'[' {
            draft.successors = self.list("[", "]", Self::successor)?;
        }
        let properties =
            (self.peek() == b'<').then(|| self.between("<", ">", Self::recalled_properties));
        let properties = properties.transpose()?;
        if draft
            .definition
            .is_some_and(|definition| definition.isolated)
        {
            let body = self.between("(", ")", |p| p.isolated_region(&[]))?;
            self.add_body(draft, body);
        } else if self.peek() == b'(' {
            draft.regions = self.list("(", ")", |p| p.region(&[]))?.into_vec();
        }
        draft.attributes = self.optional_dictionary()?;
        self.operation_type(draft, &operands).map(|()| properties)
    }

    /// `: (operand types) -> result types`, which may be an alias.
    pub fn operation_type(&mut self, draft: &mut Draft, operands: &[Use<'a>]) -> Result<()> {
        self.expect(":")?;
        let start = self.offset();
        let ty = match draft.definition {
            Some(_) => self.ty()?,
            None => self.recalled_type()?,
        };
        let function = ty.cast::<uniquer_ir::FunctionType>(self.cx);
        let function = function.ok_or("expected a function type").at(start)?;
        draft.results = function.results.into();
        self.add_typed(draft, operands, function.inputs)
    }

    fn finish_operation(
        &mut self,
        mut draft: Draft,
        properties: Option<Attribute>,
        names: &[(Use<'a>, u32)],
    ) -> Result<Operation> {
        self.trailing_location(draft.offset)?;
        if let Some(definition) = draft.definition {
            self.gather_properties(&mut draft, definition, properties)?;
        }
        let mut operation = self.scope.body.create(self.cx, draft);
        if operation.definition.is_none() {
            operation.properties = properties;
        }
        let named: u64 = names.iter().map(|&(_, count)| u64::from(count)).sum();
        let mut rest = operation.results;
        if named != 0 && named != rest.len() as u64 {
            let message = format!(
                "the operation has {} results, but {named} are named",
                rest.len()
            );
            return Err(Diagnostic::new(names[0].0.offset(), message));
        }
        for &(name, count) in names {
            let values;
            (values, rest) = rest.split_at(count as usize);
            self.define(name, values)?;
        }
        Ok(operation)
    }

    /// A property may be written in the custom syntax, in `<{...}>` or among the attributes.
    /// This brings them all into `draft.properties`, without those that have their default value.
    fn gather_properties(
        &self,
        draft: &mut Draft,
        definition: &Definition,
        written: Option<Attribute>,
    ) -> Result<()> {
        let (cx, offset) = (self.cx, draft.offset);
        if written.is_none() && draft.attributes.is_none() && draft.properties.is_empty() {
            return Ok(());
        }
        let error =
            |complaint| Diagnostic::new(offset, format!("`{}` {complaint}", definition.name));
        if written.is_some_and(|written| !written.isa::<DictionaryAttr>(cx)) {
            return Err(error("needs a dictionary of properties".to_owned()));
        }
        let (inherent, others): (List<NamedAttribute>, List<_>) = entries(cx, draft.attributes)
            .iter()
            .copied()
            .partition(|entry| definition.property(cx, entry.name).is_some());
        if !inherent.is_empty() {
            draft.attributes = Some(cx.dictionary_attr(&others).at(offset)?);
        }
        for &entry in entries(cx, written).iter().chain(&inherent) {
            let name = entry.name.display(cx);
            if definition.property(cx, entry.name).is_none() {
                return Err(error(format!("has no property {name}")));
            }
            if draft
                .properties
                .iter()
                .any(|given| given.name == entry.name)
            {
                return Err(error(format!("is given {name} twice")));
            }
            draft.properties.push(entry);
        }
        draft.properties.retain(|entry| {
            let property = definition.property(cx, entry.name);
            property.and_then(|property| property.kind.default_value(cx)) != Some(entry.value)
        });
        Ok(())
    }
}

/// The whole name of an operation whose dialect a function or module implies, or else `name`.
fn whole_name(name: &str) -> &str {
    match name {
        "call" => "func.call",
        "return" => "func.return",
        "module" => "builtin.module",
        "unrealized_conversion_cast" => "builtin.unrealized_conversion_cast",
        _ => name,
    }
}

fn namespace(operation_name: &str) -> &str {
    operation_name
        .split_once('.')
        .map_or(operation_name, |(namespace, _)| namespace)
}
