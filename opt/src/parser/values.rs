//! The names of values: their definitions, and their uses, which may come first.

use ahash::AHashMap;
use uniquer_ir::Type;

use super::Parser;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Body, Draft, Offset, Value, Values};

/// A use of a value, such as `%x` or `%x#1`, whose type is not known yet.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    name: &'a str,
    index: usize,
    offset: Offset,
}

/// A block argument that is about to be defined.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    name: &'a str,
    pub ty: Type,
    pub(super) offset: Offset,
}

impl<'a> Use<'a> {
    /// Reads this name as that of a new argument.
    pub fn declare(self, ty: Type) -> Argument<'a> {
        Argument {
            name: self.name,
            ty,
            offset: self.offset,
        }
    }

    pub fn offset(self) -> Offset {
        self.offset
    }
}

/// The names that are visible in the body being parsed.
#[derive(Default)]
pub(super) struct Names<'a> {
    values: AHashMap<&'a str, Values>,
    /// The keys of `values` in order, so that a region can forget its own.
    defined: Vec<&'a str>,
    /// Uses that came before their definition, each with the value that stands in for now.
    early_uses: AHashMap<&'a str, Vec<(Use<'a>, Value)>>,
    stand_ins: AHashMap<usize, Value>,
}

impl Names<'_> {
    pub fn count(&self) -> usize {
        self.defined.len()
    }

    /// Forgets the names that were defined after the first `count`.
    pub fn keep_first(&mut self, count: usize) {
        for name in self.defined.drain(count..) {
            self.values.remove(name);
        }
    }

    /// Puts each value that was used early in place of its stand-in.
    pub fn finish(self, body: &mut Body) -> Result<()> {
        let undefined = self.early_uses.values().map(|uses| uses[0].0);
        if let Some(Use { name, offset, .. }) = undefined.min_by_key(|early| early.offset) {
            return Err(Diagnostic::new(
                offset,
                format_args!("value `{name}` is not defined"),
            ));
        }
        if !self.stand_ins.is_empty() {
            for operand in &mut body.operands {
                *operand = *self.stand_ins.get(&operand.index()).unwrap_or(operand);
            }
        }
        Ok(())
    }
}

impl<'a> Parser<'a> {
    /// `%name`, where a value is defined.
    pub fn value_name(&mut self) -> Result<Use<'a>> {
        if self.peek() != b'%' {
            return Err(self.expected("a value such as `%x`"));
        }
        Ok(Use {
            offset: self.offset(),
            name: self.sigil_name()?,
            index: 0,
        })
    }

    pub fn operand(&mut self) -> Result<Use<'a>> {
        let name = self.value_name()?;
        Ok(Use {
            index: self.if_after("#", Self::decimal)?.unwrap_or(0),
            ..name
        })
    }

    /// Adds operands of one type to a draft.
    pub fn add_operands(&mut self, draft: &mut Draft, uses: &[Use<'a>], ty: Type) -> Result<()> {
        for &operand in uses {
            let value = match self.scope.names.values.get(operand.name) {
                Some(&values) => self.select(values, operand, ty)?,
                None => {
                    let stand_in = self.scope.body.add_values([(ty, operand.offset)]).at(0);
                    self.scope
                        .names
                        .early_uses
                        .entry(operand.name)
                        .or_default()
                        .push((operand, stand_in));
                    stand_in
                }
            };
            draft.operands.push(value);
        }
        Ok(())
    }

    /// Adds operands to a draft, each with its own type.
    pub fn add_typed(&mut self, draft: &mut Draft, uses: &[Use<'a>], types: &[Type]) -> Result<()> {
        if uses.len() != types.len() {
            let message = format!("{} operands are given {} types", uses.len(), types.len());
            return Err(Diagnostic::new(draft.offset, message));
        }
        uses.iter()
            .zip(types)
            .try_for_each(|(&one, &ty)| self.add_operands(draft, &[one], ty))
    }

    /// Parses `%a, %b : i32, f32`, if a value is next, and returns how many operands that added.
    pub fn typed_operands(&mut self, draft: &mut Draft) -> Result<usize> {
        if self.peek() != b'%' {
            return Ok(0);
        }
        let uses = self.separated(Self::operand)?;
        let types = self.after(":", |p| p.separated(Self::ty))?;
        self.add_typed(draft, &uses, &types).map(|()| uses.len())
    }

    fn select(
        &self,
        values: Values,
        Use {
            name,
            index,
            offset,
        }: Use<'_>,
        ty: Type,
    ) -> Result<Value> {
        let message = match self.scope.body.types_of(values).get(index) {
            Some(&actual) if actual == ty => return Ok(values.at(index)),
            Some(actual) => {
                let (actual, ty) = (actual.brief(self.cx), ty.brief(self.cx));
                format!("value `{name}` has type {actual}, but is used as {ty}")
            }
            None => format!("value `{name}` has no result #{index}"),
        };
        Err(Diagnostic::new(offset, message))
    }

    pub(super) fn define(
        &mut self,
        Use { name, offset, .. }: Use<'a>,
        values: Values,
    ) -> Result<()> {
        if self.scope.names.values.insert(name, values).is_some() {
            return Err(Diagnostic::new(
                offset,
                format_args!("value `{name}` is defined twice"),
            ));
        }
        self.scope.names.defined.push(name);
        if !self.scope.names.early_uses.is_empty() {
            for (early, stand_in) in self.scope.names.early_uses.remove(name).unwrap_or_default() {
                let value = self.select(values, early, self.scope.body.type_of(stand_in))?;
                self.scope.names.stand_ins.insert(stand_in.index(), value);
            }
        }
        Ok(())
    }

    /// `%name: type`
    pub fn argument(&mut self) -> Result<Argument<'a>> {
        Ok(self.value_name()?.declare(self.after(":", Self::ty)?))
    }

    pub(super) fn define_arguments(&mut self, arguments: &[Argument<'a>]) -> Result<Values> {
        let values = self
            .scope
            .body
            .add_values(arguments.iter().map(|one| (one.ty, one.offset)));
        let mut rest = values;
        for &Argument { name, offset, .. } in arguments {
            let first;
            (first, rest) = rest.split_at(1);
            self.define(
                Use {
                    name,
                    index: 0,
                    offset,
                },
                first,
            )?;
        }
        Ok(values)
    }
}
