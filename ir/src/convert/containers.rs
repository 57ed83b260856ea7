//! The conversion of builtin types that contain other types.

use super::{Conversion, Converted, TypeConverter};
use crate::{FunctionType, Result, TupleType, Type, TypeKind};

impl TypeConverter<'_> {
    /// Adds a callback that converts function, tuple, complex, vector, tensor and memref types part
    /// by part.
    ///
    /// A part of a function or tuple may become any number of types; an element must become one.
    pub fn add_container_conversions(&mut self) {
        self.add_conversion(convert_container);
    }
}

fn convert_container(call: &mut Conversion<'_, '_>, ty: Type) -> Converted {
    let cx = call.context();
    let converted = match ty.kind(cx) {
        TypeKind::Function(function) => convert_function(call, function),
        TypeKind::Tuple(tuple) => call
            .convert_all(tuple.elements)
            .and_then(|all| Type::get(cx, TupleType { elements: &all })),
        _ => match ty.element_type(cx) {
            Some(element) => call
                .convert_one(element)
                .and_then(|new| ty.with_element_type(cx, new)),
            None => return Ok(None),
        },
    };
    converted.map(|ty| Some(vec![ty]))
}

fn convert_function(call: &mut Conversion<'_, '_>, function: FunctionType<'_>) -> Result<Type> {
    let inputs = &call.convert_all(function.inputs)?;
    let results = &call.convert_all(function.results)?;
    Type::get(call.context(), FunctionType { inputs, results })
}
