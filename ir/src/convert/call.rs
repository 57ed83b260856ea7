//! The state of one outermost call to the converter.

use std::any::Any;
use std::collections::HashMap;
use std::fmt;

use super::cache::FOREVER;
use super::structs::Solver;
use super::{Answer, TypeConverter, exactly_one};
use crate::part::parts;
use crate::{Error, ErrorKind, IrContext, Part, Result, Type};

/// How deeply callbacks may nest. Identified structs do not count: a chain of them can be any length.
///
/// With the builtin callbacks this takes under 1 MiB of stack in a debug build.
pub const MAX_CONVERSION_DEPTH: usize = 500;

/// One call to a [`TypeConverter`], through which a callback converts the parts of its type.
///
/// It holds all that the call knows so far. Other threads see none of it until the call has finished,
/// so an answer given halfway through a recursive struct is never cached.
pub struct Conversion<'a, 'c> {
    converter: &'a TypeConverter<'c>,
    pub(super) answers: HashMap<Type, Found>,
    /// Present while identified structs are being converted.
    pub(super) solver: Option<Solver>,
    /// The type whose callback is running.
    pub(super) current: Option<Type>,
    depth: usize,
    /// Ends the whole call, even if a callback ignores it.
    pub(super) fatal: Option<Error>,
    /// The context's epoch before the call looked at any struct.
    epoch: u64,
    /// Whether the call has relied on a struct's having no body.
    pub(super) is_provisional: bool,
    /// Whether the running callback has met an identified struct, or a provisional answer.
    pub(super) has_met_struct: bool,
}

/// An answer that is not in the cache yet.
pub(super) struct Found {
    pub answer: Answer,
    /// If not, no late body can change it.
    pub has_met_struct: bool,
}

impl<'a, 'c> Conversion<'a, 'c> {
    /// Runs an outermost call, then moves its answers to the cache.
    pub(super) fn run(
        converter: &'a TypeConverter<'c>,
        body: impl FnOnce(&mut Self) -> Result<Vec<Type>>,
    ) -> Result<Vec<Type>> {
        let mut call = Self {
            converter,
            answers: HashMap::new(),
            solver: None,
            current: None,
            depth: 0,
            fatal: None,
            epoch: converter.cx.struct_epoch.get(),
            is_provisional: false,
            has_met_struct: false,
        };
        let types = body(&mut call);
        if let Some(error) = call.fatal {
            return Err(error);
        }
        for (ty, found) in call.answers {
            let is_provisional = call.is_provisional && found.has_met_struct;
            let last_epoch = if is_provisional { call.epoch } else { FOREVER };
            if found.answer.callback.is_some() {
                converter.cache.insert(ty, found.answer, last_epoch);
            }
        }
        types
    }

    /// The context of the types.
    pub fn context(&self) -> &'c IrContext {
        self.converter.cx
    }

    /// As [`TypeConverter::convert`].
    pub fn convert(&mut self, ty: Type) -> Result<Vec<Type>> {
        if let (Some(solver), Some(user)) = (&mut self.solver, self.current) {
            solver.note_use(ty, user);
        }
        if let Some(types) = self.recall(ty) {
            return types;
        }
        let found = self.ask_callbacks(ty, None)?;
        self.remember(ty, found)
    }

    /// As [`TypeConverter::convert_one`].
    pub fn convert_one(&mut self, ty: Type) -> Result<Type> {
        exactly_one(self.context(), ty, &self.convert(ty)?)
    }

    /// As [`TypeConverter::convert_all`].
    pub fn convert_all(&mut self, types: &[Type]) -> Result<Vec<Type>> {
        let mut converted = Vec::with_capacity(types.len());
        for &ty in types {
            converted.extend(self.convert(ty)?);
        }
        Ok(converted)
    }

    pub(super) fn convert_value(&mut self, ty: Type, value: &dyn Any) -> Result<Vec<Type>> {
        let found = self.ask_callbacks(ty, Some(value))?;
        if self.converter.holds_for_any_value(&found.answer) {
            return self.remember(ty, found);
        }
        found.answer.types
    }

    fn recall(&mut self, ty: Type) -> Option<Result<Vec<Type>>> {
        if let Some(found) = self.answers.get(&ty) {
            self.has_met_struct |= found.has_met_struct;
            return Some(found.answer.types.clone());
        }
        let (answer, last_epoch) = self.converter.cache.get(ty, self.epoch)?;
        if last_epoch != FOREVER {
            (self.is_provisional, self.has_met_struct) = (true, true);
        }
        Some(answer.types.clone())
    }

    fn remember(&mut self, ty: Type, found: Found) -> Result<Vec<Type>> {
        let types = found.answer.types.clone();
        if self
            .solver
            .as_mut()
            .is_none_or(|solver| solver.note_answer(ty))
        {
            self.answers.insert(ty, found);
        }
        types
    }

    fn ask_callbacks(&mut self, ty: Type, value: Option<&dyn Any>) -> Result<Found> {
        self.check_may_enter(ty)?;
        let outer = self.current.replace(ty);
        let outer_has_met_struct = std::mem::take(&mut self.has_met_struct);
        self.depth += 1;
        let mut answer = None;
        for (position, callback) in self.converter.callbacks.iter().enumerate().rev() {
            if let Some(types) = callback(self, ty, value).transpose() {
                answer = Some((position, types));
                break;
            }
        }
        self.depth -= 1;
        self.current = outer;
        let has_met_struct = self.has_met_struct;
        self.has_met_struct |= outer_has_met_struct;
        Ok(Found {
            answer: self.checked_answer(ty, answer),
            has_met_struct,
        })
    }

    // This and `checked_answer` are apart from `ask_callbacks` to keep its recursive frame small.
    fn check_may_enter(&mut self, ty: Type) -> Result<()> {
        if self.depth == MAX_CONVERSION_DEPTH {
            let message = format_args!("a type nests more than {MAX_CONVERSION_DEPTH} deep");
            self.fatal = Some(Error::new(ErrorKind::TooDeep, message));
        }
        match &self.fatal {
            Some(error) => Err(error.clone()),
            None => Part::from(ty).check_owner(self.context()),
        }
    }

    fn checked_answer(&mut self, ty: Type, answer: Option<(usize, Result<Vec<Type>>)>) -> Answer {
        let cx = self.context();
        let Some((position, types)) = answer else {
            let message = format_args!("no conversion applies to {}", ty.brief(cx));
            return Answer {
                types: Err(Error::new(ErrorKind::Conversion, message)),
                callback: None,
            };
        };
        let types = types.and_then(|types| {
            parts(&types).try_for_each(|ty| ty.check_owner(cx))?;
            Ok(types)
        });
        if let Err(error) = &types
            && error.kind() == ErrorKind::Capacity
        {
            self.fatal = Some(error.clone());
        }
        Answer {
            types,
            callback: Some(position),
        }
    }
}

impl fmt::Debug for Conversion<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversion")
            .field("depth", &self.depth)
            .finish_non_exhaustive()
    }
}
