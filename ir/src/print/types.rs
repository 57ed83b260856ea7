//! Printing of types.

use super::{Job, Printer};
use crate::dialect::is_mnemonic_form;
use crate::{FunctionType, IdentifiedStruct, Signedness, StructBody, Type, TypeKind, VectorType};

impl Printer<'_> {
    /// Prints `(inputs) -> results`.
    pub fn function_signature(&mut self, inputs: &[Type], results: &[Type]) -> &mut Self {
        self.text("(").types(inputs).text(") -> ");
        match *results {
            [result] if !result.isa::<FunctionType<'_>>(self.cx) => self.ty(result),
            _ => self.text("(").types(results).text(")"),
        }
    }

    /// Prints types with `, ` between them.
    pub fn types(&mut self, types: &[Type]) -> &mut Self {
        self.list(types, |p, &ty| p.ty(ty))
    }

    /// `with_prefix` says whether a struct starts with `!llvm.`.
    pub(super) fn print_type(&mut self, ty: Type, with_prefix: bool) {
        let struct_start = if with_prefix {
            "!llvm.struct<"
        } else {
            "struct<"
        };
        match ty.kind(self.cx) {
            TypeKind::Integer(integer) => {
                let prefix = match integer.signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                };
                self.text(prefix).integer(integer.width)
            }
            TypeKind::Index(_) => self.text("index"),
            TypeKind::Float(format) => self.text(format.name()),
            TypeKind::None(_) => self.text("none"),
            TypeKind::Complex(complex) => self.text("complex<").ty(complex.element).text(">"),
            TypeKind::Function(function) => {
                self.function_signature(function.inputs, function.results)
            }
            TypeKind::Tuple(tuple) => self.text("tuple<").types(tuple.elements).text(">"),
            TypeKind::Vector(vector) => self.vector(vector),
            TypeKind::Tensor(tensor) => {
                self.text("tensor<").shape(tensor.shape).ty(tensor.element);
                if let Some(encoding) = tensor.encoding {
                    self.text(", ").attr(encoding);
                }
                self.text(">")
            }
            TypeKind::MemRef(memref) => {
                self.text("memref<").shape(memref.shape).ty(memref.element);
                for attr in memref.layout.into_iter().chain(memref.memory_space) {
                    self.text(", ").attr_eliding_type(attr);
                }
                self.text(">")
            }
            TypeKind::Opaque(opaque) => self.opaque_type(opaque),
            TypeKind::LiteralStruct(body) => self.text(struct_start).struct_body(body).text(">"),
            TypeKind::IdentifiedStruct(identified) => self
                .text(struct_start)
                .identified_struct(ty, identified)
                .text(">"),
            TypeKind::Dialect(value) => self.dialect_value("!", ty.into(), value),
        };
    }

    pub(super) fn print_struct_element(&mut self, ty: Type) {
        match ty.kind(self.cx) {
            TypeKind::LiteralStruct(_) | TypeKind::IdentifiedStruct(_) => {
                self.print_type(ty, false)
            }
            TypeKind::Opaque(opaque)
                if opaque.dialect == "llvm" && is_mnemonic_form(opaque.data) =>
            {
                self.opaque_type_data(opaque);
            }
            _ => self.print_type(ty, true),
        }
    }

    fn shape(&mut self, shape: Option<&[i64]>) -> &mut Self {
        let Some(shape) = shape else {
            return self.text("*x");
        };
        shape.iter().fold(self, |p, &size| p.size(size).text("x"))
    }

    fn vector(&mut self, vector: VectorType<'_>) -> &mut Self {
        self.text("vector<");
        for (dimension, &size) in vector.shape.iter().enumerate() {
            match vector.scalable.get(dimension) {
                Some(true) => self.text("[").integer(size).text("]x"),
                _ => self.integer(size).text("x"),
            };
        }
        self.ty(vector.element).text(">")
    }

    fn identified_struct(&mut self, ty: Type, identified: IdentifiedStruct<'_>) -> &mut Self {
        self.string(identified.name.as_bytes());
        match identified.body() {
            None => self.text(", opaque"),
            Some(body) if self.memory().open.insert(ty.into()) => self
                .text(", ")
                .struct_body(body)
                .request(Job::Close(ty.into())),
            Some(_) => self,
        }
    }

    fn struct_body(&mut self, body: StructBody<'_>) -> &mut Self {
        self.text(if body.packed { "packed (" } else { "(" })
            .list(body.elements, |p, &ty| p.request(Job::StructElement(ty)))
            .text(")")
    }
}
