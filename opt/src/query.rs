//! Small questions about types and attributes.

use uniquer_ir::{
    Attribute, DYNAMIC, DictionaryAttr, IntegerType, IrContext, NamedAttribute, Signedness,
    StringAttr, Type, TypeKind,
};

/// The entries of a dictionary, or none if `attribute` is anything else.
pub fn entries(cx: &IrContext, attribute: Option<Attribute>) -> &[NamedAttribute] {
    let dictionary = attribute.and_then(|attribute| attribute.cast::<DictionaryAttr>(cx));
    dictionary.map_or_default(|dictionary| dictionary.entries)
}

/// Whether `string` is a string attribute with this text.
pub fn is_named(cx: &IrContext, string: Attribute, text: &str) -> bool {
    string
        .cast::<StringAttr>(cx)
        .is_some_and(|string| string.bytes == text.as_bytes())
}

/// The width of a signless integer type.
pub fn signless(cx: &IrContext, ty: Type) -> Option<u32> {
    match ty.kind(cx) {
        TypeKind::Integer(IntegerType {
            width,
            signedness: Signedness::Signless,
        }) => Some(width),
        _ => None,
    }
}

/// How many of these sizes, strides or bounds are known only at run time.
pub fn count_dynamic(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}
