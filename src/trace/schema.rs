//! The layout of a type as text, by which saved data is matched with the types that load it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;

use super::Trace;

/// What [`Trace::describe`] writes to. The text is a part of saved data, so a type that changes its
/// description no longer loads what it saved before.
#[derive(Default)]
pub struct Schema {
    text: String,
    defined: Vec<TypeId>,
    /// The types that have handles, in the order in which the text first has one.
    kinds: Vec<TypeId>,
}

impl Schema {
    /// The description of `T` and of all that it reaches.
    #[must_use]
    pub fn of<T: ?Sized + Trace>() -> Self {
        let mut schema = Self::default();
        T::describe(&mut schema);
        schema
    }

    /// The text so far.
    #[must_use]
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Adds `text`.
    pub fn write(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Adds the type `T` called `name`. Only its first mention runs `fields`, so types may refer to each other.
    pub fn define<T: ?Sized>(&mut self, name: &str, fields: impl FnOnce(&mut Self)) {
        self.write(name);
        let id = typeid::of::<T>();
        if let Some(number) = self.defined.iter().position(|&defined| defined == id) {
            return self.write(&format!("#{number}"));
        }
        self.defined.push(id);
        self.enclose("{", fields, "}");
    }

    pub(crate) fn enclose(&mut self, open: &str, inside: impl FnOnce(&mut Self), close: &str) {
        self.write(open);
        inside(self);
        self.write(close);
    }

    pub(super) fn handle<T: ?Sized + Trace + 'static>(&mut self) {
        let number = self
            .kinds
            .iter()
            .position(|&kind| kind == TypeId::of::<T>());
        let number = number.unwrap_or_else(|| {
            self.kinds.push(TypeId::of::<T>());
            self.kinds.len() - 1
        });
        // Two kinds can have one description, as `str` and `String` do.
        self.enclose(&format!("Id{number}<"), T::describe, ">");
    }

    #[cfg(feature = "serde")]
    pub(crate) fn kinds(&self) -> &[TypeId] {
        &self.kinds
    }
}
