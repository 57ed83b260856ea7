//! The conversion of structs, which may be recursive.
//!
//! An identified struct is renamed only if its body changes, and in a cycle that depends on whether
//! the others are renamed. So the first one that a call meets starts a [`Solver`], which settles all
//! that it reaches together, from a work list and without recursion:
//!
//! 1. Assume that each struct stays as it is, and convert its body. If that differs, assume its new
//!    name instead, and look again at each type that used the old answer and was itself unchanged.
//!    A type changes once at most, so this is linear.
//! 2. Forget the answers that were changes, which may be out of date. Convert the bodies of the renamed
//!    structs again, now under the final names.
//! 3. If all succeeded, set the bodies. If not, forget every answer but those failures, and start
//!    again unless the first struct is among them, since a callback may tolerate a failed part.

use std::collections::{HashMap, HashSet};

use super::call::Found;
use super::{Answer, Conversion, Converted, TypeConverter};
use crate::error::ensure;
use crate::{Error, IdentifiedStruct, Result, StructBody, Type, TypeKind};

impl TypeConverter<'_> {
    /// Adds a callback that converts structs element by element.
    ///
    /// An identified struct `N` whose elements change becomes `_Converted.N`, and so does every struct
    /// that reaches it. If that name has a different body already, the conversion fails.
    ///
    /// ```
    /// use uniquer_ir::{IrContext, TypeConverter};
    ///
    /// let cx = IrContext::new();
    /// let list = cx.identified_struct("list");
    /// cx.set_struct_body(list, &[cx.index_type(), list], false)?;
    ///
    /// let mut converter = TypeConverter::new(&cx);
    /// converter.add_struct_conversion();
    /// converter.add_conversion(|_, ty| Ok((ty == cx.index_type()).then(|| vec![cx.i64_type()])));
    /// assert_eq!(
    ///     converter.convert_one(list)?.display(&cx).to_string(),
    ///     r#"!llvm.struct<"_Converted.list", (i64, struct<"_Converted.list">)>"#
    /// );
    /// # Ok::<(), uniquer_ir::Error>(())
    /// ```
    pub fn add_struct_conversion(&mut self) {
        let position = self.callbacks.len();
        self.add_conversion(move |call, ty| convert_struct(call, ty, position));
    }
}

fn convert_struct(call: &mut Conversion<'_, '_>, ty: Type, callback: usize) -> Converted {
    let cx = call.context();
    let converted = match ty.kind(cx) {
        TypeKind::LiteralStruct(StructBody { elements, packed }) => {
            call.convert_all(elements).and_then(|all| {
                Type::get(
                    cx,
                    StructBody {
                        elements: &all,
                        packed,
                    },
                )
            })
        }
        TypeKind::IdentifiedStruct(identified) => call.convert_identified(ty, identified, callback),
        _ => return Ok(None),
    };
    converted.map(|ty| Some(vec![ty]))
}

fn struct_failure(error: Error, callback: usize) -> Found {
    let answer = Answer {
        types: Err(error),
        callback: Some(callback),
    };
    Found {
        answer,
        has_met_struct: true,
    }
}

/// What is assumed about the identified structs that one of them reaches.
#[derive(Default)]
pub(super) struct Solver {
    /// What each struct is assumed to become.
    assumed: HashMap<Type, Type>,
    /// The structs, in the order in which they were met.
    structs: Vec<Type>,
    /// The new names. While they have no bodies, they convert to themselves.
    targets: HashSet<Type>,
    /// For each type, those whose conversion asked for it.
    users: HashMap<Type, Vec<Type>>,
    /// The types to look at, or look at again.
    work: Vec<Type>,
    /// The types whose answers rest on the assumptions.
    answered: Vec<Type>,
}

impl Solver {
    pub fn note_use(&mut self, ty: Type, user: Type) {
        self.users.entry(ty).or_default().push(user);
    }

    /// Returns whether the answer for `ty` may be kept.
    pub fn note_answer(&mut self, ty: Type) -> bool {
        self.answered.push(ty);
        !self.targets.contains(&ty)
    }

    fn assume(&mut self, ty: Type) -> Type {
        *self.assumed.entry(ty).or_insert_with(|| {
            self.structs.push(ty);
            self.work.push(ty);
            ty
        })
    }
}

/// A renamed struct's new name, and the body for it.
struct Renamed {
    target: Type,
    elements: Vec<Type>,
    packed: bool,
}

