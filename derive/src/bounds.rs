//! The bounds that a generic type's impl needs.
//!
//! Asking for each field's type to be `Trace` would be exact, but the compiler cannot prove that of a type
//! that holds a handle to itself. So the bounds go on the parameters.

use std::mem;

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::{self, Visit};
use syn::{GenericArgument, Generics, Path, PathArguments, Type, WherePredicate, parse_quote};

use crate::input::Definition;

/// The library's types whose first argument is a `Kind`.
const HOLDERS_OF_HANDLES: [&str; 3] = ["Id", "IdMap", "IdSet"];

/// The type's generics, with the bounds added.
pub(crate) fn bounded_generics(definition: &Definition<'_>) -> Generics {
    let mut bounds = Bounds {
        definition,
        predicates: Vec::new(),
        is_in_handle: false,
    };
    for field in definition
        .variants
        .iter()
        .flat_map(|variant| &variant.fields)
    {
        let ty = field.ty;
        if !field.is_skipped {
            bounds.visit_type(ty);
        } else if is_generic(definition.generics, ty) {
            (bounds.predicates).push(parse_quote!(#ty: ::core::clone::Clone + ::core::fmt::Debug));
        }
    }
    let mut generics = definition.generics.clone();
    let predicates = definition.bounds.clone().unwrap_or(bounds.predicates);
    generics.make_where_clause().predicates.extend(predicates);
    generics
}

struct Bounds<'a> {
    definition: &'a Definition<'a>,
    predicates: Vec<WherePredicate>,
    is_in_handle: bool,
}

impl<'ast> Visit<'ast> for Bounds<'_> {
    fn visit_type(&mut self, ty: &'ast Type) {
        let Definition {
            generics, library, ..
        } = self.definition;
        if is_parameter(generics, ty) {
            let bound = if self.is_in_handle {
                quote!(TraceKind)
            } else {
                quote!(Trace)
            };
            return self.predicates.push(parse_quote!(#ty: #library::#bound));
        }
        if let Type::Path(path) = ty
            && let Some(last) = path.path.segments.last()
            && let PathArguments::AngleBracketed(arguments) = &last.arguments
        {
            // The type's other fields say what its own parameters need.
            if last.ident == "PhantomData" || is_itself(self.definition, ty) {
                return;
            }
            if HOLDERS_OF_HANDLES.iter().any(|name| last.ident == name)
                && let Some(GenericArgument::Type(kind)) = arguments.args.first()
                && is_generic(generics, kind)
            {
                self.predicates.push(parse_quote!(#kind: #library::Kind));
                let outer = mem::replace(&mut self.is_in_handle, true);
                self.visit_type(kind);
                self.is_in_handle = outer;
            }
        }
        visit::visit_type(self, ty);
    }
}

/// Whether `ty` spells out `Self`.
fn is_itself(Definition { name, generics, .. }: &Definition<'_>, ty: &Type) -> bool {
    let (_, arguments, _) = generics.split_for_impl();
    let spelling = |tokens: TokenStream| tokens.to_string().replace(' ', "");
    spelling(quote!(#ty)) == spelling(quote!(#name #arguments))
}

/// Whether `ty` is a type parameter, or an associated type of one.
fn is_parameter(generics: &Generics, ty: &Type) -> bool {
    match ty {
        Type::Path(path) => match &path.qself {
            Some(qself) => is_generic(generics, &qself.ty),
            None => starts_with_parameter(generics, &path.path),
        },
        _ => false,
    }
}

fn starts_with_parameter(generics: &Generics, path: &Path) -> bool {
    let first = &path.segments[0].ident;
    path.leading_colon.is_none()
        && generics
            .type_params()
            .any(|parameter| parameter.ident == *first)
}

/// Whether `ty` depends on a type parameter.
fn is_generic(generics: &Generics, ty: &Type) -> bool {
    struct Search<'a>(&'a Generics, bool);

    impl<'ast> Visit<'ast> for Search<'_> {
        fn visit_path(&mut self, path: &'ast Path) {
            let is_generic_self = path.is_ident("Self") && self.0.type_params().next().is_some();
            self.1 |= is_generic_self || starts_with_parameter(self.0, path);
            visit::visit_path(self, path);
        }
    }

    let mut search = Search(generics, false);
    search.visit_type(ty);
    search.1
}
