//! The three methods of `Trace`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, Member};

use crate::bounds::bounded_generics;
use crate::input::{Definition, Field, Variant};

pub(crate) fn implementation(definition: &Definition<'_>) -> TokenStream {
    let Definition {
        name,
        library,
        variants,
        ..
    } = definition;
    let generics = bounded_generics(definition);
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    let patterns: Vec<_> = (variants.iter())
        .map(|variant| construct(variant, |_, binding| quote!(ref #binding)))
        .collect();
    let mapped = variants.iter().map(|variant| map(definition, variant));
    let printed = variants.iter().map(|variant| print(definition, variant));
    let described = (variants.iter().enumerate())
        .map(|(position, variant)| describe(definition, variant, position));
    let text = name.unraw().to_string();
    quote! {
        #[automatically_derived]
        impl #parameters #library::Trace for #name #arguments #where_clause {
            #[inline]
            fn map_handles(&self, __mapper: &impl #library::Mapper) -> Self {
                match *self { #(#patterns => #mapped,)* }
            }

            fn fmt_resolved(
                &self,
                __printer: &#library::Printer<'_>,
                __f: &mut ::core::fmt::Formatter<'_>,
            ) -> ::core::fmt::Result {
                match *self { #(#patterns => #printed,)* }
            }

            fn describe(__schema: &mut #library::Schema) {
                __schema.define::<Self>(#text, |__schema| { #(#described)* });
            }
        }
    }
}

/// The fields, each with the name that a pattern binds it to.
fn bound<'a>(variant: &'a Variant<'_>) -> impl Iterator<Item = (&'a Field<'a>, Ident)> {
    let bindings = (0_usize..).map(|position| format_ident!("__field{position}"));
    variant.fields.iter().zip(bindings)
}

/// A pattern or an expression for `variant`. Braces serve every form, as in `Self { 0: field }`.
fn construct(
    variant: &Variant<'_>,
    field: impl Fn(&Field<'_>, Ident) -> TokenStream,
) -> TokenStream {
    let name = variant.name.iter();
    let members = variant.fields.iter().map(|field| &field.member);
    let fields = bound(variant).map(|(each, binding)| field(each, binding));
    quote!(Self #(::#name)* { #(#members: #fields),* })
}

fn map(Definition { library, .. }: &Definition<'_>, variant: &Variant<'_>) -> TokenStream {
    construct(variant, |&Field { ty, is_skipped, .. }, binding| {
        if is_skipped {
            quote!(<#ty as ::core::clone::Clone>::clone(#binding))
        } else {
            quote!(<#ty as #library::Trace>::map_handles(#binding, __mapper))
        }
    })
}

fn print(definition: &Definition<'_>, variant: &Variant<'_>) -> TokenStream {
    let name = variant.name.unwrap_or(definition.name).unraw().to_string();
    let fields = bound(variant).map(|(field, binding)| {
        let label = label(field).into_iter();
        let ty = field.ty;
        if field.is_skipped {
            quote!(.field(#(#label,)* #binding))
        } else {
            quote!(.field(#(#label,)* &__printer.debug::<#ty>(#binding)))
        }
    });
    match variant.fields.first().and_then(label) {
        Some(_) => quote!(__f.debug_struct(#name) #(#fields)* .finish()),
        None => quote!(__f.debug_tuple(#name) #(#fields)* .finish()),
    }
}

fn label(field: &Field<'_>) -> Option<String> {
    match &field.member {
        Member::Named(name) => Some(name.unraw().to_string()),
        Member::Unnamed(_) => None,
    }
}

/// This text is a part of saved data: `a:A,b:B` for a struct, and `X(A,B)|Y()` for an enum.
fn describe(
    Definition { library, .. }: &Definition<'_>,
    variant: &Variant<'_>,
    position: usize,
) -> TokenStream {
    let fields = variant.fields.iter().enumerate().map(|(position, field)| {
        let separator = if position == 0 { "" } else { "," };
        let label = label(field).map(|name| name + ":").unwrap_or_default();
        let (start, ty) = (format!("{separator}{label}"), field.ty);
        if field.is_skipped {
            let spelling: String = ty
                .to_token_stream()
                .to_string()
                .split_whitespace()
                .collect();
            let text = start + &spelling;
            quote!(__schema.write(#text);)
        } else {
            quote!(__schema.write(#start); <#ty as #library::Trace>::describe(__schema);)
        }
    });
    let Some(name) = variant.name else {
        return quote!(#(#fields)*);
    };
    let start = format!("{}{}(", if position == 0 { "" } else { "|" }, name.unraw());
    quote!(__schema.write(#start); #(#fields)* __schema.write(")");)
}