impl<'c> Conversion<'_, 'c> {
    fn convert_identified(
        &mut self,
        ty: Type,
        identified: IdentifiedStruct<'_>,
        callback: usize,
    ) -> Result<Type> {
        self.has_met_struct = true;
        if self
            .solver
            .as_ref()
            .is_some_and(|solver| solver.targets.contains(&ty))
        {
            return Ok(ty);
        }
        match (identified.watch(), &mut self.solver) {
            (Some(Some(_)), Some(solver)) => Ok(solver.assume(ty)),
            (Some(Some(_)), None) => {
                let outer = self.current.take();
                let converted = self.solve(ty, callback);
                (self.solver, self.current) = (None, outer);
                converted
            }
            (Some(None), _) => Ok(ty),
            (None, _) => {
                // It may yet get a body that needs converting.
                self.is_provisional = true;
                Ok(ty)
            }
        }
    }

    fn solve(&mut self, root: Type, callback: usize) -> Result<Type> {
        loop {
            self.solver.insert(Solver::default()).assume(root);
            let mut bodies = Vec::new();
            // A callback can ask for a struct in step 2 that it did not ask for in step 1.
            while !self.solver().work.is_empty() {
                self.find_renamed_structs();
                bodies = self.convert_renamed_bodies(callback);
            }
            if let Some(error) = &self.fatal {
                return Err(error.clone());
            }

            let mut failures: Vec<_> = bodies
                .iter()
                .filter_map(|(ty, body)| Some((*ty, body.as_ref().err()?.clone())))
                .collect();
            if failures.is_empty() {
                // Only another converter that races for the same names can make this fail.
                failures.extend(bodies.iter().find_map(|(ty, body)| {
                    let Renamed {
                        target,
                        elements,
                        packed,
                    } = body.as_ref().ok()?;
                    Some((
                        *ty,
                        self.context()
                            .set_struct_body(*target, elements, *packed)
                            .err()?,
                    ))
                }));
            }
            if failures.is_empty() {
                return Ok(self.solver().assumed[&root]);
            }

            for ty in std::mem::take(&mut self.solver().answered) {
                self.answers.remove(&ty);
            }
            let root_failure = failures.iter().find(|(ty, _)| *ty == root).cloned();
            self.answers.extend(
                failures
                    .into_iter()
                    .map(|(ty, error)| (ty, struct_failure(error, callback))),
            );
            if let Some((_, error)) = root_failure {
                return Err(error);
            }
        }
    }

    /// Step 1.
    fn find_renamed_structs(&mut self) {
        while let Some(ty) = self.solver().work.pop() {
            let has_changed = match self.solver().assumed.get(&ty).copied() {
                Some(assumed) => assumed == ty && self.rename_if_body_changes(ty),
                None if self.is_unchanged(ty) => {
                    self.answers.remove(&ty);
                    self.current = None;
                    self.convert(ty) != Ok(vec![ty])
                }
                None => false,
            };
            if has_changed {
                let solver = self.solver();
                solver
                    .work
                    .extend(solver.users.remove(&ty).unwrap_or_default());
            }
        }
    }

    fn rename_if_body_changes(&mut self, ty: Type) -> bool {
        let (name, body) = self.definition(ty);
        self.current = Some(ty);
        if self
            .convert_all(body.elements)
            .is_ok_and(|elements| elements == body.elements)
        {
            return false;
        }
        let name = format!("_Converted.{name}");
        let target = match Type::get(self.context(), IdentifiedStruct::key(&name)) {
            Ok(target) => target,
            Err(error) => {
                self.fatal = Some(error);
                return false;
            }
        };
        self.answers.remove(&ty);
        self.solver().assumed.insert(ty, target);
        self.solver().targets.insert(target);
        true
    }

    /// Step 2.
    fn convert_renamed_bodies(&mut self, callback: usize) -> Vec<(Type, Result<Renamed>)> {
        for ty in self.solver().answered.clone() {
            if !self.is_unchanged(ty) {
                self.answers.remove(&ty);
            }
        }
        let mut bodies = Vec::new();
        // Each struct comes before the one that led to it, so a failure reaches the root in one pass.
        for ty in self.solver().structs.clone().into_iter().rev() {
            let target = self.solver().assumed[&ty];
            if target == ty {
                continue;
            }
            let body = self.convert_body(ty, target);
            if let Err(error) = &body {
                self.solver().answered.push(ty);
                self.answers
                    .insert(ty, struct_failure(error.clone(), callback));
            }
            bodies.push((ty, body));
        }
        bodies
    }

    fn convert_body(&mut self, ty: Type, target: Type) -> Result<Renamed> {
        let cx = self.context();
        let (name, StructBody { elements, packed }) = self.definition(ty);
        self.current = Some(ty);
        let elements = self.convert_all(elements)?;
        match target.cast(cx).and_then(IdentifiedStruct::defined_as) {
            Some(existing) => ensure!(
                existing
                    == Some(StructBody {
                        elements: &elements,
                        packed
                    }),
                Conversion,
                "cannot convert the struct {name:?}: its new name already has a different body"
            ),
            None => ensure!(
                !cx.is_inherited(target.0),
                Frozen,
                "cannot convert the struct {name:?}: its new name belongs to the scope's base"
            ),
        }
        Ok(Renamed {
            target,
            elements,
            packed,
        })
    }

    fn is_unchanged(&self, ty: Type) -> bool {
        self.answers
            .get(&ty)
            .is_some_and(|found| found.answer.types.as_deref() == Ok(&[ty]))
    }

    fn definition(&self, ty: Type) -> (&'c str, StructBody<'c>) {
        ty.cast::<IdentifiedStruct<'c>>(self.context())
            .and_then(|identified| Some((identified.name, identified.body()?)))
            .expect("the solver only holds structs with bodies")
    }

    fn solver(&mut self) -> &mut Solver {
        self.solver.as_mut().expect("`solve` has made a solver")
    }
}
